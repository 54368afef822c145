//! The numbers of the protocol's versions.

use std::fmt;

/// A version of the protocol. Each holds all of the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Version {
    /// The protocol of release 1.
    V1 = 1,
    /// Adds [`crate::Event::Notice`], [`crate::Request::Sync`] and all of [`crate::access`] and
    /// [`crate::lobby`].
    V2 = 2,
}

impl Version {
    /// The newest version that this crate speaks.
    pub const LATEST: Self = Self::V2;

    /// The version with this number, if this crate speaks it.
    pub fn from_number(number: u32) -> Option<Self> {
        [Self::V1, Self::V2].into_iter().find(|version| version.number() == number)
    }

    /// Its number in a hello or a welcome.
    pub fn number(self) -> u32 {
        self as u32
    }

    /// The version to try next when a server refuses this one.
    pub fn previous(self) -> Option<Self> {
        Self::from_number(self.number() - 1)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}
