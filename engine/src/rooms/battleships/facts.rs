//! What is stored of a match, and what each fact does to it.

use std::num::NonZeroU16;

use portside_rules::{
    Bytes32,
    battleships::{Ending, Fleet, Game, Level, Placement, Ruleset, Side, Square},
};
use serde::{Deserialize, Serialize};

use super::{Match, Series};
use crate::{
    common::{ids::Player, time::Moment},
    fault::Fault,
    rooms::room::Room,
};

/// How the match came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// Rated, if its players and its terms allow that.
    Public,
    Private,
    /// Side B is the built-in bot.
    Bot(Level),
    /// Public, and never rated.
    Casual,
    /// One game, which the members of its tournament may watch.
    Tournament,
}

/// The match, and the game of it that is being played.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pub players: [Player; 2],
    pub rules: Ruleset,
    pub clock_seconds: Option<NonZeroU16>,
    pub access: Access,
    pub first: Side,
    pub earlier_games: u32,
    pub earlier_moves: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Fact {
    Arranged(Side, Vec<Option<Placement>>),
    Readied {
        side: Side,
        salt: Bytes32,
    },
    Fired(Side, Vec<Square>),
    Offered(Side),
    Ended(Ending),
    /// The next game.
    Begun,
    Left(Side),
    Closed,
    Warned,
    /// The built-in bot says that it is ready. Its fleet is dealt once its opponent is too.
    BotDeclaredReady,
    Parked(Side),
    Resumed(Side),
    /// An offer no longer stands.
    Withdrew(Side),
    /// A player has become a bot. It counts from the next game, so that it escapes no loss.
    BecameBot(Side),
    /// This side is to blame that the game ends before it is under way.
    Dodged(Side),
    /// The match is a best-of-N, which stands so.
    Series(Series),
}

impl Match {
    pub(super) fn change(&mut self, fact: &Fact, now: Moment) -> Result<(), Fault> {
        match *fact {
            Fact::Arranged(side, ref ships) => {
                self.game.arrange(side, ships).map_err(Fault::new)?
            }
            Fact::Readied { side, salt } => {
                let ships: Vec<_> =
                    self.game.player(side).placements().into_iter().flatten().collect();
                self.game
                    .launch(side, &Fleet::new(&self.opening.rules, &ships).map_err(Fault::new)?);
                self.salts[side] = Some(salt);
                if self.is_sealed(side.other()) {
                    self.restart_clock(now);
                }
            }
            Fact::Fired(side, ref squares) => {
                self.game.fire(side, squares).map_err(Fault::new)?;
                // The offer lapses, so that the opponent cannot save it up to escape a defeat.
                self.offered[side] = false;
                self.restart_clock(now);
            }
            Fact::Offered(side) => self.offered[side] = true,
            Fact::Ended(ending) => {
                (self.ending, self.offered) = (Some(ending), [false; 2]);
                if let Some((series, winner)) = self.series.as_mut().zip(ending.winner()) {
                    series.add_win(winner);
                    self.restart_clock(now);
                }
            }
            Fact::Series(series) => self.series = Some(series),
            Fact::Begun => {
                self.begin_next_game();
                self.restart_clock(now);
            }
            Fact::Left(side) => (self.left[side], self.offered) = (true, [false; 2]),
            Fact::Parked(side) => self.parked[side] = true,
            Fact::Resumed(side) => self.parked[side] = false,
            Fact::Withdrew(side) => self.offered[side] = false,
            Fact::BecameBot(side) => self.became_bot[side] = true,
            Fact::Dodged(_) => {}
            Fact::Closed => self.is_closed = true,
            Fact::Warned => self.countdown.note_warning(),
            Fact::BotDeclaredReady => self.has_bot_declared = true,
        }
        Ok(())
    }

    fn begin_next_game(&mut self) {
        self.opening.earlier_moves = self.next_move() - 1;
        self.opening.earlier_games += 1;
        self.opening.first = self.opening.first.other();
        self.game = Game::new(&self.opening.rules, self.opening.first);
        (self.salts, self.ending, self.offered) = ([None; 2], None, [false; 2]);
        self.has_bot_declared = false;
        self.series.iter_mut().for_each(Series::begin_game);
        for side in Side::BOTH {
            self.opening.players[side].bot |= std::mem::take(&mut self.became_bot[side]);
        }
    }

    /// The fewest that would make it what it is.
    pub(super) fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for side in Side::BOTH {
            facts.push(Fact::Arranged(side, self.game.player(side).placements()));
            facts.extend(self.salts[side].map(|salt| Fact::Readied { side, salt }));
        }
        facts.extend(self.game.turns().map(|turn| Fact::Fired(turn.side, turn.squares())));
        facts.extend(self.ending.map(Fact::Ended));
        facts.extend(self.series.map(Fact::Series));
        facts.extend(Side::BOTH.into_iter().filter(|&side| self.left[side]).map(Fact::Left));
        facts.extend(Side::BOTH.into_iter().filter(|&side| self.offered[side]).map(Fact::Offered));
        facts.extend(Side::BOTH.into_iter().filter(|&side| self.parked[side]).map(Fact::Parked));
        facts.extend(
            Side::BOTH.into_iter().filter(|&side| self.became_bot[side]).map(Fact::BecameBot),
        );
        facts
    }
}
