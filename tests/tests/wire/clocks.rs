//! Running out of time, and going away.

use std::time::Duration;

use portside_protocol::{
    Code, Event, RoomEvent,
    battleships::{self, Request},
    hall,
};
use portside_rules::battleships::{Abort, Ending, Side, Victory};
use portside_tests::{Client, Lost, TestServer, parsed};

use crate::support::*;

async fn warned(player: &mut Client) -> Vec<Side> {
    let is_warning =
        |event: &Event| matches!(event, Event::Battleships(battleships::Event::Warned { .. }));
    let warning = player.event(is_warning).await;
    take!(warning, Event::Battleships(battleships::Event::Warned { sides, .. }) => sides)
}

#[tokio::test]
async fn silence_while_placing_brings_a_warning_and_then_an_abort() {
    let server = TestServer::start().await;
    let [mut alice, _bob] = seated(&server, timed(1)).await;
    assert_eq!(warned(&mut alice).await, Side::BOTH);
    alice.expect(battleships::Event::Ended { ending: Ending::Aborted(Abort::Unplaced) }).await;
    let stats = stats(&mut alice).await;
    assert_eq!((stats.wins, stats.losses), (0, 0));
}

#[tokio::test]
async fn silence_in_battle_brings_a_warning_and_then_a_loss() {
    let server = TestServer::start().await;
    let [_alice, mut bob] = in_battle(&server, timed(2)).await;
    assert_eq!(warned(&mut bob).await, [Side::A]);
    wins(&mut bob, Victory::Time).await;
    assert_eq!(bob.game().record().unwrap().verify(), Ok(()));
}

#[tokio::test]
async fn downtime_longer_than_the_clock_is_charged_to_nobody() {
    let mut server = TestServer::start().await;
    let [mut alice, _bob] = in_battle(&server, timed(3)).await;
    fire(&mut alice, "A1").await;
    server.stop().await;
    // Not a wait for anything: the length of the outage is what is being tested.
    tokio::time::sleep(Duration::from_millis(3_200)).await;
    server.restart().await;
    let bob = server.client("bob").await;
    assert_eq!(bob.game().turns, alice.game().turns);
    assert!(bob.game().must_fire().is_some());
}

#[tokio::test]
async fn an_absence_is_told_at_once_but_cannot_be_claimed_at_once() {
    let server = TestServer::start().await;
    let [mut alice, bob] = in_battle(&server, timed(600)).await;
    drop_out(bob, &mut alice).await;
    let refusal = alice.ask(Request::Claim).await.unwrap_err();
    assert!(refusal.message.contains("seconds to come back"), "{refusal}");
    let _bob = server.client("bob").await;
    alice.expect(RoomEvent::Back { name: parsed("bob") }).await;
}

#[tokio::test]
async fn disconnecting_one_hit_from_defeat_is_a_loss() {
    let server = TestServer::with(|config| config.away_seconds = 0).await;
    let [mut alice, mut bob] = in_battle(&server, timed(600)).await;
    for (hit, miss) in [("A1", "E1"), ("A2", "E2"), ("A3", "E3")] {
        fire(&mut alice, hit).await;
        fire(&mut bob, miss).await;
    }
    fire(&mut alice, "C1").await;
    assert_eq!(alice.refused(Request::Claim).await, Code::WrongPlace, "he is still here");
    drop_out(bob, &mut alice).await;
    alice.must(Request::Claim).await;
    wins(&mut alice, Victory::Abandonment).await;

    let mut bob = server.client("bob").await;
    assert_eq!(bob.game().record(), alice.game().record());
    assert_eq!(stats(&mut bob).await.losses, 1);
}

#[tokio::test]
async fn with_no_clock_an_absence_allows_an_abort_but_no_claim() {
    let server = TestServer::with(|config| config.away_seconds = 0).await;
    let [mut alice, bob] = in_battle(&server, host_first()).await;
    drop_out(bob, &mut alice).await;
    assert_eq!(alice.refused(Request::Claim).await, Code::WrongPlace);
    alice.must(hall::Request::Leave).await;
    assert_eq!(server.client("bob").await.game().ending(), Some(Ending::Aborted(Abort::Left)));
}

#[tokio::test]
async fn a_line_that_goes_dead_without_closing_is_noticed() {
    let server = TestServer::with(|config| config.silence_seconds = 3).await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    // Alice answers pings while she waits. Nobody is reading for Bob.
    alice.expect(RoomEvent::Away { name: parsed("bob"), for_seconds: 0 }).await;
    let lost = loop {
        if let Err(lost) = bob.wire.receive().await {
            break lost;
        }
    };
    assert_eq!(take!(lost, Lost::Goodbye(goodbye) => goodbye.code), Code::TimedOut);
    fire(&mut alice, "A1").await;
    fire(&mut server.client("bob").await, "A1").await;
}
