//! The real engine and store on a fake clock, with seeded randomness and no sockets.
//!
//! `PORTSIDE_SEEDS=1000` runs more seeds, and `PORTSIDE_SEED=7` replays one.

mod audit;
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

use self::world::World;

const SEEDS: u64 = 20;
const STEPS: usize = 2_000;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect("a whole number"))
}

#[test]
fn the_invariants_hold_whatever_happens() {
    let seeds = match setting("PORTSIDE_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..setting("PORTSIDE_SEEDS").unwrap_or(SEEDS),
    };
    let mut tally = world::Tally::new();
    for seed in seeds.clone() {
        let seen = catch_unwind(|| World::new(seed).run(STEPS)).unwrap_or_else(|panic| {
            eprintln!("seed {seed} failed; replay it with PORTSIDE_SEED={seed}");
            resume_unwind(panic)
        });
        for (what, count) in seen {
            *tally.entry(what).or_default() += count;
        }
    }
    println!("{tally:#?}");
    if seeds.end - seeds.start >= SEEDS {
        for what in world::MUST_HAPPEN {
            assert!(tally.contains_key(what), "the simulation never reached: {what}");
        }
    }
}
