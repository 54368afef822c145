//! Tournaments, on real clients.

use portside_protocol::access::PlainAccess;
use portside_tests::TestServer;

use crate::program::{Machine, Program, alice_and_bob};

/// Has eight bots play a tournament, through a restart. Returns the spectator's lines.
async fn eight_bots_play(format: &str) -> String {
    let (mut server, machine, mut organiser, mut fan) = alice_and_bob().await;
    let code = organiser
        .ask(&format!("tournament new {format} size=6 fleet=3,2"), "Tournament code: ")
        .await;
    fan.ask(&format!("tournament watch {code}"), "You are in alice's").await;
    let bot =
        |number| machine.start(&format!("bot {} {code} --name bot{number}", server.address()));
    let bots: Vec<_> = (1..=8).map(bot).collect();
    for _ in &bots {
        organiser.expect("bot").await;
    }
    organiser.ask("tournament say Good luck\ntournament start", "Round 1: ").await;
    assert_eq!(fan.expect("alice tells the tournament: ").await, "Good luck");
    server.restart().await;
    let outputs = futures::future::join_all(bots.into_iter().map(Program::finish)).await;
    let verdict = fan.ask("wait", "Tournament over: ").await;
    for ran in outputs {
        assert!(ran.code == Some(0) && ran.stdout.contains(&verdict), "{ran:#?}");
    }
    fan.seen.clear();
    fan.send("standings").await;
    fan.finish().await.clean()
}

#[tokio::test]
async fn eight_play_a_round_robin_through_a_restart() {
    let table = eight_bots_play("roundrobin").await;
    assert_eq!(
        [" W", " L"].map(|mark| table
            .lines()
            .filter(|row| row.contains("(bot)"))
            .map(|row| row.matches(mark).count())
            .sum::<usize>()),
        [28; 2],
        "{table}"
    );
}

#[tokio::test]
async fn eight_play_a_knockout_through_a_restart() {
    let bracket = eight_bots_play("knockout").await;
    assert_eq!(bracket.matches("- bot").count(), 8 + 4 + 2 + 1, "{bracket}");
}

#[tokio::test]
async fn scripts_wait_for_each_round_and_a_bye_goes_through() {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let mut organiser = machine.join(server.address(), "org").await;
    for (slip, cause) in [
        ("new ladder", "knockout, roundrobin or swiss"),
        ("new swiss round=3", "unknown rule \"round=\""),
        ("new swiss rounds=16", "from 1 to 15"),
        ("new knockout rounds=3", "only a Swiss"),
        ("new swiss games=2", "1, 3, 5, 7 or 9"),
        ("new swiss games=3 games=5", "twice"),
        ("new swiss title=\"Friday night", "not closed"),
        ("new knockout clock=off", "need a clock"),
        ("strat", "start"),
        ("start", "in no tournament"),
    ] {
        assert!(organiser.ask(&format!("tournament {slip}"), "Error: ").await.contains(cause));
    }
    let code = organiser.ask("tournament new knockout", "Tournament code: ").await;
    let mut players = Vec::new();
    for name in ["ann", "bob", "cat"] {
        let mut player = machine.join(server.address(), name).await;
        player.ask(&format!("join {code}\nwait"), "You have entered.").await;
        players.push((name, player));
    }
    let bye = organiser.ask("tournament start", "Round 1: ").await;
    players.sort_by_key(|(name, _)| bye.starts_with(name));
    let [(loser, first), (winner, second), (_, rested)] = &mut players[..] else { panic!() };
    second.expect("Place your ships").await;
    // The one game that is being played is offered to all but its players.
    organiser.ask("standings", "  Round 1  ").await;
    second.send("standings\nsay done").await;
    assert!(!second.expect_any(&["  Round 1  ", "<"]).await.contains("watch"));
    organiser.ask(&format!("watch {loser}"), "Watching ").await;
    first.send("resign\nwait").await;
    second.expect("Game over: ").await;
    second.ask("wait\nsay here", "Place your ships").await;
    rested.expect(&format!("<{winner}> here")).await;
    rested.send("tournament leave").await;
    for member in [&mut organiser, first, second] {
        assert!(member.expect("Tournament over: ").await.starts_with(&format!("{winner} wins")));
    }
}

#[tokio::test]
async fn plain_standings_name_the_winner() {
    let (server, machine, mut alice, mut bob) = alice_and_bob().await;
    let mut organiser = machine.start(&format!("join {} --name org --plain", server.address()));
    let code = organiser.ask("tournament new knockout", "Tournament code: ").await;
    for player in [&mut alice, &mut bob] {
        player.ask(&format!("join {code}"), "You have entered.").await;
    }
    organiser.send("tournament start").await;
    bob.expect("Place your ships").await;
    bob.send("resign").await;
    organiser.expect("Tournament over: ").await;
    organiser.ask("standings", "alice has won the tournament.").await;
}

#[tokio::test]
async fn eight_play_a_swiss_of_series_through_a_restart() {
    let table = eight_bots_play("swiss rounds=4 games=3").await;
    let rows: Vec<_> = table.lines().rev().take_while(|row| row.contains("(bot)")).collect();
    assert!(rows.len() == 8 && table.contains("Points  Tie-break"), "{table}");
    assert!(
        rows.iter().all(|row| row.matches(" W").count() + row.matches(" L").count() == 4),
        "{table}"
    );
}

#[tokio::test]
async fn a_public_swiss_is_listed_awarded_and_exported_as_text() {
    let server = TestServer::with(|config| config.plain_access = PlainAccess::Local).await;
    let machine = Machine::new();
    let mut alice = machine.join(server.address(), "alice").await;
    let mut bob = machine.join(server.address(), "bob").await;
    let mut organiser = machine.join(server.address(), "org").await;
    let code = organiser
        .ask("tournament new swiss TITLE = “Friday public, games=2” public", "Tournament code: ")
        .await;
    let row = alice.ask("tournaments", "  Friday public, games=2  Swiss").await;
    assert!(row.ends_with(&format!("join {code}")), "{row}");
    for player in [&mut alice, &mut bob] {
        player.ask(&format!("join {code}"), "You have entered.").await;
    }
    bob.send("tournament say Hello").await;
    assert_eq!(alice.expect("bob tells the tournament: ").await, "Hello");
    organiser.send("tournament start").await;
    bob.expect("Place your ships").await;
    assert!(bob.ask("tournament award bob", "Error: ").await.contains("only the organiser"));
    assert!(
        organiser.ask("tournament award bob", "Tournament over: ").await.starts_with("bob wins")
    );
    alice.expect("Round 1: bob beat alice. The organiser awarded it.").await;

    assert!(organiser.ask("tournament cancel", "Error: ").await.contains("results are kept"));
    machine.write("night.csv", "mine");
    assert!(alice.ask("tournament export night.csv", "Error: ").await.contains("exists already"));
    assert_eq!(machine.read("night.csv"), "mine");
    alice.ask("tournament export night.csv force", "Saved the standings").await;
    let table = machine.read("night.csv");
    assert!(
        table.contains("\n1,bob,1,0,1,0,\n2,alice,0,1,0,1,\n") && table.contains(",bob,awarded,"),
        "{table}"
    );
    alice.ask("tournament export night.json", "Saved the standings").await;
    let file: serde_json::Value = machine.read("night.json").parse().unwrap();
    let whole = &file["tournament"];
    assert_eq!([&file["format"], &whole["format"]], ["portside-tournament", "swiss"]);
    assert_eq!((&whole["champion"], &whole["games"][0]["awarded"]), (&"bob".into(), &true.into()));
    let link = alice.ask("standings", "The results stay at ").await;
    assert!(link.ends_with(&format!("/tournament/{}", whole["id"].as_str().unwrap())), "{link}");
}
