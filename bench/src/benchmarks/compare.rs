//! The same closed loop on Portside, on the floor and on Colyseus, in interleaved rounds.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use rand::seq::SliceRandom;

use super::{at_least, counted, seconds};
use crate::{
    harness::{Process, Rig, Server, Transport},
    report::{Report, Unit},
    statistics::{Estimate, ratios},
    tables::{
        ColyseusTable, FloorTable, PLAYERS, Pace, Peer, PortsideTable, Tally, drive, warm_up,
    },
};

const MATCHES: usize = 500;
const CROWD: usize = 5_000;
const QUICK_ROUND: Duration = Duration::from_secs(2);
const TURN: Duration = Duration::from_millis(500);

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Short rounds, without Colyseus or the 5,000 matches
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
    Colyseus,
    CrowdedFloor,
    CrowdedPlain,
}

use Contender::{Colyseus, CrowdedFloor, CrowdedPlain, Floor, Plain, Tls};

impl Contender {
    /// Its key in JSON, and its label.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Floor => ("floor", "Floor"),
            Plain => ("plain", "Portside, plain"),
            Tls => ("tls", "Portside, TLS"),
            Colyseus => ("colyseus", "Colyseus"),
            CrowdedFloor => ("floor_5000", "Floor, 5,000 matches"),
            CrowdedPlain => ("plain_5000", "Portside, 5,000 matches"),
        }
    }

    async fn start(self, rig: &Rig, peer: &Peer) -> Result<Running> {
        let matches = if matches!(self, CrowdedFloor | CrowdedPlain) { CROWD } else { MATCHES };
        Ok(match self {
            Floor | CrowdedFloor => {
                let (relay, tables) = FloorTable::open(rig, matches).await?;
                Running::Floor(relay, warm_up(tables).await?)
            }
            Colyseus => {
                let (node, tables) = ColyseusTable::open(rig, peer, matches).await?;
                Running::Colyseus(node, warm_up(tables).await?)
            }
            Plain | Tls | CrowdedPlain => {
                let server = Server::fresh(rig).await?;
                let transport = if self == Tls { Transport::Tls } else { Transport::Plain };
                let tables =
                    PortsideTable::open(&server.door(transport)?, PLAYERS, matches).await?;
                Running::Portside(server, warm_up(tables).await?)
            }
        })
    }
}

/// A contender's process, warm and with its matches seated.
enum Running {
    Floor(Process, Vec<FloorTable>),
    Colyseus(Process, Vec<ColyseusTable>),
    Portside(Server, Vec<PortsideTable>),
}

impl Running {
    fn cpu_time(&self) -> Result<Duration> {
        match self {
            Self::Floor(process, _) | Self::Colyseus(process, _) => process.cpu_time(),
            Self::Portside(server, _) => server.process.cpu_time(),
        }
    }

    async fn saturate(&mut self, time: Duration) -> Result<Tally> {
        let pace = Pace::ClosedLoop;
        match self {
            Self::Floor(relay, tables) => drive(relay, tables, pace, time).await,
            Self::Colyseus(node, tables) => drive(node, tables, pace, time).await,
            Self::Portside(server, tables) => drive(&server.process, tables, pace, time).await,
        }
    }
}

/// Contenders that run side by side, and take turns at the core.
struct Heat(Vec<(Contender, Running)>);

impl Heat {
    async fn start(field: &[Contender], rig: &Rig, peer: &Peer) -> Result<Self> {
        let mut heat = Vec::new();
        for &contender in field {
            heat.push((contender, contender.start(rig, peer).await?));
        }
        Ok(Self(heat))
    }

    /// Gives each `time`, in turns so short that all meet the same machine.
    async fn measure(&mut self, time: Duration) -> Result<Vec<(Contender, Tally)>> {
        let turns = if self.0.len() > 1 { time.div_duration_f64(TURN).ceil() as u32 } else { 1 };
        let mut entries = Vec::new();
        for (contender, running) in &mut self.0 {
            entries.push((*contender, running.cpu_time()?, running, Tally::default()));
        }
        for _ in 0..turns {
            // So that no contender always follows the same one.
            entries.shuffle(&mut rand::rng());
            for (.., running, total) in &mut entries {
                total.add(&running.saturate(time / turns).await?);
            }
        }
        // Read over the whole heat, so that work put off until after a turn still counts.
        let finish = |(contender, cpu_before, running, total): (_, _, &mut Running, _)| {
            Ok((contender, Tally { server_cpu: running.cpu_time()? - cpu_before, ..total }))
        };
        entries.into_iter().map(finish).collect()
    }
}

pub(crate) async fn run(rig: &Rig, options: Options) -> Result<Report> {
    let Options { quick, rounds, seconds, peer } = options;
    let time = if quick { QUICK_ROUND } else { seconds };
    rig.check_room_for(2 * if quick { 3 * MATCHES } else { CROWD })?;
    let mut fields = vec![vec![Floor, Plain, Tls]];
    if !quick {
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
                None => Heat::start(field, rig, &peer).await?,
            };
            for (contender, tally) in heat.measure(time).await? {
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

    let ratio = |above, below| Estimate::ratio(&rates(above), &rates(below));
    report.add("of_floor", "Plain, of the floor", Unit::Fraction, ratio(Plain, Floor));
    report.add("tls_of_floor", "TLS, of the floor", Unit::Fraction, ratio(Tls, Floor));
    if tallies.contains_key(&Colyseus) {
        report.add("of_colyseus", "Plain, against Colyseus", Unit::Times, ratio(Plain, Colyseus));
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
