//! Codes, which invites, tournaments and private bouts draw from one stock.

use portside_protocol::{Code, Refusal, hall::InviteCode};

use super::{Hall, context::HallContext};
use crate::{common::rate::Rate, engine::peer::Peer};

pub(super) const WRONG_CODES: Rate = Rate { per_second: 0.1, burst: 10.0 };

impl Hall {
    fn is_in_use(&self, code: &InviteCode) -> bool {
        self.invites.with_code(code).is_some()
            || self.tournaments.get(code).is_some()
            || self.bout_queues.with_code(code).is_some()
    }

    pub(super) fn unused_code(&self, cx: &mut HallContext<'_>) -> InviteCode {
        loop {
            let code = InviteCode::random(&mut cx.rng);
            if !self.is_in_use(&code) {
                return code;
            }
        }
    }

    /// Whether a code is in use. Wrong guesses are counted, and limited.
    pub(super) fn guess_code(
        &mut self,
        guesser: &Peer,
        code: &InviteCode,
        cx: &HallContext<'_>,
    ) -> Result<bool, Refusal> {
        if !self.wrong_codes.has_room(&guesser.tenant(), cx.now) {
            return Err(Code::Limit
                .because("too many wrong codes: the limit is 10, then one every 10 seconds"));
        }
        let is_right = self.is_in_use(code);
        if !is_right {
            self.wrong_codes.take(guesser.tenant(), cx.now);
        }
        Ok(is_right)
    }
}
