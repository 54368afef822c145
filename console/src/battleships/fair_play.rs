//! Fair play: the client's own copy of a game, and the check of the reveal against it.

use portside_protocol::{
    Code, Event as AnyEvent, Reply,
    battleships::{Event, GameId, View},
    hall::{self, MAX_PARKED, Query},
};
use portside_rules::{
    Bytes32,
    battleships::{Placement, Record, RecordError, Ruleset, Side, Turn},
};
use serde::{Deserialize, Serialize};

use super::sentences;
use crate::context::{Context, Step};

/// Copies kept of games that are parked, or whose endings are still to be fetched.
const MAX_UNCHECKED: usize = MAX_PARKED + 10;

/// A game as it was first told. Nothing that the server says later changes any of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct GameLog {
    game: GameId,
    side: Side,
    rules: Ruleset,
    first: Side,
    ships: Vec<Option<Placement>>,
    commitments: [Bytes32; 2],
    turns: Vec<Turn>,
    /// Whether a snapshot has ever disagreed with this copy.
    is_retold: bool,
    /// Whether the ending has been checked and told.
    is_settled: bool,
}

#[derive(Debug, thiserror::Error)]
enum VerifyError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("the server has changed its account of the game")]
    Retold,
    #[error("the fleet revealed as yours is not the one you placed")]
    OwnFleet,
    #[error("the server has no record of the game, so the fleets were never revealed")]
    Vanished,
}

impl GameLog {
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
            is_retold: false,
            is_settled: false,
        })
    }

    fn check(&self, told: &Record) -> Result<(), VerifyError> {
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
            return Err(VerifyError::OwnFleet);
        }
        if own == *told && !self.is_retold { Ok(()) } else { Err(VerifyError::Retold) }
    }
}

/// Stored in the client's home.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FairPlay {
    #[serde(rename = "witness")]
    current: Option<GameLog>,
    /// Games that are parked, or that ended unseen, newest first.
    unchecked: Vec<GameLog>,
}

impl FairPlay {
    /// Adds what is new in `view` to the copy, or starts a copy if the game may be new.
    pub(crate) fn log_game(&mut self, cx: &mut Context, view: &View, may_be_new: bool) {
        // A copy kept by the server would prove nothing against it.
        if cx.is_hosted {
            return;
        }
        match &mut self.current {
            Some(log) if log.game == view.game && !log.is_settled => {
                let unseen = view.turns.iter().skip(log.turns.len());
                let is_retold = !view.turns.starts_with(&log.turns)
                    || view.commitments != Some(log.commitments);
                cx.has_new_memory |= unseen.len() > 0 || is_retold;
                if is_retold && !std::mem::replace(&mut log.is_retold, true) {
                    cx.screen.warn(
                        "This game is not as you last saw it, and will fail verification. \
                         The server may have been restored from a backup.",
                    );
                }
                log.turns.extend(unseen.cloned());
            }
            kept => {
                if let Some(log) = may_be_new.then(|| GameLog::begin(view)).flatten() {
                    *kept = Some(log);
                    cx.has_new_memory = true;
                }
            }
        }
    }

    pub(crate) fn has_settled(&self, game: GameId) -> bool {
        self.current.as_ref().is_some_and(|log| log.game == game && log.is_settled)
    }

    /// Checks the ending of the game in `view`, and says how that went.
    pub(crate) fn settle(&mut self, cx: &mut Context, view: &View, told: &Record) {
        match self.current.as_mut().filter(|log| log.game == view.game) {
            Some(log) => {
                log.is_settled = true;
                cx.has_new_memory = true;
                sentences::tell_verdict(&mut cx.screen, log.check(told));
            }
            // Spectators are not shown the fleets.
            None if view.side().is_none() => {}
            None => match told.verify() {
                Err(cause) => sentences::tell_verdict(&mut cx.screen, Err(cause)),
                Ok(()) if told.commitments.is_some() && cx.is_hosted => cx.screen.good(
                    "Checked by the server: no ship moved, and every result was true. \
                     The installed client checks independently.",
                ),
                Ok(()) if told.commitments.is_some() => cx
                    .screen
                    .warn("This client cannot verify that game: it has no copy of the commitment."),
                Ok(()) => {}
            },
        }
    }

    /// Puts away the copy of a game that the player is no longer in, and takes out that of one
    /// which they have come back to.
    pub(crate) fn change_game_log(&mut self, cx: &mut Context, snapshot: &AnyEvent) {
        let is_on = |log: &mut GameLog| matches!(snapshot, AnyEvent::Battleships(Event::Snapshot(view)) if view.game == log.game);
        let left = self.current.take_if(|log| !log.is_settled && !is_on(log));
        if let Some(resumed) = self.unchecked.extract_if(.., is_on).next() {
            self.current = Some(resumed);
            cx.has_new_memory = true;
        }
        if let Some(log) = left {
            self.unchecked.truncate(MAX_UNCHECKED - 1);
            self.unchecked.insert(0, log);
            cx.has_new_memory = true;
            self.look_for_unseen_endings(cx);
        }
    }

    /// A game that has been put away, and is not parked, has ended unseen.
    pub(crate) fn look_for_unseen_endings(&mut self, cx: &mut Context) {
        if self.unchecked.is_empty() {
            return;
        }
        cx.background.push_back(Step::ask_quietly(
            hall::Request::OwnGames,
            |own: &mut Self, cx, reply| {
                if let Reply::Hall(hall::Reply::OwnGames(seats)) = reply {
                    own.fetch_endings(cx, |game| {
                        !seats.iter().any(|seat| seat.game == game && seat.parked)
                    });
                }
            },
        ));
    }

    fn fetch_endings(&mut self, cx: &mut Context, has_ended: impl Fn(GameId) -> bool) {
        let games = self.unchecked.iter().map(|log| log.game);
        cx.background.extend(games.filter(|&game| has_ended(game)).map(fetch_ending));
    }

    fn check_missed_ending(&mut self, cx: &mut Context, game: GameId, told: Option<&Record>) {
        let unchecked = &mut self.unchecked;
        let Some(log) = unchecked.extract_if(.., |log| log.game == game).next() else {
            return;
        };
        cx.has_new_memory = true;
        cx.screen.line("Your last game ended while you were away.");
        if let Some(told) = told {
            sentences::tell_ending(&mut cx.screen, told);
        }
        let verdict = told.map_or(Err(VerifyError::Vanished), |told| log.check(told));
        sentences::tell_verdict(&mut cx.screen, verdict);
    }
}

fn fetch_ending(game: GameId) -> Step {
    Step::try_ask_with(
        Query::Record { game: Some(game) },
        move |own: &mut FairPlay, cx: &mut Context, answer| {
            match answer {
                Ok(Reply::Hall(hall::Reply::Record { record, .. })) => {
                    own.check_missed_ending(cx, game, Some(&record))
                }
                Err(refusal) if refusal.code != Code::NotFound => cx
                    .screen
                    .warn(format_args!("This client cannot verify your last game yet: {refusal}.")),
                _ => own.check_missed_ending(cx, game, None),
            }
            Ok(Step::Done)
        },
    )
}
