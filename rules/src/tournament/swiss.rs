//! The Swiss system: each round pairs those whose scores are nearest, and who have not met.

use std::collections::BTreeSet;

use mwmatching::Matching;
use serde::{Deserialize, Serialize};

use super::{Outcome, Pairing, PairingId, Seed};
use crate::battleships::Side;

/// The most that two players who are both owed the first shot, or both the second, can cost.
const MAX_CLASH: i32 = 100;
/// The cost of a difference of one point. It outweighs the clashes of a whole round.
const POINT: i32 = 128 * MAX_CLASH;

/// The cost of giving somebody three more first shots than second, or three fewer. It outweighs any
/// difference in points.
const LOPSIDED: i32 = 256 * POINT;

/// What a Swiss knows beyond its results. Stored, so its layout is fixed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Swiss {
    pub(super) rounds: u8,
    pub(super) paired: Vec<Round>,
    /// Those who are left out of the next round.
    pub(super) resting: BTreeSet<Seed>,
}

/// Who meets whom in one round. The first of each two fires first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    games: Vec<[Seed; 2]>,
    byes: Vec<Seed>,
}

/// The players who are to be paired, with all that their pairing depends on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field(Vec<Entrant>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Entrant {
    seed: Seed,
    points: i32,
    /// First shots, less second shots.
    balance: i32,
    /// What their last game added to that.
    last: i32,
    has_had_bye: bool,
    met: Vec<Seed>,
}

impl Swiss {
    /// Those of the last `rounds` that have been paired. A bye is a walkover against nobody.
    pub(super) fn pairings(
        &self,
        rounds: usize,
        outcome: impl Fn(PairingId) -> Option<Outcome>,
    ) -> Vec<Pairing> {
        let (earlier, wanted) = self.paired.split_at(self.paired.len().saturating_sub(rounds));
        let first_id: usize =
            earlier.iter().map(|round| round.games.len() + round.byes.len()).sum();
        let mut pairings = Vec::new();
        for (round, Round { games, byes }) in (earlier.len() as u8 + 1..).zip(wanted) {
            for players in games
                .iter()
                .map(|both| both.map(Some))
                .chain(byes.iter().map(|&one| [Some(one), None]))
            {
                let id = PairingId((first_id + pairings.len()) as u16);
                let outcome = players[1].map_or(Some(Outcome::Walkover(Side::A)), |_| outcome(id));
                pairings.push(Pairing { id, round, players, outcome });
            }
        }
        pairings
    }
}

impl Field {
    pub(super) fn of(players: u8, pairings: &[Pairing], takes_part: impl Fn(Seed) -> bool) -> Self {
        let blank = |seed| Entrant {
            seed,
            points: 0,
            balance: 0,
            last: 0,
            has_had_bye: false,
            met: Vec::new(),
        };
        let mut all: Vec<_> = (0..players).map(Seed).map(blank).collect();
        for (pairing, side) in
            pairings.iter().flat_map(|pairing| Side::BOTH.map(|side| (pairing, side)))
        {
            let Some(seed) = pairing.players[side] else { continue };
            let (entrant, opponent) = (&mut all[seed.index()], pairing.players[side.other()]);
            entrant.points += i32::from(pairing.outcome.and_then(Outcome::winner) == Some(side));
            entrant.has_had_bye |= opponent.is_none();
            entrant.met.extend(opponent);
            if let Some(Outcome::Won(_)) = pairing.outcome {
                entrant.last = if side == Side::A { 1 } else { -1 };
                entrant.balance += entrant.last;
            }
        }
        all.retain(|entrant| takes_part(entrant.seed));
        Self(all)
    }

    /// Each two who have not met, by their places in the field.
    fn strangers(&self) -> impl Iterator<Item = (usize, usize)> {
        let twos = (0..self.0.len()).flat_map(|a| (a + 1..self.0.len()).map(move |b| (a, b)));
        twos.filter(|&(a, b)| !self.0[a].met.contains(&self.0[b].seed))
    }

    pub(super) fn has_game(&self) -> bool {
        self.strangers().next().is_some()
    }

    /// Pairs as many as can be, with the least sum of squared differences in score that keeps everybody's
    /// first shots within two of even. Among such pairings, it takes the one that best evens them out.
    pub fn pair(&self) -> Round {
        let Self(entrants) = self;
        let mut costs: Vec<_> = self
            .strangers()
            .map(|(a, b)| (a, b, entrants[a].cost_of_meeting(&entrants[b])))
            .collect();
        // The bye is one more player, who has a point less than the last.
        let (bye, least) =
            (entrants.len(), entrants.iter().map(|one| one.points).min().unwrap_or(0));
        let may_have_bye =
            entrants.iter().enumerate().filter(|(_, one)| bye % 2 == 1 && !one.has_had_bye);
        costs
            .extend(may_have_bye.map(|(a, one)| (a, bye, POINT * (one.points - least + 1).pow(2))));

        let dearest = costs.iter().map(|&(.., cost)| cost).max().unwrap_or(0);
        let edges =
            costs.into_iter().map(|(a, b, cost)| (a, b, 2 * (dearest + 1 - cost))).collect();
        let mates = Matching::new(edges).max_cardinality().solve();
        let mut round = Round::default();
        for (a, one) in entrants.iter().enumerate() {
            match mates.get(a).and_then(|&b| Some((b, entrants.get(b)?))) {
                Some((b, other)) if a < b => round.games.push(one.in_firing_order(other)),
                // Late in a small field, there may be several who have met all the others that are left.
                None if !one.has_had_bye => round.byes.push(one.seed),
                _ => {}
            }
        }
        round
    }
}

impl Entrant {
    fn cost_of_meeting(&self, other: &Self) -> i32 {
        let clash = (self.balance * other.balance).max(0).pow(2);
        let is_lopsided = clash > 0 && self.balance.abs().min(other.balance.abs()) >= 2;
        POINT * (self.points - other.points).pow(2)
            + clash.min(MAX_CLASH)
            + LOPSIDED * i32::from(is_lopsided)
    }

    fn in_firing_order(&self, other: &Self) -> [Seed; 2] {
        let is_first = (self.balance, self.last) <= (other.balance, other.last);
        if is_first { [self.seed, other.seed] } else { [other.seed, self.seed] }
    }
}
