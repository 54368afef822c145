//! Fair play: the client's own copy of a game, and the check of the reveal against it.

use portside_protocol::{
    Event as AnyEvent, Reply,
    battleships::{Event, GameId, View},
    hall::{self, Query},
};
use portside_rules::{
    Bytes32,
    battleships::{Placement, Record, RecordError, Ruleset, Side, Turn},
};
use serde::{Deserialize, Serialize};

use super::sentences;
use crate::console::{Console, Step};

/// A game as it was first told. Nothing that the server says later changes any of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Witness {
    game: GameId,
    side: Side,
    rules: Ruleset,
    first: Side,
    ships: Vec<Option<Placement>>,
    commitments: [Bytes32; 2],
    turns: Vec<Turn>,
    /// Whether the ending has been checked and told.
    is_settled: bool,
}

#[derive(Debug, thiserror::Error)]
enum Foul {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("the server has changed its account of the game")]
    Retold,
    #[error("the fleet revealed as yours is not the one you placed")]
    OwnFleet,
}

impl Witness {
    /// A commitment proves something only if it came before the player's first shot.
    fn begin(view: &View) -> Option<Self> {
        let you = view.you.as_ref()?;
        let is_in_time =
            view.ending().is_none() && view.turns.iter().all(|turn| turn.side != you.side);
        let commitments = view.commitments.filter(|_| is_in_time)?;
        let (rules, ships) = (view.rules.clone(), you.ships.clone());
        Some(Self {
            game: view.game,
            side: you.side,
            rules,
            first: view.first,
            ships,
            commitments,
            turns: view.turns.clone(),
            is_settled: false,
        })
    }

    fn check(&self, told: &Record) -> Result<(), Foul> {
        let unseen = told.turns.iter().skip(self.turns.len());
        let turns = self.turns.iter().chain(unseen).cloned().collect();
        let own = Record {
            rules: self.rules.clone(),
            first: self.first,
            commitments: Some(self.commitments),
            turns,
            ..told.clone()
        };
        own.verify()?;
        if !told.fleets.iter().all(|fleets| {
            fleets[self.side].ships.iter().copied().map(Some).eq(self.ships.iter().copied())
        }) {
            return Err(Foul::OwnFleet);
        }
        if own == *told { Ok(()) } else { Err(Foul::Retold) }
    }
}

impl Console {
    /// Adds what is new in `view` to the copy, or starts a copy if the game may be new.
    pub(super) fn witness(&mut self, view: &View, may_be_new: bool) {
        match &mut self.memory.witness {
            Some(witness) if witness.game == view.game && !witness.is_settled => {
                let unseen = view.turns.iter().skip(witness.turns.len());
                self.has_new_memory |= unseen.len() > 0;
                witness.turns.extend(unseen.cloned());
            }
            kept => {
                if let Some(witness) = may_be_new.then(|| Witness::begin(view)).flatten() {
                    *kept = Some(witness);
                    self.has_new_memory = true;
                }
            }
        }
    }

    pub(super) fn has_settled(&self, game: GameId) -> bool {
        self.memory
            .witness
            .as_ref()
            .is_some_and(|witness| witness.game == game && witness.is_settled)
    }

    /// Checks an ending against the copy, and says how that went.
    pub(super) fn settle(&mut self, game: GameId, told: &Record) {
        match self.memory.witness.as_mut().filter(|witness| witness.game == game) {
            Some(witness) => {
                witness.is_settled = true;
                self.has_new_memory = true;
                sentences::tell_verdict(&mut self.screen, witness.check(told));
            }
            None if told.commitments.is_some() => self
                .screen
                .warn("This client cannot verify that game: it has no copy of the commitment."),
            None => {}
        }
    }

    /// If a witnessed game ended while the player was away, fetches its ending to check it.
    pub(in crate::console) fn look_for_missed_ending(&mut self, snapshot: &AnyEvent) {
        let is_on = |game| matches!(snapshot, AnyEvent::Battleships(Event::Snapshot(view)) if view.game == game);
        let Some(witness) =
            self.memory.witness.take_if(|witness| !witness.is_settled && !is_on(witness.game))
        else {
            return;
        };
        self.has_new_memory = true;
        let query = Query::Record { game: Some(witness.game) };
        self.errands.push_back(Step::Ask(
            query.into(),
            Box::new(move |console, answer| {
                if let Ok(Reply::Hall(hall::Reply::Record { record, .. })) = answer {
                    console.screen.line("Your last game ended while you were away.");
                    sentences::tell_ending(&mut console.screen, &record);
                    sentences::tell_verdict(&mut console.screen, witness.check(&record));
                } else {
                    console.screen.warn(
                        "This client cannot verify your last game: the server has no record of it.",
                    );
                }
                Ok(Step::Done)
            }),
        ));
    }
}
