//! Keeping people out, letting them in, and hearing their reports.

use std::net::Ipv4Addr;

use futures::future::join_all;
use portside_protocol::{Code, Encoding, Hello, ServerMessage, access::Redeem, battleships, hall};
use portside_rules::{Bytes32, combat::Kind};
use portside_tests::{Client, Lost, hello, parsed};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{
    process::{Daemon, Site, eventually, fails, succeeds},
    scenes::{
        alice_to_fire, answer_to, arena, assert_goodbye, assert_refused, client_at, modern_client,
        notice, public_site, say, spawn, stats, try_client_at, turned_away,
    },
};

const CAFE: Ipv4Addr = Ipv4Addr::new(127, 0, 7, 2);
const NEXT_DOOR: Ipv4Addr = Ipv4Addr::new(127, 0, 7, 3);
const ELSEWHERE: Ipv4Addr = Ipv4Addr::new(127, 0, 8, 2);

#[tokio::test]
async fn a_penalty_shows_its_reason_survives_a_restart_and_runs_out() {
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    for bad in ["--for 30", "--for -1h", "--reason \x1b[2J"] {
        fails(&mut site.admin(&format!("ban alice {bad}")), 2, "invalid value").await;
    }
    assert_eq!(site.order("bans").await, "Nobody is banned or muted.\n");
    succeeds(site.admin("ban alice --for 7d --reason").arg("rude to all")).await;
    assert_goodbye(alice.lost().await, Code::Banned, " UTC (rude to all)");
    assert_eq!(site.json("mute bob --reason spam").await["reason"], "spam");
    notice(&mut bob, "muted you (spam)").await;
    daemon.logged("admin command=mute outcome=\"Muted bob (spam).\"").await;
    daemon.kill().await;

    let daemon = site.start().await;
    assert_goodbye(turned_away(&daemon, "alice").await, Code::Banned, "(rude to all)");
    let mut bob = daemon.client("bob").await;
    assert_refused(bob.ask(arena("An insult")).await, Code::Muted, "(spam)");
    bob.must(hall::Request::Arena { name: None }).await;
    assert_eq!(bob.refused(spawn(Kind::Basic, &["An insult"])).await, Code::Muted);
    let bans = site.json("bans").await;
    assert_eq!(bans["mutes"], json!([{"name": "bob", "until": null, "reason": "spam"}]));
    assert!(bans["bans"][0]["until"].is_string(), "{bans}");

    site.order("ban alice --for 1s").await;
    site.order("mute bob --for 1s").await;
    eventually(async || bob.ask(say("Hello")).await.is_ok()).await;
    daemon.client("alice").await;
    site.order("ban alice").await;
    assert_eq!(
        site.order("release-name alice").await,
        "Released the name alice. That lifts its ban.\n"
    );
}

#[tokio::test]
async fn a_banned_range_is_refused_at_every_gateway_under_any_name() {
    let site = public_site().with("plain_access", "local");
    let daemon = site.start().await;
    let mut troll = client_at(CAFE, &daemon, "troll").await;
    client_at(CAFE, &daemon, "sock").await;
    let record = site.json("player TROLL").await;
    assert_eq!(record["addresses"][0]["address"], CAFE.to_string());
    assert_eq!(record["addresses"][0]["other_names"], json!(["sock"]));

    fails(&mut site.admin("ban-address cafe"), 2, "not an IP address").await;
    assert!(
        site.order("ban-address 127.0.7.2/24 --reason trolling")
            .await
            .starts_with("Banned 127.0.7.0/24")
    );
    assert_goodbye(troll.lost().await, Code::Banned, "your address (trolling)");
    daemon.kill().await;

    let daemon = site.start().await;
    assert_goodbye(
        try_client_at(NEXT_DOOR, &daemon, "fresh").await.err().unwrap(),
        Code::Banned,
        "trolling",
    );
    for opening in ["SSH-2.0-x\r\n", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "fresh\r\n"] {
        let answer = answer_to(CAFE, daemon.address, opening).await;
        assert!(answer.contains("banned your address (trolling)"), "{answer}");
    }
    daemon.logged("refused address=127.0.7.2 code=banned gateway=\"ssh\"").await;
    client_at(ELSEWHERE, &daemon, "fresh").await;
    fails(&mut site.admin("unban-address 127.0.7.2"), 1, "only as part of 127.0.7.0/24").await;
    site.order("unban-address 127.0.7.0/24").await;
    client_at(CAFE, &daemon, "troll").await;
}

#[tokio::test]
async fn refusals_are_logged_at_a_bounded_rate() {
    let site = public_site();
    let daemon = site.start().await;
    site.order("ban-address 127.0.7.2").await;
    let started = std::time::Instant::now();
    for _ in 0..200 {
        assert!(try_client_at(CAFE, &daemon, "troll").await.is_err());
    }
    let lines = daemon.stop().await.iter().filter(|line| line.contains("refused address=")).count();
    assert!((10..=11 + started.elapsed().as_secs()).contains(&(lines as u64)), "{lines}");
}

/// Brings a passcode on a new device.
async fn redeem(daemon: &Daemon, passcode: &str) -> Result<Client, Lost> {
    let (mut wire, secret) = (daemon.wire().await, Bytes32::sha256(passcode));
    wire.send(&Redeem::new(parsed(passcode), secret)).await?;
    let ServerMessage::Redeemed { name } = wire.receive().await? else {
        panic!("it was not redeemed")
    };
    Client::greet(wire, &Hello { secret, ..hello(name.as_str()) }).await
}

fn passcode_in(printed: &str) -> &str {
    printed.lines().next().unwrap().strip_prefix("Passcode: ").unwrap()
}

#[tokio::test]
async fn a_private_server_lets_in_only_those_who_are_admitted() {
    let site = public_site().with("new_names_per_hour", 0).with("plain_access", "local");
    let daemon = site.start().await;
    assert_goodbye(turned_away(&daemon, "ann").await, Code::Limit, "this server is private");
    let (ann, bob) = (site.order("admit ann").await, site.json("admit bob").await);
    assert_goodbye(turned_away(&daemon, "ann").await, Code::NameTaken, "taken");
    daemon.kill().await;

    let daemon = site.start().await;
    assert_eq!(redeem(&daemon, passcode_in(&ann)).await.unwrap().name(), "ann");
    assert_goodbye(
        redeem(&daemon, passcode_in(&ann)).await.err().unwrap(),
        Code::NotFound,
        "already used",
    );
    let typed = format!("stranger\r\n{}\r\nquit\r\n", bob["passcode"].as_str().unwrap());
    let told = answer_to(CAFE, daemon.address, &typed).await;
    assert!(told.contains("This server is private.") && told.contains(" as bob."), "{told}");
    fails(&mut site.admin("admit ann"), 1, "use reset-secret").await;
    fails(&mut site.admin("admit аnn"), 1, "taken, by ann").await;
    let carol = site.order("admit carol").await;
    assert!(!daemon.stop().await.concat().contains(passcode_in(&carol)));
}

#[tokio::test]
async fn hanging_up_after_a_passcode_is_not_logged_as_a_refusal() {
    let site = Site::new();
    let daemon = site.start().await;
    let passcode = parsed(passcode_in(&site.order("admit ann").await));
    let mut stream = TcpStream::connect(daemon.address).await.unwrap();
    let mut redeem = Vec::new();
    Encoding::Json.encode(&Redeem::new(passcode, Bytes32::sha256("ann")), &mut redeem);
    stream.write_all(&redeem).await.unwrap();
    stream.shutdown().await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    assert_eq!(answer, "{\"redeemed\":{\"name\":\"ann\"}}\n");
    assert!(!daemon.stop().await.concat().contains("refused"));
}

#[tokio::test]
async fn a_reset_secret_keeps_the_record_and_drops_the_old_device() {
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    bob.must(battleships::Request::Resign).await;
    let printed = site.order("reset-secret alice").await;
    assert_goodbye(alice.lost().await, Code::Kicked, "passcode");
    assert_goodbye(turned_away(&daemon, "alice").await, Code::NameTaken, "taken");
    assert_eq!(stats(&mut redeem(&daemon, passcode_in(&printed)).await.unwrap()).await.wins, 1);
}

#[tokio::test]
async fn names_that_would_speak_for_the_server_are_only_for_the_operator_to_give() {
    let site = Site::new();
    let daemon = site.start().await;
    for name in ["admin", "Server", "m0derator", "аdmin"] {
        assert_goodbye(turned_away(&daemon, name).await, Code::NameTaken, "reserved");
    }
    redeem(&daemon, passcode_in(&site.order("admit moderator").await)).await.unwrap();
}

#[tokio::test]
async fn a_report_holds_what_the_reporter_was_sent() {
    let site = Site::new();
    let daemon = site.start().await;
    let (mut troll, mut ann) =
        (modern_client(&daemon, "troll").await, modern_client(&daemon, "ann").await);
    troll.must(hall::Request::Tell { name: parsed("ann"), text: parsed("in private") }).await;
    // A crowd is spoken to by another path.
    let _crowd = join_all((0..12).map(async |n| daemon.client(&format!("guest-{n}")).await)).await;
    troll.must(say("in public")).await;
    ann.catch_up().await;
    let report = |name| hall::Request::Report { name: parsed(name), reason: parsed("rude") };
    assert_eq!(ann.refused(report("ann")).await, Code::Illegal);
    assert_eq!(ann.refused(report("nobody")).await, Code::NotFound);
    ann.must(report("TROLL")).await;
    daemon.kill().await;

    let daemon = site.start().await;
    let printed = site.order("reports").await;
    let expected =
        "ann reports troll: rude\n    troll tells: in private\n    troll says: in public\n";
    assert!(printed.ends_with(expected), "{printed}");
    let mut ann = modern_client(&daemon, "ann").await;
    for _ in 0..20 {
        ann.must(report("troll")).await;
    }
    assert_refused(ann.ask(report("troll")).await, Code::Limit, "20 reports an hour");
    let reports = site.json("reports troll --last 2").await;
    assert_eq!((&reports["total"], &reports["reports"][1]["id"]), (&json!(21), &json!(21)));
}

#[tokio::test]
async fn every_command_is_logged_and_answers_in_json() {
    let site = Site::new();
    let daemon = site.start().await;
    let _alice = Client::connect(daemon.address, "alice", Encoding::Json).await;
    let commands = [
        "status",
        "players",
        "player alice",
        "bans",
        "reports",
        "announce Hello",
        "mute alice",
        "unmute alice",
        "kick alice",
        "ban alice",
        "unban alice",
        "ban-address 192.0.2.1",
        "unban-address 192.0.2.1",
        "remove-npc Mira",
        "purge alice",
        "reset-rating alice",
        "admit bob",
        "reset-secret alice",
        "release-name bob",
        "erase alice",
        "backup copy.db",
        "export-key key.pem",
    ];
    for command in commands {
        assert!(site.json(command).await.is_object(), "{command}");
        daemon.logged(&format!("admin command={}", command.split(' ').next().unwrap())).await;
    }
    let piped = site.admin("backup -").output().await.unwrap();
    assert!(piped.stdout.starts_with(b"SQLite format 3") && !site.path("-").exists());
}
