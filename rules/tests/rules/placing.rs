//! Placing ships, by hand and at random.

use std::collections::HashMap;

use portside_rules::battleships::{
    Direction, Draft, Fleet, PlaceError, Placement, Ruleset, Settings, Square,
};
use rand::{RngExt, seq::IteratorRandom};

use crate::fixtures::{any_rules, custom, drawn, every_fleet, is_legal, preset, seeded, squares};

#[test]
fn a_carrier_may_end_on_the_edge_but_never_wraps() {
    let mut draft = Draft::new(&preset("classic"));
    let carrier = draft.unplaced_of_length(5).unwrap();
    for (direction, fits, overhangs) in
        [(Direction::Across, "A6", "A7"), (Direction::Down, "F10", "G10")]
    {
        let from = |text| Placement::new(squares(text)[0], direction, 5).unwrap();
        assert_eq!(draft.place(carrier, from(fits)), Ok(()));
        assert_eq!(
            draft.place(carrier, from(overhangs)),
            Err(PlaceError::OffBoard("Carrier".into()))
        );
        assert_eq!(draft.ships()[0], Some(from(fits)));
    }
    assert_eq!(Placement::new(squares("Z23")[0], Direction::Across, 5), None);
}

#[test]
fn corners_count_as_touching() {
    let ships = drawn(
        "aaa..
         ...bb",
    );
    assert!(Fleet::new(&custom(5, &[3, 2], true), &ships).is_ok());
    let touch = PlaceError::Touch("Destroyer".into(), "Cruiser".into());
    assert_eq!(Fleet::new(&custom(5, &[3, 2], false), &ships), Err(touch));
}

#[test]
fn a_fleet_is_accepted_exactly_when_the_model_allows_it() {
    let mut verdicts = [0; 2];
    for seed in 0..200 {
        let (rules, rng) = (any_rules(seed), &mut seeded(seed));
        let fleet = Fleet::random(&rules, rng);
        for _ in 0..20 {
            let mut ships = fleet.ships().to_vec();
            let moved = rng.random_range(0..ships.len());
            let length = ships[moved].length() + u8::from(rng.random_bool(0.1));
            ships[moved] = Placement::all(rules.size() + 1, length).choose(rng).unwrap();
            let is_accepted = Fleet::new(&rules, &ships).is_ok();
            assert_eq!(is_accepted, is_legal(&rules, &ships), "{rules}: {ships:?}");
            verdicts[usize::from(is_accepted)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn random_keeps_what_is_placed_and_deals_again_when_all_is() {
    let (rules, rng) = (preset("russian"), &mut seeded(0));
    let (mut draft, at) = (Draft::new(&rules), "E4-E6".parse().unwrap());
    draft.place(draft.unplaced_of_length(3).unwrap(), at).unwrap();
    draft.fill(rng).unwrap();
    let first = draft.finish().unwrap();
    assert!(first.ships()[1] == at && is_legal(&rules, first.ships()));
    draft.fill(rng).unwrap();
    assert_ne!(draft.finish().unwrap(), first);
}

#[test]
fn classic_fleets_cover_corners_and_centre_as_often_as_all_fleets_do() {
    const FLEETS: usize = 100_000;
    let (rules, rng) = (preset("classic"), &mut seeded(0));
    let fleets: Vec<_> = (0..FLEETS).map(|_| Fleet::random(&rules, rng)).collect();
    for (group, share) in [("A1 A10 J1 J10", 0.0800), ("E5 E6 F5 F6", 0.2136)] {
        let covers = |square: Square| {
            fleets.iter().flat_map(Fleet::ships).filter(|ship| ship.contains(square)).count()
        };
        let found =
            squares(group).into_iter().map(covers).sum::<usize>() as f64 / (4 * FLEETS) as f64;
        println!("{group}: {found}");
        assert!((found - share).abs() < 0.002, "{group}: {found}");
    }
}

#[test]
fn every_fleet_on_a_small_board_is_equally_likely() {
    const DRAWS_EACH: usize = 100;
    for rules in [custom(5, &[4, 4], true), custom(5, &[4, 3], false)] {
        let mut counts: HashMap<_, _> = every_fleet(&rules).into_iter().map(|f| (f, 0)).collect();
        let rng = &mut seeded(0);
        for _ in 0..DRAWS_EACH * counts.len() {
            *counts.get_mut(Fleet::random(&rules, rng).ships()).unwrap() += 1;
        }
        let (expected, freedom) = (DRAWS_EACH as f64, counts.len() as f64 - 1.0);
        let chi_squared: f64 =
            counts.values().map(|&count| (f64::from(count) - expected).powi(2) / expected).sum();
        assert!(chi_squared < freedom + 4.0 * (2.0 * freedom).sqrt(), "{rules}: {chi_squared}");
    }
}

#[test]
fn any_accepted_fleet_can_be_dealt_however_crowded() {
    for seed in 0..60 {
        let rng = &mut seeded(seed);
        let (size, touching) = (rng.random_range(5..=26), rng.random());
        let longest = rng.random_range(1..=size);
        let lengths: Vec<_> = (0..50).map(|_| rng.random_range(1..=longest)).collect();
        let fullest = (1..=50).rev().find_map(|ships| {
            let fleet = lengths[..ships].into();
            Ruleset::try_from(Settings { size, fleet, touching, ..Settings::default() }).ok()
        });
        let rules = fullest.unwrap();
        assert!(is_legal(&rules, Fleet::random(&rules, rng).ships()), "{rules}");
    }
}
