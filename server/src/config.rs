//! How a server runs.

use std::{
    net::{Ipv6Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use portside_protocol::{DEFAULT_PORT, Limits, MAX_MESSAGE_BYTES};

/// How a [`crate::Server`] runs. Each field is the config key of the same name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// `[::]` means every address, IPv4 and IPv6, or IPv4 alone on a machine without IPv6.
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
    /// Where to serve `/metrics` and `/healthz`.
    pub metrics: Option<SocketAddr>,
    /// A PEM chain to use in place of the generated certificate. Needs `tls_key`.
    pub tls_cert: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    /// Unset, it is what the file-descriptor limit allows.
    pub max_connections: Option<u32>,
    /// Unset, it is 256 and trusted loopback is exempt.
    pub max_connections_per_address: Option<u32>,
    /// For one connection: 200 by default. A burst may hold five seconds' worth.
    pub requests_per_second: u32,
    /// The time to finish the handshake: 10 by default.
    pub hello_seconds: u32,
    /// The silence after which a connection counts as dead: 45 by default.
    pub silence_seconds: u32,
    /// The absence after which an opponent may claim the game: 60 by default.
    pub away_seconds: u32,
    /// Whether other machines may connect without TLS. Off by default.
    pub allow_plaintext: bool,
    /// For each address: 300 by default.
    pub new_names_per_hour: u32,
    /// 200 by default.
    pub max_npcs_per_player: u32,
    /// In the whole village: 10,000 by default.
    pub max_npcs: u32,
    /// Games and bouts that one address may start: 3,600 by default.
    pub new_games_per_hour: u32,
    /// Whether callers on loopback may do without TLS, and are exempt from every limit by
    /// address. On by default.
    pub trust_loopback: bool,
}

impl Config {
    /// The defaults, with data kept in `data_dir`.
    pub fn new(data_dir: impl Into<PathBuf>) -> Self {
        Self {
            listen: (Ipv6Addr::UNSPECIFIED, DEFAULT_PORT).into(),
            data_dir: data_dir.into(),
            metrics: None,
            tls_cert: None,
            tls_key: None,
            max_connections: None,
            max_connections_per_address: None,
            requests_per_second: 200,
            hello_seconds: 10,
            silence_seconds: 45,
            away_seconds: 60,
            allow_plaintext: false,
            new_names_per_hour: 300,
            max_npcs_per_player: 200,
            max_npcs: 10_000,
            new_games_per_hour: 3_600,
            trust_loopback: true,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            max_message_bytes: MAX_MESSAGE_BYTES as u32,
            requests_per_second: self.requests_per_second,
            request_burst: self.requests_per_second.saturating_mul(5),
            silence_seconds: self.silence_seconds,
            away_seconds: self.away_seconds,
        }
    }

    pub(crate) fn away(&self) -> Duration {
        Duration::from_secs(self.away_seconds.into())
    }
}
