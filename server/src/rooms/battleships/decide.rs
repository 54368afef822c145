//! What comes of each command in a match.

use portside_protocol::{Code, Refusal, Request, battleships::Request as Move};
use portside_rules::{
    Bytes32,
    battleships::{
        Abort, Draft, Ending, Fleet, PlaceError, Player, ShotError, Side, Square, Victory,
    },
};

use super::{Fact, Match, aborted, side_of};
use crate::rooms::room::{Command, Scene, Viewer, misplaced};

type Facts = Result<Vec<Fact>, Refusal>;

fn won(winner: Side, by: Victory) -> Fact {
    Fact::Ended(Ending::Won { winner, by })
}

fn not_now<T>(cause: impl std::fmt::Display) -> Result<T, Refusal> {
    Err(Code::WrongPlace.because(cause))
}

impl Match {
    pub(super) fn facts_for(&self, command: Command<'_>, scene: &mut Scene<'_>) -> Facts {
        match command {
            Command::Ask(player, Request::Battleships(request)) => {
                let side = Side::BOTH
                    .into_iter()
                    .find(|&side| self.opening.players[side].id == player.id && !self.left[side]);
                self.play(
                    side.ok_or_else(|| Code::NotYours.because("you are only watching this game"))?,
                    request,
                    scene,
                )
            }
            Command::Ask(_, request) => Err(misplaced(&request)),
            Command::Leave { seat, on_purpose } => side_of(Viewer::Seat(seat))
                .map_or(Ok(vec![]), |side| self.leave(side, on_purpose, scene)),
            Command::Clock => Ok(self.follow_clock(scene)),
            Command::Expire => {
                Ok(vec![if self.ending.is_none() { aborted(Abort::Idle) } else { Fact::Closed }])
            }
            Command::Remove(_) => Ok(vec![]),
        }
    }

    fn play(&self, side: Side, request: Move, scene: &mut Scene<'_>) -> Facts {
        match request {
            Move::Fire { number, squares } => self.fire(side, number, squares),
            Move::Rematch if self.ending.is_none() => {
                not_now("this game is not over; to start it again, ask for a reset")
            }
            Move::Rematch if self.left[side.other()] => {
                not_now(format_args!("{} has left", self.opening.players[side.other()].name))
            }
            Move::Rematch => Ok(self.offer(side)),
            _ if self.ending.is_some() => {
                not_now("the game is over; type rematch for another, or leave")
            }
            Move::Place { ship, at } => self.arrange(side, |draft| {
                let ship = ship.map_or_else(|| draft.unplaced_of_length(at.length()), Ok)?;
                draft.place(ship, at)
            }),
            Move::Random => self.arrange(side, |draft| draft.fill(&mut scene.rng)),
            Move::Clear => self.arrange(side, |draft| {
                *draft = Draft::new(&self.opening.rules);
                Ok(())
            }),
            Move::Ready => {
                self.draft(side)?.finish().map_err(|error| Code::Illegal.because(error))?;
                Ok(vec![Fact::Readied { side, salt: Bytes32::random(&mut scene.rng) }])
            }
            Move::Resign => Ok(vec![won(side.other(), Victory::Resignation)]),
            Move::Claim if self.opening.clock_seconds.is_none() => {
                self.check_absence(side.other(), scene)?;
                not_now("a game with no clock cannot be claimed; wait, or leave to abort it")
            }
            Move::Claim => self
                .check_absence(side.other(), scene)
                .map(|()| vec![won(side, Victory::Abandonment)]),
            Move::Reset => Ok(self.offer(side)),
            _ => not_now("that cannot be done in a game"),
        }
    }

    fn offer(&self, side: Side) -> Vec<Fact> {
        if self.offered[side] { vec![] } else { vec![Fact::Offered(side)] }
    }

    fn draft(&self, side: Side) -> Result<&Draft, Refusal> {
        match self.game.player(side) {
            Player::Placing(draft) => Ok(draft),
            Player::Ready(_) => not_now("you are ready already, and your ships can no longer move"),
        }
    }

    fn arrange(
        &self,
        side: Side,
        change: impl FnOnce(&mut Draft) -> Result<(), PlaceError>,
    ) -> Facts {
        let mut draft = self.draft(side)?.clone();
        change(&mut draft).map_err(|error| Code::Illegal.because(error))?;
        Ok(vec![Fact::Arranged(side, draft.ships().to_vec())])
    }

    fn fire(&self, side: Side, number: u32, squares: Vec<Square>) -> Facts {
        let next = self.next_move();
        if number != next {
            let played = number
                .checked_sub(self.opening.earlier_moves + 1)
                .and_then(|index| self.game.turns().nth(index as usize));
            if played.is_some_and(|turn| turn.side == side && turn.squares() == squares) {
                return Ok(vec![]);
            }
        }
        let verdict = if self.ending.is_some() {
            Err(ShotError::Over)
        } else {
            self.game.check(side, &squares)
        };
        match verdict {
            Err(error @ (ShotError::NotStarted | ShotError::Over)) => not_now(error),
            Err(error @ ShotError::OutOfTurn) => Err(Code::OutOfTurn.because(error)),
            _ if number != next => Err(Code::Stale.because(format_args!(
                "that shot was for move {number}, but this is move {next}; fire again"
            ))),
            Err(error) => Err(Code::Illegal.because(error)),
            Ok(()) => Ok(vec![Fact::Fired(side, squares)]),
        }
    }

    /// Whether `side` has been away long enough for the other to act on it.
    fn check_absence(&self, side: Side, scene: &Scene<'_>) -> Result<(), Refusal> {
        let name = &self.opening.players[side].name;
        match scene.away_for(side.into()).map(|away| scene.config.away().saturating_sub(away)) {
            None => not_now(format_args!("{name} is not away")),
            Some(left) if left.is_zero() => Ok(()),
            Some(left) => not_now(format_args!(
                "{name} has {} more seconds to come back",
                left.as_millis().div_ceil(1000)
            )),
        }
    }

    fn leave(&self, side: Side, on_purpose: bool, scene: &Scene<'_>) -> Facts {
        if self.ending.is_some() {
            return Ok(vec![Fact::Left(side)]);
        }
        let is_deserted = self.check_absence(side.other(), scene).is_ok();
        let may_abort = self.bot(side.other()).is_some()
            || (is_deserted && self.opening.clock_seconds.is_none());
        match (may_abort, on_purpose) {
            (true, true) => Ok(vec![aborted(Abort::Left), Fact::Left(side)]),
            (true, false) => not_now("you are in a running game; resign or leave it first"),
            (false, _) if is_deserted => {
                not_now("you are in a running game; claim the win, or resign, first")
            }
            (false, _) => not_now("you are in a running game; resign first"),
        }
    }

    fn follow_clock(&self, scene: &mut Scene<'_>) -> Vec<Fact> {
        if self.is_agreed() {
            return self
                .ending
                .is_none()
                .then(|| aborted(Abort::Reset))
                .into_iter()
                .chain([Fact::Begun])
                .collect();
        }
        if self.bot_must_place() {
            let ships = Fleet::random(&self.opening.rules, &mut scene.rng)
                .ships()
                .iter()
                .copied()
                .map(Some)
                .collect();
            return vec![
                Fact::Arranged(Side::B, ships),
                Fact::Readied { side: Side::B, salt: Bytes32::random(&mut scene.rng) },
            ];
        }
        vec![match (self.game.winner(), self.due()) {
            (Some(winner), _) => won(winner, Victory::FleetSunk),
            _ if !self.countdown.has_warned() => Fact::Warned,
            (None, Some(due)) => won(due.side.other(), Victory::Time),
            (None, None) => aborted(Abort::Unplaced),
        }]
    }
}
