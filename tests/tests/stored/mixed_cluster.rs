//! A cluster is upgraded with every node stopped.

use std::process::Stdio;

use portside_tests::process::{Site, fails};

use crate::{release::TWO, world::World};

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn nothing_is_migrated_while_an_older_node_runs() {
    let postgres = World::restore_dump(TWO).await;
    let nodes = "FROM pg_stat_activity WHERE application_name = 'portside lease'";
    // All that one node sees of another is its connection.
    let stay = "SET application_name = 'portside lease'; SELECT pg_sleep(600)";
    let mut old_node = postgres.psql("portside", stay).stderr(Stdio::null()).spawn().unwrap();
    postgres.until(&format!("SELECT 1 {nodes}"));

    let site = Site::new().with("database_url", postgres.url());
    fails(&mut site.serve(), 1, "stop every one, and then start the new ones").await;
    assert_eq!(postgres.sql("SELECT max(version) FROM portside.migrations"), "2");

    postgres.sql(&format!("SELECT pg_terminate_backend(pid, 5000) {nodes}"));
    old_node.wait().unwrap();
    site.start().await;
    assert_eq!(postgres.sql("SELECT max(version) FROM portside.migrations"), "3");
}
