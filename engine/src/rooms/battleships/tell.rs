//! What each viewer of a match may know. `side` is `None` for a spectator.

use portside_protocol::battleships::{Event, Score, Seat, Stage, View};
use portside_rules::{
    Bytes32,
    battleships::{Reveal, Side},
};

use super::{Fact, Match};
use crate::{
    common::{ids::Player, time::Moment},
    transaction::TellStanding,
};

impl Match {
    pub(super) fn events(
        &self,
        side: Option<Side>,
        fact: &Fact,
        now: Moment,
        say: &mut dyn FnMut(Event),
    ) {
        match *fact {
            Fact::Arranged(owner, ref ships) if Some(owner) == side => {
                say(Event::Arranged { ships: ships.clone() })
            }
            Fact::Arranged(..)
            | Fact::Closed
            | Fact::Parked(_)
            | Fact::Resumed(_)
            | Fact::BecameBot(_)
            | Fact::Series(_)
            | Fact::Dodged(_) => {}
            Fact::BotDeclaredReady => say(Event::Readied { side: Side::B }),
            Fact::Readied { side: Side::B, .. } if self.has_bot_declared => {}
            Fact::Readied { side, .. } => {
                say(Event::Readied { side });
                if let Some((commitments, due)) = self.commitments().zip(self.due()) {
                    say(Event::Started { commitments, due });
                }
            }
            Fact::Fired(..) => {
                if let Some(turn) = self.game.last_turn() {
                    say(Event::Fired { turn, due: self.due() });
                }
            }
            Fact::Offered(side) => say(Event::Offered { side }),
            Fact::Ended(ending) => {
                if let Some(fleets) = side.and_then(|_| self.revealed()) {
                    say(Event::Revealed { fleets });
                }
                say(Event::Ended { ending });
            }
            // No event takes an offer back.
            Fact::Begun | Fact::Withdrew(_) => {
                say(Event::Snapshot(Box::new(self.snapshot(side, now))))
            }
            Fact::Left(side) => say(Event::Left { side }),
            Fact::Warned => {
                let is_late =
                    |side: &Side| self.due().map_or(!self.is_ready(*side), |due| due.side == *side);
                say(Event::Warned {
                    sides: Side::BOTH.into_iter().filter(is_late).collect(),
                    seconds: self.seconds_left(now).unwrap_or(0),
                });
            }
        }
    }

    /// The score with the viewer's own count first, and a player's new rating.
    pub(super) fn scored(&self, side: Option<Side>) -> TellStanding {
        let own = side.unwrap_or(Side::A);
        let order = [own, own.other()];
        let names = order.map(|side| self.opening.players[side].name.clone());
        Box::new(move |standing| {
            let score = Score { names: names.clone(), wins: order.map(|side| standing.wins[side]) };
            let rating = side.zip(standing.ratings).map(|(side, ratings)| ratings[side]);
            Event::Scored { score, rating }.into()
        })
    }

    pub(super) fn snapshot(&self, side: Option<Side>, now: Moment) -> View {
        View {
            game: self.game_id(),
            players: self.opening.players.each_ref().map(Player::identity),
            rules: self.opening.rules.clone(),
            clock_seconds: self.opening.clock_seconds,
            rated: self.is_rated(),
            first: self.opening.first,
            stage: match (self.ending, self.due()) {
                (Some(ending), _) => Stage::Over(ending),
                (None, Some(due)) => Stage::Battle(due),
                (None, None) => {
                    Stage::Placing { ready: Side::BOTH.map(|side| self.is_ready(side)) }
                }
            },
            seconds_left: self.seconds_left(now),
            commitments: self.commitments(),
            turns: self.game.turns().collect(),
            offered: self.offered,
            left: self.left,
            you: side.map(|side| Seat {
                side,
                ships: self.game.player(side).placements(),
                revealed: self.revealed(),
            }),
        }
    }

    fn seconds_left(&self, now: Moment) -> Option<u32> {
        self.time_allowed().map(|allowed| self.countdown.seconds_left(allowed, now))
    }

    fn commitments(&self) -> Option<[Bytes32; 2]> {
        self.sealed_fleets().map(|fleets| fleets.each_ref().map(Reveal::commitment))
    }

    fn revealed(&self) -> Option<Box<[Reveal; 2]>> {
        self.ending.and_then(|_| self.sealed_fleets()).map(Box::new)
    }
}
