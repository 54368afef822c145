//! A village: the public one, or one that a player has named.

mod creating;
mod decide;
mod facts;
mod history;
mod merging;
mod provenance;
mod purging;
mod quotas;
mod reading;
mod removals;
mod reverting;
mod rights;
mod tell;

use std::time::Duration;

use portside_protocol::{
    Event, Request, RoomEvent,
    village::{self as wire, MENU_PAGE},
};
use portside_rules::village::{Resident, Village, founders};

pub use self::facts::Fact;
use self::{
    facts::Opening, history::History, provenance::Provenance, quotas::Quotas, removals::Removals,
    rights::Rights,
};
use super::{
    privacy::check_may_set_privacy,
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
    transaction::Effect,
};

pub struct VillageRoom {
    id: RoomId,
    village: Village<Player>,
    rights: Rights,
    quotas: Quotas,
    removals: Removals,
    provenance: Provenance,
    history: History,
    removed: u64,
    is_closed: bool,
}

impl Room for VillageRoom {
    const KIND: &'static str = "village";
    const SURVIVES_GAPS: bool = true;
    type Opening = Opening;
    type Fact = Fact;

    fn open(id: RoomId, Opening { created, removed }: Opening, _: Moment) -> Result<Self, Fault> {
        Ok(Self {
            id,
            village: Village::new(created),
            history: History::default(),
            rights: Rights::default(),
            quotas: Quotas::default(),
            removals: Removals::default(),
            provenance: Provenance::default(),
            removed,
            is_closed: false,
        })
    }

    fn decide(&self, command: Command<'_>, cx: &mut DecideContext<'_>) -> Decided<Self> {
        match command {
            Command::Ask { player, address, request: Request::Village(request) } => {
                self.answer(player.clone(), address, request, cx)
            }
            Command::Ask { request, .. } => Err(misplaced(&request)),
            Command::Remove(name) => self.remove_for_operator(name),
            Command::Purge(player) => Decision::facts(self.purge(player)),
            Command::Clock => {
                Decision::facts([Fact::Created(None, self.numbered(founders()), Vec::new())])
            }
            Command::Share { player, colleague, is_allowed } => {
                let is_new = self.rights.check_share(player, &colleague, is_allowed)?;
                Decision::facts(is_new.then_some(Fact::Shared {
                    maker: player.id,
                    colleague,
                    is_allowed,
                }))
            }
            Command::SetPrivate { player, is_private } => {
                check_may_set_privacy(self.rights.named.as_ref(), player)?;
                Decision::facts([Fact::Privacy(is_private)])
            }
            Command::Expire => Decision::facts([Fact::Closed]),
            Command::Leave { .. } => Decision::facts([]),
        }
    }

    fn apply(&mut self, fact: &Fact, _: Moment) -> Result<(), Fault> {
        self.change(fact).map_err(Fault::new)
    }

    fn note_lost_fact(&mut self) {
        self.rights.distrust();
    }

    fn tell(&self, _: Viewer, fact: &Fact, _: Moment, say: &mut dyn FnMut(Event)) {
        if let Fact::Privacy(private) = *fact {
            say(RoomEvent::Privacy { private }.into());
        }
        if let Some(event) = self.event(fact) {
            say(event.into());
        }
    }

    fn view(&self, _: Viewer, _: Moment) -> Event {
        let page = self.page(0, MENU_PAGE);
        match self.rights.named.clone() {
            Some((name, maker)) => {
                wire::Event::NamedSnapshot { name, maker: maker.name, page }.into()
            }
            None => wire::Event::Snapshot(page).into(),
        }
    }

    fn addition_to_view(&self) -> Option<Event> {
        self.rights.is_private.then(|| RoomEvent::Privacy { private: true }.into())
    }

    fn guests(&self) -> Option<Vec<PlayerId>> {
        self.rights.guests()
    }

    fn effects(&self, fact: &Fact, add: &mut dyn FnMut(Effect)) {
        if self.rights.is_private
            && matches!(fact, Fact::Privacy(_) | Fact::Shared { .. } | Fact::Forgotten(_))
        {
            add(Effect::Restricted(self.id));
        }
    }

    fn checkpoint(&self) -> (Opening, Vec<Fact>) {
        (Opening { created: self.village.created(), removed: self.removed }, self.facts())
    }

    fn summary(&self) -> Summary {
        Summary::Village {
            named: self.rights.named.clone(),
            npcs: self.village.residents().len() as u32,
        }
    }

    /// The founders move into the public village before anyone else can.
    fn deadline(&self) -> Option<Deadline> {
        (self.village.created() == 0 && self.rights.named.is_none()).then_some(Deadline::Now)
    }

    /// A named one goes only while there is nothing in it to lose.
    fn idle_timeout(&self) -> Option<Duration> {
        let is_empty = self.village.residents().is_empty() && self.history.bytes() == 0;
        (self.rights.named.is_some() && is_empty).then_some(DAY)
    }

    fn stored_bytes(&self) -> Option<usize> {
        self.rights
            .named
            .as_ref()
            .map(|_| self.quotas.stored_bytes() + self.removals.bytes() + self.history.bytes())
    }

    fn may_grow(request: &Request) -> bool {
        use wire::Request::{Check, Merge};
        // What a mute bars is what writes, but for the previews.
        request.policy().is_barred_by_mute
            && !matches!(request, Request::Village(Check { .. } | Merge { apply: false, .. }))
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn repeats_words_of(&self, player: PlayerId, request: &Request) -> bool {
        let Request::Village(wire::Request::Talk { id } | wire::Request::Walk { id, .. }) = request
        else {
            return false;
        };
        self.village.get(*id).ok().and_then(Resident::maker).is_some_and(|maker| maker.id == player)
    }

    fn output_bytes(&self, request: &Request) -> usize {
        if let Request::Village(request) = request { self.event_bytes(request) } else { 0 }
    }
}
