//! Logs, metrics and health.

use std::fs::File;

use portside_protocol::{Code, Event, hall};
use portside_tests::{Client, hello, matches::play_out, parsed};
use serde_json::{Value, json};

use crate::{
    domain::{SERVING, start_reachable},
    pebble::{DAY_SECONDS, Pebble},
    process::{Site, command, succeeds},
    scenes::{alice_to_fire, assert_goodbye, create, say},
};

const HOSTILE: [&str; 4] = ["a\x1b[2J", "a\u{9b}2J", "a\u{202e}b", "a\r<bob> hi"];

fn is_harmless(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() || c == '\u{202e}')
}

async fn assert_malformed(sender: &mut Client, request: Value) {
    let call = json!({ "id": 9, "request": request });
    sender.wire.send(&call).await.unwrap();
    let refusal = sender.try_answer().await.unwrap().1.unwrap_err();
    assert!(refusal.code == Code::Malformed && is_harmless(&refusal.message), "{refusal:?}");
}

/// The log of a game, and of hostile text in every place that takes text.
async fn log_of_a_busy_day(format: &str) -> Vec<String> {
    let site = Site::new().with("log_format", format).with("log_level", "debug");
    let daemon = site.start().await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    alice.must(say("a private word")).await;
    play_out(&mut alice, &mut bob).await;
    let fleets = alice.game().record().unwrap().fleets.unwrap();

    let mut eve = Client::connect(daemon.address, "eve", portside_protocol::Encoding::Json).await;
    for visitor in [&mut eve, &mut bob] {
        visitor.must(hall::Request::Village).await;
    }
    bob.news().await;
    for text in HOSTILE {
        let mut greeting = json!(hello("eve"));
        greeting["name"] = json!(text);
        let mut wire = daemon.wire().await;
        wire.send(&greeting).await.unwrap();
        assert_goodbye(wire.receive().await.unwrap_err(), Code::Malformed, "control character");

        assert_malformed(&mut eve, json!({ "say": text })).await;
        assert_malformed(&mut eve, json!(text)).await;
        for field in ["name", "race", "dialogue/0"] {
            let mut request = json!(create("Imp"));
            *request.pointer_mut(&format!("/create/npc/{field}")).unwrap() = json!(text);
            assert_malformed(&mut eve, json!({ "village": request })).await;
        }
    }
    assert_eq!(bob.news().await, Vec::<Event>::new());

    let status: Value = parsed(&site.order("status --json").await);
    let log = daemon.stop().await;
    let mut secrets = vec![
        hello("alice").secret.to_string(),
        "a private word".into(),
        "2J".into(),
        "<bob>".into(),
    ];
    for fleet in fleets {
        secrets.extend(fleet.ships.iter().map(ToString::to_string).chain([fleet.salt.to_string()]));
    }
    // A folder's name and a key are random, so they could spell anything.
    let keys =
        status["ssh_fingerprints"].as_array().unwrap().iter().chain([&status["tls_fingerprint"]]);
    let mut random: Vec<_> = keys.map(|key| key.as_str().unwrap().to_owned()).collect();
    random.push(site.path("").display().to_string().trim_end_matches('/').into());
    for line in &log {
        let line = &random.iter().fold(line.clone(), |line, value| line.replace(value, ""));
        assert!(
            is_harmless(line) && !secrets.iter().any(|secret| line.contains(secret)),
            "{line:?}"
        );
    }
    log
}

#[tokio::test]
async fn text_logs_name_players_and_rooms_and_leak_nothing() {
    let log = log_of_a_busy_day("text").await;
    assert!(
        log.iter().any(|line| line.contains("INFO disconnected player=alice room=1")),
        "{log:#?}"
    );
}

#[tokio::test]
async fn json_logs_are_one_object_a_line_and_leak_nothing() {
    let log = log_of_a_busy_day("json").await;
    let lines: Vec<Value> = log.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().all(|line| line["timestamp"].is_string() && line["level"].is_string()));
    assert!(lines.iter().any(|line| line["player"] == "alice" && line["room"] == 1), "{log:#?}");
}

#[tokio::test]
async fn metrics_count_what_happens_and_are_all_in_the_manual() {
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    assert_eq!(alice.refused(create("Imp")).await, Code::WrongPlace);
    play_out(&mut alice, &mut bob).await;
    for (name, expected) in [
        ("connections", 2.0),
        ("players", 2.0),
        ("rooms", 1.0),
        ("rooms_by_kind{kind=\"match\"}", 1.0),
        ("players_by_gateway{gateway=\"native\"}", 2.0),
        ("players_by_gateway{gateway=\"ssh\"}", 0.0),
        (concat!("build_info{version=\"", env!("CARGO_PKG_VERSION"), "\"}"), 1.0),
        ("games_total", 1.0),
        ("store_healthy", 1.0),
        ("refusals_total{code=\"wrong_place\"}", 1.0),
    ] {
        assert_eq!(daemon.metric(name).await, expected, "{name}");
    }
    assert!(daemon.metric("commit_seconds_count").await > alice.game().turns.len() as f64);

    let page = daemon.get_as("/metrics", "application/openmetrics-text").await;
    assert!(page.contains("application/openmetrics-text") && page.ends_with("# EOF\n"), "{page}");
    let page = daemon.get("/metrics?from=prometheus").await;
    assert!(page.contains("# TYPE portside_games_total counter"), "{page}");
    for (name, least) in
        [("resident_memory_bytes", 1e6), ("open_fds", 8.0), ("database_bytes", 4096.0)]
    {
        assert!(daemon.metric(name).await >= least, "{name}");
    }
    let manual = include_str!("../../../docs/settings.md");
    for family in page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
        assert!(family.starts_with("portside_") && manual.contains(family), "{family}");
    }
    let health = daemon.get("/healthz").await;
    assert!(health.starts_with("HTTP/1.1 200") && health.ends_with("ok\n"), "{health}");
    assert!(daemon.get("/").await.starts_with("HTTP/1.1 404"));
}

#[tokio::test]
#[ignore = "needs promtool and Pebble"]
async fn promtool_accepts_the_metrics_and_the_alert_rules() {
    // Only a server with a certified domain has every metric.
    let pebble = Pebble::start(DAY_SECONDS).await;
    let site = pebble.serving(Site::new());
    let daemon = start_reachable(&site, &pebble).await;
    daemon.logged(SERVING).await;
    daemon.client("alice").await.refused(create("Imp")).await;
    let response = daemon.get("/metrics").await;
    let page =
        File::open(site.write("metrics", response.split_once("\r\n\r\n").unwrap().1)).unwrap();
    succeeds(command("promtool").args(["check", "metrics"]).stdin(page)).await;
    let rules = include_str!("../../../deploy/alerts.yml");
    succeeds(command("promtool").args(["check", "rules"]).arg(site.write("alerts.yml", rules)))
        .await;
    let words = rules.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    for metric in words.filter(|word| word.starts_with("portside_")) {
        assert!(response.contains(&format!("\n{metric}")), "{metric}");
    }
}
