//! The small types that the engine shares with its drivers.

pub mod cache;
pub mod ids;
pub mod lock;
pub mod metrics;
pub mod origin;
pub mod penalty;
pub mod rate;
pub mod time;
