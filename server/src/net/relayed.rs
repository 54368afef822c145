//! A welcomed connection in a cluster, whose requests go to the leader one at a time.

use std::{sync::Arc, time::Duration};

use portside_engine::common::rate::{Bucket, Rate};
use portside_protocol::{Call, Encoding, Refusal, Reply, Request, ServerMessage};
use tokio::task::coop;

use super::{
    frames::Frames,
    heartbeat::{Heartbeat, LastHeard},
    limits::Permit,
    outbox::Outbox,
};
use crate::{cluster::RelayedStream, runtime::Node};

/// So many pings are answered here, with or without a leader. Any more go to the leader, which
/// counts them against the connection's rate.
const PINGS: Rate = Rate { per_second: 2.0, burst: 20.0 };
const MAX_PING_BYTES: usize = 64;

pub(super) struct Relayed {
    pub(super) node: Arc<Node>,
    pub(super) stream: RelayedStream,
    pub(super) outbox: Arc<Outbox>,
    pub(super) encoding: Encoding,
    pub(super) frames: Frames,
    /// A hosted console has none, since its gateway holds the real socket.
    pub(super) permit: Option<Permit>,
}

fn ping_id(encoding: Encoding, payload: &[u8]) -> Option<u64> {
    if payload.len() > MAX_PING_BYTES {
        return None;
    }
    match encoding.peek_call(payload) {
        Some(Call { id, request: Request::Ping }) => Some(id),
        _ => None,
    }
}

impl Relayed {
    pub(super) async fn serve(mut self: Box<Self>) {
        let Self { node, stream, outbox, encoding, frames, permit } = &mut *self;
        let (config, heard) = (node.config(), LastHeard::new());
        // A client pings after a third of what it was told, so most need no ping from here.
        let told = Duration::from_secs(config.limits().silence_seconds.into());
        let ping_after = if permit.is_some() { told / 2 } else { config.silence() / 3 };
        let heartbeat = Heartbeat { node, outbox, encoding: *encoding, heard: &heard, ping_after };
        let goodbye = tokio::select! {
            biased;
            goodbye = outbox.goodbye() => goodbye,
            goodbye = relay(frames, stream, &heartbeat) => goodbye,
            goodbye = heartbeat.keep(|| false) => Some(goodbye),
        };
        stream.close(goodbye);
        let Self { stream: _stream, outbox, frames, permit: _permit, .. } = *self;
        Box::pin(outbox.part(frames.into_source())).await;
    }
}

/// Returns what to say before closing, if anything can still be said.
async fn relay(
    frames: &mut Frames,
    stream: &RelayedStream,
    heartbeat: &Heartbeat<'_>,
) -> Option<Refusal> {
    let &Heartbeat { node, outbox, encoding, heard, .. } = heartbeat;
    // The welcome is the first answer.
    let (mut answers, mut pings) = (1_u32, Bucket::default());
    loop {
        heard.set(Some(node.now()));
        let payload = match frames.next(outbox, || ()).await {
            Ok(payload) => payload?,
            Err(error) => return error.goodbye(),
        };
        heard.set(None);
        if let Some(id) = ping_id(encoding, &payload)
            && pings.take(PINGS, node.now())
        {
            outbox.send_now(encoding, &ServerMessage::Reply { id, reply: Reply::Done });
        } else {
            if !outbox.is_ready(answers) {
                Box::pin(outbox.ready(answers)).await;
            }
            stream.call(&payload);
            answers = answers.wrapping_add(1);
        }
        coop::consume_budget().await;
    }
}
