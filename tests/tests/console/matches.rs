//! Battleships at the console.

use portside_tests::TestServer;

use crate::program::{Machine, alice_and_bob, skirmish};

#[tokio::test]
async fn two_people_play_a_series() {
    let (_server, _machine, mut alice, mut bob) = alice_and_bob().await;
    skirmish(&mut alice, &mut bob, "").await;
    for slip in [
        "fire a",
        "fire",
        "A0",
        "A6",
        "F1",
        "ab5",
        "é5",
        "A99999999999",
        "hint",
        "leave",
        "rematch",
        "dance",
    ] {
        alice.ask(slip, "Error: ").await;
    }
    assert_eq!(bob.ask("A1", "Error: ").await, "it is not your turn");
    assert_eq!(alice.ask("a 1", "alice fires at A1: ").await, "hit.");
    assert_eq!(bob.ask("wait\nsay ouch\n5e", "bob fires at E5: ").await, "miss.");
    assert_eq!(alice.expect("<bob> ").await, "ouch");
    assert!(bob.ask("status", "  Destroyer").await.contains("1/2 hits  Floating"));
    assert_eq!(alice.ask("wait\nA1", "Error: ").await, "you have already fired at A1");
    assert_eq!(alice.ask("fire A-2", "alice fires at A2: ").await, "hit, Destroyer sunk.");
    for (player, score) in [(&mut alice, "alice 1, bob 0."), (&mut bob, "bob 0, alice 1.")] {
        assert_eq!(player.expect("Game over: ").await, "alice wins (fleet sunk).");
        player.expect("Verified").await;
        assert_eq!(player.expect("Score: ").await, score);
    }
    alice.send("rematch\nwait\nrandom\nready").await;
    bob.ask("rematch\nwait\nrandom\nready", "Your turn").await;
    assert_eq!(bob.ask("resign", "Score: ").await, "bob 0, alice 2.");
    assert!(bob.ask("leave\nhistory", "  1.").await.contains("lost v alice"));
    alice.expect("bob has left").await;
}

#[tokio::test]
async fn a_spectator_follows_a_public_game_and_ignoring_hides_chat() {
    let (server, machine, mut alice, mut bob) = alice_and_bob().await;
    alice.ask("play", "Waiting for an opponent").await;
    bob.ask("play\nignore ALICE", "Ignoring ALICE.").await;
    let mut carol = machine.join(server.address(), "carol").await;
    carol.ask("games", "  alice v bob").await;
    carol.ask("watch bob", "Watching alice against bob").await;
    alice.ask("say psst\nresign", "Game over").await;
    carol.expect("<alice> psst").await;
    assert_eq!(carol.expect("Game over: ").await, "bob wins (resignation).");
    bob.ask("top", "Nobody has a settled rating").await;
    assert!(!bob.finish().await.clean().contains("psst"));
}

#[tokio::test]
async fn a_whole_plain_game_is_sentences_alone() {
    let mut game = Machine::new().start("--plain");
    game.send("bot hard size=5 fleet=3,2\nrandom\nboard\nready").await;
    // Played from the hints, which a screen reader can follow.
    while game.expect_any(&["Your turn", "Game over"]).await.starts_with("Your turn") {
        let hint = game.ask("hint", "Hint: try ").await;
        game.send(hint.split(' ').next().unwrap()).await;
    }
    game.send("wait\nboard\nreview").await;
    let output = game.finish().await.clean();
    assert!(
        ["The Cruiser lies from", "Misses: ", "Verified", "Accuracy: ", "Luck: "]
            .iter()
            .all(|words| output.contains(words)),
        "{output}"
    );
    assert!(!output.contains(['#', '\x1b', '[']), "{output}");
}

#[tokio::test]
async fn the_network_bot_plays_its_games_and_is_labelled() {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let command = format!("bot {} --level hard --games 2", server.address());
    let (one, other) = (machine.start(&format!("{command} --name one")), machine.start(&command));
    let (one, other) = tokio::join!(one.finish(), other.finish());
    let (one, other) = (one.clean(), other.clean());
    assert_eq!([&one, &other].map(|output| output.matches("\nVerified").count()), [2, 2]);
    assert!(one.contains("against robot (bot)") && one.contains("Your rating: "), "{one}");
    let boards = machine.run(&format!("join {}", server.address()), "top\ntop bots").await.clean();
    assert!(
        boards.contains("Nobody has a settled") && boards.contains("  robot (bot)"),
        "{boards}"
    );
}

#[tokio::test]
async fn the_line_that_a_host_prints_joins_its_match() {
    let mut host = Machine::new();
    let mut alice = host.start("host --listen 127.0.0.1:0 --name alice");
    let address = alice.expect("  portside join ").await;
    let arguments = alice.ask("invite", "Your friend runs: portside ").await;
    let elsewhere = Machine::new();
    let mut bob = elsewhere.start(&format!("{arguments} --name bob"));
    bob.expect("Place your ships").await;

    host.port = address.rsplit(':').next().unwrap().parse().unwrap();
    host.run("host --listen 127.0.0.1", "").await.assert_failed(1, "close the other portside");
    let farewell = alice.finish().await.clean();
    assert!(
        farewell.ends_with(
            "The game between alice and bob is paused.\n\
             To resume, run: portside host --listen 127.0.0.1:0 --name alice\n"
        ),
        "{farewell}"
    );
    bob.expect("Connection lost").await;
    bob.send("quit").await;
    bob.exited().await.clean();
}

#[tokio::test]
async fn failures_and_wrong_usage_have_their_exit_codes() {
    let machine = Machine::new();
    machine.run("join 127.0.0.1:0", "").await.assert_failed(1, "cannot reach 127.0.0.1:0");
    machine.run("join", "").await.assert_failed(2, "HOST");
    machine.run("--name a:b", "").await.assert_failed(2, "one word");
    assert!(machine.run("", "wait").await.stdout.contains("Error: there is nothing to wait for"));
    for arguments in ["--version", "--help", "completions bash", "man"] {
        assert!(machine.run(arguments, "").await.clean().contains("portside"));
    }
}

#[tokio::test]
async fn a_script_that_cannot_join_its_match_fails() {
    let server = portside_tests::TestServer::start().await;
    let ran = Machine::new().run(&format!("join {} K7WQ4M", server.address()), "").await;
    ran.assert_failed(1, "cannot join the match K7WQ4M");
    assert!(ran.stdout.contains("Error: no invite has the code K7WQ4M"), "{ran:?}");
}

#[tokio::test]
async fn squares_are_read_as_meant_or_the_cause_is_named() {
    let mut game = Machine::new().start("--plain");
    game.send("bot easy size=6 fleet=5,1 first=me").await;
    game.ask("place A6", "The Boat, of length 1, lies at A6.").await;
    game.ask("C1-C5", "The Carrier, of length 5, lies from C1 to C5.").await;
    assert!(game.ask("gg", "Error: ").await.contains("say"));
    game.ask("ready", "Your turn").await;
    assert!(game.ask("В2", "Error: ").await.contains("Latin letters"));
    game.ask("ｂ２", "sam-t fires at B2").await;
}
