//! The real daemon, as it ships but for its rate limit.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use anyhow::Result;
use rusqlite::{Connection, OpenFlags};
use rustls::{
    ClientConfig, RootCertStore,
    client::Resumption,
    crypto::{CryptoProvider, ring},
};
use tempfile::TempDir;
use tokio_rustls::TlsConnector;

use super::{Door, Process, Rig, Role, Transport};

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

    /// TLS that trusts the certificate in this folder alone, and never resumes a session.
    fn connector(&self) -> Result<TlsConnector> {
        let db = Connection::open_with_flags(self.database(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let certificate: Vec<u8> =
            db.query_row("SELECT certificate FROM server_key", [], |row| row.get(0))?;
        let mut roots = RootCertStore::empty();
        roots.add(certificate.into())?;
        #[allow(deprecated, reason = "the client uses ring and X25519 too")]
        let provider =
            CryptoProvider { kx_groups: vec![ring::kx_group::X25519], ..ring::default_provider() };
        let builder = ClientConfig::builder_with_provider(Arc::new(provider));
        let builder = builder.with_safe_default_protocol_versions()?;
        let mut config = builder.with_root_certificates(roots).with_no_client_auth();
        config.resumption = Resumption::disabled();
        Ok(Arc::new(config).into())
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
        let mut command = match &rig.server {
            Some(installed) => rig.command(Role::Other, installed),
            None => rig.command(Role::Server, "portside-server"),
        };
        command.args(["--listen", "127.0.0.1:0", "--data-dir"]).arg(folder.0.path());
        command.env("PORTSIDE_REQUESTS_PER_SECOND", "1000000");
        let (process, address) = Process::listening(&mut command).await?;
        Ok(Self { process, address, folder })
    }

    pub(crate) fn door(&self, transport: Transport) -> Result<Door> {
        let tls = (transport == Transport::Tls).then(|| self.folder.connector()).transpose()?;
        Ok(Door { address: self.address, tls })
    }

    pub(crate) async fn kill(self) -> Result<DataFolder> {
        self.process.kill().await?;
        Ok(self.folder)
    }
}
