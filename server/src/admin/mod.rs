//! What an operator can see of a running server, and do to it.

mod commands;
mod http;
#[cfg(unix)]
mod socket;

pub(crate) use commands::AdminCommand;
pub(crate) use http::serve_http;
#[cfg(unix)]
pub(crate) use socket::{AdminSocket, send_command};
