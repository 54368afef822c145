//! Looking NPCs up, listing them and searching them.

use portside_protocol::{
    Code, Refusal,
    village::{
        Details, Entry, Finding, MAX_PAGE, Page, Reply, {self as wire},
    },
};
use portside_rules::{
    text::{ChatLine, Name, PlayerName, Search},
    village::{Field, Fingerprint, Map, Npc, NpcCopy, NpcId, Resident, Revision, VillageError},
};

use super::{Fact, VillageRoom};
use crate::{
    common::ids::Player,
    rooms::room::{DecideContext, Decided, Decision},
};

const MAX_FINDINGS: usize = 30;

pub(super) fn refuse(error: VillageError) -> Refusal {
    match error {
        VillageError::Duplicate(_) => Code::Duplicate.because(error),
        _ => Code::NotFound.because(error),
    }
}

/// The first of an NPC's fields that holds what is sought.
fn first_finding(
    id: NpcId,
    npc: &Npc,
    maker: Option<&PlayerName>,
    sought: &mut Search,
) -> Option<Finding> {
    let lines =
        (1..).zip(npc.dialogue.lines()).map(|(number, line)| (Field::Line(number), line.as_str()));
    let fields = [(Field::Name, npc.name.as_str()), (Field::Race, npc.race.as_str())].into_iter();
    let mut fields = fields.chain(maker.map(|maker| (Field::Maker, maker.as_str()))).chain(lines);
    let (field, text) = fields.find(|(_, text)| sought.is_in(text))?;
    Some(Finding { npc: Entry { id, name: npc.name.clone() }, field, text: text.parse().ok()? })
}

pub(super) fn entry(resident: &Resident<Player>) -> Entry {
    Entry { id: resident.id(), name: resident.npc().name.clone() }
}

impl VillageRoom {
    pub(super) fn page(&self, from: u32, count: u16) -> Page {
        let residents = self.village.residents();
        let entries = residents
            .iter()
            .skip(from as usize)
            .take(count.min(MAX_PAGE).into())
            .map(entry)
            .collect();
        Page { from, entries, residents: residents.len() as u32, removed: self.removed }
    }

    pub(super) fn resident(&self, id: NpcId) -> Result<&Resident<Player>, Refusal> {
        self.village.get(id).map_err(refuse)
    }

    pub(super) fn find(&self, name: Name) -> Decided<Self> {
        if let Some(resident) = self.village.named(&name) {
            return self.describe(resident);
        }
        let names = self.village.names();
        Decision::compute(move |_| names.unknown(&name), |_, unknown, _| Err(refuse(unknown)))
    }

    pub(super) fn find_by_words(&self, words: Name) -> Decided<Self> {
        if let Some(resident) = self.village.named(&words) {
            return self.describe(resident);
        }
        let names = self.village.names();
        Decision::compute(
            move |_| names.find_by_words(&words).cloned(),
            |room: &Self, name, _| room.find(name.map_err(refuse)?),
        )
    }

    pub(super) fn describe(&self, resident: &Resident<Player>) -> Decided<Self> {
        Decision::reply(Reply::Npc(Box::new(Details {
            id: resident.id(),
            npc: resident.npc().clone(),
            maker: resident.maker().map(|maker| maker.name.clone()),
            total_created: self.village.created(),
        })))
    }

    pub(super) fn map_around(&self, id: NpcId, steps: u16) -> Decided<Self> {
        let middle = self.resident(id)?.npc();
        let (x, y) = (middle.position.x(), middle.position.y());
        let is_near =
            |npc: &&Npc| npc.position.x().abs_diff(x).max(npc.position.y().abs_diff(y)) <= steps;
        let others =
            self.village.residents().iter().filter(|other| other.id() != id).map(Resident::npc);
        // First, so that its cell is named after it.
        Decision::reply(Reply::Map(Map::of(std::iter::once(middle).chain(others.filter(is_near)))))
    }

    /// As many as fit a message, and the id to go on from.
    fn page_after(&self, after: NpcId) -> (&[Resident<Player>], NpcId) {
        let residents = self.village.residents();
        let rest = &residents[residents.partition_point(|resident| resident.id() <= after)..];
        let page = &rest[..wire::page_length(rest.iter().map(Resident::npc))];
        (page, page.last().map_or(after, Resident::id))
    }

    pub(super) fn export(&self, after: NpcId) -> Decided<Self> {
        let (page, last) = self.page_after(after);
        Decision::reply(Reply::Exported {
            npcs: page.iter().map(|resident| resident.npc().clone()).collect(),
            last,
        })
    }

    pub(super) fn copy(&self, after: NpcId, cx: &mut DecideContext<'_>) -> Decided<Self> {
        let ((page, last), village) =
            (self.page_after(after), self.provenance.tag.unwrap_or_else(|| cx.rng.next_u32()));
        let copy = |resident: &Resident<Player>| {
            let revision = Revision {
                village,
                id: resident.id(),
                fingerprint: Fingerprint::of(resident.npc()),
            };
            NpcCopy { npc: resident.npc().clone(), revision: Some(revision) }
        };
        let tagged = self.provenance.tag.is_none().then_some(Fact::Tagged(village));
        Decision::facts_and_reply(
            tagged,
            Reply::Copies { copies: page.iter().map(copy).collect(), last },
        )
    }

    /// The job gets its own list, in which all the text is shared.
    pub(super) fn search(&self, text: ChatLine) -> Decided<Self> {
        let copy = |resident: &Resident<Player>| {
            (
                resident.id(),
                resident.npc().clone(),
                resident.maker().map(|maker| maker.name.clone()),
            )
        };
        let npcs: Vec<_> = self.village.residents().iter().map(copy).collect();
        let search = move || {
            let mut sought = Search::new(text.as_str());
            let mut items: Vec<_> = npcs
                .iter()
                .filter_map(|(id, npc, maker)| first_finding(*id, npc, maker.as_ref(), &mut sought))
                .collect();
            let total = items.len() as u32;
            items.sort_by_key(|finding| finding.field != Field::Name);
            items.truncate(MAX_FINDINGS);
            Reply::Found { total, items }
        };
        Decision::compute(move |_| search(), |_, found, _| Decision::reply(found))
    }
}
