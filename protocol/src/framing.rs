//! Cutting a stream into payloads.

use bytes::{Buf, BytesMut};
use tokio::io::AsyncRead;
use tokio_util::codec::{Decoder, FramedRead};

use crate::{Code, Encoding, MAX_MESSAGE_BYTES, Refusal};

/// What a connection's read buffer starts at and returns to, since most of them are idle.
const IDLE_BUFFER_BYTES: usize = 256;
pub(crate) const LENGTH_BYTES: usize = 4;

/// Splits a stream into frames without decoding them, so that a bad payload does not end it.
///
/// Memory grows only with the bytes that arrive, never with a length that is announced.
#[derive(Debug)]
pub struct Framing {
    pub(crate) encoding: Encoding,
    /// How much of the buffer is known to hold no newline.
    searched: usize,
    has_grown: bool,
}

/// Why a stream can be read no further.
#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("message too large: the limit is 256 KiB ({MAX_MESSAGE_BYTES} bytes)")]
    TooLarge,
    /// Only a WebSocket's frames can be.
    #[error("malformed frame: {0}")]
    Malformed(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl FrameError {
    /// What to tell the other end, unless it has gone.
    pub fn goodbye(&self) -> Option<Refusal> {
        match self {
            Self::TooLarge => Some(Code::TooLarge.because(self)),
            Self::Malformed(_) => Some(Code::Malformed.because(self)),
            Self::Io(_) => None,
        }
    }
}

impl Framing {
    /// A splitter for one stream.
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, searched: 0, has_grown: false }
    }

    /// The payloads in `stream`.
    pub fn read<R: AsyncRead>(stream: R, encoding: Encoding) -> FramedRead<R, Self> {
        FramedRead::with_capacity(stream, Self::new(encoding), IDLE_BUFFER_BYTES)
    }

    fn next_prefixed(buffer: &mut BytesMut) -> Result<Option<BytesMut>, FrameError> {
        let Some(prefix) = buffer.first_chunk() else { return Ok(None) };
        let length = u32::from_be_bytes(*prefix) as usize;
        if length > MAX_MESSAGE_BYTES {
            return Err(FrameError::TooLarge);
        }
        Ok((buffer.len() >= LENGTH_BYTES + length).then(|| {
            buffer.advance(LENGTH_BYTES);
            buffer.split_to(length)
        }))
    }

    fn next_line(&mut self, buffer: &mut BytesMut) -> Result<Option<BytesMut>, FrameError> {
        loop {
            let newline = memchr::memchr(b'\n', &buffer[self.searched..]);
            self.searched = newline.map_or(buffer.len(), |offset| self.searched + offset);
            let line = &buffer[..self.searched];
            if line.strip_suffix(b"\r").unwrap_or(line).len() > MAX_MESSAGE_BYTES {
                return Err(FrameError::TooLarge);
            }
            if newline.is_none() {
                return Ok(None);
            }
            let line = buffer.split_to(std::mem::take(&mut self.searched) + 1);
            if !line.trim_ascii().is_empty() {
                return Ok(Some(line));
            }
        }
    }
}

impl Decoder for Framing {
    type Item = BytesMut;
    type Error = FrameError;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<BytesMut>, FrameError> {
        self.has_grown |= buffer.len() > IDLE_BUFFER_BYTES;
        if buffer.is_empty() {
            if std::mem::take(&mut self.has_grown) {
                *buffer = BytesMut::new();
            }
            // Winds back to the start, so that a small frame is never cut over two reads.
            buffer.reserve(IDLE_BUFFER_BYTES);
            return Ok(None);
        }
        match self.encoding {
            Encoding::Bincode => Self::next_prefixed(buffer),
            Encoding::Json => self.next_line(buffer),
        }
    }

    /// A last line needs no newline. A frame cut short is only a dropped connection.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<BytesMut>, FrameError> {
        if self.encoding == Encoding::Json && !buffer.is_empty() {
            buffer.extend_from_slice(b"\n");
        }
        self.decode(buffer)
    }
}
