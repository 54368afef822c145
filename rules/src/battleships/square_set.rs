use std::ops::Range;

use super::{Direction, Placement, Square, square::MAX_SIZE};

/// A set of squares, kept by row and by column so that any ship is tested in one step.
#[derive(Debug, Clone, Default)]
pub(super) struct SquareSet {
    rows: [u32; MAX_SIZE as usize],
    columns: [u32; MAX_SIZE as usize],
}

impl SquareSet {
    pub(super) fn contains(&self, square: Square) -> bool {
        self.rows[usize::from(square.row())] >> square.column() & 1 == 1
    }

    pub(super) fn insert(&mut self, square: Square) {
        self.rows[usize::from(square.row())] |= 1 << square.column();
        self.columns[usize::from(square.column())] |= 1 << square.row();
    }

    /// Adds a ship and the `margin` that others must keep from it.
    pub(super) fn reserve(&mut self, placement: Placement, margin: u8) {
        let (rows, columns) = placement.spans(margin);
        let bits = |span: &Range<u8>| (1 << span.end) - (1 << span.start);
        let (row_bits, column_bits) = (bits(&rows), bits(&columns));
        rows.for_each(|row| self.rows[usize::from(row)] |= column_bits);
        columns.for_each(|column| self.columns[usize::from(column)] |= row_bits);
    }

    /// A copy with [`Self::reserve`] done to it.
    pub(super) fn with(&self, placement: Placement, margin: u8) -> Self {
        let mut set = self.clone();
        set.reserve(placement, margin);
        set
    }

    /// How many of the placement's squares are in the set.
    pub(super) fn count_in(&self, placement: Placement) -> u8 {
        self.bits_in(placement).count_ones() as u8
    }

    pub(super) fn meets(&self, placement: Placement) -> bool {
        self.bits_in(placement) != 0
    }

    fn bits_in(&self, placement: Placement) -> u32 {
        let first = placement.first();
        let line = match placement.direction() {
            Direction::Across => self.rows[usize::from(first.row())] >> first.column(),
            Direction::Down => self.columns[usize::from(first.column())] >> first.row(),
        };
        line & ((1 << placement.length()) - 1)
    }
}

impl FromIterator<Square> for SquareSet {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        let mut set = Self::default();
        squares.into_iter().for_each(|square| set.insert(square));
        set
    }
}
