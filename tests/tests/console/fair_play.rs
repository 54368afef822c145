//! Catching a server that cheats, and a record that was altered.

use portside_protocol::{Code, Event, Reply, RoomEvent, ServerMessage, battleships, hall};
use portside_rules::battleships::{Outcome, Side};
use portside_tests::{TestServer, parsed};

use crate::{
    meddler::{Fate, meddler},
    program::{Machine, alice_and_bob, skirmish},
};

/// What alice's client makes of a game in which she fires at A1, and `cheat` edits what she is told.
async fn verdict(cheat: fn(&mut battleships::Event)) -> String {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let front = meddler(server.address(), move |message| {
        if let ServerMessage::Event(Event::Battleships(event)) = message {
            cheat(event);
        }
        Fate::Pass
    });
    let (mut alice, mut bob) =
        (machine.join(front.await, "alice").await, machine.join(server.address(), "bob").await);
    skirmish(&mut alice, &mut bob, "").await;
    alice.send("A1\nresign").await;
    alice.expect_any(&["Verified", "VERIFICATION FAILED"]).await
}

#[tokio::test]
async fn a_moved_ship_or_a_false_miss_fails_verification() {
    assert!(verdict(|_| {}).await.starts_with("Verified"));
    let moved = verdict(|event| {
        if let battleships::Event::Revealed { fleets } = event {
            fleets[Side::B].ships = vec![parsed("A1-B1")];
        }
    });
    assert_eq!(moved.await, "VERIFICATION FAILED: bob's fleet is not the one committed to.");
    let lied = verdict(|event| {
        if let battleships::Event::Fired { turn, .. } = event {
            turn.shots[0].outcome = Outcome::Miss;
        }
    });
    assert_eq!(
        lied.await,
        "VERIFICATION FAILED: the result given for alice's shot at A1 was false."
    );
}

#[tokio::test]
async fn a_server_cannot_dodge_the_check_by_skipping_the_ending() {
    // It hides the ending and the record, and shows alice the hall.
    let (server, machine) = (TestServer::start().await, Machine::new());
    let front = meddler(server.address(), |message| {
        match message {
            ServerMessage::Event(event @ Event::Battleships(battleships::Event::Ended { .. })) => {
                *event = hall::Event::Snapshot { waiting: None }.into()
            }
            ServerMessage::Reply { id, reply: Reply::Hall(hall::Reply::Record { .. }) } => {
                *message = ServerMessage::Refused { id: *id, refusal: Code::NotFound.because("no") }
            }
            _ => {}
        }
        Fate::Pass
    });
    let (mut alice, mut bob) =
        (machine.join(front.await, "alice").await, machine.join(server.address(), "bob").await);
    skirmish(&mut alice, &mut bob, "").await;
    assert!(alice.ask("A1\nresign", "VERIFICATION FAILED").await.contains("never revealed"));
}

#[tokio::test]
async fn an_ending_that_cannot_be_fetched_is_checked_at_the_next_connection() {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let mut faults = 1;
    let front = meddler(server.address(), move |message| match message {
        ServerMessage::Event(event @ Event::Battleships(battleships::Event::Ended { .. })) => {
            *event = hall::Event::Snapshot { waiting: None }.into();
            Fate::Pass
        }
        ServerMessage::Reply { reply: Reply::Hall(hall::Reply::Record { .. }), .. }
            if std::mem::take(&mut faults) > 0 =>
        {
            Fate::Cut
        }
        _ => Fate::Pass,
    });
    let (mut alice, mut bob) =
        (machine.join(front.await, "alice").await, machine.join(server.address(), "bob").await);
    skirmish(&mut alice, &mut bob, "").await;
    alice.ask("A1\nresign", "This client cannot verify your last game yet").await;
    alice.expect("Reconnected.").await;
    assert!(alice.expect_any(&["Verified", "VERIFICATION"]).await.starts_with("Verified"));
}

#[tokio::test]
async fn a_snapshot_that_retells_the_game_fails_verification() {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let mut cuts = 1;
    let front = meddler(server.address(), move |message| match message {
        ServerMessage::Event(Event::Battleships(battleships::Event::Snapshot(view))) => {
            view.commitments.iter_mut().for_each(|commitments| commitments.reverse());
            Fate::Pass
        }
        ServerMessage::Event(Event::Room(RoomEvent::Said { .. }))
            if std::mem::take(&mut cuts) > 0 =>
        {
            Fate::Cut
        }
        _ => Fate::Pass,
    });
    let (mut alice, mut bob) =
        (machine.join(front.await, "alice").await, machine.join(server.address(), "bob").await);
    skirmish(&mut alice, &mut bob, "").await;
    bob.send("say hello").await;
    alice.expect("This game is not as you last saw it").await;
    assert!(alice.ask("resign", "VERIFICATION FAILED").await.contains("changed its account"));
}

#[tokio::test]
async fn a_client_without_its_own_copy_says_that_it_cannot_verify() {
    let (server, desk, mut alice, mut bob) = alice_and_bob().await;
    skirmish(&mut alice, &mut bob, "").await;
    alice.ask("A1", "alice fires at A1").await;
    let laptop = Machine::new();
    laptop
        .run("identity import", &desk.run("identity export --name alice", "").await.clean())
        .await
        .clean();
    let output =
        laptop.run(&format!("join {} --name alice", server.address()), "resign").await.clean();
    assert!(output.contains("cannot verify") && !output.contains("Verified"), "{output}");

    // The first machine has a copy, and checks it when it hears how the game ended.
    let output = desk.run(&format!("join {} --name alice", server.address()), "").await.clean();
    assert!(output.contains("Game over: bob wins (resignation).\nVerified"), "{output}");
}

#[tokio::test]
async fn replay_shows_an_export_and_refuses_any_alteration() {
    let (_server, machine, mut alice, mut bob) = alice_and_bob().await;
    skirmish(&mut alice, &mut bob, "").await;
    alice.send("A1").await;
    bob.send("wait\nE5").await;
    alice.ask("wait\nA2\nleave\nexport game.json", "Saved the game").await;
    let output = machine.run("replay game.json", "").await.clean();
    assert!(
        ["bob fires at E5: miss.", "Game over: alice wins", "Accuracy: ", "Heat map", "Verified"]
            .iter()
            .all(|words| output.contains(words)),
        "{output}"
    );

    let record = machine.read("game.json");
    for (from, to) in [
        ("\"hit\"", "\"miss\""),
        ("A1-A2", "A1-B1"),
        ("\"winner\": 0", "\"winner\": 1"),
        ("E5", "E4"),
        ("bob", "eve"),
    ] {
        machine.write("altered.json", &record.replacen(from, to, 1));
        machine.run("replay altered.json", "").await.assert_failed(1, "inconsistent");
    }
}

#[tokio::test]
async fn files_from_version_1_still_open() {
    let (machine, fixtures) =
        (Machine::new(), crate::program::repository().join("tests/fixtures/version-1-files"));
    for file in ["game.json", "identities.json", "npcs.csv", "npcs.json"] {
        std::fs::copy(fixtures.join(file), machine.path(file)).unwrap();
    }
    assert!(machine.run("replay game.json", "").await.clean().contains("Verified"));
    assert_eq!(
        machine.run("identity import identities.json", "").await.clean(),
        "Imported alice.\n"
    );
    let output =
        machine.run("", "village\nimport npcs.csv\nimport npcs.json\ntalk Zoë").await.clean();
    assert!(
        ["Imported 3 NPCs", "Imported 0 NPCs; skipped 6", "Zoë says: =Hello, you."]
            .iter()
            .all(|words| output.contains(words)),
        "{output}"
    );
}
