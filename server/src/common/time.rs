//! Time as a value. Only the runtime reads a clock.

use std::{ops::Add, time::Duration};

pub(crate) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

use serde::{Deserialize, Serialize};

/// A point in time, as milliseconds since 1970. The hall and rooms are told it; they never look.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Moment(pub(crate) i64);

impl Moment {
    /// The time from `earlier` until this, or zero if it was not earlier.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).try_into().unwrap_or(0))
    }

    /// [`Self::since`] in whole seconds, rounded up.
    pub(crate) fn seconds_since(self, earlier: Self) -> u32 {
        self.since(earlier).as_millis().div_ceil(1000).try_into().unwrap_or(u32::MAX)
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}
