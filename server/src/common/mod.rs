//! The small types that every layer of the server uses.

pub(crate) mod crypto;
pub(crate) mod ids;
pub(crate) mod lock;
pub(crate) mod metrics;
pub(crate) mod origin;
pub(crate) mod penalty;
pub(crate) mod rate;
pub(crate) mod time;
