//! Keeping the journal short: checkpoint every room that has changed, then drop the batches
//! that this makes needless. It is done a little at a time, so that no commit is slow.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::{Engine, context::Context, job::Unsaved};
use crate::{
    common::ids::RoomId,
    fault::Fault,
    store::{Changes, Committed, Write},
};

/// The journal is compacted at this size, or at the size of the last checkpoints if that is
/// more. So start-up replays little, and compacting costs no more than playing.
const MIN_JOURNAL_BYTES: usize = 1024 * 1024;
/// The most that one step adds to a commit.
const STEP_BYTES: usize = 128 * 1024;
const STEP_ROOMS: usize = 100;

/// When a compaction is due.
pub(crate) struct Schedule {
    journal_bytes: AtomicUsize,
    due_at_bytes: AtomicUsize,
    is_running: AtomicBool,
    has_more_to_trim: AtomicBool,
}

impl Schedule {
    pub(crate) fn new(journal_bytes: usize) -> Self {
        Self {
            journal_bytes: journal_bytes.into(),
            due_at_bytes: MIN_JOURNAL_BYTES.into(),
            is_running: false.into(),
            has_more_to_trim: false.into(),
        }
    }

    /// Returns whether to start a compaction.
    pub(crate) fn note_commit(&self, changes: &Changes, committed: &Committed) -> bool {
        if let Some(has_more) = committed.has_more_to_trim {
            self.has_more_to_trim.store(has_more, SeqCst);
        }
        if changes.is_empty() {
            return false;
        }
        let added = changes.journal_bytes();
        self.journal_bytes.fetch_add(added, SeqCst) + added >= self.due_at_bytes.load(SeqCst)
            && !self.is_running.swap(true, SeqCst)
    }
}

/// One pass over the rooms. Only one may run at a time.
pub struct Compaction {
    /// The first batch that the checkpoints may not cover.
    first_kept: i64,
    stage: Stage,
    /// The last room that has been looked at.
    cursor: RoomId,
    /// A checkpoint that is being written in parts.
    unfinished: Option<Unsaved>,
    step_bytes: usize,
    total_bytes: usize,
    /// A broken room needs the journal to be rebuilt, so then it is kept for now.
    has_met_broken_room: bool,
}

enum Stage {
    Checkpointing,
    Trimming,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// Wait until what was queued is stored, and take another step.
    More,
    Done,
}

impl Compaction {
    /// Reserves the right to start one before it is due, unless one is running.
    pub fn reserve(engine: &Engine) -> bool {
        !engine.compaction.is_running.swap(true, SeqCst)
    }

    pub fn start(engine: &Engine) -> Self {
        engine.compaction.is_running.store(true, SeqCst);
        engine.compaction.journal_bytes.store(0, SeqCst);
        Self {
            first_kept: engine.services.journal.open_number(),
            stage: Stage::Checkpointing,
            cursor: RoomId(0),
            unfinished: None,
            step_bytes: STEP_BYTES,
            total_bytes: 0,
            has_met_broken_room: false,
        }
    }

    /// With steps so small that ordinary rooms are written in parts.
    pub fn in_steps_of(self, step_bytes: usize) -> Self {
        Self { step_bytes, ..self }
    }

    /// Queues the next step. It holds no lock while it encodes.
    pub fn step(&mut self, engine: &Engine, cx: &mut Context<'_>) -> Progress {
        let schedule = &engine.compaction;
        let is_trim_due = match self.stage {
            Stage::Checkpointing => match self.checkpoint_some(engine, cx) {
                Progress::More => return Progress::More,
                Progress::Done => !self.has_met_broken_room,
            },
            Stage::Trimming => schedule.has_more_to_trim.load(SeqCst),
        };
        if is_trim_due {
            self.stage = Stage::Trimming;
            cx.transaction.changes.write(Write::Trim { below: self.first_kept });
            return Progress::More;
        }
        schedule.due_at_bytes.store(self.total_bytes.max(MIN_JOURNAL_BYTES), SeqCst);
        schedule.is_running.store(false, SeqCst);
        Progress::Done
    }

    fn checkpoint_some(&mut self, engine: &Engine, cx: &mut Context<'_>) -> Progress {
        let mut bytes = 0;
        for _ in 0..STEP_ROOMS {
            if self.unfinished.is_none() {
                let Some((id, room)) = engine.rooms.after(self.cursor) else {
                    return Progress::Done;
                };
                self.cursor = id;
                let unsaved = engine.with_room(&room, cx, |room, cx| room.take_unsaved(cx));
                match unsaved {
                    Ok(unsaved) => self.unfinished = unsaved,
                    Err(_) => self.has_met_broken_room = true,
                }
            }
            match self.write_part(cx) {
                Ok(size) => bytes += size,
                Err(_) => {
                    self.has_met_broken_room = true;
                    engine.rooms.get(self.cursor).inspect(|room| room.lock().mark_unsaved());
                }
            }
            cx.queue();
            if bytes >= self.step_bytes {
                break;
            }
        }
        Progress::More
    }

    /// Writes the next part of the unfinished checkpoint, or the last. Returns its size.
    fn write_part(&mut self, cx: &mut Context<'_>) -> Result<usize, Fault> {
        let Some(mut unsaved) = self.unfinished.take() else { return Ok(0) };
        let (size, write) = match unsaved.take_part(self.step_bytes)? {
            Some(part) => {
                self.unfinished = Some(unsaved);
                (self.step_bytes, part)
            }
            None => {
                let checkpoint = unsaved.encode()?;
                (checkpoint.bytes.len(), Write::Checkpoint(checkpoint))
            }
        };
        cx.transaction.changes.write(write);
        self.total_bytes += size;
        Ok(size)
    }
}
