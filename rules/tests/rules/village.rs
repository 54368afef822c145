//! NPCs, their dialogue, and the count of all ever created.

use std::collections::BTreeSet;

use portside_rules::village::{
    Dialogue, DialogueOrder, Heading, Map, Npc, NpcId, Position, Village, VillageError, founders,
};
use rand::{RngExt, rngs::SmallRng};

use crate::fixtures::seeded;

const MIRA: NpcId = NpcId(1);
const TOBIN: NpcId = NpcId(2);

fn village() -> Village<&'static str> {
    let mut village = Village::new(0);
    (1..).zip(founders()).for_each(|(id, npc)| village.admit(NpcId(id), npc, None));
    village
}

fn npc(name: &str) -> Npc {
    Npc { name: name.parse().unwrap(), ..founders().remove(0) }
}

fn talk<'a>(village: &mut Village<&'a str>, id: NpcId, who: &'a str, rng: &mut SmallRng) -> u8 {
    let line = village.get(id).unwrap().next_line(&who, rng);
    village.hear(id, who, line).unwrap();
    line
}

#[test]
fn three_founders_speak_in_both_ways() {
    let orders: Vec<_> = founders().iter().map(|npc| npc.order).collect();
    assert_eq!(orders.len(), 3);
    assert!(orders.contains(&DialogueOrder::Sequential) && orders.contains(&DialogueOrder::Random));
}

#[test]
fn sequential_dialogue_wraps_and_each_listener_has_a_place() {
    let (mut village, rng) = (village(), &mut seeded(0));
    let listeners = ["ann", "ann", "bob", "ann", "ann", "bob", "ann"];
    assert_eq!(listeners.map(|who| talk(&mut village, MIRA, who, rng)), [0, 1, 0, 2, 3, 1, 0]);
}

#[test]
fn random_dialogue_reaches_every_line_and_no_other() {
    let (mut village, rng) = (village(), &mut seeded(0));
    let heard: BTreeSet<_> = (0..100).map(|_| talk(&mut village, TOBIN, "ann", rng)).collect();
    assert_eq!(heard, [0, 1, 2, 3].into());
}

#[test]
fn only_new_dialogue_starts_listeners_again() {
    let (mut village, rng) = (village(), &mut seeded(0));
    talk(&mut village, MIRA, "ann", rng);
    village.replace(MIRA, npc("Myra")).unwrap();
    assert_eq!(talk(&mut village, MIRA, "ann", rng), 1);
    let dialogue = vec!["Hm.".parse().unwrap()].try_into().unwrap();
    village.replace(MIRA, Npc { dialogue, ..npc("Myra") }).unwrap();
    assert_eq!([(); 2].map(|()| talk(&mut village, MIRA, "ann", rng)), [0, 0]);
}

#[test]
fn only_creation_changes_the_total() {
    let mut village = village();
    village.admit(NpcId(4), npc("Harry Potter"), Some("ann"));
    village.relocate(MIRA, Position::new(0, 0).unwrap()).unwrap();
    village.remove(NpcId(4)).unwrap();
    assert_eq!((village.created(), village.residents().len()), (4, 3));
    assert_eq!(village.remove(NpcId(4)), Err(VillageError::Gone));
}

#[test]
fn a_name_is_taken_in_any_spelling_until_it_is_given_up() {
    let mut village = village();
    for twin in ["MIRA", "M\u{456}ra"] {
        let name = twin.parse().unwrap();
        assert_eq!(village.check_name(&name, None), Err(VillageError::Duplicate(npc("Mira").name)));
        assert_eq!(village.check_name(&name, Some(MIRA)), Ok(()));
    }
    village.replace(MIRA, npc("Myra")).unwrap();
    assert_eq!(village.check_name(&npc("Mira").name, None), Ok(()));
    assert_eq!(village.find(&npc("old  tobin").name).unwrap().id(), TOBIN);
}

#[test]
fn walking_stops_at_the_edges() {
    let steps = |x, y| {
        let from = Position::new(x, y).unwrap();
        Heading::ALL.map(|heading| from.step(heading).map(|to| (to.x(), to.y())))
    };
    assert_eq!(steps(0, 0), [Some((0, 1)), None, None, Some((1, 0))]);
    assert_eq!(steps(999, 999), [None, Some((999, 998)), Some((998, 999)), None]);
}

#[test]
fn deserialising_checks_the_limits() {
    assert!(serde_json::from_str::<Position>(r#"{"x":0,"y":1000}"#).is_err());
    for (lines, is_legal) in [(0, false), (1, true), (50, true), (51, false)] {
        assert_eq!(serde_json::from_value::<Dialogue>(vec!["Hm."; lines].into()).is_ok(), is_legal);
    }
}

#[test]
fn the_map_shows_everyone_within_its_cells() {
    let (rng, model) = (&mut seeded(0), npc("Mira"));
    for reach in [0, 15, 16, 24, 25, 400, 999] {
        let mut along = || rng.random_range(0..=reach);
        let npcs: Vec<_> = (0..500)
            .map(|_| Npc { position: Position::new(along(), along()).unwrap(), ..model.clone() })
            .collect();
        let Map { marks, .. } = Map::of(npcs.iter());
        assert_eq!(marks.iter().map(|mark| mark.count).sum::<u32>(), 500);
        let [columns, rows] = Map::CELLS.map(|cells| cells as u8);
        assert!(marks.iter().all(|mark| mark.column < columns && mark.row < rows));
    }
}

#[test]
fn the_village_keeps_only_the_places_that_were_used_last() {
    let mut village = Village::<u32>::new(0);
    for id in 1..=101 {
        village.admit(NpcId(id), npc(&format!("Villager {id}")), None);
        for listener in 0..1_000 {
            village.hear(NpcId(id), listener, 0).unwrap();
        }
    }
    let places: Vec<_> = village.residents().iter().map(|npc| npc.listeners().count()).collect();
    assert_eq!((places[0], places.iter().sum()), (0, 100_000));
}
