//! Signals, certificates, systemd, and a terminal that goes away.

use std::{io::pipe, time::Duration};

use portside_protocol::{
    Code, Encoding, Reply,
    battleships::{First, Terms},
};
use portside_rules::Bytes32;
use portside_tests::{
    Client,
    matches::{next_shot, pair, play_out, start_battle, tiny, try_move},
};
use rcgen::PublicKeyData;
use rustix::process::{Signal, kill_process};
use tokio::net::UnixDatagram;

use crate::{
    process::{Daemon, Site, fails, in_time, pid},
    scenes::{alice_to_fire, assert_goodbye, clock},
};

#[tokio::test]
async fn sigterm_and_sigint_tell_the_players_and_games_go_on() {
    for signal in [Signal::TERM, Signal::INT] {
        let site = Site::new();
        let daemon = site.start().await;
        let (mut alice, mut bob) = alice_to_fire(&daemon).await;
        try_move(&mut alice).await.unwrap();
        let (key, _silent_caller) = (daemon.key().await, daemon.wire().await);
        assert!(daemon.stop_with(signal).await.concat().contains("paused_games=1"));
        for player in [&mut alice, &mut bob] {
            assert_goodbye(player.lost().await, Code::ShuttingDown, "keeps every game");
        }
        assert!(
            !site.path("data/portside.db-wal").exists() && !site.path("data/admin.sock").exists()
        );

        let daemon = site.start().await;
        assert_eq!(daemon.key().await, key);
        let (mut alice, mut bob) = daemon.alice_and_bob().await;
        assert_eq!(bob.game().turns.len(), 1);
        play_out(&mut alice, &mut bob).await;
    }
}

/// Writes a new certificate and key, and returns the key's hash.
fn issue(site: &Site, certificate: &str) -> Bytes32 {
    let issued = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    site.write(certificate, issued.cert.pem());
    site.write("key.pem", issued.signing_key.serialize_pem());
    Bytes32::sha256(issued.signing_key.subject_public_key_info())
}

#[tokio::test]
async fn sighup_reloads_the_certificate_unless_the_new_one_is_bad() {
    let site = Site::new();
    let config = site.write("p.toml", "tls_cert = 'cert.pem'\ntls_key = 'key.pem'");
    let first = issue(&site, "cert.pem");
    let daemon = Daemon::start(site.serve().arg("--config").arg(&config)).await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    assert_eq!(daemon.key().await, first);

    issue(&site, "elsewhere.pem");
    fails(
        site.serve().arg("--check-config").arg("--config").arg(&config),
        1,
        "do not belong together",
    )
    .await;
    daemon.signal(Signal::HUP);
    daemon.logged("keeping the old certificate").await;
    assert_eq!(daemon.key().await, first);

    let renewed = issue(&site, "cert.pem");
    daemon.signal(Signal::HUP);
    daemon.logged("reloaded the certificate").await;
    assert_eq!(daemon.key().await, renewed);
    play_out(&mut alice, &mut bob).await;
}

#[tokio::test]
async fn systemd_hears_of_readiness_though_stdout_and_stderr_have_gone() {
    let site = Site::new();
    let systemd = UnixDatagram::bind(site.path("notify")).unwrap();
    let hear = async || {
        let mut message = Vec::with_capacity(64);
        in_time(systemd.recv_buf(&mut message)).await.unwrap();
        String::from_utf8(message).unwrap()
    };
    let mut serve = site.serve();
    serve.env("NOTIFY_SOCKET", site.path("notify"));
    let mut child = serve.stdout(pipe().unwrap().1).stderr(pipe().unwrap().1).spawn().unwrap();

    assert_eq!(hear().await.trim(), "READY=1");
    assert!(site.order("status").await.contains("Store: ok"));
    kill_process(pid(&child), Signal::TERM).unwrap();
    assert_eq!(hear().await.trim(), "STOPPING=1");
    assert!(in_time(child.wait()).await.unwrap().success());
}

#[tokio::test]
async fn a_closed_terminal_ends_nothing() {
    let site = Site::new();
    let daemon = Daemon::start(site.serve().stderr(pipe().unwrap().1)).await;
    daemon.signal(Signal::HUP);
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    play_out(&mut alice, &mut bob).await;
    daemon.stop().await;
}

#[tokio::test]
async fn a_log_that_nobody_reads_holds_nothing_up() {
    let site = Site::new();
    let (_never_read, stderr) = pipe().unwrap();
    let daemon = Daemon::start(site.serve().stderr(stderr)).await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    // Two lines each: more than the pipe and the server's backlog hold together.
    for _ in 0..2_600 {
        Client::connect(daemon.address, "fidget", Encoding::Bincode).await;
    }
    play_out(&mut alice, &mut bob).await;
    daemon.stop().await;
}

#[tokio::test]
async fn a_stopped_process_costs_nobody_their_turn() {
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    pair(&mut alice, &mut bob, Terms { first: First::Me, clock: clock(2), ..tiny() }).await;
    start_battle(&mut alice, &mut bob).await;
    daemon.signal(Signal::STOP);
    let shot = alice.try_send(next_shot(alice.game()).unwrap()).await.unwrap();
    // The pause is the thing under test, and must outlast the clock.
    tokio::time::sleep(Duration::from_secs(3)).await;
    daemon.signal(Signal::CONT);
    assert_eq!(alice.try_answer().await, Ok((shot, Ok(Reply::Done))));
    assert_eq!((alice.game().turns.len(), alice.game().ending()), (1, None));
}
