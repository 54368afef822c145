//! The sending half of a connection.
//!
//! Whoever has bytes to send writes them to the socket at once, without waiting. The
//! connection's own task is woken only when the socket is full, which saves two
//! wake-ups on every move.

use std::{
    future::poll_fn,
    io, mem,
    pin::Pin,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    task::{Context, Poll, Waker, ready},
};

use parking_lot::Mutex;
use tokio::{io::AsyncWrite, net::tcp::OwnedWriteHalf};
use tokio_util::either::Either;

use crate::eager::Eager;

/// A reader that falls this far behind is dropped, and may resume.
const MAX_UNSENT_BYTES: usize = 1024 * 1024;

/// A plain socket is held unboxed: with many connections, each pointer followed is a cache miss.
pub(crate) type Sink = Either<Eager<OwnedWriteHalf>, Pin<Box<dyn AsyncWrite + Send>>>;

/// Why nothing more will be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    /// Everything was sent, up to [`Outbox::close`].
    Closed,
    Broken,
    SlowReader,
}

pub(crate) struct Outbox {
    /// Bytes in the buffer, and bytes still waiting for their commit.
    unsent: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    sink: Option<Sink>,
    /// What the socket has not taken yet. It holds no memory while it is empty.
    buffer: Vec<u8>,
    /// TLS keeps bytes of its own until it is flushed.
    is_flushed: bool,
    is_closing: bool,
    end: Option<End>,
    task: Waker,
}

impl Outbox {
    pub(crate) fn new(sink: Sink) -> Self {
        let state = State {
            sink: Some(sink),
            buffer: Vec::new(),
            is_flushed: true,
            is_closing: false,
            end: None,
            task: Waker::noop().clone(),
        };
        Self { unsent: AtomicUsize::new(0), state: Mutex::new(state) }
    }

    /// Makes room for bytes that will be sent later, or ends a connection that has none.
    pub(crate) fn reserve(&self, bytes: usize) -> bool {
        let fits = self.unsent.fetch_add(bytes, Relaxed) + bytes <= MAX_UNSENT_BYTES;
        if !fits {
            self.state.lock().finish(End::SlowReader);
        }
        fits
    }

    pub(crate) fn unreserve(&self, bytes: usize) {
        self.unsent.fetch_sub(bytes, Relaxed);
    }

    /// Writes as many of these reserved bytes as the socket takes now, and leaves the rest to
    /// the connection's task. `bytes` comes back empty, to be used again.
    pub(crate) fn send(&self, bytes: &mut Vec<u8>) {
        let mut state = self.state.lock();
        if state.end.is_some() || state.is_closing {
            return bytes.clear();
        }
        if state.buffer.is_empty() {
            state.buffer = mem::take(bytes);
        } else {
            state.buffer.append(bytes);
        }
        state.is_flushed = false;
        if let Some(spare) = state.advance(&self.unsent) {
            *bytes = spare;
        }
    }

    /// Ends the connection once what has been sent has left.
    pub(crate) fn close(&self) {
        let mut state = self.state.lock();
        state.is_closing = true;
        state.advance(&self.unsent);
    }

    /// Keeps writing until the connection is over. For its own task alone.
    pub(crate) async fn ended(&self) -> End {
        poll_fn(|cx| {
            let mut state = self.state.lock();
            state.task.clone_from(cx.waker());
            state.advance(&self.unsent);
            state.end.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Takes the socket back, so that it closes even while queued messages point here.
    pub(crate) fn take_sink(&self) -> Option<Sink> {
        let mut state = self.state.lock();
        state.finish(End::Broken);
        state.sink.take()
    }
}

impl State {
    /// Writes what it can. Returns the buffer's memory if that empties it.
    fn advance(&mut self, unsent: &AtomicUsize) -> Option<Vec<u8>> {
        if self.end.is_some() {
            return None;
        }
        match self.write(unsent) {
            Poll::Ready(Ok(())) if self.is_closing => self.finish(End::Closed),
            Poll::Ready(Err(_)) => self.finish(End::Broken),
            _ => {}
        }
        self.buffer.is_empty().then(|| mem::take(&mut self.buffer))
    }

    fn write(&mut self, unsent: &AtomicUsize) -> Poll<io::Result<()>> {
        let Some(sink) = self.sink.as_mut().filter(|_| !self.is_flushed) else {
            return Poll::Ready(Ok(()));
        };
        let cx = &mut Context::from_waker(&self.task);
        while !self.buffer.is_empty() {
            let written = ready!(Pin::new(&mut *sink).poll_write(cx, &self.buffer))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.buffer.drain(..written);
            unsent.fetch_sub(written, Relaxed);
        }
        ready!(Pin::new(sink).poll_flush(cx))?;
        self.is_flushed = true;
        Poll::Ready(Ok(()))
    }

    fn finish(&mut self, end: End) {
        if self.end.is_none() {
            self.end = Some(end);
            self.buffer = Vec::new();
            self.task.wake_by_ref();
        }
    }
}
