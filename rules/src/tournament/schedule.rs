use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};

use super::{
    Outcome, Pairing, PairingId, Seed, Standing, knockout, round_robin, standings,
    swiss::{Field, Round, Swiss},
};
use crate::battleships::Side;

/// A player who misses this many games is withdrawn, so that nobody else has to wait for them.
const MAX_MISSED: usize = 2;

/// How a tournament finds its winner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Knockout,
    RoundRobin,
    Swiss,
}

/// A tournament that has started.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    format: Format,
    players: u8,
    outcomes: BTreeMap<PairingId, Outcome>,
    withdrawn: BTreeSet<Seed>,
    /// It is stored apart, since the layout above is fixed.
    #[serde(skip)]
    pub additions: Additions,
}

/// What a schedule holds for a Swiss, and for awards. Stored, so its layout is fixed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Additions {
    swiss: Swiss,
    awarded: BTreeSet<PairingId>,
    /// Those who were put out, and did not just leave.
    disqualified: BTreeSet<Seed>,
}

/// Why a player cannot be given a pairing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum AwardError {
    #[error("has had no opponent yet")]
    NoPairing,
    #[error("has withdrawn")]
    Withdrawn,
    #[error("has won their latest pairing already")]
    AlreadyWon,
    #[error("cannot be given their latest pairing, since a later game depends on it")]
    TooLate,
}

/// Too few players, or too many.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a tournament takes 2 to {most} players, and this one has {players}")]
pub struct FieldError {
    players: usize,
    most: usize,
}

impl Format {
    /// How many may play.
    pub fn max_players(self) -> usize {
        if self == Self::Swiss { 250 } else { 64 }
    }
}

impl Schedule {
    /// The most rounds in a Swiss.
    pub const MAX_ROUNDS: u8 = 15;

    /// A schedule in which nothing is decided. A Swiss has enough rounds to leave one player unbeaten,
    /// and three if there are opponents for that many.
    pub fn new(format: Format, players: usize) -> Result<Self, FieldError> {
        let most = format.max_players();
        if !(2..=most).contains(&players) {
            return Err(FieldError { players, most });
        }
        let mut additions = Additions::default();
        if format == Format::Swiss {
            additions.swiss.rounds =
                players.next_power_of_two().ilog2().max(3).min(players as u32 - 1) as u8;
        }
        Ok(Self {
            format,
            players: players as u8,
            outcomes: BTreeMap::new(),
            withdrawn: BTreeSet::new(),
            additions,
        })
    }

    /// Chooses how long a Swiss is.
    pub fn set_rounds(&mut self, rounds: u8) {
        self.additions.swiss.rounds = rounds.clamp(1, Self::MAX_ROUNDS);
    }

    /// For a Swiss, the last round that has been paired, and how many there are to be.
    pub fn progress(&self) -> Option<[u8; 2]> {
        let Swiss { rounds, paired, .. } = &self.additions.swiss;
        (self.format == Format::Swiss).then_some([paired.len() as u8, *rounds])
    }

    /// Those who are to be paired, once a Swiss is ready for its next round.
    pub fn next_field(&self) -> Option<Field> {
        self.field(|player| !self.resting().contains(&player))
    }

    fn field(&self, is_present: impl Fn(Seed) -> bool) -> Option<Field> {
        self.progress()
            .filter(|[round, rounds]| round < rounds && self.undecided().next().is_none())?;
        let takes_part = |player| !self.has_withdrawn(player) && is_present(player);
        Some(Field::of(self.players, &self.pairings(), takes_part)).filter(Field::has_game)
    }

    /// Takes what [`Self::next_field`] was paired into.
    pub fn add_round(&mut self, round: Round) {
        self.additions.swiss.paired.push(round);
    }

    /// Whether a Swiss could go on only if somebody who is sitting out came back.
    pub fn is_stalled(&self) -> bool {
        self.progress().is_some()
            && self.undecided().next().is_none()
            && self.next_field().is_none()
            && !self.is_over()
    }

    /// Makes a Swiss's present round its last.
    pub fn stop(&mut self) {
        self.additions.swiss.rounds = self.additions.swiss.paired.len() as u8;
    }

    /// Whether less than half of a Swiss is over.
    pub fn admits_latecomers(&self) -> bool {
        let is_playing = u8::from(self.undecided().next().is_some());
        self.progress().is_some_and(|[round, rounds]| 2 * (round - is_playing) < rounds)
            && !self.is_over()
    }

    /// They have no points, and are paired in the next round.
    pub fn add_latecomer(&mut self) {
        self.players += 1;
    }

    /// Those who are left out of a Swiss's next round.
    pub fn resting(&self) -> &BTreeSet<Seed> {
        &self.additions.swiss.resting
    }

    /// Has a player of a Swiss sit out, or brings them back, even if they had withdrawn.
    pub fn set_resting(&mut self, player: Seed, is_resting: bool) {
        if is_resting {
            self.additions.swiss.resting.insert(player);
        } else {
            self.additions.swiss.resting.remove(&player);
            self.withdrawn.remove(&player);
            self.additions.disqualified.remove(&player);
        }
    }

    /// Who fires first in a pairing's first game.
    pub fn first(&self, pairing: &Pairing) -> Side {
        if self.format == Format::Swiss { Side::A } else { pairing.first() }
    }

    /// Whether a pairing's result is the organiser's.
    pub fn is_awarded(&self, id: PairingId) -> bool {
        self.additions.awarded.contains(&id)
    }

    /// Gives a player the pairing that they are due to play, or else their latest. Returns it, and any
    /// walkovers that follow.
    pub fn award(
        &mut self,
        player: Seed,
        has_begun: impl Fn(PairingId) -> bool,
    ) -> Result<Vec<Pairing>, AwardError> {
        let before = self.pairings();
        let side_in = |pairing: &Pairing| {
            Some((
                *pairing,
                Side::BOTH
                    .into_iter()
                    .find(|&side| pairing.both().is_some_and(|both| both[side] == player))?,
            ))
        };
        let latest =
            || before.iter().rev().filter(|pairing| pairing.outcome.is_some()).find_map(side_in);
        let (mut pairing, side) =
            self.due().iter().find_map(side_in).or_else(latest).ok_or(AwardError::NoPairing)?;
        if self.has_withdrawn(player) {
            return Err(AwardError::Withdrawn);
        }
        if pairing.outcome.and_then(Outcome::winner) == Some(side) {
            return Err(AwardError::AlreadyWon);
        }
        let mut changed = self.clone();
        changed.outcomes.insert(pairing.id, Outcome::Won(side));
        changed.additions.awarded.insert(pairing.id);
        let is_upset = |(old, new): (&Pairing, Pairing)| {
            old.players != new.players && (has_begun(old.id) || self.outcomes.contains_key(&old.id))
        };
        let is_paired_on = self.progress().is_some_and(|[round, _]| round > pairing.round);
        if is_paired_on || before.iter().zip(changed.pairings()).any(is_upset) {
            return Err(AwardError::TooLate);
        }
        *self = changed;
        pairing.outcome = Some(Outcome::Won(side));
        Ok([vec![pairing], self.give_walkovers()].concat())
    }

    /// How many were drawn.
    pub fn players(&self) -> usize {
        self.players.into()
    }

    /// Every pairing, in the order of their ids and so of their rounds.
    pub fn pairings(&self) -> Vec<Pairing> {
        self.pairings_within(usize::MAX)
    }

    /// It leaves out any of a Swiss that are more than `rounds` old.
    fn pairings_within(&self, rounds: usize) -> Vec<Pairing> {
        let outcome = |id| self.outcomes.get(&id).copied();
        match self.format {
            Format::Knockout => knockout::pairings(self.players, outcome),
            Format::RoundRobin => round_robin::pairings(self.players, outcome),
            Format::Swiss => self.additions.swiss.pairings(rounds, outcome),
        }
    }

    /// The undecided pairings whose players have finished all their earlier ones. Nobody is in two.
    pub fn due(&self) -> Vec<Pairing> {
        let mut is_busy = vec![false; self.players()];
        let mut due = Vec::new();
        for (pairing, players) in self.undecided() {
            if players.iter().all(|player| !is_busy[player.index()]) {
                due.push(pairing);
            }
            for player in players {
                is_busy[player.index()] = true;
            }
        }
        due
    }

    /// Whether every pairing is decided. A Swiss ends early if all who are left have met.
    pub fn is_over(&self) -> bool {
        self.undecided().next().is_none() && self.field(|_| true).is_none()
    }

    /// Those who have withdrawn, or been withdrawn.
    pub fn withdrawn(&self) -> &BTreeSet<Seed> {
        &self.withdrawn
    }

    /// Whether a player is one of them.
    pub fn has_withdrawn(&self, player: Seed) -> bool {
        self.withdrawn.contains(&player)
    }

    /// Every player, the best first.
    pub fn standings(&self) -> Vec<Standing> {
        let mut standings = standings::tally(self.players, &self.pairings(), &self.withdrawn);
        match self.format {
            Format::Knockout => standings::rank_by_rounds(&mut standings, &self.pairings()),
            Format::RoundRobin => standings::rank_by_wins(&mut standings),
            Format::Swiss => {
                standings::rank_by_points(&mut standings);
                standings
                    .sort_by_key(|standing| self.additions.disqualified.contains(&standing.player));
            }
        }
        standings
    }

    /// Decides a pairing, unless it is not due. Returns it, and any walkovers that follow.
    pub fn record(&mut self, id: PairingId, outcome: Outcome) -> Vec<Pairing> {
        let Some(mut pairing) = self.due().into_iter().find(|due| due.id == id) else {
            return Vec::new();
        };
        pairing.outcome = Some(outcome);
        self.outcomes.insert(id, outcome);
        for player in pairing.players.into_iter().flatten() {
            let has_missed = match outcome {
                Outcome::Won(_) => false,
                Outcome::Walkover(side) => pairing.players[side] != Some(player),
                Outcome::NoShow => true,
            };
            if has_missed && self.format == Format::Swiss {
                self.set_resting(player, true);
            } else if has_missed && self.missed(player) >= MAX_MISSED {
                self.withdrawn.insert(player);
            }
        }
        [vec![pairing], self.give_walkovers()].concat()
    }

    /// Ranks a player of a Swiss last, unless it is over. They are to be withdrawn too.
    pub fn disqualify(&mut self, player: Seed) {
        if !self.is_over() {
            self.additions.disqualified.insert(player);
        }
    }

    /// Takes a player out, unless they have played all of their games. Their results stand.
    /// Returns the walkovers that this gives so far.
    pub fn withdraw(&mut self, player: Seed) -> Vec<Pairing> {
        let has_games_left = self.format != Format::RoundRobin
            || self.undecided().any(|(_, both)| both.contains(&player));
        if has_games_left && !self.is_over() {
            self.withdrawn.insert(player);
        }
        self.give_walkovers()
    }

    fn undecided(&self) -> impl Iterator<Item = (Pairing, [Seed; 2])> + use<> {
        // A Swiss pairs a round only once the last is decided.
        let open = self.pairings_within(1).into_iter().filter(|pairing| pairing.outcome.is_none());
        open.filter_map(|pairing| Some((pairing, pairing.both()?)))
    }

    fn missed(&self, player: Seed) -> usize {
        let has_missed = |pairing: &&Pairing| match pairing.outcome {
            Some(Outcome::Walkover(winner)) => pairing.players[winner.other()] == Some(player),
            Some(Outcome::NoShow) => pairing.players.contains(&Some(player)),
            _ => false,
        };
        self.pairings().iter().filter(has_missed).count()
    }

    /// In a knockout, one walkover can lead to another.
    fn give_walkovers(&mut self) -> Vec<Pairing> {
        let mut given = Vec::new();
        loop {
            let before = given.len();
            for (pairing, players) in self.undecided() {
                let outcome = match players.map(|player| self.has_withdrawn(player)) {
                    [false, false] => continue,
                    [false, true] => Outcome::Walkover(Side::A),
                    [true, false] => Outcome::Walkover(Side::B),
                    [true, true] => Outcome::NoShow,
                };
                self.outcomes.insert(pairing.id, outcome);
                given.push(Pairing { outcome: Some(outcome), ..pairing });
            }
            if given.len() == before {
                return given;
            }
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Knockout => "knockout",
            Self::RoundRobin => "round robin",
            Self::Swiss => "Swiss",
        })
    }
}
