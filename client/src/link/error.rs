use std::{io, path::PathBuf};

use portside_protocol::{Address, Code, Refusal};

/// Why there is no connection.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error("cannot reach {address}: {cause}; check the address, and that the server is running")]
    Unreachable { address: Address, cause: io::Error },
    #[error("what answers at {address} is not a Portside server, or is one that is full ({cause})")]
    Stranger { address: Address, cause: io::Error },
    #[error(
        "the key of {0} has changed, so nothing was sent to it. Someone may be posing as the server. \
         If its operator confirms the change, run: portside trust {0}"
    )]
    KeyChanged(Address),
    /// The server said goodbye, and why.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the connection closed")]
    Closed,
    #[error("the server stopped answering")]
    Silent,
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
    #[error("cannot use {path}: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[cfg(feature = "cli")]
    #[error(transparent)]
    Serve(#[from] portside_server::StartError),
}

impl LinkError {
    /// Whether trying again could help.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Refused(refusal) => matches!(
                refusal.code,
                Code::ShuttingDown
                    | Code::TimedOut
                    | Code::Limit
                    | Code::Storage
                    | Code::Internal
                    | Code::TooLarge
            ),
            Self::KeyChanged(_) | Self::File { .. } | Self::Protocol(_) => false,
            _ => true,
        }
    }
}
