//! A picture of who stands where.

use portside_protocol::{
    Reply,
    village::{self, Request},
};
use portside_rules::village::{Map, Mark};

use crate::{
    CommandError, Console, Outcome, Screen, Step,
    screen::counted,
    text::{Line, Tone},
};

/// With more occupied cells than this, the map shows how crowded each is in place of who.
const MAX_NAMED: usize = 16;

impl Console {
    pub(crate) fn map(&mut self) -> Outcome {
        Ok(Step::ask(Request::Map, |console, reply| {
            let Reply::Village(village::Reply::Map(mut map)) = reply else {
                return Err(CommandError::odd_reply());
            };
            map.marks.sort_by_key(|mark| (std::cmp::Reverse(mark.row), mark.column));
            let residents: u64 = map.marks.iter().map(|mark| u64::from(mark.count)).sum();
            console
                .screen
                .heading(format_args!("Map of the village, with {}", counted(residents, "NPC")));
            if console.screen.style.is_plain {
                describe(&mut console.screen, map.marks);
            } else if residents > 0 {
                draw(&mut console.screen, &map);
            }
            Ok(Step::Done)
        }))
    }
}

fn who(mark: &Mark) -> String {
    let others =
        if mark.count > 1 { format!(", with {} more", mark.count - 1) } else { String::new() };
    format!("{} at {}{others}", mark.name, mark.position)
}

fn describe(screen: &mut Screen, mut marks: Vec<Mark>) {
    if marks.len() > MAX_NAMED {
        screen.line("The most crowded places:");
        marks.sort_by_key(|mark| std::cmp::Reverse(mark.count));
    }
    for mark in marks.iter().take(MAX_NAMED) {
        screen.line(format_args!("{}.", who(mark)));
    }
}

fn draw(screen: &mut Screen, map: &Map) {
    let is_named = map.marks.len() <= MAX_NAMED;
    let symbol = |index: usize, mark: &Mark| match is_named {
        true => char::from(b'A' + index as u8),
        false => char::from_digit(mark.count, 10).unwrap_or('#'),
    };
    let start_of = |axis: usize, cell: u8| {
        u32::from(map.origin[axis]) + u32::from(cell) * u32::from(map.scale[axis])
    };
    let last_column = map.marks.iter().map(|mark| mark.column).max().unwrap_or(0);
    for row in (0..=map.marks.first().map_or(0, |mark| mark.row)).rev() {
        let cells = (0..=last_column).map(|column| {
            match map
                .marks
                .iter()
                .enumerate()
                .find(|(_, mark)| (mark.row, mark.column) == (row, column))
            {
                Some((index, mark)) => {
                    Tone::Good.paint(format_args!(" {}", symbol(index, mark))).bold()
                }
                None => Tone::Faint.paint(" ."),
            }
        });
        screen
            .push(Line::from(format!("y {:>3} |", start_of(1, row))).then(cells.collect::<Line>()));
    }
    screen.line(format_args!("      +{}", "--".repeat(usize::from(last_column) + 1)));
    screen.line(format_args!(
        "      x {}",
        (0..=last_column)
            .step_by(4)
            .map(|column| format!("{:<8}", start_of(0, column)))
            .collect::<String>()
    ));
    if is_named {
        screen.table(
            map.marks
                .iter()
                .enumerate()
                .map(|(index, mark)| vec![symbol(index, mark).into(), who(mark)]),
        );
    } else {
        screen.hint(format_args!(
            "Each cell spans {} by {} steps and counts its NPCs; # is ten or more.",
            map.scale[0], map.scale[1]
        ));
    }
}
