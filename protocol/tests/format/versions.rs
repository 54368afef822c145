//! What each version may ask and hear.

use portside_protocol::{
    Code, Dialect, Encoding, Event, RoomEvent, ServerMessage, Version, hall, village,
};

use crate::golden::{Sample, framed, samples_of};

const V1: Dialect = Dialect { version: Version::V1, encoding: Encoding::Bincode };
const V2: Dialect = Dialect { version: Version::V2, encoding: Encoding::Bincode };

fn of_kind(version: Version, kind: &str) -> Vec<Sample> {
    let samples: Vec<_> = samples_of(version).into_iter().filter(|s| s.kind == kind).collect();
    assert!(!samples.is_empty());
    samples
}

fn heard(dialect: Dialect, sample: &Sample) -> (ServerMessage, Vec<u8>) {
    let (message, mut frame) = (Encoding::Bincode.decode(&sample.bincode).unwrap(), Vec::new());
    dialect.encode(&message, &mut frame);
    (message, frame)
}

#[test]
fn a_message_reaches_its_own_version_and_later_ones_unchanged() {
    for (version, dialect) in [(Version::V1, V1), (Version::V1, V2), (Version::V2, V2)] {
        for sample in of_kind(version, "server") {
            let (message, frame) = heard(dialect, &sample);
            assert_eq!(frame, framed(Encoding::Bincode, &message), "{}", sample.json);
        }
    }
}

#[test]
fn version_1_hears_each_notice_as_the_sentence_of_release_1() {
    let sentence = |sample: &Sample| match Encoding::Bincode.decode(&heard(V1, sample).1[4..]) {
        Ok(ServerMessage::Event(Event::Hall(hall::Event::Notice { text }))) => text,
        other => panic!("version 1 was sent {other:?}"),
    };
    assert_eq!(
        of_kind(Version::V2, "server").iter().map(sentence).collect::<Vec<_>>(),
        [
            "Announcement: Hi",
            "The server cannot store changes (full). Games are paused.",
            "The server can store changes again. Play on.",
            "That room has closed.",
            "That room had a fault and was closed.",
            "bob has gone offline.",
            "That match is over.",
            "Your invite has expired.",
            "No bout: full.",
            "You have left several games before they were under way, so pairing starts in 30 s.",
            "That was not kept for later: full.",
            "bob tells you: Hi",
            "You are in bob's round robin tournament K7WQ4M (classic clock=60).",
            "The organiser has removed you from the tournament.",
            "bob has entered the tournament.",
            "bob is withdrawn from the tournament.",
            "The tournament has started, with 8 players.",
            "Round 2: you play bob next.",
            "Your tournament game is waiting for bob, who is away or in another game, and forfeits it in 180 s.",
            "Round 1: bob has a walkover against ann.",
            "Round 1: neither ann nor bob came.",
            "Round 1: ann has a bye.",
            "bob tells the tournament: Hi",
            "Tournament over: ann wins (1 won, 0 lost).",
            "The tournament is cancelled.",
            "Message of the day: Hi",
            "You can play, but not chat or write: muted.",
        ]
    );
}

#[test]
fn version_1_hears_the_other_new_events_as_older_ones_or_not_at_all() {
    let recast: Vec<_> = (of_kind(Version::V2, "recast").iter())
        .map(|sample| Encoding::Bincode.decode(&heard(V1, sample).1[4..]).unwrap())
        .collect();
    assert!(matches!(
        recast[..],
        [
            ServerMessage::Event(Event::Hall(hall::Event::Challenged { .. })),
            ServerMessage::Event(Event::Room(RoomEvent::Said { .. })),
            ServerMessage::Event(Event::Village(village::Event::Snapshot(_))),
        ]
    ));
    for sample in of_kind(Version::V2, "withheld") {
        assert!(heard(V1, &sample).1.is_empty() && !heard(V2, &sample).1.is_empty());
    }
}

#[test]
fn a_request_is_taken_from_its_own_version_on() {
    for sample in of_kind(Version::V1, "call") {
        assert!(V1.decode_call(&sample.bincode).is_ok(), "{}", sample.json);
    }
    for sample in of_kind(Version::V2, "call") {
        let id = V2.decode_call(&sample.bincode).unwrap().id;
        let (refused, refusal) = V1.decode_call(&sample.bincode).unwrap_err();
        assert_eq!((refused, refusal.code), (id, Code::Malformed));
    }
}

#[test]
fn every_call_that_can_hold_rules_counts_as_slow_to_decode() {
    for sample in of_kind(Version::V1, "call") {
        let is_slow = sample.json.contains(r#""request":{"hall""#);
        assert_eq!(Encoding::Bincode.may_be_slow_to_decode(&sample.bincode), is_slow);
        assert_eq!(Encoding::Json.may_be_slow_to_decode(sample.json.as_bytes()), is_slow);
    }
    let escaped = br#"{"id":1,"request":{"\u0068all":{"play":{}}}}"#;
    assert!(Encoding::Json.decode_call(escaped).is_ok());
    assert!(Encoding::Json.may_be_slow_to_decode(escaped));
}
