//! Who hears of a tournament.

use std::{collections::BTreeSet, time::Duration};

use portside_protocol::Refusal;
use serde::{Deserialize, Serialize};

use crate::{
    common::{ids::PlayerId, origin::Tenant, time::Moment},
    pacing::Pacing,
};

/// Past this, a removal no longer keeps its player from coming back.
const MAX_BARRED: usize = 256;

/// Stored, so its layout is fixed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Members {
    /// The organiser, the players who have not left, and spectators.
    present: BTreeSet<PlayerId>,
    /// Those whom the organiser has removed.
    barred: BTreeSet<PlayerId>,
    /// Those who were away when it ended. They are stored after the rest of the tournament.
    #[serde(skip)]
    pub(super) untold: BTreeSet<PlayerId>,
    #[serde(skip)]
    chat: Pacing,
}

impl Members {
    pub(super) fn new(organiser: PlayerId) -> Self {
        Self {
            present: [organiser].into(),
            barred: BTreeSet::new(),
            untold: BTreeSet::new(),
            chat: Pacing::default(),
        }
    }

    /// Books a line of chat for all of them. Returns how long it must wait.
    pub(super) fn book_chat(
        &mut self,
        talker: Tenant,
        bytes: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        self.chat.book(talker, bytes, self.present.len(), now)
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = PlayerId> {
        self.present.iter().copied()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.present.is_empty()
    }

    pub(super) fn contains(&self, player: PlayerId) -> bool {
        self.present.contains(&player)
    }

    pub(super) fn add(&mut self, player: PlayerId) {
        self.present.insert(player);
    }

    pub(super) fn remove(&mut self, player: PlayerId) {
        self.present.remove(&player);
        self.untold.remove(&player);
    }

    /// Removes a player for good.
    pub(super) fn bar(&mut self, player: PlayerId) {
        self.remove(player);
        if self.barred.len() < MAX_BARRED {
            self.barred.insert(player);
        }
    }

    pub(super) fn is_barred(&self, player: PlayerId) -> bool {
        self.barred.contains(&player)
    }
}
