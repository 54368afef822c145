//! Work that could take over a millisecond, and so is done with no lock held.

use std::any::Any;

use portside_protocol::hall::InviteCode;
use portside_rules::tournament::{Field, Round};
use rand::Rng;

use super::fault::{Fault, catch_panic};
use crate::{
    common::{ids::RoomId, origin::Tenant, time::Moment},
    store::{Checkpoint, Write},
};

/// Work that no connection is waiting on.
pub enum Job {
    /// Run the computation, and give its result to [`super::Engine::finish_bot_turn`].
    BotTurn { room: RoomId, tenant: Tenant, computation: Computation },
    /// Call [`super::Engine::prepare_rebuild`], wait for the store, read the room from it, and
    /// give that to [`super::Engine::rebuild`].
    Rebuild(RoomId),
    /// Run a [`super::compaction::Compaction`] to its end.
    Compaction,
    /// Pair a Swiss's round, and give that to [`super::Engine::finish_pairing`].
    Pairing { tenant: Tenant, unpaired: Unpaired },
    /// Encode it, and give that to [`super::Engine::unload`].
    Unload(Vacant),
}

type Work = Box<dyn FnOnce(&mut dyn Rng) -> Box<dyn Any + Send> + Send>;

/// The slow part of a room's decision. It owns all that it looks at.
pub struct Computation(Work);

/// The result of a [`Computation`], which only its own room can read.
pub struct Computed(Result<Box<dyn Any + Send>, Fault>);

impl Computation {
    pub(crate) fn new<T: Send + 'static>(
        work: impl FnOnce(&mut dyn Rng) -> T + Send + 'static,
    ) -> Self {
        Self(Box::new(|rng| Box::new(work(rng))))
    }

    pub fn run(self, rng: &mut dyn Rng) -> Computed {
        Computed(catch_panic(|| Ok((self.0)(rng))))
    }
}

impl Computed {
    pub(crate) fn take<T: 'static>(self) -> Result<T, Fault> {
        let result = self.0?.downcast().map_err(|_| Fault::new("a result is for another room"))?;
        Ok(*result)
    }
}

/// It returns false once there are no more.
type AppendFrame = Box<dyn FnMut(&mut Vec<u8>) -> bool + Send>;

/// A copy of a room's state, which can be encoded without the room's lock.
pub struct Unsaved {
    pub(crate) room: RoomId,
    pub(crate) sequence: i64,
    pub(crate) touched: Moment,
    pub(crate) append_frame: AppendFrame,
    /// How many have been taken.
    pub(crate) parts: u32,
    /// What has been encoded, and is in none of them.
    pub(crate) bytes: Vec<u8>,
}

impl Unsaved {
    /// All that is left of it.
    pub fn encode(mut self) -> Result<Checkpoint, Fault> {
        self.encode_past(usize::MAX)?;
        let Self { room, sequence, touched, parts, bytes, .. } = self;
        Ok(Checkpoint { room, sequence, touched, parts, bytes })
    }

    /// Its next `size` bytes, unless they would be its last. A large room is never all in memory twice.
    pub(crate) fn take_part(&mut self, size: usize) -> Result<Option<Write>, Fault> {
        self.encode_past(size)?;
        if self.bytes.len() <= size {
            return Ok(None);
        }
        let Self { room, sequence, parts: index, .. } = *self;
        self.parts += 1;
        Ok(Some(Write::CheckpointPart {
            room,
            sequence,
            index,
            bytes: self.bytes.drain(..size).collect(),
        }))
    }

    fn encode_past(&mut self, size: usize) -> Result<(), Fault> {
        catch_panic(|| {
            while self.bytes.len() <= size && (self.append_frame)(&mut self.bytes) {}
            Ok(())
        })
    }
}

/// A room that has been empty for long enough to leave memory.
pub struct Vacant {
    pub(crate) room: RoomId,
    pub(crate) sequence: i64,
    /// Absent if it is as it was when it was loaded.
    pub(crate) unsaved: Option<Unsaved>,
}

/// What [`crate::Engine::unload`] takes.
pub struct Unloading {
    pub(crate) room: RoomId,
    pub(crate) sequence: i64,
    pub(crate) checkpoint: Option<Checkpoint>,
}

impl Vacant {
    /// The slow part of unloading. Nothing, if the room cannot be encoded.
    pub fn encode(self) -> Option<Unloading> {
        let Self { room, sequence, unsaved } = self;
        Some(Unloading {
            room,
            sequence,
            checkpoint: unsaved.map(Unsaved::encode).transpose().ok()?,
        })
    }
}

/// The players of a Swiss, between two rounds.
pub struct Unpaired {
    pub(crate) code: InviteCode,
    pub(crate) field: Field,
}

/// What [`crate::Engine::finish_pairing`] takes.
pub struct Paired {
    pub(crate) of: Unpaired,
    pub(crate) round: Round,
}

impl Unpaired {
    pub fn pair(self) -> Paired {
        Paired { round: self.field.pair(), of: self }
    }
}
