//! What one of a load's connections does.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use anyhow::Result;
use futures::{FutureExt, future::LocalBoxFuture};
use portside_protocol::{
    Encoding, Request,
    battleships::Terms,
    carrier::Carrier,
    hall::{self, InviteCode},
    websocket,
};
use portside_rules::battleships::Level;
use tokio::io::{self, AsyncWriteExt};
use tokio_tungstenite::tungstenite::protocol::frame::{
    Frame,
    coding::{Data, OpCode},
};
use tokio_util::sync::CancellationToken;

use super::{bot_game::BotGame, scenery::ORGANISER};
use crate::{
    harness::{Client, Door, HostedPlayer, Pipeline, Upload},
    workloads::swiss,
};

/// A load that types over SSH: `opening` once, and then `line` whenever `answer` has come.
pub(super) struct Typing {
    pub(super) opening: [&'static str; 3],
    pub(super) line: &'static str,
    pub(super) answer: &'static str,
}

pub(super) enum Role {
    /// Sends `opening`, and then `batch` again and again, each in one write.
    Repeat {
        opening: Vec<Request>,
        batch: Vec<Request>,
    },
    /// Sends `opening`, and then only reads.
    Listen {
        opening: Vec<Request>,
    },
    PlayHardBot(Terms),
    Reconnect,
    Type(Typing),
    SendFragments,
    /// Gets these paths in rotation.
    Fetch(Vec<String>),
    Upload(Upload),
    Organise,
    PlaySwiss(InviteCode),
}

/// What all of a load's connections share.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) started: CancellationToken,
    pub(super) answered: AtomicUsize,
    pub(super) refused: AtomicUsize,
    pub(super) dropped: AtomicUsize,
}

impl Progress {
    fn count(&self, is_refused: bool) {
        self.answered.fetch_add(1, Relaxed);
        self.refused.fetch_add(is_refused.into(), Relaxed);
    }

    /// Waits for the start, unless `listening` ends first.
    async fn start(&self, listening: impl Future<Output = anyhow::Error>) -> Result<()> {
        self.started.run_until_cancelled(listening).await.map_or(Ok(()), Err)
    }
}

/// It waits for the start, and then goes on until its connection fails.
type Acting = LocalBoxFuture<'static, Result<Infallible>>;

impl Role {
    /// Connects, and does what comes before the start.
    pub(super) async fn prepare(
        self,
        door: Door,
        name: String,
        progress: Arc<Progress>,
    ) -> Result<Acting> {
        let enter = async |name: &str, opening: Vec<Request>| {
            let (mut client, _) = door.clone().enter(name.into()).await?;
            for request in opening {
                client.call(request).await?;
            }
            anyhow::Ok(client)
        };
        Ok(match self {
            Self::Repeat { opening, batch } => {
                let client = enter(&name, opening).await?;
                let batch = client.prepare(batch);
                repeat(client, batch, progress).boxed_local()
            }
            Self::Listen { opening } => {
                let mut client = enter(&name, opening).await?;
                async move { Err(client.listen().await) }.boxed_local()
            }
            Self::PlayHardBot(terms) => {
                play_hard_bot(enter(&name, vec![]).await?, terms, progress).boxed_local()
            }
            Self::Reconnect => {
                enter(&name, vec![]).await?;
                reconnect(door, name, progress).boxed_local()
            }
            Self::Type(typing) => {
                let mut player = HostedPlayer::enter(&door, &name).await?;
                for line in typing.opening {
                    player.send(line).await?;
                }
                player.until("The battle begins").await?;
                keep_typing(player, typing, progress).boxed_local()
            }
            Self::SendFragments => {
                let (mut socket, mut hello) = (door.open_websocket().await?, Vec::new());
                Carrier::WebSocket(websocket::Role::Client).encode(
                    Encoding::Json,
                    &door.hello(&name)?,
                    &mut hello,
                );
                socket.write_all(&hello).await?;
                send_fragments(socket, progress).boxed_local()
            }
            Self::Fetch(paths) => fetch(door, paths, progress).boxed_local(),
            Self::Upload(file) => upload(door, name, file, progress).boxed_local(),
            Self::Organise => {
                play_swiss(enter(ORGANISER, vec![]).await?, true, progress).boxed_local()
            }
            Self::PlaySwiss(code) => {
                let client = enter(&name, vec![hall::Request::Join { code }.into()]).await?;
                play_swiss(client, false, progress).boxed_local()
            }
        })
    }
}

async fn repeat(
    mut client: Client,
    batch: Pipeline,
    progress: Arc<Progress>,
) -> Result<Infallible> {
    progress.start(client.listen()).await?;
    loop {
        client.pipeline(&batch, |answer| progress.count(answer.is_err())).await?;
    }
}

async fn play_hard_bot(
    mut client: Client,
    terms: Terms,
    progress: Arc<Progress>,
) -> Result<Infallible> {
    progress.start(client.listen()).await?;
    let mut game = BotGame::start(client, Level::Hard, terms).await?;
    loop {
        game.play().await?;
        progress.count(false);
    }
}

async fn reconnect(door: Door, name: String, progress: Arc<Progress>) -> Result<Infallible> {
    progress.started.cancelled().await;
    loop {
        progress.count(door.clone().enter(name.clone()).await.is_err());
    }
}

async fn keep_typing(
    mut player: HostedPlayer,
    typing: Typing,
    progress: Arc<Progress>,
) -> Result<Infallible> {
    progress.start(player.listen()).await?;
    loop {
        player.send(typing.line).await?;
        player.until(typing.answer).await?;
        progress.count(false);
    }
}

async fn send_fragments(
    stream: impl io::AsyncRead + io::AsyncWrite,
    progress: Arc<Progress>,
) -> Result<Infallible> {
    const PADDING: usize = 10_000;
    const PINGS: usize = 16;
    let fragment =
        |bytes: &'static str, kind, is_last| Frame::message(bytes, OpCode::Data(kind), is_last);
    let frames = std::iter::once(fragment(r#"{"id":1,"request":"ping""#, Data::Text, false))
        .chain(std::iter::repeat_n(fragment(" ", Data::Continue, false), PADDING))
        .chain(std::iter::repeat_n(Frame::ping(""), PINGS))
        .chain([fragment("}", Data::Continue, true)]);
    let mut request = Vec::new();
    for mut frame in frames {
        frame.header_mut().mask = Some(rand::random());
        frame.format(&mut request)?;
    }
    let (mut answers, mut requests) = io::split(stream);
    let send = async {
        progress.started.cancelled().await;
        loop {
            requests.write_all(&request).await?;
            progress.count(false);
        }
    };
    let mut nowhere = io::sink();
    tokio::select! {
        failed = send => failed,
        _ = io::copy(&mut answers, &mut nowhere) => anyhow::bail!("the server hung up"),
    }
}

async fn fetch(door: Door, paths: Vec<String>, progress: Arc<Progress>) -> Result<Infallible> {
    let mut browser = door.http();
    progress.started.cancelled().await;
    loop {
        for path in &paths {
            progress.count(browser.get(path).await.is_err());
        }
    }
}

async fn upload(
    door: Door,
    name: String,
    file: Upload,
    progress: Arc<Progress>,
) -> Result<Infallible> {
    let mut browser = door.http();
    progress.started.cancelled().await;
    browser.claim_name(&name).await?;
    loop {
        progress.count(browser.upload(&file).await.is_err());
    }
}

async fn play_swiss(
    mut client: Client,
    is_organiser: bool,
    progress: Arc<Progress>,
) -> Result<Infallible> {
    if is_organiser {
        progress.start(client.listen()).await?;
        swiss::start(&mut client).await?;
    }
    swiss::play(&mut client, || progress.count(false)).await?;
    Err(client.listen().await)
}
