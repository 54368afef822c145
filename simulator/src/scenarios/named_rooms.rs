//! Stories of named rooms: lying idle, coming back, and being deleted.

use portside_engine::{common::time::DAY, compaction::Progress, store::Write};
use portside_protocol::{
    Code, Event, Notice, Reply, combat,
    hall::{self, Request as Hall},
    village,
};
use portside_rules::{
    combat::{Kind, Profile},
    text::Name,
    village::{NpcId, founders},
};

use crate::{line::Line, rig::Rig};

fn dock() -> Name {
    "Dock".parse().unwrap()
}

impl Rig {
    /// A village with NPCs and an arena with a character, which have then been left for years.
    fn abandon_rooms(&mut self, maker: &mut Line) {
        self.ask(maker, Hall::NamedVillage { name: dock() }).unwrap();
        self.ask(maker, village::Request::Import { npcs: founders() }).unwrap();
        self.ask(maker, Hall::Arena { name: Some(dock()) }).unwrap();
        let characters =
            vec![Profile { kind: Kind::Basic, name: dock(), strength: Default::default() }];
        self.ask(maker, combat::Request::Spawn { characters }).unwrap();
        self.ask(maker, Hall::Leave).unwrap();
        self.wait(1_000 * DAY);
        assert_eq!(self.count_rooms(), 0);
    }

    /// Ann's private village, with her NPCs in it and Bob as her colleague.
    fn share_village(&mut self) -> [Line; 2] {
        let [mut ann, mut bob] = self.gather(["ann", "bob"]);
        self.ask(&mut ann, Hall::PrivateVillage { name: dock() }).unwrap();
        self.ask(&mut ann, village::Request::Import { npcs: founders() }).unwrap();
        let name = bob.player().name.clone();
        self.ask(&mut ann, village::Request::Share { name, allowed: true }).unwrap();
        self.ask(&mut bob, Hall::NamedVillage { name: dock() }).unwrap();
        [ann, bob]
    }

    /// The population of each named village.
    fn villages(&mut self, line: &mut Line) -> Vec<u32> {
        let Ok(Reply::Hall(hall::Reply::Villages(villages))) = self.ask(line, Hall::Villages)
        else {
            panic!()
        };
        villages.iter().skip(1).map(|village| village.npcs).collect()
    }
}

#[test]
fn an_idle_room_leaves_memory_and_loses_nothing() {
    let mut rig = Rig::new(1);
    let [mut ann] = rig.gather(["ann"]);
    rig.abandon_rooms(&mut ann);
    rig.compact();
    rig.flush();
    rig.restart(DAY);
    let mut ann = rig.come_back(&ann);
    assert_eq!((rig.villages(&mut ann), rig.count_rooms()), (vec![3], 0));

    rig.ask(&mut ann, Hall::Arena { name: Some(dock()) }).unwrap();
    let Ok(Reply::Combat(combat::Reply::Status(arena))) =
        rig.ask(&mut ann, combat::Request::Status)
    else {
        panic!()
    };
    assert_eq!(arena.fighters.len(), 1);
    rig.ask(&mut ann, Hall::NamedVillage { name: dock() }).unwrap();
    rig.ask(&mut ann, village::Request::Remove { id: NpcId(1) }).unwrap();

    // A visitor who is cut off comes back to the room, even once it is idle again.
    rig.restart(DAY);
    rig.wait(DAY);
    assert_eq!(rig.count_rooms(), 0);
    let mut ann = rig.come_back(&ann);
    let Ok(Reply::Village(village::Reply::Exported { npcs, .. })) =
        rig.ask(&mut ann, village::Request::Export { after: NpcId(0) })
    else {
        panic!()
    };
    assert_eq!(npcs, founders()[1..]);
}

#[test]
fn the_first_request_after_a_start_finds_the_idle_rooms() {
    let (village, arena) =
        (Hall::NamedVillage { name: dock() }, Hall::Arena { name: Some(dock()) });
    for (request, rooms_loaded, villages) in [
        (village, 1, vec![3]),
        (arena, 1, vec![3]),
        (Hall::DeleteVillage { name: dock() }, 0, vec![]),
    ] {
        let mut rig = Rig::new(1);
        let [mut ann] = rig.gather(["ann"]);
        rig.abandon_rooms(&mut ann);
        let last_room = rig.last_stored_room();
        rig.restart(DAY);
        assert_eq!(rig.engine.read_hall(|hall| hall.listings().idle()), [], "the start reads none");
        let mut ann = rig.come_back(&ann);
        rig.ask(&mut ann, request).unwrap();
        assert_eq!((rig.count_rooms(), rig.villages(&mut ann)), (rooms_loaded, villages));
        assert_eq!(rig.last_stored_room(), last_room, "a second room took the name");
    }
}

#[test]
fn only_its_maker_deletes_a_room_and_it_need_not_be_loaded() {
    let mut rig = Rig::new(1);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.abandon_rooms(&mut ann);
    for delete in [Hall::DeleteVillage { name: dock() }, Hall::DeleteArena { name: dock() }] {
        assert!(
            rig.refusal(&mut bob, delete.clone())
                .ends_with("is taken, and only its maker may delete it")
        );
        rig.ask(&mut ann, delete.clone()).unwrap();
        assert!(rig.refusal(&mut ann, delete).starts_with("no "));
    }
    rig.restart(DAY);
    assert_eq!(
        (rig.engine.read_hall(|hall| hall.listings().idle()), rig.count_rooms()),
        (vec![], 0)
    );
}

#[test]
fn the_same_facts_are_never_checkpointed_twice() {
    let mut rig = Rig::new(1);
    let [mut ann] = rig.gather(["ann"]);
    rig.ask(&mut ann, Hall::NamedVillage { name: dock() }).unwrap();
    rig.ask(&mut ann, village::Request::Import { npcs: founders() }).unwrap();
    let parts_written = |rig: &mut Rig| {
        let mut count = 0;
        while rig.step_compaction() == Progress::More {
            let writes = rig.take_batch().changes.writes().iter();
            count += writes.filter(|write| matches!(write, Write::CheckpointPart { .. })).count();
            rig.flush();
        }
        count
    };
    assert!(parts_written(&mut rig) > 0);
    assert_eq!(parts_written(&mut rig), 0);
    rig.restart(DAY);
    assert_eq!(parts_written(&mut rig), 0, "a crash among them would leave parts of both");
}

#[test]
fn a_colleague_cannot_remove_npcs_by_reverting() {
    let mut rig = Rig::new(1);
    let [mut ann, mut bob] = rig.share_village();
    let revert = village::Request::Revert { number: 1, force: true };
    assert_eq!(rig.ask(&mut bob, revert.clone()).unwrap_err().code, Code::NotYours);
    rig.ask(&mut ann, revert).unwrap();
}

#[test]
fn a_purged_guest_is_put_out_of_a_private_village() {
    let mut rig = Rig::new(1);
    let [_ann, mut bob] = rig.share_village();
    let guest = bob.player().clone();
    rig.with_engine(|engine, cx| {
        engine.with_hall(cx, |hall, cx| hall.moderation().purge(&guest, cx))
    });
    assert!(rig.hear(&mut bob).contains(&Event::Notice(Notice::PutOut)));
}
