//! A village's history.

use portside_rules::{
    text::{Name, PlayerName},
    village::Revised,
};
use serde::{Deserialize, Serialize};

/// What one request, or one whole import, did to the NPCs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    /// Counts up from 1 in each village.
    pub number: u64,
    pub by: PlayerName,
    pub unix_seconds: u64,
    /// The change that it took back, if it did.
    pub reverts: Option<u64>,
    /// How many NPCs it touched.
    pub total: u32,
    /// Up to ten of them, or the one that was asked about.
    pub npcs: Vec<NpcChange>,
}

/// What a change did to one NPC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NpcChange {
    pub name: Name,
    pub kind: ChangeKind,
    pub parts: Vec<Revised>,
}

/// How an NPC was changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Edited,
    Removed,
}
