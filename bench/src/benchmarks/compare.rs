//! The same closed loop on Portside, on the floor and on Colyseus, in interleaved rounds.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::{at_least, counted, seconds};
use crate::{
    harness::{Rig, Server, Transport},
    report::{Report, Unit},
    statistics::{Estimate, ratios},
    tables::{ColyseusTable, FloorTable, Heat, Pace, Peer, Running, Tally, warm_up},
};

const MATCHES: usize = 500;
const CROWD: usize = 5_000;
const QUICK_ROUND: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Short rounds, without Colyseus, WebSockets over TLS or the 5,000 matches
    #[arg(long, conflicts_with = "seconds")]
    quick: bool,
    /// How often each contender is measured
    #[arg(long, default_value = "5", value_parser = at_least(5))]
    rounds: usize,
    /// How long each is measured in a round
    #[arg(long, default_value = "3", value_parser = seconds)]
    seconds: Duration,
    #[command(flatten)]
    peer: Peer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contender {
    Floor,
    Plain,
    Tls,
    WebSocket,
    WebSocketTls,
    Colyseus,
    CrowdedFloor,
    CrowdedPlain,
}

use Contender::{Colyseus, CrowdedFloor, CrowdedPlain, Floor, Plain, Tls, WebSocket, WebSocketTls};

impl Contender {
    /// Its key in JSON, and its label.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Floor => ("floor", "Floor"),
            Plain => ("plain", "Portside, plain"),
            Tls => ("tls", "Portside, TLS"),
            WebSocket => ("websocket", "Portside, WebSocket"),
            WebSocketTls => ("websocket_tls", "Portside, WebSocket and TLS"),
            Colyseus => ("colyseus", "Colyseus"),
            CrowdedFloor => ("floor_5000", "Floor, 5,000 matches"),
            CrowdedPlain => ("plain_5000", "Portside, 5,000 matches"),
        }
    }

    async fn start(self, rig: &Rig, peer: &Peer) -> Result<Running> {
        let matches = if matches!(self, CrowdedFloor | CrowdedPlain) { CROWD } else { MATCHES };
        let portside =
            async |over| Running::portside(Server::fresh(rig).await?, over, matches).await;
        Ok(match self {
            Floor | CrowdedFloor => {
                let (relay, tables) = FloorTable::open(rig, matches).await?;
                Running::Floor(relay, warm_up(tables).await?)
            }
            Colyseus => {
                let (node, tables) = ColyseusTable::open(rig, peer, matches).await?;
                Running::Colyseus(node, warm_up(tables).await?)
            }
            Plain | CrowdedPlain => portside(Transport::Plain).await?,
            Tls => portside(Transport::Tls).await?,
            WebSocket => portside(Transport::WebSocket).await?,
            WebSocketTls => portside(Transport::WebSocketTls).await?,
        })
    }
}

async fn start_heat(field: &[Contender], rig: &Rig, peer: &Peer) -> Result<Heat<Contender>> {
    let mut heat = Vec::new();
    for &contender in field {
        heat.push((contender, contender.start(rig, peer).await?));
    }
    Ok(Heat(heat))
}

pub(crate) async fn run(rig: &Rig, options: Options) -> Result<Report> {
    let Options { quick, rounds, seconds, peer } = options;
    let time = if quick { QUICK_ROUND } else { seconds };
    rig.check_room_for(2 * if quick { 4 * MATCHES } else { CROWD })?;
    let mut fields = vec![vec![Floor, Plain, Tls, WebSocket]];
    if !quick {
        fields[0].push(WebSocketTls);
        match peer.check() {
            // Alone, as short turns cost Node a fifth of its rate.
            Ok(()) => fields.push(vec![Colyseus]),
            Err(cause) => eprintln!("Leaving Colyseus out: {cause}."),
        }
        // Each alone, as the connections of both need not fit the limit of open files.
        fields.extend([vec![CrowdedFloor], vec![CrowdedPlain]]);
    }

    let mut tallies: BTreeMap<Contender, Vec<Tally>> = BTreeMap::new();
    let mut kept = None;
    for round in 1..=rounds {
        for field in &fields {
            let mut heat = match kept.take() {
                Some(heat) => heat,
                None => start_heat(field, rig, &peer).await?,
            };
            for (contender, tally) in heat.measure(Pace::ClosedLoop, time).await? {
                let rate = tally.moves_per(tally.server_cpu) as usize;
                let rate = counted(rate, "moves per CPU-second");
                eprintln!("Round {round} of {rounds}: {}: {rate}", contender.names().1);
                tallies.entry(contender).or_default().push(tally);
            }
            kept = quick.then_some(heat);
        }
        fields.reverse();
    }
    Ok(summarise(&tallies, rounds))
}

fn summarise(tallies: &BTreeMap<Contender, Vec<Tally>>, rounds: usize) -> Report {
    let mut report = Report::new(format!(
        "Moves per server CPU-second, {MATCHES} matches: median (range) of {rounds} rounds"
    ));
    let rates = |contender| -> Vec<f64> {
        tallies[&contender].iter().map(|tally| tally.moves_per(tally.server_cpu)).collect()
    };
    for &contender in tallies.keys() {
        let ((key, label), rate) = (contender.names(), Estimate::median(rates(contender)));
        report.add(format!("{key}_moves_per_cpu_second"), label, Unit::Count, rate);
        if !matches!(contender, CrowdedFloor | CrowdedPlain) {
            report.add_bar(label, rate.value);
        }
    }

    for (key, label, unit, above, below) in [
        ("of_floor", "Plain, of the floor", Unit::Fraction, Plain, Floor),
        ("tls_of_floor", "TLS, of the floor", Unit::Fraction, Tls, Floor),
        ("websocket_of_floor", "WebSocket, of the floor", Unit::Fraction, WebSocket, Floor),
        (
            "websocket_tls_of_floor",
            "WebSocket and TLS, of the floor",
            Unit::Fraction,
            WebSocketTls,
            Floor,
        ),
        ("of_colyseus", "Plain, against Colyseus", Unit::Times, Plain, Colyseus),
        ("websocket_of_colyseus", "WebSocket, against Colyseus", Unit::Times, WebSocket, Colyseus),
    ] {
        if tallies.contains_key(&above) && tallies.contains_key(&below) {
            report.add(key, label, unit, Estimate::ratio(&rates(above), &rates(below)));
        }
    }
    let serial: Option<Vec<f64>> = tallies[&Plain].iter().map(Tally::serial_share).collect();
    if let Some(serial) = serial {
        report.add("serial", "Plain, serial share", Unit::Fraction, Estimate::median(serial));
    }

    if tallies.contains_key(&CrowdedPlain) {
        let growth = Estimate::ratio(
            &ratios(&rates(Plain), &rates(Floor)),
            &ratios(&rates(CrowdedPlain), &rates(CrowdedFloor)),
        );
        report.add("crowded_cost", "Relative cost at 5,000 matches", Unit::Times, growth);
    }

    for (contender, turns) in tallies {
        let ((key, label), busy) = (contender.names(), turns.iter().map(Tally::busy));
        let label = format!("Core in use: {label}");
        report.add(format!("{key}_busy"), label, Unit::Fraction, Estimate::median(busy));
    }
    report
}
