//! `history`, and opening one of its games.

use portside_protocol::{
    Reply,
    battleships::GameId,
    hall::{self, HISTORY_PAGE, PastGame, Query},
};
use portside_rules::{
    battleships::Ending,
    text::{PlayerName, excerpt},
};

use crate::{
    CommandError, Console, Outcome, Step, arguments,
    battleships::{OpenedGame, abort_words, victory_words},
    figure::Choice,
    screen::counted,
};

/// The most rows that are numbered. Past them, the numbers start again.
const MAX_ROWS: usize = 1_000;

/// The rows that have been shown.
#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    /// Absent for the player's own.
    whose: Option<PlayerName>,
    games: Vec<GameId>,
    /// The serial of the oldest.
    before: Option<u64>,
}

impl History {
    /// Fetches the next page, and adds it.
    fn extend(
        mut self,
        then: impl FnOnce(&mut Console, Self, Vec<PastGame>) -> Outcome + Send + 'static,
    ) -> Step {
        let query = match (self.whose.clone(), self.before) {
            (None, before) => Query::History { before },
            (Some(name), before) => Query::HistoryOf { name, before },
        };
        Step::ask(query, |console, reply| {
            let Reply::Hall(hall::Reply::History(page)) = reply else {
                return Err(CommandError::odd_reply());
            };
            self.games.extend(page.iter().map(|past| past.game));
            self.before = page.last().map(|past| past.serial).or(self.before);
            then(console, self, page)
        })
    }

    /// Opens the game in a row, fetching as many pages as that takes.
    fn open(self, row: usize) -> Step {
        let Some(&game) = self.games.get(row - 1) else {
            return self.extend(move |_, history, page| match history.games.len() {
                _ if !page.is_empty() => Ok(history.open(row)),
                count => Err(CommandError::new(format_args!(
                    "there is no game {row}; the history has {}",
                    counted(count, "game")
                ))),
            });
        };
        let query = match self.whose {
            None => Query::Record { game: Some(game) },
            Some(name) => Query::RecordOf { name, game },
        };
        Step::ask(query, move |console, reply| {
            let Reply::Hall(hall::Reply::Record { you, record }) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.show_opened(row, OpenedGame { side: you, record: *record })
        })
    }
}

impl Console {
    pub(super) fn history(&mut self, rest: &str) -> Outcome {
        let mut history = if rest.eq_ignore_ascii_case("more") {
            self.history.clone()
        } else {
            let whose = arguments::optional_player(rest)?.filter(|name| *name != self.me);
            whose.as_ref().map_or(Ok(()), |_| self.check_lobby("other people's histories"))?;
            History { whose, ..History::default() }
        };
        if history.games.len() >= MAX_ROWS {
            history.games.clear();
        }
        let is_first_page = history.before.is_none();
        Ok(history.extend(move |console, history, page| {
            let zone = if console.time_zone.is_some() { "" } else { " (dates in UTC)" };
            console.screen.heading(match (&history.whose, page.is_empty()) {
                (_, true) if !is_first_page => "There are no older games.".into(),
                (None, true) => "You have not finished a game yet.".into(),
                (Some(name), true) => format!("{name} has finished no game that you may see."),
                (None, false) => format!("Your games, newest first{zone}:"),
                (Some(name), false) => format!("{name}'s games, newest first{zone}:"),
            });
            let numbered = (history.games.len() - page.len() + 1..).zip(&page);
            let rows: Vec<_> = numbered.map(|(row, game)| console.history_row(row, game)).collect();
            console.screen.choices(rows);
            if page.len() >= HISTORY_PAGE.into() {
                console.screen.hint("For older games, type history more.");
            }
            if !page.is_empty() {
                console.screen.advise("To review or replay one, type open and its number.");
            }
            console.history = history;
            Ok(Step::Done)
        }))
    }

    fn history_row(&self, row: usize, game: &PastGame) -> Choice {
        let (result, how) = match game.ending {
            Ending::Won { winner, by } => {
                (if winner == game.you { "won" } else { "lost" }, victory_words(by))
            }
            Ending::Aborted(why) => ("aborted", abort_words(why)),
        };
        let cells = vec![
            format!("{row}."),
            self.local_date(game.ended_unix_seconds),
            format!("{result} v {}", game.opponent),
            how.into(),
            if game.rules.is_preset() { game.rules.to_string() } else { "custom".into() },
            game.rating_change.map(|change| format!("{change:+}")).unwrap_or_default(),
        ];
        Choice { cells, label: "Open", line: format!("open {row}") }
    }

    pub(super) fn open_game(&mut self, row: &str) -> Outcome {
        if row.is_empty() {
            return Err(arguments::missing("the number of a row of history", "open"));
        }
        let number = row.trim_start_matches('#').trim_end_matches('.').parse();
        let Ok(row @ 1..=MAX_ROWS) = number else {
            return Err(CommandError::new(format_args!(
                "{} is not a row of history; give its number, from 1 to {MAX_ROWS}",
                excerpt(row)
            )));
        };
        Ok(self.history.clone().open(row))
    }
}
