//! Short ways to say what many topics need.

use std::num::NonZeroU16;

use portside_protocol::{
    Encoding, Event, Reply, Request, RoomEvent,
    battleships::{self, Clock, First, Stage, Terms, View},
    hall::{self, Query, Stats, Waiting},
};
use portside_rules::battleships::{Ending, Square, Victory};
use portside_tests::{Client, TestServer, matches, parsed};

pub(crate) const ENCODINGS: [Encoding; 2] = [Encoding::Bincode, Encoding::Json];

/// A request, written as a JSON client would write it.
macro_rules! request {
    ($($json:tt)+) => {
        serde_json::from_value::<portside_protocol::Request>(serde_json::json!({ $($json)+ }))
            .unwrap()
    };
}
pub(crate) use request;

/// The inside of a value that must have this shape.
macro_rules! take {
    ($value:expr, $shape:pat => $inside:expr) => {
        match $value {
            $shape => $inside,
            other => panic!("expected {}, not {other:?}", stringify!($shape)),
        }
    };
}
pub(crate) use take;

/// A small game in which the host fires first.
pub(crate) fn host_first() -> Terms {
    Terms { first: First::Me, ..matches::tiny() }
}

pub(crate) fn timed(seconds: u16) -> Terms {
    Terms { clock: NonZeroU16::new(seconds).map(Clock::Seconds), ..host_first() }
}

/// Alice as the host and Bob as her guest, with nothing placed.
pub(crate) async fn seated(server: &TestServer, terms: Terms) -> [Client; 2] {
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    matches::pair(&mut alice, &mut bob, terms).await;
    [alice, bob]
}

/// The same two in a small game, both with ships on A1-A3 and C1-C2.
pub(crate) async fn in_battle(server: &TestServer, terms: Terms) -> [Client; 2] {
    let [mut alice, mut bob] = seated(server, terms).await;
    launch(&mut alice, &["A1-A3", "C1-C2"]).await;
    launch(&mut bob, &["A1-A3", "C1-C2"]).await;
    alice.until_view(|view| matches!(view.stage, Stage::Battle(_))).await;
    [alice, bob]
}

pub(crate) fn place(at: &str) -> battleships::Request {
    battleships::Request::Place { ship: None, at: parsed(at) }
}

pub(crate) async fn launch(player: &mut Client, ships: &[&str]) {
    for at in ships {
        player.must(place(at)).await;
    }
    player.must(battleships::Request::Ready).await;
}

/// A shot with the move number that is due, whoever is to move.
pub(crate) fn shot(view: &View, squares: &str) -> battleships::Request {
    let number = take!(view.stage, Stage::Battle(due) => due.number);
    battleships::Request::Fire { number, squares: Square::parse_list(squares).unwrap() }
}

/// Waits for the player's turn, and fires.
pub(crate) async fn fire(player: &mut Client, squares: &str) {
    player.until_view(|view| view.must_fire().is_some()).await;
    player.must(shot(player.game(), squares)).await;
}

/// Waits for the game to end, which must be with this player's win.
pub(crate) async fn wins(player: &mut Client, by: Victory) {
    player.until_view(|view| view.ending().is_some()).await;
    let view = player.game();
    assert_eq!(view.ending(), Some(Ending::Won { winner: view.side().unwrap(), by }));
}

/// Both ask for a reset or a rematch, and wait for the new game.
pub(crate) async fn agree(a: &mut Client, b: &mut Client, request: battleships::Request) {
    let next = a.game().game.number + 1;
    a.must(request.clone()).await;
    b.must(request).await;
    a.until_view(|view| view.game.number == next).await;
}

/// What a player, who must be in the hall, is waiting for.
pub(crate) async fn waiting(player: &mut Client) -> Option<Waiting> {
    player.catch_up().await;
    take!(player.snapshot(), Event::Hall(hall::Event::Snapshot { waiting }) => waiting.clone())
}

pub(crate) async fn stats(player: &mut Client) -> Stats {
    let reply = player.must(Query::Stats { name: None }).await;
    take!(reply, Reply::Hall(hall::Reply::Stats(stats)) => stats)
}

pub(crate) fn say(text: &str) -> Request {
    Request::Say(parsed(text))
}

pub(crate) fn watch(name: &str) -> hall::Request {
    hall::Request::Watch { name: parsed(name) }
}

pub(crate) const ACCEPT: hall::Request = hall::Request::Accept { name: None };

/// Lets a spectator into a private match.
pub(crate) async fn admit(spectator: &mut Client, players: [&mut Client; 2]) {
    spectator.must(watch(&players[0].name())).await;
    for player in players {
        player.must(ACCEPT).await;
    }
    spectator.until_view(|view| view.you.is_none()).await;
}

/// Drops a player's connection, and waits until the other has been told.
pub(crate) async fn drop_out(player: Client, witness: &mut Client) {
    let name = player.welcome.you.name.clone();
    drop(player);
    witness.expect(RoomEvent::Away { name, for_seconds: 0 }).await;
}
