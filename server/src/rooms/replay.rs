//! Building a room again from its checkpoint and the facts after it.

use super::room::{Fault, Room, contain};
use crate::{
    clock::Moment,
    store::{Checkpoint, StoredRoom, format},
};

/// The room, and the number of its last fact.
pub(super) fn replay<R: Room>(stored: &StoredRoom, now: Moment) -> Result<(R, i64), Fault> {
    contain(|| {
        let Checkpoint { room: id, mut sequence, ref bytes, .. } = stored.checkpoint;
        let (opening, facts): (R::Opening, Vec<R::Fact>) =
            format::decode(bytes).map_err(Fault::new)?;
        let mut room = R::open(id, opening, now)?;
        facts.iter().try_for_each(|fact| room.apply(fact, now))?;
        for (number, bytes) in &stored.facts {
            sequence += 1;
            if *number != sequence {
                return Err(Fault::new(format_args!("fact {sequence} is missing")));
            }
            room.apply(&format::decode(bytes).map_err(Fault::new)?, now)?;
        }
        Ok((room, sequence))
    })
}
