//! Files as people save them, and files as we write them.

mod cells;
pub(crate) mod combat;
mod document;
pub(crate) mod npcs;
mod problem;
#[cfg(test)]
mod replay_tests;
mod source;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use document::Document;
pub(crate) use problem::{Problem, Problems};
pub(crate) use source::Source;
