//! Files as people save them, and files as we write them.

mod cells;
pub(crate) mod combat;
mod document;
pub(crate) mod game;
pub(crate) mod npcs;
mod number;
mod problem;
mod save;
mod source;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use cells::split_cells;
pub(crate) use document::Document;
pub(crate) use number::whole_number;
pub(crate) use problem::{Problem, Problems};
pub(crate) use save::{Access, save};
pub(crate) use source::Source;
