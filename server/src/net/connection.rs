//! A welcomed connection: requests in, heartbeats, and a tidy end.

use std::{pin::Pin, sync::Arc, time::Duration};

use futures::StreamExt;
use portside_protocol::{Code, FrameError, Framing, Refusal, ServerMessage};
use tokio::{
    io::{AsyncRead, AsyncWriteExt},
    net::tcp::OwnedReadHalf,
    task::coop,
    time::{sleep_until, timeout},
};
use tokio_util::{codec::FramedRead, either::Either};

use super::gate::Pass;
use crate::{
    engine::{Flow, Live, Session},
    outbox::{End, Sink},
};

/// How long the last messages get to leave, and then how long the caller gets to hang up.
const PARTING_TIME: Duration = Duration::from_secs(1);

/// Requests differ a thousandfold in cost, so beside their rate a connection is held to one
/// part in this many of a core, once it is [`BOOKING_AHEAD`] in debt.
const FAIR_SHARE: u32 = 10;
const BOOKING_AHEAD: Duration = Duration::from_secs(30);

pub(super) type Source = Either<OwnedReadHalf, Pin<Box<dyn AsyncRead + Send>>>;
pub(super) type Frames = FramedRead<Source, Framing>;

/// Tells the hall that a connection is gone, however its task ends.
struct Attendance {
    live: Arc<Live>,
    session: Session,
    goodbye: Option<Refusal>,
}

impl Drop for Attendance {
    fn drop(&mut self) {
        let peer = &self.session.peer;
        let reason = self.goodbye.as_ref().map(|goodbye| tracing::field::debug(goodbye.code));
        tracing::info!(player = %peer.player.name, room = peer.room().map(|room| room.0), reason, "disconnected");
        self.live.step(|engine, cx| engine.hall.lock().disconnect(peer, self.goodbye.take(), cx));
    }
}

pub(super) async fn serve(
    live: Arc<Live>,
    session: Session,
    mut frames: Frames,
    _pass: Option<Pass>,
) {
    let peer = session.peer.clone();
    let mut attendance = Attendance { live, session, goodbye: None };
    attendance.goodbye = converse(&attendance.live, &mut attendance.session, &mut frames).await;
    drop(attendance);
    // Boxed, like the queries below, to keep rare states out of every idle connection's memory.
    Box::pin(async {
        let end = timeout(PARTING_TIME, peer.outbox.ended()).await;
        if let (Some(sink), Ok(End::Closed)) = (peer.outbox.take_sink(), end) {
            linger(frames.into_inner(), sink).await;
        }
    })
    .await;
}

/// Returns what to say before closing, if anything can still be said.
async fn converse(live: &Live, session: &mut Session, frames: &mut Frames) -> Option<Refusal> {
    let peer = session.peer.clone();
    let silence = Duration::from_secs(live.engine.services.config.silence_seconds.into());
    let mut heard = live.clock.now();
    let mut booked_until = heard;
    // Set again only when it rings, so that a request costs no timer.
    let mut check = std::pin::pin!(sleep_until(live.clock.instant(heard + silence / 3)));
    loop {
        tokio::select! {
            biased;
            end = peer.outbox.ended() => {
                return (end == End::SlowReader).then(|| Code::Limit.because("the limit is 1 MiB of unread output"));
            }
            frame = frames.next() => {
                let payload = match frame? {
                    Ok(_) if peer.is_dismissed() => return None,
                    Ok(payload) => payload,
                    Err(error) => return matches!(error, FrameError::TooLarge).then(|| Code::TooLarge.because(error)),
                };
                let flow = live.step(|engine, cx| {
                    heard = cx.now;
                    session.receive(engine, &payload, cx)
                });
                let now = live.clock.now();
                booked_until = booked_until.max(heard) + now.since(heard) * FAIR_SHARE;
                if booked_until.since(now) > BOOKING_AHEAD {
                    Box::pin(tokio::time::sleep(booked_until.since(now) - BOOKING_AHEAD)).await;
                }
                match flow {
                    Flow::Continue => coop::consume_budget().await,
                    Flow::Close(goodbye) => return Some(goodbye),
                    Flow::Query(id, query) => {
                        let answer = Box::pin(live.answer(&peer.player, query)).await;
                        live.step(|_, cx| session.answer(id, answer.map(Into::into), cx));
                    }
                }
            }
            () = &mut check => {
                let now = live.clock.now();
                if now.since(heard) >= silence || peer.is_dismissed() {
                    let seconds = silence.as_secs();
                    return Some(Code::TimedOut.because(format_args!("nothing was heard for {seconds} seconds (silence_seconds)")));
                }
                let is_quiet = now.since(heard) >= silence / 3;
                if is_quiet && peer.is_welcomed() {
                    peer.send_now(&ServerMessage::Ping {});
                }
                let next = (if is_quiet { now } else { heard } + silence / 3).min(heard + silence);
                check.as_mut().reset(live.clock.instant(next));
            }
        }
    }
}

/// Closes gently. Closing on unread input would reset the connection, and lose the last words.
pub(super) async fn linger(mut source: Source, mut sink: Sink) {
    let _ = timeout(PARTING_TIME, async {
        sink.shutdown().await?;
        tokio::io::copy(&mut source, &mut tokio::io::sink()).await
    })
    .await;
}
