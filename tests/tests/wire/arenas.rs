//! The shared combat sandbox.

use futures::future::join_all;
use portside_protocol::{
    Code, Encoding, Event, Reply,
    combat::{self, ArenaEvent, ArenaView, Request},
    hall,
};
use portside_rules::{
    combat::{Action, Kind, Order, Profile, Roster},
    text::Name,
};
use portside_tests::{Client, TestServer, parsed};
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::support::*;

fn enter(name: &str) -> hall::Request {
    hall::Request::Arena { name: Some(parsed(name)) }
}

/// Spawns the rows of a roster file.
pub(crate) fn spawn(roster: &str) -> Request {
    let profile = |row: &str| {
        let [kind, name, strength] = row.split(',').collect::<Vec<_>>().try_into().unwrap();
        let strength = parsed::<u32>(strength).try_into().unwrap();
        Profile { kind: parsed(kind), name: parsed(name), strength }
    };
    Request::Spawn { characters: roster.lines().map(profile).collect() }
}

/// Orders the rows of a script file.
pub(crate) fn act(script: &str) -> Request {
    let order = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        let action = Action::from_words(cells[1]).unwrap().try_map(|()| cells[2].parse()).unwrap();
        Order { actor: parsed(cells[0]), action }
    };
    Request::Act { orders: script.lines().map(order).collect() }
}

async fn transcript(client: &mut Client) -> Vec<String> {
    let line = |event| match event {
        Event::Arena(ArenaEvent::Acted(line)) => Some(line.to_string()),
        _ => None,
    };
    client.news().await.into_iter().filter_map(line).collect()
}

async fn status(client: &mut Client) -> ArenaView {
    take!(client.must(Request::Status).await, Reply::Combat(combat::Reply::Status(view)) => *view)
}

async fn gather<const N: usize>(server: &TestServer, names: [&str; N]) -> [Client; N] {
    let mut clients = server.clients(names).await;
    for client in &mut clients {
        client.must(enter("The Pit")).await;
    }
    clients
}

#[tokio::test]
async fn both_samples_read_line_for_line_for_every_client() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    let mut carol = Client::connect(server.address(), "carol", Encoding::Json).await;
    for sample in ["step1", "step2"] {
        let read = |file| {
            let root = env!("CARGO_MANIFEST_DIR");
            std::fs::read_to_string(format!("{root}/../examples/combat/{sample}/{file}")).unwrap()
        };
        for client in [&mut alice, &mut bob, &mut carol] {
            client.must(enter(sample)).await;
        }
        alice.must(spawn(&read("characterInfo.txt"))).await;
        alice.must(act(&read("characterActions.txt"))).await;
        for client in [&mut alice, &mut bob, &mut carol] {
            assert_eq!(transcript(client).await, read("expected.txt").lines().collect::<Vec<_>>());
        }
    }
}

#[tokio::test]
async fn a_request_with_one_bad_part_does_nothing() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = gather(&server, ["alice", "bob"]).await;
    alice.must(spawn("Wizard,Harry Potter,20")).await;
    bob.must(spawn("Alien,Khan,30")).await;
    let before = status(&mut bob).await;
    for (request, code) in [
        (spawn("Basic,Sue,1\nBasic,harry  POTTER,1"), Code::Duplicate),
        (spawn("Basic,Sue,1\nBasic,Sue,1"), Code::Duplicate),
        (act("Khan,speak\nHarry Potter,attack,Khan"), Code::NotYours),
        (act("Khan,speak\nKhan,attack,Nobody"), Code::NotFound),
        (act(&"Khan,speak\n".repeat(201)), Code::Limit),
    ] {
        assert_eq!(bob.refused(request).await, code);
    }
    assert_eq!(status(&mut bob).await, before);
    bob.must(act("khan,attack,harry potter\nHarry Potter,display health")).await;
    let lines = ["Khan attacks Harry Potter", "Harry Potter's health level is 70"];
    assert_eq!(transcript(&mut alice).await, lines);
}

#[tokio::test]
async fn a_late_arrival_and_a_restart_find_the_arena_as_it_stood() {
    let mut server = TestServer::start().await;
    let [mut alice] = gather(&server, ["alice"]).await;
    alice.must(spawn("Warrior,Hercules,3\nBasic,Tom,1")).await;
    alice.must(act(&"Hercules,attack,Tom\nTom,display health\n".repeat(15))).await;
    let (lines, before) = (transcript(&mut alice).await, status(&mut alice).await);
    assert!(before.recent.iter().map(ToString::to_string).eq(lines[10..].iter().cloned()));

    server.restart().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    bob.must(enter("the pit")).await;
    let snapshot = Event::from(ArenaEvent::Snapshot(Box::new(before)));
    assert_eq!([alice.snapshot(), bob.snapshot()], [&snapshot; 2]);
    assert_eq!(bob.refused(act("Tom,speak")).await, Code::NotYours);

    alice.must(Request::Reset).await;
    bob.expect(ArenaEvent::Cleared { clearings: 1 }).await;
    assert_eq!(status(&mut bob).await.fighters, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_killing_blows_at_once_make_one_death_as_the_target_leaves() {
    let server = TestServer::start().await;
    let [mut alice, mut bob, mut carol] = gather(&server, ["alice", "bob", "carol"]).await;
    for round in 0..20 {
        let [ann, ben, cat] = ["Ann", "Ben", "Cat"].map(|name| format!("{name} {round}"));
        carol.must(enter("The Pit")).await;
        for (owner, name) in [(&mut alice, &ann), (&mut bob, &ben), (&mut carol, &cat)] {
            owner.must(spawn(&format!("Basic,{name},100"))).await;
        }
        tokio::join!(
            alice.must(act(&format!("{ann},attack,{cat}\n{ann},attack,{ben}"))),
            bob.must(act(&format!("{ben},attack,{cat}\n{ben},attack,{ann}"))),
            carol.must(hall::Request::Leave),
        );
        let fighters = status(&mut alice).await.fighters;
        let health: Vec<_> = fighters[3 * round..].iter().map(|fighter| fighter.health).collect();
        assert!(matches!(health[..], [100, 0, 0] | [0, 100, 0]), "the dead struck: {health:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn whatever_a_crowd_does_all_see_one_order_and_the_script_replays_it() {
    const NAMES: [&str; 4] = ["alice", "bob", "carol", "dave"];
    let server = TestServer::start().await;
    let mut crowd = gather(&server, NAMES).await;
    for (client, kind) in crowd.iter_mut().zip(Kind::ALL) {
        client.must(spawn(&format!("{kind},{},4", client.name()))).await;
    }
    join_all(crowd.iter_mut().zip(0..).map(|(client, seed)| async move {
        let mut rng = StdRng::seed_from_u64(seed);
        for _ in 0..75 {
            let attack = format!("attack,{}", NAMES.choose(&mut rng).unwrap());
            let actions = [&attack, "speak", "health", "find weapon", "find potion", "use potion"];
            let action = actions.choose(&mut rng).unwrap();
            client.must(act(&format!("{},{action}", client.name()))).await;
        }
    }))
    .await;

    let mut roster = Roster::<Name>::default();
    for fighter in status(&mut crowd[0]).await.fighters {
        roster.add(fighter.profile).unwrap();
    }
    let mut replayed = Vec::new();
    for from in [0, 200] {
        let page = crowd[0].must(Request::Script { from }).await;
        for order in take!(page, Reply::Combat(combat::Reply::Script { orders, .. }) => orders) {
            let line = roster.perform(order.map(|name| roster.find(name.as_str()).unwrap()));
            replayed.push(line.map(|&id| roster.name(id).clone()).to_string());
        }
    }
    assert_eq!(replayed.len(), 300);
    for client in &mut crowd {
        assert_eq!(transcript(client).await, replayed);
    }
}

#[tokio::test]
async fn the_public_arena_clears_itself_when_it_is_full() {
    let server = TestServer::start().await;
    let mut last = None;
    for n in 0..9 {
        let mut client = server.client(&format!("player-{n}")).await;
        client.must(hall::Request::Arena { name: None }).await;
        let roster: String = (0..50).map(|i| format!("Basic,Extra {n} {i},1\n")).collect();
        client.must(spawn(&roster)).await;
        assert_eq!(client.refused(spawn("Basic,One too many,1")).await, Code::Limit);
        last = Some(status(&mut client).await);
    }
    assert_eq!(last.map(|arena| (arena.clearings, arena.fighters.len())), Some((1, 50)));
}

#[tokio::test]
async fn one_player_may_make_twenty_arenas() {
    let server = TestServer::start().await;
    let mut alice = server.client("alice").await;
    for n in 0..20 {
        alice.must(enter(&format!("Pit {n}"))).await;
    }
    assert_eq!(alice.refused(enter("One more")).await, Code::Limit);
    let reply = alice.must(hall::Request::Arenas).await;
    let arenas = take!(reply, Reply::Hall(hall::Reply::Arenas(arenas)) => arenas.items);
    assert_eq!((arenas.len(), &arenas[0].name), (21, &None), "the public one comes first");
    assert_eq!(arenas.iter().map(|arena| arena.present).sum::<u32>(), 1);
}

#[tokio::test]
async fn no_character_can_pass_for_the_server() {
    let server = TestServer::start().await;
    let mut alice = server.client("alice").await;
    alice.must(enter("Pit")).await;
    for name in ["Your turn", "Verified", "bob is away"] {
        let refusal = alice.try_ask(spawn(&format!("Basic,{name},1"))).await.unwrap().unwrap_err();
        assert_eq!(refusal.code, Code::Illegal, "{name}");
    }
}
