//! Stored before told: changes and the messages about them queue here together, and
//! the messages leave only once their batch is committed.

use std::{mem, sync::Arc};

use super::transaction::{Outgoing, Transaction};
use crate::{
    common::{cache::prefetch, lock::SharedLock, metrics::Seconds},
    driver::Driver,
    store::Changes,
};

/// An event for each player, and a reply.
const MESSAGES_IN_MOVE: usize = 3;

/// The transactions that share one commit.
#[derive(Default)]
pub struct Batch {
    /// What it is stored under. A batch with no changes is not stored, and uses up no number.
    pub number: i64,
    pub changes: Changes,
    /// In the order in which each connection must hear them.
    pub outgoing: Vec<Outgoing>,
    /// To be called once the batch is stored.
    pub receipts: Vec<Box<dyn FnOnce() + Send>>,
}

/// The engine's state can no longer be trusted, so nothing more may be stored.
#[derive(Debug, thiserror::Error)]
#[error("the hall panicked")]
pub struct Halted;

pub struct Journal {
    /// Held to append one transaction, or to swap the batch for an empty one.
    open: SharedLock<Open>,
    driver: Arc<dyn Driver>,
}

struct Open {
    batch: Batch,
    is_halted: bool,
}

impl Batch {
    fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.outgoing.is_empty() && self.receipts.is_empty()
    }
}

impl Journal {
    pub(crate) fn new(next_batch: i64, driver: Arc<dyn Driver>, serial: &Seconds) -> Self {
        let open =
            Open { batch: Batch { number: next_batch, ..Batch::default() }, is_halted: false };
        Self { open: SharedLock::new(open, serial), driver }
    }

    /// Moves a transaction into the open batch.
    pub(crate) fn push(&self, transaction: &mut Transaction) {
        if !transaction.is_empty() {
            self.add(|batch| {
                batch.changes.append(&mut transaction.changes);
                batch.outgoing.append(&mut transaction.outgoing);
                batch
                    .outgoing
                    .spare_capacity_mut()
                    .get(..MESSAGES_IN_MOVE)
                    .inspect(|next| prefetch(*next));
            });
        }
    }

    /// Has `receipt` called once everything queued so far is stored, or dropped if it never is.
    pub fn when_stored(&self, receipt: impl FnOnce() + Send + 'static) {
        let receipt = Box::new(receipt);
        self.add(|batch| batch.receipts.push(receipt));
    }

    fn add(&self, add: impl FnOnce(&mut Batch)) {
        let mut open = self.open.lock();
        let was_empty = open.batch.is_empty();
        add(&mut open.batch);
        drop(open);
        if was_empty {
            self.driver.batch_opened();
        }
    }

    pub(crate) fn halt(&self) {
        self.open.lock().is_halted = true;
        self.driver.batch_opened();
    }

    /// The number that the open batch will be stored under.
    pub(crate) fn open_number(&self) -> i64 {
        self.open.lock().batch.number
    }

    /// Takes the open batch.
    pub fn take(&self) -> Result<Batch, Halted> {
        let Open { batch, is_halted } = &mut *self.open.lock();
        if *is_halted {
            return Err(Halted);
        }
        let next = Batch {
            number: batch.number + i64::from(!batch.changes.is_empty()),
            // The next is likely to be as large, and growing it would copy it again and again.
            outgoing: Vec::with_capacity(batch.outgoing.capacity().min(2 * batch.outgoing.len())),
            ..Batch::default()
        };
        Ok(mem::replace(batch, next))
    }
}
