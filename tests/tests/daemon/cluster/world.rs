//! Three nodes are one world.

use std::net::Ipv4Addr;

use portside_protocol::{
    Code, Event, Reply, RoomEvent,
    battleships::View,
    combat::ArenaEvent,
    hall,
    tournament::{self, Request as Tournament},
    village,
};
use portside_rules::{combat::Kind, tournament::Format};
use portside_tests::{
    matches::{pair_in_public, play_out, preset, tiny},
    parsed,
};

use super::rig::Cluster;
use crate::{
    process::eventually,
    scenes::{answer_to, arena, assert_goodbye, create, modern_client, say, spawn, stats},
};

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn players_on_different_nodes_share_everything() {
    let cluster = Cluster::start().await;
    let mut ann = modern_client(cluster.daemon(0), "ann").await;
    let mut bob = cluster.daemon(1).client("bob").await;
    let mut cat = modern_client(cluster.daemon(2), "cat").await;
    assert_eq!(cluster.daemon(1).key().await, cluster.daemon(2).key().await);

    bob.must(say("hello")).await;
    let said = RoomEvent::Said { name: parsed("bob"), text: parsed("hello") };
    tokio::join!(ann.expect(said.clone()), cat.expect(said));

    pair_in_public(&mut bob, &mut cat, preset("classic")).await;
    ann.must(hall::Request::Watch { name: parsed("bob") }).await;
    let ending = play_out(&mut bob, &mut cat).await;
    ann.until_view(|view| view.ending() == Some(ending)).await;
    assert_eq!(stats(&mut bob).await.rated_games, 1);

    for player in [&mut ann, &mut bob, &mut cat] {
        player.must(hall::Request::Leave).await;
        player.must(arena("Pit")).await;
    }
    cat.news().await;
    bob.must(spawn(Kind::Wizard, &["Merlin"])).await;
    cat.event(
        |event| matches!(event, Event::Arena(event) if !matches!(event, ArenaEvent::Snapshot(_))),
    )
    .await;

    for player in [&mut bob, &mut cat] {
        player.must(hall::Request::Village).await;
    }
    bob.news().await;
    cat.must(create("Otter")).await;
    bob.event(|event| matches!(event, Event::Village(village::Event::Created { .. }))).await;

    bob.must(hall::Request::Leave).await;
    cat.must(hall::Request::Leave).await;
    ann.must(Tournament::New { format: Format::Knockout, terms: tiny() }).await;
    let is_member = |event: &Event| {
        matches!(event, Event::Hall(hall::Event::Tournament(tournament::Event::Member(_))))
    };
    let Event::Hall(hall::Event::Tournament(tournament::Event::Member(view))) =
        ann.event(is_member).await
    else {
        unreachable!()
    };
    for player in [&mut bob, &mut cat] {
        player.must(hall::Request::Join { code: view.code.clone() }).await;
    }
    ann.must(Tournament::Start).await;
    tokio::join!(bob.until_view(View::must_place), cat.until_view(View::must_place));
    play_out(&mut bob, &mut cat).await;
    ann.event(|event| {
        matches!(event, Event::Hall(hall::Event::Tournament(tournament::Event::Over(_))))
    })
    .await;

    // One name is in one place, whichever node it comes by.
    let _elsewhere = cluster.daemon(2).client("bob").await;
    assert_goodbye(bob.lost().await, Code::Replaced, "took over");
    assert!(matches!(ann.must(portside_protocol::Request::Ping).await, Reply::Done));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn any_node_takes_admin_commands_and_lists_the_others() {
    let cluster = Cluster::start().await;
    let [leader, second, third] = &cluster.nodes[..] else { unreachable!() };
    let mut bob = third.daemon().client("bob").await;
    for (node, role) in [(leader, "Role: leader"), (second, "Role: standby")] {
        let status = node.site.order("status").await;
        for line in [role, "Players: 1", "Store: ok"] {
            assert!(status.lines().any(|own| own == line), "{line}: {status}");
        }
        assert_eq!(status.matches("\nNode: 127.0.0.1:").count(), 3, "{status}");
        assert!(status.contains("Warning: the database has no synchronous standby"), "{status}");
    }
    let status = second.site.json("status").await;
    assert_eq!(
        (&status["role"], status["nodes"].as_array().unwrap().len()),
        (&"standby".into(), 3)
    );
    assert_eq!(status["ssh_fingerprints"], leader.site.json("status").await["ssh_fingerprints"]);
    assert_eq!(
        [leader.daemon().metric("leader").await, third.daemon().metric("leader").await],
        [1.0, 0.0]
    );

    second.site.order("ban bob --reason spam").await;
    assert_goodbye(bob.lost().await, Code::Banned, "spam");
    second.site.order("ban-address 127.0.3.1").await;
    let (banned, page) = (Ipv4Addr::new(127, 0, 3, 1), "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let is_refused =
        async || answer_to(banned, third.daemon().address, page).await.starts_with("HTTP/1.1 403");
    eventually(is_refused).await;
}
