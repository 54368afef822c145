//! From one machine to a cluster, and back.

use portside_tests::matches::{play_out, try_move};

use super::rig::start_postgres;
use crate::{
    fixture::{assert_holds_version_1, version_1_site},
    fixture_2::{assert_holds_version_2, version_2_site},
    process::{Site, fails, succeeds},
    scenes::{alice_to_fire, stats, turned_away},
};

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn names_keys_and_a_running_game_move_in_and_out() {
    let (alone, postgres) = (Site::new(), start_postgres().await);
    let admin = |site: &Site, words: &str| {
        let mut command = site.admin(words);
        command.env("PORTSIDE_DATABASE_URL", postgres.url());
        command
    };
    let import = format!("import {}", alone.path("data").display());
    let daemon = alone.start().await;
    let (mut alice, _bob) = alice_to_fire(&daemon).await;
    try_move(&mut alice).await.unwrap();
    daemon.client("troll").await;
    alone.order("ban troll").await;
    let (key, ssh_keys) =
        (daemon.key().await, alone.json("status").await["ssh_fingerprints"].clone());
    fails(&mut admin(&alone, &import), 1, "in use by another Portside server").await;
    daemon.stop().await;
    fails(&mut alone.admin(&import), 1, "set PORTSIDE_DATABASE_URL").await;
    fails(&mut admin(&alone, "import nowhere"), 1, "nowhere/portside.db").await;

    let node = alone.with("database_url", postgres.url());
    fails(&mut node.serve(), 1, "admin import").await;
    let imported = succeeds(&mut admin(&node, &import)).await;
    assert!(imported.ends_with("Names: 3. Finished games: 0. Live rooms: 1.\n"), "{imported}");
    fails(&mut admin(&node, &import), 1, "holds a Portside world already").await;
    let daemon = node.start().await;
    let mut bob = daemon.client("bob").await;
    assert_eq!((daemon.key().await, &bob.game().turns), (key, &alice.game().turns));
    assert_eq!(node.json("status").await["ssh_fingerprints"], ssh_keys);
    turned_away(&daemon, "troll").await;
    try_move(&mut bob).await.unwrap();

    // The folder still holds the old file, which must not pass for a backup.
    fails(&mut node.admin("backup stale.db"), 1, "belongs to a node of a cluster").await;
    succeeds(&mut admin(&node, "backup copy.db")).await;
    succeeds(&mut admin(&node, "export-key key.pem")).await;
    fails(&mut admin(&node, "import copy.db"), 1, "put it in a folder").await;
    daemon.stop().await;
    let mut without_url = node.serve();
    fails(without_url.env_remove("PORTSIDE_DATABASE_URL"), 1, "belongs to a node of a cluster")
        .await;
    let back = Site::restored_from(&node.path("copy.db"));
    let daemon = back.start().await;
    let (mut alice, mut bob) = daemon.alice_and_bob().await;
    assert_eq!((daemon.key().await, bob.game().turns.len()), (key, 2));
    play_out(&mut alice, &mut bob).await;
    let record = stats(&mut alice).await;
    assert_eq!(record.wins + record.losses, 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_folder_of_release_1_moves_in_whole() {
    let (old, postgres) = (version_1_site(), start_postgres().await);
    let node = Site::new().with("database_url", postgres.url());
    let mut import = node.admin(&format!("import {}", old.path("data").display()));
    succeeds(import.env("PORTSIDE_DATABASE_URL", postgres.url())).await;
    assert_holds_version_1(node.start().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_folder_of_release_2_moves_in_whole() {
    let (old, postgres) = (version_2_site(), start_postgres().await);
    let node = Site::new().with("database_url", postgres.url());
    let mut import = node.admin(&format!("import {}", old.path("data").display()));
    succeeds(import.env("PORTSIDE_DATABASE_URL", postgres.url())).await;
    assert_holds_version_2(&node).await;
}
