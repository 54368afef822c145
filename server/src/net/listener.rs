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
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Tls, gate::Gate, handshake};
use crate::{engine::Live, ids::Origin};

/// Enough for everyone coming back at once after a restart. The system may cap it.
const BACKLOG: i32 = 16_384;
/// Callers being told that the server is full. Any more are closed without a word.
const MAX_REFUSING: usize = 8;
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

/// What every connection shares.
pub(crate) struct Front {
    pub(crate) live: Arc<Live>,
    pub(crate) tls: Tls,
    pub(crate) tasks: TaskTracker,
    /// Ends the handshakes that are under way.
    pub(crate) stopping: CancellationToken,
}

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

pub(crate) async fn accept_loop(listener: TcpListener, front: Arc<Front>) {
    let services = &front.live.engine.services;
    let gate = Gate::new(&services.config, services.metrics.connections.clone());
    let refusing = Arc::new(Semaphore::new(MAX_REFUSING));
    loop {
        let (stream, address) = next_caller(&listener).await;
        let pass = gate.admit(Origin::of(address.ip()));
        let turn = pass.is_err().then(|| refusing.clone().try_acquire_owned());
        if matches!(turn, Some(Err(_))) {
            services.metrics.count_refusal(Code::Limit);
        } else {
            let greeting = handshake::greet(front.clone(), stream, address, pass);
            let stopping = front.stopping.clone();
            front.tasks.spawn(async move { (stopping.run_until_cancelled(greeting).await, turn) });
        }
    }
}
