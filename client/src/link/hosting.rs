//! A server inside this process.

use std::{
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr},
};

use portside_protocol::Code;
use portside_server::{Config, Server, StartError, Stopped, StoreError};
use tokio::{sync::oneshot, task::JoinHandle};

use super::{Home, LinkError};

pub(super) struct Hosted {
    /// Where this machine reaches it.
    pub(super) address: SocketAddr,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Stopped>,
}

impl Hosted {
    pub(super) async fn start(home: &Home, listen: SocketAddr) -> Result<Self, StartError> {
        let mut config = Config::new(home.server_data());
        config.listen = listen;
        let server = Server::start(config).await?;
        let mut address = server.address();
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let (stop, stopping) = oneshot::channel();
        let task = tokio::spawn(server.run(async { stopping.await.unwrap_or(()) }));
        Ok(Self { address, stop, task })
    }

    pub(super) async fn stop(self) -> Option<Stopped> {
        drop(self.stop);
        self.task.await.ok()
    }
}

/// Whether an error may come of another terminal starting, or stopping, the local server.
pub(super) fn is_handover(error: &LinkError) -> bool {
    match error {
        LinkError::Serve(StartError::Listen { .. } | StartError::Store(StoreError::InUse(_)))
        | LinkError::Closed => true,
        LinkError::Stranger { cause, .. } => {
            matches!(cause.kind(), ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof)
        }
        LinkError::Refused(refusal) => refusal.code == Code::ShuttingDown,
        _ => false,
    }
}
