//! Whole games against the real server.

use std::{num::NonZeroU32, time::Duration};

use anyhow::Result;

use super::{at_least, counted, seconds};
use crate::{
    harness::{Rig, Server, Transport},
    report::{Report, Unit},
    tables::{PLAYERS, Pace, PortsideTable, drive, warm_up},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Matches at once, each with two connections
    #[arg(long, default_value = "500", value_parser = at_least(1))]
    matches: usize,
    /// How long to measure
    #[arg(long, default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// Connect over TLS
    #[arg(long)]
    tls: bool,
    /// Keep a fixed schedule of this many moves a second, to measure latency
    #[arg(long, value_name = "MOVES")]
    rate: Option<NonZeroU32>,
}

pub(crate) async fn run(rig: &Rig, options: Options) -> Result<Report> {
    let Options { matches, seconds, tls, rate } = options;
    rig.check_room_for(2 * matches)?;
    let transport = if tls { Transport::Tls } else { Transport::Plain };
    let server = Server::fresh(rig).await?;
    eprintln!("Seating {}…", counted(matches, "matches"));
    let tables = PortsideTable::open(&server.door(transport)?, PLAYERS, matches).await?;
    eprintln!("Warming up…");
    let mut tables = warm_up(tables).await?;
    eprintln!("Playing for {seconds:?}…");
    let pace = rate.map_or(Pace::ClosedLoop, Pace::Scheduled);
    let tally = drive(&server.process, &mut tables, pace, seconds).await?;

    let pace =
        rate.map_or("closed loop".into(), |rate| counted(rate.get() as usize, "moves a second"));
    let mut report = Report::new(format!("{}, {transport}, {pace}", counted(matches, "matches")));
    let per_cpu_second = tally.moves_per(tally.server_cpu);
    report.add("moves", "Moves", Unit::Count, tally.waits.count() as f64);
    report.add("games", "Games finished", Unit::Count, tally.games as f64);
    report.add("moves_per_second", "Moves a second", Unit::Count, tally.moves_per(tally.elapsed));
    report.add("moves_per_cpu_second", "Moves per server CPU-second", Unit::Count, per_cpu_second);
    report.add("busy", "Server's core in use", Unit::Fraction, tally.busy());
    report.add_latencies("move", "Until both players hear", &tally.waits);
    Ok(report)
}
