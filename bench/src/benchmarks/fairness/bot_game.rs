//! Someone who fires at random at a built-in bot, game after game.

use anyhow::{Context, Result};
use portside_protocol::{
    Event as AnyEvent,
    battleships::{Event, GameId, Request, Terms, View},
    hall,
};
use portside_rules::battleships::{Level, Square};
use rand::seq::SliceRandom;

use crate::harness::Client;

pub(super) struct BotGame {
    client: Client,
    view: View,
    /// The squares that are left to fire at, in a random order.
    targets: Vec<Square>,
    size: u8,
}

impl BotGame {
    pub(super) async fn start(mut client: Client, level: Level, terms: Terms) -> Result<Self> {
        let size = terms.rules.size();
        client.send(hall::Request::Bot { level, terms }).await?;
        let view = next_snapshot(&mut client).await?;
        Ok(Self { client, view, targets: Vec::new(), size })
    }

    /// Plays to the end.
    pub(super) async fn finish(mut self) -> Result<GameId> {
        while self.view.ending().is_none() {
            self.play().await?;
        }
        Ok(self.view.game)
    }

    /// Makes whichever move is due, and returns when the bot has answered it.
    pub(super) async fn play(&mut self) -> Result<()> {
        if self.view.ending().is_some() {
            self.client.send(Request::Rematch).await?;
            self.view = next_snapshot(&mut self.client).await?;
        }
        if let Some(due) = self.view.must_fire() {
            let square = self.targets.pop().context("a fleet survived every shot")?;
            self.client.send(Request::Fire { number: due.number, squares: vec![square] }).await?;
        } else {
            self.targets = Square::all(self.size).collect();
            self.targets.shuffle(&mut rand::rng());
            self.client.send(Request::Random).await?;
            self.client.send(Request::Ready).await?;
        }
        loop {
            self.view.follow(&self.client.event(in_match).await?);
            if self.view.must_fire().is_some() || self.view.ending().is_some() {
                return Ok(());
            }
        }
    }
}

fn in_match(event: AnyEvent) -> Option<Event> {
    match event {
        AnyEvent::Battleships(event) => Some(event),
        _ => None,
    }
}

async fn next_snapshot(client: &mut Client) -> Result<View> {
    let snapshot = |event| match in_match(event)? {
        Event::Snapshot(view) => Some(*view),
        _ => None,
    };
    client.event(snapshot).await
}
