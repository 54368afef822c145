//! Verifying a finished game.

use portside_rules::{
    Bytes32,
    battleships::{
        Abort, Ending, Fleet, Level, Outcome, Record, RecordError, Reveal, Review, Ruleset, Side,
        Victory,
    },
};
use rand::RngExt;
use serde_json::Value;

use crate::fixtures::{any_rules, custom, played_out, preset, seeded};

fn record(rules: Ruleset, seed: u64) -> Record {
    let rng = &mut seeded(seed);
    let (game, fleets) = played_out(&rules, Level::Normal, rng);
    let fleets =
        fleets.map(|fleet| Reveal { salt: Bytes32::random(rng), ships: fleet.ships().into() });
    Record {
        players: ["ann", "bob"].map(|name| name.parse().unwrap()),
        rules,
        first: Side::A,
        commitments: Some(fleets.each_ref().map(Reveal::commitment)),
        turns: game.turns().collect(),
        ending: Ending::Won { winner: game.winner().unwrap(), by: Victory::FleetSunk },
        fleets: Some(fleets),
    }
}

fn altered(alter: impl FnOnce(&mut Record)) -> RecordError {
    let mut record = record(preset("classic"), 0);
    alter(&mut record);
    record.verify().unwrap_err()
}

fn bobs(record: &mut Record) -> &mut Reveal {
    &mut record.fleets.as_mut().unwrap()[1]
}

#[test]
fn honest_records_verify() {
    for seed in (0..100).step_by(3) {
        assert_eq!(record(any_rules(seed), seed).verify(), Ok(()), "seed {seed}");
    }
}

#[test]
fn the_commitment_is_the_documented_hash() {
    let ships = ["A1-A5", "C2-D2"].map(|ship| ship.parse().unwrap()).into();
    let input = format!("portside-fleet-1:{}:A1-A5,C2-D2", "ab".repeat(32));
    assert_eq!(Reveal { salt: [0xab; 32].into(), ships }.commitment(), Bytes32::sha256(input));
}

#[test]
fn a_changed_fleet_is_caught() {
    let moved = RecordError::Moved("bob".parse().unwrap());
    let other = Fleet::random(&preset("classic"), &mut seeded(9));
    assert_eq!(altered(|record| bobs(record).ships = other.ships().into()), moved);
    assert_eq!(altered(|record| bobs(record).ships.swap(2, 3)), moved);
    assert_eq!(altered(|record| bobs(record).salt = [0; 32].into()), moved);
    assert_eq!(altered(|record| record.fleets = None), RecordError::Unrevealed);
    let hide_all = |record: &mut Record| (record.fleets, record.commitments) = (None, None);
    assert_eq!(altered(hide_all), RecordError::Unrevealed);
}

#[test]
fn an_illegal_fleet_is_caught_though_it_was_committed_to() {
    let cheats: [fn(&mut Reveal); 3] = [
        |fleet| fleet.ships.truncate(4),
        |fleet| fleet.ships[3] = fleet.ships[2],
        |fleet| fleet.ships[4] = "K1-K2".parse().unwrap(),
    ];
    for cheat in cheats {
        let error = altered(|record| {
            cheat(bobs(record));
            record.commitments.as_mut().unwrap()[1] = bobs(record).commitment();
        });
        assert!(matches!(error, RecordError::IllegalFleet(..)), "{error}");
    }
}

#[test]
fn every_false_result_is_caught() {
    let honest = record(preset("salvo"), 0);
    let sinkings = honest.rules.ships().map(|(ship, _)| Outcome::Sunk(ship));
    for lie in sinkings.chain([Outcome::Miss, Outcome::Hit]) {
        for (turn, told) in honest.turns.iter().enumerate() {
            for (shot, truth) in told.shots.iter().enumerate().filter(|(_, s)| s.outcome != lie) {
                let mut record = honest.clone();
                record.turns[turn].shots[shot].outcome = lie;
                let name = honest.players[told.side].clone();
                assert_eq!(record.verify(), Err(RecordError::FalseResult(name, truth.square)));
            }
        }
    }
}

#[test]
fn turns_out_of_order_are_caught() {
    let cheats: [fn(&mut Record); 4] = [
        |record| record.first = Side::B,
        |record| drop(record.turns.remove(3)),
        |record| record.turns[2] = record.turns[0].clone(),
        |record| record.turns.push(record.turns[0].clone()),
    ];
    for cheat in cheats {
        assert!(matches!(altered(cheat), RecordError::IllegalTurn(..)));
    }
}

#[test]
fn a_false_ending_is_caught() {
    let cheats: [fn(&mut Record); 4] = [
        |record| drop(record.turns.pop()),
        |record| record.ending = Ending::Aborted(Abort::Reset),
        |record| {
            let winner = record.ending.winner().unwrap().other();
            record.ending = Ending::Won { winner, by: Victory::FleetSunk };
        },
        |record| {
            record.turns.truncate(2);
            record.ending = Ending::Won { winner: Side::A, by: Victory::Time };
        },
    ];
    for cheat in cheats {
        assert_eq!(altered(cheat), RecordError::FalseEnding);
    }
}

/// Changes one value somewhere inside `json` to another of its kind.
fn damage(json: &mut Value, rng: &mut impl RngExt) {
    match json {
        Value::Object(fields) => {
            let index = rng.random_range(0..fields.len());
            damage(fields.values_mut().nth(index).unwrap(), rng);
        }
        Value::Array(items) if !items.is_empty() => {
            let index = rng.random_range(0..items.len());
            match rng.random_range(0..8) {
                0 => items.truncate(index),
                1 => items.extend(vec![items[index].clone(); 300]),
                _ => damage(&mut items[index], rng),
            }
        }
        Value::Number(_) => *json = [0, 1, 5, 26, 255][rng.random_range(0..5)].into(),
        Value::Bool(flag) => *flag = !*flag,
        _ => *json = ["Z26", "A1", "A1-A26", "Z26-Z26", "hit"][rng.random_range(0..5)].into(),
    }
}

#[test]
fn a_hostile_record_panics_neither_the_check_nor_the_review() {
    let honest = serde_json::to_value(record(custom(5, &[3, 2], true), 0)).unwrap();
    let (rng, mut refuted) = (&mut seeded(0), 0);
    for _ in 0..1500 {
        let mut json = honest.clone();
        (0..rng.random_range(1..4)).for_each(|_| damage(&mut json, rng));
        let Ok(record) = serde_json::from_value::<Record>(json) else { continue };
        refuted += usize::from(record.verify().is_err());
        let review =
            Review::new(&record.rules, Side::A, &record.turns[..record.turns.len().min(30)]);
        assert!(review.accuracy().is_finite() && review.luck().is_finite(), "{record:?}");
    }
    assert!(refuted > 100, "only {refuted} records were both readable and false");
}
