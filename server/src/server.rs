use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use portside_protocol::{Code, ServerMessage};
use portside_rules::text::PlayerName;
use tokio::{net::TcpListener, task::JoinSet};

use crate::{
    Config, StoreError, TlsError,
    engine::{Drivers, Engine, Live},
    net::{self, Front, Tls},
    operator,
    store::Store,
};

/// How long players get to receive their goodbye.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// A server that has recovered its rooms and holds its port.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    front: Arc<Front>,
    drivers: Drivers,
    listeners: JoinSet<()>,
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
}

fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), StartError> {
    let bound = net::bind(address).and_then(|listener| Ok((listener.local_addr()?, listener)));
    bound
        .map(|(address, listener)| (listener, address))
        .map_err(|cause| StartError::Listen { address, cause })
}

impl Server {
    /// Opens the data folder, binds the ports and recovers every room.
    ///
    /// It reads the disk on the calling task. Callers are served from [`Self::run`] on.
    pub async fn start(config: Config) -> Result<Self, StartError> {
        let operators_certificate = Tls::from_files(&config)?;
        let store = Store::open(&config.data_dir)?;
        let (listener, address) = listen(config.listen)?;
        let metrics = config.metrics.map(listen).transpose()?;
        let tls = match operators_certificate {
            Some(tls) => tls,
            None => {
                Tls::from_key_pair(store.key_pair(|| Tls::generate().map_err(StartError::from))?)?
            }
        };
        let (live, drivers) = Live::start(config, store)?;

        let mut listeners = JoinSet::new();
        if let Some((listener, address)) = metrics {
            tracing::info!(%address, "serving /metrics and /healthz");
            listeners.spawn(operator::serve_http(listener, live.clone()));
        }
        #[cfg(unix)]
        match operator::AdminSocket::bind(&live.engine.services.config.data_dir) {
            Ok(socket) => drop(listeners.spawn(socket.serve(live.clone()))),
            Err(error) => tracing::warn!(%error, "admin commands are unavailable"),
        }
        let front =
            Arc::new(Front { live, tls, tasks: Default::default(), stopping: Default::default() });
        Ok(Self { listener, address, front, drivers, listeners })
    }

    /// Where it listens, with the real port even if port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` resolves. Then it tells the players, commits, and frees the folder.
    pub async fn run(mut self, shutdown: impl Future<Output = ()>) -> Stopped {
        self.listeners.spawn(net::accept_loop(self.listener, self.front.clone()));
        shutdown.await;
        self.listeners.shutdown().await;
        self.front.stopping.cancel();
        part_if_stalled(&self.front.live.engine);
        self.drivers.finish().await;
        self.front.tasks.close();
        // Whoever has not hung up by then is not reading.
        let _ = tokio::time::timeout(LAST_WORDS, self.front.tasks.wait()).await;
        Stopped { paused: self.front.live.engine.hall.lock().unfinished_matches() }
    }

    /// Something that reads the operator's certificate again each time it is called.
    pub(crate) fn certificate_reloader(&self) -> impl Fn() + use<> {
        let front = self.front.clone();
        move || match Tls::from_files(&front.live.engine.services.config) {
            Ok(Some(tls)) => {
                front.tls.replace(tls);
                tracing::info!("reloaded the certificate");
            }
            Ok(None) => tracing::info!("no tls_cert is set, so there is nothing to reload"),
            Err(error) => tracing::error!(%error, "keeping the old certificate"),
        }
    }
}

/// The usual goodbye queues behind the last commit, so a stalled store would hold it for ever.
fn part_if_stalled(engine: &Engine) {
    if engine.services.journal.check().is_err() {
        let goodbye = Code::ShuttingDown
            .because("the server is stopping; your game goes on from its last confirmed move");
        for peer in engine.hall.lock().peers() {
            peer.send_now(&ServerMessage::Goodbye(goodbye.clone()));
            peer.outbox.close();
        }
    }
}
