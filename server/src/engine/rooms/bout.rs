//! The bout of protocol version 1: seats, a turn clock and bots around [`Bout`].

use std::time::Duration;

use portside_protocol::{
    Code, Event, Refusal, Request,
    combat::{self as wire, BoutEvent, BoutView, Fighter},
};
use portside_rules::combat::{Bout, BoutError, CharacterId, Line, Order, Profile};
use serde::{Deserialize, Serialize};

use super::{
    countdown::Countdown,
    refusals::misplaced,
    room::{Command, Deadline, DecideContext, Decided, Decision, Leaving, Room, Viewer},
    summary::Summary,
};
use crate::{
    common::{
        ids::{Player, RoomId},
        time::Moment,
    },
    engine::fault::Fault,
    store::Write,
};

const TURN: Duration = Duration::from_secs(30);
/// Turns in a row that the clock plays for someone, before it takes them out instead.
const FORGIVEN_TURNS: u8 = 1;
const IDLE_TIMEOUT_WHEN_OVER: Duration = Duration::from_secs(10 * 60);

/// A fighter, and the person behind it unless it is a bot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entrant {
    pub(crate) player: Option<Player>,
    pub(crate) profile: Profile,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Fact {
    Acted { order: Order<CharacterId>, timed_out: bool },
    Withdrew { who: CharacterId, timed_out: bool },
    Left(CharacterId),
    Closed,
    Warned,
}

pub(crate) struct BoutRoom {
    entrants: Vec<Entrant>,
    bout: Bout,
    /// Short, as the rounds are limited, so it serves as the checkpoint.
    facts: Vec<Fact>,
    last_line: Option<Line<CharacterId>>,
    missed_turns: Vec<u8>,
    countdown: Countdown,
}

impl BoutRoom {
    fn player(&self, id: CharacterId) -> Option<&Player> {
        self.entrants[id.index()].player.as_ref()
    }

    /// The people who have not left.
    fn people(&self) -> impl Iterator<Item = (CharacterId, &Player)> {
        let has_left =
            |id| self.facts.iter().any(|fact| matches!(fact, Fact::Left(left) if *left == id));
        self.bout
            .roster()
            .iter()
            .filter(move |&(id, _)| !has_left(id))
            .filter_map(|(id, _)| Some((id, self.player(id)?)))
    }

    fn is_fighting(&self, id: CharacterId) -> bool {
        self.bout.winner().is_none() && self.bout.is_standing(id)
    }

    fn answer(&self, me: CharacterId, request: wire::Request) -> Result<Fact, Refusal> {
        match request {
            wire::Request::Act { orders } => {
                let [order] = &orders[..] else {
                    return Err(Code::Illegal.because("a turn in a bout is one order"));
                };
                let order = order
                    .try_map(|name| self.bout.roster().find(name.as_str()))
                    .map_err(|error| Code::NotFound.because(error))?;
                if order.actor != me {
                    return Err(Code::NotYours.because("you command only your own fighter"));
                }
                self.bout.check(order).map(|()| Fact::Acted { order, timed_out: false }).map_err(
                    |error| match error {
                        BoutError::OutOfTurn => Code::OutOfTurn.because(error),
                        BoutError::Over => Code::WrongPlace.because(error),
                        _ => Code::Illegal.because(error),
                    },
                )
            }
            wire::Request::Resign if self.is_fighting(me) => {
                Ok(Fact::Withdrew { who: me, timed_out: false })
            }
            wire::Request::Resign => {
                Err(Code::WrongPlace.because("you are no longer fighting; type leave"))
            }
            _ => Err(Code::WrongPlace.because("that works in an arena, not in a bout")),
        }
    }

    fn leave(&self, me: CharacterId, how: Leaving) -> Decided<Self> {
        if !self.is_fighting(me) {
            return Decision::facts([Fact::Left(me)]);
        }
        let others_fight = self.people().any(|(other, _)| other != me && self.is_fighting(other));
        if how != Leaving::OnPurpose || others_fight {
            return Err(Code::WrongPlace.because("you are in a running bout; resign first"));
        }
        Decision::facts([Fact::Withdrew { who: me, timed_out: false }, Fact::Left(me)])
    }

    fn follow_clock(&self, cx: &mut DecideContext<'_>) -> Option<Fact> {
        let order = self.bout.advise(&mut cx.rng)?;
        Some(match self.player(order.actor) {
            None => Fact::Acted { order, timed_out: false },
            Some(_) if !self.countdown.has_warned() => Fact::Warned,
            Some(_) if self.missed_turns[order.actor.index()] < FORGIVEN_TURNS => {
                Fact::Acted { order, timed_out: true }
            }
            Some(_) => Fact::Withdrew { who: order.actor, timed_out: true },
        })
    }

    fn snapshot(&self) -> Box<BoutView> {
        let roster = self.bout.roster();
        let name = |id| roster.name(id).clone();
        let withdrawn = roster
            .iter()
            .filter(|&(id, character)| character.is_alive() && !self.bout.is_standing(id));
        Box::new(BoutView {
            fighters: roster
                .iter()
                .map(|(id, character)| {
                    Fighter::new(character, self.player(id).map(|player| player.name.clone()))
                })
                .collect(),
            withdrawn: withdrawn.map(|(id, _)| name(id)).collect(),
            round: self.bout.round(),
            rounds: Bout::ROUNDS,
            loot: self.bout.loot(),
            clock_seconds: TURN.as_secs() as u32,
            to_move: self.bout.to_move().map(name),
            winner: self.bout.winner().map(|(id, how)| (name(id), how)),
        })
    }
}

impl Room for BoutRoom {
    const KIND: &'static str = "bout";
    type Opening = Vec<Entrant>;
    type Fact = Fact;

    fn open(_: RoomId, entrants: Vec<Entrant>, now: Moment) -> Result<Self, Fault> {
        let bout = Bout::new(entrants.iter().map(|entrant| entrant.profile.clone()))
            .map_err(Fault::new)?;
        Ok(Self {
            missed_turns: vec![0; entrants.len()],
            entrants,
            bout,
            facts: Vec::new(),
            last_line: None,
            countdown: Countdown::start(now),
        })
    }

    fn decide(&self, command: Command<'_>, cx: &mut DecideContext<'_>) -> Decided<Self> {
        let find = |is_me: &dyn Fn(CharacterId, &Player) -> bool| {
            self.people()
                .find(|&(id, player)| is_me(id, player))
                .map(|(id, _)| id)
                .ok_or_else(|| Code::NotYours.because("you have no seat in this bout"))
        };
        match command {
            Command::Ask { player: asker, request: Request::Combat(request), .. } => {
                Decision::facts([self.answer(find(&|_, player| player.id == asker.id)?, request)?])
            }
            Command::Ask { request, .. } => Err(misplaced(&request)),
            Command::Leave { seat, how } => {
                self.leave(find(&|id, _| id.index() == usize::from(seat))?, how)
            }
            Command::Clock => Decision::facts(self.follow_clock(cx)),
            Command::Expire => Decision::facts([Fact::Closed]),
            Command::Remove(_) | Command::Purge(_) | Command::Share { .. } => Decision::facts([]),
        }
    }

    fn apply(&mut self, fact: &Fact, now: Moment) -> Result<(), Fault> {
        let was_to_move = (self.bout.round(), self.bout.to_move());
        match *fact {
            Fact::Acted { order, timed_out } => {
                self.last_line = Some(self.bout.play(order).map_err(Fault::new)?);
                let missed = &mut self.missed_turns[order.actor.index()];
                *missed = if timed_out { *missed + 1 } else { 0 };
            }
            Fact::Withdrew { who, .. } => self.bout.withdraw(who),
            Fact::Left(_) | Fact::Closed => {}
            Fact::Warned => self.countdown.note_warning(),
        }
        if was_to_move != (self.bout.round(), self.bout.to_move()) {
            self.restart_clock(now);
        }
        self.facts.extend(Self::is_stored(fact).then_some(*fact));
        Ok(())
    }

    fn tell(&self, _: Viewer, fact: &Fact, now: Moment, say: &mut dyn FnMut(Event)) {
        let name = |id| self.bout.roster().name(id).clone();
        let event = match *fact {
            Fact::Acted { .. } => self.last_line.map(|line| BoutEvent::Acted {
                line: line.map(|&id| name(id)),
                now: self.snapshot(),
            }),
            Fact::Withdrew { who, timed_out } => {
                Some(BoutEvent::Withdrew { name: name(who), timed_out, now: self.snapshot() })
            }
            Fact::Warned => self.bout.to_move().map(|id| BoutEvent::Warned {
                name: name(id),
                seconds: self.countdown.seconds_left(TURN, now),
            }),
            Fact::Left(_) | Fact::Closed => None,
        };
        if let Some(event) = event {
            say(event.into());
        }
    }

    fn view(&self, _: Viewer, _: Moment) -> Event {
        BoutEvent::Snapshot(self.snapshot()).into()
    }

    fn checkpoint(&self) -> (Vec<Entrant>, Vec<Fact>) {
        (self.entrants.clone(), self.facts.clone())
    }

    fn summary(&self) -> Summary {
        Summary::Bout { is_running: self.bout.winner().is_none() }
    }

    fn deadline(&self) -> Option<Deadline> {
        Some(match self.player(self.bout.to_move()?) {
            Some(_) => Deadline::At(self.countdown.deadline(TURN)),
            None => Deadline::Now,
        })
    }

    fn restart_clock(&mut self, now: Moment) {
        self.countdown = Countdown::start(now);
    }

    fn idle_timeout(&self) -> Option<Duration> {
        self.bout.winner().map(|_| IDLE_TIMEOUT_WHEN_OVER)
    }

    fn is_stored(fact: &Fact) -> bool {
        !matches!(fact, Fact::Warned)
    }

    fn result(&self, fact: &Fact) -> Option<Write> {
        let (winner, _) = self
            .bout
            .winner()
            .filter(|_| matches!(fact, Fact::Acted { .. } | Fact::Withdrew { .. }))?;
        let players =
            self.entrants.iter().filter_map(|entrant| Some(entrant.player.as_ref()?.id)).collect();
        Some(Write::Bout { players, winner: self.player(winner).map(|player| player.id) })
    }

    fn seats(&self) -> Vec<(u8, Player)> {
        self.people().map(|(id, player)| (id.index() as u8, player.clone())).collect()
    }

    /// Bots fight on when the people have gone, so that every bout has its result.
    fn is_closed(&self) -> bool {
        self.bout.winner().is_some()
            && (self.people().next().is_none() || matches!(self.facts.last(), Some(Fact::Closed)))
    }
}
