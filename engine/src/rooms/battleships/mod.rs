//! A Battleships match: a series of games between two seats.

mod decide;
mod series;
mod tell;

use std::{num::NonZeroU16, time::Duration};

use portside_protocol::{
    Event,
    battleships::{
        Due, GameId, {self as wire},
    },
    hall::{self, GameState, OpenGame},
};
use portside_rules::{
    Bytes32,
    battleships::{
        Abort, Chart, Ending, Fleet, Game, Level, Placement, Reveal, Ruleset, Side, Square,
    },
    tournament::Outcome,
};
use serde::{Deserialize, Serialize};

pub use self::series::Series;
use super::{
    countdown::Countdown,
    room::{Command, Deadline, DecideContext, Decided, Decision, Room, Viewer},
    summary::{MatchSummary, Summary},
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::{DAY, Moment},
    },
    fault::Fault,
    job::Computation,
    store::{FinishedGame, Write, format},
    transaction::{Effect, TellStanding},
};

/// Placing gets this many turns' worth of time.
pub const PLACING_TURNS: u32 = 3;
const IDLE_TIMEOUT_WHILE_RUNNING: Duration = DAY.saturating_mul(30);
/// How long a finished game waits for a rematch.
const IDLE_TIMEOUT_WHEN_OVER: Duration = Duration::from_secs(60 * 60);

/// Time for a person to see how one game of a series ended.
const SERIES_BREAK: Duration = Duration::from_secs(5);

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

/// A built-in bot. Each has a row of its own, which also keeps its name from being claimed.
pub fn built_in_bot(level: Level) -> Player {
    let name = format!("{level}-bot").parse().expect("a level is one word");
    Player { id: PlayerId(1 + level as i64), name, bot: true }
}

pub fn is_built_in_bot(player: &Player) -> bool {
    Level::ALL.into_iter().any(|level| built_in_bot(level).id == player.id)
}

impl Match {
    fn game_id(&self) -> GameId {
        GameId { room: self.id.0 as u64, number: self.opening.earlier_games + 1 }
    }

    fn is_private(&self) -> bool {
        matches!(self.opening.access, Access::Private | Access::Tournament)
    }

    /// What an ending means to a tournament. Whoever has not placed their fleet has not come.
    fn outcome(&self, ending: Ending) -> Outcome {
        match (ending.winner(), Side::BOTH.map(|side| self.is_ready(side))) {
            (Some(winner), _) => Outcome::Won(winner),
            (None, [true, false]) => Outcome::Walkover(Side::A),
            (None, [false, true]) => Outcome::Walkover(Side::B),
            (None, _) => Outcome::NoShow,
        }
    }

    /// People and bots are rated apart, so a game between the two counts for neither.
    fn is_rated(&self) -> bool {
        let Opening { players, rules, clock_seconds, access, .. } = &self.opening;
        *access == Access::Public
            && players[Side::A].bot == players[Side::B].bot
            && clock_seconds.is_some()
            && rules.is_preset()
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
        (self.opening.clone(), facts)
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
        let record = self.snapshot(Some(Side::A), Moment::default()).record()?;
        // A game given up before it started is not worth a line of anyone's history.
        (ending.winner().is_some() || record.fleets.is_some()).then(|| {
            Write::Game(Box::new(FinishedGame {
                id: self.game_id(),
                players: self.opening.players.clone(),
                winner: ending.winner().map(u8::from),
                rated: self.is_rated() && self.is_under_way(),
                is_public: !self.is_private(),
                record: format::encode(&record),
            }))
        })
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
