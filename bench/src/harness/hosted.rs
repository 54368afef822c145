//! A player at a gateway, who types lines and reads whatever comes.

use std::{fmt, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use futures::{SinkExt, StreamExt};
use portside_rules::Bytes32;
use russh::{
    Channel, ChannelMsg, client,
    keys::{Algorithm, PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate},
};
use serde_json::json;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Message, client::IntoClientRequest},
};

use super::client::{Door, dial_from};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gateway {
    /// With a key and a pty.
    Ssh,
    Web,
}

impl fmt::Display for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Ssh { "ssh" } else { "web" })
    }
}

pub(crate) struct Trusting;

impl client::Handler for Trusting {
    type Error = russh::Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> Result<bool, russh::Error> {
        Ok(true)
    }
}

pub(crate) enum HostedPlayer {
    Ssh { channel: Channel<client::Msg>, _session: client::Handle<Trusting> },
    Web(Box<WebSocketStream<TcpStream>>),
}

impl HostedPlayer {
    /// Returns once the player is in the hall.
    pub(crate) async fn enter(door: &Door, gateway: Gateway, name: &str) -> Result<Self> {
        let stream = dial_from(door.source, door.address).await?;
        let mut player = match gateway {
            Gateway::Ssh => {
                let mut session = client::connect_stream(Arc::default(), stream, Trusting).await?;
                let key = Arc::new(PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519)?);
                let key = PrivateKeyWithHashAlg::new(key, None);
                ensure!(
                    session.authenticate_publickey(name, key).await?.success(),
                    "the key was refused"
                );
                let channel = session.channel_open_session().await?;
                channel.request_pty(true, "xterm", 80, 24, 0, 0, &[]).await?;
                channel.request_shell(true).await?;
                Self::Ssh { channel, _session: session }
            }
            Gateway::Web => {
                let mut request = format!("ws://{}/socket", door.address).into_client_request()?;
                request.headers_mut().insert("origin", format!("http://{}", door.address).parse()?);
                let (mut socket, _) = client_async(request, stream).await?;
                let secret = Bytes32::sha256(name);
                let hello = json!({"who": {"known": name}, "secret": secret, "instance": 0, "take_over": true});
                socket.send(Message::text(json!({"hello": hello}).to_string())).await?;
                Self::Web(Box::new(socket))
            }
        };
        player.until("You are in the hall").await?;
        Ok(player)
    }

    pub(crate) async fn send(&mut self, line: &str) -> Result<()> {
        match self {
            Self::Ssh { channel, .. } => channel.data_bytes(format!("{line}\r")).await?,
            Self::Web(socket) => {
                socket.send(Message::text(json!({"line": line}).to_string())).await?
            }
        }
        Ok(())
    }

    /// Reads until `text` has come. It keeps up the heartbeat meanwhile.
    pub(crate) async fn until(&mut self, text: &str) -> Result<()> {
        let mut seen = String::new();
        while !seen.contains(text) {
            seen.drain(..seen.floor_char_boundary(seen.len().saturating_sub(text.len())));
            match self {
                Self::Ssh { channel, .. } => match channel.wait().await {
                    Some(ChannelMsg::Data { data }) => seen += &String::from_utf8_lossy(&data),
                    Some(ChannelMsg::Close) | None => bail!("the server hung up"),
                    Some(_) => {}
                },
                Self::Web(socket) => {
                    seen += socket.next().await.context("the server hung up")??.to_text()?;
                }
            }
        }
        Ok(())
    }

    /// Reads until the connection fails.
    pub(crate) async fn listen(&mut self) -> anyhow::Error {
        // No output holds a NUL.
        self.until("\0").await.err().unwrap_or_else(|| anyhow::anyhow!("the server sent a NUL"))
    }
}
