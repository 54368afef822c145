//! A Swiss among bots who resign at once, so that nearly all of its cost is the tournament's own.

use anyhow::Result;
use portside_protocol::{
    Event, battleships,
    hall::{self, InviteCode},
    tournament::{self, Options},
};
use portside_rules::{battleships::Side, tournament::Format};

use crate::harness::Client;

/// Makes the client its organiser.
pub(crate) async fn hold(organiser: &mut Client, rounds: u8) -> Result<InviteCode> {
    let options = Options { rounds: Some(rounds), ..Options::default() };
    let hold =
        tournament::Request::Hold { format: Format::Swiss, terms: Default::default(), options };
    organiser.send(hall::Request::Tournament(hold)).await?;
    let code = |event| match event {
        Event::Hall(hall::Event::Tournament(tournament::Event::Member(view))) => Some(view.code),
        _ => None,
    };
    organiser.event(code).await
}

pub(crate) async fn start(organiser: &mut Client) -> Result<()> {
    organiser.send(hall::Request::Tournament(tournament::Request::Start)).await
}

/// Follows it to its end, and calls `resigned` for each game that the client gives up.
pub(crate) async fn play(member: &mut Client, mut resigned: impl FnMut()) -> Result<()> {
    loop {
        match member.event(Some).await? {
            Event::Battleships(battleships::Event::Snapshot(view))
                if view.side() == Some(Side::A) && view.ending().is_none() =>
            {
                member.send(battleships::Request::Resign).await?;
                resigned();
            }
            Event::Hall(hall::Event::Tournament(tournament::Event::Over(_))) => return Ok(()),
            _ => {}
        }
    }
}
