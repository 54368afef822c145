//! Whole games against the real server.

use std::{num::NonZeroU32, path::PathBuf, time::Duration};

use anyhow::{Context, Result};

use super::{at_least, counted, seconds};
use crate::{
    harness::{DataFolder, Limits, Rig, Server, Transport},
    report::{Report, Unit},
    tables::{Heat, Pace, Running},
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
    /// Play as a browser does, in JSON over a WebSocket
    #[arg(long)]
    websocket: bool,
    /// Keep a fixed schedule of this many moves a second, to measure latency
    #[arg(long, value_name = "MOVES")]
    rate: Option<NonZeroU32>,
    /// Take turns with this other portside-server, and compare the cost of a move
    #[arg(long, value_name = "PATH")]
    beside: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Build {
    Measured,
    Other,
}

pub(crate) async fn run(rig: &Rig, options: Options) -> Result<Report> {
    let Options { matches, seconds, tls, websocket, rate, beside } = options;
    rig.check_room_for(if beside.is_some() { 4 } else { 2 } * matches)?;
    let transport = match (websocket, tls) {
        (false, false) => Transport::Plain,
        (false, true) => Transport::Tls,
        (true, false) => Transport::WebSocket,
        (true, true) => Transport::WebSocketTls,
    };
    eprintln!("Seating {}…", counted(matches, "matches"));
    let measured = Running::portside(Server::fresh(rig).await?, transport, matches).await?;
    let mut heat = Heat(vec![(Build::Measured, measured)]);
    if let Some(program) = &beside {
        let other =
            Server::launch(rig, Some(program), DataFolder::new(rig)?, Limits::Lifted).await?;
        heat.0.push((Build::Other, Running::portside(other, transport, matches).await?));
    }
    eprintln!("Playing for {seconds:?}…");
    let tallies = heat.measure(rate.map_or(Pace::ClosedLoop, Pace::Scheduled), seconds).await?;
    let tally_of = |build| tallies.iter().find(|(of, _)| *of == build).map(|(_, tally)| tally);
    let tally = tally_of(Build::Measured).context("nothing was measured")?;

    let pace =
        rate.map_or("closed loop".into(), |rate| counted(rate.get() as usize, "moves a second"));
    let mut report = Report::new(format!("{}, {transport}, {pace}", counted(matches, "matches")));
    let per_cpu_second = tally.moves_per(tally.server_cpu);
    report.add("moves", "Moves", Unit::Count, tally.waits.count() as f64);
    report.add("games", "Games finished", Unit::Count, tally.games as f64);
    report.add("moves_per_second", "Moves a second", Unit::Count, tally.moves_per(tally.elapsed));
    report.add("moves_per_cpu_second", "Moves per server CPU-second", Unit::Count, per_cpu_second);
    report.add("busy", "Server's core in use", Unit::Fraction, tally.busy());
    if let Some(share) = tally.serial_share() {
        report.add("serial", "Serial share of its CPU", Unit::Fraction, share);
    }
    if let Some(other) = tally_of(Build::Other) {
        let cost = other.moves_per(other.server_cpu) / per_cpu_second;
        report.add("relative_cost", "A move's CPU, against the other's", Unit::Fraction, cost);
    }
    report.add_latencies("move", "Until both players hear", &tally.waits);
    Ok(report)
}
