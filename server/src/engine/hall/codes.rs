//! Codes, which invites, tournaments and private bouts draw from one stock.

use portside_protocol::{Code, Refusal, hall::InviteCode};

use super::{Hall, context::HallContext};
use crate::{
    common::{
        ids::PlayerId,
        origin::Tenant,
        rate::{Buckets, Rate},
        time::Moment,
    },
    engine::peer::Peer,
};

const FOR_PLAYER: Rate = Rate { per_second: 0.1, burst: 10.0 };
const FOR_ADDRESS: Rate = Rate { per_second: 0.1, burst: 100.0 };
/// For each player at an address that has used up its own.
const IN_RESERVE: Rate = Rate { per_second: 1.0 / 600.0, burst: 2.0 };

/// New names gain a guesser little, and yet nobody is shut out for a neighbour's guesses.
pub(super) struct WrongCodes {
    by_player: Buckets<PlayerId>,
    by_address: Buckets<Tenant>,
    reserves: Buckets<PlayerId>,
}

impl WrongCodes {
    pub(super) fn new() -> Self {
        Self {
            by_player: Buckets::new(FOR_PLAYER),
            by_address: Buckets::new(FOR_ADDRESS),
            reserves: Buckets::new(IN_RESERVE),
        }
    }

    fn check(&self, guesser: &Peer, now: Moment) -> Result<(), Refusal> {
        let id = &guesser.player.id;
        let cause = if !self.by_player.has_room(id, now) {
            "too many wrong codes: the limit is 10, then one every 10 seconds"
        } else if self.by_address.has_room(&guesser.tenant(), now)
            || self.reserves.has_room(id, now)
        {
            return Ok(());
        } else {
            "too many wrong codes from your address: the limit is 100, then one every 10 seconds"
        };
        Err(Code::Limit.because(cause))
    }

    fn count(&mut self, guesser: &Peer, now: Moment) {
        self.by_player.take(guesser.player.id, now);
        if !self.by_address.take(guesser.tenant(), now) {
            self.reserves.take(guesser.player.id, now);
        }
    }
}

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
        self.wrong_codes.check(guesser, cx.now)?;
        let is_right = self.is_in_use(code);
        if !is_right {
            self.wrong_codes.count(guesser, cx.now);
        }
        Ok(is_right)
    }
}
