//! All that differs between protocol versions.
//!
//! A server thinks in the latest version. What a connection may ask and hear is decided
//! here and nowhere else.

use std::borrow::Cow;

use crate::{Call, Code, Encoding, Event, Refusal, Request, ServerMessage, Version, hall};

impl Version {
    /// What a client of this version may hear of `message`, if anything.
    pub fn downgrade(self, message: &ServerMessage) -> Option<Cow<'_, ServerMessage>> {
        match message {
            ServerMessage::Event(Event::Notice(notice)) if self < Self::V2 => {
                let sentence = hall::Event::Notice { text: notice.to_string() };
                Some(Cow::Owned(ServerMessage::Event(sentence.into())))
            }
            _ => Some(Cow::Borrowed(message)),
        }
    }

    /// The first version that has `request`.
    pub fn of_request(request: &Request) -> Self {
        match request {
            Request::Sync | Request::Access(_) => Self::V2,
            _ => Self::V1,
        }
    }
}

/// How one connection speaks. Its hello settles both parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub version: Version,
    pub encoding: Encoding,
}

impl Dialect {
    /// Appends the frame that a client of this dialect is sent for `message`, if there is one.
    pub fn encode(self, message: &ServerMessage, out: &mut Vec<u8>) {
        if let Some(message) = self.version.downgrade(message) {
            self.encoding.encode(&*message, out);
        }
    }

    /// Reads a call. One from a later version is malformed, as it is to an older server.
    pub fn decode_call(self, payload: &[u8]) -> Result<Call, (u64, Refusal)> {
        let call = self.encoding.decode_call(payload)?;
        let needed = Version::of_request(&call.request);
        if needed > self.version {
            let cause = format!("malformed message: that request needs protocol version {needed}");
            return Err((call.id, Code::Malformed.because(cause)));
        }
        Ok(call)
    }
}
