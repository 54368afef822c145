//! Rate limits.

use std::{collections::HashMap, hash::Hash};

use crate::clock::Moment;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rate {
    pub(crate) per_second: f64,
    pub(crate) burst: f64,
}

/// How much of a burst has been used. It drains at the rate.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bucket {
    used: f64,
    at: Moment,
}

impl Bucket {
    /// Counts one use, unless the burst is spent.
    pub(crate) fn take(&mut self, rate: Rate, now: Moment) -> bool {
        let has_room = self.has_room(rate, now);
        *self = Self { used: self.used_by(rate, now) + f64::from(has_room), at: now };
        has_room
    }

    fn has_room(&self, rate: Rate, now: Moment) -> bool {
        self.used_by(rate, now) + 1.0 <= rate.burst
    }

    fn used_by(&self, rate: Rate, now: Moment) -> f64 {
        (self.used - now.since(self.at).as_secs_f64() * rate.per_second).max(0.0)
    }
}

/// A bucket for each key, in bounded memory.
#[derive(Debug)]
pub(crate) struct Buckets<K> {
    rate: Rate,
    buckets: HashMap<K, Bucket>,
}

impl<K: Eq + Hash> Buckets<K> {
    const MAX_KEYS: usize = 50_000;

    pub(crate) fn new(rate: Rate) -> Self {
        Self { rate, buckets: HashMap::new() }
    }

    pub(crate) fn has_room(&self, key: &K, now: Moment) -> bool {
        self.buckets.get(key).is_none_or(|bucket| bucket.has_room(self.rate, now))
    }

    pub(crate) fn take(&mut self, key: K, now: Moment) -> bool {
        // Forget the lightest users first, until there is real room.
        let mut light = 0.0;
        while self.buckets.len() >= Self::MAX_KEYS
            || (light > 0.0 && self.buckets.len() > Self::MAX_KEYS / 2)
        {
            self.buckets.retain(|_, bucket| bucket.used_by(self.rate, now) > light);
            light = 2.0 * light + 1.0;
        }
        self.buckets.entry(key).or_default().take(self.rate, now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: Rate = Rate { per_second: 2.0, burst: 10.0 };

    #[test]
    fn a_burst_is_allowed_and_then_the_rate() {
        let mut bucket = Bucket::default();
        let mut allowed = |ms| (0..100).filter(|_| bucket.take(RATE, Moment(ms))).count();
        assert_eq!([allowed(0), allowed(1_000), allowed(60_000)], [10, 2, 10]);
    }

    #[test]
    fn a_flood_of_keys_is_bounded_and_frees_no_heavy_user() {
        let mut buckets = Buckets::new(RATE);
        while buckets.take(0, Moment(0)) {}
        for key in 1..120_000 {
            buckets.take(key, Moment(0));
        }
        assert!(buckets.buckets.len() <= Buckets::<u32>::MAX_KEYS);
        assert!(!buckets.has_room(&0, Moment(0)));
    }
}
