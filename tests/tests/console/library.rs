//! The example of a bot written in Rust, on the client's public library alone.

use portside_protocol::{battleships::View, hall};
use portside_tests::{PATIENCE, TestServer, matches};
use tokio::{process::Command, time::timeout};

#[tokio::test]
async fn the_rust_bot_plays_two_games_across_a_restart() {
    let (mut server, home) = (TestServer::start().await, tempfile::tempdir().unwrap());
    let mut bot = Command::new(env!("CARGO_BIN_EXE_example-bot"));
    bot.args([&server.address().to_string(), "2"]).env("PORTSIDE_HOME", home.path());
    let opponent = async {
        let (mut alice, mut expected) = (server.client("alice").await, String::new());
        for number in 1..=2 {
            alice.must(hall::Request::Play { terms: Default::default() }).await;
            alice.until_view(View::must_place).await;
            if number == 1 {
                for _ in 0..3 {
                    matches::try_move(&mut alice).await.unwrap();
                }
                server.restart().await;
                alice = server.client("alice").await;
            }
            let has_won =
                matches::try_play_out(&mut alice).await.unwrap().winner() == alice.game().side();
            expected += &format!("Game {number}: {}.\n", if has_won { "lost" } else { "won" });
        }
        expected
    };
    let (output, expected) =
        tokio::join!(timeout(PATIENCE, bot.kill_on_drop(true).output()), opponent);
    let output = output.unwrap().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}
