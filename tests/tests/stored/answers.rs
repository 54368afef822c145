//! Today's answers, held against those of the server that stored the data.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    caller::{assert_holds, holds},
    release::{ONE, TWO},
    world::World,
};

/// A line of `answers.jsonl`.
#[derive(Deserialize)]
struct Visit {
    name: String,
    /// It is left out for a player in a turn-based bout.
    place: Option<Value>,
    /// Kept messages and ignored names.
    #[serde(default)]
    greeting: Vec<Value>,
    /// Each request, with its reply.
    calls: Vec<(Value, Value)>,
}

pub(crate) async fn every_player_is_answered_as_the_release_answered(world: &World) {
    let answers = world.release.text("answers.jsonl");
    assert_eq!(
        answers.lines().count(),
        match world.release {
            ONE => 22,
            TWO => 37,
            _ => 52,
        }
    );
    for line in answers.lines() {
        let Visit { name, place, greeting, calls } = serde_json::from_str(line).unwrap();
        println!("{name} connects");
        let mut caller = world.caller(&name).await;
        if let Some(place) = place {
            assert_holds(&caller.place, &place);
        }
        for (request, reply) in calls {
            assert_holds(&caller.must(request).await, &reply);
        }
        caller.must(json!("sync")).await;
        for expected in greeting {
            let events = &caller.events;
            assert!(events.iter().any(|event| holds(event, &expected)), "{expected}: {events:?}");
        }
    }
    for metric in ["lost_commits", "room_faults_total"] {
        assert_eq!(world.daemon.metric(metric).await, 0.0, "{metric}");
    }
}
