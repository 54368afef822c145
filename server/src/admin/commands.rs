//! The admin commands that a running server carries out.

use clap::Subcommand;
use portside_protocol::{Code, Notice, Refusal, hall::Place};
use portside_rules::text::{ChatLine, Name, PlayerName};
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use crate::{
    engine::{hall::Hall, peer::Peer},
    runtime::Runtime,
    store::Sanction,
};

#[derive(Debug, Clone, Subcommand, Serialize, Deserialize)]
pub(crate) enum AdminCommand {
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

impl AdminCommand {
    /// Returns what to print, once any change is stored.
    pub(super) async fn carry_out(self, runtime: &Runtime) -> Result<String, Refusal> {
        let done = match self {
            Self::Status => return Ok(status(runtime)),
            Self::Players => return Ok(players(runtime)),
            Self::Kick { name } => {
                let player = runtime.account(name).await?.player;
                let goodbye = Code::Kicked.because("the operator has kicked you off the server");
                if !runtime.with_hall(|hall, cx| hall.kick(player.id, goodbye, cx)) {
                    return Err(
                        Code::NotFound.because(format_args!("{} is not connected", player.name))
                    );
                }
                format!("Kicked {}.", player.name)
            }
            Self::Ban { name } => {
                format!("Banned {}.", sanction(runtime, name, Sanction::Ban).await?)
            }
            Self::Unban { name } => {
                format!("Unbanned {}.", sanction(runtime, name, Sanction::Unban).await?)
            }
            Self::Mute { name } => {
                format!("Muted {}.", sanction(runtime, name, Sanction::Mute).await?)
            }
            Self::Unmute { name } => {
                format!("Unmuted {}.", sanction(runtime, name, Sanction::Unmute).await?)
            }
            Self::ReleaseName { name } => {
                format!("Released the name {}.", sanction(runtime, name, Sanction::Release).await?)
            }
            Self::Announce { text } => announce(runtime, &text.join(" "))?,
            Self::RemoveNpc { name } => remove_npc(runtime, &name.join(" "))?,
        };
        runtime.stored().await?;
        tracing::info!(outcome = done, "admin");
        Ok(done)
    }
}

fn status(runtime: &Runtime) -> String {
    let services = runtime.services();
    let metrics = &services.metrics;
    let mut lines = vec![
        format!("Version: {}", env!("CARGO_PKG_VERSION")),
        format!("Uptime: {} s", runtime.clock.uptime().as_secs()),
        format!("Connections: {}", metrics.connections.get()),
        format!("Players: {}", metrics.players.get()),
        format!("Rooms: {}", metrics.rooms.get()),
        format!("Games finished since the start: {}", metrics.games.get()),
        format!(
            "Store: {}",
            services.stall.check().map_or_else(|refusal| refusal.message, |()| "ok".into())
        ),
    ];
    if let lost @ 1.. = metrics.lost_commits.get() {
        lines.push(format!(
            "Warning: the data went backwards before this start. Confirmed commits lost: {lost}"
        ));
    }
    if let failures @ 1.. = metrics.maintenance_failures.get() {
        lines.push(format!("Warning: failed checkpoints of the database: {failures}"));
    }
    lines.join("\n")
}

fn players(runtime: &Runtime) -> String {
    let everyone = runtime.engine.read_hall(Hall::everyone);
    if everyone.is_empty() {
        return "Nobody is connected.".into();
    }
    everyone.iter().map(|(peer, place)| player_line(peer, *place)).collect::<Vec<_>>().join("\n")
}

fn player_line(peer: &Peer, place: Place) -> String {
    let (who, place) = (peer.player.identity().to_string(), format!("{place:?}").to_lowercase());
    let padding = " ".repeat(32_usize.saturating_sub(who.width()));
    let muted = if peer.is_muted() { " muted" } else { "" };
    format!("{who}{padding} {place:<9} {}{muted}", peer.origin)
}

async fn sanction(
    runtime: &Runtime,
    name: PlayerName,
    sanction: Sanction,
) -> Result<PlayerName, Refusal> {
    runtime.services().stall.check()?;
    let account = runtime.account(name).await?;
    let player = account.player;
    if account.credentials.is_empty() {
        return Err(Code::Illegal.because(format_args!("{} is a built-in bot", player.name)));
    }
    runtime.with_hall(|hall, cx| hall.sanction(player.id, sanction, cx));
    Ok(player.name)
}

fn announce(runtime: &Runtime, text: &str) -> Result<String, Refusal> {
    let text: ChatLine = text
        .parse()
        .map_err(|error| Code::Illegal.because(format_args!("the announcement {error}")))?;
    let listeners = runtime.with_hall(|hall, cx| hall.announce(Notice::Announcement { text }, cx));
    Ok(format!("Announced to {listeners} connected."))
}

fn remove_npc(runtime: &Runtime, name: &str) -> Result<String, Refusal> {
    let name: Name =
        name.parse().map_err(|error| Code::Illegal.because(format_args!("the name {error}")))?;
    runtime.services().stall.check()?;
    runtime.with_hall(|hall, cx| hall.remove_npc(&name, cx))?;
    Ok(format!("Removed {name}."))
}
