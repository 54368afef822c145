//! What comes of each command in a match.

use std::time::Duration;

use portside_protocol::{Code, Refusal, Request, battleships::Request as Move};
use portside_rules::{
    Bytes32,
    battleships::{
        Abort, Draft, Ending, PlaceError, Player, Ruleset, ShotError, Side, Square, Victory,
    },
};
use rand::Rng;

use super::{Access, Fact, Match, aborted, side_of};
use crate::{
    common::ids,
    rooms::{
        refusals::{misplaced, wrong_place},
        room::{Command, DecideContext, Decided, Decision, Leaving, Viewer},
    },
};

/// How long an opponent may take, before it is their fault that a stranger gives up on them.
const SLOW_OPPONENT_AFTER: Duration = Duration::from_secs(45);

fn won(winner: Side, by: Victory) -> Fact {
    Fact::Ended(Ending::Won { winner, by })
}

fn readied(side: Side, cx: &mut DecideContext<'_>) -> Fact {
    Fact::Readied { side, salt: Bytes32::random(&mut cx.rng) }
}

fn illegal(error: PlaceError) -> Refusal {
    Code::Illegal.because(error)
}

impl Match {
    pub(super) fn decide_command(
        &self,
        command: Command<'_>,
        cx: &mut DecideContext<'_>,
    ) -> Decided<Self> {
        match command {
            Command::Ask { player, request: Request::Battleships(request), .. } => {
                self.play(self.side_of_player(player)?, request, cx)
            }
            Command::Ask { request, .. } => Err(misplaced(&request)),
            Command::Leave { seat, how } => match side_of(Viewer::Seat(seat)) {
                Some(side) => self.leave(side, how, cx),
                None => Decision::facts([]),
            },
            Command::Clock => Decision::facts(self.follow_clock()),
            Command::Expire if self.ending.is_none() => Decision::facts([aborted(Abort::Idle)]),
            Command::Expire => Decision::facts([Fact::Closed]),
            Command::Remove(_)
            | Command::Purge(_)
            | Command::Share { .. }
            | Command::SetPrivate { .. } => Decision::facts([]),
        }
    }

    fn side_of_player(&self, player: &ids::Player) -> Result<Side, Refusal> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.opening.players[side].id == player.id && !self.left[side])
            .ok_or_else(|| Code::NotYours.because("you are only watching this game"))
    }

    fn play(&self, side: Side, request: Move, cx: &mut DecideContext<'_>) -> Decided<Self> {
        match request {
            Move::Fire { number, squares } => self.fire(side, number, squares),
            Move::Rematch | Move::Reset if self.opening.access == Access::Tournament => {
                wrong_place("a tournament's game is played only once")
            }
            Move::Rematch if self.ending.is_none() => {
                wrong_place("this game is not over; to start it again, ask for a reset")
            }
            Move::Rematch if self.left[side.other()] => {
                wrong_place(format_args!("{} has left", self.opening.players[side.other()].name))
            }
            Move::Rematch => self.offer(side, cx),
            request => {
                self.check_running()?;
                self.play_in_running_game(side, request, cx)
            }
        }
    }

    fn play_in_running_game(
        &self,
        side: Side,
        request: Move,
        cx: &mut DecideContext<'_>,
    ) -> Decided<Self> {
        match request {
            Move::Place { ship, at } => {
                let mut draft = self.draft(side)?.clone();
                let ship = ship.map_or_else(|| draft.unplaced_of_length(at.length()), Ok);
                ship.and_then(|ship| draft.place(ship, at)).map_err(illegal)?;
                self.arrange(side, &draft)
            }
            Move::Random => {
                let mut draft = self.draft(side)?.clone();
                self.deal(
                    cx,
                    move |mut rng| draft.fill(&mut rng).map(|()| draft),
                    move |room, dealt, _| room.arrange(side, &dealt.map_err(illegal)?),
                )
            }
            Move::Clear => self.arrange(side, &Draft::new(&self.opening.rules)),
            Move::Ready => self.ready(side, cx),
            Move::Resign => {
                let blame = self.blame_for_quitting(side, cx);
                Decision::facts(blame.into_iter().chain([won(side.other(), Victory::Resignation)]))
            }
            Move::Claim if self.opening.clock_seconds.is_none() => wrong_place(
                "a game with no clock cannot be claimed; once your opponent has been away a while, leave aborts it",
            ),
            Move::Claim => {
                self.check_absence(side.other(), cx)?;
                let blame = self.dodge(side.other());
                Decision::facts(blame.into_iter().chain([won(side, Victory::Abandonment)]))
            }
            Move::Reset => self.offer(side, cx),
            _ => wrong_place("that cannot be done in a game"),
        }
    }

    fn check_running(&self) -> Result<(), Refusal> {
        match self.ending {
            Some(_) => wrong_place("the game is over; type rematch for another, or leave"),
            None => Ok(()),
        }
    }

    fn offer(&self, side: Side, cx: &DecideContext<'_>) -> Decided<Self> {
        let other = side.other();
        let has_lapsed = self.offered[other] && cx.offer_has_lapsed(other.into());
        let lapsed = has_lapsed.then_some(Fact::Withdrew(other));
        Decision::facts(
            lapsed.into_iter().chain((!self.offered[side]).then_some(Fact::Offered(side))),
        )
    }

    /// Blames `side`, if a public match ends in its first game before that is under way.
    fn dodge(&self, side: Side) -> Option<Fact> {
        let is_first = self.opening.access == Access::Public && self.opening.earlier_games == 0;
        (is_first && !self.is_under_way()).then_some(Fact::Dodged(side))
    }

    /// One who quits is not to blame if the opponent is away, or has let them wait.
    fn blame_for_quitting(&self, side: Side, cx: &DecideContext<'_>) -> Option<Fact> {
        let other = side.other();
        if cx.away_for(other.into()).is_some() {
            return self.dodge(other);
        }
        let is_other_late = match self.due() {
            Some(due) => due.side == other,
            None => self.is_ready(side) && !self.is_ready(other),
        };
        match is_other_late {
            // Not yet, or a quick placer could have a slow one penalised by leaving at once.
            true if self.countdown.elapsed(cx.now) < SLOW_OPPONENT_AFTER => None,
            true => self.dodge(other),
            false => self.dodge(side),
        }
    }

    /// The ships of a side that may still move them.
    fn draft(&self, side: Side) -> Result<&Draft, Refusal> {
        self.check_running()?;
        match self.game.player(side) {
            Player::Placing(draft) => Ok(draft),
            Player::Ready(_) => {
                wrong_place("you are ready already, and your ships can no longer move")
            }
        }
    }

    fn arrange(&self, side: Side, draft: &Draft) -> Decided<Self> {
        self.draft(side)?;
        Decision::facts([Fact::Arranged(side, draft.ships().to_vec())])
    }

    /// Finding room for ships takes microseconds on the classic board. On any other it may
    /// take a search, and so is a job.
    fn deal<T: Send + 'static>(
        &self,
        cx: &mut DecideContext<'_>,
        work: impl FnOnce(&mut dyn Rng) -> T + Send + 'static,
        then: impl FnOnce(&Self, T, &mut DecideContext<'_>) -> Decided<Self> + Send + 'static,
    ) -> Decided<Self> {
        let (rules, classic) = (&self.opening.rules, Ruleset::default());
        if rules.size() == classic.size() && rules.lengths() == classic.lengths() {
            let dealt = work(cx.rng);
            return then(self, dealt, cx);
        }
        Decision::compute(work, then)
    }

    /// A built-in bot's fleet is dealt only now, when it is certain to be needed.
    fn ready(&self, side: Side, cx: &mut DecideContext<'_>) -> Decided<Self> {
        self.draft(side)?.finish().map_err(illegal)?;
        let other = side.other();
        let Some(level) = self.bot(other).filter(|_| !self.is_sealed(other)) else {
            return Decision::facts([readied(side, cx)]);
        };
        let rules = self.opening.rules.clone();
        self.deal(
            cx,
            move |mut rng| level.fleet(&rules, &mut rng),
            move |room, fleet, cx| {
                room.draft(side)?.finish().map_err(illegal)?;
                let ships = fleet.ships().iter().copied().map(Some).collect();
                Decision::facts([
                    Fact::Arranged(other, ships),
                    readied(other, cx),
                    readied(side, cx),
                ])
            },
        )
    }

    pub(super) fn fire(&self, side: Side, number: u32, squares: Vec<Square>) -> Decided<Self> {
        let next = self.next_move();
        if number != next {
            let played = number
                .checked_sub(self.opening.earlier_moves + 1)
                .and_then(|index| self.game.turns().nth(index as usize));
            if played.is_some_and(|turn| turn.side == side && turn.squares() == squares) {
                return Decision::facts([]);
            }
        }
        let verdict = if self.ending.is_some() {
            Err(ShotError::Over)
        } else {
            self.game.check(side, &squares)
        };
        match verdict {
            Err(error @ (ShotError::NotStarted | ShotError::Over)) => wrong_place(error),
            Err(error @ ShotError::OutOfTurn) => Err(Code::OutOfTurn.because(error)),
            _ if number != next => Err(Code::Stale.because(format_args!(
                "that shot was for move {number}, but this is move {next}; fire again"
            ))),
            Err(error) => Err(Code::Illegal.because(error)),
            Ok(()) => Decision::facts([Fact::Fired(side, squares)]),
        }
    }

    /// Whether `side` has been away long enough for the other to act on it.
    fn check_absence(&self, side: Side, cx: &DecideContext<'_>) -> Result<(), Refusal> {
        let name = &self.opening.players[side].name;
        match cx.away_for(side.into()).map(|away| cx.config.away.saturating_sub(away)) {
            None => wrong_place(format_args!("{name} is not away")),
            Some(left) if left.is_zero() => Ok(()),
            Some(left) => wrong_place(format_args!(
                "{name} has {} more seconds to come back",
                left.as_millis().div_ceil(1000)
            )),
        }
    }

    fn leave(&self, side: Side, how: Leaving, cx: &DecideContext<'_>) -> Decided<Self> {
        if self.is_between_games() && how == Leaving::Parking {
            return match self.opening.clock_seconds {
                None => Decision::facts([Fact::Parked(side)]),
                Some(_) => {
                    wrong_place("the next game of your series is about to start; leave it first")
                }
            };
        }
        if self.ending.is_some() {
            return Decision::facts([Fact::Left(side)]);
        }
        let (other, has_clock) = (side.other(), self.opening.clock_seconds.is_some());
        let absence = self.check_absence(other, cx);
        let is_unstarted = self.opening.access == Access::Public && !self.is_under_way();
        let may_abort =
            self.bot(other).is_some() || is_unstarted || (absence.is_ok() && !has_clock);
        match (how, absence) {
            (Leaving::Parking, _) if !has_clock => {
                let withdrawn = self.offered[side].then_some(Fact::Withdrew(side));
                Decision::facts(withdrawn.into_iter().chain([Fact::Parked(side)]))
            }
            (Leaving::OnPurpose, _) if may_abort => {
                let blame = self.blame_for_quitting(side, cx);
                Decision::facts(blame.into_iter().chain([aborted(Abort::Left), Fact::Left(side)]))
            }
            _ if may_abort => wrong_place("you are in a running game; resign or leave it first"),
            (_, Ok(())) => {
                wrong_place("you are in a running game; claim the win, or resign, first")
            }
            (_, Err(soon)) if !has_clock && cx.away_for(other.into()).is_some() => {
                wrong_place(format_args!("{soon}, and then leave aborts the game"))
            }
            _ if !has_clock => wrong_place("you are in a running game; resign first, or park it"),
            _ => wrong_place("you are in a running game; resign first"),
        }
    }

    fn follow_clock(&self) -> Vec<Fact> {
        if self.is_agreed() || self.is_between_games() {
            let abort = self.ending.is_none().then(|| aborted(Abort::Reset));
            return abort.into_iter().chain([Fact::Begun]).collect();
        }
        let (late, ending) = match (self.game.winner(), self.due()) {
            _ if self.is_bot_to_declare() => return vec![Fact::BotDeclaredReady],
            (Some(winner), _) => return vec![won(winner, Victory::FleetSunk)],
            _ if !self.countdown.has_warned() => return vec![Fact::Warned],
            (None, Some(due)) => (vec![due.side], won(due.side.other(), Victory::Time)),
            (None, None) => {
                let unready = Side::BOTH.into_iter().filter(|&side| !self.is_ready(side));
                (unready.collect(), aborted(Abort::Unplaced))
            }
        };
        late.into_iter().filter_map(|side| self.dodge(side)).chain([ending]).collect()
    }
}
