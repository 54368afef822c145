//! What a console keeps between runs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Console, battleships::GameLog};

/// What must outlive the process, for one name on one server.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// Folded names, for a server that cannot keep them.
    pub(crate) ignored: BTreeSet<String>,
    #[serde(rename = "witness")]
    pub(crate) game_log: Option<GameLog>,
    /// Games that are parked, or that ended unseen, newest first.
    pub(crate) unchecked: Vec<GameLog>,
}

impl Console {
    pub(crate) fn recall(&mut self, memory: Memory) {
        self.memory = memory;
    }

    /// The memory, if it has changed since this was last asked.
    pub(crate) fn take_new_memory(&mut self) -> Option<&Memory> {
        std::mem::take(&mut self.has_new_memory).then_some(&self.memory)
    }
}
