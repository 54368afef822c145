//! Watching, and what a watcher or an opponent may learn.

use portside_protocol::{
    Code, Encoding, Event, Reply, RoomEvent, battleships,
    hall::{self, OpenGame, Request, Waiting},
};
use portside_tests::{Client, TestServer, matches, parsed};

use crate::support::*;

async fn games(client: &mut Client) -> Vec<OpenGame> {
    take!(client.must(Request::Games).await, Reply::Hall(hall::Reply::Games(games)) => games.items)
}

#[tokio::test]
async fn a_public_match_is_listed_and_watched_without_a_ship_being_shown() {
    let server = TestServer::start().await;
    let [mut alice, mut bob, mut carol] = server.clients(["alice", "bob", "carol"]).await;
    matches::pair_in_public(&mut alice, &mut bob, matches::tiny()).await;
    assert_eq!(games(&mut carol).await[0].players, alice.game().players);
    carol.must(watch("bob")).await;
    let ending = matches::play_out(&mut alice, &mut bob).await;

    carol.until_view(|view| view.ending() == Some(ending)).await;
    assert_eq!((&carol.game().turns, &carol.game().you), (&alice.game().turns, &None));
    assert!(!carol.news().await.iter().any(|event| matches!(
        event,
        Event::Battleships(
            battleships::Event::Arranged { .. } | battleships::Event::Revealed { .. }
        )
    )));
    assert_eq!(games(&mut carol).await, []);

    alice.must(Request::Leave).await;
    bob.must(Request::Leave).await;
    assert_eq!(waiting(&mut carol).await, None, "the room has closed");
}

#[tokio::test]
async fn a_private_match_is_unlisted_and_needs_the_consent_of_both() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    let mut carol = server.client("carol").await;
    assert_eq!(games(&mut carol).await, []);
    let withdrawn = Event::from(hall::Event::Withdrawn { name: parsed("carol") });

    carol.must(watch("alice")).await;
    bob.expect(hall::Event::Knocked { by: carol.welcome.you.clone() }).await;
    alice.must(ACCEPT).await;
    assert_eq!(waiting(&mut carol).await, Some(Waiting::Permission { name: parsed("alice") }));
    bob.must(Request::Decline { name: None }).await;
    assert_eq!(waiting(&mut carol).await, None);

    admit(&mut carol, [&mut alice, &mut bob]).await;
    assert_eq!(carol.game().game, alice.game().game);
    assert!(!bob.news().await.contains(&withdrawn), "he answered both times");
}

#[tokio::test]
async fn a_request_to_watch_ends_when_a_player_leaves() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    let mut carol = server.client("carol").await;
    carol.must(watch("alice")).await;
    bob.must(battleships::Request::Resign).await;
    bob.must(Request::Leave).await;
    alice.expect(hall::Event::Withdrawn { name: parsed("carol") }).await;
    assert_eq!(waiting(&mut carol).await, None);
    assert_eq!(carol.refused(watch("alice")).await, Code::NotFound, "Bob can no longer consent");
}

#[tokio::test]
async fn spectators_hear_the_players_but_not_the_other_way_round() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    let [mut carol, mut dave] = server.clients(["carol", "dave"]).await;
    admit(&mut carol, [&mut alice, &mut bob]).await;
    admit(&mut dave, [&mut alice, &mut bob]).await;
    alice.news().await;

    let said = |name, text| Event::from(RoomEvent::Said { name: parsed(name), text: parsed(text) });
    carol.must(say("try A1")).await;
    bob.must(say("good luck")).await;
    dave.expect(said("carol", "try A1")).await;
    dave.expect(said("bob", "good luck")).await;
    assert_eq!(alice.news().await, [said("bob", "good luck")]);
}

/// All that Bob and a spectator receive, salted hashes aside, when Alice's destroyer is unhit.
async fn overheard(destroyer: &str, encoding: Encoding) -> [String; 2] {
    let server = TestServer::start().await;
    let mut alice = server.client("alice").await;
    let mut bob = Client::connect(server.address(), "bob", encoding).await;
    let mut carol = Client::connect(server.address(), "carol", encoding).await;
    matches::pair(&mut alice, &mut bob, host_first()).await;
    admit(&mut carol, [&mut alice, &mut bob]).await;
    launch(&mut alice, &["A1-A3", destroyer]).await;
    launch(&mut bob, &["A1-A3", "C1-C2"]).await;
    for square in ["A1", "B2", "A2", "A3"] {
        fire(&mut alice, square).await;
        fire(&mut bob, square).await;
    }
    // A snapshot must keep the secret as well as the events do.
    carol.must(watch("alice")).await;
    let mut bob_again = Client::connect(server.address(), "bob", encoding).await;
    bob_again.catch_up().await;

    let hashes = bob.game().commitments.unwrap();
    [[bob.wire.received, bob_again.wire.received].concat(), carol.wire.received].map(|bytes| {
        let text = match encoding {
            Encoding::Bincode => hex::encode(bytes),
            Encoding::Json => String::from_utf8(bytes).unwrap(),
        };
        hashes.iter().fold(text, |text, hash| text.replace(&hash.to_string(), "HASH"))
    })
}

#[tokio::test]
async fn games_that_differ_only_in_an_unhit_ship_look_the_same_byte_for_byte() {
    for encoding in ENCODINGS {
        assert_eq!(overheard("C1-C2", encoding).await, overheard("D5-E5", encoding).await);
    }
}
