//! Finding what a typed line means where the player is.

use portside_rules::battleships::Square;

use crate::{
    CommandError, Console, Outcome, Place, Step, battleships,
    commands::{self, Command},
    words,
};

/// The rule book's words for `health`.
fn is_display_health(line: &str) -> bool {
    let (verb, rest) = words::first(line);
    verb.eq_ignore_ascii_case("display") && words::first(rest).0.eq_ignore_ascii_case("health")
}

impl Console {
    /// What to do about a line that the player typed.
    pub(crate) fn read(&mut self, line: &str) -> Outcome {
        let line = line.trim().trim_start_matches('\u{feff}').replace('\t', " ");
        if self.is_in_form() {
            return self.answer_form(&line);
        }
        if let Some(outcome) = self.read_replay_step(&line) {
            return outcome;
        }
        let (word, rest) = words::first(&line);
        if word.is_empty() {
            return Ok(Step::Done);
        }
        match commands::find(word, self.scope()) {
            Ok(command) if command.yields && self.is_file_form(&line) => self.file_form(&line),
            Ok(command) => self.run(command, rest).or_else(|error| {
                if self.is_file_form(&line) { self.file_form(&line) } else { Err(error) }
            }),
            Err(error) => self.read_shorthand(&line).unwrap_or(Err(error)),
        }
    }

    fn run(&mut self, command: &Command, rest: &str) -> Outcome {
        if self.offers(command) { (command.run)(self, rest) } else { Err(CommandError::no_files()) }
    }

    pub(crate) fn offers(&self, command: &Command) -> bool {
        !(self.is_hosted && command.needs_files)
    }

    /// A square, a menu number, or a line of a combat file.
    fn read_shorthand(&mut self, line: &str) -> Option<Outcome> {
        let as_command = |name| commands::find(name, self.scope()).err().map(Err);
        match self.place {
            _ if line.eq_ignore_ascii_case("/cancel") => Some(Err(CommandError::new(
                "no form is open; to stop waiting or go back, type leave",
            ))),
            Place::Match(_) => {
                battleships::looks_like_squares(line).then(|| self.fire_or_place(line))
            }
            Place::Village(_) => line
                .trim_end_matches('.')
                .parse::<f64>()
                .is_ok_and(f64::is_finite)
                .then(|| self.choose(line.trim_end_matches('.'))),
            Place::Arena(_) | Place::Bout(_) | Place::Melee(_) if is_display_health(line) => {
                Some(self.read(words::first(line).1))
            }
            Place::Arena(_) | Place::Bout(_) | Place::Melee(_) => {
                line.contains(',').then(|| self.file_form(line))
            }
            Place::Hall(_) if line.parse::<Square>().is_ok() => as_command("fire"),
            Place::Hall(_) if line.contains(",attack,") => as_command("attack"),
            Place::Hall(_) => None,
        }
    }

    pub(crate) fn is_quit(&self, line: &str) -> bool {
        !self.is_in_form()
            && commands::find(line.trim(), self.scope())
                .is_ok_and(|command| command.name() == "quit")
    }
}
