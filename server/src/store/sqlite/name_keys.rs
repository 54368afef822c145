//! Making the players' keys again, when the Unicode tables behind them have changed.

use portside_rules::text::NameKeys;
use rusqlite::{Connection, OptionalExtension};

use super::sql::run;

pub(super) fn refresh(db: &mut Connection) -> rusqlite::Result<()> {
    let stored = db.query_row("SELECT version FROM name_keys", [], |row| row.get::<_, String>(0));
    if stored.optional()? == Some(NameKeys::version()) {
        return Ok(());
    }
    let tx = db.transaction()?;
    let outdated = outdated(&tx)?;
    // No name holds a colon. A name keeps this key only if another has its real one.
    let set_aside =
        "UPDATE players SET key_by_case = ':' || id, key_by_look = ':' || id WHERE id = ?";
    for (id, _) in &outdated {
        run(&tx, set_aside, [id])?;
    }
    for (id, NameKeys { by_case, by_look }) in &outdated {
        run(&tx, "UPDATE OR IGNORE players SET key_by_case = ? WHERE id = ?", (by_case, id))?;
        run(&tx, "UPDATE OR IGNORE players SET key_by_look = ? WHERE id = ?", (by_look, id))?;
    }
    run(&tx, "DELETE FROM name_keys", [])?;
    run(&tx, "INSERT INTO name_keys VALUES (?)", [NameKeys::version()])?;
    tx.commit()
}

/// The players whose keys have changed, oldest first, with their new ones.
fn outdated(db: &Connection) -> rusqlite::Result<Vec<(i64, NameKeys)>> {
    let sql = "SELECT id, name, key_by_case, key_by_look FROM players WHERE key_by_case IS NOT NULL ORDER BY id";
    db.prepare(sql)?
        .query_map([], |row| {
            let keys = NameKeys::of(&row.get::<_, String>(1)?);
            let stored = NameKeys { by_case: row.get(2)?, by_look: row.get(3)? };
            Ok((keys != stored).then_some((row.get(0)?, keys)))
        })?
        .filter_map(Result::transpose)
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::store::{Store, sqlite::SqliteStore};

    #[test]
    fn keys_from_other_tables_are_made_again_and_the_exact_name_wins() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = SqliteStore::open(folder.path()).unwrap();
        // As if the old tables had seen no likeness between the last two.
        let rows = "INSERT INTO players (name, key_by_case, key_by_look, banned)
            VALUES ('Миша', 'a', 'a', 1), ('pop', 'b', 'b', 0), ('рор', 'c', 'c', 0)";
        store.db.execute_batch(rows).unwrap();
        store.recover().unwrap();
        let reader = store.reader().unwrap();
        let find = |name: &str| reader.account(&name.parse().unwrap()).unwrap().unwrap();
        assert!(find("МИША").ban.is_some());
        assert_eq!(["pop", "POP", "рор"].map(|name| find(name).player.id.0), [2, 2, 3]);
    }
}
