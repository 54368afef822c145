//! The protocol over a WebSocket, and the requests that came with the app.

use futures::{SinkExt, StreamExt};
use portside_protocol::{Encoding, MAX_MESSAGE_BYTES, ServerMessage};
use portside_tests::{
    hello,
    web::{Browser, Socket},
};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::open_server;

#[tokio::test]
async fn a_program_needs_no_origin_and_may_speak_either_encoding() {
    let server = open_server().await;
    let program = Browser::new(server.address()).with("origin", "");
    let mut socket = program.open_socket().await.unwrap();
    socket.0.send(Message::text(format!("{:#}", json!(hello("alice"))))).await.unwrap();
    assert_eq!(socket.next().await["welcome"]["you"]["name"], "alice");
    assert_eq!(socket.next().await, json!({"event": {"hall": {"snapshot": {"waiting": null}}}}));

    let (Socket(mut socket), mut frame) = (program.open_socket().await.unwrap(), Vec::new());
    Encoding::Bincode.encode(&hello("bob"), &mut frame);
    socket.send(Message::binary(frame.split_off(4))).await.unwrap();
    let Message::Binary(payload) = socket.next().await.unwrap().unwrap() else {
        panic!("it is text")
    };
    assert!(matches!(Encoding::Bincode.decode(&payload), Ok(ServerMessage::Welcome(_))));
}

#[tokio::test]
async fn a_bad_frame_is_named_and_ends_only_its_own_connection() {
    let server = open_server().await;
    let mut bystander = Socket::enter(server.address(), "bystander").await;
    let alice = Browser::named(server.address(), "alice").await;
    for (frames, cause) in [
        (vec![Message::binary(vec![0])], "cannot be mixed"),
        (vec![Message::text("x".repeat(MAX_MESSAGE_BYTES + 1))], "the limit is 256 KiB"),
        (vec![Message::Pong(Default::default()); 33], "held no message"),
    ] {
        let mut socket = alice.enter("alice").await;
        for frame in frames {
            socket.0.send(frame).await.unwrap();
        }
        let goodbye = socket.expect("/goodbye/message").await;
        assert!(goodbye.as_str().unwrap().contains(cause), "{goodbye}");
    }
    bystander.0.send(Message::text("{")).await.unwrap();
    assert_eq!(bystander.expect("/refused/refusal/code").await, "malformed");
    bystander.must([json!({"say": "still here"})]).await;
}

#[tokio::test]
async fn a_ping_is_answered_even_before_the_hello_and_so_is_a_close() {
    let server = open_server().await;
    let Socket(mut socket) = Browser::new(server.address()).open_socket().await.unwrap();
    socket.send(Message::Ping("there?".into())).await.unwrap();
    assert_eq!(socket.next().await.unwrap().unwrap(), Message::Pong("there?".into()));
    socket.send(Message::text(json!(hello("alice")).to_string())).await.unwrap();
    socket.close(None).await.unwrap();
    let heard: Vec<_> = socket.map(Result::unwrap).collect().await;
    assert!(heard[0].to_text().unwrap().contains("welcome"), "{heard:?}");
    assert!(heard.last().unwrap().is_close(), "{heard:?}");
}

#[tokio::test]
async fn a_long_answer_comes_whole_in_one_frame() {
    let server = open_server().await;
    let mut socket = Socket::enter(server.address(), "alice").await;
    let npc = |number| json!({"name": format!("Npc {number}"), "race": "é", "position": {"x": 1, "y": 1}, "order": "random", "dialogue": vec!["é".repeat(300); 20]});
    socket.must([json!({"hall": "village"})]).await;
    socket.ask(json!({"village": {"import": {"npcs": (0..8).map(npc).collect::<Value>()}}})).await;
    let exported = socket.ask(json!({"village": {"export": {"after": 0}}})).await;
    assert_eq!(exported["village"]["exported"]["npcs"].as_array().unwrap().last(), Some(&npc(7)));
}

async fn play_bot(socket: &mut Socket) -> Value {
    let terms = json!({"rules": {"size": 5, "fleet": [2], "touching": false}, "first": "me"});
    socket
        .send(json!({"id": 2, "request": {"hall": {"bot": {"level": "easy", "terms": terms}}}}))
        .await;
    let game = socket.expect("/event/battleships/snapshot/game").await;
    socket.expect("/reply").await;
    game
}

#[tokio::test]
async fn two_games_against_one_opponent_are_resumed_and_watched_by_their_ids() {
    let server = open_server().await;
    let mut alice = Socket::enter(server.address(), "alice").await;
    let mut bob = Socket::enter(server.address(), "bob").await;
    let games = [play_bot(&mut alice).await, play_bot(&mut alice).await];
    for game in [&games[0], &games[1], &games[0]] {
        alice.send(json!({"id": 2, "request": {"hall": {"resume_game": {"game": game}}}})).await;
        assert_eq!(alice.expect("/event/battleships/snapshot/game").await, *game);
    }
    assert_eq!(
        bob.ask(json!({"hall": {"resume_game": {"game": games[1]}}})).await["code"],
        "not_found"
    );
    bob.send(json!({"id": 2, "request": {"hall": {"watch_game": {"game": games[1]}}}})).await;
    assert_eq!(bob.expect("/event/battleships/snapshot/game").await, games[1]);
    bob.expect("/reply").await;
    assert_eq!(bob.ask(json!({"analysis": "hint"})).await["code"], "wrong_place");
}

#[tokio::test]
async fn a_hint_a_chart_and_a_review_are_worked_out_by_the_server() {
    let server = open_server().await;
    let mut alice = Socket::enter(server.address(), "alice").await;
    assert_eq!(alice.ask(json!({"analysis": "charts"})).await["code"], "wrong_place");
    let game = play_bot(&mut alice).await;
    let charts = alice.ask(json!({"analysis": "charts"})).await;
    assert_eq!(charts["analysis"]["charts"]["ship_names"], json!(["Destroyer"]));
    // A ship of 2 has 40 places on this board. Four cover a middle square, and two a corner.
    let hint = alice.ask(json!({"analysis": "hint"})).await["analysis"]["heat_map"].take();
    assert_eq!((&hint["chances"][0][1], &hint["chances"][24][1]), (&json!(10), &json!(5)));

    let review = json!({"analysis": {"review": {"game": game, "side": 0}}});
    let moves =
        [json!("random"), json!("ready"), json!({"fire": {"number": 1, "squares": ["A1"]}})];
    alice.must(moves.map(|one| json!({"battleships": one}))).await;
    assert_eq!(alice.ask(review.clone()).await["code"], "not_found", "it is not over");
    alice.must([json!({"battleships": "resign"})]).await;
    let review = &alice.ask(review).await["analysis"]["review"];
    assert_eq!((&review["accuracy"], &review["costliest"]), (&json!(50), &json!([0])));
}

#[tokio::test]
async fn a_private_bouts_code_outlasts_its_makers_connection() {
    let server = open_server().await;
    let alice = Browser::named(server.address(), "alice").await;
    let mut socket = alice.enter("alice").await;
    socket
        .send(json!({"id": 1, "request": {"hall": {"melee": {"kind": "alien", "private": true}}}}))
        .await;
    let code = socket.expect("/event/hall/snapshot/waiting/friends/code").await;
    drop(socket);
    let mut bob = Socket::enter(server.address(), "bob").await;
    while bob.ask(json!({"hall": "who"})).await["hall"]["who"]["total"] != 1 {}
    let preview =
        Browser::new(server.address()).post("/api/invitation", json!({"code": code})).await;
    assert_eq!(preview.json()["bout"]["fighters"][0]["name"], "alice");
    bob.must([json!({"hall": {"join_melee": {"code": code, "kind": "basic"}}})]).await;
    let bout = alice.enter("alice").await.expect("/event/melee/snapshot").await;
    assert_eq!(
        bout["fighters"][bout["you"].as_u64().unwrap() as usize]["profile"]["kind"],
        "alien"
    );
}
