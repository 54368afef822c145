use std::{fmt, num::NonZeroU16};

use portside_rules::battleships::{Ruleset, Side};
use serde::{Deserialize, Serialize};

/// The match that a player asks for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Terms {
    pub rules: Ruleset,
    /// Left out, it is 60 seconds for a seek, a rated offer and a tournament, and off otherwise.
    pub clock: Option<Clock>,
    pub first: First,
}

/// The time allowed for a turn. Placing gets three times as long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    Off,
    Seconds(NonZeroU16),
}

impl Clock {
    /// The seconds for a turn, unless the clock is off.
    pub fn seconds(self) -> Option<NonZeroU16> {
        match self {
            Self::Off => None,
            Self::Seconds(seconds) => Some(seconds),
        }
    }
}

/// Who fires first in the first game, as the player who sets the terms sees it. A seek, a rated
/// offer and a tournament take only `random`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum First {
    #[default]
    Random,
    Me,
    Them,
}

/// The rules and the clock, as a player would type them.
impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.clock {
            None => write!(f, "{}", self.rules),
            Some(Clock::Off) => write!(f, "{} clock=off", self.rules),
            Some(Clock::Seconds(seconds)) => write!(f, "{} clock={seconds}", self.rules),
        }
    }
}

/// The most games in a series: an odd number, up to 9.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "u8")]
pub struct BestOf(u8);

/// A number that is not a [`BestOf`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("games must be 1, 3, 5, 7 or 9")]
pub struct BestOfError;

impl BestOf {
    /// The number of games.
    pub fn get(self) -> u8 {
        self.0
    }

    /// The side that has won most of them, once one has.
    pub fn winner(self, wins: [u8; 2]) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| wins[side] > self.0 / 2)
    }
}

impl Default for BestOf {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<u8> for BestOf {
    type Error = BestOfError;

    fn try_from(games: u8) -> Result<Self, BestOfError> {
        (games % 2 == 1 && games <= 9).then_some(Self(games)).ok_or(BestOfError)
    }
}

impl fmt::Display for BestOf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "best of {}", self.0)
    }
}
