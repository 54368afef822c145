//! SIGKILL. `PORTSIDE_KILLS=500` runs the long form, and `PORTSIDE_SEED` changes its moments.

use std::time::Duration;

use futures::future::join_all;
use portside_protocol::battleships::{First, Terms};
use portside_tests::{
    Client, Lost,
    matches::{pair, pair_in_public, preset, start_battle, tiny, try_move},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::{sync::watch, time::sleep};

use crate::{
    process::{Daemon, Site, in_time, knob},
    scenes::clock,
    witness::Witness,
};

const MATCHES: u16 = 64;
const MOST_MOVES_BETWEEN_KILLS: u64 = 800;

async fn connect(daemon: &Daemon, witnesses: &[Witness]) -> Vec<Client> {
    join_all(witnesses.iter().map(|witness| daemon.client(&witness.name))).await
}

async fn seat_everyone(site: &Site) -> Vec<Witness> {
    let daemon = site.start().await;
    let witnesses: Vec<_> = (0..2 * MATCHES).map(|n| Witness::new(format!("player-{n}"))).collect();
    let mut clients = connect(&daemon, &witnesses).await;
    join_all((0..).zip(clients.as_chunks_mut().0).map(|(table, [a, b])| {
        let kinds = ["classic", "russian", "salvo"];
        let terms = kinds.get(usize::from(table % 8)).map_or_else(tiny, |kind| preset(kind));
        // A clock of their own keeps the queue from mixing the pairs up.
        pair_in_public(a, b, Terms { clock: clock(600 + table), ..terms })
    }))
    .await;
    daemon.kill().await;
    witnesses
}

#[tokio::test]
async fn kills_at_random_moments_lose_nothing_and_repeat_nothing() {
    let (kills, seed) = (knob("PORTSIDE_KILLS").unwrap_or(6), knob("PORTSIDE_SEED").unwrap_or(1));
    let mut rng = StdRng::seed_from_u64(seed);
    let site = Site::new();
    let mut witnesses = seat_everyone(&site).await;

    for kill in 0..kills {
        if kill % 5 == 0 {
            let mut starting = site.serve().spawn().unwrap();
            sleep(Duration::from_micros(rng.random_range(0..40_000))).await;
            starting.kill().await.unwrap();
        }
        let daemon = site.start().await;
        let mut clients = connect(&daemon, &witnesses).await;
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
        tokio::join!(join_all(playing), killing);
    }

    let daemon = site.start().await;
    let mut clients = connect(&daemon, &witnesses).await;
    let finishing = witnesses.iter_mut().zip(&mut clients).map(async |(witness, client)| {
        witness.play(client, None).await.unwrap();
        witness.audit(client).await
    });
    let shots: usize = join_all(finishing).await.into_iter().sum();
    let games = witnesses.iter().map(|witness| witness.told.len()).sum::<usize>() / 2;
    assert!(games > MATCHES.into(), "no game ended between kills");
    println!("seed {seed}: {kills} kills under {MATCHES} matches; {games} games, {shots} moves");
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
