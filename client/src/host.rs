//! A server inside this process.

use std::{
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use portside_protocol::{Address, Code, access::PlainAccess};
use portside_server::{Config, Server, StartError, Stopped, StoreError};
use tokio::{sync::oneshot, task::JoinHandle};

use crate::link::{Home, LinkError, LocalServer};

/// When to start a server in this process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Serving {
    Never,
    /// On loopback, whenever nothing answers there.
    IfNeeded,
    Always(SocketAddr),
}

/// A server that may be running.
pub(crate) struct Host {
    data_dir: PathBuf,
    listen: SocketAddr,
    /// Held to look at the server, or to put it in or take it out.
    running: Mutex<Option<ServerHandle>>,
}

struct ServerHandle {
    stop: oneshot::Sender<()>,
    task: JoinHandle<Stopped>,
}

impl Host {
    pub(crate) fn new(home: &Home, listen: SocketAddr) -> Self {
        Self { data_dir: home.server_data(), listen, running: Mutex::new(None) }
    }

    /// Returns where this machine reaches it.
    pub(crate) async fn start(&self) -> Result<SocketAddr, StartError> {
        let mut config = Config::new(&self.data_dir);
        config.listen = self.listen;
        config.ssh = true;
        config.plain_access = PlainAccess::Local;
        let server = Server::start(config).await?;
        let mut address = server.address();
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let (stop, stopping) = oneshot::channel();
        let task = tokio::spawn(server.run(async { stopping.await.unwrap_or(()) }));
        *self.running.lock() = Some(ServerHandle { stop, task });
        Ok(address)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.running.lock().as_ref().is_some_and(|running| !running.task.is_finished())
    }

    pub(crate) async fn stop(&self) -> Option<Stopped> {
        let ServerHandle { stop, task } = self.running.lock().take()?;
        drop(stop);
        task.await.ok()
    }
}

impl LocalServer for Host {
    fn start_unless_running(&self) -> BoxFuture<'_, Result<Option<Address>, LinkError>> {
        Box::pin(async {
            if self.is_running() { Ok(None) } else { Ok(Some(self.start().await?.into())) }
        })
    }

    fn is_handover(&self, error: &LinkError) -> bool {
        match error {
            LinkError::Serve(
                StartError::Listen { .. } | StartError::Store(StoreError::InUse(_)),
            )
            | LinkError::Closed => true,
            LinkError::Stranger { cause, .. } => {
                matches!(cause.kind(), ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof)
            }
            LinkError::Refused(refusal) => refusal.code == Code::ShuttingDown,
            _ => false,
        }
    }
}
