//! Odds on the screen: hints and reviews.

use portside_protocol::{
    Reply,
    battleships::Stage,
    hall::{self, Query},
};
use portside_rules::battleships::{Chart, Ending, Odds, Record, Review, ReviewedShot, Side};

use super::sentences::{abort_words, victory_words};
use crate::{
    CommandError, Console, FileTask, Outcome, Screen, Step,
    figure::{Block, Cell, Grid, Mark, ShotReview},
    game_file::GameFile,
    screen::{counted, listed},
    words,
};

/// A finished game, and the side that it is seen from.
#[derive(Debug, Clone)]
pub(crate) struct OpenedGame {
    pub(crate) side: Side,
    pub(crate) record: Record,
}

impl OpenedGame {
    pub(super) fn review(&self) -> Review {
        Review::new(&self.record.rules, self.side, &self.record.turns)
    }

    pub(super) fn title(&self) -> String {
        let Self { side, record: Record { players, rules, .. } } = self;
        format!("{} against {}: {rules}", players[*side], players[side.other()])
    }
}

fn whole_percent(chance: f64) -> u8 {
    (100.0 * chance).round_ties_even() as u8
}

pub(crate) fn percent(chance: f64) -> String {
    format!("{}%", whole_percent(chance))
}

impl Console {
    pub(crate) fn hint(&mut self) -> Outcome {
        let (view, _) = self.table()?;
        let side = view
            .side()
            .filter(|side| view.players[side.other()].bot)
            .ok_or_else(|| CommandError::new("hints are only for games against bots"))?;
        if !matches!(view.stage, Stage::Battle(_)) {
            return Err(CommandError::new("hints are for during the battle"));
        }
        let chart = view.chart(side);
        let count = view.must_fire().map_or(0, |due| due.shots.into()).max(3);
        Ok(Step::compute(
            || (Odds::new(&chart), chart),
            move |console, (odds, chart)| {
                show_heat_map(&mut console.screen, &chart, &odds);
                let squares = likeliest(&chart, &odds, count);
                console.screen.heading(format_args!("Hint: try {squares}."));
            },
        ))
    }

    /// Makes a game from the history the one that `review`, `replay` and `export` act on.
    pub(crate) fn show_opened(&mut self, row: usize, game: OpenedGame) -> Outcome {
        let ending = match game.record.ending {
            Ending::Won { winner, by } => {
                format!("{} won ({})", game.record.players[winner], victory_words(by))
            }
            Ending::Aborted(why) => format!("It was aborted ({})", abort_words(why)),
        };
        self.screen.heading(format_args!("Opened game {row}, {}. {ending}.", game.title()));
        let export = if self.is_hosted { "" } else { ", export FILE" };
        self.screen.advise(format_args!("Next: review, replay{export} or replay worst."));
        (self.opened, self.replay) = (Some(Box::new(game)), None);
        if self.screen.style.has_scene { self.start_replay("") } else { Ok(Step::Done) }
    }

    pub(crate) fn review(&mut self) -> Outcome {
        self.with_last_game(|console, game| {
            if console.screen.style.is_interactive {
                console.screen.hint("Working out the chance of each shot…");
            }
            Ok(Step::compute(
                || (game.review(), game),
                |console, (review, game)| show_review(&mut console.screen, &game, &review),
            ))
        })
    }

    pub(crate) fn export_game(&mut self, path: &str) -> Outcome {
        let path = words::path(path, "export game.json")?;
        self.with_last_game(|_, OpenedGame { side, record }| {
            Ok(Step::File(FileTask::SaveGame(Box::new(GameFile::new(side, record))), path))
        })
    }

    /// Uses the game that was opened, or else the one on the table if it is over, or else the
    /// latest in the records.
    pub(super) fn with_last_game(
        &mut self,
        then: impl FnOnce(&mut Self, OpenedGame) -> Outcome + Send + 'static,
    ) -> Outcome {
        if let Some(game) = self.opened.as_deref().cloned() {
            return then(self, game);
        }
        match self.view().map(|view| (view.side(), view.stage, view.record())) {
            Some((None, ..)) => {
                Err(CommandError::new("you are only watching; leave to see your own last game"))
            }
            Some((Some(side), _, Some(record))) => then(self, OpenedGame { side, record }),
            Some((_, Stage::Battle(_), _)) => Err(CommandError::new("the game is not over yet")),
            _ => Ok(Step::ask(Query::Record { game: None }, |console, reply| {
                let Reply::Hall(hall::Reply::Record { you, record }) = reply else {
                    return Err(CommandError::odd_reply());
                };
                then(console, OpenedGame { side: you, record: *record })
            })),
        }
    }
}

pub(super) fn likeliest(chart: &Chart, odds: &Odds, count: usize) -> String {
    listed(
        odds.ranked(chart)
            .into_iter()
            .take(count)
            .map(|square| format!("{square} ({})", percent(odds.chance(square)))),
    )
}

fn show_heat_map(screen: &mut Screen, chart: &Chart, odds: &Odds) {
    if !screen.style.is_plain {
        screen.add(Block::HeatMap(Box::new(heat_map(chart, odds))));
    }
}

pub(super) fn heat_map(chart: &Chart, odds: &Odds) -> Grid {
    let hottest =
        chart.untried().map(|square| odds.chance(square)).fold(f64::MIN_POSITIVE, f64::max);
    let chances = chart.untried().filter(|&square| odds.chance(square) > 0.0).map(|square| {
        let chance = odds.chance(square);
        // Two digits fit a square.
        let (percent, heat) = (whole_percent(chance).min(99), (chance / hottest) as f32);
        (square, Mark::Chance { percent, heat })
    });
    let shots = chart.shots().iter().map(|shot| (shot.square, shot.outcome.into()));
    let wrecks = chart.wrecks().into_iter().flat_map(|(_, squares)| squares);
    let cells = shots
        .chain(wrecks.map(|square| (square, Mark::Sunk)))
        .chain(chances)
        .map(|(square, mark)| (square, Cell { mark, is_latest: false }));
    let (title, size) = ("Chance, in %".into(), chart.rules().size());
    Grid { title, size, cells: cells.collect(), ships: Vec::new() }
}

fn show_shots(screen: &mut Screen, shots: &[ReviewedShot]) {
    let shots = shots.iter().map(|reviewed| ShotReview {
        number: reviewed.number,
        square: reviewed.shot.square,
        is_hit: reviewed.shot.outcome.is_hit(),
        chance: whole_percent(reviewed.chance),
        best: reviewed.best,
        best_chance: whole_percent(reviewed.best_chance),
    });
    if !screen.style.is_plain {
        return screen.add(Block::Review(shots.collect()));
    }
    for ShotReview { number, square, is_hit, chance, best, best_chance } in shots {
        let result = if is_hit { "hit" } else { "miss" };
        screen.line(format_args!(
            "Shot {number}, {square}, {result}, had a chance of {chance}%; \
             the best was {best} with {best_chance}%."
        ));
    }
}

pub(super) fn show_review(screen: &mut Screen, game: &OpenedGame, review: &Review) {
    let name = &game.record.players[game.side];
    let Some((worst, chart, odds)) = review.turning_point() else {
        return screen.line(format_args!("{name} fired no shots, so there is nothing to review."));
    };
    screen.heading(format_args!(
        "Review of {name}'s {}: the chance of each, and the best on offer",
        counted(review.shots().len(), "shot")
    ));
    show_shots(screen, review.shots());
    screen.heading(format_args!(
        "Heat map before shot {} ({}). Likeliest: {}.",
        worst.number,
        worst.shot.square,
        likeliest(chart, odds, 3)
    ));
    show_heat_map(screen, chart, odds);
    screen.line(format_args!(
        "Accuracy: {} of the best chances on offer.",
        percent(review.accuracy())
    ));
    screen.line(format_args!(
        "Luck: {:+.1} ({} where {:.1} were to be expected).",
        review.luck(),
        counted(review.hits(), "hit"),
        review.expected_hits()
    ));
    let costliest = review.costliest();
    screen.line(if costliest.is_empty() {
        "Costliest shots: none; each was as good as any."
    } else {
        "Costliest shots:"
    });
    for shot in costliest {
        screen.line(format_args!(
            "  Shot {}: {} had {}, when {} had {}.",
            shot.number,
            shot.shot.square,
            percent(shot.chance),
            shot.best,
            percent(shot.best_chance)
        ));
    }
}
