//! Starting and stopping a whole server.

#[cfg(test)]
mod tests;

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use portside_rules::text::PlayerName;
use tokio::net::TcpListener;

use crate::{
    admin::{self, Admin},
    config::Config,
    engine::hall::listings::running_game,
    gateway::Router,
    net::{self, ListenerState, Tls, TlsError},
    runtime::tasks::{TaskFailure, Tasks},
    store::{Store, StoreError, sqlite::SqliteStore},
};

/// How long players get to receive their goodbye.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// A server that has recovered its rooms and holds its port.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    state: Arc<ListenerState>,
    router: Arc<Router>,
    /// Served whenever the operator has no certificate.
    generated_tls: Arc<Tls>,
    admin: Arc<Admin>,
    tasks: Tasks,
}

/// Why a [`Server`] did not start.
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

/// What was going on when a [`Server`] stopped.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stopped {
    /// The players of each unfinished match. They go on at the next start.
    pub paused: Vec<[PlayerName; 2]>,
    /// Why it stopped, unless it was asked to. It should be started again.
    pub failure: Option<TaskFailure>,
}

fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), StartError> {
    let failed = |cause| StartError::Listen { address, cause };
    let listener = net::bind(address).map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    Ok((listener, bound))
}

/// The server's own key, which is made on first use.
fn generated_tls(store: &mut dyn Store) -> Result<Tls, StartError> {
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

impl Server {
    /// Opens the data folder, binds the ports and recovers every room.
    ///
    /// It reads the disk on the calling task. Callers are served from [`Self::run`] on.
    pub async fn start(config: Config) -> Result<Self, StartError> {
        let operators_tls = Tls::from_files(&config)?;
        let store = Box::new(SqliteStore::open(&config.data_dir)?);
        Self::start_on(store, operators_tls, config)
    }

    pub(crate) fn start_on(
        mut store: Box<dyn Store>,
        operators_tls: Option<Tls>,
        mut config: Config,
    ) -> Result<Self, StartError> {
        let (listener, address) = listen(config.listen)?;
        config.listen = address;
        let metrics = config.metrics.map(listen).transpose()?;
        let generated_tls = Arc::new(generated_tls(&mut *store)?);
        let tls = operators_tls.map_or_else(|| generated_tls.clone(), Arc::new);
        let router = Arc::new(Router::new(&config, &mut *store)?);
        let mut tasks = Tasks::start(config, store)?;
        let state = Arc::new(ListenerState::new(tasks.runtime().clone(), tls));
        let admin = Arc::new(Admin {
            listener: state.clone(),
            ssh_fingerprints: router.ssh_fingerprints(),
        });
        admin.log_keys_and_warnings();
        if let Some((listener, address)) = metrics {
            tracing::info!(%address, "serving /metrics and /healthz");
            tasks.spawn("metrics listener", |_| admin::serve_http(listener, admin.clone()));
        }
        #[cfg(unix)]
        match admin::AdminSocket::bind(&state.runtime.config().data_dir) {
            Ok(socket) => tasks.spawn("admin listener", |_| socket.serve(admin.clone())),
            Err(error) => tracing::warn!(%error, "admin commands are unavailable"),
        }
        Ok(Self { listener, address, state, router, generated_tls, admin, tasks })
    }

    /// Where it listens, with the real port even if port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` resolves, or a part of the server fails. Then it tells the
    /// players, commits, and frees the folder, all within five seconds.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Stopped {
        let Self { listener, state, router, mut tasks, .. } = self;
        let route = move |state, accepted| router.clone().route(state, accepted);
        tasks.spawn("listener", |_| net::accept_loop(listener, state.clone(), route));
        let failure = tokio::select! {
            () = shutdown => None,
            failure = tasks.failure() => Some(failure),
        };
        state.stopping.cancel();
        tasks.stop().await;
        state.tasks.close();
        // Whoever has not hung up by then is not reading.
        let _ = tokio::time::timeout(LAST_WORDS, state.tasks.wait()).await;
        let games = state.runtime.engine.rooms.iter().filter_map(|room| running_game(&room));
        let paused = games.map(|game| game.players.map(|player| player.name));
        // The newest first.
        Stopped { paused: paused.collect::<Vec<_>>().into_iter().rev().collect(), failure }
    }

    /// Something that puts newer settings in force, with their certificate read afresh, and
    /// returns the keys that changed. If it fails, nothing has.
    pub(crate) fn reloader(
        &self,
    ) -> impl Fn(Config) -> Result<Vec<&'static str>, TlsError> + use<> {
        let (state, generated_tls, admin) =
            (self.state.clone(), self.generated_tls.clone(), self.admin.clone());
        move |newer| {
            let running = state.runtime.config();
            let config = running.reloaded(newer);
            let tls =
                Tls::from_files(&config)?.inspect(|_| tracing::info!("reloaded the certificate"));
            let changed = running.differences(&config);
            state.tls.store(tls.map_or_else(|| generated_tls.clone(), Arc::new));
            state.runtime.set_config(config);
            admin.log_keys_and_warnings();
            Ok(changed)
        }
    }
}
