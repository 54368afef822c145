//! How many shots each built-in bot needs to sink a classic fleet.

use std::{
    num::NonZero,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use portside_rules::battleships::{Board, Chart, Fleet, Level, Placement, Ruleset, Shot};
use rand::{SeedableRng, rngs::StdRng, seq::IteratorRandom};

use super::{at_least, counted};
use crate::{
    report::{Report, Unit},
    statistics::{Estimate, microseconds_each},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Uniformly random fleets, and as many dealt as the hard bot deals its own
    #[arg(long, default_value = "20000", value_parser = at_least(2))]
    fleets: usize,
    /// Fleets with every ship along an edge
    #[arg(long, default_value = "2000", value_parser = at_least(2))]
    edge_fleets: usize,
    /// The same seed gives the same fleets and the same shots
    #[arg(long, default_value = "1")]
    seed: u64,
}

type Deal = fn(&Ruleset, &mut StdRng) -> Fleet;

/// A fleet drawn evenly from those that lie wholly on the board's outermost squares.
fn along_the_edges(rules: &Ruleset, rng: &mut StdRng) -> Fleet {
    let is_outermost = |line| line == 0 || line == rules.size() - 1;
    let hugs = |at: &Placement| {
        at.squares().all(|square| is_outermost(square.row()) || is_outermost(square.column()))
    };
    loop {
        let berth = |&length| Placement::all(rules.size(), length).filter(hugs).choose(rng);
        let ships: Vec<_> = rules.lengths().iter().filter_map(berth).collect();
        if let Ok(fleet) = Fleet::new(rules, &ships) {
            return fleet;
        }
    }
}

struct Hunt {
    shots: usize,
    thinking: Duration,
}

/// The bot sees its chart and nothing else. A repeated shot is an error.
fn hunt(level: Level, deal: Deal, seed: u64) -> Result<Hunt> {
    let (rules, mut rng) = (Ruleset::default(), StdRng::seed_from_u64(seed));
    let (mut board, mut chart) = (Board::new(&rules, &deal(&rules, &mut rng)), Chart::new(&rules));
    let started = Instant::now();
    while board.floating() > 0 {
        let square = level.aim(&chart, 1, &mut rng).pop().context("the bot held its fire")?;
        chart.mark(Shot { square, outcome: board.receive(square)? });
    }
    Ok(Hunt { shots: chart.shots().len(), thinking: started.elapsed() })
}

/// Hunts a fleet for each seed, on every core.
fn hunt_all(level: Level, deal: Deal, seeds: &[u64]) -> Result<Vec<Hunt>> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let hunt_share = |share: &[u64]| -> Result<Vec<_>> {
        share.iter().map(|&seed| hunt(level, deal, seed)).collect()
    };
    thread::scope(|scope| {
        let shares = seeds.chunks(seeds.len().div_ceil(cores));
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || hunt_share(share))).collect();
        let mut hunts = Vec::new();
        for worker in workers {
            hunts.extend(worker.join().map_err(|_| anyhow!("the {level} bot panicked"))??);
        }
        Ok(hunts)
    })
}

pub(crate) fn run(Options { fleets, edge_fleets, seed }: Options) -> Result<Report> {
    const FLEETS_BETWEEN_REPORTS: usize = 2_000;
    let mut report = Report::new("Shots to sink a classic fleet: mean (95% confidence interval)");
    let kinds: [(_, Deal, _); 3] = [
        ("random", Fleet::random, fleets),
        ("even", |rules, rng| Level::Hard.fleet(rules, rng), fleets),
        ("edge", along_the_edges, edge_fleets),
    ];
    for (kind, deal, count) in kinds {
        let seeds: Vec<_> = (0..count as u64).map(|number| seed.rotate_left(32) ^ number).collect();
        for level in Level::ALL {
            let label = format!("{level}, {}", counted(count, &format!("{kind} fleets")));
            let mut hunts = Vec::new();
            for seeds in seeds.chunks(FLEETS_BETWEEN_REPORTS) {
                hunts.extend(hunt_all(level, deal, seeds)?);
                eprintln!("{label}: {}", counted(hunts.len(), "sunk"));
            }
            let shots: Vec<_> = hunts.iter().map(|hunt| hunt.shots as f64).collect();
            let each = microseconds_each(
                hunts.iter().map(|hunt| hunt.thinking).sum(),
                hunts.iter().map(|hunt| hunt.shots).sum(),
            );
            report.add(format!("{level}_{kind}_shots"), label, Unit::Shots, Estimate::mean(&shots));
            report.add(
                format!("{level}_{kind}_shot_us"),
                "  time a shot",
                Unit::Microseconds,
                each,
            );
        }
    }
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn firing_at_random_takes_as_long_as_theory_says() {
        // The last of 17 squares among 100 comes, on average, at 17 × 101 / 18.
        let hunts = hunt_all(Level::Easy, Fleet::random, &Vec::from_iter(0..400)).unwrap();
        let mean = Estimate::mean(&Vec::from_iter(hunts.iter().map(|hunt| hunt.shots as f64)));
        assert!((mean.value - 17.0 * 101.0 / 18.0).abs() < 1.0, "{mean:?}");
    }
}
