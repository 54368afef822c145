//! What a page shows, above the room, of things that are going on elsewhere.

use portside_protocol::{
    hall::Waiting,
    lobby::{GameState, OwnGame, Seek},
};

use super::{Action, Group};
use crate::{
    Console, Place,
    lobby::{play_line, seeker},
    own_games::state_words,
    waiting::awaited,
};

fn resume(OwnGame { opponent, state, .. }: &OwnGame) -> Action {
    let label = format!("{}: {}", opponent.name, state_words(*state));
    let action = Action::new(label, format_args!("resume {}", opponent.name));
    if *state == GameState::YourTurn { action.primary() } else { action }
}

fn take_up(seek: &Seek) -> Action {
    let label = format!("Play {}: {}", seeker(seek, crate::Style::default()), seek.terms);
    Action::new(label, play_line(&seek.terms)).primary()
}

impl Console {
    pub(super) fn notices(&self) -> Vec<Group> {
        let is_in_hall = matches!(self.place, Place::Hall(_)) && self.replay.is_none();
        let is_held = match &self.place {
            Place::Match(view) => self.is_playing() && view.clock_seconds.is_some(),
            Place::Bout(view) => view.winner.is_none(),
            Place::Melee(view) => view.winner.is_none(),
            _ => self.is_in_form(),
        };
        if is_held {
            return Vec::new();
        }
        let mut notices = Vec::new();
        if let Some(waiting) = self.waiting.as_ref().filter(|_| !is_in_hall) {
            let title = format!("Waiting for {}", awaited(waiting));
            notices.push(Group::new(title, "", [Action::new("Cancel", "cancel")]));
        }
        let is_shown = |game: &&OwnGame| {
            is_in_hall || (game.state != GameState::TheirTurn && !game.opponent.bot)
        };
        if self.parked.iter().any(|game| is_shown(&game)) {
            let games = self.parked.iter().filter(is_shown);
            notices.push(Group::new("Your games", "", games.map(resume)));
        }
        if is_in_hall && !self.seeks.is_empty() {
            notices.push(Group::new("Looking for a game", "", self.seeks.iter().map(take_up)));
        }
        notices
    }

    pub(super) fn line_to_seek_again(&self) -> Option<String> {
        let Some(Waiting::Opponent { terms }) = &self.waiting else { return None };
        let people = if self.seeks_people { " people" } else { "" };
        Some(format!("{}{people} here", play_line(terms)))
    }
}
