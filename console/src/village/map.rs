//! Who stands where.

use portside_protocol::{
    Reply,
    village::{self, Request},
};
use portside_rules::village::Mark;

use crate::{
    CommandError, Console, Outcome, Screen, Step,
    figure::{Block, MAX_NAMED, who},
    screen::counted,
};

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
                console.screen.add(Block::Map(map));
            }
            Ok(Step::Done)
        }))
    }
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
