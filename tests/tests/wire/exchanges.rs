//! The exchanges printed in `docs/protocol.md`, replayed against a real server.

use portside_protocol::{Encoding, Event, ServerMessage, battleships};
use portside_tests::{TestServer, Wire};

use crate::support::*;

const PAGE: &str = include_str!("../../../docs/protocol.md");

/// The lines of a fenced block, without their comments.
fn block(label: &str) -> impl Iterator<Item = &'static str> {
    let (_, rest) = PAGE.split_once(&format!("```{label}\n")).unwrap();
    let lines = rest.lines().take_while(|&line| line != "```");
    lines.map(|line| line.split('#').next().unwrap().trim()).filter(|line| !line.is_empty())
}

fn without_hashes(json: &str) -> String {
    let is_hash = |text: &str| text.parse::<portside_rules::Bytes32>().is_ok();
    json.split('"')
        .map(|text| if is_hash(text) { "…" } else { text })
        .collect::<Vec<_>>()
        .join("\"")
}

#[tokio::test]
async fn the_first_screens_lines_can_be_pasted_at_once_and_fire_a_shot() {
    let server = TestServer::start().await;
    let mut wire = Wire::open(server.address(), Encoding::Json).await.unwrap();
    let pasted: String = block("json-session").flat_map(|line| [line, "\n"]).collect();
    wire.send_bytes(pasted.as_bytes()).await.unwrap();
    loop {
        match wire.receive().await.unwrap() {
            ServerMessage::Refused { refusal, .. } => panic!("{refusal}"),
            ServerMessage::Event(Event::Battleships(battleships::Event::Fired {
                turn, ..
            })) => return assert_eq!(turn.squares(), ["B7".parse().unwrap()]),
            _ => {}
        }
    }
}

#[tokio::test]
async fn the_json_game_is_what_a_server_says() {
    let server = TestServer::start().await;
    let open = || async { Wire::open(server.address(), Encoding::Json).await.unwrap() };
    let (mut alice, mut bob) = (open().await, open().await);
    let mut expected = Vec::new();
    for line in block("json-exchange") {
        let (who, json) = line.split_at("alice > ".len());
        let frame = format!("{json}\n");
        match who {
            "alice > " => alice.send_bytes(frame.as_bytes()).await.unwrap(),
            "alice < " => {
                alice.receive().await.unwrap();
                let received = String::from_utf8_lossy(&alice.received);
                let actual = received.lines().nth(expected.len()).unwrap();
                assert_eq!(without_hashes(actual), without_hashes(json));
                expected.push(json);
            }
            _ => {
                bob.send_bytes(frame.as_bytes()).await.unwrap();
                while matches!(bob.receive().await.unwrap(), ServerMessage::Event(_)) {}
            }
        }
    }
    alice.finish().await.unwrap();
    assert_eq!(alice.rest().await, "", "the page leaves out a message");
}

#[test]
fn the_json_games_salts_and_hashes_hold_together() {
    let received = block("json-exchange").filter_map(|line| line.strip_prefix("alice < "));
    let mut events = received.filter_map(|json| match serde_json::from_str(json).unwrap() {
        ServerMessage::Event(Event::Battleships(event)) => Some(event),
        _ => None,
    });
    let mut view = take!(events.next(), Some(battleships::Event::Snapshot(view)) => view);
    events.for_each(|event| view.follow(&event));
    assert_eq!(view.record().unwrap().verify(), Ok(()));

    let (_, example) = PAGE.split_once("$ printf %s ").unwrap();
    let words: Vec<_> = example.split_whitespace().take(4).collect();
    let hash = view.commitments.unwrap()[1];
    assert_eq!((portside_rules::Bytes32::sha256(words[0]), words[3]), (hash, &*hash.to_string()));
}

#[tokio::test]
async fn the_bincode_visit_is_what_a_server_says() {
    let bytes = |arrow| {
        let lines = block("bincode-exchange").filter_map(|line| line.strip_prefix(arrow));
        hex::decode(lines.collect::<String>().replace(' ', "")).unwrap()
    };
    let (sent, expected) = (bytes('>'), bytes('<'));
    let (hello, ping) = sent.split_at(4 + usize::from(sent[3]));

    let server = TestServer::start().await;
    let mut wire = Wire::open(server.address(), Encoding::Bincode).await.unwrap();
    for (frame, answers) in [(hello, 2), (ping, 1)] {
        wire.send_bytes(frame).await.unwrap();
        for _ in 0..answers {
            wire.receive().await.unwrap();
        }
    }
    assert_eq!(hex::encode(wire.received), hex::encode(expected));
}
