//! The lines that a strategy reads and prints.

use std::{cmp::Reverse, fmt};

use portside_rules::battleships::{
    Chart, Ending, Fleet, Outcome, Placement, Ruleset, Settings, Shot, ShotError, Side, Square,
};

use super::forfeit::Cause;

/// How a game ended for one side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Won,
    Lost,
    Aborted,
}

impl Fate {
    pub(crate) fn of(side: Side, ending: Ending) -> Self {
        match ending.winner() {
            Some(winner) if winner == side => Self::Won,
            Some(_) => Self::Lost,
            None => Self::Aborted,
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Won => "won",
            Self::Lost => "lost",
            Self::Aborted => "aborted",
        })
    }
}

pub(super) fn game(rules: &Ruleset, seed: u32) -> String {
    let Settings { size, fleet, touching, again, salvo } = rules.settings();
    let fleet = fleet.iter().map(u8::to_string).collect::<Vec<_>>().join(",");
    let [touching, again, salvo] =
        [touching, again, salvo].map(|&yes| if yes { "yes" } else { "no" });
    format!(
        "game size={size} fleet={fleet} touching={touching} again={again} salvo={salvo} seed={seed}"
    )
}

pub(super) fn shot(whose: &str, rules: &Ruleset, Shot { square, outcome }: Shot) -> String {
    match outcome {
        Outcome::Miss => format!("{whose} {square} miss"),
        Outcome::Hit => format!("{whose} {square} hit"),
        Outcome::Sunk(ship) => {
            format!("{whose} {square} sunk {}", rules.lengths().get(ship.index()).unwrap_or(&0))
        }
    }
}

/// The ships may come in any order. Nothing stands for `random`.
pub(super) fn fleet(rules: &Ruleset, answer: &str) -> Result<Option<Fleet>, Cause> {
    if answer.eq_ignore_ascii_case("random") {
        return Ok(None);
    }
    let ship = |word: &str| match word.parse() {
        Ok(square) => Placement::between(square, square),
        Err(_) => word.parse(),
    };
    let mut ships = answer.split_whitespace().map(ship).collect::<Result<Vec<_>, _>>()?;
    ships.sort_by_key(|ship| Reverse(ship.length()));
    let given: Vec<_> = ships.iter().map(|ship| ship.length()).collect();
    if given != rules.lengths() {
        return Err(Cause::WrongShips { given, wanted: rules.lengths().into() });
    }
    Ok(Some(Fleet::new(rules, &ships)?))
}

pub(super) fn shots(chart: &Chart, due: usize, answer: &str) -> Result<Vec<Square>, Cause> {
    let (squares, size) = (Square::parse_list(answer)?, chart.rules().size());
    if squares.len() != due {
        return Err(ShotError::Count { due, given: squares.len() }.into());
    }
    for (index, &square) in squares.iter().enumerate() {
        if square.row().max(square.column()) >= size {
            let corner = Square::all(size).last().unwrap_or(square);
            return Err(ShotError::OffBoard { square, corner }.into());
        } else if chart.shots().iter().any(|shot| shot.square == square) {
            return Err(ShotError::Repeat(square).into());
        } else if squares[..index].contains(&square) {
            return Err(ShotError::Twice(square).into());
        }
    }
    Ok(squares)
}
