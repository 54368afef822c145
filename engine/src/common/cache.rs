//! Asking the processor for memory before it is needed.
//!
//! With many connections, each one's state has left the cache by its next move, and waiting for it
//! costs more than the rules do. A system call takes far longer than that wait, so whatever is
//! asked for just before one has arrived when it returns.

const LINE_BYTES: usize = 64;

/// Where a value lies. It borrows nothing, since asking for a stale address is harmless.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    start: usize,
    end: usize,
}

impl Span {
    pub fn of<T: ?Sized>(value: &T) -> Self {
        let start = std::ptr::from_ref(value).addr();
        Self { start, end: start + size_of_val(value) }
    }

    /// Returns at once.
    pub fn prefetch(self) {
        for line in (self.start / LINE_BYTES * LINE_BYTES..self.end).step_by(LINE_BYTES) {
            branches::prefetch_read_data::<u8, 0>(std::ptr::without_provenance(line));
        }
    }
}

pub fn prefetch<T: ?Sized>(value: &T) {
    Span::of(value).prefetch();
}
