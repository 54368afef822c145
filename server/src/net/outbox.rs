//! The sending half of a connection.
//!
//! Whoever has bytes to send writes them to the socket at once, without waiting. The
//! connection's own task is woken only when the socket is full, which saves two
//! wake-ups on every move.

use std::{
    collections::VecDeque,
    future::poll_fn,
    io,
    pin::Pin,
    task::{Context, Poll, Waker, ready},
    time::Duration,
};

use parking_lot::Mutex;
use portside_engine::common::cache::Span;
use portside_protocol::{Code, Encoding, Refusal, ServerMessage, carrier::Carrier};
use tokio::{io::AsyncWrite, time::timeout};

use super::socket::{PARTING_TIME, Sink, Source, linger, state_of};
use crate::runtime::delivery::Mailbox;

/// A reader who stays this far behind is dropped, and may resume. Only what the socket has
/// refused counts, and never what is still being stored.
const MAX_UNSENT_BYTES: usize = 1024 * 1024;
/// A slow commit sends all of its messages at once, so a reader gets a second to catch up...
const GRACE_TICKS: u32 = 4;
/// ...unless they are this far behind.
const HARD_MAX_UNSENT_BYTES: usize = 4 * MAX_UNSENT_BYTES;
/// With this much unsent, a connection's next request waits.
const BUSY_BYTES: usize = 256 * 1024;
/// How long a request waits for its sender to read anything at all.
const STUCK_TICKS: u32 = 40;
/// Waits are counted in ticks, so that a pause of the server uses up only one.
const TICK: Duration = Duration::from_millis(250);
/// What a WebSocket adds to a few messages.
const USUAL_HEADERS_BYTES: usize = 16;

/// Why nothing more will be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum End {
    /// Everything was sent, up to [`Mailbox::close`].
    Closed,
    Broken,
    SlowReader,
}

/// Its lock is one connection's own, and is held while that connection's socket is written.
pub(super) struct Outbox {
    state: Mutex<State>,
    carrier: Carrier,
    /// The socket's own state, and any of TLS.
    pub(super) socket: Span,
}

struct State {
    sink: Option<Sink>,
    /// What the socket has not taken yet. It holds no memory while it is empty.
    unsent: VecDeque<u8>,
    /// All that the socket has ever taken.
    sent_bytes: u64,
    /// TLS keeps bytes of its own until it is flushed.
    is_flushed: bool,
    is_closing: bool,
    end: Option<End>,
    /// How many answers have been delivered, the welcome included. It wraps.
    answers: u32,
    /// The size of the writes that held them, since it was last taken.
    answer_bytes: u32,
    /// Whether the task wants to hear of the next.
    is_answer_awaited: bool,
    task: Waker,
}

impl Mailbox for Outbox {
    fn deliver(&self, frames: &[u8], answers: u32) {
        let mut state = self.state.lock();
        match self.carrier {
            Carrier::Stream(_) => state.send(frames),
            carrier => {
                let mut wrapped = Vec::with_capacity(frames.len() + USUAL_HEADERS_BYTES);
                carrier.wrap(frames, &mut wrapped);
                state.send(&wrapped);
            }
        }
        state.answers = state.answers.wrapping_add(answers);
        if answers > 0 {
            let bytes = frames.len().try_into().unwrap_or(u32::MAX);
            state.answer_bytes = state.answer_bytes.saturating_add(bytes);
            if std::mem::take(&mut state.is_answer_awaited) {
                state.task.wake_by_ref();
            }
        }
    }

    fn close(&self) {
        let (mut state, mut last) = (self.state.lock(), Vec::new());
        self.carrier.close(&mut last);
        state.send(&last);
        state.is_closing = true;
        state.advance();
    }

    fn prefetch(&self) {
        self.socket.prefetch();
    }
}

impl Outbox {
    pub(super) fn new(sink: Sink, carrier: Carrier) -> Self {
        Self {
            carrier,
            socket: state_of(&sink),
            state: Mutex::new(State {
                sink: Some(sink),
                unsent: VecDeque::new(),
                sent_bytes: 0,
                is_flushed: true,
                is_closing: false,
                end: None,
                answers: 0,
                answer_bytes: 0,
                is_answer_awaited: false,
                task: Waker::noop().clone(),
            }),
        }
    }

    /// Sends a message ahead of the journal's queue. It must tell of no change.
    pub(super) fn send_now(&self, encoding: Encoding, message: &ServerMessage) {
        let mut frame = Vec::new();
        encoding.encode(message, &mut frame);
        self.deliver(&frame, 0);
    }

    pub(super) fn pong(&self, payload: &[u8]) {
        let mut pong = Vec::new();
        self.carrier.pong(payload, &mut pong);
        self.state.lock().send(&pong);
    }

    /// Keeps writing until the connection is over. Returns the goodbye for a slow reader.
    pub(super) async fn goodbye(&self) -> Option<Refusal> {
        let limit = || Code::Limit.because("the limit is 1 MiB of unread output");
        (self.ended().await == End::SlowReader).then(limit)
    }

    /// Gives the last messages time to leave, and then closes the socket gently.
    pub(super) async fn part(&self, source: Source) {
        let end = timeout(PARTING_TIME, self.ended()).await;
        if let (Some(sink), Ok(End::Closed)) = (self.take_sink(), end) {
            linger(source, sink).await;
        }
    }

    /// Whether `answers` have been delivered, and the reader is keeping up.
    pub(super) fn is_ready(&self, answers: u32) -> bool {
        self.state.lock().is_ready(answers)
    }

    /// About how much the answers since the last call came to.
    pub(super) fn take_answer_bytes(&self) -> usize {
        std::mem::take(&mut self.state.lock().answer_bytes) as usize
    }

    /// Until then nothing may be sent ahead of the queue.
    pub(super) fn is_welcomed(&self) -> bool {
        self.state.lock().answers != 0
    }

    /// Takes the socket back, so that it closes even while delivery still points here.
    fn take_sink(&self) -> Option<Sink> {
        let mut state = self.state.lock();
        state.finish(End::Broken);
        state.sink.take()
    }

    /// Keeps writing until the connection is over. Like [`Self::ready`], it is for the
    /// connection's own task alone.
    async fn ended(&self) -> End {
        loop {
            let is_behind = |state: &mut State| state.unsent.len() > MAX_UNSENT_BYTES;
            self.write_until(|state| state.end.is_some() || is_behind(state)).await;
            if let Some(end) = self.state.lock().end {
                return end;
            }
            Box::pin(self.drop_unless(GRACE_TICKS, |state| !is_behind(state))).await;
        }
    }

    /// Waits until [`Self::is_ready`]. A reader who takes nothing meanwhile is dropped.
    pub(super) async fn ready(&self, answers: u32) {
        self.write_until(|state| {
            state.is_answer_awaited = state.answers != answers;
            !state.is_answer_awaited
        })
        .await;
        while !self.is_ready(answers) {
            let sent_bytes = self.state.lock().sent_bytes;
            let has_read =
                |state: &mut State| state.sent_bytes > sent_bytes || state.is_ready(answers);
            self.drop_unless(STUCK_TICKS, has_read).await;
        }
    }

    async fn drop_unless(&self, ticks: u32, holds: impl Fn(&mut State) -> bool) {
        for _ in 0..ticks {
            if timeout(TICK, self.write_until(&holds)).await.is_ok() {
                return;
            }
        }
        self.state.lock().finish(End::SlowReader);
    }

    async fn write_until(&self, holds: impl Fn(&mut State) -> bool) {
        poll_fn(|cx| {
            let mut state = self.state.lock();
            state.task.clone_from(cx.waker());
            state.advance();
            if holds(&mut state) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

impl State {
    fn is_ready(&self, answers: u32) -> bool {
        self.answers == answers && self.unsent.len() < BUSY_BYTES
    }

    fn send(&mut self, mut frames: &[u8]) {
        if frames.is_empty() || self.end.is_some() || self.is_closing {
            return;
        }
        self.is_flushed = false;
        if self.unsent.is_empty()
            && let Some(sink) = &mut self.sink
            && let Poll::Ready(Ok(written)) =
                Pin::new(sink).poll_write(&mut Context::from_waker(&self.task), frames)
        {
            self.sent_bytes += written as u64;
            frames = &frames[written..];
        }
        self.unsent.extend(frames);
        self.advance();
        if self.unsent.len() > HARD_MAX_UNSENT_BYTES {
            self.finish(End::SlowReader);
        } else if self.unsent.len() > MAX_UNSENT_BYTES {
            self.task.wake_by_ref();
        }
    }

    /// Writes what the socket will take.
    fn advance(&mut self) {
        if self.end.is_some() {
            return;
        }
        let was_behind = self.unsent.len() >= BUSY_BYTES;
        match self.write() {
            Poll::Ready(Ok(())) if self.is_closing => self.finish(End::Closed),
            Poll::Ready(Err(_)) => self.finish(End::Broken),
            // A socket that is no longer full will not wake the task.
            Poll::Ready(Ok(())) if was_behind => self.task.wake_by_ref(),
            _ => {}
        }
    }

    fn write(&mut self) -> Poll<io::Result<()>> {
        let Some(sink) = self.sink.as_mut().filter(|_| !self.is_flushed) else {
            return Poll::Ready(Ok(()));
        };
        let cx = &mut Context::from_waker(&self.task);
        while !self.unsent.is_empty() {
            let written = ready!(Pin::new(&mut *sink).poll_write(cx, self.unsent.as_slices().0))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.unsent.drain(..written);
            self.sent_bytes += written as u64;
        }
        self.unsent = VecDeque::new();
        ready!(Pin::new(sink).poll_flush(cx))?;
        self.is_flushed = true;
        Poll::Ready(Ok(()))
    }

    fn finish(&mut self, end: End) {
        if self.end.is_none() {
            self.end = Some(end);
            self.unsent = VecDeque::new();
            self.task.wake_by_ref();
        }
    }
}
