//! Honest matches among callers who misbehave. `PORTSIDE_SOAK_SECONDS=600` makes it a soak.

use std::{cell::Cell, time::Duration};

use futures::future::join_all;
use portside_protocol::{Call, Code, Encoding, Event, Request, RoomEvent, combat, hall};
use portside_rules::combat::{Action, Kind};
use portside_tests::{
    Client, Lost, hello,
    matches::{pair, play_out, preset},
    parsed,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rustix::process::Resource;
use tokio::time::{Instant, sleep};

use crate::{
    process::{Daemon, Site, eventually, knob},
    scenes::{act, alice_to_fire, assert_goodbye, spawn, turned_away},
    unruly_hosted,
};

const SSH_GREETING: &[u8] = b"SSH-2.0-pest\r\n";
const TABLES: u32 = 4;
/// Between one caller of a kind and the next, to keep the load modest.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy)]
enum Pest {
    Garbage,
    HalfOpen,
    ByteAtATime,
    NeverReading,
    Flooding,
    /// Each of these types without reading, and then hangs up without a word.
    OverTelnet,
    OverSsh,
    OnThePage,
}

impl Pest {
    const ALL: [Self; 8] = [
        Self::Garbage,
        Self::HalfOpen,
        Self::ByteAtATime,
        Self::NeverReading,
        Self::Flooding,
        Self::OverTelnet,
        Self::OverSsh,
        Self::OnThePage,
    ];

    /// Makes one connection, and keeps it up until the server has dealt with it.
    async fn call(self, daemon: &Daemon, rng: &mut StdRng) {
        match self {
            Self::Garbage => {
                // Each start leads into another decoder: TLS, bincode, JSON, HTTP, telnet and SSH.
                for start in [&b"\x16\x03\x01"[..], b"\0\0\0", b"{", b"GET", b"\xff", SSH_GREETING]
                {
                    let noise = (0..2_000).map(|_| rng.random::<u8>());
                    let bytes: Vec<_> = start.iter().copied().chain(noise).collect();
                    let mut wire = daemon.wire().await;
                    let _ = (wire.send_bytes(&bytes).await, wire.finish().await);
                    assert!(!wire.rest().await.contains("welcome"));
                }
            }
            Self::HalfOpen => {
                let starts = [
                    &b""[..],
                    b"\x16\x03\x01",
                    b"\0\x03\xff\xff",
                    b"{\"version\"",
                    b"GET / HTTP/1.1\r\n",
                ];
                join_all(starts.repeat(4).into_iter().map(async |start| {
                    let mut wire = daemon.wire().await;
                    let _ = wire.send_bytes(start).await;
                    wire.rest().await
                }))
                .await;
            }
            Self::ByteAtATime => {
                let (mut wire, mut bytes) = (daemon.wire().await, Vec::new());
                Encoding::Json.encode(&hello("snail"), &mut bytes);
                // On a busy machine this may outlast hello_seconds, and be cut off.
                for byte in bytes {
                    let _ = wire.send_bytes(&[byte]).await;
                    sleep(Duration::from_millis(2)).await;
                }
                let _ = wire.receive().await;
            }
            Self::NeverReading => {
                let mut client = Client::connect(daemon.address, "deaf", Encoding::Json).await;
                client.must(crowded_arena()).await;
                while client.try_send(combat::Request::Status).await.is_ok() {
                    sleep(Duration::from_millis(20)).await;
                }
            }
            Self::Flooding => drop(flood(&mut daemon.client("torrent").await).await),
            Self::OverTelnet => unruly_hosted::over_telnet(daemon.address).await,
            Self::OverSsh => unruly_hosted::over_ssh(daemon.address).await,
            Self::OnThePage => unruly_hosted::on_the_page(daemon.address).await,
        }
    }

    fn pause(self) -> Duration {
        if matches!(self, Self::Garbage | Self::HalfOpen | Self::ByteAtATime) {
            PAUSE
        } else {
            PAUSE * 20
        }
    }
}

/// Sends requests as fast as they are answered, a thousand at a time, until it is cut off.
pub(crate) async fn flood(client: &mut Client) -> Lost {
    const AT_A_TIME: u64 = 1_000;
    let mut calls = Vec::new();
    (0..AT_A_TIME)
        .for_each(|id| Encoding::Bincode.encode(&Call { id, request: Request::Ping }, &mut calls));
    for _ in 0..200 {
        // If this fails, the goodbye is still to be read.
        let _ = client.wire.send_bytes(&calls).await;
        for _ in 0..AT_A_TIME {
            if let Err(lost) = client.try_answer().await {
                return lost;
            }
        }
    }
    panic!("the flood was never cut off")
}

fn crowded_arena() -> hall::Request {
    hall::Request::Arena { name: Some(parsed("Crowd")) }
}

/// A name that takes the most bytes, so that few messages fill a socket.
fn long_name(number: usize) -> String {
    format!("{}{number}", "𐐀".repeat(29))
}

/// Two newcomers play a whole game, and go.
async fn honest_game(daemon: &Daemon, number: u64) {
    let mut host = daemon.client(&format!("host-{number}")).await;
    let mut guest = daemon.client(&format!("guest-{number}")).await;
    pair(&mut host, &mut guest, preset("classic")).await;
    assert!(play_out(&mut host, &mut guest).await.winner().is_some());
    host.must(hall::Request::Leave).await;
    guest.must(hall::Request::Leave).await;
}

#[tokio::test]
async fn honest_matches_finish_among_unruly_callers() {
    let soak = Duration::from_secs(knob("PORTSIDE_SOAK_SECONDS").unwrap_or(0));
    let site = Site::new().with("hello_seconds", 5).with("plain_access", "local");
    let daemon = site.start().await;
    let mut maker = daemon.client("maker").await;
    maker.must(crowded_arena()).await;
    maker.must(spawn(Kind::Basic, &(0..400).map(long_name).collect::<Vec<_>>())).await;
    let at_rest = daemon.descriptors() - 1;
    drop(maker);

    let started = Instant::now();
    let (calls, games) = (Pest::ALL.map(|_| Cell::new(0)), Cell::new(0));
    let is_over = || started.elapsed() >= soak && calls.iter().all(|calls| calls.get() > 0);
    let pests = join_all(Pest::ALL.into_iter().zip(&calls).map(async |(pest, calls)| {
        let mut rng = StdRng::seed_from_u64(7);
        loop {
            pest.call(&daemon, &mut rng).await;
            calls.update(|calls| calls + 1);
            sleep(pest.pause()).await;
        }
    }));
    let tables = join_all((0..TABLES).map(async |_| {
        while !is_over() {
            honest_game(&daemon, games.replace(games.get() + 1)).await;
            sleep(PAUSE * 2).await;
        }
    }));
    let mut resident_kib = Vec::new();
    let report = async {
        for minute in 1.. {
            tokio::time::sleep_until(started + Duration::from_secs(60 * minute)).await;
            let (kib, open, games) = (daemon.resident_kib(), daemon.descriptors(), games.get());
            println!("minute {minute}: {kib} KiB resident, {open} descriptors, {games} games");
            resident_kib.push(kib);
        }
    };
    tokio::select! {
        _ = tables => {}
        _ = futures::future::join(pests, report) => unreachable!("neither ends"),
    }

    eventually(async || daemon.descriptors() <= at_rest).await;
    assert_eq!(daemon.metric("connections").await, 0.0);
    assert_eq!(daemon.metric("games_total").await, games.get() as f64);
    assert_eq!(daemon.metric("rooms").await, 1.0, "only the arena is left");
    let calls: Vec<_> = Pest::ALL.iter().zip(calls.map(Cell::into_inner)).collect();
    println!("{} games among {calls:?}; back to {at_rest} descriptors", games.get());
    let (early, late) = resident_kib.split_at(resident_kib.len() / 2);
    if let (Some(early), Some(late)) = (early.iter().max(), late.last()) {
        assert!(*late < early + early / 5, "memory keeps growing: {resident_kib:?}");
    }
}

#[tokio::test]
async fn a_visitor_who_never_reads_is_dropped_and_may_resume() {
    let site = Site::new();
    let daemon = site.start().await;
    let mut busy = daemon.client("busy").await;
    let mut deaf = Client::connect(daemon.address, "deaf", Encoding::Json).await;
    for player in [&mut busy, &mut deaf] {
        player.must(hall::Request::Arena { name: None }).await;
    }

    let departed = Event::from(RoomEvent::Departed { name: parsed("deaf") });
    let speaker = long_name(0);
    // Far more than the sockets and the 1 MiB limit can hold.
    for _ in 0..2_000 {
        // The speaker is missing at first, and again whenever the arena has cleared itself.
        if busy.ask(act(&speaker, Action::Speak, 200)).await.is_err() {
            busy.must(spawn(Kind::Wizard, &[&speaker])).await;
        }
        if std::mem::take(&mut busy.events).contains(&departed) {
            break;
        }
    }
    assert_eq!(daemon.metric("players").await, 1.0);
    assert!(daemon.logged("disconnected player=deaf").await.contains("Limit"));
    assert!(matches!(daemon.client("deaf").await.snapshot(), Event::Arena(_)));
}

#[tokio::test]
async fn with_64_descriptors_the_server_is_full_before_it_runs_out() {
    let site = Site::new();
    let daemon = Daemon::start(&mut site.serve_after("ulimit -n 64")).await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    let seated = join_all((0..22).map(async |n| daemon.client(&format!("idle-{n}")).await)).await;
    assert_goodbye(turned_away(&daemon, "late").await, Code::Limit, "connections is 24");

    let callers = join_all((0..100).map(|_| daemon.wire())).await;
    play_out(&mut alice, &mut bob).await;
    drop((seated, callers));
    eventually(async || daemon.metric("connections").await == 2.0).await;
    daemon.client("late").await;
    assert!(!daemon.stop().await.concat().contains("cannot accept"));
}

#[tokio::test]
async fn out_of_descriptors_it_does_not_spin_and_accepts_again_later() {
    const WINDOW: Duration = Duration::from_secs(1);
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, mut bob) = alice_to_fire(&daemon).await;
    daemon.limit(Resource::Nofile, Some(64));
    let callers = join_all((0..100).map(|_| daemon.wire())).await;
    daemon.logged("cannot accept connections").await;

    // A busy machine can only lower the processor time, so this cannot fail by chance.
    let before = daemon.processor_time();
    sleep(WINDOW).await;
    assert!(daemon.processor_time() - before < WINDOW / 4);
    play_out(&mut alice, &mut bob).await;
    drop(callers);
    daemon.client("late").await;
}
