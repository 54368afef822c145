//! What is stored of a village, and what each fact does to it.

use std::collections::BTreeSet;

use portside_rules::{
    text::{Name, NameForms},
    village::{Heading, Npc, NpcId, Position, VillageError},
};
use serde::{Deserialize, Serialize};

use super::{
    VillageRoom,
    history::Change,
    provenance::{LastMerge, Provenance},
    removals::Removal,
};
use crate::common::{
    ids::{Player, PlayerId},
    origin::AddressDigest,
};

/// How many listeners' places a named village remembers.
const NAMED_PLACES: usize = 5_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Opening {
    pub(super) created: u64,
    pub(super) removed: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Fact {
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
    /// By its maker. Only stored format 1 has this.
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
    /// The first fact of a named village, with its maker.
    Named(Name, Player),
    Amended {
        id: NpcId,
        npc: Npc,
        by: Player,
    },
    Shared {
        maker: PlayerId,
        colleague: Player,
        is_allowed: bool,
    },
    /// In a checkpoint: a removal that can still be undone.
    Kept(Removal),
    Restored(Removal, Player),
    Closed,
    /// Drops a player's shares, removals, history and places in dialogue.
    Forgotten(PlayerId),
    Tagged(u32),
    /// In a checkpoint: who last changed an NPC's text.
    LastEditor(NpcId, Option<PlayerId>),
    Merged(NpcId, LastMerge),
    Privacy(bool),
    /// What the facts before it did, for the history.
    Noted(Change),
    /// In a checkpoint: the number of the last change, which may be gone.
    Counted(u64),
    /// The operator has removed the history of NPCs that were gone already.
    Struck(BTreeSet<NpcId>),
}

impl VillageRoom {
    pub(super) fn change(&mut self, fact: &Fact) -> Result<(), VillageError> {
        match fact {
            Fact::Created(maker, npcs, forms) => {
                for (index, (id, npc)) in npcs.iter().enumerate() {
                    let known = forms.get(index).cloned();
                    let forms = known.unwrap_or_else(|| NameForms::of(npc.name.as_str()));
                    self.quotas.add(maker.as_ref().map(|maker| maker.id), npc);
                    self.village.admit_with(*id, npc.clone(), maker.clone(), forms);
                }
            }
            Fact::Heard { id, listener, line } => {
                self.village.hear(*id, listener.clone(), *line)?
            }
            Fact::Walked { id, to, .. } => self.village.relocate(*id, *to)?,
            Fact::Edited(id, npc) | Fact::Amended { id, npc, .. } => {
                let resident = self.village.get(*id)?;
                let maker = resident.maker().map(|maker| maker.id);
                if let Fact::Amended { by, .. } = fact
                    && *npc != (Npc { position: npc.position, ..resident.npc().clone() })
                {
                    self.provenance.editors.insert(*id, Some(by.id));
                }
                self.quotas.add(maker, npc);
                self.quotas.remove(maker, resident.npc());
                self.village.replace(*id, npc.clone())?;
            }
            Fact::Removed { id, by, .. } => {
                let resident = self.village.get(*id)?;
                if let Some(by) = by {
                    let (npc, maker) = (resident.npc().clone(), resident.maker().cloned());
                    self.removals.add(Removal { by: by.id, id: *id, npc, maker });
                } else {
                    // What the operator removes must not be read, or brought back.
                    self.history.forget(|other| other == *id);
                }
                self.quotas.remove(resident.maker().map(|maker| maker.id), resident.npc());
                self.village.remove(*id)?;
                self.provenance.forget(*id);
                self.removed += 1;
            }
            Fact::Attributed { maker, address } => self.quotas.attribute(*maker, *address),
            Fact::Named(name, maker) => {
                (self.rights.named, self.quotas.is_named) =
                    (Some((name.clone(), maker.clone())), true);
                self.village.limit_places(NAMED_PLACES);
            }
            Fact::Shared { maker, colleague, is_allowed } => {
                self.rights.share(*maker, colleague, *is_allowed)
            }
            Fact::Kept(removal) => self.removals.add(removal.clone()),
            Fact::Restored(Removal { by, id, npc, maker }, _) => {
                // Only if the fact of its removal was lost.
                if self.village.get(*id).is_ok() {
                    return Err(VillageError::Duplicate(npc.name.clone()));
                }
                self.provenance.editors.insert(*id, None);
                self.removals.forget(*by);
                self.removals.forget_npc(*id);
                self.quotas.add(maker.as_ref().map(|maker| maker.id), npc);
                self.village.admit(*id, npc.clone(), maker.clone());
                self.removed += 1;
            }
            Fact::Tagged(tag) => self.provenance.tag = Some(*tag),
            Fact::LastEditor(id, editor) => _ = self.provenance.editors.insert(*id, *editor),
            Fact::Merged(id, last) => _ = self.provenance.merges.insert(*id, last.clone()),
            Fact::Closed => self.is_closed = true,
            Fact::Privacy(is_private) => self.rights.is_private = *is_private,
            Fact::Noted(change) => self.history.add(change),
            Fact::Counted(number) => self.history.count_from(*number),
            Fact::Struck(npcs) => {
                self.history.forget(|id| npcs.contains(&id));
                self.removals.forget_all(|removal| npcs.contains(&removal.id));
            }
            Fact::Forgotten(player) => {
                self.rights.forget(*player);
                self.removals.forget_all(|removal| removal.concerns(*player));
                let touched = self.history.touched_by(*player);
                self.history.forget(|id| touched.contains(&id));
                self.village.forget(|listener| listener.id == *player);
            }
        }
        Ok(())
    }

    /// The fewest that would make it what it is.
    pub(super) fn facts(&self) -> Vec<Fact> {
        let attributed = |(maker, address)| Fact::Attributed { maker, address };
        let mut facts: Vec<_> = self
            .rights
            .named
            .iter()
            .cloned()
            .map(|(name, maker)| Fact::Named(name, maker))
            .collect();
        facts.extend(self.quotas.attributions().map(attributed));
        facts.extend(self.removals.all().cloned().map(Fact::Kept));
        for resident in self.village.residents() {
            let (id, npc) = (resident.id(), resident.npc().clone());
            facts.push(Fact::Created(resident.maker().cloned(), vec![(id, npc)], Vec::new()));
            facts.extend(resident.listeners().map(|(listener, line)| Fact::Heard {
                id,
                listener: listener.clone(),
                line,
            }));
        }
        let Provenance { tag, editors, merges } = &self.provenance;
        facts.extend(tag.map(Fact::Tagged));
        facts.extend(editors.iter().map(|(&id, &editor)| Fact::LastEditor(id, editor)));
        facts.extend(merges.iter().map(|(&id, last)| Fact::Merged(id, last.clone())));
        facts.extend(self.history.all().cloned().map(Fact::Noted));
        facts.extend(
            Some(self.history.last_number()).filter(|&number| number > 0).map(Fact::Counted),
        );
        // Last, so that they stand whatever is damaged before them.
        facts.extend(self.rights.shares().map(|(maker, colleague)| Fact::Shared {
            maker,
            colleague: colleague.clone(),
            is_allowed: true,
        }));
        facts.extend(self.rights.named.is_some().then_some(Fact::Privacy(self.rights.is_private)));
        facts
    }
}
