//! The five things that a player can wait for. Each is a plain collection with its own
//! indexes, so that no request has to look through everyone who is waiting.

mod bout_queues;
mod challenges;
mod invites;
mod seeks;
mod spectate_requests;

pub(crate) use self::invites::Invite;
pub(super) use self::{
    bout_queues::{BoutFormat, BoutQueues, Pool},
    challenges::{Challenge, Challenges},
    invites::Invites,
    seeks::{Seek, Seeks},
    spectate_requests::{SpectateRequest, SpectateRequests},
};
