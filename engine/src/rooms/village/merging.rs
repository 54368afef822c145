//! Applying a file's copies of NPCs, without losing what has been written since it was exported.

use std::collections::HashSet;

use portside_protocol::{
    Code, Refusal,
    village::{Difference, Reply, is_full_page},
};
use portside_rules::{
    text::Name,
    village::{Edit, Field, Fingerprint, Merged, Npc, NpcCopy, NpcId, Resident, Revision, merge},
};

use super::{
    Fact, VillageRoom,
    creating::Newcomer,
    history::Cause,
    provenance::LastMerge,
    quotas::{Author, text_bytes},
};
use crate::{
    common::ids::Player,
    rooms::room::{DecideContext, Decided, Decision},
};

/// More changed lines than this count as a new dialogue, so that a comparison fits one message.
const MAX_LINES_NAMED: usize = 10;

fn summarised(mut fields: Vec<Field>) -> Vec<Field> {
    let is_line = |field: &Field| matches!(field, Field::Line(_));

    fields.dedup();
    if fields.iter().filter(|field| is_line(field)).count() > MAX_LINES_NAMED {
        fields.retain(|field| !is_line(field));
        fields.push(Field::Dialogue);
    }
    fields
}

fn changed_fields(old: &Npc, new: &Npc) -> Vec<Field> {
    summarised(old.edits_to(new).iter().map(Edit::field).collect())
}

pub(super) fn conflict(name: &Name, fields: &[Field]) -> Refusal {
    let fields: Vec<_> = fields.iter().map(Field::to_string).collect();
    Code::Stale.because(match &fields[..] {
        [] => format!("{name} has been removed since your copy was made"),
        _ => format!("{name} has changed since your copy was made, in {}", fields.join(", ")),
    })
}

#[derive(Clone, Copy)]
pub(super) struct Merging {
    pub(super) apply: bool,
    pub(super) force: bool,
}

struct Row {
    newcomer: Newcomer,
    revision: Option<Revision>,
    fingerprint: Fingerprint,
}

/// What comes of one row.
enum Plan {
    Leave(Difference),
    Create,
    Change { id: NpcId, npc: Npc, fields: Vec<Field> },
}

impl VillageRoom {
    pub(super) fn merge_copies(
        by: Player,
        author: Author,
        copies: Vec<NpcCopy>,
        how: Merging,
    ) -> Decided<Self> {
        let prepare = |NpcCopy { npc, revision }| Row {
            fingerprint: Fingerprint::of(&npc),
            newcomer: Newcomer::prepare(npc),
            revision,
        };
        Decision::compute(
            move |_| copies.into_iter().map(prepare).collect(),
            move |room: &Self, rows, cx| room.merge_rows(by, author, rows, how, cx),
        )
    }

    fn merge_rows(
        &self,
        by: Player,
        author: Author,
        rows: Vec<Row>,
        how: Merging,
        cx: &DecideContext<'_>,
    ) -> Decided<Self> {
        let cause = Cause::File { is_full: is_full_page(rows.iter().map(|row| &row.newcomer.npc)) };
        let (mut by_case, mut by_look, mut changed) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut differences, mut facts, mut newcomers, mut growth) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for row in rows {
            let (name, keys) = (&row.newcomer.npc.name, row.newcomer.forms.keys());
            let is_first =
                by_case.insert(keys.by_case.clone()) && by_look.insert(keys.by_look.clone());
            differences.push(match self.plan(&by, &row, how.force) {
                _ if !is_first => Difference::Resembles(name.clone()),
                Plan::Leave(Difference::Conflict(fields)) if how.apply => {
                    return Err(conflict(name, &fields));
                }
                Plan::Leave(difference) => difference,
                Plan::Create => {
                    growth += text_bytes(&row.newcomer.npc);
                    newcomers.push(row.newcomer);
                    Difference::New
                }
                Plan::Change { id, npc, .. } if !changed.insert(id) => {
                    Difference::Resembles(npc.name)
                }
                Plan::Change { id, npc, fields } => {
                    growth += text_bytes(&npc).saturating_sub(text_bytes(self.resident(id)?.npc()));
                    facts.push(Fact::Amended { id, npc, by: by.clone() });
                    let last = |revision: Revision| LastMerge {
                        by: by.id,
                        base: revision.fingerprint,
                        sent: row.fingerprint,
                    };
                    facts.extend(row.revision.map(|revision| Fact::Merged(id, last(revision))));
                    Difference::Changed(fields)
                }
            });
        }
        if !how.apply {
            return Decision::reply(Reply::Compared(differences));
        }
        self.quotas.check_bytes(author, growth)?;
        facts.extend(self.create(by.clone(), author, newcomers, cx)?);
        let facts = self.noted(facts, &by, cause, cx);
        Decision::facts_and_reply(facts, Reply::Compared(differences))
    }

    /// A row goes to the NPC of its name. But one that still has the name it was exported with goes to
    /// the NPC that it came from, who may have been renamed or removed.
    fn plan(
        &self,
        by: &Player,
        Row { newcomer, revision, fingerprint }: &Row,
        force: bool,
    ) -> Plan {
        let revision =
            revision.as_ref().filter(|revision| Some(revision.village) == self.provenance.tag);
        let origin = revision.filter(|revision| revision.fingerprint.has_name_of(&newcomer.npc));
        let resident = match origin.map(|origin| (self.village.get(origin.id), origin)) {
            Some((Ok(resident), _)) => Some(resident),
            Some((Err(_), origin)) if origin.fingerprint == *fingerprint => {
                return Plan::Leave(Difference::Removed);
            }
            Some((Err(_), _)) if !force => return Plan::Leave(Difference::Conflict(Vec::new())),
            _ => self.village.named_with(&newcomer.forms),
        };
        match (resident, self.village.lookalike(&newcomer.forms, None)) {
            (Some(resident), _) => {
                let base = revision
                    .filter(|revision| revision.id == resident.id())
                    .map(|revision| &revision.fingerprint);
                self.plan_change(by, &newcomer.npc, base, resident, force)
            }
            (None, Some(lookalike)) => {
                Plan::Leave(Difference::Resembles(lookalike.npc().name.clone()))
            }
            (None, None) => Plan::Create,
        }
    }

    fn plan_change(
        &self,
        by: &Player,
        copy: &Npc,
        base: Option<&Fingerprint>,
        resident: &Resident<Player>,
        force: bool,
    ) -> Plan {
        let (id, current) = (resident.id(), resident.npc());
        if copy == current {
            return Plan::Leave(Difference::Same);
        }
        let Merged { npc, conflicts } = match base {
            Some(base) => merge(base, copy, current, self.provenance.last_sent(id, by.id, base)),
            None => {
                let editor = self
                    .provenance
                    .editors
                    .get(&id)
                    .copied()
                    .unwrap_or(resident.maker().map(|maker| maker.id));
                let conflicts =
                    if editor == Some(by.id) { Vec::new() } else { changed_fields(current, copy) };
                Merged { npc: copy.clone(), conflicts }
            }
        };
        if npc == *current {
            Plan::Leave(Difference::Outdated)
        } else if self.check_may_edit(resident, by).is_err() {
            Plan::Leave(Difference::NotYours)
        } else if !force && !conflicts.is_empty() {
            Plan::Leave(Difference::Conflict(summarised(conflicts)))
        } else {
            Plan::Change { id, fields: changed_fields(current, &npc), npc }
        }
    }
}
