//! `stats`, `top` and `history`.

use portside_protocol::{
    Reply,
    hall::{self, HISTORY_PAGE, PastGame, Query},
};
use portside_rules::battleships::Ending;

use super::{
    CommandError, Console, Outcome, Step, arguments,
    battleships::{abort_words, victory_words},
    screen::counted,
};

impl Console {
    pub(super) fn stats(&mut self, name: &str) -> Outcome {
        Ok(Step::ask(Query::Stats { name: arguments::optional_player(name)? }, |console, reply| {
            let Reply::Hall(hall::Reply::Stats(stats)) = reply else {
                return Err(CommandError::odd_reply());
            };
            let screen = &mut console.screen;
            screen.heading(format_args!("Record of {}", stats.who));
            screen.line(format_args!("  Battleships: {} won, {} lost", stats.wins, stats.losses));
            match stats.rated_games {
                0 if stats.who.bot => screen.line("  Rating: bots are not rated"),
                0 => screen.line(format_args!(
                    "  Rating: {}, with no rated games yet (type play for one)",
                    stats.rating
                )),
                games => screen.line(format_args!(
                    "  Rating: {} (deviation {}) after {}",
                    stats.rating,
                    stats.deviation,
                    counted(games, "rated game")
                )),
            }
            screen.line(format_args!("  Bouts: {} won of {}", stats.bouts_won, stats.bouts));
            Ok(Step::Done)
        }))
    }

    pub(super) fn top(&mut self) -> Outcome {
        Ok(Step::ask(Query::Top, |console, reply| {
            let Reply::Hall(hall::Reply::Top(leaders)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.screen.heading(if leaders.is_empty() {
                "Nobody has a rating yet. Type play for a rated game."
            } else {
                "Leaderboard"
            });
            let row = |(rank, stats): (u32, &hall::Stats)| {
                vec![
                    format!("{rank}."),
                    stats.who.to_string(),
                    stats.rating.to_string(),
                    counted(stats.rated_games, "rated game"),
                ]
            };
            console.screen.table((1..).zip(&leaders).map(row));
            Ok(Step::Done)
        }))
    }

    pub(super) fn history(&mut self, rest: &str) -> Outcome {
        let before = match rest.to_lowercase().as_str() {
            "" => None,
            "more" => self.history_cursor,
            _ => return Err(CommandError::new("type history, or history more for older games")),
        };
        Ok(Step::ask(Query::History { before }, move |console, reply| {
            let Reply::Hall(hall::Reply::History(games)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.history_cursor = games.last().map(|game| game.serial).or(before);
            console.screen.heading(match (games.is_empty(), before) {
                (true, None) => "You have not finished a game yet.",
                (true, Some(_)) => "There are no older games.",
                (false, _) => "Your games, newest first:",
            });
            console.screen.table(games.iter().map(history_row));
            if games.len() >= HISTORY_PAGE.into() {
                console.screen.hint("For older games, type history more.");
            }
            Ok(Step::Done)
        }))
    }
}

fn history_row(game: &PastGame) -> Vec<String> {
    let (result, how) = match game.ending {
        Ending::Won { winner, by } => {
            (if winner == game.you { "won" } else { "lost" }, victory_words(by))
        }
        Ending::Aborted(why) => ("aborted", abort_words(why)),
    };
    let date = time::OffsetDateTime::from_unix_timestamp(game.ended_unix_seconds as i64)
        .map(|ended| ended.date().to_string())
        .unwrap_or_default();
    let rules = game.rules.to_string();
    let rules = if rules.contains(' ') { "custom".into() } else { rules };
    vec![
        date,
        format!("{result} v {}", game.opponent),
        how.into(),
        rules,
        game.rating_change.map(|change| format!("{change:+}")).unwrap_or_default(),
    ]
}
