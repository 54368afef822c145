//! One file for each command.

pub(crate) mod bots;
pub(crate) mod broadcast;
pub(crate) mod browser;
#[cfg(unix)]
pub(crate) mod cluster;
pub(crate) mod compare;
pub(crate) mod fairness;
pub(crate) mod growth;
pub(crate) mod handshake;
pub(crate) mod history;
pub(crate) mod hosted;
pub(crate) mod idle;
pub(crate) mod idle_villages;
pub(crate) mod load;
pub(crate) mod restart;
pub(crate) mod simulate;
pub(crate) mod village;

use std::time::Duration;

use clap::builder::RangedU64ValueParser;

use crate::report::grouped;

/// Reads a number of things, of which there must be `least` or more.
fn at_least(least: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=u32::MAX.into())
}

/// Reads a length of time. The least is ten ticks of the clock that counts CPU time.
fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 86400")
}

/// `1,000 games`.
fn counted(count: usize, things: &str) -> String {
    format!("{} {things}", grouped(count as u64))
}
