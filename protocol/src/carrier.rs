//! What a connection's messages travel in: the stream itself, or a WebSocket's frames.

use bytes::BytesMut;
use serde::Serialize;
use tokio_util::codec::Decoder;
use tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};

use crate::{
    Encoding, FrameError, Framing,
    framing::LENGTH_BYTES,
    websocket::{self, Incoming, Role},
};

/// How one end of a connection frames its messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Stream(Encoding),
    /// The client's first message chooses the encoding.
    WebSocket(Role),
}

/// Splits what arrives on either kind of [`Carrier`].
#[derive(Debug)]
pub enum Reader {
    Stream(Framing),
    WebSocket(websocket::Reader),
}

impl Carrier {
    /// A reader for one connection.
    pub fn reader(self) -> Reader {
        match self {
            Self::Stream(encoding) => Reader::Stream(Framing::new(encoding)),
            Self::WebSocket(role) => Reader::WebSocket(websocket::Reader::new(role)),
        }
    }

    /// Appends one message.
    pub fn encode(self, encoding: Encoding, message: &impl Serialize, out: &mut Vec<u8>) {
        let mut frame = Vec::new();
        encoding.encode(message, &mut frame);
        self.wrap(&frame, out);
    }

    /// Appends whole frames that [`Encoding::encode`] has written.
    pub fn wrap(self, mut frames: &[u8], out: &mut Vec<u8>) {
        let Self::WebSocket(role) = self else { return out.extend_from_slice(frames) };
        while let Some((kind, payload, rest)) = split_first(frames) {
            websocket::write(role, OpCode::Data(kind), payload, out);
            frames = rest;
        }
    }

    /// Appends the answer to an [`Incoming::Ping`].
    pub fn pong(self, payload: &[u8], out: &mut Vec<u8>) {
        self.control(Control::Pong, payload, out);
    }

    /// Appends whatever must come last.
    pub fn close(self, out: &mut Vec<u8>) {
        self.control(Control::Close, &u16::from(CloseCode::Normal).to_be_bytes(), out);
    }

    fn control(self, kind: Control, payload: &[u8], out: &mut Vec<u8>) {
        if let Self::WebSocket(role) = self {
            websocket::write(role, OpCode::Control(kind), payload, out);
        }
    }
}

/// The first frame's kind and payload, and the frames after it.
fn split_first(frames: &[u8]) -> Option<(Data, &[u8], &[u8])> {
    Some(match Encoding::of_first_byte(*frames.first()?)? {
        Encoding::Bincode => {
            let (length, rest) = frames.split_first_chunk::<LENGTH_BYTES>()?;
            let (payload, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
            (Data::Binary, payload, rest)
        }
        Encoding::Json => {
            let newline = memchr::memchr(b'\n', frames)?;
            (Data::Text, &frames[..newline], &frames[newline + 1..])
        }
    })
}

impl Reader {
    /// A WebSocket's is JSON until its first message has come.
    pub fn encoding(&self) -> Encoding {
        match self {
            Self::Stream(framing) => framing.encoding,
            Self::WebSocket(reader) => reader.encoding().unwrap_or(Encoding::Json),
        }
    }
}

impl Decoder for Reader {
    type Item = Incoming;
    type Error = FrameError;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<Incoming>, FrameError> {
        match self {
            Self::Stream(framing) => Ok(framing.decode(buffer)?.map(Incoming::Message)),
            Self::WebSocket(reader) => reader.next(buffer),
        }
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<Incoming>, FrameError> {
        match self {
            Self::Stream(framing) => Ok(framing.decode_eof(buffer)?.map(Incoming::Message)),
            Self::WebSocket(reader) => reader.next(buffer),
        }
    }
}
