use std::{
    net::{Ipv6Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use portside_protocol::{DEFAULT_PORT, Limits, MAX_MESSAGE_BYTES};

use crate::rate::Rate;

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
    /// Unset, it is 256 and loopback is exempt.
    pub max_connections_per_address: Option<u32>,
    /// A burst may hold five seconds' worth.
    pub requests_per_second: u32,
    pub hello_seconds: u32,
    pub silence_seconds: u32,
    pub away_seconds: u32,
    pub allow_plaintext: bool,
    /// For each address but loopback.
    pub new_names_per_hour: u32,
    pub max_npcs_per_player: u32,
    pub max_npcs: u32,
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

    pub(crate) fn request_rate(&self) -> Rate {
        Rate {
            per_second: self.requests_per_second.into(),
            burst: self.limits().request_burst.into(),
        }
    }

    pub(crate) fn away(&self) -> Duration {
        Duration::from_secs(self.away_seconds.into())
    }
}
