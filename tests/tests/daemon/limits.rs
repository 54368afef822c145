//! Each limit, and the refusal that names it.

use portside_protocol::{
    Code, Encoding, MAX_MESSAGE_BYTES, Request, RoomEvent, ServerMessage,
    battleships::{self, Terms},
    hall,
};
use portside_tests::{
    Client, Wire, hello,
    matches::{pair, start_battle, tiny},
    parsed,
};
use serde_json::json;

use crate::{
    process::{Site, eventually},
    scenes::{assert_goodbye, assert_refused, clock, create, say, turned_away},
    unruly::flood,
};

#[tokio::test]
async fn connections_in_all_and_from_one_address() {
    for key in ["max_connections", "max_connections_per_address"] {
        let site = Site::new().with(key, 2);
        let daemon = site.start().await;
        let (alice, _bob) = daemon.alice_and_bob().await;
        assert_goodbye(turned_away(&daemon, "carol").await, Code::Limit, &format!("({key})"));
        drop(alice);
        eventually(async || daemon.metric("connections").await == 1.0).await;
        daemon.client("carol").await;
    }
}

#[tokio::test]
async fn requests_are_refused_past_a_burst_and_a_flood_is_cut_off() {
    let site = Site::new().with("requests_per_second", 2);
    let daemon = site.start().await;
    let mut alice = daemon.client("alice").await;
    let mut answers = Vec::new();
    for _ in 0..60 {
        answers.push(alice.ask(Request::Ping).await);
    }
    assert!(answers[..10].iter().all(Result::is_ok));
    let refused = answers.into_iter().find(Result::is_err).unwrap();
    assert_refused(refused, Code::RateLimited, "2 a second (requests_per_second)");
    alice.must(Request::Ping).await;
    assert_goodbye(flood(&mut alice).await, Code::Limit, "requests_per_second");
}

#[tokio::test]
async fn a_handshake_must_finish_in_time() {
    let site = Site::new().with("hello_seconds", 1);
    let daemon = site.start().await;
    let stall = async |start: &[u8]| {
        let mut wire = daemon.wire().await;
        wire.send_bytes(start).await.unwrap();
        wire.rest().await
    };
    let (silent, json, tls) = tokio::join!(stall(b""), stall(b"{\"version\""), stall(b"\x16\x03"));
    assert!(silent.contains("portside join") && json.contains("hello_seconds") && tls.is_empty());
}

#[tokio::test]
async fn heartbeats_keep_the_quiet_and_drop_the_dead() {
    let site = Site::new().with("silence_seconds", 3);
    let daemon = site.start().await;
    let mut alice = daemon.client("alice").await;
    let mut bob = daemon.client("bob").await;
    pair(&mut alice, &mut bob, tiny()).await;
    bob.must(Request::Ping).await;

    // Alice has been quiet for longer, but she answers her pings.
    alice.expect(RoomEvent::Away { name: parsed("bob"), for_seconds: 0 }).await;
    assert_eq!(bob.wire.receive().await, Ok(ServerMessage::Ping {}));
    assert_goodbye(bob.lost().await, Code::TimedOut, "3 seconds (silence_seconds)");
    alice.must(Request::Ping).await;
}

#[tokio::test]
async fn a_claim_waits_for_away_seconds() {
    for (seconds, is_allowed) in [(600, false), (0, true)] {
        let site = Site::new().with("away_seconds", seconds);
        let daemon = site.start().await;
        let (mut alice, mut bob) = daemon.alice_and_bob().await;
        pair(&mut alice, &mut bob, Terms { clock: clock(600), ..tiny() }).await;
        start_battle(&mut alice, &mut bob).await;
        drop(bob);
        alice.expect(RoomEvent::Away { name: parsed("bob"), for_seconds: 0 }).await;
        assert_eq!(alice.ask(battleships::Request::Claim).await.is_ok(), is_allowed);
    }
}

#[tokio::test]
async fn a_message_may_fill_256_kib_and_no_more() {
    let site = Site::new();
    let daemon = site.start().await;
    let mut alice = Client::connect(daemon.address, "alice", Encoding::Json).await;
    let ping = r#"{"id":1,"request":"ping"}"#;
    let padded = |bytes| format!("{ping}{}\n", " ".repeat(bytes - ping.len()));
    alice.wire.send_bytes(padded(MAX_MESSAGE_BYTES).as_bytes()).await.unwrap();
    assert!(matches!(alice.try_answer().await, Ok((1, Ok(_)))));
    alice.wire.send_bytes(padded(MAX_MESSAGE_BYTES + 1).as_bytes()).await.unwrap();
    assert_goodbye(alice.lost().await, Code::TooLarge, "256 KiB");
}

#[tokio::test]
async fn lengths_of_text_and_the_pace_of_chat() {
    let site = Site::new();
    let daemon = site.start().await;
    let mut alice = Client::connect(daemon.address, "alice", Encoding::Json).await;
    alice.must(hall::Request::Village).await;
    let create = json!(Request::from(create("Imp")));
    for (mut request, field, limit) in [
        (json!(say("Hello")), "/say", 500),
        (create.clone(), "/village/create/npc/name", 32),
        (create, "/village/create/npc/dialogue/0", 300),
        (json!({"hall": {"arena": {"name": ""}}}), "/hall/arena/name", 32),
    ] {
        let mut ask = async |length| {
            *request.pointer_mut(field).unwrap() = json!("é".repeat(length));
            alice.wire.send(&json!({ "id": 1, "request": request })).await.unwrap();
            alice.try_answer().await.unwrap().1
        };
        assert_refused(ask(limit + 1).await, Code::Malformed, &format!("the limit is {limit}"));
        ask(limit).await.unwrap();
    }

    let mut bob = daemon.client("bob").await;
    let mut said = 0;
    let refusal = loop {
        match bob.ask(say("Hello")).await {
            Ok(_) if said < 200 => said += 1,
            answer => break answer,
        }
    };
    assert!(said >= 10);
    assert_refused(refusal, Code::Limit, "2 a second, in bursts of 10");
}

#[tokio::test]
async fn npcs_for_each_player_and_in_all() {
    // The village starts with three.
    let site = Site::new().with("max_npcs_per_player", 1).with("max_npcs", 5);
    let daemon = site.start().await;
    let attempt = async |maker: &str, name: &str| {
        let mut maker = daemon.client(maker).await;
        maker.must(hall::Request::Village).await;
        maker.ask(create(name)).await
    };
    attempt("alice", "One").await.unwrap();
    assert_refused(attempt("alice", "Two").await, Code::Limit, "(max_npcs_per_player)");
    attempt("bob", "Two").await.unwrap();
    assert_refused(attempt("carol", "Three").await, Code::Limit, "(max_npcs)");
}

#[tokio::test]
async fn other_machines_need_tls_and_get_only_so_many_names() {
    let site = Site::new().with("trust_loopback", false).with("new_names_per_hour", 1);
    let daemon = site.start().await;
    assert_goodbye(turned_away(&daemon, "alice").await, Code::TlsRequired, "(allow_plaintext)");
    daemon.stop().await;

    let site = site.with("allow_plaintext", true);
    let daemon = site.start().await;
    daemon.client("alice").await;
    assert_goodbye(turned_away(&daemon, "bob").await, Code::Limit, "(new_names_per_hour)");
    daemon.client("alice").await;
    let elsewhere = Wire::open_from([127, 0, 0, 2].into(), daemon.address, Encoding::Json).await;
    Client::greet(elsewhere.unwrap(), &hello("bob")).await.unwrap();
}
