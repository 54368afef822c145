//! Bans and mutes, of names and of addresses.

use ipnet::IpNet;
use portside_rules::text::ChatLine;
use rusqlite::{Connection, Row};

use super::sql::{parsed, run};
use crate::common::{ids::PlayerId, penalty::Penalty, time::Moment};

fn columns(penalty: Option<&Penalty>) -> (Option<i64>, Option<&str>) {
    let until = penalty.and_then(|penalty| penalty.until);
    let reason = penalty.and_then(|penalty| penalty.reason.as_ref());
    (until.map(|until| until.0), reason.map(ChatLine::as_str))
}

pub(super) fn read(row: &Row<'_>, until: &str, reason: &str) -> rusqlite::Result<Penalty> {
    let has_reason = row.get::<_, Option<String>>(reason)?.is_some();
    Ok(Penalty {
        until: row.get::<_, Option<i64>>(until)?.map(Moment),
        reason: has_reason.then(|| parsed(row, reason)).transpose()?,
    })
}

pub(super) fn set_ban(
    db: &Connection,
    player: PlayerId,
    ban: Option<&Penalty>,
) -> rusqlite::Result<()> {
    let (until, reason) = columns(ban);
    let sql = "UPDATE players SET banned = ?, banned_until = ?, ban_reason = ? WHERE id = ?";
    run(db, sql, (ban.is_some(), until, reason, player.0))
}

pub(super) fn set_mute(
    db: &Connection,
    player: PlayerId,
    mute: Option<&Penalty>,
) -> rusqlite::Result<()> {
    let (until, reason) = columns(mute);
    let sql = "UPDATE players SET muted = ?, muted_until = ?, mute_reason = ? WHERE id = ?";
    run(db, sql, (mute.is_some(), until, reason, player.0))
}

pub(super) fn set_address_ban(
    db: &Connection,
    range: IpNet,
    ban: Option<&Penalty>,
) -> rusqlite::Result<()> {
    if ban.is_none() {
        return run(db, "DELETE FROM address_bans WHERE network = ?", [range.to_string()]);
    }
    let (until, reason) = columns(ban);
    run(db, "REPLACE INTO address_bans VALUES (?, ?, ?)", (range.to_string(), until, reason))
}

pub(super) fn address_bans(db: &Connection) -> rusqlite::Result<Vec<(IpNet, Penalty)>> {
    db.prepare("SELECT * FROM address_bans")?
        .query_map([], |row| Ok((parsed(row, "network")?, read(row, "until", "reason")?)))?
        .collect()
}

pub(super) fn sweep(db: &Connection, now: Moment) -> rusqlite::Result<()> {
    // `banned OR muted` selects the index.
    let statements = [
        "UPDATE players SET banned = 0, banned_until = NULL, ban_reason = NULL
            WHERE (banned OR muted) AND banned_until <= ?",
        "UPDATE players SET muted = 0, muted_until = NULL, mute_reason = NULL
            WHERE (banned OR muted) AND muted_until <= ?",
        "DELETE FROM address_bans WHERE until <= ?",
    ];
    statements.into_iter().try_for_each(|sql| run(db, sql, [now.0]))
}
