//! The odds and the review, against counting every fleet.

use portside_rules::battleships::{
    Chart, Level, Odds, Placement, Review, Ruleset, Settings, Side, Square, Turn,
};

use crate::fixtures::{custom, every_fleet, played_out, preset, seeded, squares, verdict};

const EXACT: f64 = 1e-9;

fn small_rules() -> [Ruleset; 5] {
    let salvo = Settings { size: 5, fleet: vec![4, 3, 2], salvo: true, ..Settings::default() };
    [
        custom(5, &[3, 3, 2], true),
        custom(5, &[3, 2, 2], false),
        custom(5, &[4, 1, 1], true),
        custom(6, &[4, 2, 1], false),
        salvo.try_into().unwrap(),
    ]
}

/// The chance of a hit on each untried square before each of side A's turns, with the turn.
fn counted(
    rules: &Ruleset,
    mut fleets: Vec<Vec<Placement>>,
    turns: &[Turn],
) -> Vec<(Turn, Vec<(Square, f64)>)> {
    let mut fired = Vec::new();
    let count = |turn: &Turn| {
        let chance = |square| {
            let covering = fleets.iter().flatten().filter(|ship| ship.contains(square)).count();
            (square, covering as f64 / fleets.len() as f64)
        };
        let untried = Square::all(rules.size()).filter(|square| !fired.contains(square));
        let chances = untried.map(chance).collect();
        for shot in &turn.shots {
            fleets.retain(|ships| verdict(rules, ships, &fired, shot.square) == shot.outcome);
            fired.push(shot.square);
        }
        (turn.clone(), chances)
    };
    turns.iter().filter(|turn| turn.side == Side::A).map(count).collect()
}

/// Calls `check` with a few games under each of the small rules.
fn for_small_games(check: impl Fn(&Ruleset, &[Turn], Vec<(Turn, Vec<(Square, f64)>)>)) {
    for rules in small_rules() {
        let fleets = every_fleet(&rules);
        for (seed, level) in (0..).zip([Level::Easy, Level::Easy, Level::Normal]) {
            let turns: Vec<_> = played_out(&rules, level, &mut seeded(seed)).0.turns().collect();
            check(&rules, &turns, counted(&rules, fleets.clone(), &turns));
        }
    }
}

#[test]
fn the_odds_are_exact_on_small_boards() {
    for_small_games(|rules, _, positions| {
        let mut chart = Chart::new(rules);
        for (turn, chances) in positions {
            let odds = Odds::new(&chart);
            for (square, chance) in chances {
                let error = (odds.chance(square) - chance).abs();
                assert!(error < EXACT, "{rules}: {square} is off by {error} after {chart:?}");
            }
            assert!(chart.shots().iter().all(|shot| odds.chance(shot.square) == 0.0));
            turn.shots.into_iter().for_each(|shot| chart.mark(shot));
        }
    });
}

#[test]
fn a_review_weighs_each_turn_on_what_was_known_before_it() {
    for_small_games(|rules, turns, positions| {
        let review = Review::new(rules, Side::A, turns);
        let mut reviewed = review.shots();
        let (mut taken, mut offered, mut hits) = (0.0, 0.0, 0.0);
        for (turn, mut chances) in positions {
            chances.sort_by(|a, b| b.1.total_cmp(&a.1));
            let chance_at = |square| chances.iter().find(|(at, _)| *at == square).unwrap().1;
            for shot in reviewed.split_off(..turn.shots.len()).unwrap() {
                assert!((shot.chance - chance_at(shot.shot.square)).abs() < EXACT, "{rules}");
                assert!((shot.best_chance - chance_at(shot.best)).abs() < EXACT, "{rules}");
                taken += chance_at(shot.shot.square);
                hits += f64::from(shot.shot.outcome.is_hit());
            }
            offered += chances[..turn.shots.len()].iter().map(|(_, chance)| chance).sum::<f64>();
        }
        assert!(reviewed.is_empty());
        assert!((review.accuracy() - taken / offered).abs() < EXACT, "{rules}");
        assert!((review.luck() - (hits - taken)).abs() < EXACT, "{rules}");
        let worst = review.shots().iter().map(|shot| shot.cost()).fold(0.0, f64::max);
        let listed = review.costliest().first().map(|shot| shot.cost());
        assert_eq!(listed, (worst >= 0.005).then_some(worst));
    });
}

#[test]
fn the_estimate_for_an_empty_classic_board_is_close() {
    let odds = Odds::new(&Chart::new(&preset("classic")));
    for (square, chance) in squares("A1 E5").into_iter().zip([0.0800, 0.2136]) {
        assert!((odds.chance(square) - chance).abs() < 0.005, "{}", odds.chance(square));
    }
}
