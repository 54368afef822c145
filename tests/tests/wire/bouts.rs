//! The competitive form of combat.

use portside_protocol::{
    Code, Event,
    combat::{BoutEvent, BoutView, Request},
    hall::{self, Waiting},
};
use portside_rules::combat::Kind;
use portside_tests::{Client, TestServer};

use crate::{arenas::act, support::*};

fn enter(seats: u8, bots: Option<u8>) -> hall::Request {
    hall::Request::Bout { kind: Kind::Wizard, seats: Some(seats), bots }
}

fn standing(client: &Client) -> Option<&BoutView> {
    client.events.iter().rev().find_map(|event| match event {
        Event::Bout(
            BoutEvent::Snapshot(now)
            | BoutEvent::Acted { now, .. }
            | BoutEvent::Withdrew { now, .. },
        ) => Some(&**now),
        _ => None,
    })
}

/// Attacks the first who is standing, turn after turn, and returns the winner's name.
async fn fight(client: &mut Client) -> String {
    let me = client.name();
    loop {
        let is_due = |bout: &BoutView| bout.to_move.as_ref().is_none_or(|name| name.as_str() == me);
        client.try_until(|client| standing(client).is_some_and(is_due)).await.unwrap();
        let bout = standing(client).unwrap();
        if let Some((winner, _)) = &bout.winner {
            return winner.to_string();
        }
        let alive = bout.fighters.iter().filter(|fighter| fighter.health > 0);
        let foe = alive.map(|fighter| fighter.profile.name.as_str()).find(|&name| name != me);
        client.must(act(&format!("{me},attack,{}", foe.unwrap()))).await;
    }
}

/// Two people in a bout of their own: first the one who is to move.
pub(crate) async fn duel(server: &TestServer) -> [Client; 2] {
    let mut pair = server.clients(["alice", "bob"]).await;
    for client in &mut pair {
        client.must(enter(2, Some(0))).await;
    }
    pair[0].catch_up().await;
    if standing(&pair[0]).unwrap().to_move.as_ref().unwrap().as_str() == "bob" {
        pair.reverse();
    }
    pair
}

#[tokio::test]
async fn a_bout_against_bots_ends_and_counts_at_every_size() {
    let server = TestServer::start().await;
    let mut alice = server.client("alice").await;
    let mut won = 0;
    for seats in 2..=8 {
        alice.must(enter(seats, Some(seats - 1))).await;
        assert_eq!(standing(&alice).unwrap().fighters.len(), usize::from(seats));
        won += u32::from(fight(&mut alice).await == "alice");
    }
    let stats = stats(&mut alice).await;
    assert_eq!((stats.bouts, stats.bouts_won), (7, won));
}

#[tokio::test]
async fn fighters_gather_until_the_seats_are_full() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    for impossible in [enter(1, None), enter(9, None), enter(3, Some(3))] {
        assert_eq!(alice.refused(impossible).await, Code::Illegal);
    }
    let missing = |waiting| take!(waiting, Some(Waiting::Fighters { missing, .. }) => missing);
    alice.must(enter(4, Some(1))).await;
    bob.must(enter(4, Some(1))).await;
    assert_eq!(missing(waiting(&mut alice).await), 1);
    bob.must(hall::Request::Leave).await;
    assert_eq!(missing(waiting(&mut alice).await), 2);
}

#[tokio::test]
async fn an_illegal_order_costs_no_turn_and_a_bout_outlives_a_restart() {
    let mut server = TestServer::start().await;
    let [mut first, second] = duel(&server).await;
    let (me, foe) = (first.name(), second.name());
    for illegal in [format!("attack,{me}"), "find weapon".into(), "use potion".into()] {
        assert_eq!(first.refused(act(&format!("{me},{illegal}"))).await, Code::Illegal);
    }
    first.must(act(&format!("{me},attack,{foe}"))).await;
    assert_eq!(first.refused(act(&format!("{me},speak"))).await, Code::OutOfTurn);
    let before = standing(&first).cloned();

    server.restart().await;
    let [mut first, mut second] = server.clients([&me, &foe]).await;
    assert_eq!(standing(&second).cloned(), before);
    assert_eq!(tokio::join!(fight(&mut first), fight(&mut second)), (me.clone(), me));
}

#[tokio::test]
async fn resigning_hands_over_the_win() {
    let server = TestServer::start().await;
    let [mut first, mut second] = duel(&server).await;
    second.must(Request::Resign).await;
    first.catch_up().await;
    assert_eq!(fight(&mut first).await, first.name());
    second.must(hall::Request::Leave).await;
    for (client, won) in [(&mut first, 1), (&mut second, 0)] {
        let stats = stats(client).await;
        assert_eq!((stats.bouts, stats.bouts_won), (1, won));
    }
}
