//! The server as a bot author meets it: messages over a real socket.

use portside_tests::{TestServer, matches};

#[tokio::test]
async fn a_match_is_played_to_its_end() {
    let mut server = TestServer::start().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    matches::pair(&mut alice, &mut bob, matches::tiny()).await;
    matches::start_battle(&mut alice, &mut bob).await;
    server.restart().await;
    let [mut alice, mut bob] = server.clients(["alice", "bob"]).await;
    assert!(matches::play_out(&mut alice, &mut bob).await.winner().is_some());
}
