//! Playing with nothing installed. The page itself is tested in `tests/browser`.

mod limits;
mod opening;
mod passcodes;
#[cfg(unix)]
mod real_clients;
mod ssh;
mod support;
mod telnet;
mod web;
