//! What differs between starting alone and joining a cluster.

use std::{io, net::SocketAddr, sync::Arc};

use tokio::{net::TcpListener, task::spawn_blocking};

use crate::{
    admin::administer,
    cluster::{ClusterTasks, Joining, LinkTls},
    config::{Config, DatabaseUrl},
    gateway::Router,
    net::{self, Backend, Tls, TlsError},
    runtime::{
        Node,
        supervisor::TaskFailure,
        tasks::{Tasks, no_thread},
    },
    store::{
        KeyStore, Store, StoreError,
        folder::{DATABASE_FILE, Folder},
        postgres::Database,
    },
};

/// Why a [`crate::Server`] did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("cannot listen on {address}: {cause}{}", if cause.kind() == io::ErrorKind::AddrInUse { "; stop what is using that port, or choose another" } else { "" })]
    Listen { address: SocketAddr, cause: io::Error },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Tls(#[from] TlsError),
}

/// What stands behind the listener.
pub(super) enum Core {
    Alone(Tasks),
    InCluster { tasks: ClusterTasks, _folder: Folder },
}

pub(super) struct Parts {
    pub(super) node: Arc<Node>,
    pub(super) listener: TcpListener,
    pub(super) router: Router,
    /// Served whenever the operator has no certificate.
    pub(super) generated_tls: Tls,
    pub(super) core: Core,
}

pub(super) fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), StartError> {
    let failed = |cause| StartError::Listen { address, cause };
    let listener = net::bind(address).map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    Ok((listener, bound))
}

/// The server's own key, which is made on first use.
fn generated_tls(store: &mut dyn KeyStore) -> Result<Tls, StartError> {
    let pair = match store.key_pair()? {
        Some(pair) => pair,
        None => {
            let pair = Tls::generate()?;
            store.set_key_pair(&pair)?;
            pair
        }
    };
    Ok(Tls::from_key_pair(pair)?)
}

/// Binds the players' port, and starts the node with that as its setting.
fn start_node(mut config: Config) -> Result<(Arc<Node>, TcpListener), StartError> {
    let listener;
    (listener, config.listen) = listen(config.listen)?;
    Ok((Node::start(config).map_err(no_thread)?, listener))
}

impl Parts {
    pub(super) fn alone(
        mut store: impl Store + KeyStore + 'static,
        config: Config,
    ) -> Result<Self, StartError> {
        let (node, listener) = start_node(config)?;
        let generated_tls = generated_tls(&mut store)?;
        let router = Router::new(&node.config(), &mut store)?;
        let core = Core::Alone(Tasks::start(node.clone(), Box::new(store))?);
        Ok(Self { node, listener, router, generated_tls, core })
    }

    pub(super) async fn in_cluster(url: DatabaseUrl, config: Config) -> Result<Self, StartError> {
        let joined = spawn_blocking(move || Self::join(&Database::at(&url)?, config)).await;
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()))
    }

    fn join(database: &Database, config: Config) -> Result<Self, StartError> {
        let mut setup = database.set_up()?;
        let old_data = config.data_dir.join(DATABASE_FILE);
        if old_data.exists() && setup.key_pair()?.is_none() {
            let folder = config.data_dir.display();
            return Err(StartError::Store(StoreError::Database(format!(
                "the database is empty, but {folder} holds a server's data; bring that along with \
                portside-server admin import {folder}, or give this node another data_dir"
            ))));
        }
        let folder = Folder::lock_for_node(&config.data_dir)?;
        let wanted = config.cluster_address.unwrap_or_else(|| (database.local_ip(), 0).into());
        let (links, mut address) = listen(wanted)?;
        if address.ip().is_unspecified() {
            address.set_ip(database.local_ip());
        }
        let (node, listener) = start_node(config)?;
        let generated_tls = generated_tls(&mut setup)?;
        let router = Router::new(&node.config(), &mut setup)?;
        let tls = LinkTls::new(setup.link_key(&Tls::generate()?)?)
            .map_err(|error| TlsError::Unusable(error.to_string()))?;
        tracing::info!(%address, database = %database.name(), "joining the cluster");
        let joining =
            Joining { database: database.clone(), tls, listener: links, address, administer };
        let tasks = ClusterTasks::start(node.clone(), joining)?;
        Ok(Self {
            node,
            listener,
            router,
            generated_tls,
            core: Core::InCluster { tasks, _folder: folder },
        })
    }
}

impl Core {
    pub(super) fn backend(&self) -> Backend {
        match self {
            Self::Alone(tasks) => Backend::Local(tasks.runtime().clone()),
            Self::InCluster { tasks, .. } => Backend::Cluster(tasks.cluster().clone()),
        }
    }

    pub(super) async fn failure(&mut self) -> TaskFailure {
        match self {
            Self::Alone(tasks) => tasks.failure().await,
            Self::InCluster { tasks, .. } => tasks.failure().await,
        }
    }
}
