//! Who stands where.

use portside_protocol::{
    Reply,
    village::{self, Details, Request},
};
use portside_rules::village::Mark;

use super::with_npc;
use crate::{
    CommandError, Console, Outcome, Screen, Step,
    figure::{Block, MAX_NAMED, who},
    screen::counted,
    words,
};

/// Near enough for a cell to each step.
const NEAR: u16 = 7;

impl Console {
    pub(crate) fn map(&mut self, rest: &str) -> Outcome {
        if rest.is_empty() {
            return Ok(show(Request::Map, "the village".into()));
        }
        self.check_lobby("a map around one NPC")?;
        let around = |steps| {
            move |_: &mut Self, Details { id, npc, .. }| {
                Ok(show(
                    Request::Around { id, steps },
                    format!("{} around {}", counted(steps, "step"), npc.name),
                ))
            }
        };
        let (name, last) = words::last(rest);
        let Some(steps) = last.parse().ok().filter(|_| !name.is_empty()) else {
            return Ok(with_npc(self.look_up(rest, "map")?, around(NEAR)));
        };
        // A whole name wins, such as Guard 2.
        let by_steps = with_npc(self.look_up(name, "map")?, around(steps));
        let Ok(name) = rest.parse() else { return Ok(by_steps) };
        Ok(Step::Ask(
            Request::Find { name }.into(),
            Box::new(move |console, answer| match answer {
                Ok(Reply::Village(village::Reply::Npc(details))) => around(NEAR)(console, *details),
                _ => Ok(by_steps),
            }),
        ))
    }
}

fn show(request: Request, extent: String) -> Step {
    Step::ask(request, move |console, reply| {
        let Reply::Village(village::Reply::Map(mut map)) = reply else {
            return Err(CommandError::odd_reply());
        };
        map.marks.sort_by_key(|mark| (std::cmp::Reverse(mark.row), mark.column));
        let residents: u64 = map.marks.iter().map(|mark| u64::from(mark.count)).sum();
        console.screen.heading(format_args!("Map of {extent}, with {}", counted(residents, "NPC")));
        let is_crowded = residents > map.marks.len() as u64 || map.marks.len() > MAX_NAMED;
        if console.screen.style.is_plain {
            describe(&mut console.screen, map.marks);
        } else if residents > 0 {
            console.screen.add(Block::Map(map));
        }
        if is_crowded || residents == 1 {
            console.screen.advise("To zoom in or out, type map NAME, or map NAME STEPS.");
        }
        Ok(Step::Done)
    })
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
