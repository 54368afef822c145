//! What the integration tests share: a real server in this process, and a client that
//! speaks the protocol to any server.
//!
//! A method panics when the connection fails, unless its name starts with `try_`.

#![allow(clippy::unwrap_used)]

mod client;
pub mod matches;
mod server;
mod wire;

use std::time::Duration;

pub use client::{Client, hello};
pub use server::TestServer;
pub use wire::{Lost, Wire};

/// How long a test waits for something before it fails. Nothing should take nearly so long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Parses a name, a square, a chat line or any other notation.
#[track_caller]
pub fn parsed<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> T {
    text.parse().unwrap()
}
