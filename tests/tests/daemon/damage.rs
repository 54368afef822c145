//! Damage to what is stored: it is never served, it is reported, and it stays small.

use std::fs;

use portside_engine::store::frame;
use portside_protocol::{
    Code, Event, Reply, battleships,
    hall::{self, Query},
    village,
};
use portside_rules::village::{Npc, NpcId};
use portside_tests::{
    Client,
    matches::{pair, tiny},
    parsed,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rusqlite::{Connection, types::ValueRef};

use crate::{
    process::{Daemon, Site, eventually, fails},
    scenes::npc,
};

/// Changes the bytes of one column in each row that `filter` picks.
fn spoil(
    site: &Site,
    table: &str,
    column: &str,
    filter: &str,
    mut change: impl FnMut(&mut Vec<u8>),
) {
    let db = Connection::open(site.database()).unwrap();
    let mut query =
        db.prepare(&format!("SELECT rowid, {column} FROM {table} WHERE {filter}")).unwrap();
    let read = |row: &rusqlite::Row<'_>| {
        let value = row.get_ref(1)?;
        Ok((row.get::<_, i64>(0)?, matches!(value, ValueRef::Text(_)), value.as_bytes()?.to_vec()))
    };
    let rows: Vec<_> = query.query_map([], read).unwrap().map(Result::unwrap).collect();
    assert!(!rows.is_empty(), "no row of {table} has {filter}");
    for (id, is_text, mut bytes) in rows {
        change(&mut bytes);
        let value = if is_text { "CAST(?1 AS TEXT)" } else { "?1" };
        db.execute(&format!("UPDATE {table} SET {column} = {value} WHERE rowid = ?2"), (bytes, id))
            .unwrap();
    }
}

fn flip_a_bit(rng: &mut StdRng) -> impl FnMut(&mut Vec<u8>) {
    |bytes| {
        let bit = rng.random_range(0..8 * bytes.len());
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

fn position(bytes: &[u8], text: &str) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}

async fn play_games(alice: &mut Client, bob: &mut Client, count: usize) {
    for _ in 0..count {
        pair(alice, bob, tiny()).await;
        bob.must(battleships::Request::Resign).await;
        alice.until_view(|view| view.ending().is_some()).await;
    }
}

async fn history(player: &mut Client) -> Vec<hall::PastGame> {
    let Reply::Hall(hall::Reply::History(games)) =
        player.must(Query::History { before: None }).await
    else {
        panic!()
    };
    games
}

async fn enter_dock(daemon: &Daemon, name: &str) -> Client {
    let mut player = daemon.client(name).await;
    player.must(hall::Request::NamedVillage { name: parsed("Dock") }).await;
    player
}

async fn npcs(visitor: &mut Client) -> Vec<Npc> {
    let Reply::Village(village::Reply::Exported { npcs, .. }) =
        visitor.must(village::Request::Export { after: NpcId(0) }).await
    else {
        panic!()
    };
    npcs
}

/// Alice's village, in which Zebedee has made the last three of six NPCs.
async fn write_village(daemon: &Daemon) -> Vec<Npc> {
    let mut writers = [enter_dock(daemon, "alice").await, enter_dock(daemon, "zebedee").await];
    for number in 0..6 {
        let npc = npc(&format!("Clerk {number}"), &[&format!("{number}000 crowns are owed")]);
        writers[number / 3].must(village::Request::Create { npc }).await;
    }
    let written = npcs(&mut writers[0]).await;
    for writer in &mut writers {
        writer.must(hall::Request::Leave).await;
    }
    written
}

async fn assert_reported(site: &Site, daemon: &Daemon) {
    eventually(async || daemon.metric("damaged_records").await > 0.0).await;
    assert!(site.json("status").await["store"].as_str().unwrap().contains("damaged"));
}

fn assert_in_no_file(site: &Site, text: &str) {
    for file in
        fs::read_dir(site.database().parent().unwrap()).unwrap().map(|entry| entry.unwrap().path())
    {
        let is_kept = file.is_file() && !file.ends_with("kept.db");
        assert!(
            !is_kept || position(&fs::read(&file).unwrap(), text).is_none(),
            "{file:?} has {text}"
        );
    }
}

#[tokio::test]
async fn no_flipped_bit_of_a_game_or_a_message_is_served_and_the_rest_is_as_before() {
    let (site, rng) = (Site::new(), &mut StdRng::seed_from_u64(1));
    let daemon = site.start().await;
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    play_games(&mut alice, &mut bob, 5).await;
    let sound = history(&mut alice).await;
    play_games(&mut alice, &mut bob, 45).await;
    for text in ["spoilt", "sound"] {
        alice.must(hall::Request::Tell { name: parsed("bob"), text: parsed(text) }).await;
    }
    daemon.stop().await;
    spoil(&site, "games", "record", "serial > 5", flip_a_bit(rng));
    spoil(&site, "letters", "text", "text = 'spoilt'", flip_a_bit(rng));
    fails(&mut site.admin("check"), 1, "Damaged: game 50").await;

    let daemon = site.start().await;
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    assert_eq!(history(&mut alice).await, sound);
    alice.must(Query::Profile { name: None }).await;
    let told = bob.news().await.into_iter().filter_map(|event| match event {
        portside_protocol::Event::Hall(hall::Event::Told { text, .. }) => Some(text.to_string()),
        _ => None,
    });
    assert!(told.eq(["sound"]));
    assert_reported(&site, &daemon).await;

    daemon.stop().await;
    let daemon = site.start().await;
    assert_eq!(daemon.metric("damaged_records").await, 46.0);
    site.order("erase alice").await;
    assert_in_no_file(&site, "alice");
    site.order("discard-damaged").await;
    assert_eq!(site.json("status").await["store"], "ok");
    assert!(site.order("check").await.contains("All are sound"));
}

#[tokio::test]
async fn no_flipped_bit_of_the_journal_is_served_in_silence() {
    let (original, rng) = (Site::new(), &mut StdRng::seed_from_u64(2));
    let daemon = original.start().await;
    let written = write_village(&daemon).await;
    daemon.stop().await;
    let mut losses = 0;
    for round in 0..12 {
        let site = Site::restored_from(&original.database());
        let commit = format!(
            "batch = (SELECT batch FROM journal WHERE length(facts) > 0 LIMIT 1 OFFSET {})",
            round % 6
        );
        spoil(&site, "journal", "facts", &commit, flip_a_bit(rng));
        let daemon = site.start().await;
        assert_reported(&site, &daemon).await;
        let (served, mut expected) =
            (npcs(&mut enter_dock(&daemon, "alice").await).await, written.clone());
        // Otherwise the bit was in the commit's note for the history.
        if served.len() < written.len() {
            expected.remove(round % 6);
            losses += 1;
        }
        assert_eq!(served, expected);
    }
    assert!(losses > 0);
}

#[tokio::test]
async fn an_idle_village_loses_only_its_damaged_npc_and_an_erasure_reaches_into_it() {
    let site = Site::new();
    let daemon = site.start().await;
    let written = write_village(&daemon).await;
    eventually(async || daemon.metric("rooms").await == 0.0).await;
    daemon.stop().await;
    let sound = Site::restored_from(&site.database());
    spoil(&site, "rooms", "checkpoint", "TRUE", |bytes| {
        let at = position(bytes, "4000").unwrap();
        bytes[at] = b'9';
    });

    let daemon = site.start().await;
    assert_eq!(daemon.metric("rooms").await, 0.0);
    assert_eq!(
        npcs(&mut enter_dock(&daemon, "alice").await).await,
        [&written[..4], &written[5..]].concat()
    );
    assert_reported(&site, &daemon).await;

    let other = sound.start().await;
    for (site, daemon) in [(&site, &daemon), (&sound, &other)] {
        site.order(&format!("backup {}", site.database().with_file_name("kept.db").display()))
            .await;
        assert!(site.order("erase zebedee").await.contains("kept.db"));
        for text in ["zebedee", "3000 crowns", "4000 crowns", "9000 crowns"] {
            assert_in_no_file(site, text);
        }
        assert_eq!(npcs(&mut enter_dock(daemon, "alice").await).await, written[..3]);
    }
}

#[tokio::test]
async fn no_damaged_frame_opens_a_private_village() {
    let site = Site::new();
    let daemon = site.start().await;
    let mut alice = daemon.client("alice").await;
    alice.must(hall::Request::PrivateVillage { name: parsed("Dock") }).await;
    alice.must(village::Request::Create { npc: npc("Clerk", &["Hush"]) }).await;
    alice.must(hall::Request::Leave).await;
    eventually(async || daemon.metric("rooms").await == 0.0).await;
    daemon.stop().await;
    let db = Connection::open(site.database()).unwrap();
    let read = |row: &rusqlite::Row<'_>| row.get::<_, Vec<u8>>(0);
    let sound = db.query_row("SELECT checkpoint FROM rooms", [], read).unwrap();
    drop(db);

    // The first frame names the village, which is lost whole without it.
    let frames: Vec<_> = frame::all(&sound).skip(1).map(Result::unwrap).collect();
    assert!(frames.len() >= 3);
    for frame in frames {
        let (site, at) =
            (Site::restored_from(&site.database()), frame.as_ptr().addr() - sound.as_ptr().addr());
        spoil(&site, "rooms", "checkpoint", "TRUE", |bytes| bytes[at] ^= 1);
        let daemon = site.start().await;
        let enter = hall::Request::NamedVillage { name: parsed("Dock") };
        assert_eq!(daemon.client("bob").await.refused(enter).await, Code::NameTaken);
        assert_reported(&site, &daemon).await;
    }
}

#[tokio::test]
async fn messages_come_after_a_read_that_failed_at_login() {
    let site = Site::new();
    let daemon = site.start().await;
    let (mut alice, bob) = daemon.alice_and_bob().await;
    drop(bob);
    let tell = |text| hall::Request::Tell { name: parsed("bob"), text: parsed(text) };
    alice.must(tell("first")).await;
    let db = Connection::open(site.database()).unwrap();
    db.execute("ALTER TABLE letters RENAME COLUMN id TO hidden", []).unwrap();
    let mut bob = daemon.client("bob").await;
    daemon.logged("cannot read the records").await;
    db.execute("ALTER TABLE letters RENAME COLUMN hidden TO id", []).unwrap();
    alice.must(tell("second")).await;
    for expected in ["first", "second"] {
        bob.event(|event| matches!(event, Event::Hall(hall::Event::Told { text, .. }) if text.as_str() == expected)).await;
    }
}

#[tokio::test]
async fn a_restore_checks_the_backup_sets_the_old_files_aside_and_is_never_half_done() {
    let site = Site::new();
    let (daemon, backup) = (site.start().await, site.path("backup.db"));
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    play_games(&mut alice, &mut bob, 1).await;
    site.order(&format!("backup {}", backup.display())).await;
    play_games(&mut alice, &mut bob, 2).await;
    let restore = format!("restore {}", backup.display());
    fails(&mut site.admin(&restore), 1, "in use").await;
    daemon.kill().await;

    let damaged = Site::restored_from(&backup);
    spoil(&damaged, "games", "record", "TRUE", |bytes| bytes[3] ^= 1);
    fails(
        &mut site.admin(&format!("restore {}", damaged.database().display())),
        1,
        "nothing was restored",
    )
    .await;
    fails(
        &mut site.admin(&format!(
            "restore {}",
            site.write("notes.txt", "not a database at all").display()
        )),
        1,
        "corrupt",
    )
    .await;

    assert!(site.order(&restore).await.contains("before-restore-1"));
    assert!(site.database().with_file_name("before-restore-1/portside.db-wal").exists());
    for _ in 0..2 {
        let daemon = site.start().await;
        let (mut alice, mut bob) = daemon.alice_and_bob().await;
        assert_eq!(
            (history(&mut alice).await.len(), daemon.metric("lost_commits").await),
            (1, 0.0)
        );
        play_games(&mut alice, &mut bob, 1).await;
        daemon.kill().await;
        // As a restore leaves the folder if it is cut short, with the old log still there.
        fs::copy(&backup, site.database().with_file_name("restored.db")).unwrap();
    }
}
