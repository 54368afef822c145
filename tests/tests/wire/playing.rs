//! Placing, firing, and going on to the next game.

use futures::future::join_all;
use portside_protocol::{
    Code, Event,
    battleships::{self, First, Request, Stage, Terms},
    hall,
};
use portside_rules::battleships::{Abort, Ending, Outcome, Settings, Side, Victory};
use portside_tests::{Client, TestServer, matches};

use crate::support::*;

/// Plays a whole game, and checks that both saw the same one and that it holds together.
async fn play_and_verify(a: &mut Client, b: &mut Client, terms: Terms) {
    matches::pair(a, b, terms).await;
    let ending = matches::play_out(a, b).await;
    assert!(matches!(ending, Ending::Won { by: Victory::FleetSunk, .. }));
    let record = a.game().record().unwrap();
    assert_eq!(record.verify(), Ok(()));
    assert_eq!(b.game().record(), Some(record));
}

#[tokio::test]
async fn every_preset_is_played_to_its_end_in_both_encodings() {
    let server = TestServer::start().await;
    for preset in Settings::PRESETS {
        for encoding in ENCODINGS {
            let mut alice = Client::connect(server.address(), "alice", encoding).await;
            let mut bob = server.client("bob").await;
            play_and_verify(&mut alice, &mut bob, matches::preset(preset)).await;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_matches_are_played_at_once() {
    let server = &TestServer::start().await;
    let pair = |n: usize| async move {
        let host = Client::connect(server.address(), &format!("host-{n}"), ENCODINGS[n % 2]).await;
        (host, server.client(&format!("guest-{n}")).await, Settings::PRESETS[n % 3])
    };
    let mut pairs = join_all((0..200).map(pair)).await;
    join_all(pairs.iter_mut().map(|(a, b, preset)| play_and_verify(a, b, matches::preset(preset))))
        .await;
    for (host, ..) in &mut pairs {
        let stats = stats(host).await;
        assert_eq!(stats.wins + stats.losses, 1);
    }
}

#[tokio::test]
async fn a_ship_may_end_on_the_edge_but_not_past_it() {
    let server = TestServer::start().await;
    let [mut alice, _bob] = seated(&server, Terms::default()).await;
    for off_board in ["A7-A11", "G1-K1"] {
        assert_eq!(alice.refused(place(off_board)).await, Code::Illegal);
    }
    alice.must(place("A6-A10")).await;
    assert_eq!(alice.refused(place("A6-D6")).await, Code::Illegal, "it overlaps");
    assert_eq!(alice.refused(Request::Ready).await, Code::Illegal, "four are unplaced");

    let ships = |alice: &Client| -> Vec<_> {
        let seat = alice.game().you.as_ref().unwrap();
        seat.ships.iter().flatten().map(ToString::to_string).collect()
    };
    alice.must(request!("battleships": {"place": {"ship": 0, "at": "F10-J10"}})).await;
    assert_eq!(ships(&alice), ["F10-J10"]);
    alice.must(Request::Random).await;
    assert_eq!((ships(&alice).len(), &*ships(&alice)[0]), (5, "F10-J10"));
    alice.must(Request::Clear).await;
    assert!(ships(&alice).is_empty());
}

#[tokio::test]
async fn a_bad_shot_costs_nothing() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    fire(&mut alice, "A1").await;
    assert_eq!(alice.refused(shot(alice.game(), "A2")).await, Code::OutOfTurn);
    fire(&mut bob, "E5").await;
    alice.catch_up().await;
    let before = alice.game().clone();
    for squares in ["A1", "A6", "F1", "A2 A3", ""] {
        assert_eq!(alice.refused(shot(&before, squares)).await, Code::Illegal, "{squares}");
    }
    let early = request!("battleships": {"fire": {"number": 4, "squares": ["A2"]}});
    assert_eq!(alice.refused(early).await, Code::Stale);
    assert_eq!(*alice.game(), before);

    fire(&mut alice, "A2").await;
    let outcome = alice.game().turns[2].shots[0].outcome;
    assert_eq!(outcome, Outcome::Hit, "two hits do not sink a ship of three");
}

#[tokio::test]
async fn a_salvo_is_refused_whole_and_shrinks_with_the_fleet() {
    let server = TestServer::start().await;
    let settings = Settings { salvo: true, ..host_first().rules.settings().clone() };
    let terms = Terms { first: First::Me, ..matches::terms(settings) };
    let [mut alice, mut bob] = in_battle(&server, terms).await;
    for squares in ["C1 C1", "C1", "C1 C2 C3", "C1 F1"] {
        assert_eq!(alice.refused(shot(alice.game(), squares)).await, Code::Illegal, "{squares}");
    }
    fire(&mut alice, "C1 C2").await;
    bob.catch_up().await;
    let outcomes: Vec<_> = bob.game().turns[0].shots.iter().map(|shot| shot.outcome).collect();
    assert!(matches!(outcomes[..], [Outcome::Hit, Outcome::Sunk(ship)] if ship.index() == 1));
    assert_eq!(bob.game().must_fire().unwrap().shots, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_simultaneous_readies_start_one_battle_each() {
    let server = &TestServer::with(|config| config.requests_per_second = 100_000).await;
    let race = |n| async move {
        let [mut a, mut b] = server.clients([&format!("a-{n}"), &format!("b-{n}")]).await;
        matches::pair(&mut a, &mut b, matches::tiny()).await;
        for _ in 0..50 {
            tokio::join!(a.must(Request::Random), b.must(Request::Random));
            tokio::join!(a.must(Request::Ready), b.must(Request::Ready));
            agree(&mut a, &mut b, Request::Reset).await;
            for player in [&mut a, &mut b] {
                let mut starts = player.news().await;
                starts.retain(|event| {
                    matches!(event, Event::Battleships(battleships::Event::Started { .. }))
                });
                assert_eq!(starts.len(), 1);
            }
        }
    };
    join_all((0..20).map(race)).await;
}

#[tokio::test]
async fn a_reset_needs_both_and_reveals_the_fleets() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    fire(&mut alice, "A1").await;
    alice.must(Request::Reset).await;
    alice.must(Request::Reset).await;
    bob.expect(battleships::Event::Offered { side: Side::A }).await;
    assert!(bob.game().must_fire().is_some());

    bob.must(Request::Reset).await;
    bob.event(|event| matches!(event, Event::Battleships(battleships::Event::Revealed { .. })))
        .await;
    bob.expect(battleships::Event::Ended { ending: Ending::Aborted(Abort::Reset) }).await;
    assert_eq!((bob.game().game.number, bob.game().first), (2, Side::B));
    assert_eq!(stats(&mut alice).await.losses, 0);
}

#[tokio::test]
async fn an_offer_to_reset_lapses_with_the_next_shot_of_its_maker() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    alice.must(Request::Reset).await;
    fire(&mut alice, "A1").await;
    bob.must(Request::Reset).await;
    assert_eq!((bob.game().game.number, bob.game().offered), (1, [false, true]));
}

#[tokio::test]
async fn rematches_alternate_the_first_shot_and_keep_the_score_and_move_number() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = seated(&server, host_first()).await;
    let (mut tally, mut moves, mut salts) = ([0, 0], 0, Vec::new());
    for first in [Side::A, Side::B, Side::A] {
        matches::start_battle(&mut alice, &mut bob).await;
        let due = take!(alice.game().stage, Stage::Battle(due) => due);
        assert_eq!((due.side, due.number), (first, moves + 1));
        tally[matches::play_out(&mut alice, &mut bob).await.winner().unwrap()] += 1;
        moves += alice.game().turns.len() as u32;
        salts.extend(alice.game().record().unwrap().fleets.unwrap().map(|fleet| fleet.salt));

        let names = [&bob, &alice].map(|player| player.welcome.you.name.clone());
        let score = portside_protocol::battleships::Score { names, wins: [tally[1], tally[0]] };
        bob.expect(battleships::Event::Scored { score, rating: None }).await;
        agree(&mut alice, &mut bob, Request::Rematch).await;
    }
    assert_eq!(salts.iter().collect::<std::collections::HashSet<_>>().len(), 6);
}

#[tokio::test]
async fn resigning_loses_and_leaving_ends_the_series() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = in_battle(&server, host_first()).await;
    assert!(bob.ask(hall::Request::Leave).await.unwrap_err().message.contains("resign"));
    bob.must(Request::Resign).await;
    wins(&mut alice, Victory::Resignation).await;
    let record = alice.game().record().unwrap();
    assert!(record.fleets.is_some() && record.verify().is_ok());

    bob.must(hall::Request::Leave).await;
    assert_eq!(waiting(&mut bob).await, None);
    alice.expect(battleships::Event::Left { side: Side::B }).await;
    assert_eq!(alice.refused(Request::Rematch).await, Code::WrongPlace);
}
