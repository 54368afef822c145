//! The real daemon, as it ships but for the settings that a benchmark names.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::{process::Command, time::sleep};

use super::{Door, Http, Process, Rig, Role, Transport, patiently};
use crate::statistics::milliseconds;

/// How a server treats the generator.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Limits {
    /// As fast as it can go: the limit on requests is lifted.
    Lifted,
    /// As strangers: every default holds, and loopback gets no exemption.
    Public,
}

/// A data folder, which outlives any one server.
#[derive(Debug)]
pub(crate) struct DataFolder(TempDir);

impl DataFolder {
    pub(crate) fn new(rig: &Rig) -> Result<Self> {
        rig.folder().map(Self)
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.path().join("portside.db")
    }
}

#[derive(Debug)]
pub(crate) struct Server {
    pub(crate) process: Process,
    address: SocketAddr,
    folder: DataFolder,
}

impl Server {
    /// A server with nothing stored.
    pub(crate) async fn fresh(rig: &Rig) -> Result<Self> {
        Self::start(rig, DataFolder::new(rig)?).await
    }

    pub(crate) async fn start(rig: &Rig, folder: DataFolder) -> Result<Self> {
        Self::launch(rig, rig.server.as_deref(), folder, Limits::Lifted).await
    }

    /// Starts `program`, or without one the daemon that is built into this one.
    pub(crate) async fn launch(
        rig: &Rig,
        program: Option<&Path>,
        folder: DataFolder,
        limits: Limits,
    ) -> Result<Self> {
        let (process, address) =
            Process::listening(&mut Self::command(rig, program, &folder, limits)).await?;
        Ok(Self { process, address, folder })
    }

    /// Milliseconds from launch to listening, with the folder as it was left.
    pub(crate) async fn time_start(rig: &Rig, folder: DataFolder) -> Result<(DataFolder, f64)> {
        let launched = Instant::now();
        let server = Self::start(rig, folder).await?;
        let time = milliseconds(launched.elapsed());
        Ok((server.kill().await?, time))
    }

    /// A node of the cluster on this database, once it has a leader. The first is the leader.
    pub(crate) async fn node(rig: &Rig, database_url: &str) -> Result<Self> {
        let folder = DataFolder::new(rig)?;
        let mut command = Self::command(rig, rig.server.as_deref(), &folder, Limits::Lifted);
        command
            .env("PORTSIDE_DATABASE_URL", database_url)
            .args(["--cluster-address", "127.0.0.1:0"]);
        let (process, address) = Process::listening(&mut command).await?;
        let node = Self { process, address, folder };
        patiently(async {
            while node.get("/healthz").await.is_err() {
                sleep(Duration::from_millis(20)).await;
            }
            Ok(())
        })
        .await?;
        Ok(node)
    }

    fn command(rig: &Rig, program: Option<&Path>, folder: &DataFolder, limits: Limits) -> Command {
        let mut command = match program {
            Some(installed) => rig.command(Role::Other, installed),
            None => rig.command(Role::Server, "portside-server"),
        };
        command.args(["--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--data-dir"]);
        command.arg(folder.0.path());
        command.env("PORTSIDE_PLAIN_ACCESS", "local");
        match limits {
            Limits::Lifted => command.env("PORTSIDE_REQUESTS_PER_SECOND", "1000000"),
            Limits::Public => command.env("PORTSIDE_TRUST_LOOPBACK", "false"),
        };
        command
    }

    /// Over TLS, it has the real client's settings.
    pub(crate) fn door(&self, transport: Transport) -> Result<Door> {
        let tls = transport.has_tls().then(portside::link::client_config).transpose()?;
        Ok(Door {
            address: self.address,
            transport,
            tls: tls.map(Into::into),
            source: None,
            is_bot: false,
        })
    }

    /// The body of a page on the metrics port, which must answer 200.
    pub(crate) async fn get(&self, path: &str) -> Result<String> {
        let log = self.process.log()?;
        let line = log.lines().find(|line| line.contains("serving /metrics"));
        let address = line.and_then(|line| line.split(['=', '"']).find_map(|w| w.parse().ok()));
        let address: SocketAddr = address.context("the log names no metrics port")?;
        ensure!(address.ip().is_loopback(), "the metrics are on {address}, not on loopback");
        Http::to(address).get(path).await
    }

    /// The CPU time that no second core could have shared.
    pub(crate) async fn serial_time(&self) -> Result<Duration> {
        self.metric("portside_serial_seconds_total").await.map(Duration::from_secs_f64)
    }

    /// How many rooms are in memory.
    pub(crate) async fn loaded_rooms(&self) -> Result<usize> {
        Ok(self.metric("portside_rooms").await? as usize)
    }

    async fn metric(&self, name: &str) -> Result<f64> {
        let page = self.get("/metrics").await?;
        let value = page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        Ok(value.with_context(|| format!("there is no metric {name}"))?.parse()?)
    }

    /// Sends SIGTERM, and waits for it to exit well.
    pub(crate) async fn stop(self) -> Result<DataFolder> {
        self.process.terminate()?;
        patiently(self.process.finish()).await?;
        Ok(self.folder)
    }

    pub(crate) async fn kill(self) -> Result<DataFolder> {
        self.process.kill().await?;
        Ok(self.folder)
    }
}
