//! Several games at once: parking one, hearing from it, and going back.

use portside_protocol::{
    Reply,
    hall::{self, Request},
    lobby::{GameState, OwnGame},
};
use portside_rules::text::PlayerName;

use crate::{CommandError, Console, Outcome, Step, arguments, figure::Choice, screen::counted};

pub(crate) fn state_words(state: GameState) -> &'static str {
    match state {
        GameState::YourTurn => "your turn",
        GameState::Won => "you won",
        GameState::Lost => "you lost",
        GameState::Aborted => "aborted",
        _ => "their turn",
    }
}

/// Asks for the player's games, and gives `then` the parked ones that were known before.
fn refresh(then: impl FnOnce(&mut Console, Vec<OwnGame>) + Send + 'static) -> Step {
    Step::ask_quietly(Request::OwnGames, |console, reply| {
        if let Reply::Hall(hall::Reply::OwnGames(games)) = reply {
            let before = console.note_own_games(&games);
            then(console, before);
        }
    })
}

impl Console {
    /// Returns the parked games that were known before.
    fn note_own_games(&mut self, games: &[OwnGame]) -> Vec<OwnGame> {
        for game in games {
            self.meet(&game.opponent.name);
        }
        let parked = games.iter().filter(|game| game.parked).cloned().collect();
        std::mem::replace(&mut self.parked, parked)
    }

    pub(super) fn greet_with_parked_games(&mut self) {
        self.background.push_back(refresh(|console, _| {
            if !console.screen.style.has_scene {
                console.show_own_games(&console.parked.clone());
            }
        }));
    }

    /// Tells of the calls that a lost connection has missed.
    pub(super) fn catch_up_on_parked_games(&mut self) {
        if !self.has_lobby() {
            return;
        }
        self.background.push_back(refresh(|console, before| {
            for game in console.parked.clone().iter().filter(|game| !before.contains(game)) {
                console.tell_call(game);
            }
        }));
    }

    pub(super) fn show_own_games(&mut self, games: &[OwnGame]) {
        if games.is_empty() {
            return;
        }
        self.screen.heading("Your games:");
        self.screen.choices_with_commands(games.iter().map(|game| Choice {
            cells: vec![
                format!("v {}", game.opponent),
                state_words(game.state).into(),
                counted(game.turns, "turn"),
            ],
            label: if game.parked { "Resume" } else { "Show" },
            line: if game.parked {
                format!("resume {}", game.opponent.name)
            } else {
                "board".into()
            },
        }));
    }

    pub(super) fn games(&mut self) -> Outcome {
        if !self.has_lobby() {
            return Self::public_games(Vec::new());
        }
        Ok(Step::ask(Request::OwnGames, |console, reply| {
            let Reply::Hall(hall::Reply::OwnGames(games)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.note_own_games(&games);
            Self::public_games(games)
        }))
    }

    pub(super) fn park(&mut self) -> Outcome {
        self.check_lobby("parked games")?;
        Ok(Step::send(Request::Park))
    }

    pub(super) fn resume(&mut self, name: &str) -> Outcome {
        self.check_lobby("parked games")?;
        Ok(self.go(Request::Resume { name: arguments::optional_player(name)? }))
    }

    pub(super) fn hear_parking(&mut self, name: &PlayerName) {
        self.absent.retain(|absent| absent != name);
        let Some(view) = self.view() else { return };
        match view.side() {
            Some(side) if *name == self.me => {
                let opponent = view.players[side.other()].name.clone();
                self.screen.line(format_args!("Your game against {opponent} is parked."));
                self.screen.advise(format_args!("To go back to it, type resume {opponent}."));
                self.background.push_back(refresh(|_, _| {}));
            }
            _ if view.ending().is_some() => {}
            _ => self.screen.hint(format_args!(
                "{name} has parked this game, and is told when it is their turn."
            )),
        }
    }

    pub(super) fn hear_call(&mut self, game: OwnGame) {
        self.tell_call(&game);
        if let Some(known) = self.parked.iter_mut().find(|known| known.game == game.game) {
            *known = game;
        }
    }

    /// It must not start like the lines about the game that the player is in.
    fn tell_call(&mut self, OwnGame { opponent, state, .. }: &OwnGame) {
        let news = match state {
            GameState::TheirTurn => return,
            GameState::YourTurn => format!("It is your turn against {opponent}."),
            _ => format!("Your game against {opponent} is over: {}.", state_words(*state)),
        };
        if self.screen.style.has_scene {
            self.screen.heading(news);
        } else {
            self.screen.heading(format_args!("{news} Type resume {}.", opponent.name));
        }
        self.screen.ring();
    }
}
