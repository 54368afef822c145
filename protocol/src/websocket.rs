//! A WebSocket's frames (RFC 6455): one message to each, as text for JSON or binary for bincode.
//!
//! The library reads and writes their headers. Its own socket is not used, because that keeps two
//! buffers for each connection and copies every message through them.

use std::io::{self, Cursor};

use bytes::{Buf, BytesMut};
pub use tungstenite::protocol::Role;
use tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Control, Data, OpCode},
};

use crate::{Encoding, FrameError, MAX_MESSAGE_BYTES};

/// Where a server has its WebSocket, beneath the web app's own link.
pub const SOCKET_PATH: &str = "socket";

/// Pings, pongs and empty frames are not requests, so no rate limit would ever count them.
const MAX_FRAMES_WITHOUT_MESSAGE: u8 = 32;
const MAX_CONTROL_BYTES: u64 = 125;

/// What the other end has sent.
#[derive(Debug, PartialEq, Eq)]
pub enum Incoming {
    /// The payload of one message.
    Message(BytesMut),
    /// What a pong must repeat.
    Ping(BytesMut),
}

/// Turns frames into messages. Memory grows only with the bytes that arrive.
#[derive(Debug)]
pub struct Reader {
    role: Role,
    /// Absent until the first message settles it.
    encoding: Option<Encoding>,
    /// A message whose last fragment is still to come.
    unfinished: Option<Box<(Encoding, BytesMut)>>,
    frames_without_message: u8,
}

fn malformed(cause: impl ToString) -> FrameError {
    FrameError::Malformed(cause.to_string())
}

fn apply_mask(payload: &mut [u8], mask: [u8; 4]) {
    payload.iter_mut().enumerate().for_each(|(index, byte)| *byte ^= mask[index % 4]);
}

impl Reader {
    pub(crate) fn new(role: Role) -> Self {
        Self { role, encoding: None, unfinished: None, frames_without_message: 0 }
    }

    pub(crate) fn encoding(&self) -> Option<Encoding> {
        self.encoding
    }

    pub(crate) fn next(&mut self, buffer: &mut BytesMut) -> Result<Option<Incoming>, FrameError> {
        while let Some((header, payload)) = self.next_frame(buffer)? {
            let incoming = match header.opcode {
                OpCode::Data(kind) if header.is_final || !payload.is_empty() => {
                    let Some((encoding, whole)) = self.join(kind, header.is_final, payload)? else {
                        continue;
                    };
                    self.check(encoding, whole)?.map(Incoming::Message)
                }
                OpCode::Data(kind) => self.join(kind, false, payload).map(|_| None)?,
                OpCode::Control(Control::Ping) => Some(Incoming::Ping(payload)),
                OpCode::Control(Control::Close) => {
                    return Err(io::Error::from(io::ErrorKind::ConnectionAborted).into());
                }
                OpCode::Control(_) => None,
            };
            self.frames_without_message = match incoming {
                Some(Incoming::Message(_)) => 0,
                _ if self.frames_without_message < MAX_FRAMES_WITHOUT_MESSAGE => {
                    self.frames_without_message + 1
                }
                _ => {
                    return Err(malformed(format_args!(
                        "{MAX_FRAMES_WITHOUT_MESSAGE} frames in a row held no message"
                    )));
                }
            };
            if incoming.is_some() {
                return Ok(incoming);
            }
        }
        Ok(None)
    }

    fn next_frame(
        &self,
        buffer: &mut BytesMut,
    ) -> Result<Option<(FrameHeader, BytesMut)>, FrameError> {
        let mut cursor = Cursor::new(&buffer[..]);
        let Some((header, length)) = FrameHeader::parse(&mut cursor).map_err(malformed)? else {
            return Ok(None);
        };
        if header.rsv1 || header.rsv2 || header.rsv3 {
            return Err(malformed("it uses an extension, and none was agreed"));
        }
        if header.mask.is_some() != (self.role == Role::Server) {
            return Err(malformed("a client's frames must be masked, and a server's must not"));
        }
        let room = MAX_MESSAGE_BYTES - self.unfinished.as_ref().map_or(0, |start| start.1.len());
        match header.opcode {
            OpCode::Control(_) if !header.is_final || length > MAX_CONTROL_BYTES => {
                return Err(malformed(format_args!(
                    "a control frame must be whole, in {MAX_CONTROL_BYTES} bytes"
                )));
            }
            OpCode::Data(_) if length > room as u64 => return Err(FrameError::TooLarge),
            _ if cursor.remaining() < length as usize => return Ok(None),
            _ => buffer.advance(cursor.position() as usize),
        }
        let mut payload = buffer.split_to(length as usize);
        header.mask.inspect(|&mask| apply_mask(&mut payload, mask));
        Ok(Some((header, payload)))
    }

    /// Returns the message that this fragment ends, if it ends one.
    fn join(
        &mut self,
        kind: Data,
        is_final: bool,
        payload: BytesMut,
    ) -> Result<Option<(Encoding, BytesMut)>, FrameError> {
        let message = match (kind, self.unfinished.take()) {
            (Data::Text, None) => (Encoding::Json, payload),
            (Data::Binary, None) => (Encoding::Bincode, payload),
            (Data::Continue, Some(mut start)) => {
                start.1.extend_from_slice(&payload);
                *start
            }
            _ => return Err(malformed("a message's fragments are out of order")),
        };
        if is_final {
            return Ok(Some(message));
        }
        self.unfinished = Some(message.into());
        Ok(None)
    }

    /// Nothing for blank text, as for a blank line.
    fn check(
        &mut self,
        encoding: Encoding,
        payload: BytesMut,
    ) -> Result<Option<BytesMut>, FrameError> {
        if encoding == Encoding::Json {
            let text =
                str::from_utf8(&payload).map_err(|_| malformed("a text frame is not UTF-8"))?;
            if text.trim_ascii().is_empty() {
                return Ok(None);
            }
        }
        if *self.encoding.get_or_insert(encoding) != encoding {
            return Err(malformed("text and binary frames cannot be mixed"));
        }
        Ok(Some(payload))
    }
}

/// Appends one whole frame.
pub(crate) fn write(role: Role, opcode: OpCode, payload: &[u8], out: &mut Vec<u8>) {
    let mask = (role == Role::Client).then(rand::random);
    let header = FrameHeader { opcode, mask, ..FrameHeader::default() };
    header.format(payload.len() as u64, out).expect("a vector takes any bytes");
    let start = out.len();
    out.extend_from_slice(payload);
    mask.inspect(|&mask| apply_mask(&mut out[start..], mask));
}

#[cfg(test)]
mod tests {
    use tungstenite::protocol::frame::Frame;

    use super::*;

    fn sent(frames: impl IntoIterator<Item = Frame>) -> Vec<u8> {
        let mut bytes = Vec::new();
        for mut frame in frames {
            frame.header_mut().mask = Some([1, 2, 3, 4]);
            frame.format(&mut bytes).unwrap();
        }
        bytes
    }

    fn data(kind: Data, payload: impl AsRef<[u8]>, is_final: bool) -> Frame {
        Frame::message(payload.as_ref().to_vec(), OpCode::Data(kind), is_final)
    }

    fn read(bytes: &[u8], at_a_time: usize) -> Result<Vec<Incoming>, FrameError> {
        let (mut reader, mut buffer, mut all) =
            (Reader::new(Role::Server), BytesMut::new(), Vec::new());
        for chunk in bytes.chunks(at_a_time) {
            buffer.extend_from_slice(chunk);
            while let Some(incoming) = reader.next(&mut buffer)? {
                all.push(incoming);
            }
        }
        Ok(all)
    }

    #[test]
    fn fragments_are_joined_around_a_ping_wherever_the_stream_is_cut() {
        let (letter, long) = ("é".as_bytes(), "x".repeat(70_000));
        let bytes = sent([
            data(Data::Text, "", false),
            data(Data::Continue, &letter[..1], false),
            Frame::ping("there?"),
            data(Data::Continue, &letter[1..], true),
            data(Data::Text, " \n", true),
            data(Data::Text, &long, true),
        ]);
        for at_a_time in [1, 2, 7, bytes.len()] {
            let expected = [
                Incoming::Ping("there?".into()),
                Incoming::Message("é".into()),
                Incoming::Message(long.as_str().into()),
            ];
            assert!(read(&bytes, at_a_time).unwrap() == expected, "{at_a_time} at a time");
        }
    }

    #[test]
    fn each_breach_of_the_framing_is_named() {
        let half = vec![b'x'; MAX_MESSAGE_BYTES / 2 + 1];
        let empty_fragments = std::iter::repeat_n(data(Data::Continue, "", false), 33);
        for (bytes, cause) in [
            (b"\x81\x01x".to_vec(), "must be masked"),
            (b"\xc1\x80mask".to_vec(), "extension"),
            (b"\x83\x80mask".to_vec(), "opcode"),
            (b"\x09\x80mask".to_vec(), "must be whole"),
            (b"\x81\xff\xff\xff\xff\xff\xff\xff\xff\xffmask".to_vec(), "too large"),
            (sent([Frame::ping(vec![0; 126])]), "must be whole"),
            (sent([data(Data::Continue, "x", true)]), "out of order"),
            (sent([data(Data::Text, "x", false), data(Data::Text, "x", true)]), "out of order"),
            (sent([data(Data::Text, [0xff], true)]), "not UTF-8"),
            (
                sent([data(Data::Text, &half, false), data(Data::Continue, &half, true)]),
                "too large",
            ),
            (
                sent([data(Data::Text, "x", false)].into_iter().chain(empty_fragments)),
                "held no message",
            ),
        ] {
            let goodbye = read(&bytes, 1024).unwrap_err().goodbye().unwrap();
            assert!(goodbye.message.contains(cause), "{goodbye} does not say {cause}");
        }
    }
}
