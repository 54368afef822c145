//! The receiving half of a connection.

use std::{cell::Cell, future::poll_fn, pin::Pin, time::Duration};

use bytes::BytesMut;
use portside_protocol::{
    Encoding, FrameError,
    carrier::{Carrier, Reader},
    websocket::Incoming,
};
use tokio::time::sleep;
use tokio_util::{codec::Decoder, io::poll_read_buf};

use super::{outbox::Outbox, socket::Source};

/// The least room for one read. A long message doubles it as often as it needs.
const READ_BYTES: usize = 512;
/// Only whole requests are charged for, so one that takes more reads than this waits before each.
/// That slows no honest sender, whose bytes gather meanwhile.
const FREE_READS: u32 = 32;
const PAUSE_BEFORE_READ: Duration = Duration::from_millis(20);

const MAX_SPARE_BYTES: usize = 4 * READ_BYTES;

thread_local! {
    /// An empty buffer, which goes from one connection's read to the next and so stays cached.
    static SPARE: Cell<BytesMut> = Cell::default();
}

pub(super) struct Frames {
    source: Source,
    reader: Reader,
    /// It holds no memory while the connection is idle.
    unread: BytesMut,
}

impl Frames {
    pub(super) fn new(source: Source, carrier: Carrier, unread: BytesMut) -> Self {
        Self { source, reader: carrier.reader(), unread }
    }

    pub(super) fn encoding(&self) -> Encoding {
        self.reader.encoding()
    }

    /// Whether the caller has sent ahead.
    pub(super) fn has_more(&self) -> bool {
        !self.unread.is_empty()
    }

    pub(super) fn into_source(self) -> Source {
        self.source
    }

    /// The next payload, or nothing at the end. It calls `before_read` just ahead of each system call.
    pub(super) async fn next(
        &mut self,
        outbox: &Outbox,
        before_read: impl Fn(),
    ) -> Result<Option<BytesMut>, FrameError> {
        let mut reads = 0;
        loop {
            while self.has_more() {
                match self.reader.decode(&mut self.unread)? {
                    Some(Incoming::Message(payload)) => return Ok(Some(payload)),
                    Some(Incoming::Ping(payload)) => outbox.pong(&payload),
                    None => break,
                }
            }
            reads += 1;
            if reads > FREE_READS {
                Box::pin(sleep(PAUSE_BEFORE_READ)).await;
            }
            let read = poll_fn(|cx| {
                before_read();
                if self.unread.capacity() == 0 {
                    self.unread = SPARE.take();
                }
                self.unread.reserve(READ_BYTES);
                let read = poll_read_buf(Pin::new(&mut self.source), cx, &mut self.unread);
                if read.is_pending() && self.unread.is_empty() {
                    let unused = std::mem::take(&mut self.unread);
                    if unused.capacity() <= MAX_SPARE_BYTES {
                        SPARE.set(unused);
                    }
                }
                read
            });
            if read.await? == 0 {
                return Ok(match self.reader.decode_eof(&mut self.unread)? {
                    Some(Incoming::Message(payload)) => Some(payload),
                    _ => None,
                });
            }
        }
    }
}
