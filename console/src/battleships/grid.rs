//! Drawing labelled grids within 80 columns.

use portside_rules::battleships::Square;

use crate::{
    screen::{Screen, padded},
    text::{Line, Tone},
};

/// Up to this size two grids fit side by side at three columns a square, and up to the
/// next at two. Larger ones are stacked.
const ROOMY_PAIR: u8 = 12;
const NARROW_PAIR: u8 = 18;
const HALF_SCREEN: usize = 38;
const GAP: &str = "    ";

/// What one square shows: one or two characters.
pub(super) struct Cell {
    pub(super) text: String,
    pub(super) tone: Tone,
    /// Marked with brackets, so that it stands out without colour too.
    pub(super) is_marked: bool,
}

pub(super) struct Grid<'a> {
    pub(super) title: String,
    pub(super) size: u8,
    pub(super) cell: Box<dyn Fn(Square) -> Cell + 'a>,
}

impl Grid<'_> {
    /// Its lines, all of one width. Only the title of the last grid across may overhang.
    fn lines(&self, is_narrow: bool, is_last: bool) -> Vec<Line> {
        let width = 1 + usize::from(self.size) * if is_narrow { 2 } else { 3 };
        let room = if is_last { width.max(HALF_SCREEN) } else { width };
        let title: String = textwrap::wrap(&self.title, room - 1)
            .first()
            .map(|line| line.to_string())
            .unwrap_or_default();
        let mut lines =
            vec![Line::from(Tone::Plain.paint(padded(&format!(" {title}"), width)).bold())];
        let labels = |label: &dyn Fn(u8) -> String| {
            Line::from(format!(" {}", (1..=self.size).map(label).collect::<String>()))
        };
        if is_narrow {
            lines.push(labels(&|number| {
                if number < 10 { "  ".into() } else { format!(" {}", number / 10) }
            }));
            lines.push(labels(&|number| format!(" {}", number % 10)));
        } else {
            lines.push(labels(&|number| format!(" {number:<2}")));
        }
        let squares: Vec<_> = Square::all(self.size).collect();
        for row in squares.chunks(self.size.into()) {
            let cells = row.iter().map(|&square| {
                let Cell { text, tone, is_marked } = (self.cell)(square);
                let text = match (is_narrow, is_marked) {
                    (true, true) => format!(">{text}"),
                    (true, false) => format!(" {text}"),
                    (false, true) => format!("[{text}]"),
                    (false, false) if text.len() > 1 => format!(" {text}"),
                    (false, false) => format!(" {text} "),
                };
                if is_marked { tone.paint(text).bold() } else { tone.paint(text) }
            });
            lines.push(Line::from(row[0].letter().to_string()).then(cells.collect::<Line>()));
        }
        lines
    }

    /// Draws it, with `beside` to its right, or below where there is no room.
    pub(super) fn show(&self, screen: &mut Screen, beside: &[String]) {
        let lines = self.lines(false, true);
        let fits = self.size <= 16 && beside.len() <= usize::from(self.size);
        let mut beside = beside.iter();
        for (index, line) in lines.into_iter().enumerate() {
            let note = if fits && index >= 2 { beside.next() } else { None };
            screen.push(line.then(GAP).then(note.map_or("", String::as_str)));
        }
        for note in beside {
            screen.line(format_args!("  {note}"));
        }
    }

    pub(super) fn show_pair(screen: &mut Screen, [left, right]: [Self; 2]) {
        if left.size > NARROW_PAIR {
            left.show(screen, &[]);
            return right.show(screen, &[]);
        }
        let is_narrow = left.size > ROOMY_PAIR;
        for (left, right) in
            left.lines(is_narrow, false).into_iter().zip(right.lines(is_narrow, true))
        {
            screen.push(left.then(GAP).then(right));
        }
    }
}

impl Cell {
    pub(super) fn new(text: impl ToString, tone: Tone) -> Self {
        Self { text: text.to_string(), tone, is_marked: false }
    }

    pub(super) fn water() -> Self {
        Self::new('.', Tone::Faint)
    }
}
