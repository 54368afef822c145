//! From an opened stream to a welcomed player, or to a refusal that says why not.

use std::{
    borrow::Cow,
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use bytes::BytesMut;
use portside_engine::{
    common::origin::Origin,
    peer::{Gateway, Security},
};
use portside_protocol::{
    Code, Encoding, Hello, Refusal, ServerMessage, access::Redeem, carrier::Carrier,
};
use portside_rules::{
    Bytes32,
    text::{PlayerName, fold},
};
use tokio::{
    io::DuplexStream,
    time::{Instant, timeout_at},
};

use super::{
    backend::Backend,
    connection::{Attachment, Connection},
    frames::Frames,
    limits::Permit,
    open::Opened,
    outbox::Outbox,
    relayed::Relayed,
    socket::{Sink, Source, split},
    state::ListenerState,
};
use crate::{
    cluster::RelayedStream,
    runtime::{caller::Caller, delivery::Mailbox, login::LoginRequest},
    store::Credential,
};

/// What a hosted console speaks.
pub(crate) const HOSTED: Encoding = Encoding::Bincode;
/// What an in-memory stream holds each way.
const IN_MEMORY_BYTES: usize = 2048;

/// A caller who speaks the protocol, straight over their stream or through a WebSocket.
pub(crate) struct Greeting {
    pub(crate) source: Source,
    pub(crate) sink: Sink,
    pub(crate) carrier: Carrier,
    /// What has been read from the source already.
    pub(crate) unread: BytesMut,
    pub(crate) gateway: Gateway,
    pub(crate) security: Security,
    pub(crate) ip: IpAddr,
    /// An HTTP proxy does not say.
    pub(crate) port: Option<u16>,
    pub(crate) origin: Origin,
    pub(crate) permit: Result<Permit, Refusal>,
    /// Why they will be turned away, though they have a place in the counts meanwhile.
    pub(crate) barred: Option<Refusal>,
    pub(crate) deadline: Instant,
    /// From a browser's cookies, for a hello that has none.
    pub(crate) secrets: Vec<(PlayerName, Bytes32)>,
}

impl Greeting {
    pub(crate) fn native(opened: Opened, encoding: Encoding) -> Self {
        let Opened { source, sink, security, address, origin, permit, deadline, config, .. } =
            opened;
        let permit = permit.and_then(|permit| permit.assigned(origin));
        let is_barred =
            security == Security::Plain && !origin.is_trusted() && !config.allow_plaintext;
        let barred = is_barred.then(|| {
            Code::TlsRequired
                .because("this server takes only TLS from other machines (allow_plaintext)")
        });
        let (gateway, ip, port, secrets) =
            (Gateway::Native, address.ip(), Some(address.port()), Vec::new());
        Self {
            source,
            sink,
            carrier: Carrier::Stream(encoding),
            unread: BytesMut::new(),
            gateway,
            security,
            ip,
            port,
            origin,
            permit,
            barred,
            deadline,
            secrets,
        }
    }
}

pub(crate) async fn greet(state: &ListenerState, greeting: Greeting) {
    let Greeting {
        source,
        sink,
        carrier,
        unread,
        gateway,
        security,
        ip,
        port,
        origin,
        permit,
        barred,
        deadline,
        secrets,
    } = greeting;
    let (mut frames, outbox) =
        (Frames::new(source, carrier, unread), Arc::new(Outbox::new(sink, carrier)));
    let hello = match permit.as_ref().err().cloned().or(barred) {
        Some(refusal) => Err(refusal),
        None => {
            let exchange = Exchange { state, frames: &mut frames, outbox: &outbox, deadline };
            exchange.read_hello(origin, security, &secrets).await
        }
    };
    let encoding = frames.encoding();
    let refusal = match hello {
        Err(refusal) => refusal,
        Ok(None) => return,
        Ok(Some(hello)) => {
            let request = LoginRequest::from_hello(hello, origin, security, gateway);
            match log_in(state, &request, encoding, outbox.clone()).await {
                Err(refusal) => refusal,
                Ok(admitted) => {
                    let (player, room) = match &admitted {
                        Admitted::Local(caller, _) => {
                            (&caller.peer().player.name, caller.peer().room())
                        }
                        Admitted::Relayed(..) => (&request.name, None),
                    };
                    let room = room.map(|room| room.0);
                    let address =
                        port.map_or(ip.to_string(), |port| SocketAddr::new(ip, port).to_string());
                    let (tls, gateway) = (
                        security == Security::Encrypted,
                        (gateway != Gateway::Native).then(|| gateway.name()),
                    );
                    tracing::info!(%player, room, %address, tls, gateway, "connected");
                    return admitted.serve(state, frames, permit.ok());
                }
            }
        }
    };
    state.node.note_refusal(ip, Some(gateway), refusal.code);
    outbox.send_now(encoding, &ServerMessage::Goodbye(refusal));
    outbox.close();
    outbox.part(frames.into_source()).await;
}

/// Connects a hosted console as an ordinary client. The stream starts with its welcome.
pub(crate) async fn connect_in_memory(
    state: &ListenerState,
    request: &LoginRequest,
) -> Result<DuplexStream, Refusal> {
    let (console_end, server_end) = tokio::io::duplex(IN_MEMORY_BYTES);
    let (source, sink) = split(server_end);
    let carrier = Carrier::Stream(HOSTED);
    let outbox = Arc::new(Outbox::new(sink, carrier));
    let admitted = log_in(state, request, HOSTED, outbox).await?;
    // The gateway holds the permit, for as long as it holds the real socket.
    admitted.serve(state, Frames::new(source, carrier, BytesMut::new()), None);
    Ok(console_end)
}

/// A connection that has been let in.
enum Admitted {
    Local(Caller, Attachment),
    Relayed(RelayedStream, Arc<Outbox>, Encoding),
}

async fn log_in(
    state: &ListenerState,
    request: &LoginRequest,
    encoding: Encoding,
    outbox: Arc<Outbox>,
) -> Result<Admitted, Refusal> {
    match &state.backend {
        Backend::Local(runtime) => {
            let socket = Attachment::new(runtime.clone(), encoding, outbox);
            Ok(Admitted::Local(runtime.log_in(socket.id, request, encoding).await?, socket))
        }
        Backend::Cluster(cluster) => {
            let stream = cluster.front.log_in(request.clone(), encoding, outbox.clone()).await?;
            Ok(Admitted::Relayed(stream, outbox, encoding))
        }
    }
}

impl Admitted {
    /// Gives it a task of its own, so that it does not keep the handshake's memory.
    fn serve(self, state: &ListenerState, frames: Frames, permit: Option<Permit>) {
        match self {
            Self::Local(caller, socket) => {
                state.tasks.spawn(Connection { caller, socket, frames, _permit: permit }.serve())
            }
            Self::Relayed(stream, outbox, encoding) => {
                let node = state.node.clone();
                state.tasks.spawn(
                    Box::new(Relayed { node, stream, outbox, encoding, frames, permit }).serve(),
                )
            }
        };
    }
}

/// A JSON hello that names one of `secrets` and has no secret of its own is given that one.
fn with_secret<'a>(payload: &'a [u8], secrets: &[(PlayerName, Bytes32)]) -> Cow<'a, [u8]> {
    let filled = || {
        let mut hello: serde_json::Map<_, _> = serde_json::from_slice(payload).ok()?;
        let name = fold(hello.get("name")?.as_str()?);
        let (_, secret) = secrets.iter().find(|(own, _)| fold(own.as_str()) == name)?;
        hello.entry("secret").or_insert(secret.to_string().into());
        serde_json::to_vec(&hello).ok()
    };
    (!secrets.is_empty()).then(filled).flatten().map_or(payload.into(), Cow::Owned)
}

/// What is said before the welcome.
struct Exchange<'a> {
    state: &'a ListenerState,
    frames: &'a mut Frames,
    outbox: &'a Outbox,
    deadline: Instant,
}

impl Exchange<'_> {
    /// Nothing, if the caller came only to redeem a passcode.
    async fn read_hello(
        mut self,
        origin: Origin,
        security: Security,
        secrets: &[(PlayerName, Bytes32)],
    ) -> Result<Option<Hello>, Refusal> {
        let Some(payload) = self.read().await? else {
            return Err(Code::Malformed.because("the connection ended before a whole hello"));
        };
        let payload = match self.frames.encoding().decode_redeem(&payload) {
            Some(redeem) => Box::pin(self.redeem(redeem?, origin, security)).await?,
            None => Some(payload),
        };
        payload
            .map(|payload| self.frames.encoding().decode_hello(&with_secret(&payload, secrets)))
            .transpose()
    }

    /// Returns the frame that follows.
    async fn redeem(
        &mut self,
        redeem: Redeem,
        origin: Origin,
        security: Security,
    ) -> Result<Option<BytesMut>, Refusal> {
        let device = Credential::secret(redeem.secret);
        let name = self.state.backend.redeem(redeem.passcode, device, origin, security).await?.name;
        self.outbox.send_now(self.frames.encoding(), &ServerMessage::Redeemed { name });
        self.read().await
    }

    /// Nothing, if the connection has ended.
    async fn read(&mut self) -> Result<Option<BytesMut>, Refusal> {
        let seconds = self.state.node.config().hello_seconds;
        match timeout_at(self.deadline, self.frames.next(self.outbox, || ())).await {
            Ok(read) => read.or_else(|error| error.goodbye().map_or(Ok(None), Err)),
            Err(_) => Err(Code::TimedOut
                .because(format_args!("no hello came within {seconds} seconds (hello_seconds)"))),
        }
    }
}
