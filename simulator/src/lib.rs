//! The real engine and store on a fake clock, with seeded randomness and no sockets.
//!
//! A [`Simulation`] panics if an invariant breaks, and the same seed breaks it in the same way.
//!
//! | Modules | Job |
//! |---|---|
//! | `world`, `habits` | One server: what goes wrong around it, and what its players ask |
//! | `cluster` | Three nodes, with faults between them |
//! | `milestones` | What must have happened, for the checks to mean anything |
//! | `audit`, `mail`, `results` | Holding what players were told against what is stored |
//! | `rig`, `jobs`, `network`, `line`, `place` | Stand-ins for the runtime, the sockets and a client |
//! | `scenarios` | Tests that need a clock which can jump, or a fault on cue |

// A panic is how a simulation fails.
#![allow(clippy::unwrap_used)]

mod audit;
mod cluster;
mod habits;
mod jobs;
mod line;
mod mail;
mod milestones;
mod network;
mod place;
mod results;
mod rig;
#[cfg(test)]
mod scenarios;
mod world;

use std::{collections::BTreeMap, ops::Range, panic::catch_unwind};

use self::{cluster::Cluster, world::World};

const STEPS: usize = 2_000;

/// How often each kind of thing happened.
pub type Tally = BTreeMap<&'static str, u64>;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Simulation {
    /// Seven players on one server, whose store fails and whose process is killed.
    Server,
    /// Three nodes that freeze, die and lose each other.
    Cluster,
}

#[derive(Debug, thiserror::Error)]
#[error("seed {0} broke an invariant")]
pub struct BrokenSeed(u64);

impl Simulation {
    /// Runs each seed, up to the first that fails.
    pub fn run(self, seeds: Range<u64>) -> Result<Tally, BrokenSeed> {
        let mut tally = Tally::new();
        for seed in seeds {
            let seen = catch_unwind(|| match self {
                Self::Server => World::new(seed).run(STEPS),
                Self::Cluster => Cluster::new(seed).run(STEPS),
            });
            for (what, count) in seen.map_err(|_| BrokenSeed(seed))? {
                *tally.entry(what).or_default() += count;
            }
        }
        Ok(tally)
    }

    /// Without these, the checks would pass for want of anything to check.
    pub fn milestones(self) -> &'static [&'static str] {
        match self {
            Self::Server => milestones::MUST_HAPPEN,
            Self::Cluster => cluster::MUST_HAPPEN,
        }
    }
}
