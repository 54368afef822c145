use std::{fmt, str::FromStr};

use crate::text::excerpt;

/// The widest board: one row for each letter.
pub(super) const MAX_SIZE: u8 = 26;

/// A square such as `B7`. Letters are rows and numbers are columns.
///
/// It lies on the largest board; whether it lies on this one is the game's to say.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    row: u8,
    column: u8,
}

/// Text that does not name a square or a line of squares.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotationError {
    #[error("{0} is not a square; give a letter and a number, as in B7")]
    Square(String),
    #[error("{0} is off the board")]
    OffEveryBoard(String),
    #[error("{0} is not a line of squares; give both ends, as in A1-A5")]
    Line(String),
    #[error("{0} and {1} are not in one row or column")]
    Crooked(Square, Square),
}

impl Square {
    /// The square at a row and a column, both counted from 0.
    pub fn new(row: u8, column: u8) -> Option<Self> {
        (row < MAX_SIZE && column < MAX_SIZE).then_some(Self { row, column })
    }

    /// The row, from 0.
    pub fn row(self) -> u8 {
        self.row
    }

    /// The column, from 0.
    pub fn column(self) -> u8 {
        self.column
    }

    /// The letter of the row.
    pub fn letter(self) -> char {
        char::from(b'A' + self.row)
    }

    /// Every square of a board, row by row.
    pub fn all(size: u8) -> impl Iterator<Item = Self> + Clone {
        let size = size.min(MAX_SIZE);
        (0..size).flat_map(move |row| (0..size).map(move |column| Self { row, column }))
    }

    /// Reads squares written one after another: `A1 b-2, C 3 4D`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, NotationError> {
        let mut words = text
            .split(|c: char| c.is_whitespace() || ",;-".contains(c))
            .filter(|word| !word.is_empty());
        let mut squares = Vec::new();
        while let Some(word) = words.next() {
            let is_half = word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit());
            squares.push(match is_half.then(|| words.next()).flatten() {
                Some(other_half) => format!("{word} {other_half}").parse()?,
                None => word.parse()?,
            });
        }
        Ok(squares)
    }

    pub(super) fn offset(self, rows: i8, columns: i8) -> Option<Self> {
        Self::new(self.row.checked_add_signed(rows)?, self.column.checked_add_signed(columns)?)
    }

    pub(super) fn is_on(self, size: u8) -> bool {
        self.row < size && self.column < size
    }

    pub(super) fn index(self, size: u8) -> usize {
        usize::from(self.row) * usize::from(size) + usize::from(self.column)
    }
}

impl FromStr for Square {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let text = text.trim();
        let malformed = || NotationError::Square(excerpt(text));
        let (letter, digits) = match text.as_bytes() {
            [letter, ..] if letter.is_ascii_alphabetic() => (letter, &text[1..]),
            [.., letter] if letter.is_ascii_alphabetic() => (letter, &text[..text.len() - 1]),
            _ => return Err(malformed()),
        };
        let digits = digits.trim_matches([' ', '-']);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(malformed());
        }
        digits
            .parse::<u8>()
            .ok()
            .and_then(|number| {
                Self::new(letter.to_ascii_uppercase() - b'A', number.checked_sub(1)?)
            })
            .ok_or_else(|| NotationError::OffEveryBoard(excerpt(text)))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, number) = (self.letter(), self.column + 1);
        // Padding needs a string of its own, which a move in JSON can do without.
        if f.width().is_some() {
            f.pad(&format!("{letter}{number}"))
        } else {
            write!(f, "{letter}{number}")
        }
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

crate::serde_as_notation!(
    Square,
    "Square",
    "B7",
    (u8, u8),
    |square: &Self| (square.row, square.column),
    |(row, column)| {
        Self::new(row, column)
            .ok_or_else(|| NotationError::OffEveryBoard(format!("row {row}, column {column}")))
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_same_square() {
        for text in ["B7", "b7", "B-7", "b 7", "7B", "7 b", " B07 "] {
            assert_eq!(text.parse().ok(), Square::new(1, 6), "{text}");
            assert_eq!(Square::parse_list(text).unwrap(), [Square::new(1, 6).unwrap()]);
        }
    }

    #[test]
    fn near_squares_are_refused() {
        for text in ["", "a", "7", "A0", "ab5", "é5", "5é", "A99999999999", "A27", "A+5", "A1B"] {
            assert!(text.parse::<Square>().is_err(), "{text}");
        }
    }

    #[test]
    fn lists_mix_spellings() {
        assert_eq!(
            format!("{:?}", Square::parse_list("A1 b-2, C 3 4D").unwrap()),
            "[A1, B2, C3, D4]"
        );
    }
}
