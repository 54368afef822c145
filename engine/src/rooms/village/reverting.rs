//! Noting each change, listing them, and taking one back.

use std::collections::{BTreeMap, HashSet};

use portside_protocol::{Code, Refusal};
use portside_rules::{
    text::{Name, NameForms, fold},
    village::{Fingerprint, Merged, Npc, NpcId, VillageError, merge},
};

use super::{
    Fact, VillageRoom,
    history::{Cause, Change, Item, MAX_CHANGES},
    quotas::{Author, text_bytes},
    reading::refuse,
    removals::Removal,
};
use crate::{
    common::ids::{Player, PlayerId},
    rooms::room::{DecideContext, Decided, Decision},
};

/// One NPC of a change, with the slow work on its old name done.
struct Undo {
    item: Item,
    forms: Option<NameForms>,
}

/// One for each NPC, from before its first item to after its last.
fn prepare(change: &Change) -> Vec<Undo> {
    let mut items = BTreeMap::<NpcId, Item>::new();
    for item in &change.items {
        items.entry(item.id).or_insert_with(|| item.clone()).after.clone_from(&item.after);
    }
    let forms = |item: &Item| item.before.as_ref().map(|npc| NameForms::of(npc.name.as_str()));
    items.into_values().map(|item| Undo { forms: forms(&item), item }).collect()
}

fn overtaken(name: &Name, number: u64) -> Refusal {
    Code::Stale.because(format_args!(
        "{name} has been changed again since; to undo that too, type revert {number} force"
    ))
}

impl VillageRoom {
    /// `facts`, and after them the note of what they do to the NPCs.
    pub(super) fn noted(
        &self,
        mut facts: Vec<Fact>,
        by: &Player,
        cause: Cause,
        cx: &DecideContext<'_>,
    ) -> Vec<Fact> {
        let changed = |id: NpcId, after: Option<&Npc>| {
            let resident =
                self.village.get(id).ok().filter(|resident| Some(resident.npc()) != after)?;
            Some(Item {
                id,
                maker: resident.maker().cloned(),
                before: Some(resident.npc().clone()),
                after: after.cloned(),
            })
        };
        let added = |id: NpcId, maker: &Option<Player>, npc: &Npc| Item {
            id,
            maker: maker.clone(),
            before: None,
            after: Some(npc.clone()),
        };
        let mut items = Vec::new();
        for fact in &facts {
            match fact {
                Fact::Created(maker, npcs, _) => {
                    items.extend(npcs.iter().map(|(id, npc)| added(*id, maker, npc)))
                }
                Fact::Restored(Removal { id, npc, maker, .. }, _) => {
                    items.push(added(*id, maker, npc))
                }
                Fact::Amended { id, npc, .. } => items.extend(changed(*id, Some(npc))),
                Fact::Removed { id, .. } => items.extend(changed(*id, None)),
                _ => {}
            }
        }
        if !items.is_empty() {
            let date = cx.date();
            let number = self.history.number_for(by.id, cause, date);
            facts.push(Fact::Noted(Change { number, by: by.clone(), date, cause, items }));
        }
        facts
    }

    pub(super) fn list_changes(&self, npc: Option<Name>, before: Option<u64>) -> Decided<Self> {
        let (history, resident) = (
            self.history.clone(),
            npc.as_ref().and_then(|name| self.village.named(name)).map(|resident| resident.id()),
        );
        let list = move || {
            let Some(name) = npc else { return Ok(history.page(None, before)) };
            let key = fold(name.as_str());
            let npcs = resident.map_or_else(
                || history.named(|npc| fold(npc.name.as_str()) == key),
                |id| [id].into(),
            );
            if npcs.is_empty() {
                return Err(Code::NotFound
                    .because(format_args!("no NPC here is, or lately was, called {name}")));
            }
            Ok(history.page(Some(&npcs), before))
        };
        Decision::compute(move |_| list(), |_, page, _| Decision::reply(page?))
    }

    pub(super) fn revert(
        &self,
        by: Player,
        author: Author,
        number: u64,
        force: bool,
    ) -> Decided<Self> {
        let missing = move || {
            Code::NotFound.because(format_args!(
                "there is no change {number} here; a village keeps its last {MAX_CHANGES} at most"
            ))
        };
        let change = self.history.get(number).ok_or_else(missing)?.clone();
        Decision::compute(
            move |_| (prepare(&change), change),
            move |room: &Self, (undos, change), cx| {
                // The operator may have removed some of it meanwhile.
                if !std::sync::Arc::ptr_eq(room.history.get(number).ok_or_else(missing)?, &change) {
                    return room.revert(by, author, number, force);
                }
                let facts = room.undo_all(&by, author, undos, (number, force), cx)?;
                Decision::facts(room.noted(facts, &by, Cause::Revert(number), cx))
            },
        )
    }

    fn undo_all(
        &self,
        by: &Player,
        author: Author,
        undos: Vec<Undo>,
        (number, force): (u64, bool),
        cx: &DecideContext<'_>,
    ) -> Result<Vec<Fact>, Refusal> {
        let (mut facts, mut names, mut added, mut growth) = (Vec::new(), HashSet::new(), 0, 0);
        for Undo { item, forms } in undos {
            let current = self.village.get(item.id).ok().map(|resident| resident.npc());
            let Some(name) = current.or(item.before.as_ref()).map(|npc| &npc.name) else {
                continue;
            };
            let (wanted, is_overtaken) = taken_back(&item, current);
            match wanted {
                Some(_) => self.rights.check_may_edit(name, item.maker.as_ref(), by)?,
                None => self.rights.check_may_remove(name, item.maker.as_ref(), by)?,
            }
            if is_overtaken && !force {
                return Err(overtaken(name, number));
            }
            if let Some((npc, forms)) = wanted
                .as_ref()
                .zip(forms)
                .filter(|(npc, _)| current.is_none_or(|now| now.name != npc.name))
            {
                let holder = self.village.lookalike(&forms, Some(item.id)).map(|other| other.npc());
                if let Some(holder) =
                    holder.or((!names.insert(forms.keys().by_look.clone())).then_some(npc))
                {
                    return Err(refuse(VillageError::Duplicate(holder.name.clone())));
                }
            }
            growth +=
                wanted.as_ref().map_or(0, text_bytes).saturating_sub(current.map_or(0, text_bytes));
            let (id, by) = (item.id, by.clone());
            match (current, wanted) {
                (Some(now), Some(npc)) if *now != npc => facts.push(Fact::Amended { id, npc, by }),
                (Some(now), None) => {
                    facts.push(Fact::Removed { id, name: now.name.clone(), by: Some(by) })
                }
                (None, Some(npc)) => {
                    added += 1;
                    // It is nobody's undo.
                    facts.push(Fact::Restored(
                        Removal { by: PlayerId::MIN, id, npc, maker: item.maker },
                        by,
                    ));
                }
                _ => {}
            }
        }
        if facts.is_empty() {
            return Err(Code::Stale
                .because(format_args!("nothing is left of change {number} to take back")));
        }
        if added > 0 {
            self.quotas.check_count(author, added, cx.config)?;
        }
        self.quotas.check_bytes(author, growth)?;
        Ok(facts)
    }
}

/// What an NPC is without one change, and whether that would undo a later change too.
fn taken_back(Item { before, after, .. }: &Item, current: Option<&Npc>) -> (Option<Npc>, bool) {
    match (before, after, current) {
        (Some(before), Some(after), Some(now)) => {
            let Merged { npc, conflicts } = merge(&Fingerprint::of(after), before, now, None);
            (Some(npc), !conflicts.is_empty())
        }
        (Some(before), after, None) => (Some(before.clone()), after.is_some()),
        // It has been brought back already.
        (Some(_), None, Some(now)) => (Some(now.clone()), false),
        // Anybody may walk an NPC about, so its place is nobody's writing.
        (None, Some(after), Some(now)) => {
            (None, *now != Npc { position: now.position, ..after.clone() })
        }
        (None, ..) => (None, false),
    }
}
