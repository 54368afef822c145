//! A leader and two other nodes on PostgreSQL: what a move costs, and how long a takeover lasts.

use std::{num::NonZeroU32, time::Duration};

use anyhow::{Context, Result, ensure};
use portside_test_postgres::Postgres;
use tokio::time::sleep;

use super::{at_least, counted, seconds};
use crate::{
    harness::{CALLERS_AT_ONCE, Rig, Server, Transport, children_cpu_time, run_all},
    report::{Report, Unit},
    statistics::{Estimate, microseconds_each},
    tables::{PLAYERS, Pace, PortsideTable, Table, drive, warm_up},
};

/// How often each match has a move while the leader goes.
const SECONDS_BETWEEN_MOVES: usize = 2;
const BEFORE_THE_FAULT: Duration = Duration::from_secs(1);
const AFTER_THE_FAULT: Duration = Duration::from_secs(6);

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Connections, two to a match
    #[arg(long, default_value = "10000", value_parser = at_least(4))]
    connections: usize,
    /// How long to measure the cost of a move, each time
    #[arg(long, default_value = "5", value_parser = seconds)]
    seconds: Duration,
    /// Whole runs, of which the median is reported
    #[arg(long, default_value = "3", value_parser = at_least(1))]
    rounds: usize,
}

#[derive(Debug, Clone, Copy)]
enum Fault {
    Handover,
    Kill,
}

/// Microseconds of processor time for one move.
#[derive(Debug, Clone, Copy)]
struct Costs {
    leader: f64,
    fronts: f64,
    database: f64,
}

struct Round {
    alone: f64,
    in_cluster: Costs,
    handover_pause: f64,
    kill_pause: f64,
}

/// A table that starts no further game, since only a shot is sure to outlast a crash.
struct LastGame(PortsideTable);

impl Table for LastGame {
    const WARM_UP_MOVES: u32 = 1;

    async fn play(&mut self) -> Result<()> {
        if self.0.is_over() { Ok(()) } else { self.0.play().await }
    }
}

async fn cost_alone(rig: &Rig, options: &Options) -> Result<f64> {
    let server = Server::fresh(rig).await?;
    let door = server.door(Transport::Tls)?;
    let mut tables =
        warm_up(PortsideTable::open(&door, PLAYERS, options.connections / 2).await?).await?;
    let tally = drive(&server.process, &mut tables, Pace::ClosedLoop, options.seconds).await?;
    server.kill().await?;
    Ok(microseconds_each(tally.server_cpu, tally.waits.count()))
}

/// Returns the costs of a move, and then the longest wait for one in seconds as the leader goes.
async fn run_cluster(rig: &Rig, options: &Options, fault: Fault) -> Result<(Costs, f64)> {
    let postgres = Postgres::start();
    let leader = Server::node(rig, &postgres.url()).await?;
    let fronts =
        [Server::node(rig, &postgres.url()).await?, Server::node(rig, &postgres.url()).await?];
    let mut arrivals = Vec::new();
    for (front, family) in fronts.iter().zip(["left", "right"]) {
        arrivals
            .push(front.door(Transport::Tls)?.enter_all(family, options.connections / 2).await?);
    }
    // In turns, so that most matches have a player on each node.
    let (right, left) = (arrivals.pop().unwrap_or_default(), arrivals.pop().unwrap_or_default());
    let clients = left.into_iter().zip(right).flat_map(|(left, right)| [left.0, right.0]);
    let mut tables = warm_up(PortsideTable::seat(clients).await?).await?;

    let database = postgres.pid().context("PostgreSQL is not running")?;
    let others = || -> Result<_> {
        Ok((
            fronts[0].process.cpu_time()? + fronts[1].process.cpu_time()?,
            children_cpu_time(database)?,
        ))
    };
    let before = others()?;
    let tally = drive(&leader.process, &mut tables, Pace::ClosedLoop, options.seconds).await?;
    let (after, moves) = (others()?, tally.waits.count());
    let costs = Costs {
        leader: microseconds_each(tally.server_cpu, moves),
        fronts: microseconds_each(after.0 - before.0, moves),
        database: microseconds_each(after.1.saturating_sub(before.1), moves),
    };
    ensure!(
        leader.get("/metrics").await?.contains("portside_leader 1"),
        "the lead changed too soon"
    );

    let rate = NonZeroU32::new((tables.len() / SECONDS_BETWEEN_MOVES).max(100) as u32)
        .context("no rate")?;
    let mut tables: Vec<_> = tables.into_iter().map(LastGame).collect();
    let ending = async {
        sleep(BEFORE_THE_FAULT).await;
        match fault {
            Fault::Handover => leader.stop().await.map(drop),
            Fault::Kill => leader.kill().await.map(drop),
        }
    };
    let time = BEFORE_THE_FAULT + AFTER_THE_FAULT;
    let (tally, ()) = tokio::try_join!(
        drive(&fronts[0].process, &mut tables, Pace::Scheduled(rate), time),
        ending
    )?;
    run_all(CALLERS_AT_ONCE, tables.into_iter().map(|table| table.0.check_connected())).await?;
    Ok((costs, tally.waits.longest_ms() / 1000.0))
}

pub(crate) async fn run(rig: &Rig, options: Options) -> Result<Report> {
    rig.check_room_for(options.connections)?;
    let mut rounds = Vec::new();
    for round in 1..=options.rounds {
        eprintln!("Round {round} of {}…", options.rounds);
        let alone = cost_alone(rig, &options).await?;
        let (in_cluster, handover_pause) = run_cluster(rig, &options, Fault::Handover).await?;
        let (_, kill_pause) = run_cluster(rig, &options, Fault::Kill).await?;
        rounds.push(Round { alone, in_cluster, handover_pause, kill_pause });
    }
    let median = |figure: fn(&Round) -> f64| Estimate::median(rounds.iter().map(figure));
    let mut report =
        Report::new(format!("Three nodes, {}", counted(options.connections, "TLS connections")));
    let (us, s) = (Unit::Microseconds, Unit::Seconds);
    report.add("alone_us", "A move's CPU in one process", us, median(|round| round.alone));
    report.add("leader_us", "On the leader", us, median(|round| round.in_cluster.leader));
    report.add("fronts_us", "On the other nodes", us, median(|round| round.in_cluster.fronts));
    report.add("database_us", "In the database", us, median(|round| round.in_cluster.database));
    let share = median(|round| round.in_cluster.leader / round.alone);
    report.add("leader_share", "The leader's, against one process", Unit::Fraction, share);
    report.add(
        "handover_seconds",
        "Longest pause, handover",
        s,
        median(|round| round.handover_pause),
    );
    report.add("kill_seconds", "Longest pause, SIGKILL", s, median(|round| round.kill_pause));
    Ok(report)
}
