//! Any change to the layout of a message fails here.

use std::fmt::Debug;

use portside_protocol::{Call, Encoding, Hello, ServerMessage, Version, access::Redeem};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::enums;

/// One message in both encodings, unframed.
pub(crate) struct Sample {
    pub(crate) kind: &'static str,
    pub(crate) json: &'static str,
    pub(crate) bincode: Vec<u8>,
}

pub(crate) fn samples() -> Vec<Sample> {
    [Version::V1, Version::V2].into_iter().flat_map(samples_of).collect()
}

/// The messages that a version added.
pub(crate) fn samples_of(version: Version) -> Vec<Sample> {
    let lines = match version {
        Version::V1 => include_str!("golden.txt").lines(),
        _ => include_str!("golden-2.txt").lines(),
    };
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let sample = |pair: &[&'static str]| {
        let (kind, json) = pair[0].split_once(' ').unwrap();
        Sample { kind, json, bincode: hex::decode(pair[1]).unwrap() }
    };
    lines.chunks(2).map(sample).collect()
}

pub(crate) fn framed(encoding: Encoding, message: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::new();
    encoding.encode(message, &mut frame);
    frame
}

fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(sample: &Sample) {
    let Sample { json, bincode, .. } = sample;
    let message: T = Encoding::Json.decode(json.as_bytes()).expect(json);
    assert_eq!(String::from_utf8(framed(Encoding::Json, &message)).unwrap(), format!("{json}\n"));
    assert_eq!(
        hex::encode(framed(Encoding::Bincode, &message)),
        format!("{:08x}{}", bincode.len(), hex::encode(bincode)),
        "{json}"
    );
    assert_eq!(Encoding::Bincode.decode(bincode), Ok(message));
}

#[test]
fn every_sample_has_exactly_its_bytes_in_both_encodings() {
    for sample in samples() {
        match sample.kind {
            "hello" => check::<Hello>(&sample),
            "redeem" => check::<Redeem>(&sample),
            "call" => check::<Call>(&sample),
            _ => check::<ServerMessage>(&sample),
        }
    }
}

fn parts(json: &Value) -> Vec<&Value> {
    let inside: Vec<_> = match json {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    };
    inside.into_iter().flat_map(parts).chain([json]).collect()
}

#[test]
fn every_variant_has_a_sample() {
    let messages = samples().iter().map(|sample| sample.json.parse::<Value>().unwrap()).collect();
    let parts = parts(&messages);
    for wire_enum in enums::all() {
        for variant in &wire_enum.variants {
            let mut named =
                parts.iter().filter(|&&part| part == variant || part.get(variant).is_some());
            assert!(named.any(|part| (wire_enum.accepts)(part)), "{} {variant}", wire_enum.name);
        }
    }
}
