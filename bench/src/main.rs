//! Portside's load generator and baselines. `docs/performance.md` gives each method.

mod benchmarks;
mod harness;
mod report;
mod statistics;
mod tables;
mod workloads;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};
use tokio::task::LocalSet;

use crate::{
    benchmarks::{
        bots, broadcast, compare, fairness, handshake, history, hosted, idle, load, restart,
        simulate, village,
    },
    harness::{Child, Rig, Setup},
    report::Report,
};

/// Measures Portside. Each benchmark starts the servers that it needs, on loopback.
#[derive(Debug, Parser)]
#[command(version, after_help = "Example:\n  portside-bench compare --quick --json")]
struct Arguments {
    /// Print one JSON object in place of the table
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    Rigged(Rigged),
    /// Shots that each built-in bot needs to sink a fleet
    Bots(bots::Options),
    #[command(hide = true)]
    Child(Child),
}

/// The benchmarks that measure another process.
#[derive(Debug, Subcommand)]
enum Rigged {
    /// Whole games, as fast as they go or on a fixed schedule
    Load(load::Options),
    /// The same load beside a bare relay and Colyseus
    Compare(compare::Options),
    /// An honest pair's shots beside each of many heavy loads
    Fairness(fairness::Options),
    /// Memory for each seated connection
    Idle(idle::Options),
    /// Memory for each seated player over SSH and in a browser
    Hosted(hosted::Options),
    /// A move over a WebSocket beside a native one, both in JSON
    Browser(benchmarks::browser::Options),
    /// Server CPU for a TLS handshake
    Handshake(handshake::Options),
    /// Time until every client is back in its game after a crash
    Restart(restart::Options),
    /// Three nodes on PostgreSQL: the cost of a move, and the pause when the leader goes
    #[cfg(unix)]
    Cluster(benchmarks::cluster::Options),
    /// One arena with many listeners
    Broadcast(broadcast::Options),
    /// Start-up, queries and moves with many finished games stored
    History(history::Options),
    /// Uploads, a village's history and a tournament, each at ten times its usual size
    Growth(benchmarks::growth::Options),
    /// Start-up with many idle villages, against none
    IdleVillages(benchmarks::idle_villages::Options),
    /// Time and memory of `portside simulate`
    Simulate(simulate::Options),
    /// A full village beside a small one
    Village(village::Options),
}

impl Rigged {
    async fn run(self, rig: &Rig) -> Result<Report> {
        match self {
            Self::Load(options) => load::run(rig, options).await,
            Self::Compare(options) => compare::run(rig, options).await,
            Self::Fairness(options) => fairness::run(rig, options).await,
            Self::Idle(options) => idle::run(rig, options).await,
            Self::Hosted(options) => hosted::run(rig, options).await,
            Self::Browser(options) => benchmarks::browser::run(rig, options).await,
            Self::Handshake(options) => handshake::run(rig, options).await,
            Self::Restart(options) => restart::run(rig, options).await,
            #[cfg(unix)]
            Self::Cluster(options) => benchmarks::cluster::run(rig, options).await,
            Self::Broadcast(options) => broadcast::run(rig, options).await,
            Self::History(options) => history::run(rig, options).await,
            Self::Growth(options) => benchmarks::growth::run(rig, options).await,
            Self::IdleVillages(options) => benchmarks::idle_villages::run(rig, options).await,
            Self::Simulate(options) => simulate::run(rig, options).await,
            Self::Village(options) => village::run(rig, options).await,
        }
    }

    /// Ctrl-C is caught so that the data folders are removed.
    async fn run_until_interrupted(self, rig: Rig) -> Result<Report> {
        let tasks = LocalSet::new();
        tokio::select! {
            report = tasks.run_until(self.run(&rig)) => report,
            _ = tokio::signal::ctrl_c() => Err(anyhow!("interrupted")),
        }
    }
}

/// The daemon's, as this program stands in for it. The floor has it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<ExitCode> {
    let Arguments { json, setup, command } = Arguments::parse();
    let report = match command {
        Command::Child(child) => return child.run(),
        Command::Bots(options) => bots::run(options)?,
        Command::Rigged(benchmark) => {
            harness::runtime()?.block_on(benchmark.run_until_interrupted(Rig::new(setup)?))?
        }
    };
    let text = if json { format!("{}\n", report.json()) } else { report.to_string() };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
