//! The real engine and store on a fake clock, with seeded randomness and no sockets.
//!
//! `PORTSIDE_SEEDS=1000` runs more seeds, and `PORTSIDE_SEED=7` replays one. With both, the
//! run starts at that seed.

mod audit;
mod cluster;
mod habits;
mod line;
mod lobby_scenarios;
mod mail;
mod melee_scenarios;
mod network;
mod place;
mod results;
mod rig;
mod scenarios;
mod tournament_scenarios;
mod world;

use std::panic::{catch_unwind, resume_unwind};

use self::{
    cluster::Cluster,
    world::{Tally, World},
};

const SEEDS: u64 = 20;
const STEPS: usize = 2_000;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect("a whole number"))
}

/// Runs each seed, and checks that all of `must_happen` did, unless the seeds are few.
fn run_seeds(run: fn(u64) -> Tally, must_happen: &[&str]) {
    let chosen = setting("PORTSIDE_SEED");
    let count = setting("PORTSIDE_SEEDS").unwrap_or(if chosen.is_some() { 1 } else { SEEDS });
    let first = chosen.unwrap_or(0);
    let mut tally = Tally::new();
    for seed in first..first + count {
        let seen = catch_unwind(|| run(seed)).unwrap_or_else(|panic| {
            eprintln!("seed {seed} failed; replay it with PORTSIDE_SEED={seed}");
            resume_unwind(panic)
        });
        for (what, count) in seen {
            *tally.entry(what).or_default() += count;
        }
    }
    println!("{tally:#?}");
    if count >= SEEDS {
        for what in must_happen {
            assert!(tally.contains_key(what), "the simulation never reached: {what}");
        }
    }
}

#[test]
fn the_invariants_hold_whatever_happens() {
    run_seeds(|seed| World::new(seed).run(STEPS), &world::MUST_HAPPEN);
}

#[test]
fn a_cluster_keeps_its_word_whatever_happens() {
    run_seeds(|seed| Cluster::new(seed).run(STEPS), &cluster::MUST_HAPPEN);
}
