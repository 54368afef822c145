//! Carrying out a command, and logging it.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use portside_engine::{common::origin::Tenant, idle::IdleId};
use portside_protocol::{Code, Notice, Passcode, Refusal};
use portside_rules::text::{ChatLine, PlayerName, printable};
use serde::{Deserialize, Serialize};

use super::{
    answer::{Done, Format},
    command::AdminCommand,
    state::{Admin, Operator},
};
use crate::{cluster::frames::Question, net::Backend, runtime::Runtime, store::Sanction};

/// A command, as the admin socket and the leader receive it in JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) command: AdminCommand,
    pub(super) format: Format,
}

enum Outcome {
    Shown(String),
    Done(Done),
}

fn read(request: &str) -> Result<(AdminCommand, Format), Refusal> {
    let Request { command, format } = serde_json::from_str(request).map_err(|_| {
        Code::Malformed.because("the running server does not know that command; restart it")
    })?;
    Ok((command, format))
}

/// Logs a command. Returns what to print.
fn conclude(
    name: &str,
    outcome: Result<Outcome, Refusal>,
    format: Format,
) -> Result<String, Refusal> {
    let command = printable(name);
    match &outcome {
        Ok(Outcome::Shown(_)) => tracing::info!(%command, "admin"),
        Ok(Outcome::Done(done)) => tracing::info!(%command, outcome = done.message, "admin"),
        Err(refusal) => tracing::info!(%command, error = refusal.message, "admin"),
    }
    Ok(match outcome? {
        Outcome::Shown(text) => text,
        Outcome::Done(done) => format.render(&done),
    })
}

/// Carries out a request where the engine is. Returns what to print, once any change is stored.
pub(crate) fn administer(
    runtime: Arc<Runtime>,
    request: String,
) -> BoxFuture<'static, Result<String, Refusal>> {
    async move {
        let (command, format) = read(&request)?;
        let name = command.name().to_owned();
        conclude(&name, Operator(runtime).dispatch(command, format).await, format)
    }
    .boxed()
}

impl Admin {
    /// For the program that embeds the server. It goes the way of any other command.
    pub(crate) async fn passcode_by(
        &self,
        command: AdminCommand,
    ) -> Result<(PlayerName, Passcode), Refusal> {
        #[derive(Deserialize)]
        struct Granted {
            name: PlayerName,
            passcode: Passcode,
        }

        let request = Request { command, format: Format::Json };
        let answer = self.carry_out(serde_json::json!(request).to_string()).await?;
        let Granted { name, passcode } =
            serde_json::from_str(&answer).map_err(|error| Code::Internal.because(error))?;
        Ok((name, passcode))
    }

    pub(super) async fn carry_out(&self, request: String) -> Result<String, Refusal> {
        let (command, format) = read(&request)?;
        let outcome = match (&command, &self.listener.backend) {
            (AdminCommand::Status, _) => Outcome::Shown(format.render(&self.status().await)),
            (AdminCommand::Log { outcome, .. }, _) => Outcome::Done(Done::new(outcome)),
            (_, Backend::Local(runtime)) => return administer(runtime.clone(), request).await,
            (_, Backend::Cluster(cluster)) => {
                return cluster.front.ask(Question::Admin(request)).await;
            }
        };
        conclude(command.name(), Ok(outcome), format)
    }
}

impl Operator {
    async fn dispatch(&self, command: AdminCommand, format: Format) -> Result<Outcome, Refusal> {
        self.runtime().load_if_idle(&IdleId::RoomList, Tenant::Server).await?;
        Ok(Outcome::Shown(match command {
            AdminCommand::Players => format.render(&self.players()),
            AdminCommand::Player { name } => format.render(&self.player_details(name).await?),
            AdminCommand::Games => format.render(&self.games()),
            AdminCommand::Bans => format.render(&self.bans().await?),
            AdminCommand::Reports { name, last } => format.render(&self.reports(name, last).await?),
            command => {
                self.runtime().services().stall.check()?;
                let done = self.act(command).await?;
                self.runtime().stored().await?;
                return Ok(Outcome::Done(done));
            }
        }))
    }

    async fn act(&self, command: AdminCommand) -> Result<Done, Refusal> {
        use AdminCommand as C;
        let date = self.runtime().date();
        match command {
            C::Kick { name } => self.kick(name).await,
            C::Ban { name, terms } => {
                self.sanction(name, Sanction::Ban(terms.starting(date))).await
            }
            C::Mute { name, terms } => {
                self.sanction(name, Sanction::Mute(terms.starting(date))).await
            }
            C::Resolve { number } => self.resolve(number).await,
            C::Moderator { name } => {
                self.sanction(name, Sanction::Role { is_moderator: true }).await
            }
            C::Unmoderator { name } => {
                self.sanction(name, Sanction::Role { is_moderator: false }).await
            }
            C::Unban { name } => self.sanction(name, Sanction::Unban).await,
            C::Unmute { name } => self.sanction(name, Sanction::Unmute).await,
            C::ReleaseName { name } => self.sanction(name, Sanction::Release).await,
            C::ResetSecret { name } => self.sanction(name, Sanction::Revoke).await,
            C::BanAddress { range, terms } => self.ban_address(range, terms.starting(date)),
            C::UnbanAddress { range } => self.unban_address(range),
            C::ResetRating { name } => self.reset_rating(name).await,
            C::Admit { name } => self.admit(name).await,
            C::Passcode { name } => self.add_device(name).await,
            C::Announce { text } => self.announce(&text.join(" ")),
            C::RemoveNpc { name, village } => self.remove_npc(&name, village).await,
            C::RemoveArena { name } => self.remove_arena(&name),
            C::RemoveVillage { name } => self.remove_village(&name),
            C::RemoveTournament { code } => self.remove_tournament(&code),
            C::Purge { name } => self.purge(name).await,
            C::Erase { name } => self.erase(name).await,
            C::DiscardDamaged => Ok(self.discard_damaged()),
            C::SetAside { records } => self.set_aside(records).await,
            C::Status
            | C::Games
            | C::Players
            | C::Player { .. }
            | C::Bans
            | C::Reports { .. }
            | C::Log { .. } => Err(Code::Internal.because("that command changes nothing")),
        }
    }

    fn announce(&self, text: &str) -> Result<Done, Refusal> {
        let text: ChatLine = text
            .parse()
            .map_err(|error| Code::Illegal.because(format_args!("the announcement {error}")))?;
        let listeners = self
            .runtime()
            .with_hall(|hall, cx| hall.messages().announce(Notice::Announcement { text }, cx));
        Ok(Done::new(format_args!("Announced to {listeners} connected.")))
    }
}
