//! Lines waiting to be shown.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use portside_rules::text::printable;
use unicode_width::UnicodeWidthStr;

// Only the terminal's own palette, and no black, white or yellow, so that all of it reads
// on light and dark backgrounds alike.
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const WATER: Style = AnsiColor::Cyan.on_default();
pub(super) const WARNING: Style = AnsiColor::Magenta.on_default();
pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();

/// How output should look.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Look {
    pub(crate) has_colour: bool,
    /// Sentences only, for screen readers.
    pub(crate) is_plain: bool,
    /// A person is watching, so boards are worth showing unasked.
    pub(crate) is_interactive: bool,
}

#[derive(Debug)]
pub(crate) struct Screen {
    pub(crate) look: Look,
    lines: Vec<String>,
    wants_bell: bool,
}

impl Screen {
    pub(crate) fn new(look: Look) -> Self {
        Self { look, lines: Vec::new(), wants_bell: false }
    }

    /// The waiting lines, and whether to ring the bell.
    pub(crate) fn take(&mut self) -> (Vec<String>, bool) {
        (std::mem::take(&mut self.lines), std::mem::take(&mut self.wants_bell))
    }

    /// Text in a style. Nothing gets through that could steer the terminal.
    pub(super) fn paint(&self, style: Style, text: impl Display) -> String {
        let text = text.to_string();
        if self.look.has_colour {
            format!("{style}{}{style:#}", printable(&text))
        } else {
            printable(&text).into_owned()
        }
    }

    /// Adds a line made of painted parts.
    pub(super) fn painted(&mut self, line: impl AsRef<str>) {
        self.lines.push(line.as_ref().trim_end().to_owned());
    }

    pub(super) fn styled(&mut self, style: Style, text: impl Display) {
        self.painted(self.paint(style, text));
    }

    pub(crate) fn line(&mut self, text: impl Display) {
        self.styled(Style::new(), text);
    }

    pub(crate) fn blank(&mut self) {
        self.painted("");
    }

    pub(crate) fn heading(&mut self, text: impl Display) {
        self.styled(STRONG, text);
    }

    pub(crate) fn good(&mut self, text: impl Display) {
        self.styled(GOOD, text);
    }

    pub(crate) fn warn(&mut self, text: impl Display) {
        self.styled(WARNING, text);
    }

    pub(crate) fn hint(&mut self, text: impl Display) {
        self.styled(FAINT, text);
    }

    pub(crate) fn error(&mut self, cause: impl Display) {
        self.styled(BAD, format_args!("Error: {cause}"));
    }

    pub(super) fn ring(&mut self) {
        self.wants_bell = true;
    }

    /// Rows of unpainted cells, lined up however wide their characters are.
    pub(super) fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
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
                        if self.look.is_plain { cell.clone() } else { padded(cell, width) }
                    },
                )
                .collect();
            self.line(format_args!("  {}", cells.join("  ")));
        }
    }
}

/// `text`, with spaces after it up to `width` columns.
pub(super) fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// "1 ship", "2 ships".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(0);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The items with commas between, or "none".
pub(super) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
