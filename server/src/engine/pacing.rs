//! Slowing those who talk faster than their room can listen.
//!
//! A request that others will hear books its bytes ahead, and waits for its turn. So a room's
//! output has a rate that a prompt reader can keep up with, and that does not depend on how
//! fast anyone reads: a slow reader slows nobody.

use std::time::Duration;

use portside_protocol::{Code, Refusal};
use portside_rules::text::ChatLine;

use crate::common::{
    rate::{Bucket, Rate},
    time::Moment,
};

/// Bytes for each listener, of single lines and of whole scripts or imports. They are counted
/// apart, so that a script never holds up a conversation.
const LINES: Rate = Rate { per_second: 128.0 * 1024.0, burst: 128.0 * 1024.0 };
const BULK: Rate = Rate { per_second: 512.0 * 1024.0, burst: 256.0 * 1024.0 };
const LONGEST_LINE_BYTES: usize = 2_500;
/// In a larger crowd the rates fall in proportion, so that the sum for all stays the same.
const FULL_RATE_LISTENERS: usize = 250;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// What a message adds to the text in it, at most, in the wordier encoding.
pub(super) const EVENT_BYTES: usize = 80;

#[derive(Debug, Default)]
pub(super) struct Pacing {
    lines: Bucket,
    bulk: Bucket,
}

/// About what a line of chat costs each listener.
pub(super) fn chat_bytes(text: &ChatLine) -> usize {
    EVENT_BYTES + text.as_str().len()
}

impl Pacing {
    /// Books `bytes` for each of `listeners`, the talker included. Returns how long to wait.
    pub(super) fn book(
        &mut self,
        bytes: usize,
        listeners: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        if listeners <= 1 {
            return Ok(Duration::ZERO);
        }
        let (bucket, rate) = if bytes <= LONGEST_LINE_BYTES {
            (&mut self.lines, LINES)
        } else {
            (&mut self.bulk, BULK)
        };
        if bucket.wait_for(0.0, rate, now) > LONGEST_WAIT {
            return Err(Code::RateLimited.because(format_args!(
                "too much is being said here: the limit is {} seconds' worth waiting",
                LONGEST_WAIT.as_secs()
            )));
        }
        let crowding = (listeners as f64 / FULL_RATE_LISTENERS as f64).max(1.0);
        Ok(bucket.charge(bytes as f64 * crowding, rate, now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Moment = Moment(0);

    #[test]
    fn a_script_waits_its_turn_and_holds_up_no_line() {
        let mut pacing = Pacing::default();
        let waits = [(); 3].map(|()| pacing.book(256 * 1024, 2, NOW).unwrap().as_millis());
        assert_eq!(waits, [0, 500, 1_000]);
        assert_eq!(pacing.book(100, 2, NOW), Ok(Duration::ZERO));
    }

    #[test]
    fn a_larger_crowd_is_spoken_to_more_slowly_and_the_queue_is_bounded() {
        let lines_taken = |listeners| {
            let mut pacing = Pacing::default();
            (0..100_000).take_while(|_| pacing.book(2_048, listeners, NOW).is_ok()).count()
        };
        assert_eq!([1, 2, 250, 10_000].map(lines_taken), [100_000, 705, 705, 18]);
    }
}
