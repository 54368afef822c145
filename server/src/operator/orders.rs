//! The admin commands that a running server carries out.

use clap::Subcommand;
use portside_protocol::{Code, Refusal, hall::Event};
use portside_rules::text::{ChatLine, Name, PlayerName};
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use crate::{
    engine::Live,
    ids::PlayerId,
    rooms::Command,
    store::{Sanction, Write},
};

#[derive(Debug, Clone, Subcommand, Serialize, Deserialize)]
pub(crate) enum Order {
    /// Show connections, rooms and the health of the store
    Status,
    /// List who is connected, and where they are
    Players,
    /// Close a player's connection; they may come back
    Kick { name: PlayerName },
    /// Close a player's connection and refuse the name from now on
    Ban { name: PlayerName },
    /// Lift a ban
    Unban { name: PlayerName },
    /// Stop a player from chatting and from writing NPCs
    Mute { name: PlayerName },
    /// Lift a mute
    Unmute { name: PlayerName },
    /// Show a line to everyone who is connected
    Announce {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Remove an NPC, whoever made it
    RemoveNpc {
        #[arg(required = true)]
        name: Vec<String>,
    },
    /// Let anyone claim a name afresh, as when its secret is lost
    ReleaseName { name: PlayerName },
}

impl Order {
    /// Returns what to print, once any change is stored.
    pub(super) async fn carry_out(self, live: &Live) -> Result<String, Refusal> {
        let done = match self {
            Self::Status => return Ok(status(live)),
            Self::Players => return Ok(players(live)),
            Self::Kick { name } => {
                let player = live.account(name).await?.player;
                if !dismiss(
                    live,
                    player.id,
                    Code::Kicked.because("the operator has kicked you off the server"),
                ) {
                    return Err(
                        Code::NotFound.because(format_args!("{} is not connected", player.name))
                    );
                }
                format!("Kicked {}.", player.name)
            }
            Self::Ban { name } => format!("Banned {}.", sanction(live, name, Sanction::Ban).await?),
            Self::Unban { name } => {
                format!("Unbanned {}.", sanction(live, name, Sanction::Unban).await?)
            }
            Self::Mute { name } => {
                format!("Muted {}.", sanction(live, name, Sanction::Mute).await?)
            }
            Self::Unmute { name } => {
                format!("Unmuted {}.", sanction(live, name, Sanction::Unmute).await?)
            }
            Self::ReleaseName { name } => {
                format!("Released the name {}.", sanction(live, name, Sanction::Release).await?)
            }
            Self::Announce { text } => announce(live, &text.join(" "))?,
            Self::RemoveNpc { name } => remove_npc(live, &name.join(" "))?,
        };
        live.stored().await?;
        tracing::info!(outcome = done, "admin");
        Ok(done)
    }
}

fn status(live: &Live) -> String {
    let services = &live.engine.services;
    let metrics = &services.metrics;
    [
        format!("Version: {}", env!("CARGO_PKG_VERSION")),
        format!("Uptime: {} s", live.clock.elapsed().as_secs()),
        format!("Connections: {}", metrics.connections.get()),
        format!("Players: {}", metrics.players.get()),
        format!("Rooms: {}", metrics.rooms.get()),
        format!("Games finished since the start: {}", metrics.games.get()),
        format!(
            "Store: {}",
            services.journal.check().map_or_else(|refusal| refusal.message, |()| "ok".into())
        ),
    ]
    .join("\n")
}

fn players(live: &Live) -> String {
    let hall = live.engine.hall.lock();
    let line = |peer: &std::sync::Arc<crate::peer::Peer>| {
        let place = format!("{:?}", hall.place(peer)).to_lowercase();
        let who = peer.player.identity().to_string();
        format!(
            "{who}{} {place:<9} {}{}",
            " ".repeat(32_usize.saturating_sub(UnicodeWidthStr::width(who.as_str()))),
            peer.origin,
            if peer.is_muted() { " muted" } else { "" }
        )
    };
    let lines: Vec<_> = hall.peers().map(line).collect();
    if lines.is_empty() { "Nobody is connected.".into() } else { lines.join("\n") }
}

/// Returns whether the player was connected.
fn dismiss(live: &Live, player: PlayerId, goodbye: Refusal) -> bool {
    live.step(|engine, cx| {
        let mut hall = engine.hall.lock();
        hall.peer(player).cloned().map(|peer| hall.disconnect(&peer, Some(goodbye), cx)).is_some()
    })
}

async fn sanction(
    live: &Live,
    name: PlayerName,
    sanction: Sanction,
) -> Result<PlayerName, Refusal> {
    live.engine.services.journal.check()?;
    let account = live.account(name).await?;
    let player = account.player;
    if account.secret_hash.is_none() {
        return Err(Code::Illegal.because(format_args!("{} is a built-in bot", player.name)));
    }
    // Stored first, so that the player cannot slip back in between the two steps.
    live.engine
        .services
        .journal
        .queue(|step| step.changes.write(Write::Sanction(player.id, sanction)));
    live.stored().await?;
    let goodbye = match sanction {
        Sanction::Ban => Some(Code::Banned.because("the operator has banned you")),
        Sanction::Release => Some(Code::Kicked.because("the operator has released your name")),
        _ => None,
    };
    if let Some(goodbye) = goodbye {
        dismiss(live, player.id, goodbye);
    }
    if let (Sanction::Mute | Sanction::Unmute, Some(peer)) =
        (sanction, live.engine.hall.lock().peer(player.id))
    {
        peer.set_muted(sanction == Sanction::Mute);
    }
    Ok(player.name)
}

fn announce(live: &Live, text: &str) -> Result<String, Refusal> {
    let text: ChatLine = text
        .parse()
        .map_err(|error| Code::Illegal.because(format_args!("the announcement {error}")))?;
    let hall = live.engine.hall.lock();
    live.engine.services.journal.queue(|step| {
        step.tell(hall.peers(), Event::Notice { text: format!("Announcement: {text}") })
    });
    Ok(format!("Announced to {} connected.", hall.peers().len()))
}

fn remove_npc(live: &Live, name: &str) -> Result<String, Refusal> {
    let name: Name =
        name.parse().map_err(|error| Code::Illegal.because(format_args!("the name {error}")))?;
    live.engine.services.journal.check()?;
    live.step(|engine, cx| {
        let mut hall = engine.hall.lock();
        let village = hall.rooms.village(cx)?;
        hall.rooms
            .get(village)
            .map(|room| room.lock().command(Command::Remove(&name), cx))
            .transpose()
    })?;
    Ok(format!("Removed {name}."))
}
