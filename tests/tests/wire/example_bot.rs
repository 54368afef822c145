//! `examples/bot.py`, over TLS, against a bincode client.

use std::{fs, net::SocketAddr, path::Path, process::Output};

use portside_protocol::{
    battleships::{Request, Terms, View},
    hall,
};
use portside_rules::Bytes32;
use portside_tests::{PATIENCE, TestServer, matches};
use tokio::{process::Command, time::timeout};

async fn run_bot(server: SocketAddr, home: &Path, args: &[&str]) -> Output {
    let mut command = Command::new("python3");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/bot.py"));
    command.arg(server.to_string()).args(args).env("PORTSIDE_HOME", home);
    let output = timeout(PATIENCE, command.kill_on_drop(true).output()).await;
    output.expect("the bot is stuck").expect("this test needs python3")
}

/// The bot's lines, once it has exited with success.
async fn bot_says(server: SocketAddr, home: &Path, args: &[&str]) -> String {
    let Output { status, stdout, stderr } = run_bot(server, home, args).await;
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn result_for_the_bot(view: &View) -> &'static str {
    if view.ending().unwrap().winner() == view.side() { "lost" } else { "won" }
}

#[tokio::test]
async fn it_plays_a_series_by_invite_within_a_tight_rate_limit() {
    // One burst is 25 requests, which is less than two games take.
    let server = TestServer::with(|config| config.requests_per_second = 5).await;
    let (home, mut alice) = (tempfile::tempdir().unwrap(), server.client("alice").await);
    let code = matches::invite(&mut alice, matches::tiny()).await.to_string();
    let args = [&code, "--games", "3"];
    let series = async {
        let mut expected = String::new();
        for number in 1..=3 {
            alice.until_view(|view| view.game.number == number).await;
            matches::try_play_out(&mut alice).await.unwrap();
            expected += &format!("Game {number}: {}.\n", result_for_the_bot(alice.game()));
            if number < 3 {
                alice.must(Request::Rematch).await;
            }
        }
        expected
    };
    let (said, expected) = tokio::join!(bot_says(server.address(), home.path(), &args), series);
    assert_eq!(said, expected);
}

#[tokio::test]
async fn it_queues_as_a_bot_answers_pings_and_finishes_a_classic_game() {
    let server = TestServer::with(|config| config.silence_seconds = 3).await;
    let (home, mut alice) = (tempfile::tempdir().unwrap(), server.client("alice").await);
    let game = async {
        alice.must(hall::Request::Play { terms: Terms::default() }).await;
        alice.until_view(View::must_place).await;
        // Her fourth ping comes after the bot would have been dropped for its silence.
        let pings = |bytes: &[u8]| bytes.windows(5).filter(|at| *at == [0, 0, 0, 1, 2]).count();
        let start = alice.wire.received.len();
        alice.try_until(|alice| pings(&alice.wire.received[start..]) >= 4).await.unwrap();
        matches::try_play_out(&mut alice).await.unwrap();
    };
    let (said, ()) =
        tokio::join!(bot_says(server.address(), home.path(), &["--name", "robo"]), game);
    let view = alice.game();
    assert_eq!(said, format!("Game 1: {}.\n", result_for_the_bot(view)));
    assert_eq!(view.players[view.side().unwrap().other()].to_string(), "robo (bot)");
    assert_eq!((view.rated, view.record().unwrap().verify()), (false, Ok(())));
}

#[tokio::test]
async fn it_keeps_its_name_and_has_another_secret_for_each_server() {
    let (home, mut hashes) = (tempfile::tempdir().unwrap(), Vec::new());
    for _ in 0..2 {
        let mut server = TestServer::start().await;
        bot_says(server.address(), home.path(), &["--games", "0"]).await;
        server.restart().await;
        let refused = run_bot(server.address(), home.path(), &["AAAAAA"]).await;
        assert_eq!(refused.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&refused.stderr).starts_with("Error: no invite"));

        server.stop().await;
        let db = rusqlite::Connection::open(server.data_dir().join("portside.db")).unwrap();
        let sql = "SELECT hash FROM credentials JOIN players ON players.id = player WHERE name = 'python-bot'";
        hashes.push(Bytes32::from(db.query_row(sql, [], |row| row.get::<_, [u8; 32]>(0)).unwrap()));
    }
    assert_ne!(hashes[0], hashes[1]);
}

#[tokio::test]
async fn it_finishes_its_game_across_a_restart_with_a_renewed_certificate() {
    let (home, key) = (tempfile::tempdir().unwrap(), rcgen::KeyPair::generate().unwrap());
    let files = ["cert.pem", "key.pem"].map(|name| home.path().join(name));
    let issue = |key: &rcgen::KeyPair, name: &str| {
        let certificate =
            rcgen::CertificateParams::new([name.to_owned()]).unwrap().self_signed(key);
        fs::write(&files[0], certificate.unwrap().pem()).unwrap();
        fs::write(&files[1], key.serialize_pem()).unwrap();
    };
    issue(&key, "first");
    let mut server =
        TestServer::with(|config| [config.tls_cert, config.tls_key] = files.clone().map(Some))
            .await;
    let (address, mut alice) = (server.address(), server.client("alice").await);
    let code = matches::invite(&mut alice, Terms::default()).await.to_string();
    let game = async {
        for _ in 0..3 {
            matches::try_move(&mut alice).await.unwrap();
        }
        issue(&key, "renewed");
        server.restart().await;
        alice = server.client("alice").await;
        matches::try_play_out(&mut alice).await.unwrap();
    };
    let args = [code.as_str()];
    let (said, ()) = tokio::join!(bot_says(address, home.path(), &args), game);
    assert_eq!(said, format!("Game 1: {}.\n", result_for_the_bot(alice.game())));

    issue(&rcgen::KeyPair::generate().unwrap(), "another key");
    server.restart().await;
    let refused = run_bot(address, home.path(), &["--games", "0"]).await;
    assert!(String::from_utf8_lossy(&refused.stderr).contains("add --trust"));
    bot_says(address, home.path(), &["--games", "0", "--trust"]).await;
}
