//! Rules, fleets and games for the Battleships tests.

use std::collections::BTreeMap;

use portside_rules::battleships::{
    Chart, Fleet, Game, Level, Outcome, Placement, Ruleset, Settings, Side, Square,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

pub(crate) fn seeded(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

pub(crate) fn preset(name: &str) -> Ruleset {
    Settings::preset(name).unwrap().try_into().unwrap()
}

pub(crate) fn custom(size: u8, fleet: &[u8], touching: bool) -> Ruleset {
    Settings { size, fleet: fleet.into(), touching, ..Settings::default() }.try_into().unwrap()
}

/// The presets for the first seeds, and after them any rules up to size 9 that are accepted.
pub(crate) fn any_rules(seed: u64) -> Ruleset {
    if let Some(name) = Settings::PRESETS.get(seed as usize / 10) {
        return preset(name);
    }
    let mut rng = seeded(seed);
    let settings = std::iter::repeat_with(|| {
        let size = rng.random_range(5..=9);
        let fleet = (0..rng.random_range(1..=6)).map(|_| rng.random_range(1..=size)).collect();
        Settings { size, fleet, touching: rng.random(), again: rng.random(), salvo: rng.random() }
    });
    settings.take(1000).find_map(|settings| settings.try_into().ok()).unwrap()
}

pub(crate) fn squares(text: &str) -> Vec<Square> {
    Square::parse_list(text).unwrap()
}

/// The ships in a picture, where `a` marks the first ship, `b` the second, and `.` water.
pub(crate) fn drawn(picture: &str) -> Vec<Placement> {
    let mut ends = BTreeMap::new();
    for (row, line) in (0..).zip(picture.split_whitespace()) {
        for (column, mark) in (0..).zip(line.chars()).filter(|&(_, mark)| mark != '.') {
            let square = Square::new(row, column).unwrap();
            ends.entry(mark).or_insert((square, square)).1 = square;
        }
    }
    ends.into_values().map(|(first, last)| Placement::between(first, last).unwrap()).collect()
}

/// A game in which side A is about to fire.
pub(crate) fn launched(rules: &Ruleset, fleets: [&Fleet; 2]) -> Game {
    let mut game = Game::new(rules, Side::A);
    Side::BOTH.into_iter().for_each(|side| game.launch(side, fleets[side]));
    game
}

/// A whole game between two bots of one level, on random fleets.
pub(crate) fn played_out(rules: &Ruleset, level: Level, rng: &mut SmallRng) -> (Game, [Fleet; 2]) {
    let fleets = Side::BOTH.map(|_| Fleet::random(rules, rng));
    let mut game = launched(rules, fleets.each_ref());
    while let Ok((side, count)) = game.due() {
        let chart = Chart::of(rules, side, &game.turns().collect::<Vec<_>>());
        game.fire(side, &level.aim(&chart, count, rng)).unwrap();
    }
    (game, fleets)
}

/// The naive test of whether two ships may lie together.
pub(crate) fn are_apart(rules: &Ruleset, one: Placement, other: Placement) -> bool {
    let gap = if rules.settings().touching { 1 } else { 2 };
    one.squares().all(|a| {
        other
            .squares()
            .all(|b| a.row().abs_diff(b.row()).max(a.column().abs_diff(b.column())) >= gap)
    })
}

/// The naive test of a whole fleet.
pub(crate) fn is_legal(rules: &Ruleset, ships: &[Placement]) -> bool {
    let is_on_board = |square: Square| square.row().max(square.column()) < rules.size();
    let lengths = ships.iter().map(|ship| ship.squares().count() as u8);
    lengths.eq(rules.lengths().iter().copied())
        && ships.iter().enumerate().all(|(index, &ship)| {
            ship.squares().all(is_on_board)
                && ships[..index].iter().all(|&other| are_apart(rules, ship, other))
        })
}

/// Every legal fleet, by brute force.
pub(crate) fn every_fleet(rules: &Ruleset) -> Vec<Vec<Placement>> {
    rules.lengths().iter().fold(vec![vec![]], |fleets, &length| {
        let extend = |fleet: &Vec<Placement>| {
            Placement::all(rules.size(), length)
                .filter(|&ship| fleet.iter().all(|&other| are_apart(rules, ship, other)))
                .map(|ship| [&fleet[..], &[ship]].concat())
                .collect::<Vec<_>>()
        };
        fleets.iter().flat_map(extend).collect()
    })
}

/// The naive verdict on a shot at `square`, after those at `earlier`.
pub(crate) fn verdict(
    rules: &Ruleset,
    ships: &[Placement],
    earlier: &[Square],
    square: Square,
) -> Outcome {
    let struck = rules.ships().zip(ships).find(|(_, at)| at.squares().any(|part| part == square));
    match struck {
        None => Outcome::Miss,
        Some(((ship, _), at))
            if at.squares().all(|part| part == square || earlier.contains(&part)) =>
        {
            Outcome::Sunk(ship)
        }
        Some(_) => Outcome::Hit,
    }
}
