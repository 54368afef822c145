//! A shared sandbox for the combat rules.

use std::{collections::VecDeque, time::Duration};

use portside_protocol::{
    Code, Event, Refusal, Request,
    combat::{self as wire, ArenaEvent, ArenaView, Fighter, MAX_ORDERS},
};
use portside_rules::{
    combat::{Action, CharacterId, Line, Order, Profile, Roster},
    text::Name,
};
use serde::{Deserialize, Serialize};

use super::room::{Command, Decision, Fault, Room, Scene, Summary, Viewer, misplaced};
use crate::{
    clock::{DAY, Moment},
    ids::{Player, RoomId},
};

const MAX_CHARACTERS: usize = 400;
/// In the public arena, so that one player cannot force it to clear.
const MAX_PUBLIC_CHARACTERS_EACH: usize = 50;
const MAX_LINES: usize = 50_000;
const RECENT_LINES: usize = 20;

/// The public arena has neither a name nor a maker.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub(crate) named: Option<(Name, Player)>,
    pub(crate) clearings: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Fact {
    Spawned(Player, Profile),
    Acted(Order<CharacterId>),
    Cleared,
    Closed,
}

pub(crate) struct Arena {
    opening: Opening,
    roster: Roster,
    owners: Vec<Player>,
    script: Vec<Order<CharacterId>>,
    recent: VecDeque<Line<CharacterId>>,
    is_closed: bool,
}

type Decided = Result<Decision<Fact>, Refusal>;

impl Arena {
    fn is_public(&self) -> bool {
        self.opening.named.is_none()
    }

    fn answer(&self, player: &Player, request: wire::Request) -> Decided {
        match request {
            wire::Request::Spawn { characters } => self.spawn(player, characters),
            wire::Request::Act { orders } => self.act(player, &orders),
            wire::Request::Status => Decision::reply(wire::Reply::Status(self.snapshot())),
            wire::Request::Script { from } => {
                let page = self.script.iter().skip(from as usize).take(MAX_ORDERS);
                let orders =
                    page.map(|order| order.map(|&id| self.roster.name(id).clone())).collect();
                Decision::reply(wire::Reply::Script { clearings: self.opening.clearings, orders })
            }
            wire::Request::Reset => match &self.opening.named {
                Some((_, maker)) if maker.id == player.id => Decision::facts([Fact::Cleared]),
                Some((_, maker)) => Err(Code::NotYours.because(format_args!(
                    "only {}, who made this arena, may reset it",
                    maker.name
                ))),
                None => Err(Code::NotYours.because(
                    "the public arena clears itself; for one of your own, type arena NAME",
                )),
            },
            _ => Err(Code::WrongPlace.because("you are not in a bout")),
        }
    }

    fn spawn(&self, player: &Player, characters: Vec<Profile>) -> Decided {
        let is_full = self.owners.len() + characters.len() > MAX_CHARACTERS;
        if self.is_public()
            && self.owners.iter().filter(|owner| owner.id == player.id).count() + characters.len()
                > MAX_PUBLIC_CHARACTERS_EACH
        {
            return Err(Code::Limit.because(format_args!("the public arena's limit is {MAX_PUBLIC_CHARACTERS_EACH} characters each; try arena NAME")));
        }
        if is_full && !self.is_public() {
            return Err(Code::Limit.because(format_args!(
                "an arena's limit is {MAX_CHARACTERS} characters; its maker can reset it"
            )));
        }
        let mut trial = if is_full { Roster::default() } else { self.roster.clone() };
        for profile in &characters {
            super::check_phrase(&profile.name)?;
            trial.add(profile.clone()).map_err(|error| Code::Duplicate.because(error))?;
        }
        let spawns = characters.into_iter().map(|profile| Fact::Spawned(player.clone(), profile));
        Decision::facts(is_full.then_some(Fact::Cleared).into_iter().chain(spawns))
    }

    fn act(&self, player: &Player, orders: &[Order<Name>]) -> Decided {
        if orders.len() > MAX_ORDERS {
            return Err(Code::Limit
                .because(format_args!("the limit is {MAX_ORDERS} orders in one request")));
        }
        if !self.is_public() && self.script.len() + orders.len() > MAX_LINES {
            return Err(Code::Limit.because(format_args!(
                "a transcript's limit is {MAX_LINES} lines; export it, and reset"
            )));
        }
        let check = |order: &Order<Name>| {
            let order = order
                .try_map(|name| self.roster.find(name.as_str()))
                .map_err(|error| Code::NotFound.because(error))?;
            let owner = &self.owners[order.actor.index()];
            // Looking at someone's health commands them to do nothing.
            if owner.id == player.id || order.action == Action::DisplayHealth {
                return Ok(Fact::Acted(order));
            }
            Err(Code::NotYours.because(format_args!(
                "{} belongs to {}; you command only your own",
                self.roster.name(order.actor),
                owner.name
            )))
        };
        Decision::facts(orders.iter().map(check).collect::<Result<Vec<_>, _>>()?)
    }

    fn named(&self, line: &Line<CharacterId>) -> Line<Name> {
        line.map(|&id| self.roster.name(id).clone())
    }

    fn snapshot(&self) -> Box<ArenaView> {
        let (name, maker) =
            self.opening.named.clone().map(|(name, maker)| (name, maker.name)).unzip();
        let fighters = self
            .roster
            .iter()
            .zip(&self.owners)
            .map(|((_, character), owner)| Fighter::new(character, Some(owner.name.clone())));
        Box::new(ArenaView {
            name,
            maker,
            fighters: fighters.collect(),
            clearings: self.opening.clearings,
            length: self.script.len() as u32,
            capacity: MAX_LINES as u32,
            recent: self.recent.iter().map(|line| self.named(line)).collect(),
        })
    }
}

impl Room for Arena {
    const KIND: &'static str = "arena";
    type Opening = Opening;
    type Fact = Fact;

    fn open(_: RoomId, opening: Opening, _: Moment) -> Result<Self, Fault> {
        Ok(Self {
            opening,
            roster: Roster::default(),
            owners: Vec::new(),
            script: Vec::new(),
            recent: VecDeque::new(),
            is_closed: false,
        })
    }

    fn decide(&self, command: Command<'_>, _: &mut Scene<'_>) -> Decided {
        match command {
            Command::Ask(player, Request::Combat(request)) => self.answer(player, request),
            Command::Ask(_, request) => Err(misplaced(&request)),
            Command::Clock | Command::Expire => {
                Decision::facts([if self.is_public() { Fact::Cleared } else { Fact::Closed }])
            }
            Command::Leave { .. } | Command::Remove(_) => Decision::facts([]),
        }
    }

    fn apply(&mut self, fact: &Fact, _: Moment) -> Result<(), Fault> {
        match fact {
            Fact::Spawned(owner, profile) => {
                self.roster.add(profile.clone()).map_err(Fault::new)?;
                self.owners.push(owner.clone());
            }
            Fact::Acted(order) => {
                order.try_map(|&id| {
                    self.roster
                        .has(id)
                        .then_some(())
                        .ok_or_else(|| Fault::new("an order names nobody"))
                })?;
                self.script.push(*order);
                self.recent.push_back(self.roster.perform(*order));
                if self.recent.len() > RECENT_LINES {
                    self.recent.pop_front();
                }
            }
            Fact::Cleared => {
                self.opening.clearings += 1;
                (self.roster, self.owners, self.script, self.recent) = Default::default();
            }
            Fact::Closed => self.is_closed = true,
        }
        Ok(())
    }

    fn tell(&self, _: Viewer, fact: &Fact, _: Moment, say: &mut dyn FnMut(Event)) {
        let event = match fact {
            Fact::Spawned(owner, profile) => {
                Some(ArenaEvent::Spawned { owner: owner.name.clone(), profile: profile.clone() })
            }
            Fact::Acted(_) => self.recent.back().map(|line| ArenaEvent::Acted(self.named(line))),
            Fact::Cleared => Some(ArenaEvent::Cleared { clearings: self.opening.clearings }),
            Fact::Closed => None,
        };
        event.into_iter().for_each(|event| say(event.into()));
    }

    fn view(&self, _: Viewer, _: Moment) -> Event {
        ArenaEvent::Snapshot(self.snapshot()).into()
    }

    fn checkpoint(&self) -> (Opening, Vec<Fact>) {
        let spawns = self.roster.iter().zip(&self.owners).map(|((_, character), owner)| {
            Fact::Spawned(owner.clone(), character.profile().clone())
        });
        (self.opening.clone(), spawns.chain(self.script.iter().copied().map(Fact::Acted)).collect())
    }

    fn summary(&self) -> Summary {
        let (name, maker) =
            self.opening.named.clone().map(|(name, maker)| (name, maker.id)).unzip();
        Summary::Arena { name, maker, characters: self.owners.len() as u32 }
    }

    fn deadline(&self) -> Option<Moment> {
        (self.is_public() && self.script.len() >= MAX_LINES).then_some(Moment::AT_ONCE)
    }

    fn patience(&self) -> Option<Duration> {
        match (self.is_public(), self.owners.is_empty()) {
            (true, true) => None,
            (false, false) => Some(DAY * 90),
            _ => Some(DAY),
        }
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }
}
