//! The two samples, and each ruling where they are silent.

use portside_rules::combat::{Action, Order, Profile, Roster, Strength};

fn transcript<'a>(
    info: impl IntoIterator<Item = &'a str>,
    actions: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    let mut roster = Roster::default();
    for row in info {
        let cells: Vec<_> = row.split(',').collect();
        let strength = cells[2].parse::<u32>().unwrap().try_into().unwrap();
        roster.add(Profile { kind: cells[0].parse().unwrap(), name: cells[1], strength }).unwrap();
    }
    let perform = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        let action = Action::from_words(cells[1]).unwrap().try_map(|()| roster.find(cells[2]));
        let order = Order { actor: roster.find(cells[0]).unwrap(), action: action.unwrap() };
        roster.perform(order).map(|&id| *roster.name(id)).to_string()
    };
    actions.into_iter().map(perform).collect()
}

/// Each step of the script is a row of actions, and the line it must print.
#[track_caller]
fn check(info: &[&str], script: &[(&str, &str)]) {
    let (actions, lines): (Vec<_>, Vec<_>) = script.iter().copied().unzip();
    assert_eq!(transcript(info.iter().copied(), actions), lines);
}

#[test]
fn the_samples_match_byte_for_byte() {
    for step in ["step1", "step2"] {
        let read = |file| {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/combat");
            std::fs::read_to_string(format!("{folder}/{step}/{file}.txt")).unwrap()
        };
        let lines = transcript(read("characterInfo").lines(), read("characterActions").lines());
        assert_eq!(lines.join("\n") + "\n", read("expected"));
    }
}

#[test]
fn types_and_names_are_read_in_any_case() {
    check(
        &["character,Bill,8", "WIZARD,Harry Potter,20"],
        &[
            ("BILL,Speak", "Bill says hi my name is Bill"),
            ("harry potter,speak", "Harry Potter says I'm Harry Potter. Expecto Patronum"),
        ],
    );
}

#[test]
fn each_weapon_adds_ten_and_is_never_used_up() {
    check(
        &["Warrior,Ajax,1", "Basic,Tom,0"],
        &[
            ("Ajax,find weapon", "Ajax collects a weapon"),
            ("Ajax,find weapon", "Ajax collects a weapon"),
            ("Ajax,attack,Tom", "Ajax attacks Tom"),
            ("Ajax,attack,Tom", "Ajax attacks Tom"),
            ("Tom,display health", "Tom's health level is 58"),
        ],
    );
}

#[test]
fn a_potion_is_spent_even_at_full_health() {
    for info in ["Wizard,Zed,5", "Alien,Zed,5"] {
        check(
            &[info],
            &[
                ("Zed,find healing potion", "Zed collects a healing potion"),
                ("Zed,use healing potion", "Zed uses healing potion"),
                ("Zed,use healing potion", "Zed has no healing potion"),
                ("Zed,find weapon", "Zed cannot carry weapons"),
            ],
        );
    }
}

#[test]
fn the_wrong_type_carries_nothing() {
    check(
        &["Basic,Sue,15", "Warrior,Ajax,1"],
        &[
            ("Sue,find weapon", "Sue cannot carry weapons"),
            ("Sue,find healing potion", "Sue cannot carry healing potions"),
            ("Sue,use healing potion", "Sue has no healing potion"),
            ("Ajax,find healing potion", "Ajax cannot carry healing potions"),
        ],
    );
}

#[test]
fn an_alien_heals_itself_from_fifty_but_not_from_forty_nine() {
    check(
        &["Alien,Khan,5", "Basic,Sue,50", "Basic,Tom,51"],
        &[
            ("Sue,attack,Khan", "Sue attacks Khan"),
            ("Khan,display health", "Khan's health level is 100"),
            ("Tom,attack,Khan", "Tom attacks Khan"),
            ("Khan,display health", "Khan's health level is 49"),
        ],
    );
}

#[test]
fn the_dead_can_only_be_looked_at_and_attacked() {
    check(
        &["Wizard,Tom,1000000", "Basic,Sue,15"],
        &[
            ("Tom,find healing potion", "Tom collects a healing potion"),
            ("Tom,attack,Tom", "Tom attacks Tom"),
            ("Sue,attack,Tom", "Sue attacks Tom"),
            ("Tom,speak", "Tom says ...silence..."),
            ("Tom,use healing potion", "Tom is dead and cannot act"),
            ("Tom,find healing potion", "Tom is dead and cannot act"),
            ("Tom,find weapon", "Tom is dead and cannot act"),
            ("Tom,attack,Sue", "Tom is dead and cannot act"),
            ("Tom,display health", "Tom's health level is 0"),
            ("Sue,display health", "Sue's health level is 100"),
        ],
    );
}

#[test]
fn strength_stops_at_a_million_however_it_is_made() {
    assert!(Strength::try_from(1_000_001).is_err());
    for (json, is_legal) in [("0", true), ("1000000", true), ("1000001", false), ("-1", false)] {
        assert_eq!(serde_json::from_str::<Strength>(json).is_ok(), is_legal, "{json}");
    }
}
