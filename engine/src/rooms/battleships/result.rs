//! What the end of a game means for histories, ratings and tournaments.

use portside_rules::{
    battleships::{Ending, Side},
    tournament::Outcome,
};

use super::{Access, Match, Opening};
use crate::{
    common::time::Moment,
    store::{FinishedGame, format},
};

impl Match {
    /// What an ending means to a tournament. Whoever has not placed their fleet has not come.
    pub(super) fn outcome(&self, ending: Ending) -> Outcome {
        match (ending.winner(), Side::BOTH.map(|side| self.is_ready(side))) {
            (Some(winner), _) => Outcome::Won(winner),
            (None, [true, false]) => Outcome::Walkover(Side::A),
            (None, [false, true]) => Outcome::Walkover(Side::B),
            (None, _) => Outcome::NoShow,
        }
    }

    /// People and bots are rated apart, so a game between the two counts for neither.
    pub(super) fn is_rated(&self) -> bool {
        let Opening { players, rules, clock_seconds, access, .. } = &self.opening;
        *access == Access::Public
            && players[Side::A].bot == players[Side::B].bot
            && clock_seconds.is_some()
            && rules.is_preset()
    }

    pub(super) fn finished_game(&self, ending: Ending) -> Option<FinishedGame> {
        let record = self.snapshot(Some(Side::A), Moment::default()).record()?;
        // A game given up before it started is not worth a line of anyone's history.
        (ending.winner().is_some() || record.fleets.is_some()).then(|| FinishedGame {
            id: self.game_id(),
            players: self.opening.players.clone(),
            winner: ending.winner().map(u8::from),
            rated: self.is_rated() && self.is_under_way(),
            is_public: !self.is_private(),
            record: format::encode(&record),
        })
    }
}
