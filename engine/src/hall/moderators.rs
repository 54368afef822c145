//! What a moderator may do, and to whom.

use std::collections::BTreeSet;

use ipnet::IpNet;
use portside_protocol::{
    Code, Refusal,
    hall::Listing,
    moderation::{self as wire, Reply, Request},
};
use portside_rules::text::{ChatLine, PlayerName};

use super::{connections::Generation, context::HallContext, moderation::Moderation};
use crate::{
    common::{
        ids::Player,
        origin::whole_origins,
        penalty::Penalty,
        time::{DAY, Moment},
    },
    peer::Peer,
    rooms::is_built_in_bot,
    store::{Account, DbError, Reader, Sanction, StoredReport, Write, account_named},
};

/// With every line that they may quote, as many as fit a message.
const REPORTS_SHOWN: usize = 20;
const REPORTS_BYTES: usize = 64 * 1024;

/// A moderator's request, with what the store said of those whom it concerns.
#[derive(Debug)]
pub struct ModerationRequest {
    pub(crate) request: Request,
    /// From before the store was asked.
    pub(crate) generation: Generation,
    moderator: Option<Account>,
    subject: Result<Account, Refusal>,
    /// Whether a moderator has lately come from the subject's latest address.
    shares_address: bool,
    open_reports: Vec<StoredReport>,
}

fn not_yours(cause: impl std::fmt::Display) -> Refusal {
    Code::NotYours.because(cause)
}

fn no_such_report(id: u64) -> Refusal {
    Code::NotFound.because(format_args!("no open report has the number {id}"))
}

impl ModerationRequest {
    pub(crate) fn read(
        request: Request,
        generation: Generation,
        me: &Player,
        reader: &dyn Reader,
        date: Moment,
    ) -> Result<Self, DbError> {
        let moderator = reader.accounts(&[me.id])?.pop().filter(|own| own.is_moderator);
        let subject = Err(Code::NotFound.because("nobody is named"));
        let mut case = Self {
            request,
            generation,
            moderator,
            subject,
            shares_address: false,
            open_reports: Vec::new(),
        };
        if case.moderator.is_none() {
            return Ok(case);
        }
        let name = match &case.request {
            Request::Reports | Request::Resolve { .. } => {
                case.open_reports = open_to_moderators(reader)?;
                return Ok(case);
            }
            Request::Kick { name }
            | Request::Mute { name, .. }
            | Request::Unmute { name }
            | Request::Ban { name, .. }
            | Request::Unban { name } => name.clone(),
        };
        case.subject = account_named(reader, &name)?;
        if let (Request::Ban { address: true, .. }, Ok(subject)) = (&case.request, &case.subject) {
            for name in subject
                .addresses
                .first()
                .map(|seen| reader.names_from(seen.address, date))
                .transpose()?
                .unwrap_or_default()
            {
                case.shares_address |=
                    reader.account(&name)?.is_some_and(|other| other.is_moderator);
            }
        }
        Ok(case)
    }

    fn report(&self) -> Option<&StoredReport> {
        let Request::Resolve { id } = self.request else { return None };
        self.open_reports.iter().find(|stored| u64::try_from(stored.id) == Ok(id))
    }

    fn check_moderator(&self, peer: &Peer) -> Result<(), Refusal> {
        let own =
            self.moderator.as_ref().ok_or_else(|| not_yours("only a moderator can do that"))?;
        if own.weak.contains(&peer.credential) || peer.security.exposes(peer.origin) {
            return Err(not_yours(
                "this device's secret has crossed a network unencrypted, so it cannot moderate; use one whose secret has not",
            ));
        }
        Ok(())
    }

    fn subject(&self) -> Result<&Account, Refusal> {
        let account = self.subject.as_ref().map_err(Refusal::clone)?;
        let name = &account.player.name;
        if account.is_moderator {
            return Err(not_yours(format_args!(
                "{name} is a moderator, so that is for the operator"
            )));
        }
        if is_built_in_bot(&account.player) {
            return Err(Code::Illegal.because(format_args!("{name} is a built-in bot")));
        }
        Ok(account)
    }

    pub(crate) fn decide(
        self,
        peer: &Peer,
        hall: &mut Moderation<'_>,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        self.check_moderator(peer)?;
        let outcome = match &self.request {
            Request::Reports => return Ok(Reply::Reports(listed(self.open_reports))),
            &Request::Resolve { id } => {
                let report = self.report().ok_or_else(|| no_such_report(id))?;

                cx.transaction.changes.write(Write::ResolveReport(report.id));
                format!("Resolved report {id}.")
            }
            Request::Kick { .. } => {
                let Player { id, name, .. } = &self.subject()?.player;
                if !hall.kick(
                    *id,
                    Code::Kicked.because("a moderator has kicked you off the server"),
                    cx,
                ) {
                    return Err(Code::NotFound.because(format_args!("{name} is not connected")));
                }
                format!("Kicked {name}.")
            }
            Request::Mute { seconds, reason, .. } => {
                let (account, mute) = (self.subject()?, penalty(*seconds, reason, cx.date())?);
                check_not_operators(account, account.mute_at(cx.date()), "muted")?;
                let outcome = format!("Muted {}{}.", account.player.name, mute.terms());
                hall.sanction(account.player.id, Sanction::Mute(mute), cx);
                outcome
            }
            Request::Unmute { .. } => {
                let account = self.subject()?;
                check_may_lift(account, account.mute_at(cx.date()), "muted")?;
                hall.sanction(account.player.id, Sanction::Unmute, cx);
                format!("Unmuted {}.", account.player.name)
            }
            Request::Ban { seconds, reason, address, .. } => {
                self.ban(penalty(*seconds, reason, cx.date())?, *address, peer, hall, cx)?
            }
            Request::Unban { .. } => self.unban(hall, cx)?,
        };
        tracing::info!(moderator = %peer.player.name, outcome, "moderated");
        Ok(Reply::Acted(outcome))
    }

    fn ban(
        &self,
        ban: Penalty,
        closes_address: bool,
        peer: &Peer,
        hall: &mut Moderation<'_>,
        cx: &mut HallContext<'_>,
    ) -> Result<String, Refusal> {
        let (account, date) = (self.subject()?, cx.date());
        check_not_operators(account, account.ban_at(date), "banned")?;
        let mut outcome = format!("Banned {}{}.", account.player.name, ban.terms());
        if closes_address {
            let range = self.address_to_close(account, peer)?;
            // One of the operator's stays as it is.
            if cx
                .services
                .address_bans
                .covering(range, date)
                .is_none_or(|(_, ban)| ban.is_moderators)
            {
                hall.ban_address(
                    range,
                    Penalty { until: Some(date + DAY), reason: None, is_moderators: true },
                    cx,
                )?;
            }
            outcome += " Their address is closed for a day.";
        }
        hall.sanction(account.player.id, Sanction::Ban(ban), cx);
        Ok(outcome)
    }

    fn address_to_close(&self, account: &Account, peer: &Peer) -> Result<IpNet, Refusal> {
        let name = &account.player.name;
        let refuse = |cause| {
            Code::Illegal.because(format_args!("{name}'s address {cause}; ban the name alone"))
        };
        let address = account.addresses.first().map(|seen| seen.address);
        let address = address
            .filter(|address| !address.is_unspecified())
            .ok_or_else(|| refuse("is not known"))?;
        let range = whole_origins(address.into());
        if self.shares_address || range.contains(&peer.origin.address()) {
            return Err(refuse("is a moderator's too"));
        }
        Ok(range)
    }

    fn unban(
        &self,
        hall: &mut Moderation<'_>,
        cx: &mut HallContext<'_>,
    ) -> Result<String, Refusal> {
        let (account, date) = (self.subject()?, cx.date());
        check_may_lift(account, account.ban_at(date), "banned")?;
        for seen in &account.addresses {
            let ban = cx.services.address_bans.covering(seen.address.into(), date);
            if let Some((range, _)) = ban.filter(|(_, ban)| ban.is_moderators) {
                hall.unban_address(range, cx)?;
            }
        }
        hall.sanction(account.player.id, Sanction::Unban, cx);
        Ok(format!("Unbanned {}.", account.player.name))
    }
}

/// Those about any moderator are for the operator.
fn open_to_moderators(reader: &dyn Reader) -> Result<Vec<StoredReport>, DbError> {
    let mut reports = reader.reports()?;
    reports.retain(|stored| !stored.is_resolved);
    let names: BTreeSet<_> = reports.iter().map(|stored| stored.report.about.clone()).collect();
    for name in names {
        if reader.account(&name)?.is_some_and(|account| account.is_moderator) {
            reports.retain(|stored| stored.report.about != name);
        }
    }
    Ok(reports)
}

fn penalty(
    seconds: Option<u32>,
    reason: &Option<ChatLine>,
    date: Moment,
) -> Result<Penalty, Refusal> {
    if seconds == Some(0) {
        return Err(Code::Illegal.because("a penalty must last for a second at least"));
    }
    let until = seconds.map(|seconds| date + std::time::Duration::from_secs(seconds.into()));
    Ok(Penalty { until, reason: reason.clone(), is_moderators: true })
}

fn check_not_operators(
    account: &Account,
    in_force: Option<&Penalty>,
    how: &str,
) -> Result<(), Refusal> {
    match in_force {
        Some(penalty) if !penalty.is_moderators => Err(not_yours(format_args!(
            "the operator has {how} {}, and only they can change that",
            account.player.name
        ))),
        _ => Ok(()),
    }
}

fn check_may_lift(account: &Account, in_force: Option<&Penalty>, how: &str) -> Result<(), Refusal> {
    in_force.ok_or_else(|| {
        Code::NotFound.because(format_args!("{} is not {how}", account.player.name))
    })?;
    check_not_operators(account, in_force, how)
}

/// A moderator sees only the reported player's lines. The rest may be other people's private messages.
fn listed(reports: Vec<StoredReport>) -> Listing<wire::Report> {
    let (total, mut bytes) = (reports.len() as u32, 0);
    let shown =
        reports.into_iter().take(REPORTS_SHOWN).map(|StoredReport { id, made, report, .. }| {
            let own = |about: &PlayerName| {
                report
                    .quotes
                    .iter()
                    .filter(|quote| quote.player == *about)
                    .map(|quote| quote.text.clone())
                    .collect()
            };
            wire::Report {
                id: id as u64,
                made_unix_seconds: made.unix_seconds(),
                lines: own(&report.about),
                by: report.by,
                about: report.about,
                reason: report.reason,
            }
        });
    let fitting = shown.take_while(|report| {
        let had_room = bytes < REPORTS_BYTES;
        bytes += report.reason.as_str().len() + report.lines.iter().map(String::len).sum::<usize>();
        had_room
    });
    Listing { total, items: fitting.collect() }
}
