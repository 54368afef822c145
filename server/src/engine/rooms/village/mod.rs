//! The one shared village.

mod decide;
mod holdings;

use portside_protocol::{
    Event, Request,
    village::{self as wire, Entry, MAX_PAGE, MENU_PAGE, Page},
};
use portside_rules::{
    text::{Name, NameForms},
    village::{Heading, Npc, NpcId, Position, Resident, Village, VillageError, founders},
};
use serde::{Deserialize, Serialize};

use self::{decide::refuse, holdings::Holdings};
use super::room::{
    Command, Deadline, DecideContext, Decided, Decision, Room, Summary, Viewer, misplaced,
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        origin::AddressDigest,
        time::Moment,
    },
    engine::{fault::Fault, pacing::EVENT_BYTES},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Opening {
    created: u64,
    removed: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Fact {
    /// The forms of the names come along if a job has worked them out. They are not stored.
    Created(Option<Player>, Vec<(NpcId, Npc)>, #[serde(skip)] Vec<NameForms>),
    Heard {
        id: NpcId,
        listener: Player,
        line: u8,
    },
    Walked {
        id: NpcId,
        by: Player,
        heading: Heading,
        to: Position,
    },
    Edited(NpcId, Npc),
    Removed {
        id: NpcId,
        name: Name,
        by: Option<Player>,
    },
    /// A maker's NPCs count against this address from now on.
    Attributed {
        maker: PlayerId,
        address: AddressDigest,
    },
}

pub(crate) struct VillageRoom {
    village: Village<Player>,
    holdings: Holdings,
    removed: u64,
}

fn entry(resident: &Resident<Player>) -> Entry {
    Entry { id: resident.id(), name: resident.npc().name.clone() }
}

impl VillageRoom {
    fn page(&self, from: u32, count: u16) -> Page {
        let residents = self.village.residents();
        let entries = residents
            .iter()
            .skip(from as usize)
            .take(count.min(MAX_PAGE).into())
            .map(entry)
            .collect();
        Page { from, entries, residents: residents.len() as u32, removed: self.removed }
    }

    fn numbered(&self, npcs: Vec<Npc>) -> Vec<(NpcId, Npc)> {
        (self.village.created() + 1..).map(NpcId).zip(npcs).collect()
    }

    fn change(&mut self, fact: &Fact) -> Result<(), VillageError> {
        match fact {
            Fact::Created(maker, npcs, forms) => {
                for (index, (id, npc)) in npcs.iter().enumerate() {
                    let known = forms.get(index).cloned();
                    let forms = known.unwrap_or_else(|| NameForms::of(npc.name.as_str()));
                    self.holdings.add(maker.as_ref().map(|maker| maker.id), npc);
                    self.village.admit_with(*id, npc.clone(), maker.clone(), forms);
                }
            }
            Fact::Heard { id, listener, line } => {
                self.village.hear(*id, listener.clone(), *line)?
            }
            Fact::Walked { id, to, .. } => self.village.relocate(*id, *to)?,
            Fact::Edited(id, npc) => {
                let resident = self.village.get(*id)?;
                let maker = resident.maker().map(|maker| maker.id);
                self.holdings.add(maker, npc);
                self.holdings.remove(maker, resident.npc());
                self.village.replace(*id, npc.clone())?;
            }
            Fact::Removed { id, .. } => {
                let resident = self.village.get(*id)?;
                self.holdings.remove(resident.maker().map(|maker| maker.id), resident.npc());
                self.village.remove(*id)?;
                self.removed += 1;
            }
            Fact::Attributed { maker, address } => self.holdings.attribute(*maker, *address),
        }
        Ok(())
    }

    fn event(&self, fact: &Fact) -> Option<wire::Event> {
        let get = |id: &NpcId| self.village.get(*id).ok();
        Some(match fact {
            Fact::Attributed { .. } => return None,
            Fact::Created(maker, npcs, _) => wire::Event::Created {
                by: maker.as_ref()?.name.clone(),
                npcs: npcs.iter().filter_map(|(id, _)| get(id).map(entry)).collect(),
            },
            Fact::Heard { id, listener, line } => {
                let line = get(id)?.npc().dialogue.lines().get(usize::from(*line))?.clone();
                wire::Event::Spoke { npc: entry(get(id)?), to: listener.name.clone(), line }
            }
            Fact::Walked { id, by, heading, to } => wire::Event::Walked {
                npc: entry(get(id)?),
                by: by.name.clone(),
                heading: *heading,
                to: *to,
            },
            Fact::Edited(id, _) => {
                wire::Event::Edited { npc: entry(get(id)?), by: get(id)?.maker()?.name.clone() }
            }
            Fact::Removed { id, name, by } => wire::Event::Removed {
                npc: Entry { id: *id, name: name.clone() },
                by: by.as_ref().map(|by| by.name.clone()),
            },
        })
    }
}

impl Room for VillageRoom {
    const KIND: &'static str = "village";
    type Opening = Opening;
    type Fact = Fact;

    fn open(_: RoomId, Opening { created, removed }: Opening, _: Moment) -> Result<Self, Fault> {
        Ok(Self { village: Village::new(created), holdings: Holdings::default(), removed })
    }

    fn decide(&self, command: Command<'_>, cx: &mut DecideContext<'_>) -> Decided<Self> {
        match command {
            Command::Ask { player, address, request: Request::Village(request) } => {
                self.answer(player.clone(), address, request, cx)
            }
            Command::Ask { request, .. } => Err(misplaced(&request)),
            Command::Remove(name) => {
                let Entry { id, name } = entry(self.village.find(name).map_err(refuse)?);
                Decision::facts([Fact::Removed { id, name, by: None }])
            }
            Command::Clock => {
                Decision::facts([Fact::Created(None, self.numbered(founders()), Vec::new())])
            }
            Command::Leave { .. } | Command::Expire => Decision::facts([]),
        }
    }

    fn apply(&mut self, fact: &Fact, _: Moment) -> Result<(), Fault> {
        self.change(fact).map_err(Fault::new)
    }

    fn tell(&self, _: Viewer, fact: &Fact, _: Moment, say: &mut dyn FnMut(Event)) {
        if let Some(event) = self.event(fact) {
            say(event.into());
        }
    }

    fn view(&self, _: Viewer, _: Moment) -> Event {
        wire::Event::Snapshot(self.page(0, MENU_PAGE)).into()
    }

    fn checkpoint(&self) -> (Opening, Vec<Fact>) {
        let attributed = |(maker, address)| Fact::Attributed { maker, address };
        let mut facts: Vec<_> = self.holdings.attributions().map(attributed).collect();
        for resident in self.village.residents() {
            let (id, npc) = (resident.id(), resident.npc().clone());
            facts.push(Fact::Created(resident.maker().cloned(), vec![(id, npc)], Vec::new()));
            facts.extend(resident.listeners().map(|(listener, line)| Fact::Heard {
                id,
                listener: listener.clone(),
                line,
            }));
        }
        (Opening { created: self.village.created(), removed: self.removed }, facts)
    }

    fn summary(&self) -> Summary {
        Summary::Village
    }

    /// The founders move in before anyone else can.
    fn deadline(&self) -> Option<Deadline> {
        (self.village.created() == 0).then_some(Deadline::Now)
    }

    fn output_bytes(&self, request: &Request) -> usize {
        use wire::Request::{Create, Edit, Import, Remove, Talk, Walk};
        /// An event with the names of an NPC and a player.
        const NAMED_EVENT_BYTES: usize = 2 * EVENT_BYTES;
        match request {
            Request::Village(Talk { id }) => {
                let lines = self.village.get(*id).map(|resident| resident.npc().dialogue.lines());
                let longest =
                    lines.unwrap_or_default().iter().map(|line| line.as_str().len()).max();
                NAMED_EVENT_BYTES + longest.unwrap_or(0)
            }
            Request::Village(Import { npcs }) => npcs
                .iter()
                .take(MAX_PAGE.into())
                .map(|npc| EVENT_BYTES + npc.name.as_str().len())
                .sum(),
            Request::Village(Walk { .. } | Create { .. } | Edit { .. } | Remove { .. }) => {
                NAMED_EVENT_BYTES
            }
            _ => 0,
        }
    }
}
