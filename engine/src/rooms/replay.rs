//! Writing a room's checkpoint, and building the room again from that and the facts after it.

use serde::Serialize;

use super::room::Room;
use crate::{
    common::time::Moment,
    fault::{Fault, catch_panic},
    store::{
        StoredRoom,
        format::{self, Unreadable},
        frame,
    },
};

pub(super) struct Replayed<R> {
    pub(super) room: R,
    /// The number of its last fact.
    pub(super) sequence: i64,
    /// Whether it has done without some facts, which were damaged.
    pub(super) has_gaps: bool,
    /// Whether its checkpoint was migrated as one frame, all of which any damage would cost.
    pub(super) is_one_frame: bool,
}

pub(super) fn encode_checkpoint(opening: &impl Serialize, facts: &[impl Serialize]) -> Vec<u8> {
    let (mut blob, mut append_frame) = (Vec::new(), checkpoint_frames(opening, facts));
    while append_frame(&mut blob) {}
    blob
}

/// Each call appends a frame, until it returns false. The first holds the opening and the first
/// fact, which say what the room is. Every other fact has a frame of its own.
pub(super) fn checkpoint_frames(
    opening: impl Serialize,
    facts: impl IntoIterator<Item: Serialize>,
) -> impl FnMut(&mut Vec<u8>) -> bool {
    let (mut opening, mut facts) = (Some(opening), facts.into_iter());
    move |out| {
        match (opening.take(), facts.next()) {
            (Some(opening), first) => frame::append(&(opening, first.as_slice()), out),
            (None, Some(fact)) => frame::append(&fact, out),
            (None, None) => return false,
        }
        true
    }
}

pub(super) fn replay<R: Room>(stored: &StoredRoom, now: Moment) -> Result<Replayed<R>, Fault> {
    catch_panic(|| {
        let mut frames =
            frame::all(&stored.checkpoint).map(|frame| frame.map_err(Unreadable::from));
        let first = frames.next().ok_or_else(|| Fault::new("the checkpoint is empty"))?;
        let (opening, facts): (R::Opening, Vec<R::Fact>) =
            first.and_then(format::decode).map_err(Fault::new)?;
        let room = R::open(stored.id, opening, now)?;
        let mut replayed = Replayed {
            room,
            sequence: stored.sequence,
            has_gaps: false,
            is_one_frame: facts.len() > 1,
        };
        for fact in
            facts.into_iter().map(Ok).chain(frames.map(|frame| frame.and_then(format::decode)))
        {
            replayed.apply(fact, now)?;
        }
        for &(number, ref bytes) in &stored.facts {
            if number != replayed.sequence + 1 {
                replayed.apply(
                    Err(Unreadable(format!("fact {} is missing", replayed.sequence + 1))),
                    now,
                )?;
            }
            replayed.sequence = number.max(replayed.sequence);
            replayed.apply(format::decode(bytes), now)?;
        }
        Ok(replayed)
    })
}

impl<R: Room> Replayed<R> {
    fn apply(&mut self, fact: Result<R::Fact, Unreadable>, now: Moment) -> Result<(), Fault> {
        if fact.is_err() {
            self.room.note_lost_fact();
        }
        match fact.map_err(Fault::new).and_then(|fact| self.room.apply(&fact, now)) {
            Err(_) if R::SURVIVES_GAPS => self.has_gaps = true,
            outcome => outcome?,
        }
        Ok(())
    }
}
