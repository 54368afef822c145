//! The generator really plays games against the real server.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::Value;

fn measure(arguments: &str) -> Value {
    let output = Command::new(env!("CARGO_BIN_EXE_portside-bench"))
        .args(arguments.split_whitespace())
        .arg("--json")
        .output()
        .expect("the benchmark starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("the report is JSON")
}

#[test]
fn a_tiny_load_finishes_games_on_every_transport() {
    for transport in ["", "--tls", "--websocket", "--websocket --tls"] {
        // A schedule fixes the number of moves, however slow the machine.
        let report = measure(&format!("load --matches 2 --rate 2000 --seconds 0.2 {transport}"));
        assert_eq!(report["moves"], 400.0);
        // No game outlasts 199 moves, so each match has finished at least one.
        assert!(report["games"].as_f64().unwrap() >= 2.0, "{report}");
    }
}

#[test]
fn a_move_over_a_websocket_sends_its_players_under_400_bytes() {
    let report = measure("browser --matches 4 --seconds 0.5");
    assert!((200.0..400.0).contains(&report["bytes_per_move"].as_f64().unwrap()), "{report}");
}

#[test]
fn an_honest_pair_plays_beside_a_load() {
    let report = measure("fairness --only acts --seconds 0.2");
    assert!(report["acts_share"].as_f64().unwrap() > 0.0, "{report}");
    assert_eq!(report["dropped"], 0.0);
}

#[test]
fn an_honest_pair_plays_beside_loads_that_come_by_the_web() {
    let report = measure("fairness --only web-fragments,api --seconds 0.5");
    assert!(report["web_fragments_share"].as_f64().unwrap() > 0.0, "{report}");
    assert_eq!(report["dropped"], 0.0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_tiny_cluster_plays_through_the_loss_of_its_leader() {
    let report = measure("cluster --connections 40 --seconds 0.5 --rounds 1");
    // No node may take a lease until it has stood still for two seconds.
    assert!(report["kill_seconds"].as_f64().unwrap() > 1.5, "{report}");
}
