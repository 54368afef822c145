//! Requests that are sent ahead, and rooms that talk quickly.

use portside_protocol::{
    Event, Reply, Request, RoomEvent,
    battleships::Request::Resign,
    combat::{self, ArenaEvent, MAX_ORDERS},
    hall::{self, Query},
    village,
};
use portside_rules::{
    combat::{Action, Kind, Order, Profile},
    village::NpcId,
};
use portside_tests::{
    Client, TestServer,
    matches::{pair, start_battle, tiny},
    parsed,
};
use serde_json::json;

/// Sends every request before it reads anything, and returns their replies.
async fn pipeline(client: &mut Client, requests: Vec<Request>) -> Vec<Reply> {
    let mut ids = Vec::new();
    for request in requests {
        ids.push(client.try_send(request).await.unwrap());
    }
    let mut replies = Vec::new();
    for id in ids {
        let (answered, answer) = client.try_answer().await.unwrap();
        assert_eq!(answered, id);
        replies.push(answer.unwrap());
    }
    replies
}

async fn hear(listener: &mut Client, count: usize, matches: impl Fn(&Event) -> bool) {
    for _ in 0..count {
        listener.event(&matches).await;
    }
}

#[tokio::test]
async fn a_query_sees_what_the_request_before_it_changed() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    pair(&mut alice, &mut bob, tiny()).await;
    start_battle(&mut alice, &mut bob).await;
    let replies =
        pipeline(&mut alice, vec![Resign.into(), Query::Record { game: None }.into()]).await;
    assert!(matches!(replies[1], Reply::Hall(hall::Reply::Record { .. })), "{replies:?}");
}

#[tokio::test]
async fn ten_long_exports_sent_at_once_are_all_answered() {
    let server = TestServer::start().await;
    let mut alice = server.client("alice").await;
    alice.must(hall::Request::Village).await;
    for number in 0..4 {
        let npc = json!({
            "name": format!("Orator {number}"), "race": "Otter", "position": {"x": 3, "y": 4},
            "order": "sequential", "dialogue": vec!["𝄞".repeat(300); 50],
        });
        alice.must(village::Request::Create { npc: serde_json::from_value(npc).unwrap() }).await;
    }
    let export = Request::from(village::Request::Export { after: NpcId(0) });
    let pages = pipeline(&mut alice, vec![export; 10]).await;
    assert!(pages.iter().all(|page| json!(page).to_string().len() > 100_000));
}

#[tokio::test]
async fn a_burst_of_chat_from_a_crowd_drops_no_prompt_reader() {
    const TALKERS: usize = 60;
    let server = TestServer::start().await;
    let mut crowd = Vec::new();
    for number in 0..TALKERS {
        crowd.push(server.client(&format!("talker-{number}")).await);
    }
    let line = Request::Say(parsed(&"𝄞".repeat(500)));
    // Over a mebibyte for each of them.
    let chat = async |mut talker: Client| {
        pipeline(&mut talker, vec![line.clone(); 10]).await;
        let is_chat = |event: &Event| matches!(event, Event::Room(RoomEvent::Said { .. }));
        hear(&mut talker, 10 * TALKERS, is_chat).await;
        talker.must(Request::Ping).await;
        talker
    };
    futures::future::join_all(crowd.into_iter().map(chat)).await;
}

#[tokio::test]
async fn thirty_long_acts_sent_at_once_drop_no_prompt_reader() {
    let server = TestServer::start().await;
    let [mut actor, mut listener] = server.clients(["actor", "listener"]).await;
    for visitor in [&mut actor, &mut listener] {
        visitor.must(hall::Request::Arena { name: None }).await;
    }
    let name = "𐐀".repeat(32);
    let herald = Profile { kind: Kind::Basic, name: parsed(&name), strength: Default::default() };
    actor.must(combat::Request::Spawn { characters: vec![herald] }).await;
    let orders = vec![Order { actor: parsed(&name), action: Action::Speak }; MAX_ORDERS];
    let acts = vec![combat::Request::Act { orders }.into(); 30];
    let is_line = |event: &Event| matches!(event, Event::Arena(ArenaEvent::Acted(_)));
    tokio::join!(pipeline(&mut actor, acts), hear(&mut listener, 30 * MAX_ORDERS, is_line));
    listener.must(Request::Ping).await;
}
