//! The village. Menus and forms belong to the console; these requests are always whole.

use portside_rules::{
    text::{Name, PlayerName},
    village::{DialogueLine, Heading, Map, Npc, NpcId, Position},
};
use serde::{Deserialize, Serialize};

/// The entries in a snapshot's page, and so in one page of the menu.
pub const MENU_PAGE: u16 = 20;
/// The most entries, names or NPCs in any one message.
pub const MAX_PAGE: u16 = 500;
/// A page of whole NPCs ends once their [`Npc::size_bytes`] pass this.
const PAGE_BYTES: usize = 128 * 1024;

/// How many NPCs from the start of `npcs` fit one message. At least one, if there is one.
pub fn page_length<'a>(npcs: impl IntoIterator<Item = &'a Npc>) -> usize {
    let mut bytes = 0;
    npcs.into_iter()
        .take(MAX_PAGE.into())
        .take_while(|npc| {
            let had_room = bytes < PAGE_BYTES;
            bytes += npc.size_bytes();
            had_room
        })
        .count()
}

/// What can be asked in the village.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Lists NPCs, oldest first, from this index.
    List {
        from: u32,
        count: u16,
    },
    /// Looks an NPC up by name. Everything else takes its id.
    Find {
        name: Name,
    },
    Info {
        id: NpcId,
    },
    Talk {
        id: NpcId,
    },
    Walk {
        id: NpcId,
        heading: Heading,
    },
    Create {
        npc: Npc,
    },
    /// For its maker only, like `Remove`.
    Edit {
        id: NpcId,
        npc: Npc,
    },
    Remove {
        id: NpcId,
    },
    Map,
    /// Asks which of these names are in use, and how many more NPCs you may make.
    Check {
        names: Vec<Name>,
    },
    /// Creates those that are not here already: all of them, or none.
    Import {
        npcs: Vec<Npc>,
    },
    /// Asks for a page of whole NPCs with ids above `after`. An empty page is the end.
    Export {
        after: NpcId,
    },
}

/// The answers to the village's requests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    Page(Page),
    Npc(Box<Details>),
    Map(Map),
    /// `taken` has one answer for each name asked about.
    Checked {
        taken: Vec<bool>,
        room_for_you: u32,
        room_in_village: u32,
    },
    Imported {
        created: u32,
    },
    Exported {
        npcs: Vec<Npc>,
        last: NpcId,
    },
}

/// An NPC in a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: NpcId,
    pub name: Name,
}

/// Part of the list of NPCs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub from: u32,
    pub entries: Vec<Entry>,
    /// How many live here now.
    pub residents: u32,
    /// How many were ever removed. While it stays the same, so does every NPC's index.
    pub removed: u64,
}

/// All there is to know of an NPC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Details {
    pub id: NpcId,
    pub npc: Npc,
    /// Absent for the founders.
    pub maker: Option<PlayerName>,
    /// How many NPCs were ever created in this village.
    pub total_created: u64,
}

/// What happens in the village.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    Snapshot(Page),
    Created {
        by: PlayerName,
        npcs: Vec<Entry>,
    },
    Spoke {
        npc: Entry,
        to: PlayerName,
        line: DialogueLine,
    },
    Walked {
        npc: Entry,
        by: PlayerName,
        heading: Heading,
        to: Position,
    },
    Edited {
        npc: Entry,
        by: PlayerName,
    },
    /// `by` is absent when the operator removed it.
    Removed {
        npc: Entry,
        by: Option<PlayerName>,
    },
}
