//! What TLS adds to the server's cost of letting a known player in.

use anyhow::Result;

use super::{at_least, counted};
use crate::{
    harness::{DataFolder, Rig, Server, Transport},
    report::{Report, Unit},
    statistics::{Estimate, microseconds_each},
    tables::PLAYERS,
};

const ROUNDS: usize = 5;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Connections of each kind in a round
    #[arg(long, default_value = "2000", value_parser = at_least(1))]
    connections: usize,
}

/// Server CPU for each arrival, in microseconds. Departures are left out.
async fn arrive(
    rig: &Rig,
    folder: DataFolder,
    transport: Transport,
    connections: usize,
) -> Result<(DataFolder, f64)> {
    let server = Server::start(rig, folder).await?;
    let before = server.process.cpu_time()?;
    let _clients = server.door(transport)?.enter_all(PLAYERS, connections).await?;
    let cost = microseconds_each(server.process.cpu_time()? - before, connections);
    Ok((server.kill().await?, cost))
}

pub(crate) async fn run(rig: &Rig, Options { connections }: Options) -> Result<Report> {
    rig.check_room_for(connections)?;
    eprintln!("Claiming {}…", counted(connections, "names"));
    let (mut folder, _) = arrive(rig, DataFolder::new(rig)?, Transport::Plain, connections).await?;
    let (mut plain, mut tls) = ([0.0; ROUNDS], [0.0; ROUNDS]);
    for round in 0..ROUNDS {
        eprintln!("Round {} of {ROUNDS}…", round + 1);
        (folder, plain[round]) = arrive(rig, folder, Transport::Plain, connections).await?;
        (folder, tls[round]) = arrive(rig, folder, Transport::Tls, connections).await?;
    }

    let mut report =
        Report::new(format!("Server CPU for one arrival: median (range) of {ROUNDS} rounds"));
    let handshake = Estimate::median(tls.iter().zip(plain).map(|(tls, plain)| tls - plain));
    report.add("plain_us", "Plain", Unit::Microseconds, Estimate::median(plain));
    report.add("tls_us", "TLS", Unit::Microseconds, Estimate::median(tls));
    report.add("handshake_us", "The handshake alone", Unit::Microseconds, handshake);
    Ok(report)
}
