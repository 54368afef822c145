//! The village. Menus and forms belong to the console; these requests are always whole.

use portside_rules::{
    text::{ChatLine, Name, PlayerName},
    village::{DialogueLine, Edit, Field, Heading, Map, Npc, NpcCopy, NpcId, Position},
};
use serde::{Deserialize, Serialize};

pub use crate::changes::{Change, ChangeKind, NpcChange};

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

/// Whether these are all that one message could hold, so that more of a file may follow.
pub fn is_full_page<'a>(npcs: impl ExactSizeIterator<Item = &'a Npc>) -> bool {
    npcs.len() >= MAX_PAGE.into() || npcs.map(Npc::size_bytes).sum::<usize>() >= PAGE_BYTES
}

/// What can be asked in the village.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "VillageRequest"))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replies `page`, with up to `count` NPCs from index `from`. The oldest NPC has index 0.
    List { from: u32, count: u16 },
    /// Looks an NPC up by name. Everything else takes its id. Replies `npc`.
    Find { name: Name },
    /// Replies `npc`.
    Info { id: NpcId },
    /// The line comes in a `spoke` event.
    Talk { id: NpcId },
    /// One step.
    Walk { id: NpcId, heading: Heading },
    /// The id comes in a `created` event.
    Create { npc: Npc },
    /// Replaces the whole NPC, whatever has changed since you read it; `revise` is safer. You may
    /// edit an NPC if you may remove it, or if its maker has used `share` to let you.
    Edit { id: NpcId, npc: Npc },
    /// Removes an NPC. Only its maker may do this, or the maker of the named village that it is in.
    Remove { id: NpcId },
    /// Replies `map`.
    Map,
    /// Asks which of these names are in use, and how many more NPCs you may make. Replies
    /// `checked`.
    Check { names: Vec<Name> },
    /// Creates the NPCs whose names are not in use here. If one is refused, none is created.
    /// Replies `imported`.
    Import { npcs: Vec<Npc> },
    /// Replies `exported`, with ids above `after`. Start from 0.
    Export { after: NpcId },
    /// Works like `find`, but some whole words of the name are enough if only one NPC has them.
    Match { words: Name },
    /// Makes up to 64 edits, and leaves the rest of the NPC as it is. If one is refused, none is
    /// made. With no edits, it only checks that you may edit the NPC.
    Amend { id: NpcId, edits: Vec<Edit> },
    /// Compares these NPCs with those of the same names, and replies `compared`. With `apply`, it
    /// also changes those that you may edit and creates the new ones. If one is refused, nothing
    /// changes.
    Update { npcs: Vec<Npc>, apply: bool },
    /// Replies `found`.
    Search { text: ChatLine },
    /// Brings back the NPC that you last removed, under its old id. Replies `npc`.
    Restore,
    /// Lets a player edit your NPCs in this village, or stops that.
    Share { name: PlayerName, allowed: bool },
    /// Asks whom you share them with. Replies `colleagues`.
    Colleagues,
    /// Replies `map`, with the NPCs that are within `steps` of this one in both x and y.
    Around { id: NpcId, steps: u16 },
    /// Works like `export`, but replies `copies`.
    Copy { after: NpcId },
    /// Works like `update`, but applies only what has changed in each copy. With `apply`, a
    /// conflict is refused as `stale`, unless `force` settles it for the copy.
    Merge {
        copies: Vec<NpcCopy>,
        apply: bool,
        #[serde(default)]
        force: bool,
    },
    /// Makes the changes between `from` and `to`, and keeps any others made meanwhile. A conflict
    /// is treated as by `merge`.
    Revise {
        id: NpcId,
        from: Box<Npc>,
        to: Box<Npc>,
        #[serde(default)]
        force: bool,
    },
    /// Replies `changes`, from just below the number `before`.
    Changes { npc: Option<Name>, before: Option<u64> },
    /// Takes a whole change back, as a new one. It is refused as `stale` if that would undo a later
    /// change too, unless `force` is set.
    Revert {
        number: u64,
        #[serde(default)]
        force: bool,
    },
}

/// The answers to the village's requests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "VillageReply"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// Part of the list.
    Page(Page),
    /// `maker` is absent for the NPCs that the public village starts with. `total_created` counts
    /// all that were ever created in this village.
    Npc(Box<Details>),
    /// A grid of up to 25 columns and 16 rows. `origin` is the x and y at which cell 0, 0 begins,
    /// and `scale` is how many steps of x and of y each cell spans.
    Map(Map),
    /// Which of the names are in use, how many more NPCs you may make, and how many more the
    /// village can hold.
    Checked { taken: Vec<bool>, room_for_you: u32, room_in_village: u32 },
    /// How many were new.
    Imported { created: u32 },
    /// Pass `last` as the next `after`. An empty page is the end.
    Exported { npcs: Vec<Npc>, last: NpcId },
    /// One for each NPC of an `update` or a `merge`.
    Compared(Vec<Difference>),
    /// Up to 30 NPCs, with those found by name first.
    Found { total: u32, items: Vec<Finding> },
    /// Those who may edit your NPCs.
    Colleagues(Vec<PlayerName>),
    /// Works like `exported`.
    Copies { copies: Vec<NpcCopy>, last: NpcId },
    /// Up to ten, the newest first.
    Changes { changes: Vec<Change>, more: bool },
}

/// How an NPC from a file differs from the village.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    Same,
    New,
    Changed(Vec<Field>),
    /// It differs, and you may not change it.
    NotYours,
    /// It cannot be created, since its name looks like this one.
    Resembles(Name),
    /// It has changed in the village, and not in the copy. This and those below are for `Merge`.
    Outdated,
    /// It has been removed from the village, and has not changed in the copy.
    Removed,
    /// These parts have changed in both. With none, it has changed in the copy and been removed.
    Conflict(Vec<Field>),
}

/// The first place where an NPC has the text that was sought.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    pub npc: Entry,
    pub field: Field,
    /// All of that field.
    pub text: DialogueLine,
}

/// An NPC in a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Entry {
    pub id: NpcId,
    pub name: Name,
}

/// Part of the list of NPCs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Page {
    pub from: u32,
    pub entries: Vec<Entry>,
    /// How many live here now.
    pub residents: u32,
    /// How many were ever removed or brought back. While it stays the same, so does every NPC's index.
    pub removed: u64,
}

/// All there is to know of an NPC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "VillageEvent"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// On entering or resuming: the first 20 NPCs.
    Snapshot(Page),
    /// After `create`, `import`, `update` or `restore`.
    Created { by: PlayerName, npcs: Vec<Entry> },
    /// After `talk`.
    Spoke { npc: Entry, to: PlayerName, line: DialogueLine },
    /// After `walk`.
    Walked { npc: Entry, by: PlayerName, heading: Heading, to: Position },
    /// After `edit`, `amend` or `update`.
    Edited { npc: Entry, by: PlayerName },
    /// `by` is absent when the operator removed it.
    Removed { npc: Entry, by: Option<PlayerName> },
    /// The snapshot of a named village.
    NamedSnapshot { name: Name, maker: PlayerName, page: Page },
}
