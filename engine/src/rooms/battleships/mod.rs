//! A Battleships match: a series of games between two seats.

mod decide;
mod facts;
mod result;
mod series;
mod tell;

use std::time::Duration;

use portside_protocol::{
    Event,
    battleships::{self as wire, Due, GameId},
    hall::{self, GameState, OpenGame},
};
use portside_rules::{
    Bytes32,
    battleships::{Abort, Chart, Ending, Game, Level, Reveal, Side},
};

pub use self::{
    facts::{Access, Fact, Opening},
    series::Series,
};
use super::{
    countdown::Countdown,
    room::{Command, Deadline, DecideContext, Decided, Decision, Room, Viewer},
    summary::{MatchSummary, Summary},
};
use crate::{
    common::{
        ids::{Player, RoomId},
        time::{DAY, Moment},
    },
    fault::Fault,
    job::Computation,
    store::Write,
    transaction::{Effect, TellStanding},
};

/// Placing gets this many turns' worth of time.
pub const PLACING_TURNS: u32 = 3;
const IDLE_TIMEOUT_WHILE_RUNNING: Duration = DAY.saturating_mul(30);
/// How long a finished game waits for a rematch.
const IDLE_TIMEOUT_WHEN_OVER: Duration = Duration::from_secs(60 * 60);

/// Time for a person to see how one game of a series ended.
const SERIES_BREAK: Duration = Duration::from_secs(5);

pub struct Match {
    id: RoomId,
    opening: Opening,
    game: Game,
    salts: [Option<Bytes32>; 2],
    ending: Option<Ending>,
    offered: [bool; 2],
    left: [bool; 2],
    parked: [bool; 2],
    became_bot: [bool; 2],
    has_bot_declared: bool,
    is_closed: bool,
    series: Option<Series>,
    countdown: Countdown,
}

impl Match {
    fn game_id(&self) -> GameId {
        GameId { room: self.id.0 as u64, number: self.opening.earlier_games + 1 }
    }

    fn is_private(&self) -> bool {
        matches!(self.opening.access, Access::Private | Access::Tournament)
    }

    /// Whether each side has fired. Until then, nothing changes a rating.
    fn is_under_way(&self) -> bool {
        let has_fired = |side| self.game.turns().any(|turn| turn.side == side);
        Side::BOTH.into_iter().all(has_fired) || self.game.winner().is_some()
    }

    fn state_of(&self, side: Side) -> GameState {
        match (self.ending, self.due()) {
            (Some(Ending::Won { winner, .. }), _) if winner == side => GameState::Won,
            (Some(Ending::Won { .. }), _) => GameState::Lost,
            (Some(Ending::Aborted(_)), _) => GameState::Aborted,
            (None, Some(due)) if due.side == side => GameState::YourTurn,
            (None, None) if !self.is_ready(side) => GameState::YourTurn,
            (None, _) => GameState::TheirTurn,
        }
    }

    /// The level of the built-in bot, if it sits on this side.
    fn bot(&self, side: Side) -> Option<Level> {
        match (self.opening.access, side) {
            (Access::Bot(level), Side::B) => Some(level),
            _ => None,
        }
    }

    /// Whether a side's fleet is fixed.
    fn is_sealed(&self, side: Side) -> bool {
        self.salts[side].is_some()
    }

    /// Whether everyone has been told that a side is ready.
    fn is_ready(&self, side: Side) -> bool {
        self.is_sealed(side) || (side == Side::B && self.has_bot_declared)
    }

    fn next_move(&self) -> u32 {
        self.opening.earlier_moves + u32::from(self.game.turns_played()) + 1
    }

    fn due(&self) -> Option<Due> {
        let (side, shots) = self.game.due().ok().filter(|_| self.ending.is_none())?;
        Some(Due { number: self.next_move(), side, shots: shots as u8 })
    }

    /// A built-in bot agrees to whatever is asked.
    fn is_agreed(&self) -> bool {
        self.offered[Side::A] && (self.offered[Side::B] || self.bot(Side::B).is_some())
    }

    /// Whether a game has been won, and the next of its series is to start by itself.
    fn is_between_games(&self) -> bool {
        self.series.is_some_and(|series| !series.is_decided())
            && self.ending.is_some_and(|ending| ending.winner().is_some())
            && self.left == [false; 2]
    }

    fn is_bot_to_declare(&self) -> bool {
        self.ending.is_none() && self.bot(Side::B).is_some() && !self.is_ready(Side::B)
    }

    /// The time for the present turn, or for placing, if a clock is running.
    fn time_allowed(&self) -> Option<Duration> {
        let turn = Duration::from_secs(
            self.opening.clock_seconds.filter(|_| self.ending.is_none())?.get().into(),
        );
        match self.due() {
            Some(due) => self.bot(due.side).is_none().then_some(turn),
            None => Some(turn * PLACING_TURNS),
        }
    }

    /// Both fleets with their salts, once both are fixed.
    fn sealed_fleets(&self) -> Option<[Reveal; 2]> {
        let seal = |side| {
            Some(Reveal {
                salt: self.salts[side]?,
                ships: self.game.player(side).placements().into_iter().flatten().collect(),
            })
        };
        Some([seal(Side::A)?, seal(Side::B)?])
    }
}

impl Room for Match {
    const KIND: &'static str = "match";
    type Opening = Opening;
    type Fact = Fact;

    fn open(id: RoomId, opening: Opening, now: Moment) -> Result<Self, Fault> {
        let game = Game::new(&opening.rules, opening.first);
        Ok(Self {
            id,
            opening,
            game,
            salts: [None; 2],
            ending: None,
            offered: [false; 2],
            left: [false; 2],
            parked: [false; 2],
            became_bot: [false; 2],
            has_bot_declared: false,
            is_closed: false,
            series: None,
            countdown: Countdown::start(now),
        })
    }

    fn decide(&self, command: Command<'_>, cx: &mut DecideContext<'_>) -> Decided<Self> {
        self.decide_command(command, cx)
    }

    fn apply(&mut self, fact: &Fact, now: Moment) -> Result<(), Fault> {
        self.change(fact, now)
    }

    fn tell(&self, viewer: Viewer, fact: &Fact, now: Moment, say: &mut dyn FnMut(Event)) {
        if let Fact::Parked(side) = *fact {
            say(hall::Event::Parked { name: self.opening.players[side].name.clone() }.into());
        }
        self.events(side_of(viewer), fact, now, &mut |event| say(event.into()));
        if matches!(fact, Fact::Begun | Fact::Ended(Ending::Won { .. })) {
            self.addition_to_view().into_iter().for_each(say);
        }
    }

    fn view(&self, viewer: Viewer, now: Moment) -> Event {
        wire::Event::Snapshot(Box::new(self.snapshot(side_of(viewer), now))).into()
    }

    fn addition_to_view(&self) -> Option<Event> {
        self.series.map(|series| series.event().into())
    }

    fn checkpoint(&self) -> (Opening, Vec<Fact>) {
        (self.opening.clone(), self.facts())
    }

    fn summary(&self) -> Summary {
        let players = self.opening.players.each_ref().map(Player::identity);
        let (rules, turns) = (self.opening.rules.clone(), self.game.turns_played().into());
        Summary::Match(Box::new(MatchSummary {
            game: OpenGame { players, rules, turns },
            id: self.game_id(),
            players: self.opening.players.each_ref().map(|player| player.id),
            states: Side::BOTH.map(|side| self.state_of(side)),
            is_private: self.is_private(),
            has_clock: self.opening.clock_seconds.is_some(),
            has_built_in_bot: self.bot(Side::B).is_some(),
        }))
    }

    fn deadline(&self) -> Option<Deadline> {
        if self.is_agreed()
            || self.is_bot_to_declare()
            || (self.ending.is_none() && self.game.winner().is_some())
        {
            return Some(Deadline::Now);
        }
        if self.is_between_games() {
            // A program would take a pause for the end of the match.
            let has_bot = self.opening.players.iter().any(|player| player.bot);
            return Some(if has_bot {
                Deadline::Now
            } else {
                Deadline::At(self.countdown.after(SERIES_BREAK))
            });
        }
        self.time_allowed().map(|allowed| Deadline::At(self.countdown.deadline(allowed)))
    }

    fn restart_clock(&mut self, now: Moment) {
        self.countdown = Countdown::start(now);
    }

    fn idle_timeout(&self) -> Option<Duration> {
        // A player who has parked the game is still to see how it ended.
        Some(if self.ending.is_none() || self.parked.contains(&true) {
            IDLE_TIMEOUT_WHILE_RUNNING
        } else {
            IDLE_TIMEOUT_WHEN_OVER
        })
    }

    fn is_stored(fact: &Fact) -> bool {
        !matches!(fact, Fact::Warned | Fact::BotDeclaredReady | Fact::Dodged(_))
    }

    fn is_public(fact: &Fact) -> bool {
        matches!(fact, Fact::Fired(..))
    }

    fn result(&self, fact: &Fact) -> Option<Write> {
        let Fact::Ended(ending) = fact else { return None };
        self.finished_game(*ending).map(|game| Write::Game(game.into()))
    }

    fn tell_standing(&self, viewer: Viewer) -> Option<TellStanding> {
        self.ending?.winner()?;
        Some(self.scored(side_of(viewer)))
    }

    fn seats(&self) -> Vec<(u8, Player)> {
        let seated =
            Side::BOTH.into_iter().filter(|&side| !self.left[side] && self.bot(side).is_none());
        seated.map(|side| (side.into(), self.opening.players[side].clone())).collect()
    }

    fn is_parked(&self, seat: u8) -> bool {
        Side::try_from(seat).is_ok_and(|side| self.parked[side])
    }

    fn on_arrival(&self, seat: u8, player: &Player) -> Vec<Fact> {
        let Ok(side) = Side::try_from(seat) else { return Vec::new() };
        let is_new_bot = player.bot && !self.opening.players[side].bot && !self.became_bot[side];
        let resumed = self.parked[side].then_some(Fact::Resumed(side));
        resumed.into_iter().chain(is_new_bot.then_some(Fact::BecameBot(side))).collect()
    }

    /// Withdraws the player's offer, so that no game starts while they are away.
    fn on_absence(&self, seat: u8) -> Vec<Fact> {
        let side = Side::try_from(seat).ok().filter(|&side| self.offered[side]);
        side.map(Fact::Withdrew).into_iter().collect()
    }

    fn effects(&self, fact: &Fact, add: &mut dyn FnMut(Effect)) {
        let player = |side: Side| self.opening.players[side].id;
        let called = match *fact {
            Fact::Dodged(side) => return add(Effect::Dodged(player(side))),
            Fact::Ended(ending) if self.opening.access == Access::Tournament => {
                return add(Effect::Decided(self.id, self.outcome(ending)));
            }
            Fact::Begun if self.opening.clock_seconds.is_some() => {
                return Side::BOTH.into_iter().for_each(|side| add(Effect::Engaged(player(side))));
            }
            // The built-in bot's answer is no news.
            _ if self.parked == [false; 2] || self.bot(Side::B).is_some() => return,
            Fact::Fired(..) | Fact::Readied { .. } => [self.due().map(|due| due.side), None],
            Fact::Ended(_) => Side::BOTH.map(Some),
            _ => return,
        };
        for side in called.into_iter().flatten().filter(|&side| self.parked[side]) {
            add(Effect::Called(player(side), self.id));
        }
    }

    fn bot_turn(&self) -> Option<Computation> {
        let level = self.bot(Side::B)?;
        let Due { number, side, shots } = self.due().filter(|due| due.side == Side::B)?;
        let chart = Chart::of(&self.opening.rules, side, &self.game.turns().collect::<Vec<_>>());
        Some(Decision::computation(
            move |mut rng| level.aim(&chart, shots.into(), &mut rng),
            move |room: &Self, squares, _| room.fire(side, number, squares),
        ))
    }

    fn is_closed(&self) -> bool {
        self.is_closed
            || (self.left[Side::A] && (self.left[Side::B] || self.bot(Side::B).is_some()))
    }
}

fn side_of(viewer: Viewer) -> Option<Side> {
    match viewer {
        Viewer::Seat(seat) => seat.try_into().ok(),
        Viewer::Spectator => None,
    }
}

fn aborted(why: Abort) -> Fact {
    Fact::Ended(Ending::Aborted(why))
}
