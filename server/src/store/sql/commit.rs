//! The statements of one batch.

use std::collections::HashMap;

use portside_engine::{
    common::time::Moment,
    store::{StoredTournament, frame},
};

use super::{
    Db, accounts, addresses, credentials, messages, params, penalties, quarantine, reports,
    results::{self, Ratings},
};
use crate::store::{
    Changes, Checkpoint, Committed, DbError, StoredInvite, StoredRoom, Write,
    format::{self, FORMAT},
};

/// The most that one trim deletes from the journal, unless a single row is larger.
const TRIM_BYTES: i64 = 1024 * 1024;
const TRIM_ROWS: i64 = 2_000;
const TRIM_PARTS: u32 = 8;

/// What is known of a batch before it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Attempt {
    /// Nothing of it is stored, which spares a round trip to find out.
    First,
    MaybeStored,
}

/// Writes a batch, unless that was done before. It must be run in a transaction.
pub(in crate::store) fn write_batch(
    db: &dyn Db,
    (number, at): (i64, Moment),
    changes: &Changes,
    attempt: Attempt,
) -> Result<Committed, DbError> {
    let facts = changes.facts();
    let row = params![number, at, FORMAT, facts];
    let is_new = match attempt {
        Attempt::First => {
            db.run("INSERT INTO journal VALUES (?1, ?2, ?3, ?4)", row).map(|()| true)?
        }
        Attempt::MaybeStored => {
            db.count("INSERT INTO journal VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING", row)?
                == 1
        }
    };
    let (mut games, mut trim_below) = (Vec::new(), None);
    let (mut changes_quarantine, mut last_states) = (false, HashMap::new());
    for (index, write) in changes.writes().iter().enumerate() {
        match write {
            Write::Tournament(tournament) => _ = last_states.insert(&tournament.code, index),
            Write::Game(game) => games.push(&**game),
            Write::Trim { below } => trim_below = Some(*below),
            Write::Quarantine(_) | Write::SetAside(_) | Write::EmptyQuarantine => {
                changes_quarantine = true
            }
            _ => {}
        }
    }
    if is_new {
        let mut ratings = Ratings::read(db, &games)?;
        // A tournament is stored whole, so only its last state in a batch matters.
        let is_superseded = |index: usize, write: &Write| match write {
            Write::Tournament(one) => last_states[&one.code] != index,
            _ => false,
        };
        for (index, write) in changes.writes().iter().enumerate() {
            if !is_superseded(index, write) {
                execute(db, write, &mut ratings, at)?;
            }
        }
    }
    Ok(Committed {
        standings: results::standings(db, &games)?,
        has_more_to_trim: trim_below.map(|below| trim(db, below)).transpose()?,
        quarantined: changes_quarantine.then(|| quarantine::count(db)).transpose()?,
        is_scrubbed: None,
    })
}

fn execute(db: &dyn Db, write: &Write, ratings: &mut Ratings, at: Moment) -> Result<(), DbError> {
    match write {
        Write::OpenRoom(room) => {
            let StoredRoom { id, kind, opened_from, touched, sequence, checkpoint, .. } = &**room;
            db.run(
                "INSERT INTO rooms (id, kind, format, sequence, touched, checkpoint, opened_from)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                params![id, kind, FORMAT, sequence, touched, checkpoint, opened_from],
            )
        }
        Write::CheckpointPart { room, sequence, index, bytes } => db.run(
            "INSERT INTO checkpoint_parts VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (room, sequence, part) DO UPDATE SET bytes = ?4",
            params![room, sequence, index, bytes],
        ),
        Write::Checkpoint(Checkpoint { room, sequence, touched, parts, bytes }) => db.run(
            "UPDATE rooms SET format = ?1, sequence = ?2, touched = ?3, parts = ?4, checkpoint = ?5
             WHERE id = ?6 AND sequence <= ?2",
            params![FORMAT, sequence, touched, parts, bytes, room],
        ),
        Write::CloseRoom(room) => {
            db.run("DELETE FROM rooms WHERE id = ?1", params![room])?;
            execute(db, &Write::LoadRoom(*room), ratings, at)
        }
        Write::UnloadRoom(listing) => db.run(
            "INSERT INTO idle_rooms VALUES (?1, ?2)
             ON CONFLICT (room) DO UPDATE SET listing = ?2",
            params![listing.id, frame::wrap(&format::encode(listing))],
        ),
        Write::LoadRoom(room) => db.run("DELETE FROM idle_rooms WHERE room = ?1", params![room]),
        Write::Quarantine(room) => quarantine::add_room(db, room),
        Write::SetAside(record) => quarantine::set_aside(db, record),
        Write::EmptyQuarantine => db.run("DELETE FROM quarantine", &[]),

        // Doing it again is harmless, so `write_batch` does it on every try.
        Write::Trim { .. } => Ok(()),
        Write::Game(game) => results::store_game(db, game, ratings, at),
        Write::Bout { players, winner } => results::store_bout(db, players, *winner),
        Write::Invite(StoredInvite { host, made, made_from, bytes }) => db.run(
            "INSERT INTO invites (player, made, format, invite, made_from)
             VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (player)
             DO UPDATE SET made = ?2, format = ?3, invite = ?4, made_from = ?5",
            params![host, made, FORMAT, frame::wrap(bytes), made_from],
        ),
        Write::Uninvite(player) => db.run("DELETE FROM invites WHERE player = ?1", params![player]),
        Write::Tournament(StoredTournament { code, id, is_idle, bytes }) => {
            let id = id.as_ref().map(ToString::to_string);
            let sql = "INSERT INTO tournaments VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (code)
                DO UPDATE SET format = ?2, tournament = ?3, idle = ?4, public_id = ?5";
            db.run(sql, params![code.to_string(), FORMAT, frame::wrap(bytes), is_idle, id])
        }
        Write::DropTournament(code) => {
            db.run("DELETE FROM tournaments WHERE code = ?1", params![code.to_string()])
        }
        Write::Claim { name, credential, is_weak, lapses, from } => {
            accounts::claim(db, name, (credential, *is_weak), *lapses, (*from, at))
        }
        Write::Admit { name, hash, expires } => accounts::admit(db, name, hash, *expires),
        Write::Seen(player, address) => addresses::add(db, *player, *address, at),
        Write::Lapse(player, at) => accounts::set_lapse(db, *player, *at),
        Write::Grant { player, hash, expires } => credentials::grant(db, *player, hash, *expires),
        Write::Passcode { by, hash, expires } => {
            credentials::open_passcode(db, *by, hash, *expires)
        }
        Write::Redeem { passcode, new, is_weak } => {
            credentials::redeem(db, passcode, (new, *is_weak), at)
        }
        Write::Weaken(credential) => credentials::weaken(db, credential),
        Write::KeepOnly(kept) => credentials::keep_only(db, *kept),
        Write::PrivateMessage(to, message) => messages::add(db, *to, message),
        Write::DropMessages(player, last) => messages::drop_read(db, *player, *last),
        Write::Ignore { player, key, is_ignored } => {
            messages::set_ignored(db, *player, key, *is_ignored)
        }
        Write::DeclareBot(player) => {
            db.run("UPDATE players SET bot = TRUE WHERE id = ?1", params![player])
        }
        Write::Visit(player, room) => {
            db.run("UPDATE players SET visiting = ?1 WHERE id = ?2", params![room, player])
        }
        Write::Sanction(player, sanction) => accounts::sanction(db, *player, sanction),
        Write::AddressBan(range, ban) => penalties::set_address_ban(db, *range, ban.as_ref()),
        Write::ResetRating(player) => ratings.reset(db, *player),
        Write::DropMessagesFrom(sender) => messages::drop_from(db, sender),
        Write::Record(serial, record) => db.run(
            "UPDATE games SET format = ?1, record = ?2 WHERE serial = ?3",
            params![FORMAT, frame::wrap(record), *serial as i64],
        ),
        Write::Erase { player, is_retired } => accounts::erase(db, player, *is_retired),
        Write::Report(report) => reports::add(db, report, at),
        Write::ResolveReport(id) => reports::resolve(db, *id),
        Write::DeleteExpired => {
            penalties::delete_expired(db, at)?;
            addresses::delete_expired(db, at)?;
            reports::delete_expired(db, at)
        }
    }
}

/// Returns whether there may be more to delete.
fn trim(db: &dyn Db, below: i64) -> Result<bool, DbError> {
    let sql = "SELECT batch, length(facts) AS bytes FROM journal WHERE batch < ?1
        ORDER BY batch LIMIT ?2";
    let oldest: Vec<[i64; 2]> = db.all(sql, params![below, TRIM_ROWS + 1], |row| {
        Ok([row.get("batch")?, row.get("bytes")?])
    })?;
    let (mut stop, mut total) = (below, 0);
    for (count, [batch, bytes]) in (0..).zip(oldest) {
        if total >= TRIM_BYTES || count >= TRIM_ROWS {
            stop = batch;
            break;
        }
        total += bytes;
    }
    db.run("DELETE FROM journal WHERE batch < ?1", params![stop])?;

    // Parts that are ahead of their room's checkpoint may belong to one that is being written.
    let stale_parts = db.count(
        "DELETE FROM checkpoint_parts WHERE (room, sequence, part) IN (
            SELECT room, sequence, part FROM checkpoint_parts AS piece WHERE NOT EXISTS (
                SELECT 1 FROM rooms WHERE id = piece.room AND sequence <= piece.sequence)
            LIMIT ?1)",
        params![TRIM_PARTS],
    )?;
    Ok(stop < below || stale_parts == u64::from(TRIM_PARTS))
}
