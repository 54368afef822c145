//! What a server already holds when a load begins. Many addresses made it.

use anyhow::{Context, Result, ensure};
use portside_protocol::{
    battleships::{GameId, Terms},
    hall::{self, InviteCode},
    village,
};
use portside_rules::{battleships::Level, tournament::Schedule};

use super::bot_game::BotGame;
use crate::{
    harness::{CALLERS_AT_ONCE, Door, run_all},
    workloads::{
        swiss,
        villages::{self, costly_name, npc, wordy_npc},
    },
};

/// The scenery's addresses come after the load's own.
const FIRST_SOURCE: u16 = 1_000;
const NPCS_EACH: usize = 200;
pub(super) const VILLAGE_MAKERS: usize = 100;
pub(super) const ORGANISER: &str = "organiser";

#[derive(Debug, Clone, Copy)]
pub(super) enum Scenery {
    /// 9,800 NPCs.
    ManyNpcs,
    /// NPCs with the longest dialogue, until the village refuses more.
    LongDialogue(char),
    /// Invites whose hosts have gone: ten short of the limit, so that the load can make its own.
    OpenInvites,
    /// A village with as many changes as its history keeps.
    LongHistory,
    /// 490 named villages of 200 NPCs, and ten of 100 with the longest dialogue.
    NamedVillages,
    /// A game against the easy bot.
    FinishedGame,
    /// A Swiss of the most rounds, which nobody has entered.
    OpenSwiss,
}

/// What a load must know of its scenery.
#[derive(Debug, Clone, Default)]
pub(super) struct Built {
    game: Option<GameId>,
    tournament: Option<InviteCode>,
}

impl Built {
    pub(super) fn game(&self) -> Result<GameId> {
        self.game.context("no game was played")
    }

    pub(super) fn tournament(&self) -> Result<InviteCode> {
        self.tournament.clone().context("no tournament is held")
    }
}

impl Scenery {
    pub(super) async fn build(self, door: &Door) -> Result<Built> {
        let source = |number: usize| door.at_source(FIRST_SOURCE + number as u16);
        let mut built = Built::default();
        match self {
            Self::ManyNpcs => _ = run_all(8, (0..49).map(|n| settle(source(n), n))).await?,
            Self::LongDialogue(letter) => {
                _ = run_all(8, (0..8).map(|n| fill(source(n), n, letter))).await?
            }
            Self::OpenInvites => {
                _ = run_all(CALLERS_AT_ONCE, (0..19_990).map(|n| invite(source(n % 100), n)))
                    .await?
            }
            Self::LongHistory => {
                _ = run_all(1, (0..5).map(|n| settle_singly(source(n), n))).await?
            }
            Self::NamedVillages => {
                _ = run_all(8, (0..VILLAGE_MAKERS).map(|n| found(source(n), n))).await?
            }
            Self::FinishedGame => {
                let (client, _) = source(0).enter("veteran".into()).await?;
                let game = BotGame::start(client, Level::Easy, Terms::default()).await?;
                built.game = Some(game.finish().await?);
            }
            Self::OpenSwiss => {
                let (mut client, _) = source(0).for_bots().enter(ORGANISER.into()).await?;
                built.tournament = Some(swiss::hold(&mut client, Schedule::MAX_ROUNDS).await?);
            }
        }
        Ok(built)
    }
}

async fn settle(door: Door, maker: usize) -> Result<()> {
    let (mut client, _) = door.enter(format!("maker-{maker}")).await?;
    let name = |number: usize| match number % 2 {
        0 => Ok(format!("Villager {number}").parse()?),
        _ => costly_name(number),
    };
    let npcs = (0..NPCS_EACH).map(|n| npc(name(maker * NPCS_EACH + n)?)).collect::<Result<_>>()?;
    client.call(hall::Request::Village).await?;
    client.call(village::Request::Import { npcs }).await.map(drop)
}

async fn settle_singly(door: Door, maker: usize) -> Result<()> {
    let (mut client, _) = door.enter(format!("maker-{maker}")).await?;
    client.call(hall::Request::Village).await?;
    for number in 0..NPCS_EACH {
        let npc = npc(costly_name(maker * NPCS_EACH + number)?)?;
        client.call(village::Request::Create { npc }).await?;
    }
    Ok(())
}

async fn found(door: Door, maker: usize) -> Result<()> {
    let is_wordy = maker < 2;
    let resident = |number| {
        let name = format!("Villager {number}").parse()?;
        if is_wordy { wordy_npc('a', name) } else { npc(name) }
    };
    villages::found(
        door,
        maker,
        (0..if is_wordy { NPCS_EACH / 2 } else { NPCS_EACH })
            .map(resident)
            .collect::<Result<_>>()?,
    )
    .await
}

async fn fill(door: Door, maker: usize, letter: char) -> Result<()> {
    let (mut client, _) = door.enter(format!("maker-{maker}")).await?;
    client.call(hall::Request::Village).await?;
    for number in 0..NPCS_EACH {
        let npc = wordy_npc(letter, format!("Orator {maker} {number}").parse()?)?;
        let (create, mut is_full) = (village::Request::Create { npc }, false);
        client
            .pipeline(&client.prepare(vec![create.into()]), |answer| is_full = answer.is_err())
            .await?;
        if is_full {
            ensure!(number > 0, "the village took no NPC");
            break;
        }
    }
    Ok(())
}

async fn invite(door: Door, host: usize) -> Result<()> {
    let (mut client, _) = door.enter(format!("host-{host}")).await?;
    client.call(hall::Request::Invite { terms: Terms::default() }).await.map(drop)
}
