//! SIGKILL. `PORTSIDE_KILLS=500` runs the long form, and `PORTSIDE_SEED` changes its moments.

mod club;
mod writer;

use std::time::Duration;

use futures::future::join_all;
use portside_protocol::battleships::{First, Terms};
use portside_tests::{
    Client, Lost, hello,
    matches::{pair, pair_in_public, preset, start_battle, tiny, try_move},
    web::Browser,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::{sync::watch, time::sleep};

use self::{club::Club, writer::Writer};
use crate::{
    process::{Daemon, Site, in_time, knob},
    scenes::clock,
    witness::Witness,
};

const MATCHES: u16 = 64;
const MOST_MOVES_BETWEEN_KILLS: u64 = 800;

const WRITERS: usize = 4;

/// Every third comes as a browser does, so that a match may have either kind, or both.
async fn connect(daemon: &Daemon, names: impl Iterator<Item = &String>) -> Vec<Client> {
    join_all(names.enumerate().map(async |(index, name)| {
        if index % 3 > 0 {
            return daemon.client(name).await;
        }
        Client::greet(Browser::new(daemon.address).wire().await, &hello(name)).await.unwrap()
    }))
    .await
}

async fn seat_everyone(site: &Site) -> (Vec<Witness>, Club, Vec<Writer>) {
    let daemon = site.start().await;
    let witnesses: Vec<_> = (0..2 * MATCHES).map(|n| Witness::new(format!("player-{n}"))).collect();
    let mut clients = connect(&daemon, witnesses.iter().map(|one| &one.name)).await;
    join_all((0..).zip(clients.as_chunks_mut().0).map(|(table, [a, b])| {
        let kinds = ["classic", "russian", "salvo"];
        let terms = kinds.get(usize::from(table % 8)).map_or_else(tiny, |kind| preset(kind));
        // A clock of their own keeps the queue from mixing the pairs up.
        pair_in_public(a, b, Terms { clock: clock(600 + table), ..terms })
    }))
    .await;
    let club = Club::found(&mut club::connect(&daemon).await).await;
    let names: Vec<_> = (0..WRITERS).map(|n| format!("writer-{n}")).collect();
    let writers =
        join_all(connect(&daemon, names.iter()).await.iter_mut().map(Writer::move_in)).await;
    daemon.kill().await;
    (witnesses, club, writers)
}

#[tokio::test]
async fn kills_at_random_moments_lose_nothing_and_repeat_nothing() {
    let (kills, seed) = (knob("PORTSIDE_KILLS").unwrap_or(6), knob("PORTSIDE_SEED").unwrap_or(1));
    let mut rng = StdRng::seed_from_u64(seed);
    let site = Site::new().with("plain_access", "local");
    let (mut witnesses, mut club, mut writers) = seat_everyone(&site).await;

    for kill in 0..kills {
        if kill % 5 == 0 {
            let mut starting = site.serve().spawn().unwrap();
            sleep(Duration::from_micros(rng.random_range(0..40_000))).await;
            starting.kill().await.unwrap();
        }
        let daemon = site.start().await;
        let mut clients = connect(&daemon, witnesses.iter().map(|one| &one.name)).await;
        let mut members = club::connect(&daemon).await;
        let mut visitors = connect(&daemon, writers.iter().map(|one| &one.name)).await;
        let (moves, mut counted) = watch::channel(0);
        let playing = witnesses.iter_mut().zip(&mut clients).map(async |(witness, client)| {
            let lost = witness.play(client, Some(&moves)).await;
            assert!(matches!(lost, Err(Lost::Closed(_))), "{lost:?}");
            witness.note(client.game());
        });
        let enough = rng.random_range(0..MOST_MOVES_BETWEEN_KILLS);
        let killing = async {
            in_time(counted.wait_for(|&moves| moves >= enough)).await.unwrap();
            // Or every kill would come just after a commit.
            sleep(Duration::from_micros(rng.random_range(0..10_000))).await;
            daemon.kill().await;
        };
        let writing =
            writers.iter_mut().zip(&mut visitors).map(|(writer, client)| writer.write(client));
        let (_, met, written, ()) = tokio::join!(
            join_all(playing),
            club.play(&mut members, false),
            join_all(writing),
            killing
        );
        for lost in written.into_iter().chain([met]) {
            assert!(matches!(lost, Err(Lost::Closed(_))), "{lost:?}");
        }
    }

    let daemon = site.start().await;
    let mut clients = connect(&daemon, witnesses.iter().map(|one| &one.name)).await;
    let finishing = witnesses.iter_mut().zip(&mut clients).map(async |(witness, client)| {
        witness.play(client, None).await.unwrap();
        witness.audit(client).await
    });
    let shots: usize = join_all(finishing).await.into_iter().sum();
    let games = witnesses.iter().map(|witness| witness.told.len()).sum::<usize>() / 2;
    assert!(games > MATCHES.into(), "no game ended between kills");
    let mut members = club::connect(&daemon).await;
    club.play(&mut members, true).await.unwrap();
    let tournaments = club.audit(&mut members).await;
    let mut visitors = connect(&daemon, writers.iter().map(|one| &one.name)).await;
    for (writer, client) in writers.iter_mut().zip(&mut visitors) {
        writer.check(client).await.unwrap();
    }
    let edits: u64 = writers.iter().map(|writer| writer.edits).sum();
    assert!(edits > 0, "nothing was written between kills");
    println!(
        "seed {seed}, {kills} kills: {games} games, {shots} moves, {tournaments} tournaments, {edits} edits"
    );
}

#[tokio::test]
async fn downtime_longer_than_the_clock_is_charged_to_nobody() {
    const CLOCK_SECONDS: u16 = 4;
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    pair(&mut alice, &mut bob, Terms { clock: clock(CLOCK_SECONDS), first: First::Me, ..tiny() })
        .await;
    start_battle(&mut alice, &mut bob).await;
    try_move(&mut alice).await.unwrap();
    daemon.kill().await;
    // The downtime itself, not a wait for anything.
    sleep(Duration::from_secs((CLOCK_SECONDS + 1).into())).await;

    // The lock file and the admin socket were left behind, and are in nobody's way.
    assert!(site.path("data/lock").exists() && site.path("data/admin.sock").exists());
    let daemon = site.start().await;
    let mut bob = daemon.client("bob").await;
    assert_eq!(bob.game().turns, alice.game().turns);
    assert_eq!(try_move(&mut bob).await, Ok(None));
    assert_eq!(bob.game().turns.len(), 2);
    assert!(site.order("status").await.contains("Store: ok"));
}
