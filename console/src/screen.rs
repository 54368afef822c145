//! Lines waiting to be shown.

use std::{fmt::Display, mem};

use unicode_width::UnicodeWidthStr;

use crate::text::{Line, Tone, wrap};

/// On a narrower terminal, wrapping would do more harm than good.
const MIN_WRAP_COLUMNS: u16 = 20;

/// How output should look.
#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub has_colour: bool,
    /// Sentences only, for screen readers.
    pub is_plain: bool,
    /// A person is watching, so boards are worth showing unasked.
    pub is_interactive: bool,
}

/// What a console has to show since it was last asked.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Output {
    pub lines: Vec<Line>,
    /// Whether to ring the bell.
    pub ring: bool,
    /// Where the player is. It is empty once the console has ended.
    pub prompt: String,
    pub style: Style,
}

impl Output {
    /// The lines as a terminal of this many columns shows them, or a pipe.
    pub fn render(&self, columns: Option<u16>) -> Vec<String> {
        let render =
            |line: &Line| if self.style.has_colour { line.to_ansi() } else { line.to_string() };
        let lines = self.lines.iter().map(render);
        match columns {
            Some(columns @ MIN_WRAP_COLUMNS..) => {
                lines.flat_map(|line| wrap(line, columns.into())).collect()
            }
            _ => lines.collect(),
        }
    }
}

/// Collects lines until they are shown.
#[derive(Debug)]
pub struct Screen {
    pub style: Style,
    lines: Vec<Line>,
    wants_bell: bool,
}

impl Screen {
    pub fn new(style: Style) -> Self {
        Self { style, lines: Vec::new(), wants_bell: false }
    }

    /// Takes all that is waiting, to be shown with this prompt.
    pub fn take(&mut self, prompt: String) -> Output {
        let (lines, ring) = (mem::take(&mut self.lines), mem::take(&mut self.wants_bell));
        Output { lines, ring, prompt, style: self.style }
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        self.lines.append(&mut other.lines);
        self.wants_bell |= other.wants_bell;
    }

    pub(crate) fn push(&mut self, line: impl Into<Line>) {
        let mut line = line.into();
        line.trim_end();
        self.lines.push(line);
    }

    pub fn line(&mut self, text: impl Display) {
        self.push(Tone::Plain.paint(text));
    }

    pub(crate) fn blank(&mut self) {
        self.push(Line::default());
    }

    pub fn heading(&mut self, text: impl Display) {
        self.push(Tone::Plain.paint(text).bold());
    }

    pub fn good(&mut self, text: impl Display) {
        self.push(Tone::Good.paint(text));
    }

    pub(crate) fn warn(&mut self, text: impl Display) {
        self.push(Tone::Warning.paint(text));
    }

    pub fn hint(&mut self, text: impl Display) {
        self.push(Tone::Faint.paint(text));
    }

    pub(crate) fn error(&mut self, cause: impl Display) {
        self.push(Tone::Bad.paint(format_args!("Error: {cause}")));
    }

    pub(crate) fn ring(&mut self) {
        self.wants_bell = true;
    }

    /// Rows of cells, lined up however wide their characters are.
    pub(crate) fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let width = |column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.width())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in &rows {
            let cells: Vec<_> = row
                .iter()
                .zip(&widths)
                .map(
                    |(cell, &width)| {
                        if self.style.is_plain { cell.clone() } else { padded(cell, width) }
                    },
                )
                .collect();
            self.line(format_args!("  {}", cells.join("  ")));
        }
    }
}

/// `text`, with spaces after it up to `width` columns.
pub(crate) fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// "1 ship", "2 ships".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(0);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The items with commas between, or "none".
pub(crate) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
