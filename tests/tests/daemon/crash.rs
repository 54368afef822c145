//! SIGKILL. `PORTSIDE_KILLS=500` runs the long form, and `PORTSIDE_SEED` changes its moments.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use futures::future::join_all;
use portside_protocol::{
    Reply,
    battleships::{First, Request, Terms, View},
    hall::{self, Query},
};
use portside_rules::battleships::{Ending, Victory};
use portside_tests::{
    Client, Lost,
    matches::{next_shot, pair, pair_in_public, preset, start_battle, tiny, try_move},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::{sync::watch, time::sleep};

use crate::{
    process::{Daemon, Site, in_time, knob},
    scenes::{clock, stats},
};

const MATCHES: u16 = 64;
const MOST_MOVES_BETWEEN_KILLS: u64 = 800;

/// A player who remembers all that the server ever told them, and holds it to that.
struct Witness {
    name: String,
    /// The latest word on each game of the match.
    told: BTreeMap<u32, View>,
    /// The move numbers of the shots sent, answered or not.
    fired: BTreeSet<u32>,
    /// Sent again after each restart, whether or not it was confirmed.
    last_shot: Option<Request>,
}

impl Witness {
    fn new(name: String) -> Self {
        Self { name, told: BTreeMap::new(), fired: BTreeSet::new(), last_shot: None }
    }

    fn note(&mut self, now: &View) {
        if let Some((_, before)) = self.told.last_key_value() {
            let is_next_game =
                before.ending().is_some() && now.game.number == before.game.number + 1;
            assert!(
                is_next_game || follows(before, now),
                "{}: {before:?} became {now:?}",
                self.name
            );
        }
        self.told.insert(now.game.number, now.clone());
    }

    /// Plays game after game until the line drops, or with no `moves` to count, to the end of this one.
    async fn play(
        &mut self,
        client: &mut Client,
        moves: Option<&watch::Sender<u64>>,
    ) -> Result<(), Lost> {
        self.note(client.game());
        if let Some(shot) = self.last_shot.clone() {
            client.try_must(shot).await?;
        }
        loop {
            let is_due = |view: &View| {
                view.must_place() || view.must_fire().is_some() || view.ending().is_some()
            };
            client.try_until(|client| is_due(client.game())).await?;
            if let Some(due) = client.game().must_fire() {
                self.fired.insert(due.number);
                self.last_shot = next_shot(client.game());
            }
            let ending = try_move(client).await?;
            self.note(client.game());
            match (ending, moves) {
                (None, None) => {}
                (None, Some(moves)) => moves.send_modify(|moves| *moves += 1),
                (Some(_), None) => return Ok(()),
                (Some(_), Some(_)) => {
                    let finished = client.game().game;
                    self.last_shot = None;
                    if !client.game().offered[client.game().side().unwrap()] {
                        client.try_must(Request::Rematch).await?;
                    }
                    client.try_until(|client| client.game().game != finished).await?;
                }
            }
        }
    }

    /// Checks the server's records against what was told. Returns how many shots they hold.
    async fn audit(&self, client: &mut Client) -> usize {
        let side = client.game().side().unwrap();
        let (mut wins, mut shots) = (0, 0);
        for view in self.told.values() {
            let record = Box::new(view.record().unwrap());
            record.verify().unwrap();
            assert!(matches!(record.ending, Ending::Won { by: Victory::FleetSunk, .. }));
            wins += u32::from(record.ending.winner() == Some(side));
            shots += record.turns.iter().filter(|turn| turn.side == side).count();
            let stored = client.must(Query::Record { game: Some(view.game) }).await;
            assert_eq!(stored, hall::Reply::Record { you: side, record }.into());
        }
        assert_eq!(shots, self.fired.len(), "each of {}'s shots counts once", self.name);

        let games = self.told.len() as u32;
        let rated = if client.game().rules.is_preset() { games } else { 0 };
        let stats = stats(client).await;
        assert_eq!((stats.wins, stats.losses, stats.rated_games), (wins, games - wins, rated));
        let name = client.game().players[side.other()].name.clone();
        let score = client.must(Query::Score { name }).await;
        assert!(
            matches!(score, Reply::Hall(hall::Reply::Score(score)) if score.wins == [wins, games - wins])
        );
        shots
    }
}

/// Whether `now` is the same game as `before`, with nothing taken back.
fn follows(before: &View, now: &View) -> bool {
    let ships = |view: &View| view.you.clone().map(|you| you.ships);
    now.game == before.game
        && now.turns.starts_with(&before.turns)
        && (before.must_place() || (!now.must_place() && ships(now) == ships(before)))
        && (before.commitments.is_none() || now.commitments == before.commitments)
        && (before.ending().is_none() || now.record() == before.record())
}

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
