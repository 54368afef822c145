//! The Portside daemon: Battleships matches, combat arenas and a village, on one port.
//!
//! ```no_run
//! # async fn example() -> Result<(), portside_server::StartError> {
//! use portside_server::{Config, Server};
//!
//! let server = Server::start(Config::new("data")).await?;
//! println!("Listening on {}", server.address());
//! server.run(std::future::pending()).await;
//! # Ok(()) }
//! ```

mod clock;
mod config;
mod daemon;
mod eager;
mod engine;
#[cfg(test)]
mod golden;
mod hall;
mod ids;
mod journal;
mod metrics;
mod net;
mod operator;
mod outbox;
mod peer;
mod rate;
mod rooms;
mod server;
mod services;
#[cfg(test)]
mod simulation;
mod store;

pub use config::Config;
pub use daemon::main;
pub use net::TlsError;
pub use server::{Server, StartError, Stopped};
pub use store::StoreError;
