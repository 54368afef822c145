//! A shared sandbox for the combat rules.

use std::{collections::VecDeque, mem::take, sync::Arc, time::Duration};

use portside_protocol::{
    Code, Event, Refusal, Request, RoomEvent,
    combat::{
        ArenaEvent, ArenaView, Fighter, MAX_ORDERS, MAX_TRANSCRIPT_LINES, {self as wire},
    },
};
use portside_rules::{
    combat::{Action, CharacterId, Line, Order, Profile, Roster, RosterError},
    text::{Name, NameForms},
};
use serde::{Deserialize, Serialize};

use super::{
    phrases::check_phrase,
    privacy::{MAX_COLLEAGUES, check_may_set_privacy, too_many_colleagues},
    refusals::misplaced,
    room::{Command, Deadline, DecideContext, Decided, Decision, Room, Viewer},
    summary::Summary,
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::{DAY, Moment},
    },
    fault::Fault,
    pacing::EVENT_BYTES,
    transaction::Effect,
};

const MAX_CHARACTERS: usize = 400;
/// In the public arena, so that one player cannot force it to clear.
const MAX_PUBLIC_CHARACTERS_EACH: usize = 50;

const RECENT_LINES: usize = 20;

/// The public arena has neither a name nor a maker.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pub named: Option<(Name, Player)>,
    pub clearings: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Fact {
    /// The forms of the name come along if a job has worked them out. They are not stored.
    Spawned(Player, Profile, #[serde(skip)] Option<Box<NameForms>>),
    Acted(Order<CharacterId>),
    Cleared,
    Closed,
    /// A player's characters are gone, with every line that they were in.
    Purged(PlayerId),
    Privacy(bool),
    Shared {
        colleague: Player,
        is_allowed: bool,
    },
}

pub struct Arena {
    id: RoomId,
    opening: Opening,
    /// Shared with any job that is looking names up in it.
    roster: Arc<Roster>,
    owners: Vec<Player>,
    script: Vec<Order<CharacterId>>,
    recent: VecDeque<Line<CharacterId>>,
    is_closed: bool,
    is_private: bool,
    /// Those whom its maker lets in while it is private.
    colleagues: Vec<Player>,
}

type LookedUp = Result<Order<CharacterId>, RosterError>;

/// The orders by id, as far as the first that names nobody.
fn look_up(roster: &Roster, orders: &[Order<Name>]) -> Vec<LookedUp> {
    let mut found = Vec::new();
    for order in orders {
        found.push(order.try_map(|name| roster.find(name.as_str())));
        if found.last().is_some_and(Result::is_err) {
            break;
        }
    }
    found
}

impl Arena {
    fn is_public(&self) -> bool {
        self.opening.named.is_none()
    }

    fn answer(&self, player: &Player, request: wire::Request) -> Decided<Self> {
        match request {
            wire::Request::Spawn { characters } => self.spawn(player.clone(), characters),
            wire::Request::Act { orders } => self.act(player.id, orders),
            wire::Request::Status => Decision::reply(wire::Reply::Status(self.snapshot())),
            wire::Request::Script { from } => {
                let page = self.script.iter().skip(from as usize).take(MAX_ORDERS);
                let orders =
                    page.map(|order| order.map(|&id| self.roster.name(id).clone())).collect();
                Decision::reply(wire::Reply::Script { clearings: self.opening.clearings, orders })
            }
            wire::Request::Colleagues => Decision::reply(wire::Reply::Colleagues(
                self.colleagues.iter().map(|one| one.name.clone()).collect(),
            )),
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
            _ => Err(Code::WrongPlace.because("that cannot be done in an arena")),
        }
    }

    fn share(&self, maker: &Player, colleague: Player, is_allowed: bool) -> Decided<Self> {
        check_may_set_privacy(self.opening.named.as_ref(), maker)?;
        match (is_allowed, self.colleagues.iter().any(|one| one.id == colleague.id)) {
            (true, _) if colleague.id == maker.id => {
                Err(Code::Illegal.because("it is your own arena"))
            }
            (true, true) => Decision::facts([]),
            (true, _) if self.colleagues.len() >= MAX_COLLEAGUES => Err(too_many_colleagues()),
            (false, false) => {
                Err(Code::NotFound
                    .because(format_args!("you do not share it with {}", colleague.name)))
            }
            _ => Decision::facts([Fact::Shared { colleague, is_allowed }]),
        }
    }

    fn spawn(&self, player: Player, characters: Vec<Profile>) -> Decided<Self> {
        self.check_space(player.id, characters.len())?;
        let prepare = |profile: Profile| {
            check_phrase(&profile.name)?;
            Ok((Box::new(NameForms::of(profile.name.as_str())), profile))
        };
        Decision::compute(
            move |_| characters.into_iter().map(prepare).collect::<Vec<Result<_, Refusal>>>(),
            move |arena: &Self, characters, _| {
                let must_clear = arena.check_space(player.id, characters.len())?;
                let (mut trial, mut facts) = if must_clear {
                    (Roster::default(), vec![Fact::Cleared])
                } else {
                    (Roster::clone(&arena.roster), Vec::new())
                };
                for character in characters {
                    let (forms, profile) = character?;
                    let added = trial.add_with(profile.clone(), &forms);
                    added.map_err(|error| Code::Duplicate.because(error))?;
                    facts.push(Fact::Spawned(player.clone(), profile, Some(forms)));
                }
                Decision::facts(facts)
            },
        )
    }

    /// Whether a player may bring in more characters. Returns whether the arena must be
    /// cleared to make room for them.
    fn check_space(&self, player: PlayerId, more: usize) -> Result<bool, Refusal> {
        let is_full = self.owners.len() + more > MAX_CHARACTERS;
        let own = self.owners.iter().filter(|owner| owner.id == player).count();
        if self.is_public() && own + more > MAX_PUBLIC_CHARACTERS_EACH {
            return Err(Code::Limit.because(format_args!(
                "the public arena's limit is {MAX_PUBLIC_CHARACTERS_EACH} characters each; \
                 try arena NAME"
            )));
        }
        if is_full && !self.is_public() {
            return Err(Code::Limit.because(format_args!(
                "an arena's limit is {MAX_CHARACTERS} characters; its maker can reset it"
            )));
        }
        Ok(is_full)
    }

    /// One order with known names is decided at once. A script, or the search for a near
    /// name, is a job.
    fn act(&self, player: PlayerId, orders: Vec<Order<Name>>) -> Decided<Self> {
        self.check_length(orders.len())?;
        if let [order] = &orders[..]
            && let Ok(order) = order.try_map(|name| self.roster.id_of(name.as_str()).ok_or(()))
        {
            return Decision::facts([self.command(player, Ok(order))?]);
        }
        let (roster, clearings) = (self.roster.clone(), self.opening.clearings);
        Decision::compute(
            move |_| (look_up(&roster, &orders), orders),
            move |arena: &Self, (found, orders), _| {
                // Ids hold only between clearings.
                if arena.opening.clearings != clearings {
                    return arena.act(player, orders);
                }
                arena.check_length(orders.len())?;
                let facts = found.into_iter().map(|order| arena.command(player, order));
                Decision::facts(facts.collect::<Result<Vec<_>, _>>()?)
            },
        )
    }

    fn check_length(&self, orders: usize) -> Result<(), Refusal> {
        if orders > MAX_ORDERS {
            return Err(Code::Limit
                .because(format_args!("the limit is {MAX_ORDERS} orders in one request")));
        }
        if !self.is_public() && self.script.len() + orders > MAX_TRANSCRIPT_LINES {
            return Err(Code::Limit.because(format_args!(
                "a transcript's limit is {MAX_TRANSCRIPT_LINES} lines; export it, and reset"
            )));
        }
        Ok(())
    }

    fn command(&self, player: PlayerId, order: LookedUp) -> Result<Fact, Refusal> {
        let order = order.map_err(|error| Code::NotFound.because(error))?;
        let owner = &self.owners[order.actor.index()];
        // Looking at someone's health commands them to do nothing.
        if owner.id == player || order.action == Action::DisplayHealth {
            return Ok(Fact::Acted(order));
        }
        Err(Code::NotYours.because(format_args!(
            "{} belongs to {}; you command only your own",
            self.roster.name(order.actor),
            owner.name
        )))
    }

    /// It counts as a clearing, since the characters that stay get new ids.
    fn replay_without(&mut self, player: PlayerId, now: Moment) -> Result<(), Fault> {
        let (roster, owners, script) =
            (self.roster.clone(), take(&mut self.owners), take(&mut self.script));
        self.apply(&Fact::Cleared, now)?;
        let mut new_ids = Vec::new();
        for ((_, character), owner) in roster.iter().zip(owners) {
            if owner.id != player {
                self.apply(&Fact::Spawned(owner, character.profile().clone(), None), now)?;
            }
            new_ids.push(self.roster.id_of(character.profile().name.as_str()));
        }
        let mut kept =
            script.iter().flat_map(|order| order.try_map(|id| new_ids[id.index()].ok_or(())));
        kept.try_for_each(|order| self.apply(&Fact::Acted(order), now))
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
            capacity: MAX_TRANSCRIPT_LINES as u32,
            recent: self.recent.iter().map(|line| self.named(line)).collect(),
        })
    }
}

impl Room for Arena {
    const KIND: &'static str = "arena";
    type Opening = Opening;
    type Fact = Fact;

    fn open(id: RoomId, opening: Opening, _: Moment) -> Result<Self, Fault> {
        Ok(Self {
            id,
            opening,
            roster: Arc::default(),
            owners: Vec::new(),
            script: Vec::new(),
            recent: VecDeque::new(),
            is_closed: false,
            is_private: false,
            colleagues: Vec::new(),
        })
    }

    fn decide(&self, command: Command<'_>, _: &mut DecideContext<'_>) -> Decided<Self> {
        match command {
            Command::Ask { player, request: Request::Combat(request), .. } => {
                self.answer(player, request)
            }
            Command::Ask { request, .. } => Err(misplaced(&request)),
            Command::Clock | Command::Expire => {
                Decision::facts([if self.is_public() { Fact::Cleared } else { Fact::Closed }])
            }
            Command::Purge(player) => {
                let has_any = self.owners.iter().any(|owner| owner.id == player);
                let shared = self.colleagues.iter().find(|one| one.id == player).cloned();
                let unshared =
                    shared.map(|colleague| Fact::Shared { colleague, is_allowed: false });
                Decision::facts(has_any.then_some(Fact::Purged(player)).into_iter().chain(unshared))
            }
            Command::Share { player, colleague, is_allowed } => {
                self.share(player, colleague, is_allowed)
            }
            Command::SetPrivate { player, is_private } => {
                check_may_set_privacy(self.opening.named.as_ref(), player)?;
                Decision::facts([Fact::Privacy(is_private)])
            }
            Command::Leave { .. } | Command::Remove(_) => Decision::facts([]),
        }
    }

    fn apply(&mut self, fact: &Fact, now: Moment) -> Result<(), Fault> {
        match fact {
            Fact::Spawned(owner, profile, forms) => {
                let roster = Arc::make_mut(&mut self.roster);
                let added = match forms {
                    Some(forms) => roster.add_with(profile.clone(), forms),
                    None => roster.add(profile.clone()),
                };
                added.map_err(Fault::new)?;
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
                self.recent.push_back(Arc::make_mut(&mut self.roster).perform(*order));
                if self.recent.len() > RECENT_LINES {
                    self.recent.pop_front();
                }
            }
            Fact::Cleared => {
                self.opening.clearings += 1;
                (self.roster, self.owners, self.script, self.recent) = Default::default();
            }
            Fact::Closed => self.is_closed = true,
            Fact::Privacy(is_private) => self.is_private = *is_private,
            Fact::Shared { colleague, is_allowed } => {
                self.colleagues.retain(|one| one.id != colleague.id);
                self.colleagues.extend(is_allowed.then(|| colleague.clone()));
            }
            Fact::Purged(player) => self.replay_without(*player, now)?,
        }
        Ok(())
    }

    fn tell(&self, _: Viewer, fact: &Fact, _: Moment, say: &mut dyn FnMut(Event)) {
        let event = match fact {
            Fact::Spawned(owner, profile, _) => {
                Some(ArenaEvent::Spawned { owner: owner.name.clone(), profile: profile.clone() })
            }
            Fact::Acted(_) => self.recent.back().map(|line| ArenaEvent::Acted(self.named(line))),
            Fact::Cleared => Some(ArenaEvent::Cleared { clearings: self.opening.clearings }),
            Fact::Purged(_) => Some(ArenaEvent::Snapshot(self.snapshot())),
            Fact::Privacy(private) => return say(RoomEvent::Privacy { private: *private }.into()),
            Fact::Closed | Fact::Shared { .. } => None,
        };
        if let Some(event) = event {
            say(event.into());
        }
    }

    fn view(&self, _: Viewer, _: Moment) -> Event {
        ArenaEvent::Snapshot(self.snapshot()).into()
    }

    fn addition_to_view(&self) -> Option<Event> {
        self.is_private.then(|| RoomEvent::Privacy { private: true }.into())
    }

    fn guests(&self) -> Option<Vec<PlayerId>> {
        let (_, maker) = self.opening.named.as_ref().filter(|_| self.is_private)?;
        Some(self.colleagues.iter().chain([maker]).map(|guest| guest.id).collect())
    }

    fn effects(&self, fact: &Fact, add: &mut dyn FnMut(Effect)) {
        if self.is_private && matches!(fact, Fact::Privacy(_) | Fact::Shared { .. }) {
            add(Effect::Restricted(self.id));
        }
    }

    fn checkpoint(&self) -> (Opening, Vec<Fact>) {
        let spawns = self.roster.iter().zip(&self.owners).map(|((_, character), owner)| {
            Fact::Spawned(owner.clone(), character.profile().clone(), None)
        });
        let shares = self
            .colleagues
            .iter()
            .cloned()
            .map(|colleague| Fact::Shared { colleague, is_allowed: true });
        let access = self.is_private.then_some(Fact::Privacy(true)).into_iter().chain(shares);
        (
            self.opening.clone(),
            access.chain(spawns).chain(self.script.iter().copied().map(Fact::Acted)).collect(),
        )
    }

    fn summary(&self) -> Summary {
        let (name, maker) = self.opening.named.clone().unzip();
        Summary::Arena { name, maker, characters: self.owners.len() as u32 }
    }

    fn deadline(&self) -> Option<Deadline> {
        (self.is_public() && self.script.len() >= MAX_TRANSCRIPT_LINES).then_some(Deadline::Now)
    }

    /// The public arena is a scratch pad. A named one goes only while it is empty.
    fn idle_timeout(&self) -> Option<Duration> {
        (self.is_public() != self.owners.is_empty()).then_some(DAY)
    }

    fn stored_bytes(&self) -> Option<usize> {
        const CHARACTER_BYTES: usize = 100;
        const ORDER_BYTES: usize = 12;
        (!self.is_public())
            .then(|| CHARACTER_BYTES * self.owners.len() + ORDER_BYTES * self.script.len())
    }

    fn may_grow(request: &Request) -> bool {
        matches!(request, Request::Combat(wire::Request::Spawn { .. } | wire::Request::Act { .. }))
    }

    fn repeats_words_of(&self, player: PlayerId, request: &Request) -> bool {
        matches!(request, Request::Combat(wire::Request::Act { .. }))
            && self.owners.iter().any(|owner| owner.id == player)
    }

    fn output_bytes(&self, request: &Request) -> usize {
        let length = |name: &Name| name.as_str().len();
        match request {
            Request::Combat(wire::Request::Spawn { characters }) => characters
                .iter()
                .take(MAX_CHARACTERS)
                .map(|profile| 2 * EVENT_BYTES + length(&profile.name))
                .sum(),
            Request::Combat(wire::Request::Act { orders }) => {
                let target = |order: &Order<Name>| match &order.action {
                    Action::Attack(target) => length(target),
                    _ => 0,
                };
                orders
                    .iter()
                    .take(MAX_ORDERS)
                    .map(|order| EVENT_BYTES + length(&order.actor) + target(order))
                    .sum()
            }
            _ => 0,
        }
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }
}
