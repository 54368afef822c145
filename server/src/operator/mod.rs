//! What an operator can see of a running server, and do to it.

mod http;
mod orders;
#[cfg(unix)]
mod socket;

pub(crate) use http::serve_http;
pub(crate) use orders::Order;
#[cfg(unix)]
pub(crate) use socket::{AdminSocket, send_order};
