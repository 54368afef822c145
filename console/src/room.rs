//! Chat and presence, which work alike in every room.

use portside_protocol::{Request, RoomEvent};
use portside_rules::text::{PlayerName, fold};

use super::{
    CommandError, Console, Outcome, Place, Step, arguments, figure::Block, screen::counted,
};

impl Console {
    pub(super) fn hear_room(&mut self, event: RoomEvent) {
        match event {
            RoomEvent::Said { name, text } if !self.ignores(&name) => {
                self.meet(&name);
                self.screen.add(Block::Chat { name, text });
            }
            RoomEvent::Arrived { name } => {
                self.meet(&name);
                self.screen.hint(format_args!("{name} has come in."));
            }
            RoomEvent::Departed { name } => self.screen.hint(format_args!("{name} has gone.")),
            RoomEvent::Away { name, for_seconds } => self.tell_absence(&name, for_seconds),
            RoomEvent::Back { name } => {
                self.absent.retain(|absent| *absent != name);
                self.screen.good(format_args!("{name} is back."));
            }
            _ => {}
        }
    }

    fn tell_absence(&mut self, name: &PlayerName, for_seconds: u32) {
        self.absent.retain(|absent| absent != name);
        self.absent.push(name.clone());
        let when = match self.away_seconds.saturating_sub(for_seconds) {
            0 => "now".into(),
            seconds => format!("in {}", counted(seconds, "second")),
        };
        let advice = match &self.place {
            Place::Match(view) if view.side().is_none() || view.ending().is_some() => String::new(),
            Place::Match(view) if view.clock_seconds.is_some() => {
                format!(" You may claim the win {when}.")
            }
            Place::Match(_) => format!(" The game waits; you may leave it {when}."),
            _ => String::new(),
        };
        self.screen.warn(format_args!("{name} is away.{advice}"));
    }

    pub(super) fn say(&mut self, text: &str) -> Outcome {
        if text.is_empty() {
            return Err(arguments::missing("something to say", "say"));
        }
        Ok(Step::send(Request::Say(
            text.parse()
                .map_err(|error| CommandError::new(format_args!("that message {error}")))?,
        )))
    }

    pub(super) fn set_ignored(&mut self, name: &str, is_ignored: bool) -> Outcome {
        const MAX_IGNORED: usize = 1_000;
        let name = arguments::player(name, if is_ignored { "ignore" } else { "unignore" })?;
        let (key, ignored) = (fold(name.as_str()), &mut self.memory.ignored);
        match is_ignored {
            true if key == fold(self.me.as_str()) => {
                return Err(CommandError::new("you cannot ignore yourself"));
            }
            true if ignored.len() >= MAX_IGNORED => {
                return Err(CommandError::new(format_args!(
                    "the limit is {MAX_IGNORED} ignored names"
                )));
            }
            false if !ignored.contains(&key) => {
                return Err(CommandError::new(format_args!("you are not ignoring {name}")));
            }
            true => ignored.insert(key),
            false => ignored.remove(&key),
        };
        self.has_new_memory = true;
        self.screen.line(format_args!(
            "{} {name}.",
            if is_ignored { "Ignoring" } else { "No longer ignoring" }
        ));
        Ok(Step::Done)
    }
}
