//! From a crash to every player back in their game, over TLS.

use std::time::Instant;

use anyhow::{Result, ensure};
use portside_protocol::{
    Event,
    battleships::{self, Stage},
};

use super::{at_least, counted};
use crate::{
    harness::{Rig, Server, Transport},
    report::{Report, Unit},
    tables::{PLAYERS, PortsideTable, warm_up},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Matches, each with two clients
    #[arg(long, default_value = "5000", value_parser = at_least(1))]
    matches: usize,
}

fn is_seat_in_battle(snapshot: &Event) -> bool {
    matches!(snapshot, Event::Battleships(battleships::Event::Snapshot(view))
        if view.you.is_some() && matches!(view.stage, Stage::Battle(_)))
}

pub(crate) async fn run(rig: &Rig, Options { matches }: Options) -> Result<Report> {
    let clients = 2 * matches;
    rig.check_room_for(clients)?;
    eprintln!("Playing {} part of the way…", counted(matches, "games"));
    let server = Server::fresh(rig).await?;
    let tables = PortsideTable::open(&server.door(Transport::Plain)?, PLAYERS, matches).await?;
    let tables = warm_up(tables).await?;
    eprintln!("Killing the server, and starting it again…");
    let folder = server.kill().await?;
    drop(tables);

    let launched = Instant::now();
    let server = Server::start(rig, folder).await?;
    let ready = launched.elapsed();
    let arrivals = server.door(Transport::Tls)?.enter_all(PLAYERS, clients).await?;
    let (back, cpu) = (launched.elapsed(), server.process.cpu_time()?);
    let lost = arrivals.iter().filter(|(_, snapshot)| !is_seat_in_battle(snapshot)).count();
    ensure!(lost == 0, "{lost} players did not get their games back");
    server.kill().await?;

    let mut report = Report::new(format!("A restart under {}", counted(clients, "TLS clients")));
    report.add("ready_seconds", "Until it listens", Unit::Seconds, ready.as_secs_f64());
    report.add("back_seconds", "Until all are in their games", Unit::Seconds, back.as_secs_f64());
    report.add("cpu_seconds", "Server CPU", Unit::Seconds, cpu.as_secs_f64());
    Ok(report)
}
