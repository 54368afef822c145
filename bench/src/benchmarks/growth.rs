//! Whether anything costs more for each unit of work once there is ten times as much of it.

use std::time::Duration;

use anyhow::{Result, ensure};
use portside_protocol::{hall, village};
use portside_rules::village::{Edit, NpcId};

use super::counted;
use crate::{
    harness::{Door, Rig, Server, Transport, Upload, run_all},
    report::{Report, Unit},
    statistics::microseconds_each,
    workloads::{swiss, villages},
};

const FACTOR: usize = 10;
const SWISS_ROUNDS: u8 = 7;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Only these [default: all]
    #[arg(long, value_name = "WORK", value_delimiter = ',')]
    only: Vec<Work>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Work {
    /// Reading a file of NPCs
    Upload,
    /// Making a village's changes, listing them, and taking each back
    History,
    /// A Swiss of seven rounds
    Tournament,
}

impl Work {
    /// Its key in JSON, its usual size, what that counts, and what its time is divided among.
    fn describe(self) -> (&'static str, usize, &'static str, &'static str) {
        match self {
            Self::Upload => ("upload", 1_000, "NPCs", "NPC"),
            Self::History => ("history", 100, "changes", "change"),
            Self::Tournament => ("tournament", 25, "players", "game"),
        }
    }

    /// Returns how many units of work it came to. Names must differ from one `turn` to the next.
    async fn run(self, door: &Door, size: usize, turn: usize) -> Result<usize> {
        match self {
            Self::Upload => {
                let mut browser = door.http();
                browser.claim_name(&format!("writer-{turn}")).await?;
                browser.upload(&Upload::of_npcs(&villages::csv(size))).await.map(|()| size)
            }
            Self::History => write_and_revert(door.clone(), size, turn).await.map(|()| size),
            Self::Tournament => play_swiss(door.for_bots(), size, turn).await,
        }
    }
}

async fn write_and_revert(door: Door, changes: usize, maker: usize) -> Result<()> {
    let (mut writer, _) = door.enter(format!("writer-{maker}")).await?;
    let npc = villages::npc("Pip".parse()?)?;
    writer.call(villages::enter(maker, 0)?).await?;
    writer.call(village::Request::Create { npc: npc.clone() }).await?;
    // The first change was the NPC's creation, and each edit is followed by its reversal.
    for number in (2..changes as u64).step_by(2) {
        let edits = vec![Edit::Line { number: 1, text: format!("Draft {number}.").parse()? }];
        writer.call(village::Request::Amend { id: NpcId(1), edits }).await?;
        writer
            .call(village::Request::Changes { npc: Some(npc.name.clone()), before: None })
            .await?;
        writer.call(village::Request::Revert { number, force: false }).await?;
    }
    Ok(())
}

async fn play_swiss(door: Door, players: usize, turn: usize) -> Result<usize> {
    let (mut organiser, _) = door.clone().enter(format!("organiser-{turn}")).await?;
    let code = swiss::hold(&mut organiser, SWISS_ROUNDS).await?;
    let mut members = Vec::new();
    for (mut player, _) in door.enter_all(&format!("entrant-{turn}"), players).await? {
        player.call(hall::Request::Join { code: code.clone() }).await?;
        members.push(player);
    }
    swiss::start(&mut organiser).await?;
    members.push(organiser);
    let playing = members.into_iter().map(|mut member| async move {
        let mut games = 0;
        swiss::play(&mut member, || games += 1).await.map(|()| games)
    });
    let games = run_all(players + 1, playing).await?.into_iter().sum();
    ensure!(games == players / 2 * usize::from(SWISS_ROUNDS), "{games} games were played");
    Ok(games)
}

/// What one size of work cost a fresh server.
struct Cost {
    microseconds_each: f64,
    /// How far the first turn raised its peak.
    kib: f64,
}

impl Cost {
    async fn of(rig: &Rig, work: Work, size: usize) -> Result<Self> {
        /// Enough ticks of the clock that counts CPU time.
        const LEAST_CPU: Duration = Duration::from_millis(500);
        let server = Server::fresh(rig).await?;
        let (door, process) = (server.door(Transport::Plain)?, &server.process);
        let (empty, idle) = (process.peak_resident_kib()?, process.cpu_time()?);
        let mut units = work.run(&door, size, 0).await?;
        let kib = process.peak_resident_kib()? - empty;
        for turn in 1.. {
            if process.cpu_time()? - idle >= LEAST_CPU {
                break;
            }
            units += work.run(&door, size, turn).await?;
        }
        Ok(Self { microseconds_each: microseconds_each(process.cpu_time()? - idle, units), kib })
    }
}

pub(crate) async fn run(rig: &Rig, Options { only }: Options) -> Result<Report> {
    let mut report =
        Report::new("The server's CPU and memory, at the usual size and at ten times that");
    for work in
        if only.is_empty() { <Work as clap::ValueEnum>::value_variants().into() } else { only }
    {
        let (key, usual, things, unit) = work.describe();
        let mut times = Vec::new();
        for (size_key, size) in [("few", usual), ("many", FACTOR * usual)] {
            let label = format!("{key}, {}", counted(size, things));
            eprintln!("Measuring the {label}…");
            let Cost { microseconds_each: time, kib } = Cost::of(rig, work, size).await?;
            report.add(
                format!("{key}_{size_key}_us"),
                format!("{label}: CPU for each {unit}"),
                Unit::Microseconds,
                time,
            );
            report.add(
                format!("{key}_{size_key}_mib"),
                format!("{label}: memory"),
                Unit::Mebibytes,
                kib / 1024.0,
            );
            times.push(time);
        }
        let label = format!("{key}: CPU for each {unit}, many against few");
        report.add(format!("{key}_ratio"), label, Unit::Times, times[1] / times[0]);
    }
    Ok(report)
}
