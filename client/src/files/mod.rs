//! Files as people save them, and files as we write them.

#[cfg(test)]
mod ambiguity_tests;
mod cells;
mod columns;
pub(crate) mod combat;
mod document;
mod layout;
mod npc_objects;
mod npc_rows;
pub(crate) mod npcs;
mod problem;
mod records;
#[cfg(test)]
mod replay_tests;
mod source;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use document::Document;
pub(crate) use problem::{Problem, Problems};
pub(crate) use source::Source;
