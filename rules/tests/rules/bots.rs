//! The built-in bots. How well they play is the benchmark's to say.

use portside_rules::battleships::{Board, Chart, Fleet, Level, Odds, Ruleset, Shot, Square};

use crate::fixtures::{any_rules, custom, drawn, played_out, preset, seeded, squares};

const HUNTERS: [Level; 2] = [Level::Normal, Level::Hard];

fn chart_after(rules: &Ruleset, picture: &str, shots: &str) -> Chart {
    let mut board = Board::new(rules, &Fleet::new(rules, &drawn(picture)).unwrap());
    let mut chart = Chart::new(rules);
    for square in squares(shots) {
        chart.mark(Shot { square, outcome: board.receive(square).unwrap() });
    }
    chart
}

/// Has a bot fire at a random fleet, `volley` squares at a time, until all is sunk.
fn hunt(rules: &Ruleset, level: Level, volley: usize, seed: u64, check: impl Fn(&Chart, Square)) {
    let rng = &mut seeded(seed);
    let (mut board, mut chart) = (Board::new(rules, &Fleet::random(rules, rng)), Chart::new(rules));
    while board.floating() > 0 {
        let aimed = level.aim(&chart, volley, rng);
        check(&chart, aimed[0]);
        for square in aimed {
            chart.mark(Shot { square, outcome: board.receive(square).unwrap() });
        }
    }
}

#[test]
fn bots_finish_any_game_without_an_illegal_turn() {
    for seed in (0..150).step_by(3) {
        for level in Level::ALL {
            let (game, _) = played_out(&any_rules(seed), level, &mut seeded(seed));
            assert!(game.winner().is_some(), "seed {seed}");
        }
    }
}

#[test]
fn bots_leave_a_sunk_ship_for_the_wounded_one_beside_it() {
    let picture = "
        .........
        .........
        ...bb....
        ....a....
        ....a....
        ....a....";
    let chart = chart_after(&custom(9, &[3, 2], true), picture, "C4 C5 D5");
    for (level, seed) in HUNTERS.into_iter().flat_map(|level| (0..20).map(move |n| (level, n))) {
        let aimed = level.aim(&chart, 1, &mut seeded(seed))[0];
        assert!(squares("D4 D6 E5").contains(&aimed), "{level} fired at {aimed}");
    }
}

#[test]
fn bots_never_fire_beside_a_sunk_ship_when_ships_cannot_touch() {
    let is_beside = |a: Square, b: Square| {
        a.row().abs_diff(b.row()) <= 1 && a.column().abs_diff(b.column()) <= 1
    };
    for seed in 0..10 {
        let rules = preset("russian");
        let fleet = Fleet::random(&rules, &mut seeded(seed));
        for level in HUNTERS {
            hunt(&rules, level, 1, seed, |chart, aimed| {
                let sunk = rules.ships().filter(|&(ship, _)| chart.is_sunk(ship));
                let mut wrecks = sunk.flat_map(|(ship, _)| fleet.ships()[ship.index()].squares());
                assert!(!wrecks.any(|wreck| is_beside(wreck, aimed)), "{level}, seed {seed}");
            });
        }
    }
}

#[test]
fn the_hard_bot_fires_only_where_a_ship_can_be() {
    for seed in 0..10 {
        hunt(&custom(5, &[3, 3, 2], true), Level::Hard, 1, seed, |chart, aimed| {
            assert!(Odds::new(chart).chance(aimed) > 0.0, "{aimed} after {chart:?}");
        });
    }
}

/// Unbounded counting would not end in a lifetime here.
#[test]
fn the_largest_games_are_played_and_weighed() {
    let fleet: Vec<_> = (0..50).map(|ship| 1 + ship % 8).collect();
    for touching in [true, false] {
        let rules = custom(26, &fleet, touching);
        hunt(&rules, Level::Normal, 25, 0, |_, _| {});
        hunt(&rules, Level::Hard, 25, 0, |chart, _| {
            let odds = Odds::new(chart);
            let is_chance = |square| (0.0..=1.0 + 1e-9).contains(&odds.chance(square));
            assert!(Square::all(26).all(is_chance));
        });
    }
}

#[test]
fn a_chart_marks_only_what_is_certain() {
    let picture = "
        aaa..
        bb...";
    let wrecked = |chart: &Chart| -> Vec<_> {
        chart.wrecks().into_iter().flat_map(|(_, squares)| squares).collect()
    };
    let touching = custom(5, &[3, 2], true);
    assert_eq!(wrecked(&chart_after(&touching, picture, "B1 B2")), squares("B1 B2"));
    // The destroyer could also lie from A2 to B2, until the cruiser takes that square.
    assert_eq!(wrecked(&chart_after(&touching, picture, "A2 B1 B2")), squares("B2"));
    assert_eq!(wrecked(&chart_after(&touching, picture, "A2 B1 B2 A1 A3")).len(), 5);
    assert_eq!(chart_after(&touching, picture, "B1 B2").open_water(), []);

    let apart = chart_after(&custom(5, &[3, 2], false), "bb... ..... ..... .aaa.", "A1 A2 D3");
    assert_eq!(apart.open_water(), squares("A3 B1 B2 B3 C2 C4 E2 E4"));
}

#[test]
fn the_hard_bots_fleet_covers_every_square_between_14_and_21_times_in_100() {
    const FLEETS: usize = 40_000;
    let (rules, rng, mut covered) = (preset("classic"), &mut seeded(1), [0; 100]);
    for _ in 0..FLEETS {
        for square in Level::Hard.fleet(&rules, rng).ships().iter().flat_map(|ship| ship.squares())
        {
            covered[usize::from(10 * square.row() + square.column())] += 1;
        }
    }
    assert!(covered.iter().all(|count| (14..21).contains(&(100 * count / FLEETS))), "{covered:?}");
}

#[test]
fn the_hard_bots_fleet_is_legal_under_any_rules() {
    for seed in 0..150 {
        let rules = any_rules(seed);
        let fleet = Level::Hard.fleet(&rules, &mut seeded(seed));
        assert_eq!(Fleet::new(&rules, fleet.ships()), Ok(fleet));
    }
}
