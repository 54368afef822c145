//! Lost lines, stopped servers and restarted clients.

use portside_protocol::{Event, Reply, ServerMessage, battleships, hall};
use portside_tests::TestServer;

use crate::{
    meddler::{Fate, meddler},
    program::{Machine, alice_and_bob, skirmish},
};

#[tokio::test]
async fn a_restarted_server_is_only_a_pause() {
    let (mut server, machine, mut alice, mut bob) = alice_and_bob().await;
    skirmish(&mut alice, &mut bob, "").await;
    alice.ask("A1", "alice fires at A1: hit.").await;
    let mut carol = machine.join(server.address(), "carol").await;
    carol.ask("play salvo\nwait\nsay paired", "Waiting for an opponent").await;
    server.restart().await;
    for player in [&mut alice, &mut bob, &mut carol] {
        player.expect("Connection lost").await;
        player.expect("Reconnected.").await;
    }
    bob.ask("E5", "bob fires at E5").await;
    alice.ask("wait\nA2", "Verified").await;
    alice.ask("play salvo", "Place your ships").await;
    alice.expect("<carol> paired").await;
}

#[tokio::test]
async fn a_killed_client_comes_back_to_its_game_and_still_verifies() {
    let (server, machine, mut alice, mut bob) = alice_and_bob().await;
    skirmish(&mut alice, &mut bob, "").await;
    alice.ask("A1", "alice fires at A1").await;
    alice.kill().await;
    bob.expect("alice is away").await;
    bob.ask("E5", "bob fires at E5").await;
    let mut alice = machine.join(server.address(), "alice").await;
    bob.expect("alice is back.").await;
    alice.ask("A2", "Verified").await;
}

/// Alice's line meets `fate` as her first shot's result is on its way.
async fn shoot_through(server: &TestServer, fate: Fate) {
    let mut fate = Some(fate);
    let front = meddler(server.address(), move |message| match message {
        ServerMessage::Event(Event::Battleships(battleships::Event::Fired { .. })) => {
            fate.take().unwrap_or(Fate::Pass)
        }
        _ => Fate::Pass,
    });
    let machine = Machine::new();
    let (mut alice, mut bob) =
        (machine.join(front.await, "alice").await, machine.join(server.address(), "bob").await);
    skirmish(&mut alice, &mut bob, "").await;
    alice.ask("A1\nsay back", "Connection lost").await;
    alice.expect("Reconnected.").await;
    bob.expect("<alice> back").await;
    for player in [alice, bob] {
        assert_eq!(player.finish().await.clean().matches("alice fires at A1: hit.").count(), 1);
    }
}

#[tokio::test]
async fn a_shot_cut_off_from_its_reply_is_fired_once() {
    shoot_through(&TestServer::start().await, Fate::Cut).await;
}

#[tokio::test]
async fn a_line_that_goes_dead_is_noticed_and_replaced() {
    shoot_through(&TestServer::with(|config| config.silence_seconds = 3).await, Fate::Freeze).await;
}

#[tokio::test]
async fn any_other_request_cut_off_is_called_uncertain_and_not_sent_again() {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let mut cuts = 1;
    let front = meddler(server.address(), move |message| match message {
        ServerMessage::Reply { reply: Reply::Done, .. } if std::mem::take(&mut cuts) > 0 => {
            Fate::Cut
        }
        _ => Fate::Pass,
    });
    let mut alice = machine.join(front.await, "alice").await;
    assert!(alice.ask("say once", "Error: ").await.contains("uncertain"));
    alice.ask("say twice", "<alice> twice").await;
    assert_eq!(alice.seen.iter().filter(|line| *line == "<alice> once").count(), 1);
}

#[tokio::test]
async fn a_bot_asks_again_for_a_game_that_a_lost_line_undid() {
    let (server, machine) = (TestServer::start().await, Machine::new());
    let mut cuts = 1;
    let front = meddler(server.address(), move |message| match message {
        ServerMessage::Event(Event::Hall(hall::Event::Snapshot { waiting: Some(_) }))
            if std::mem::take(&mut cuts) > 0 =>
        {
            Fate::Cut
        }
        _ => Fate::Pass,
    });
    let mut bot = machine.start(&format!("bot {}", front.await));
    assert!(bot.expect("Error: ").await.contains("uncertain"));
    bot.expect("Waiting for an opponent").await;
}

#[tokio::test]
async fn a_script_that_ends_on_wait_still_prints_the_score() {
    let (_server, _machine, mut alice, mut bob) = alice_and_bob().await;
    skirmish(&mut alice, &mut bob, "").await;
    bob.send("say waiting\nwait").await;
    alice.expect("<bob> waiting").await;
    let (bob, ()) = tokio::join!(bob.finish(), alice.send("resign"));
    assert!(bob.clean().contains("Score: bob 1, alice 0."));
}

#[tokio::test]
async fn the_client_waits_out_the_rate_limit() {
    let server = TestServer::with(|config| config.requests_per_second = 20).await;
    let output = Machine::new()
        .run(&format!("join {}", server.address()), &"who\n".repeat(130))
        .await
        .clean();
    assert_eq!(output.matches("1 connected:").count(), 130);
}

#[tokio::test]
async fn either_of_two_bare_terminals_can_quit_and_come_back() {
    let mut machine = Machine::new();
    let mut first = machine.start("");
    let connected = first.expect("Connected to 127.0.0.1:").await;
    machine.port = connected.strip_suffix(" as sam-t.").unwrap().parse().unwrap();
    let mut second = machine.start("");
    assert!(second.expect("The name sam-t ").await.ends_with("so you are sam-t-2."));
    skirmish(&mut first, &mut second, "").await;
    first.ask("A1", "sam-t fires at A1").await;

    first.finish().await.clean();
    second.expect("Reconnected.").await;
    let mut first = machine.start("");
    second.expect("sam-t is back.").await;
    second.ask("E5", "sam-t-2 fires at E5").await;

    second.finish().await.clean();
    first.expect("Reconnected.").await;
    let mut second = machine.start("");
    first.expect("sam-t-2 is back.").await;
    first.send("A2").await;
    assert_eq!(second.expect("Game over: ").await, "sam-t wins (fleet sunk).");
}

#[tokio::test]
async fn a_line_that_is_slower_than_the_gap_between_tries_is_still_reconnected() {
    use tokio::net::{TcpListener, TcpStream};
    let (server, machine) = (portside_tests::TestServer::start().await, Machine::new());
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let pass_on = async |mut caller: TcpStream| {
        let mut onward = TcpStream::connect(server.address()).await.unwrap();
        let _ = tokio::io::copy_bidirectional(&mut caller, &mut onward).await;
    };
    let mut alice = tokio::select! {
        alice = machine.join(relay.local_addr().unwrap(), "alice") => alice,
        () = async { pass_on(relay.accept().await.unwrap().0).await } => panic!("it hung up"),
    };
    // The first try is answered only once the client has lost patience and made another.
    let (first, _second) = (relay.accept().await.unwrap().0, relay.accept().await.unwrap());
    tokio::select! {
        _ = alice.expect("Reconnected.") => {}
        () = pass_on(first) => panic!("the first try was given up"),
    }
}
