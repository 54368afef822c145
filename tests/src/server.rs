use std::{
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    time::Instant,
};

use portside_protocol::Encoding;
use portside_server::{Config, Server, StartError, Stopped};
use tempfile::TempDir;
use tokio::{
    sync::oneshot,
    task::{JoinHandle, yield_now},
};

use crate::{Client, PATIENCE};

/// A server on a free loopback port, with a data folder that lasts as long as this value.
pub struct TestServer {
    config: Config,
    running: Option<(oneshot::Sender<()>, JoinHandle<Stopped>)>,
    _folder: TempDir,
}

impl TestServer {
    /// A server with the default limits.
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    /// A server whose config `tweak` has changed.
    pub async fn with(tweak: impl FnOnce(&mut Config)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut config = Config::new(folder.path());
        config.listen = (Ipv4Addr::LOCALHOST, 0).into();
        tweak(&mut config);
        let mut server = Self { config, running: None, _folder: folder };
        server.restart().await;
        server
    }

    pub fn address(&self) -> SocketAddr {
        self.config.listen
    }

    pub fn data_dir(&self) -> &Path {
        &self.config.data_dir
    }

    /// Connects a player in bincode.
    pub async fn client(&self, name: &str) -> Client {
        Client::connect(self.address(), name, Encoding::Bincode).await
    }

    /// Connects several players in bincode, in order.
    pub async fn clients<const N: usize>(&self, names: [&str; N]) -> [Client; N] {
        let mut clients = Vec::new();
        for name in names {
            clients.push(self.client(name).await);
        }
        clients.try_into().unwrap_or_else(|_| unreachable!("there is one for each name"))
    }

    /// Stops gracefully, keeping the folder. Returns nothing if it had stopped already.
    pub async fn stop(&mut self) -> Option<Stopped> {
        let (signal, task) = self.running.take()?;
        drop(signal);
        Some(task.await.unwrap())
    }

    /// Stops, if need be, and starts again on the same folder and port.
    pub async fn restart(&mut self) {
        self.restart_with(|_| {}).await;
    }

    /// Restarts with a config that `tweak` has changed.
    pub async fn restart_with(&mut self, tweak: impl FnOnce(&mut Config)) {
        self.stop().await;
        tweak(&mut self.config);
        let deadline = Instant::now() + PATIENCE;
        let server = loop {
            match Server::start(self.config.clone()).await {
                // A program that another test is starting holds the old socket for an instant.
                Err(StartError::Listen { .. }) if Instant::now() < deadline => yield_now().await,
                outcome => break outcome.unwrap(),
            }
        };
        self.config.listen = server.address();
        let (signal, dropped) = oneshot::channel::<()>();
        self.running = Some((signal, tokio::spawn(server.run(async { _ = dropped.await }))));
    }
}
