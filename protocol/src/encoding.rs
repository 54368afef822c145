//! Messages to bytes and back. Only this file knows bincode.

use std::collections::BTreeMap;

use bincode::config::{self, Config};
use memchr::{memchr, memmem};
use portside_rules::text::{PlayerName, printable};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use crate::{Call, Code, Hello, Passcode, Refusal, ServerMessage, VERSION, access::Redeem};

/// The most bytes in one message, either way, not counting its length or newline.
pub const MAX_MESSAGE_BYTES: usize = 256 * 1024;

/// The two ways to write the same messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// bincode's standard configuration, behind a big-endian `u32` length.
    Bincode,
    /// One JSON value on each line.
    Json,
}

/// Bytes that are not the message they should be.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("malformed message: {0}")]
pub struct DecodeError(String);

impl DecodeError {
    /// A decoder quotes its input, which may be long or hostile.
    fn new(cause: impl ToString) -> Self {
        Self(printable(&cause.to_string()).chars().take(300).collect())
    }

    /// serde says so only in words, which differ for a name and for a number.
    fn is_unknown_variant(&self) -> bool {
        self.0.starts_with("unknown variant") || self.0.contains("expected variant index")
    }
}

/// The limit stops a tiny frame from reserving gigabytes. It counts integers at full
/// width, where the wire may use one byte of eight.
fn bincode_config() -> impl Config {
    config::standard().with_limit::<{ 8 * MAX_MESSAGE_BYTES }>()
}

fn bincode_start<T: DeserializeOwned>(payload: &[u8]) -> Result<(T, usize), DecodeError> {
    match bincode::serde::decode_from_slice(payload, bincode_config()) {
        Ok((message, used)) => Ok((message, payload.len() - used)),
        Err(bincode::error::DecodeError::OtherString(cause)) => Err(DecodeError::new(cause)),
        Err(error) => Err(DecodeError::new(error)),
    }
}

fn whole<T>((message, spare): (T, usize)) -> Result<T, DecodeError> {
    match spare {
        0 => Ok(message),
        _ => Err(DecodeError::new(format_args!("{spare} bytes follow its end"))),
    }
}

impl ServerMessage {
    /// Reads a message as a client should. An event that this crate does not know is `None`, and
    /// fields that it does not know are passed over.
    pub fn from_json(payload: &[u8]) -> Result<Option<Self>, DecodeError> {
        Self::unless_unknown(Encoding::Json.decode_start(payload), || {
            let envelope = Encoding::Json.decode::<BTreeMap<String, IgnoredAny>>(payload);
            envelope.is_ok_and(|envelope| envelope.contains_key("event"))
        })
    }

    /// As [`Self::from_json`]. They are apart so that a program compiles only the decoder it uses.
    pub fn from_bincode(payload: &[u8]) -> Result<Option<Self>, DecodeError> {
        /// The place of [`ServerMessage::Event`] among its variants.
        const EVENT_VARIANT: u8 = 5;
        Self::unless_unknown(bincode_start(payload), || payload.first() == Some(&EVENT_VARIANT))
    }

    fn unless_unknown(
        decoded: Result<(Self, usize), DecodeError>,
        is_event: impl FnOnce() -> bool,
    ) -> Result<Option<Self>, DecodeError> {
        match decoded {
            Ok((message, _)) => Ok(Some(message)),
            Err(error) if error.is_unknown_variant() && is_event() => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Encoding {
    /// The one that a frame is in, if it is in either. No length is large enough to start otherwise.
    pub fn of_first_byte(byte: u8) -> Option<Self> {
        match byte {
            0 => Some(Self::Bincode),
            b'{' => Some(Self::Json),
            _ => None,
        }
    }

    /// Appends one whole frame to `out`.
    ///
    /// # Panics
    /// If `message` cannot be serialised, which no type in this crate allows.
    pub fn encode(self, message: &impl Serialize, out: &mut Vec<u8>) {
        match self {
            Self::Bincode => {
                let start = out.len();
                out.extend([0; 4]);
                let length = bincode::serde::encode_into_std_write(message, out, bincode_config())
                    .expect("messages are plain data");
                out[start..start + 4].copy_from_slice(&(length as u32).to_be_bytes());
            }
            Self::Json => {
                serde_json::to_writer(&mut *out, message).expect("messages are plain data");
                out.push(b'\n');
            }
        }
    }

    /// Reads the payload of one frame.
    pub fn decode<T: DeserializeOwned>(self, payload: &[u8]) -> Result<T, DecodeError> {
        self.decode_start(payload).and_then(whole)
    }

    /// Reads a hello. The version is judged first, as a later one may allow other names.
    pub fn decode_hello(self, payload: &[u8]) -> Result<Hello, Refusal> {
        #[derive(Deserialize)]
        struct Start {
            version: u32,
        }
        let malformed = |error| Code::Malformed.because(format_args!("expected a hello; {error}"));
        let (Start { version }, _) = self.decode_start(payload).map_err(malformed)?;
        if version > VERSION {
            return Err(Code::Version.because(format_args!(
                "the server speaks protocol version {VERSION}, not {version}; update the server"
            )));
        }
        self.decode(payload).map_err(malformed)
    }

    /// Reads what may come before a hello, if that is what `payload` is.
    pub fn decode_redeem(self, payload: &[u8]) -> Option<Result<Redeem, Refusal>> {
        #[derive(Deserialize)]
        struct Start {
            version: u32,
            passcode: String,
        }
        let (Start { version: 0, passcode }, _) = self.decode_start(payload).ok()? else {
            return None;
        };
        match self.decode(payload) {
            // In bincode a hello's name is in the same place.
            Err(_) if self == Self::Bincode && !Passcode::resembles(&passcode) => None,
            decoded => Some(decoded.map_err(|error| Code::Malformed.because(error))),
        }
    }

    /// Reads a call from `caller`, and expands any shorthand. A bad one still yields its id, or 0,
    /// so that it can be answered.
    pub fn decode_call(self, payload: &[u8], caller: &PlayerName) -> Result<Call, (u64, Refusal)> {
        let Call { id, request } = self
            .decode(payload)
            .map_err(|error| (self.call_id(payload), Code::Malformed.because(error)))?;
        Ok(Call { id, request: request.expand(caller).map_err(|refusal| (id, refusal))? })
    }

    /// Reads a call as it was sent, unless it is bad or could be slow to read.
    pub fn peek_call(self, payload: &[u8]) -> Option<Call> {
        if self.may_be_slow_to_decode(payload) { None } else { self.decode(payload).ok() }
    }

    /// Reads only the id of a call, which is quick. It is 0 if it cannot be read.
    pub fn call_id(self, payload: &[u8]) -> u64 {
        #[derive(Deserialize)]
        struct Start {
            id: u64,
        }
        self.decode_start(payload).map_or(0, |(Start { id }, _)| id)
    }

    /// Whether decoding this call could take a millisecond or more: it is long, or it is for
    /// the hall, whose requests may hold rules that are checked by searching for a fleet's place.
    pub fn may_be_slow_to_decode(self, payload: &[u8]) -> bool {
        const LONG_BYTES: usize = 1024;
        /// The place of [`crate::Request::Hall`] among its variants.
        const HALL_VARIANT: u32 = 2;
        payload.len() > LONG_BYTES
            || match self {
                Self::Bincode => {
                    matches!(self.decode_start::<(u64, u32)>(payload), Ok(((_, HALL_VARIANT), _)))
                }
                // The name is either spelt out or escaped.
                Self::Json => {
                    memchr(b'\\', payload).is_some() || memmem::find(payload, b"\"hall\"").is_some()
                }
            }
    }

    /// Reads a message from the start of `payload`, and counts the bytes left over.
    fn decode_start<T: DeserializeOwned>(self, payload: &[u8]) -> Result<(T, usize), DecodeError> {
        match self {
            Self::Bincode => bincode_start(payload),
            Self::Json => Ok((serde_json::from_slice(payload).map_err(DecodeError::new)?, 0)),
        }
    }
}
