//! One batch, as one transaction.

use rusqlite::{Connection, TransactionBehavior};

use super::{accounts, credentials, letters, penalties, reports, results, sightings, sql::run};
use crate::{
    common::time::Moment,
    store::{
        Changes, Checkpoint, Committed, StoredInvite, StoredRoom, Write,
        format::{self, FORMAT},
    },
};

/// The most that one trim deletes from the journal, unless a single row is larger.
const TRIM_BYTES: i64 = 1024 * 1024;
const TRIM_ROWS: usize = 2_000;
const TRIM_PARTS: usize = 8;

pub(super) fn commit(
    db: &mut Connection,
    number: i64,
    at: Moment,
    changes: &Changes,
) -> rusqlite::Result<Committed> {
    let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let inserted = tx
        .prepare_cached("INSERT OR IGNORE INTO journal VALUES (?, ?, ?, ?)")?
        .execute((number, at.0, FORMAT, changes.facts()))?;
    let is_retry = inserted == 0;
    let mut committed = Committed::default();
    for write in changes.writes() {
        if !is_retry {
            execute(&tx, write, at)?;
        }
        match write {
            Write::Game(game) => committed.standings.push(results::standing(&tx, game)?),
            Write::Trim { below } => committed.has_more_to_trim = Some(trim(&tx, *below)?),
            _ => {}
        }
    }
    tx.commit()?;
    Ok(committed)
}

/// About how many pages a commit of `changes` adds to the write-ahead log.
pub(super) fn estimate_pages(changes: &Changes) -> usize {
    const PAGE_BYTES: usize = 4096;
    let pages = |write: &Write| match write {
        Write::Tournament(_, Some(bytes))
        | Write::CheckpointPart { bytes, .. }
        | Write::Checkpoint(Checkpoint { bytes, .. }) => 1 + bytes.len() / PAGE_BYTES,
        Write::Game(_) | Write::Claim { .. } | Write::Report(_) => 6,
        _ => 2,
    };
    2 + changes.facts().len() / PAGE_BYTES + changes.writes().iter().map(pages).sum::<usize>()
}

fn execute(db: &Connection, write: &Write, at: Moment) -> rusqlite::Result<()> {
    match write {
        Write::OpenRoom(room) => {
            let StoredRoom { id, kind, opened_from, touched, sequence, checkpoint, .. } = &**room;
            let opened_from = opened_from.map(|address| address.0);
            run(
                db,
                "INSERT INTO rooms (id, kind, format, sequence, touched, checkpoint, opened_from)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                (id.0, kind, FORMAT, sequence, touched.0, checkpoint, opened_from),
            )
        }
        Write::CheckpointPart { room, sequence, index, bytes } => run(
            db,
            "REPLACE INTO checkpoint_parts VALUES (?, ?, ?, ?)",
            (room.0, sequence, index, bytes),
        ),
        Write::Checkpoint(Checkpoint { room, sequence, touched, parts, bytes }) => run(
            db,
            "UPDATE rooms SET format = ?, sequence = ?, touched = ?, parts = ?, checkpoint = ?
             WHERE id = ?",
            (FORMAT, sequence, touched.0, parts, bytes, room.0),
        ),
        Write::CloseRoom(room) => run(db, "DELETE FROM rooms WHERE id = ?", [room.0]),
        Write::Quarantine(room) => {
            let row =
                (room.id.0, &room.kind, FORMAT, &room.checkpoint, format::encode(&room.facts));
            run(db, "REPLACE INTO quarantine VALUES (?, ?, ?, ?, ?)", row)?;
            execute(db, &Write::CloseRoom(room.id), at)
        }
        // Doing it again is harmless, so `commit` does it on every try.
        Write::Trim { .. } => Ok(()),
        Write::Game(game) => results::store_game(db, game, at),
        Write::Bout { players, winner } => results::store_bout(db, players, *winner),
        Write::Invite(StoredInvite { host, made, made_from, bytes }) => run(
            db,
            "REPLACE INTO invites (player, made, format, invite, made_from) VALUES (?, ?, ?, ?, ?)",
            (host.0, made.0, FORMAT, bytes, made_from.map(|address| address.0)),
        ),
        Write::Uninvite(player) => run(db, "DELETE FROM invites WHERE player = ?", [player.0]),
        Write::Tournament(code, Some(bytes)) => {
            run(db, "REPLACE INTO tournaments VALUES (?, ?, ?)", (code.to_string(), FORMAT, bytes))
        }
        Write::Tournament(code, None) => {
            run(db, "DELETE FROM tournaments WHERE code = ?", [code.to_string()])
        }
        Write::Claim { name, credential, lapses, from } => {
            accounts::claim(db, name, credential, *lapses, (*from, at))
        }
        Write::Admit { name, hash, expires } => accounts::admit(db, name, hash, *expires),
        Write::Seen(player, address) => sightings::add(db, *player, *address, at),
        Write::Lapse(player, at) => accounts::set_lapse(db, *player, *at),
        Write::Passcode { by, hash, expires } => {
            credentials::open_passcode(db, *by, hash, *expires)
        }
        Write::Redeem { passcode, new } => credentials::redeem(db, passcode, new, at),
        Write::KeepOnly(kept) => credentials::keep_only(db, *kept),
        Write::Letter(to, letter) => letters::add(db, *to, letter, at),
        Write::DropLetters(player, last) => letters::drop_read(db, *player, *last),
        Write::Ignore { player, key, is_ignored } => {
            letters::set_ignored(db, *player, key, *is_ignored)
        }
        Write::DeclareBot(player) => run(db, "UPDATE players SET bot = 1 WHERE id = ?", [player.0]),
        Write::Visit(player, room) => run(
            db,
            "UPDATE players SET visiting = ? WHERE id = ?",
            (room.map(|room| room.0), player.0),
        ),
        Write::Sanction(player, sanction) => accounts::sanction(db, *player, sanction),
        Write::AddressBan(range, ban) => penalties::set_address_ban(db, *range, ban.as_ref()),
        Write::ResetRating(player) => results::reset_rating(db, *player),
        Write::DropLettersFrom(sender) => letters::drop_from(db, sender),
        Write::Record(serial, record) => run(
            db,
            "UPDATE games SET format = ?, record = ? WHERE serial = ?",
            (FORMAT, record, *serial as i64),
        ),
        Write::Erase { player, is_retired } => accounts::erase(db, player, *is_retired),
        Write::Report(report) => reports::add(db, report, at),
        Write::Sweep => {
            penalties::sweep(db, at)?;
            sightings::sweep(db, at)?;
            reports::sweep(db, at)
        }
    }
}

/// Returns whether there may be more to delete.
fn trim(db: &Connection, below: i64) -> rusqlite::Result<bool> {
    let mut oldest = db.prepare_cached(
        "SELECT batch, length(facts) FROM journal WHERE batch < ? ORDER BY batch",
    )?;
    let mut rows = oldest.query([below])?;
    let (mut stop, mut bytes, mut count) = (below, 0, 0);
    while let Some(row) = rows.next()? {
        if bytes >= TRIM_BYTES || count >= TRIM_ROWS {
            stop = row.get(0)?;
            break;
        }
        bytes += row.get::<_, i64>(1)?;
        count += 1;
    }
    drop(rows);
    run(db, "DELETE FROM journal WHERE batch < ?", [stop])?;

    let stale_parts = db
        .prepare_cached(
            "DELETE FROM checkpoint_parts WHERE rowid IN (
                SELECT rowid FROM checkpoint_parts AS old WHERE NOT EXISTS (
                    SELECT 1 FROM rooms WHERE id = old.room AND sequence = old.sequence)
                LIMIT ?)",
        )?
        .execute([TRIM_PARTS as i64])?;
    Ok(stop < below || stale_parts == TRIM_PARTS)
}
