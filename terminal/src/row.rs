//! A row of a panel, and the least that must be written to change it.

use portside_console::{Line, Look};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::ansi::{AUTOWRAP_OFF, AUTOWRAP_ON, CLEAR_ROW, Codes, RESET};

/// A server keeps one for each row of each player's panel, so it is small.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    text: Box<str>,
    /// One for each character that is not a space.
    looks: Box<[Look]>,
}

/// Writes characters, and changes the style only where that shows.
struct Pen<'a> {
    codes: &'a mut Codes,
    look: Look,
}

impl Row {
    /// As much of `line` as fits.
    pub(crate) fn new(line: &Line, columns: usize, has_colour: bool) -> Self {
        let mut used = 0;
        let fitting = line.characters().take_while(|(c, _)| {
            used += c.width().unwrap_or(0);
            used <= columns
        });
        let (mut text, mut looks) = (String::new(), Vec::new());
        for (c, look) in fitting {
            text.push(c);
            looks.extend((c != ' ').then(|| if has_colour { look } else { Look::default() }));
        }
        Self { text: text.trim_end_matches(' ').into(), looks: looks[..].into() }
    }

    pub(crate) fn width(&self) -> usize {
        self.text.width()
    }

    fn cells(&self) -> impl Iterator<Item = (char, Look)> {
        let mut looks = self.looks.iter().copied();
        self.text
            .chars()
            .map(move |c| (c, (c != ' ').then(|| looks.next()).flatten().unwrap_or_default()))
    }

    /// Writes it on an empty row. Terminals disagree about the width of some characters, so one
    /// that has any is cut off rather than wrapped.
    pub(crate) fn write(&self, codes: &mut Codes) {
        let (off, on) = if self.text.is_ascii() { ("", "") } else { (AUTOWRAP_OFF, AUTOWRAP_ON) };
        let mut pen = Pen::new(codes.text(off));
        self.cells().for_each(|cell| pen.write(cell));
        pen.finish().text(on);
    }

    /// Turns `old`, which is on this row of the screen, into this one.
    pub(crate) fn write_over(&self, old: &Self, row: usize, codes: &mut Codes) {
        if !self.text.is_ascii() || !old.text.is_ascii() {
            return self.write(codes.go_to(row, 0).text(CLEAR_ROW));
        }
        let blanks = || std::iter::repeat((' ', Look::default()));
        let pairs = self.cells().chain(blanks()).zip(old.cells().chain(blanks()));
        let (mut pen, mut cursor) = (Pen::new(codes), None);
        for (column, (new, old)) in (0..self.text.len().max(old.text.len())).zip(pairs) {
            if new != old {
                match cursor.replace(column + 1) {
                    Some(cursor) => pen.codes.right(column - cursor),
                    None => pen.codes.go_to(row, column),
                };
                pen.write(new);
            }
        }
        pen.finish();
    }
}

impl<'a> Pen<'a> {
    fn new(codes: &'a mut Codes) -> Self {
        Self { codes, look: Look::default() }
    }

    fn write(&mut self, (c, look): (char, Look)) {
        if c != ' ' {
            self.change_to(look);
        }
        self.codes.text(c);
    }

    fn change_to(&mut self, look: Look) {
        let before = std::mem::replace(&mut self.look, look);
        if before != look {
            let reset = if before == Look::default() { "" } else { RESET };
            // One sequence can hold them all.
            self.codes.text(format!("{reset}{}", look.ansi_style()).replace("m\x1b[", ";"));
        }
    }

    fn finish(mut self) -> &'a mut Codes {
        self.change_to(Look::default());
        self.codes
    }
}
