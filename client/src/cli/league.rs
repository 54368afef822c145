//! `portside league`.

use std::{
    io::{self, IsTerminal, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::ensure;
use portside_protocol::battleships::First;
use portside_rules::{battleships::Side, text::printable};
use serde_json::json;

use super::{archive::Archive, arguments::LeagueArguments, signals::unless_stopped};
use crate::league::{Entry, League, Played};

/// Each entry's first few forfeits are explained, and the rest only counted.
const EXPLAINED_FORFEITS: u32 = 3;

pub(super) fn run(arguments: LeagueArguments, is_plain: bool) -> anyhow::Result<()> {
    let LeagueArguments { entries, games, seed, rules, json, save, time } = arguments;
    let terms = rules.unwrap_or_default();
    ensure!(terms.clock.is_none(), "a league has no clock; --time sets the seconds for an answer");
    ensure!(terms.first == First::Random, "in a league, the first shot alternates");
    let archive = save.as_deref().map(Archive::open).transpose()?;
    // JSON holds whole numbers exactly up to 53 bits.
    let seed = seed.unwrap_or_else(|| rand::random::<u64>() >> 11);
    let league =
        Arc::new(League { entries: Entry::all(entries), rules: terms.rules, games, seed, time });

    let mut progress = Progress::new(&league, io::stderr().is_terminal() && !is_plain);
    let report = |played: &Played| {
        if let Some((archive, record)) = archive.as_ref().zip(played.record()) {
            archive.add(u64::from(played.round) + 1, Side::A, record)?;
        }
        progress.note(played);
        anyhow::Ok(())
    };
    // Dropping this runtime ends the games that are running, and so their processes.
    let table = tokio::runtime::Runtime::new()?.block_on(unless_stopped(league.play(report)));
    progress.clear();
    let (table, mut out) = (table?, io::stdout().lock());

    if json {
        let whole = json!({ "rules": league.rules.to_string(), "games": games, "seed": seed, "entries": table.rows() });
        return Ok(writeln!(out, "{whole:#}")?);
    }
    writeln!(
        out,
        "Rules: {}. Seed: {seed}. Duels for each pair, and hunts for each entry: {games}.",
        league.rules
    )?;
    let lines = if is_plain { table.sentences() } else { table.lines() };
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(writeln!(
        out,
        "Each range is a 95% confidence interval. Behind best compares shots fleet by fleet."
    )?)
}

/// What is said on stderr meanwhile. If that fails, the league goes on.
struct Progress<'a> {
    league: &'a League,
    played: u64,
    forfeits: Vec<u32>,
    shown: Instant,
    /// Whether one line is written over again and again.
    overwrites: bool,
}

impl<'a> Progress<'a> {
    fn new(league: &'a League, overwrites: bool) -> Self {
        let forfeits = vec![0; league.entries.len()];
        let mut progress = Self { league, played: 0, forfeits, shown: Instant::now(), overwrites };
        progress.show();
        progress
    }

    fn note(&mut self, played: &Played) {
        self.played += 1;
        if let Some((entry, forfeit)) = &played.forfeit {
            self.forfeits[*entry] += 1;
            if self.forfeits[*entry] <= EXPLAINED_FORFEITS {
                self.clear();
                let (name, kind) =
                    (&self.league.entries[*entry].name, played.record().map_or("hunt", |_| "duel"));
                let _ = writeln!(io::stderr(), "{} forfeits a {kind}: {forfeit}", printable(name));
            }
        }
        let interval = Duration::from_millis(if self.overwrites { 100 } else { 5_000 });
        if self.shown.elapsed() >= interval {
            self.show();
        }
    }

    fn show(&mut self) {
        let end = if self.overwrites { '\r' } else { '\n' };
        let _ =
            write!(io::stderr(), "Played {} of {} games.{end}", self.played, self.league.size());
        self.shown = Instant::now();
    }

    fn clear(&self) {
        if self.overwrites {
            let _ = write!(io::stderr(), "{:50}\r", "");
        }
    }
}
