//! What a tournament's organiser chose when making it.

use std::{num::NonZeroU16, time::Duration};

use portside_protocol::{
    battleships::{Clock, First, Terms},
    hall::InviteCode,
    tournament::Options,
};
use portside_rules::{battleships::Ruleset, tournament::Format};
use serde::{Deserialize, Serialize};

use crate::common::{ids::Player, origin::AddressDigest};

/// Stored, so its layout is fixed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Setup {
    pub(super) code: InviteCode,
    pub(super) format: Format,
    pub(super) rules: Ruleset,
    pub(super) clock_seconds: NonZeroU16,
    pub(super) organiser: Player,
    pub(super) made_from: Option<AddressDigest>,
    /// They are stored after the rest of the tournament.
    #[serde(skip)]
    pub(super) options: Options,
}

impl Setup {
    pub(super) fn clock(&self) -> Duration {
        Duration::from_secs(self.clock_seconds.get().into())
    }

    pub(super) fn terms(&self) -> Terms {
        Terms {
            rules: self.rules.clone(),
            clock: Some(Clock::Seconds(self.clock_seconds)),
            first: First::Random,
        }
    }
}
