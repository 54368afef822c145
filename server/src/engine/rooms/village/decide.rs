//! What comes of each request in the village.

use std::collections::HashSet;

use portside_protocol::{
    Code, Refusal,
    village::{self as wire, Details, MAX_PAGE, Reply, Request},
};
use portside_rules::{
    text::{Name, NameForms},
    village::{Heading, Map, Npc, NpcId, Resident, VillageError},
};

use super::{
    Fact, VillageRoom,
    holdings::{Author, text_bytes},
};
use crate::{
    common::{ids::Player, origin::AddressDigest},
    engine::rooms::{
        phrases::check_phrase,
        room::{DecideContext, Decided, Decision},
    },
};

/// An NPC on its way in, with the slow work on its name done.
struct Newcomer {
    npc: Npc,
    forms: NameForms,
    phrase_check: Result<(), Refusal>,
}

impl Newcomer {
    fn prepare(npc: Npc) -> Self {
        let (forms, phrase_check) = (NameForms::of(npc.name.as_str()), check_phrase(&npc.name));
        Self { npc, forms, phrase_check }
    }
}

pub(super) fn refuse(error: VillageError) -> Refusal {
    match error {
        VillageError::Duplicate(_) => Code::Duplicate.because(error),
        _ => Code::NotFound.because(error),
    }
}

fn check_page(length: usize) -> Result<(), Refusal> {
    if length > MAX_PAGE.into() {
        return Err(
            Code::Limit.because(format_args!("the limit is {MAX_PAGE} NPCs in one request"))
        );
    }
    Ok(())
}

impl VillageRoom {
    pub(super) fn answer(
        &self,
        player: Player,
        address: Option<AddressDigest>,
        request: Request,
        cx: &mut DecideContext<'_>,
    ) -> Decided<Self> {
        let author = Author { id: player.id, address };
        match request {
            Request::List { from, count } => Decision::reply(Reply::Page(self.page(from, count))),
            Request::Find { name } => self.find(name),
            Request::Info { id } => self.describe(self.resident(id)?),
            Request::Talk { id } => {
                let line = self.resident(id)?.next_line(&player, &mut cx.rng);
                Decision::facts([Fact::Heard { id, listener: player, line }])
            }
            Request::Walk { id, heading } => self.walk(player, id, heading),
            Request::Create { npc } => Decision::compute(
                |_| Newcomer::prepare(npc),
                move |room: &Self, newcomer, cx| {
                    if let Some(twin) = room.village.with_keys(newcomer.forms.keys()) {
                        return Err(refuse(VillageError::Duplicate(twin.npc().name.clone())));
                    }
                    Decision::facts(room.create(player, author, vec![newcomer], cx)?)
                },
            ),
            Request::Edit { id, npc } => Decision::compute(
                |_| Newcomer::prepare(npc),
                move |room: &Self, changed, _| room.edit(&player, author, id, changed),
            ),
            Request::Remove { id } => {
                let name = self.own_resident(id, &player)?.npc().name.clone();
                Decision::facts([Fact::Removed { id, name, by: Some(player) }])
            }
            Request::Map => {
                let npcs = self.village.residents().iter().map(Resident::npc);
                Decision::reply(Reply::Map(Map::of(npcs)))
            }
            Request::Check { names } => Self::check(author, names),
            Request::Import { npcs } => {
                check_page(npcs.len())?;
                Decision::compute(
                    |_| npcs.into_iter().map(Newcomer::prepare).collect(),
                    move |room: &Self, newcomers, cx| room.import(player, author, newcomers, cx),
                )
            }
            Request::Export { after } => self.export(after),
            _ => Err(Code::WrongPlace.because("that cannot be done in the village")),
        }
    }

    fn resident(&self, id: NpcId) -> Result<&Resident<Player>, Refusal> {
        self.village.get(id).map_err(refuse)
    }

    fn own_resident(&self, id: NpcId, player: &Player) -> Result<&Resident<Player>, Refusal> {
        let resident = self.resident(id)?;
        let name = &resident.npc().name;
        match resident.maker() {
            Some(maker) if maker.id == player.id => Ok(resident),
            Some(maker) => Err(Code::NotYours.because(format_args!(
                "only {}, who made {name}, may change or remove them",
                maker.name
            ))),
            None => Err(Code::NotYours.because(format_args!(
                "{name} founded the village; you may change only NPCs that you made"
            ))),
        }
    }

    fn find(&self, name: Name) -> Decided<Self> {
        if let Some(resident) = self.village.named(&name) {
            return self.describe(resident);
        }
        let names = self.village.names();
        Decision::compute(move |_| names.unknown(&name), |_, unknown, _| Err(refuse(unknown)))
    }

    fn describe(&self, resident: &Resident<Player>) -> Decided<Self> {
        Decision::reply(Reply::Npc(Box::new(Details {
            id: resident.id(),
            npc: resident.npc().clone(),
            maker: resident.maker().map(|maker| maker.name.clone()),
            total_created: self.village.created(),
        })))
    }

    fn walk(&self, by: Player, id: NpcId, heading: Heading) -> Decided<Self> {
        let npc = self.resident(id)?.npc();
        let to = npc.position.step(heading).ok_or_else(|| {
            Code::Illegal.because(format_args!(
                "{} is at the edge of the village and cannot walk {heading}",
                npc.name
            ))
        })?;
        Decision::facts([Fact::Walked { id, by, heading, to }])
    }

    fn export(&self, after: NpcId) -> Decided<Self> {
        let residents = self.village.residents();
        let rest = &residents[residents.partition_point(|resident| resident.id() <= after)..];
        let page = &rest[..wire::page_length(rest.iter().map(Resident::npc))];
        let npcs = page.iter().map(|resident| resident.npc().clone()).collect();
        Decision::reply(Reply::Exported { npcs, last: page.last().map_or(after, Resident::id) })
    }

    fn check(author: Author, names: Vec<Name>) -> Decided<Self> {
        check_page(names.len())?;
        let prepare = |name: &Name| check_phrase(name).map(|()| NameForms::of(name.as_str()));
        Decision::compute(
            move |_| names.iter().map(prepare).collect::<Result<Vec<_>, _>>(),
            move |room: &Self, forms, cx| {
                let is_taken = |forms: &NameForms| room.village.with_keys(forms.keys()).is_some();
                let space = room.holdings.space(author, cx.config);
                Decision::reply(Reply::Checked {
                    taken: forms?.iter().map(is_taken).collect(),
                    room_for_you: space.for_player.min(space.for_address) as u32,
                    room_in_village: space.in_village as u32,
                })
            },
        )
    }

    fn import(
        &self,
        maker: Player,
        author: Author,
        mut newcomers: Vec<Newcomer>,
        cx: &DecideContext<'_>,
    ) -> Decided<Self> {
        let (mut by_case, mut by_look) = (HashSet::new(), HashSet::new());
        newcomers.retain(|newcomer| {
            let keys = newcomer.forms.keys();
            self.village.with_keys(keys).is_none()
                && by_case.insert(keys.by_case.clone())
                && by_look.insert(keys.by_look.clone())
        });
        let reply = Reply::Imported { created: newcomers.len() as u32 }.into();
        Ok(Decision::Apply { facts: self.create(maker, author, newcomers, cx)?, reply })
    }

    fn create(
        &self,
        maker: Player,
        author: Author,
        newcomers: Vec<Newcomer>,
        cx: &DecideContext<'_>,
    ) -> Result<Vec<Fact>, Refusal> {
        if newcomers.is_empty() {
            return Ok(Vec::new());
        }
        newcomers.iter().try_for_each(|newcomer| newcomer.phrase_check.clone())?;
        self.holdings.check_count(author, newcomers.len(), cx.config)?;
        let bytes = newcomers.iter().map(|newcomer| text_bytes(&newcomer.npc)).sum();
        self.holdings.check_bytes(author, bytes)?;
        let (npcs, forms) = newcomers.into_iter().map(|new| (new.npc, new.forms)).unzip();
        Ok(self.attributed(author, Fact::Created(Some(maker), self.numbered(npcs), forms)))
    }

    fn edit(&self, player: &Player, author: Author, id: NpcId, changed: Newcomer) -> Decided<Self> {
        let before = self.own_resident(id, player)?.npc();
        if changed.npc.name != before.name {
            self.village.check_name(&changed.npc.name, Some(id)).map_err(refuse)?;
        }
        changed.phrase_check?;
        let growth = text_bytes(&changed.npc).saturating_sub(text_bytes(before));
        self.holdings.check_bytes(author, growth)?;
        Decision::facts(self.attributed(author, Fact::Edited(id, changed.npc)))
    }

    /// `fact`, after the one that says which address its author counts against, if that is new.
    fn attributed(&self, author: Author, fact: Fact) -> Vec<Fact> {
        let address = self.holdings.missing_attribution(author);
        let attribution = address.map(|address| Fact::Attributed { maker: author.id, address });
        attribution.into_iter().chain([fact]).collect()
    }
}
