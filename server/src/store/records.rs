//! Questions about finished games. Each is answered from an index.

use portside_protocol::{
    battleships::GameId,
    hall::{PastGame, Stats},
};
use portside_rules::battleships::{Record, Side};
use rusqlite::{OptionalExtension, Row};

use super::{DbError, Reader, accounts, format, results};
use crate::ids::PlayerId;

const TOP: &str = "SELECT * FROM players
    WHERE rated_games > 0 AND NOT bot AND NOT banned AND secret_hash IS NOT NULL
    ORDER BY rating DESC LIMIT 20";

const HISTORY: &str = "SELECT own.*, id, name, bot FROM (
        SELECT serial, room, number, ended, record, 0 AS side, player_b AS opponent, change_a AS change
            FROM games WHERE player_a = ?1 AND serial < ?2
        UNION ALL
        SELECT serial, room, number, ended, record, 1, player_a, change_b
            FROM games WHERE player_b = ?1 AND serial < ?2
        ORDER BY serial DESC LIMIT ?3
    ) AS own JOIN players ON id = opponent ORDER BY serial DESC";

const RECORD: &str = "SELECT player_b = ?1, record FROM games WHERE room = ?2 AND number = ?3 AND ?1 IN (player_a, player_b)";

fn stats(row: &Row<'_>) -> rusqlite::Result<Stats> {
    Ok(Stats {
        who: accounts::player(row)?.identity(),
        wins: row.get("wins")?,
        losses: row.get("losses")?,
        rated_games: row.get("rated_games")?,
        rating: row.get::<_, f64>("rating")?.round() as i32,
        deviation: row.get::<_, f64>("deviation")?.round() as u32,
        bouts: row.get("bouts")?,
        bouts_won: row.get("bouts_won")?,
    })
}

fn side(is_b: bool) -> Side {
    if is_b { Side::B } else { Side::A }
}

impl Reader {
    pub(crate) fn stats(&self, player: PlayerId) -> Result<Stats, DbError> {
        Ok(self
            .db
            .prepare_cached("SELECT * FROM players WHERE id = ?")?
            .query_row([player.0], stats)?)
    }

    pub(crate) fn top(&self) -> Result<Vec<Stats>, DbError> {
        Ok(self.db.prepare_cached(TOP)?.query_map([], stats)?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn head_to_head(&self, a: PlayerId, b: PlayerId) -> Result<[u32; 2], DbError> {
        Ok(results::head_to_head(&self.db, a, b)?)
    }

    /// Up to `count` of a player's games, newest first.
    pub(crate) fn history(
        &self,
        player: PlayerId,
        before: Option<u64>,
        count: u32,
    ) -> Result<Vec<PastGame>, DbError> {
        let before = before.and_then(|serial| i64::try_from(serial).ok()).unwrap_or(i64::MAX);
        let past_game = |row: &Row<'_>| {
            let record: Record = format::decode(&row.get::<_, Vec<u8>>("record")?)?;
            Ok(PastGame {
                serial: row.get::<_, i64>("serial")? as u64,
                game: GameId {
                    room: row.get::<_, i64>("room")? as u64,
                    number: row.get("number")?,
                },
                ended_unix_seconds: row.get::<_, i64>("ended")? as u64 / 1000,
                you: side(row.get("side")?),
                opponent: accounts::player(row)?.identity(),
                rules: record.rules,
                ending: record.ending,
                rating_change: row.get("change")?,
            })
        };
        self.db
            .prepare_cached(HISTORY)?
            .query_and_then((player.0, before, count), past_game)?
            .collect()
    }

    /// A game that `player` took part in, with the side they had.
    pub(crate) fn record(
        &self,
        player: PlayerId,
        game: GameId,
    ) -> Result<Option<(Side, Record)>, DbError> {
        let read = |row: &Row<'_>| Ok((side(row.get(0)?), row.get::<_, Vec<u8>>(1)?));
        let found = self
            .db
            .prepare_cached(RECORD)?
            .query_row((player.0, game.room as i64, game.number), read)
            .optional()?;
        found.map(|(side, bytes)| Ok((side, format::decode(&bytes)?))).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    #[test]
    fn no_question_scans_a_table() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let plan = |sql: &str| {
            let mut explain = store.db.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
            explain
                .raw_query()
                .mapped(|row| row.get::<_, String>(3))
                .map(Result::unwrap)
                .collect::<Vec<_>>()
                .join("\n")
        };
        assert_eq!(plan(TOP), "SCAN players USING INDEX leaderboard");
        for plan in [plan(HISTORY), plan(RECORD)] {
            assert!(
                plan.contains("SEARCH games USING INDEX")
                    && !plan.contains("SCAN games")
                    && !plan.contains("SCAN players"),
                "{plan}"
            );
        }
        assert!(plan(HISTORY).contains("MERGE"), "history must not sort all of a player's games");
    }
}
