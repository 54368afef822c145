//! The one shared village.

use std::collections::HashSet;

use portside_protocol::{
    Code, Event, Refusal, Request,
    village::{self as wire, Details, Entry, MAX_PAGE, MENU_PAGE, Page, Reply},
};
use portside_rules::{
    text::{Name, NameKeys},
    village::{Heading, Map, Npc, NpcId, Position, Resident, Village, VillageError, founders},
};
use serde::{Deserialize, Serialize};

use super::{
    phrases::check_phrase,
    room::{Command, Decision, Fault, Room, Scene, Summary, Viewer, misplaced},
};
use crate::{
    Config,
    clock::Moment,
    ids::{Player, RoomId},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Opening {
    created: u64,
    removed: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Fact {
    Created(Option<Player>, Vec<(NpcId, Npc)>),
    Heard { id: NpcId, listener: Player, line: u8 },
    Walked { id: NpcId, by: Player, heading: Heading, to: Position },
    Edited(NpcId, Npc),
    Removed { id: NpcId, name: Name, by: Option<Player> },
}

pub(crate) struct VillageRoom {
    village: Village<Player>,
    removed: u64,
}

type Decided = Result<Decision<Fact>, Refusal>;

fn refuse(error: VillageError) -> Refusal {
    if matches!(error, VillageError::Duplicate(_)) { Code::Duplicate } else { Code::NotFound }
        .because(error)
}

fn entry(resident: &Resident<Player>) -> Entry {
    Entry { id: resident.id(), name: resident.npc().name.clone() }
}

fn check_page(length: usize) -> Result<(), Refusal> {
    if length > MAX_PAGE.into() {
        Err(Code::Limit.because(format_args!("the limit is {MAX_PAGE} NPCs in one request")))
    } else {
        Ok(())
    }
}

impl VillageRoom {
    fn answer(&self, player: &Player, request: wire::Request, scene: &mut Scene<'_>) -> Decided {
        let get = |id| self.village.get(id).map_err(refuse);
        match request {
            wire::Request::List { from, count } => {
                Decision::reply(Reply::Page(self.page(from, count)))
            }
            wire::Request::Find { name } => {
                self.describe(self.village.find(&name).map_err(refuse)?)
            }
            wire::Request::Info { id } => self.describe(get(id)?),
            wire::Request::Talk { id } => Decision::facts([Fact::Heard {
                id,
                listener: player.clone(),
                line: get(id)?.next_line(player, &mut scene.rng),
            }]),
            wire::Request::Walk { id, heading } => {
                let npc = get(id)?.npc();
                let at_edge = || {
                    Code::Illegal.because(format_args!(
                        "{} is at the edge of the village and cannot walk {heading}",
                        npc.name
                    ))
                };
                Decision::facts([Fact::Walked {
                    id,
                    by: player.clone(),
                    heading,
                    to: npc.position.step(heading).ok_or_else(at_edge)?,
                }])
            }
            wire::Request::Create { npc } => {
                self.village.check_name(&npc.name, None).map_err(refuse)?;
                Decision::facts(self.create(player, vec![npc], scene.config)?)
            }
            wire::Request::Edit { id, npc } => {
                self.check_maker(get(id)?, player)?;
                self.village.check_name(&npc.name, Some(id)).map_err(refuse)?;
                check_phrase(&npc.name)?;
                Decision::facts([Fact::Edited(id, npc)])
            }
            wire::Request::Remove { id } => {
                self.check_maker(get(id)?, player)?;
                Decision::facts([Fact::Removed {
                    id,
                    name: get(id)?.npc().name.clone(),
                    by: Some(player.clone()),
                }])
            }
            wire::Request::Map => Decision::reply(Reply::Map(Map::of(
                self.village.residents().iter().map(Resident::npc),
            ))),
            wire::Request::Check { names } => {
                check_page(names.len())?;
                names.iter().try_for_each(check_phrase)?;
                let (room_for_you, room_in_village) = self.room_left(player, scene.config);
                let taken = names.iter().map(|name| self.village.named(name).is_some()).collect();
                Decision::reply(Reply::Checked { taken, room_for_you, room_in_village })
            }
            wire::Request::Import { npcs } => self.import(player, npcs, scene.config),
            wire::Request::Export { after } => {
                let residents = self.village.residents();
                let rest =
                    &residents[residents.partition_point(|resident| resident.id() <= after)..];
                let page = &rest[..wire::page_length(rest.iter().map(Resident::npc))];
                let npcs = page.iter().map(|resident| resident.npc().clone()).collect();
                Decision::reply(Reply::Exported {
                    npcs,
                    last: page.last().map_or(after, Resident::id),
                })
            }
            _ => Err(Code::WrongPlace.because("that cannot be done in the village")),
        }
    }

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

    fn describe(&self, resident: &Resident<Player>) -> Decided {
        let maker = resident.maker().map(|maker| maker.name.clone());
        Decision::reply(Reply::Npc(Box::new(Details {
            id: resident.id(),
            npc: resident.npc().clone(),
            maker,
            total_created: self.village.created(),
        })))
    }

    fn check_maker(&self, resident: &Resident<Player>, player: &Player) -> Result<(), Refusal> {
        let name = &resident.npc().name;
        match resident.maker() {
            Some(maker) if maker.id == player.id => Ok(()),
            Some(maker) => Err(Code::NotYours.because(format_args!(
                "only {}, who made {name}, may change or remove them",
                maker.name
            ))),
            None => Err(Code::NotYours.because(format_args!(
                "{name} founded the village; you may change only NPCs that you made"
            ))),
        }
    }

    /// How many more NPCs the player's own quota allows, and the village's.
    fn room_left(&self, player: &Player, config: &Config) -> (u32, u32) {
        let residents = self.village.residents();
        let own = residents
            .iter()
            .filter(|resident| resident.maker().is_some_and(|maker| maker.id == player.id))
            .count();
        (
            config.max_npcs_per_player.saturating_sub(own as u32),
            config.max_npcs.saturating_sub(residents.len() as u32),
        )
    }

    fn create(
        &self,
        maker: &Player,
        npcs: Vec<Npc>,
        config: &Config,
    ) -> Result<Option<Fact>, Refusal> {
        npcs.iter().try_for_each(|npc| check_phrase(&npc.name))?;
        let (room_for_you, room_in_village) = self.room_left(maker, config);
        if npcs.len() > room_for_you as usize {
            return Err(Code::Limit.because(format_args!(
                "the limit is {} NPCs for each player (max_npcs_per_player)",
                config.max_npcs_per_player
            )));
        }
        if npcs.len() > room_in_village as usize {
            return Err(Code::Limit.because(format_args!(
                "the village's limit is {} NPCs (max_npcs)",
                config.max_npcs
            )));
        }
        Ok((!npcs.is_empty()).then(|| Fact::Created(Some(maker.clone()), self.numbered(npcs))))
    }

    fn numbered(&self, npcs: Vec<Npc>) -> Vec<(NpcId, Npc)> {
        (self.village.created() + 1..).map(NpcId).zip(npcs).collect()
    }

    fn import(&self, maker: &Player, mut npcs: Vec<Npc>, config: &Config) -> Decided {
        check_page(npcs.len())?;
        let (mut by_case, mut by_look) = (HashSet::new(), HashSet::new());
        npcs.retain(|npc| {
            let keys = NameKeys::of(npc.name.as_str());
            self.village.named(&npc.name).is_none()
                && by_case.insert(keys.by_case)
                && by_look.insert(keys.by_look)
        });
        let reply = Reply::Imported { created: npcs.len() as u32 }.into();
        Ok(Decision { facts: self.create(maker, npcs, config)?.into_iter().collect(), reply })
    }

    fn event(&self, fact: &Fact) -> Option<wire::Event> {
        let get = |id: &NpcId| self.village.get(*id).ok();
        Some(match fact {
            Fact::Created(maker, npcs) => wire::Event::Created {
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
        Ok(Self { village: Village::new(created), removed })
    }

    fn decide(&self, command: Command<'_>, scene: &mut Scene<'_>) -> Decided {
        match command {
            Command::Ask(player, Request::Village(request)) => self.answer(player, request, scene),
            Command::Ask(_, request) => Err(misplaced(&request)),
            Command::Remove(name) => {
                let Entry { id, name } = entry(self.village.find(name).map_err(refuse)?);
                Decision::facts([Fact::Removed { id, name, by: None }])
            }
            Command::Clock => Decision::facts([Fact::Created(None, self.numbered(founders()))]),
            Command::Leave { .. } | Command::Expire => Decision::facts([]),
        }
    }

    fn apply(&mut self, fact: &Fact, _: Moment) -> Result<(), Fault> {
        match fact {
            Fact::Created(maker, npcs) => {
                npcs.iter()
                    .for_each(|(id, npc)| self.village.admit(*id, npc.clone(), maker.clone()));
                Ok(())
            }
            Fact::Heard { id, listener, line } => self.village.hear(*id, listener.clone(), *line),
            Fact::Walked { id, to, .. } => self.village.relocate(*id, *to),
            Fact::Edited(id, npc) => self.village.replace(*id, npc.clone()),
            Fact::Removed { id, .. } => self.village.remove(*id).map(|()| self.removed += 1),
        }
        .map_err(Fault::new)
    }

    fn tell(&self, _: Viewer, fact: &Fact, _: Moment, say: &mut dyn FnMut(Event)) {
        self.event(fact).into_iter().for_each(|event| say(event.into()));
    }

    fn view(&self, _: Viewer, _: Moment) -> Event {
        wire::Event::Snapshot(self.page(0, MENU_PAGE)).into()
    }

    fn checkpoint(&self) -> (Opening, Vec<Fact>) {
        let mut facts = Vec::new();
        for resident in self.village.residents() {
            let id = resident.id();
            facts
                .push(Fact::Created(resident.maker().cloned(), vec![(id, resident.npc().clone())]));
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
    fn deadline(&self) -> Option<Moment> {
        (self.village.created() == 0).then_some(Moment::AT_ONCE)
    }
}
