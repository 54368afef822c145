//! Whether finished games slow the start, the records or the moves.

use std::{
    fs::File,
    num::NonZeroU32,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use portside_protocol::{
    Reply,
    hall::{self, Query},
};
use rusqlite::Connection;

use super::{at_least, counted};
use crate::{
    harness::{Client, DataFolder, Rig, Server, Transport, run_all},
    report::{Report, Unit},
    statistics::{Estimate, Latencies},
    tables::{PLAYERS, Pace, PortsideTable, Table, drive, warm_up},
};

const FEW_GAMES: usize = 1_000;
/// The games that are really played, and then copied.
const ORIGINALS: usize = 100;
const VETERANS: &str = "veteran";
const STARTS: usize = 9;
const MATCHES: usize = 500;
const PACE: Pace = Pace::Scheduled(NonZeroU32::new(10_000).expect("it is not 0"));
const PLAYING_TIME: Duration = Duration::from_secs(2);
const QUERIES: [(&str, Query); 3] = [
    ("top", Query::Top),
    ("stats", Query::Stats { name: None }),
    ("history", Query::History { before: None }),
];

/// Copies the first `?1` games in rotation, each to a room of its own, until there are `?2`.
const COPY_GAMES: &str = "
    WITH RECURSIVE copies(n) AS (SELECT ?1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < ?2)
    INSERT INTO games
    SELECT NULL, 1000000 + n, number, ended, player_a, player_b, change_a, change_b, format, record,
        public
    FROM copies CROSS JOIN temp.originals ON serial = 1 + n % ?1";

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Finished games in the larger database; a million take about 1.5 GB
    #[arg(long, default_value = "1000000", value_parser = at_least(FEW_GAMES as u64))]
    games: usize,
}

async fn finish_one_game(mut table: PortsideTable) -> Result<()> {
    while !table.rematch_if_over().await? {
        table.play().await?;
    }
    Ok(())
}

async fn folder_with(rig: &Rig, games: usize) -> Result<DataFolder> {
    eprintln!("Storing {}…", counted(games, "games"));
    let server = Server::fresh(rig).await?;
    let tables = PortsideTable::open(&server.door(Transport::Plain)?, VETERANS, ORIGINALS).await?;
    run_all(ORIGINALS, tables.into_iter().map(finish_one_game)).await?;
    let folder = server.kill().await?;

    let db = Connection::open(folder.database())?;
    db.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536;
         CREATE TEMP TABLE originals AS SELECT * FROM games;
         CREATE INDEX temp.by_serial ON originals (serial);",
    )?;
    let copied = db.execute(COPY_GAMES, [ORIGINALS as i64, games as i64])?;
    ensure!(ORIGINALS + copied == games, "only {copied} games were copied");
    db.execute_batch("PRAGMA journal_mode = WAL")?;
    drop(db);
    // Or the first commits would wait for all of this to reach the disk.
    File::open(folder.database())?.sync_all()?;
    Ok(folder)
}

/// Milliseconds from launch to listening, for each of several starts.
async fn time_starts(rig: &Rig, mut folder: DataFolder) -> Result<(DataFolder, Vec<f64>)> {
    let mut times = Vec::new();
    for _ in 0..STARTS {
        let time;
        (folder, time) = Server::time_start(rig, folder).await?;
        times.push(time);
    }
    Ok((folder, times))
}

/// Asks each query in turn, without a pause, for as long as the moves go on.
async fn keep_asking(veteran: &mut Client) -> Result<[Latencies; QUERIES.len()]> {
    let (start, mut waits) = (Instant::now(), QUERIES.map(|_| Latencies::default()));
    while start.elapsed() < PLAYING_TIME {
        for ((_, query), waits) in QUERIES.into_iter().zip(&mut waits) {
            waits.record(veteran.time(query).await?);
        }
    }
    Ok(waits)
}

async fn time_play(server: &Server, report: &mut Report, key: &str, label: &str) -> Result<()> {
    let door = server.door(Transport::Plain)?;
    let mut tables = warm_up(PortsideTable::open(&door, PLAYERS, MATCHES).await?).await?;
    let (mut veteran, _) = door.enter(format!("{VETERANS}-0")).await?;
    let past = veteran.call(Query::History { before: None }).await?;
    let has_copies = matches!(past, Reply::Hall(hall::Reply::History(games)) if games.len() > 1);
    ensure!(has_copies, "the server does not see the copied games");

    let alone = drive(&server.process, &mut tables, PACE, PLAYING_TIME).await?;
    let moves = drive(&server.process, &mut tables, PACE, PLAYING_TIME);
    let (beside, queries) = tokio::try_join!(moves, keep_asking(&mut veteran))?;
    for ((name, _), waits) in QUERIES.iter().zip(queries) {
        let (key, label) = (format!("{key}_{name}_p50_ms"), format!("{label}: {name}, p50"));
        report.add(key, label, Unit::Milliseconds, waits.percentile_ms(50));
    }
    report.add_latencies(&format!("{key}_move"), &format!("{label}: a move"), &alone.waits);
    let label = format!("{label}: a move beside queries");
    report.add_latencies(&format!("{key}_move_beside_queries"), &label, &beside.waits);
    Ok(())
}

pub(crate) async fn run(rig: &Rig, Options { games }: Options) -> Result<Report> {
    rig.check_room_for(2 * MATCHES)?;
    let mut report = Report::new("A long history beside a short one");
    let mut ready = Vec::new();
    for (key, games) in [("few", FEW_GAMES), ("many", games)] {
        let (label, folder) = (counted(games, "games"), folder_with(rig, games).await?);
        eprintln!("Starting, asking and playing…");
        let (folder, times) = time_starts(rig, folder).await?;
        let start = Estimate::median(times);
        report.add(format!("{key}_ready_ms"), format!("{label}: ready"), Unit::Milliseconds, start);
        ready.push(start.value);
        time_play(&Server::start(rig, folder).await?, &mut report, key, &label).await?;
    }
    report.add(
        "ready_ratio",
        "Time until ready, many against few",
        Unit::Times,
        ready[1] / ready[0],
    );
    Ok(report)
}
