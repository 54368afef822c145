//! What comes of each request in the village.

use std::collections::HashSet;

use portside_protocol::{
    Code, Refusal,
    village::{Details, MAX_PAGE, Reply, Request, is_full_page},
};
use portside_rules::{
    text::{Name, NameForms},
    village::{Edit, Fingerprint, Heading, Map, Merged, NpcId, Resident, VillageError, merge},
};

use super::{
    Fact, VillageRoom,
    creating::Newcomer,
    history::Cause,
    merging::{Merging, conflict},
    quotas::{Author, text_bytes},
    reading::refuse,
};
use crate::{
    common::{ids::Player, origin::AddressDigest},
    rooms::{
        phrases::check_phrase,
        room::{DecideContext, Decided, Decision},
    },
};

/// Enough to change every field and line.
const MAX_EDITS: usize = 64;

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
        // Its maker may fill a named village, whose whole size counts against their address.
        let author =
            Author { id: player.id, address: address.filter(|_| !self.rights.is_owner(&player)) };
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
                    if let Some(lookalike) = room.village.lookalike(&newcomer.forms, None) {
                        return Err(refuse(VillageError::Duplicate(lookalike.npc().name.clone())));
                    }
                    let facts = room.create(player.clone(), author, vec![newcomer], cx)?;
                    Decision::facts(room.noted(facts, &player, Cause::Request, cx))
                },
            ),
            Request::Edit { id, npc } => Decision::compute(
                |_| Newcomer::prepare(npc),
                move |room: &Self, changed, cx| {
                    let edits = room.resident(id)?.npc().edits_to(&changed.npc);
                    room.amend(player, author, id, &edits, Some(&changed), cx)
                },
            ),
            Request::Amend { edits, .. } if edits.len() > MAX_EDITS => {
                Err(Code::Limit
                    .because(format_args!("the limit is {MAX_EDITS} edits in one request")))
            }
            Request::Amend { id, edits } => {
                let resident = self.resident(id)?;
                self.check_may_edit(resident, &player)?;
                if edits.is_empty() {
                    return Decision::facts([]);
                }
                let edited =
                    resident.npc().edited(&edits).map_err(|error| Code::Illegal.because(error))?;
                let is_renamed = edits.iter().any(|edit| matches!(edit, Edit::Name(_)));
                Decision::compute(
                    move |_| is_renamed.then(|| Newcomer::prepare(edited)),
                    move |room: &Self, renamed, cx| {
                        room.amend(player, author, id, &edits, renamed.as_ref(), cx)
                    },
                )
            }
            Request::Merge { copies, apply, force } => {
                check_page(copies.len())?;
                Self::merge_copies(player, author, copies, Merging { apply, force })
            }
            Request::Revise { id, from, to, force } => Decision::compute(
                move |_| (Fingerprint::of(&from), Newcomer::prepare(*to)),
                move |room: &Self, (base, to), cx| {
                    let current = room.resident(id)?.npc();
                    let Merged { npc, conflicts } = merge(&base, &to.npc, current, None);
                    if !force && !conflicts.is_empty() {
                        return Err(conflict(&current.name, &conflicts));
                    }
                    room.amend(player, author, id, &current.edits_to(&npc), Some(&to), cx)
                },
            ),
            Request::Copy { after } => self.copy(after, cx),
            Request::Remove { id } => {
                let resident = self.resident(id)?;
                self.rights.check_may_remove(&resident.npc().name, resident.maker(), &player)?;
                let removed = Fact::Removed {
                    id,
                    name: resident.npc().name.clone(),
                    by: Some(player.clone()),
                };
                Decision::facts(self.noted(vec![removed], &player, Cause::Request, cx))
            }
            Request::Changes { npc, before } => self.list_changes(npc, before),
            Request::Revert { number, force } => self.revert(player, author, number, force),
            Request::Restore => self.restore(player, author, cx),
            Request::Match { words } => self.find_by_words(words),
            Request::Search { text } => self.search(text),
            Request::Around { id, steps } => self.map_around(id, steps),
            Request::Colleagues => Decision::reply(Reply::Colleagues(
                self.rights.colleagues_of(player.id).map(|one| one.name.clone()).collect(),
            )),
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

    pub(super) fn check_may_edit(
        &self,
        resident: &Resident<Player>,
        player: &Player,
    ) -> Result<(), Refusal> {
        self.rights.check_may_edit(&resident.npc().name, resident.maker(), player)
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

    fn check(author: Author, names: Vec<Name>) -> Decided<Self> {
        check_page(names.len())?;
        let prepare = |name: &Name| check_phrase(name).map(|()| NameForms::of(name.as_str()));
        Decision::compute(
            move |_| names.iter().map(prepare).collect::<Result<Vec<_>, _>>(),
            move |room: &Self, forms, cx| {
                let is_taken = |forms: &NameForms| room.village.lookalike(forms, None).is_some();
                let space = room.quotas.space(author, cx.config);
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
        let cause =
            Cause::File { is_full: is_full_page(newcomers.iter().map(|newcomer| &newcomer.npc)) };
        let (mut by_case, mut by_look) = (HashSet::new(), HashSet::new());
        newcomers.retain(|newcomer| {
            let keys = newcomer.forms.keys();
            self.village.lookalike(&newcomer.forms, None).is_none()
                && by_case.insert(keys.by_case.clone())
                && by_look.insert(keys.by_look.clone())
        });
        let reply = Reply::Imported { created: newcomers.len() as u32 };
        let facts = self.create(maker.clone(), author, newcomers, cx)?;
        Decision::facts_and_reply(self.noted(facts, &maker, cause, cx), reply)
    }

    /// `renamed` has the work done on any new name.
    fn amend(
        &self,
        by: Player,
        author: Author,
        id: NpcId,
        edits: &[Edit],
        renamed: Option<&Newcomer>,
        cx: &DecideContext<'_>,
    ) -> Decided<Self> {
        let resident = self.resident(id)?;
        self.check_may_edit(resident, &by)?;
        let npc = resident.npc().edited(edits).map_err(|error| Code::Illegal.because(error))?;
        if let Some(renamed) = renamed.filter(|_| npc.name != resident.npc().name) {
            if let Some(lookalike) = self.village.lookalike(&renamed.forms, Some(id)) {
                return Err(refuse(VillageError::Duplicate(lookalike.npc().name.clone())));
            }
            renamed.phrase_check.clone()?;
        }
        self.quotas
            .check_bytes(author, text_bytes(&npc).saturating_sub(text_bytes(resident.npc())))?;
        let is_own = resident.maker().is_some_and(|maker| maker.id == by.id);
        let amended = Fact::Amended { id, npc, by: by.clone() };
        let facts = if is_own { self.attributed(author, amended) } else { vec![amended] };
        Decision::facts(self.noted(facts, &by, Cause::Request, cx))
    }

    fn restore(&self, by: Player, author: Author, cx: &DecideContext<'_>) -> Decided<Self> {
        let Some(removal) = self.removals.of(by.id).cloned() else {
            return Err(
                Code::NotFound.because("there is no removal of yours to undo in this village")
            );
        };
        self.village.check_name(&removal.npc.name, None).map_err(refuse)?;
        self.quotas.check_count(author, 1, cx.config)?;
        self.quotas.check_bytes(author, text_bytes(&removal.npc))?;
        let details = Details {
            id: removal.id,
            npc: removal.npc.clone(),
            maker: removal.maker.as_ref().map(|maker| maker.name.clone()),
            total_created: self.village.created(),
        };
        let facts = self.attributed(author, Fact::Restored(removal, by.clone()));
        Decision::facts_and_reply(
            self.noted(facts, &by, Cause::Request, cx),
            Reply::Npc(details.into()),
        )
    }
}
