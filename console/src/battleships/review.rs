//! Odds on the screen: hints, reviews and replays.

use portside_protocol::{
    Identity, Reply,
    battleships::{GameId, Seat, Stage, View},
    hall::{self, Query},
};
use portside_rules::battleships::{Chart, Odds, Record, Review, ReviewedShot, Side};

use super::{boards, sentences};
use crate::{
    CommandError, Console, FileTask, Outcome, Screen, Step,
    figure::{Block, Cell, Grid, Mark, ShotReview},
    game_file::{GameFile, Inconsistency},
    screen::{counted, listed},
    words,
};

fn whole_percent(chance: f64) -> u8 {
    (100.0 * chance).round_ties_even() as u8
}

fn percent(chance: f64) -> String {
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
        Ok(Step::Compute(Box::new(move |screen| {
            let odds = Odds::new(&chart);
            show_heat_map(screen, &chart, &odds);
            screen.heading(format_args!("Hint: try {}.", likeliest(&chart, &odds, count)));
        })))
    }

    pub(crate) fn review(&mut self) -> Outcome {
        self.with_last_game(|console, side, record| {
            if console.screen.style.is_interactive {
                console.screen.hint("Working out the chance of each shot…");
            }
            Ok(Step::Compute(Box::new(move |screen| show_review(screen, side, &record))))
        })
    }

    pub(crate) fn export_game(&mut self, path: &str) -> Outcome {
        let path = words::path(path, "export game.json")?;
        self.with_last_game(|_, side, record| {
            Ok(Step::File(FileTask::SaveGame(Box::new(GameFile::new(side, record))), path))
        })
    }

    /// Uses the game on the table if it is over, and otherwise the latest in the records.
    fn with_last_game(
        &mut self,
        then: impl FnOnce(&mut Self, Side, Record) -> Outcome + Send + 'static,
    ) -> Outcome {
        match self.view().map(|view| (view.side(), view.stage, view.record())) {
            Some((None, ..)) => {
                Err(CommandError::new("you are only watching; leave to see your own last game"))
            }
            Some((Some(side), _, Some(record))) => then(self, side, record),
            Some((_, Stage::Battle(_), _)) => Err(CommandError::new("the game is not over yet")),
            _ => Ok(Step::ask(Query::Record { game: None }, |console, reply| {
                let Reply::Hall(hall::Reply::Record { you, record }) = reply else {
                    return Err(CommandError::odd_reply());
                };
                then(console, you, *record)
            })),
        }
    }
}

fn likeliest(chart: &Chart, odds: &Odds, count: usize) -> String {
    listed(
        odds.ranked(chart)
            .into_iter()
            .take(count)
            .map(|square| format!("{square} ({})", percent(odds.chance(square)))),
    )
}

fn show_heat_map(screen: &mut Screen, chart: &Chart, odds: &Odds) {
    if screen.style.is_plain {
        return;
    }
    let hottest =
        chart.untried().map(|square| odds.chance(square)).fold(f64::MIN_POSITIVE, f64::max);
    let chances = chart.untried().filter(|&square| odds.chance(square) > 0.0).map(|square| {
        let chance = odds.chance(square);
        // Two digits fit a square.
        let (percent, heat) = (whole_percent(chance).min(99), (chance / hottest) as f32);
        (square, Mark::Chance { percent, heat })
    });
    let shots = chart.shots().iter().map(|shot| (shot.square, shot.outcome.into()));
    let cells =
        shots.chain(chances).map(|(square, mark)| (square, Cell { mark, is_latest: false }));
    let (title, size) = ("Chance, in %".into(), chart.rules().size());
    let grid = Grid { title, size, cells: cells.collect(), ships: Vec::new() };
    screen.add(Block::HeatMap(Box::new(grid)));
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

fn show_review(screen: &mut Screen, side: Side, record: &Record) {
    let review = Review::new(&record.rules, side, &record.turns);
    let name = &record.players[side];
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

/// Shows an exported game with its review, unless it does not hold together.
pub fn show_replay(screen: &mut Screen, file: &GameFile) -> Result<(), Inconsistency> {
    let (side, record) = (file.exported_by, &file.game);
    file.verify().inspect_err(|cause| sentences::tell_verdict(screen, Err(cause)))?;
    let view = View {
        game: GameId { room: 0, number: 1 },
        players: record.players.clone().map(|name| Identity { name, bot: false }),
        rules: record.rules.clone(),
        clock_seconds: None,
        rated: false,
        first: record.first,
        stage: Stage::Over(record.ending),
        seconds_left: None,
        commitments: record.commitments,
        turns: record.turns.clone(),
        offered: [false; 2],
        left: [false; 2],
        you: Some(Seat { side, ships: Vec::new(), revealed: record.fleets.clone().map(Box::new) }),
    };
    screen.heading(format_args!(
        "{} against {}: {}.",
        record.players[side],
        record.players[side.other()],
        record.rules
    ));
    for turn in &view.turns {
        sentences::tell_turn(screen, &view, turn);
    }
    boards::show_both(screen, &view);
    sentences::tell_ending(screen, record);
    show_review(screen, side, record);
    match record.commitments {
        Some(_) => sentences::tell_verdict(screen, Ok::<_, Inconsistency>(())),
        None => screen.line("It ended before the battle, so there is nothing to verify."),
    }
    Ok(())
}
