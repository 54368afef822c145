//! Coming back, after a dropped line or a restart.

use portside_protocol::{
    Code, Event, RoomEvent,
    battleships::{Request, View},
};
use portside_rules::battleships::Victory;
use portside_tests::{Lost, TestServer, matches};

use crate::support::*;

#[tokio::test]
async fn closing_the_old_socket_does_not_unseat_the_new_one() {
    let server = TestServer::start().await;
    let [mut old, mut bob] = in_battle(&server, host_first()).await;
    let mut new = server.client("alice").await;
    assert_eq!(take!(old.lost().await, Lost::Goodbye(goodbye) => goodbye.code), Code::Replaced);
    drop(old);
    fire(&mut new, "A1").await;
    fire(&mut bob, "A1").await;
    assert!(!bob.events.iter().any(|event| matches!(event, Event::Room(RoomEvent::Away { .. }))));
}

#[tokio::test]
async fn a_shot_whose_reply_was_lost_is_fired_once() {
    let mut server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    let (sent, other) = (shot(alice.game(), "A1"), shot(alice.game(), "B1"));
    alice.try_send(sent.clone()).await.unwrap();
    bob.until_view(|view| view.turns.len() == 1).await;
    drop_out(alice, &mut bob).await;
    server.client("alice").await.must(sent.clone()).await;
    fire(&mut bob, "E5").await;

    server.restart().await;
    let mut alice = server.client("alice").await;
    alice.must(sent).await;
    assert_eq!(alice.refused(other).await, Code::Stale);
    assert_eq!(alice.game().turns.len(), 2);
}

#[tokio::test]
async fn a_restart_at_any_point_gives_back_the_game_as_it_stood() {
    let mut server = TestServer::start().await;
    let mut players = seated(&server, host_first()).await;
    let mut script = vec![(0, place("A1-A3")), (1, Request::Random), (1, Request::Ready)];
    script.extend([(0, Request::Random), (0, Request::Ready)]);
    script.push((0, Request::Fire { number: 1, squares: vec![portside_tests::parsed("B2")] }));
    script.extend([(0, Request::Reset), (1, Request::Resign)]);
    script.extend([(1, Request::Rematch), (0, Request::Rematch)]);
    for (mover, request) in script {
        players[mover].must(request.clone()).await;
        players[1 - mover].catch_up().await;
        let before: [View; 2] = players.each_ref().map(|player| player.game().clone());
        server.restart().await;
        players = server.clients(["alice", "bob"]).await;
        assert_eq!(players.each_ref().map(|player| player.game().clone()), before, "{request:?}");
    }
    assert_eq!(stats(&mut players[0]).await.wins, 1);
}

#[tokio::test]
async fn a_stopping_server_says_so_and_the_commitments_hold_afterwards() {
    let mut server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    let mut carol = server.client("carol").await;
    admit(&mut carol, [&mut alice, &mut bob]).await;
    let commitments = alice.game().commitments;
    assert_eq!(server.stop().await.unwrap().paused.len(), 1);
    let goodbye = take!(alice.lost().await, Lost::Goodbye(goodbye) => goodbye);
    assert_eq!(goodbye.code, Code::ShuttingDown);

    server.restart().await;
    let [mut alice, mut bob, mut carol] = server.clients(["alice", "bob", "carol"]).await;
    let ending = matches::play_out(&mut alice, &mut bob).await;
    let record = alice.game().record().unwrap();
    assert_eq!((record.verify(), record.commitments), (Ok(()), commitments));
    carol.until_view(|view| view.ending() == Some(ending)).await;
}

#[tokio::test]
async fn a_seat_that_was_given_up_stays_given_up() {
    let mut server = TestServer::start().await;
    let [mut alice, _bob] = in_battle(&server, host_first()).await;
    alice.must(Request::Resign).await;
    alice.must(portside_protocol::hall::Request::Leave).await;
    server.restart().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    assert_eq!(waiting(&mut alice).await, None);
    wins(&mut bob, Victory::Resignation).await;
    assert_eq!(bob.game().left, [true, false]);
}
