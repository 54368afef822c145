//! Scores, ratings, the leaderboard and history.

use portside_protocol::{
    Code, Event, Reply,
    battleships::{self, RatingChange, Request},
    hall::{self, PastGame, Query},
};
use portside_tests::{Client, TestServer, matches, parsed};

use crate::support::*;

async fn ask(client: &mut Client, query: Query) -> hall::Reply {
    take!(client.must(query).await, Reply::Hall(reply) => reply)
}

async fn history(client: &mut Client, before: Option<u64>) -> Vec<PastGame> {
    take!(ask(client, Query::History { before }).await, hall::Reply::History(games) => games)
}

async fn top(client: &mut Client) -> Vec<(String, i32)> {
    let top = take!(ask(client, Query::Top).await, hall::Reply::Top(top) => top);
    top.iter().map(|stats| (stats.who.name.to_string(), stats.rating)).collect()
}

#[tokio::test]
async fn a_public_game_moves_both_ratings_for_good() {
    let mut server = TestServer::start().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    matches::pair_in_public(&mut alice, &mut bob, matches::preset("classic")).await;
    matches::start_battle(&mut alice, &mut bob).await;
    tokio::try_join!(matches::try_move(&mut alice), matches::try_move(&mut bob)).unwrap();
    bob.must(Request::Resign).await;

    // Glicko-2 moves two newcomers, at 1500 with a deviation of 350, by 162 points.
    let score =
        portside_protocol::battleships::Score { names: ["alice", "bob"].map(parsed), wins: [1, 0] };
    let rating = Some(RatingChange { rating: 1662, change: 162 });
    alice.expect(battleships::Event::Scored { score, rating }).await;

    server.restart().await;
    let mut bob = server.client("bob").await;
    assert_eq!(top(&mut bob).await, [], "one game leaves a rating provisional");
    let stats = stats(&mut bob).await;
    assert_eq!((stats.wins, stats.losses, stats.rating, stats.deviation), (0, 1, 1338, 290));
    let [game] = history(&mut bob, None).await.try_into().unwrap();
    assert_eq!((game.opponent.name.as_str(), game.rating_change), ("alice", Some(-162)));
}

#[tokio::test]
async fn the_score_between_two_players_spans_their_matches() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = seated(&server, host_first()).await;
    bob.must(Request::Resign).await;
    matches::pair(&mut bob, &mut alice, host_first()).await;
    bob.must(Request::Resign).await;

    let score =
        portside_protocol::battleships::Score { names: ["bob", "alice"].map(parsed), wins: [0, 2] };
    let scored = battleships::Event::Scored { score: score.clone(), rating: None };
    assert_eq!(bob.events.last(), Some(&Event::from(scored)));
    let asked = ask(&mut bob, Query::Score { name: parsed("ALICE") }).await;
    assert_eq!(asked, hall::Reply::Score(score));
    assert_eq!(top(&mut bob).await, [], "private games are not rated");
    assert_eq!(bob.refused(Query::Stats { name: Some(parsed("nobody")) }).await, Code::NotFound);
}

#[tokio::test]
async fn history_comes_in_pages_newest_first() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = seated(&server, host_first()).await;
    for _ in 0..25 {
        alice.must(Request::Resign).await;
        agree(&mut alice, &mut bob, Request::Rematch).await;
    }
    let mut games = history(&mut alice, None).await;
    assert_eq!(games.len(), 20);
    games.extend(history(&mut alice, Some(games[19].serial)).await);
    assert!(games.iter().map(|past| past.game.number).eq((1..=25).rev()));
}

#[tokio::test]
async fn the_stored_record_is_the_game_that_was_seen_and_only_its_players_get_it() {
    let server = TestServer::start().await;
    let [mut alice, mut bob] = seated(&server, host_first()).await;
    let game = Some(alice.game().game);
    matches::start_battle(&mut alice, &mut bob).await;
    assert_eq!(bob.refused(Query::Record { game }).await, Code::NotFound, "it is not over");
    matches::play_out(&mut alice, &mut bob).await;

    let (you, record) = (bob.game().side().unwrap(), Box::new(bob.game().record().unwrap()));
    let stored = ask(&mut bob, Query::Record { game: None }).await;
    assert_eq!(stored, hall::Reply::Record { you, record });
    assert_eq!(server.client("carol").await.refused(Query::Record { game }).await, Code::NotFound);
}
