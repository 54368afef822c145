//! Fighters who are gathering for a bout.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use portside_protocol::{Code, Refusal, hall::Waiting};
use portside_rules::combat::{Bout, BoutError, Kind};

use crate::common::{ids::PlayerId, time::Moment};

/// How long people get to fill the seats before bots do.
const GATHERING: Duration = Duration::from_secs(15);

/// Those who ask for the same format are gathered together. There are about forty formats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BoutFormat {
    pub(crate) seats: u8,
    /// Left out, bots take the seats that are still empty after a wait.
    pub(crate) bots: Option<u8>,
}

struct BoutQueue {
    fighters: Vec<(PlayerId, Kind)>,
    bots_come_at: Option<Moment>,
}

#[derive(Default)]
pub(crate) struct BoutQueues {
    queues: BTreeMap<BoutFormat, BoutQueue>,
    by_player: HashMap<PlayerId, BoutFormat>,
}

impl BoutFormat {
    pub(crate) fn new(seats: Option<u8>, bots: Option<u8>) -> Result<Self, Refusal> {
        let fewest = bots.unwrap_or(0).saturating_add(1).max(*Bout::SEATS.start());
        let seats = seats.unwrap_or(fewest);
        if !Bout::SEATS.contains(&seats) {
            return Err(Code::Illegal.because(BoutError::Seats));
        }
        if bots.is_some_and(|bots| bots >= seats) {
            return Err(Code::Illegal.because(format_args!(
                "with {seats} seats and you in one, bots can be {} at most",
                seats - 1
            )));
        }
        Ok(Self { seats, bots })
    }
}

impl BoutQueues {
    pub(crate) fn fighters(&self, format: BoutFormat) -> &[(PlayerId, Kind)] {
        self.queues.get(&format).map_or(&[], |queue| &queue.fighters)
    }

    pub(crate) fn formats(&self) -> impl Iterator<Item = BoutFormat> {
        self.queues.keys().copied()
    }

    pub(crate) fn format_of(&self, player: PlayerId) -> Option<BoutFormat> {
        self.by_player.get(&player).copied()
    }

    /// How many more people it takes.
    pub(crate) fn missing(&self, format: BoutFormat) -> u8 {
        let people = format.seats - format.bots.unwrap_or(0);
        people.saturating_sub(self.fighters(format).len() as u8)
    }

    pub(crate) fn waiting(&self, player: PlayerId, now: Moment) -> Option<Waiting> {
        let format = *self.by_player.get(&player)?;
        let bots_come_at = self.queues.get(&format)?.bots_come_at;
        Some(Waiting::Fighters {
            missing: self.missing(format),
            bots_in_seconds: bots_come_at.map(|at| at.seconds_since(now)),
        })
    }

    pub(crate) fn next_deadline(&self) -> Option<Moment> {
        self.queues.values().filter_map(|queue| queue.bots_come_at).min()
    }

    /// The formats whose bots are due.
    pub(crate) fn due(&self, now: Moment) -> Vec<BoutFormat> {
        let is_due = |queue: &BoutQueue| queue.bots_come_at.is_some_and(|at| at <= now);
        self.queues.iter().filter(|(_, queue)| is_due(queue)).map(|(&format, _)| format).collect()
    }

    pub(crate) fn add(&mut self, player: PlayerId, kind: Kind, format: BoutFormat, now: Moment) {
        let bots_come_at = format.bots.is_none().then(|| now + GATHERING);
        let queue =
            self.queues.entry(format).or_insert(BoutQueue { fighters: vec![], bots_come_at });
        queue.fighters.push((player, kind));
        self.by_player.insert(player, format);
    }

    /// Returns the format that the player was waiting for.
    pub(crate) fn remove(&mut self, player: PlayerId) -> Option<BoutFormat> {
        let format = self.by_player.remove(&player)?;
        let fighters = &mut self.queues.get_mut(&format)?.fighters;
        fighters.retain(|&(other, _)| other != player);
        if fighters.is_empty() {
            self.queues.remove(&format);
        }
        Some(format)
    }
}
