//! Firing, by example.

use portside_rules::battleships::{Fleet, Game, Outcome, Ruleset, ShotError, Side, Square};

use crate::fixtures::{drawn, launched, preset, squares};

const CLASSIC: &str = "
    aaaaa.....
    bbbb......
    ccc.......
    ddd.......
    ee........";

const RUSSIAN: &str = "
    aaaa.bbb..
    ..........
    ccc.dd.ee.
    ..........
    ff.g.h.i.j";

fn game(rules: &Ruleset, picture: &str) -> Game {
    let fleet = Fleet::new(rules, &drawn(picture)).unwrap();
    launched(rules, [&fleet, &fleet])
}

/// Plays a turn, and words its results.
fn fire(game: &mut Game, side: Side, text: &str) -> Result<String, ShotError> {
    game.fire(side, &squares(text))?;
    let words =
        game.turns().next_back().unwrap().shots.into_iter().map(|shot| match shot.outcome {
            Outcome::Miss => "miss".into(),
            Outcome::Hit => "hit".into(),
            Outcome::Sunk(ship) => game.rules().ship_name(ship),
        });
    Ok(words.collect::<Vec<_>>().join(", "))
}

fn hits_on(game: &Game, side: Side) -> u8 {
    game.player(side).board().unwrap().ships().iter().map(|ship| ship.hits()).sum()
}

#[test]
fn a_mistyped_or_off_board_square_costs_no_turn() {
    let mut game = game(&preset("classic"), CLASSIC);
    for text in ["a", "", "A0", "A11", "K1", "ab5", "é5", "A99999999999"] {
        let is_fired = Square::parse_list(text).is_ok_and(|at| game.fire(Side::A, &at).is_ok());
        assert!(!is_fired, "{text}");
        assert_eq!(game.due(), Ok((Side::A, 1)));
    }
    assert_eq!(fire(&mut game, Side::A, "a10").unwrap(), "miss");
    assert_eq!(fire(&mut game, Side::B, "J10").unwrap(), "miss");
}

#[test]
fn one_square_cannot_be_hit_twice() {
    let mut game = game(&preset("classic"), CLASSIC);
    assert_eq!(fire(&mut game, Side::A, "E1").unwrap(), "hit");
    assert_eq!(fire(&mut game, Side::A, "E2"), Err(ShotError::OutOfTurn));
    assert_eq!(fire(&mut game, Side::B, "E1").unwrap(), "hit");
    assert_eq!(fire(&mut game, Side::A, "E1"), Err(ShotError::Repeat(squares("E1")[0])));
    assert_eq!(hits_on(&game, Side::B), 1);
    assert_eq!(fire(&mut game, Side::A, "E2").unwrap(), "Destroyer");
}

#[test]
fn a_salvo_is_refused_whole_and_shrinks_with_the_fleet() {
    let mut game = game(&preset("salvo"), CLASSIC);
    let twice = Err(ShotError::Twice(squares("E1")[0]));
    assert_eq!(fire(&mut game, Side::A, "A1 B1 E1 C1 E1"), twice);
    assert_eq!(fire(&mut game, Side::A, "A1"), Err(ShotError::Count { due: 5, given: 1 }));
    assert_eq!(hits_on(&game, Side::B), 0);
    let results = fire(&mut game, Side::A, "E1 E2 J1 D1 D2").unwrap();
    assert_eq!(results, "hit, Destroyer, miss, hit, hit");
    assert_eq!(game.due(), Ok((Side::B, 4)));
}

#[test]
fn a_russian_hit_earns_another_shot() {
    let mut game = game(&preset("russian"), RUSSIAN);
    for (square, result) in [("C1", "hit"), ("E6", "Boat 2"), ("J1", "miss")] {
        assert_eq!(fire(&mut game, Side::A, square).unwrap(), result);
    }
    assert_eq!(game.due(), Ok((Side::B, 1)));
}

#[test]
fn nobody_fires_until_both_fleets_are_fixed() {
    let rules = preset("classic");
    let mut game = Game::new(&rules, Side::A);
    game.launch(Side::B, &Fleet::new(&rules, &drawn(CLASSIC)).unwrap());
    assert_eq!(fire(&mut game, Side::A, "A1"), Err(ShotError::NotStarted));
}
