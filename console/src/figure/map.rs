//! The village's map in text.

use portside_rules::village::{Map, Mark};
use unicode_width::UnicodeWidthStr;

use crate::text::{Line, Tone};

/// With more occupied cells than this, the map shows how crowded each is in place of who.
pub(crate) const MAX_NAMED: usize = 16;

pub(crate) fn who(mark: &Mark) -> String {
    let others =
        if mark.count > 1 { format!(", with {} more", mark.count - 1) } else { String::new() };
    format!("{} at {}{others}", mark.name, mark.position)
}

/// The picture, and the rows of its key. A name stands beside its mark if there is room for it.
pub(super) fn draw(map: &Map, window: usize) -> (Vec<Line>, Vec<Vec<String>>) {
    const MARGIN: usize = "y 999 |".len();
    let is_named = map.marks.len() <= MAX_NAMED;
    let symbol = |index: usize, mark: &Mark| match is_named {
        true => char::from(b'A' + index as u8),
        false => char::from_digit(mark.count, 10).unwrap_or('#'),
    };
    let start_of = |axis: usize, cell: u8| {
        u32::from(map.origin[axis]) + u32::from(cell) * u32::from(map.scale[axis])
    };
    let marks = || map.marks.iter().enumerate();
    let last_column = map.marks.iter().map(|mark| mark.column).max().unwrap_or(0);
    let mut lines = Vec::new();
    for row in (0..=map.marks.first().map_or(0, |mark| mark.row)).rev() {
        let mut line = Line::from(format!("y {:>3} |", start_of(1, row)));
        let mut here = marks().filter(|(_, mark)| mark.row == row).peekable();
        let mut used = 0;
        let ground = |from: usize, to: usize| {
            Tone::Faint
                .paint((from..to).map(|at| if at % 2 == 1 { '.' } else { ' ' }).collect::<String>())
        };
        while let Some((index, mark)) = here.next() {
            let at = 2 * usize::from(mark.column) + 1;
            let end = here.peek().map_or(window.saturating_sub(MARGIN), |(_, next)| {
                2 * usize::from(next.column) + 1
            });
            let name = format!(" {} ", mark.name);
            let name = if at + 1 + name.width() <= end { name } else { String::new() };
            line = line.then(ground(used, at)).then(Tone::Good.paint(symbol(index, mark)).bold());
            used = at + 1 + name.width();
            line = line.then(name);
        }
        lines.push(line.then(ground(used, 2 * (usize::from(last_column) + 1))));
    }
    lines.push(format!("      +{}", "--".repeat(usize::from(last_column) + 1)).into());
    let labels = (0..=last_column).step_by(4).map(|column| format!("{:<8}", start_of(0, column)));
    lines.push(format!("      x {}", labels.collect::<String>()).into());
    if is_named {
        let key = marks().map(|(index, mark)| vec![symbol(index, mark).into(), who(mark)]);
        return (lines, key.collect());
    }
    let [across, up] = map.scale;
    let note =
        format!("Each cell spans {across} by {up} steps and counts its NPCs; # is ten or more.");
    lines.push(Tone::Faint.paint(note).into());
    (lines, Vec::new())
}
