//! The sending half of a connection.
//!
//! Whoever has bytes to send writes them to the socket at once, without waiting. The
//! connection's own task is woken only when the socket is full, which saves two
//! wake-ups on every move.

use std::{
    future::poll_fn,
    io,
    pin::Pin,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    task::{Context, Poll, Waker, ready},
};

use parking_lot::Mutex;
use tokio::io::AsyncWrite;

/// A reader that falls this far behind is dropped, and may resume.
const MAX_UNSENT_BYTES: usize = 1024 * 1024;
/// A buffer larger than this is given back once it is empty.
const IDLE_BUFFER_BYTES: usize = 512;

pub(crate) type Sink = Pin<Box<dyn AsyncWrite + Send>>;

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

    /// Makes room for bytes that will be appended later, or ends a connection that has none.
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

    /// Adds reserved bytes, to leave with the next [`Self::flush`].
    pub(crate) fn append(&self, bytes: &[u8]) {
        let mut state = self.state.lock();
        if state.end.is_none() && !state.is_closing {
            state.buffer.extend_from_slice(bytes);
            state.is_flushed = false;
        }
    }

    /// Ends the connection once what is appended has left.
    pub(crate) fn close(&self) {
        self.state.lock().is_closing = true;
    }

    /// Writes as much as the socket takes now. The connection's task writes the rest.
    pub(crate) fn flush(&self) {
        self.state.lock().advance(&self.unsent);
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
    fn advance(&mut self, unsent: &AtomicUsize) {
        if self.end.is_some() {
            return;
        }
        match self.write(unsent) {
            Poll::Ready(Ok(())) if self.is_closing => self.finish(End::Closed),
            Poll::Ready(Err(_)) => self.finish(End::Broken),
            _ => {}
        }
    }

    fn write(&mut self, unsent: &AtomicUsize) -> Poll<io::Result<()>> {
        let Some(sink) = self.sink.as_mut().filter(|_| !self.is_flushed) else {
            return Poll::Ready(Ok(()));
        };
        let cx = &mut Context::from_waker(&self.task);
        while !self.buffer.is_empty() {
            let written = ready!(sink.as_mut().poll_write(cx, &self.buffer))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.buffer.drain(..written);
            unsent.fetch_sub(written, Relaxed);
        }
        if self.buffer.capacity() > IDLE_BUFFER_BYTES {
            self.buffer = Vec::new();
        }
        ready!(sink.as_mut().poll_flush(cx))?;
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
