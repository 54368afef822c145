//! Chat and presence, which work alike in every room.

use portside_protocol::{Request, RoomEvent};
use portside_rules::text::PlayerName;

use super::{Console, Outcome, Place, Step, arguments, figure::Block, screen::counted};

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
            Place::Match(_) if self.has_lobby() => {
                format!(" The game waits: you may park it, or abort it with leave {when}.")
            }
            Place::Match(_) => format!(" The game waits; you may leave it {when}."),
            _ => String::new(),
        };
        self.screen.warn(format_args!("{name} is away.{advice}"));
    }

    pub(super) fn say(&mut self, text: &str) -> Outcome {
        Ok(Step::send(Request::Say(arguments::message(text, "say")?)))
    }
}
