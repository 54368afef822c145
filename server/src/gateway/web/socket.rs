//! A WebSocket, which is an ordinary connection in all but its framing.

use portside_engine::peer::Gateway;
use portside_protocol::{carrier::Carrier, websocket::Role};
use tokio::time::Instant;

use super::cookies::SavedName;
use crate::{
    gateway::visitor::{CallerStream, Visitor},
    net::{self, Greeting},
};

pub(super) async fn greet(
    visitor: Visitor,
    stream: CallerStream,
    already_read: Vec<u8>,
    names: Vec<SavedName>,
) {
    let Visitor { state, config, caller, origin, security, permit, .. } = visitor;
    let (source, sink) = stream.into_inner();
    let (opening, source) = source.into_inner();
    let unread = opening.get_ref().get(opening.position() as usize..).unwrap_or_default();
    let greeting = Greeting {
        source,
        sink,
        carrier: Carrier::WebSocket(Role::Server),
        unread: already_read.iter().chain(unread).collect(),
        gateway: Gateway::Web,
        security,
        ip: caller,
        port: None,
        origin,
        permit: Ok(permit),
        barred: None,
        deadline: Instant::now() + config.hello_time(),
        secrets: names.into_iter().map(|saved| (saved.name, saved.secret)).collect(),
    };
    net::greet(&state, greeting).await;
}
