//! The Portside client, and in [`link`] the library for bots written in Rust.

pub mod link;

/// Runs the `portside` program with these arguments, the first being its name.
pub fn main(_arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
