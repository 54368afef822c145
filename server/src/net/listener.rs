//! Binding a port, and accepting callers.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use portside_protocol::Code;
use socket2::{Domain, Socket, Type};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
};

use super::{limits::ConnectionLimits, open::Accepted, state::ListenerState};
use crate::common::origin::Origin;

/// Enough for everyone coming back at once after a restart. The system may cap it.
const BACKLOG: i32 = 16_384;
/// Callers being told that the server is full. Any more are closed without a word.
const MAX_REFUSING: usize = 8;
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub(crate) fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let listen = |address: SocketAddr| {
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        // So that a restart need not wait out old connections. On Windows it would share the port.
        socket.set_reuse_address(cfg!(unix))?;
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        socket.listen(BACKLOG)?;
        TcpListener::from_std(socket.into())
    };
    listen(address).or_else(|error| {
        let lacks_ipv6 =
            address.ip() == Ipv6Addr::UNSPECIFIED && error.kind() != io::ErrorKind::AddrInUse;
        if lacks_ipv6 { listen((Ipv4Addr::UNSPECIFIED, address.port()).into()) } else { Err(error) }
    })
}

/// The next caller. When descriptors run out it pauses, rather than spin.
pub(crate) async fn next_caller(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    let mut has_warned = false;
    loop {
        match listener.accept().await {
            Ok(caller) => return caller,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!(%error, "cannot accept connections for now");
                }
                tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            }
        }
    }
}

/// Hands each caller to `route`, which is cut short when the server stops.
pub(crate) async fn accept_loop<F: Future<Output = ()> + Send + 'static>(
    listener: TcpListener,
    state: Arc<ListenerState>,
    route: impl Fn(Arc<ListenerState>, Accepted) -> F + Clone + Send + 'static,
) {
    let services = state.runtime.services();
    let limits = ConnectionLimits::new(&services.config, services.metrics.connections.clone());
    let refusing = Arc::new(Semaphore::new(MAX_REFUSING));
    loop {
        let (stream, address) = next_caller(&listener).await;
        let origin = Origin::of(address.ip(), &services.config);
        let mut permit = limits.admit();
        if !services.config.is_trusted_proxy(address.ip()) {
            permit = permit.and_then(|permit| permit.assigned(origin));
        }
        let refusal_turn = permit.is_err().then(|| refusing.clone().try_acquire_owned());
        let Ok(refusal_turn) = refusal_turn.transpose() else {
            services.metrics.count_refusal(Code::Limit);
            continue;
        };
        let (shared, accepted) = (state.clone(), Accepted { stream, address, origin, permit });
        let route = route.clone();
        state.tasks.spawn(async move {
            shared.stopping.run_until_cancelled(route(shared.clone(), accepted)).await;
            drop(refusal_turn);
        });
    }
}
