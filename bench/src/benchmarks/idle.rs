//! Resident memory for each connection that sits in a match.

use anyhow::Result;

use super::{at_least, counted};
use crate::{
    harness::{CALLERS_AT_ONCE, Rig, Server, Transport, run_all},
    report::{Report, Unit},
    tables::{PLAYERS, PortsideTable},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Matches, each with two connections
    #[arg(long, default_value = "5000", value_parser = at_least(1))]
    matches: usize,
}

pub(crate) async fn run(rig: &Rig, Options { matches }: Options) -> Result<Report> {
    let connections = 2 * matches;
    rig.check_room_for(connections)?;
    let seated = counted(connections, "seated connections");
    let mut report = Report::new(format!("Resident memory with {seated}"));
    for transport in [Transport::Plain, Transport::Tls] {
        eprintln!("Opening {seated}, {transport}…");
        let server = Server::fresh(rig).await?;
        let empty = server.process.resident_kib()?;
        let tables = PortsideTable::open(&server.door(transport)?, PLAYERS, matches).await?;
        let checks = tables.into_iter().map(PortsideTable::check_connected);
        let _tables = run_all(CALLERS_AT_ONCE, checks).await?;
        let full = server.process.resident_kib()?;
        server.kill().await?;

        let (key, each) = (transport.key(), (full - empty) / connections as f64);
        let label = format!("Each connection, {transport}");
        report.add(format!("{key}_kib_per_connection"), label, Unit::Kibibytes, each);
        let label = format!("The whole server, {transport}");
        report.add(format!("{key}_total_mib"), label, Unit::Mebibytes, full / 1024.0);
    }
    Ok(report)
}
