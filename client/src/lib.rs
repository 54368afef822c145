//! The Portside client, and in [`link`] the library for bots written in Rust.

mod cli;
mod console;
mod files;
#[cfg(test)]
mod fuzz;
pub mod link;
mod session;
mod terminal;

pub use cli::main;
