//! The real `portside` program, driven through pipes.

#![allow(clippy::unwrap_used)]

mod arenas;
mod fair_play;
mod identity;
#[cfg(unix)]
mod library;
mod manual;
mod matches;
mod meddler;
mod offline;
mod program;
mod resuming;
mod village;
