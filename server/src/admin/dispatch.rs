//! Carrying out a command, and logging it.

use portside_protocol::{Code, Notice, Refusal};
use portside_rules::text::{ChatLine, printable};

use super::{
    answer::{Done, Format},
    command::AdminCommand,
    state::Admin,
};
use crate::store::Sanction;

enum Outcome {
    Shown(String),
    Done(Done),
}

impl Admin {
    /// Returns what to print, once any change is stored.
    pub(super) async fn carry_out(
        &self,
        command: AdminCommand,
        format: Format,
    ) -> Result<String, Refusal> {
        let name = printable(command.name()).into_owned();
        let outcome = self.dispatch(command, format).await;
        match &outcome {
            Ok(Outcome::Shown(_)) => tracing::info!(command = %name, "admin"),
            Ok(Outcome::Done(done)) => {
                tracing::info!(command = %name, outcome = done.message, "admin")
            }
            Err(refusal) => tracing::info!(command = %name, error = refusal.message, "admin"),
        }
        Ok(match outcome? {
            Outcome::Shown(text) => text,
            Outcome::Done(done) => format.render(&done),
        })
    }

    async fn dispatch(&self, command: AdminCommand, format: Format) -> Result<Outcome, Refusal> {
        Ok(Outcome::Shown(match command {
            AdminCommand::Status => format.render(&self.status()),
            AdminCommand::Players => format.render(&self.players()),
            AdminCommand::Player { name } => format.render(&self.dossier(name).await?),
            AdminCommand::Bans => format.render(&self.bans().await?),
            AdminCommand::Reports { name, last } => format.render(&self.reports(name, last).await?),
            AdminCommand::Log { outcome, .. } => return Ok(Outcome::Done(Done::new(outcome))),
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
            C::Unban { name } => self.sanction(name, Sanction::Unban).await,
            C::Unmute { name } => self.sanction(name, Sanction::Unmute).await,
            C::ReleaseName { name } => self.sanction(name, Sanction::Release).await,
            C::ResetSecret { name } => self.sanction(name, Sanction::Revoke).await,
            C::BanAddress { range, terms } => self.ban_address(range, terms.starting(date)),
            C::UnbanAddress { range } => self.unban_address(range),
            C::ResetRating { name } => self.reset_rating(name).await,
            C::Admit { name } => self.admit(name).await,
            C::Announce { text } => self.announce(&text.join(" ")),
            C::RemoveNpc { name, village } => self.remove_npc(&name, village),
            C::RemoveArena { name } => self.remove_arena(&name),
            C::RemoveVillage { name } => self.remove_village(&name),
            C::RemoveTournament { code } => self.remove_tournament(&code),
            C::Purge { name } => self.purge(name).await,
            C::Erase { name } => self.erase(name).await,
            C::Status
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
        let listeners =
            self.runtime().with_hall(|hall, cx| hall.announce(Notice::Announcement { text }, cx));
        Ok(Done::new(format_args!("Announced to {listeners} connected.")))
    }
}
