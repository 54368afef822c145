//! A match in the Colyseus room of `colyseus/relay.mjs`.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use futures::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use super::Table;
use crate::harness::{Http, Process, Rig, Role, dial, run_all};

// Each Colyseus message starts with one of these.
const JOIN_ROOM: u8 = 10;
const ROOM_DATA_BYTES: u8 = 17;
/// With a WebSocket's six bytes of header, as long as the floor's move.
const MOVE: &[u8] = &[ROOM_DATA_BYTES, 0, 0, 0, 0, 0, 0];

/// Where to find Colyseus.
#[derive(Debug, clap::Args)]
pub(crate) struct Peer {
    /// Node.js 22 or later, for Colyseus
    #[arg(long, value_name = "PATH", default_value = "node")]
    node: PathBuf,
}

impl Peer {
    const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/colyseus");

    /// Fails with what is missing.
    pub(crate) fn check(&self) -> Result<()> {
        let is_installed = Path::new(Self::FOLDER).join("node_modules").exists();
        ensure!(is_installed, "run `npm install` in {}", Self::FOLDER);
        let said = Command::new(&self.node).arg("--version").output().map(|output| output.stdout);
        let version = String::from_utf8(said.unwrap_or_default())?;
        let major = version.trim_start_matches('v').split('.').next().map(str::parse::<u32>);
        ensure!(matches!(major, Some(Ok(22..))), "it needs Node.js 22 or later; give --node");
        Ok(())
    }
}

/// What the matchmaker answers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reservation {
    process_id: String,
    room_id: String,
    session_id: String,
}

async fn reserve(address: SocketAddr, path: &str) -> Result<Reservation> {
    let answer = Http::to(address).post_json(&format!("/matchmake/{path}"), json!({})).await?;
    serde_json::from_str(&answer).with_context(|| format!("Colyseus gave no seat: {answer}"))
}

struct Player(WebSocketStream<TcpStream>);

impl Player {
    async fn join(address: SocketAddr, seat: &Reservation) -> Result<Self> {
        let Reservation { process_id, room_id, session_id } = seat;
        let url = format!("ws://{address}/{process_id}/{room_id}?sessionId={session_id}");
        // The default of 128 KiB is cleared before every read, which would slow the generator.
        let config = WebSocketConfig::default().read_buffer_size(256);
        let (socket, _) = client_async_with_config(url, dial(address).await?, Some(config)).await?;
        let mut player = Self(socket);
        player.expect(JOIN_ROOM).await?;
        player.send(&[JOIN_ROOM]).await?;
        Ok(player)
    }

    async fn send(&mut self, message: &'static [u8]) -> Result<()> {
        Ok(self.0.send(Message::binary(message)).await?)
    }

    async fn expect(&mut self, code: u8) -> Result<()> {
        loop {
            match self.0.next().await.context("Colyseus hung up")?? {
                Message::Binary(message) if message.first() == Some(&code) => return Ok(()),
                Message::Ping(_) => {}
                other => bail!("Colyseus sent {other:?}"),
            }
        }
    }
}

/// The player to move comes first.
pub(crate) struct ColyseusTable([Player; 2]);

impl ColyseusTable {
    /// Starts Colyseus, with `count` matches on it.
    pub(crate) async fn open(rig: &Rig, peer: &Peer, count: usize) -> Result<(Process, Vec<Self>)> {
        const ROOMS_AT_ONCE: usize = 50;
        let mut command = rig.command(Role::Other, &peer.node);
        command.arg(Path::new(Peer::FOLDER).join("relay.mjs")).env("NODE_ENV", "production");
        let (node, address) = Process::listening(&mut command).await?;
        Ok((node, run_all(ROOMS_AT_ONCE, (0..count).map(|_| Self::seat(address))).await?))
    }

    async fn seat(address: SocketAddr) -> Result<Self> {
        let host = reserve(address, "create/relay").await?;
        let guest = reserve(address, &format!("joinById/{}", host.room_id)).await?;
        Ok(Self([Player::join(address, &host).await?, Player::join(address, &guest).await?]))
    }
}

impl Table for ColyseusTable {
    /// Enough for Node's compiler to have done its best.
    const WARM_UP_MOVES: u32 = 200;

    async fn play(&mut self) -> Result<()> {
        let [mover, opponent] = &mut self.0;
        mover.send(MOVE).await?;
        mover.expect(ROOM_DATA_BYTES).await?;
        opponent.expect(ROOM_DATA_BYTES).await?;
        self.0.reverse();
        Ok(())
    }
}
