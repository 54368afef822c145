//! What visitors hear of each fact, and how much that comes to.

use portside_protocol::village::{self as wire, Entry, MAX_PAGE};
use portside_rules::village::NpcId;

use super::{Fact, VillageRoom, reading::entry};
use crate::pacing::EVENT_BYTES;

impl VillageRoom {
    pub(super) fn event(&self, fact: &Fact) -> Option<wire::Event> {
        let get = |id: &NpcId| self.village.get(*id).ok();
        Some(match fact {
            Fact::Attributed { .. }
            | Fact::Named(..)
            | Fact::Shared { .. }
            | Fact::Kept(_)
            | Fact::Closed
            | Fact::Forgotten(_)
            | Fact::Tagged(_)
            | Fact::LastEditor(..)
            | Fact::Privacy(_)
            | Fact::Noted(_)
            | Fact::Counted(_)
            | Fact::Struck(_)
            | Fact::Merged(..) => return None,
            Fact::Amended { id, by, .. } => {
                wire::Event::Edited { npc: entry(get(id)?), by: by.name.clone() }
            }
            Fact::Restored(removal, by) => {
                wire::Event::Created { by: by.name.clone(), npcs: vec![entry(get(&removal.id)?)] }
            }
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

    /// About what a request would send to each visitor.
    pub(super) fn event_bytes(&self, request: &wire::Request) -> usize {
        use wire::Request::{
            Amend, Create, Edit, Import, Merge, Remove, Restore, Revert, Revise, Talk, Walk,
        };
        /// An event with the names of an NPC and a player.
        const NAMED_EVENT_BYTES: usize = 2 * EVENT_BYTES;
        let page = usize::from(MAX_PAGE);
        match request {
            Talk { id } => {
                let lines = self.village.get(*id).map(|resident| resident.npc().dialogue.lines());
                let longest =
                    lines.unwrap_or_default().iter().map(|line| line.as_str().len()).max();
                NAMED_EVENT_BYTES + longest.unwrap_or(0)
            }
            Import { npcs } => {
                npcs.iter().take(page).map(|npc| EVENT_BYTES + npc.name.as_str().len()).sum()
            }
            Revert { number, .. } => {
                let items = self.history.get(*number).map_or(0, |change| change.items.len());
                NAMED_EVENT_BYTES * items.min(page)
            }
            Merge { copies, apply: true, .. } => NAMED_EVENT_BYTES * copies.len().min(page),
            Walk { .. }
            | Create { .. }
            | Edit { .. }
            | Amend { .. }
            | Revise { .. }
            | Remove { .. }
            | Restore => NAMED_EVENT_BYTES,
            _ => 0,
        }
    }
}
