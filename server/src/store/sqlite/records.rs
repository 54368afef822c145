//! Questions about finished games. Each is answered from an index.

use portside_protocol::{battleships::GameId, hall::Stats, lobby::Rating};
use rusqlite::{Connection, Row};

use super::{accounts, results};
use crate::{
    common::{ids::PlayerId, time::Moment},
    store::{DbError, Perspective, StoredGame, format, rating},
};

/// A deviation of 110 is [`Rating::SETTLED_DEVIATION`], and is also in the index.
const TOP: &str = "SELECT * FROM players
    WHERE deviation <= 110 AND NOT bot AND NOT banned AND key_by_case IS NOT NULL
        AND deviation * deviation + volatility * volatility * max(?1 - rated_at, 0) * ?2 <= ?3
    ORDER BY rating DESC LIMIT 20";

const TOP_BOTS: &str = "SELECT * FROM players
    WHERE bot AND rated_games > 0 AND NOT banned AND key_by_case IS NOT NULL
    ORDER BY deviation > 110, rating DESC LIMIT 100";

const AGAINST_BOTS: &str = "SELECT
    (SELECT coalesce(sum(scores.wins), 0) FROM scores JOIN players ON id = loser WHERE winner = ?1 AND bot),
    (SELECT coalesce(sum(scores.wins), 0) FROM scores JOIN players ON id = winner WHERE loser = ?1 AND bot)";

const HISTORY: &str = "SELECT own.*, id, name, bot FROM (
        SELECT serial, room, number, ended, format, record, 0 AS seat,
                player_b AS opponent, change_a AS change
            FROM games WHERE player_a = ?1 AND serial < ?2
                AND (?4 IN (player_a, player_b) OR coalesce(public, change_a IS NOT NULL))
        UNION ALL
        SELECT serial, room, number, ended, format, record, 1, player_a, change_b
            FROM games WHERE player_b = ?1 AND serial < ?2
                AND (?4 IN (player_a, player_b) OR coalesce(public, change_a IS NOT NULL))
        ORDER BY serial DESC LIMIT ?3
    ) AS own JOIN players ON id = opponent ORDER BY serial DESC";

const GAME: &str = "SELECT games.*, id, name, bot, player_b = ?1 AS seat,
        iif(player_b = ?1, change_b, change_a) AS change
    FROM games JOIN players ON id = iif(player_b = ?1, player_a, player_b)
    WHERE room = ?2 AND number = ?3 AND ?1 IN (player_a, player_b)
        AND (?4 IN (player_a, player_b) OR coalesce(public, change_a IS NOT NULL))";

pub(super) fn stats(db: &Connection, player: PlayerId, now: Moment) -> rusqlite::Result<Stats> {
    db.prepare_cached("SELECT * FROM players WHERE id = ?")?
        .query_row([player.0], |row| read_stats(row, now))
}

pub(super) fn against_bots(db: &Connection, player: PlayerId) -> rusqlite::Result<[u32; 2]> {
    db.prepare_cached(AGAINST_BOTS)?.query_row([player.0], |row| Ok([row.get(0)?, row.get(1)?]))
}

pub(super) fn top(db: &Connection, now: Moment) -> rusqlite::Result<Vec<Stats>> {
    let growth = rating::SCALE.powi(2) / rating::PERIOD.as_millis() as f64;
    let values = (now.0, growth, Rating::SETTLED_DEVIATION.pow(2));
    db.prepare_cached(TOP)?.query_map(values, |row| read_stats(row, now))?.collect()
}

pub(super) fn top_bots(db: &Connection, now: Moment) -> rusqlite::Result<Vec<Stats>> {
    db.prepare_cached(TOP_BOTS)?.query_map([], |row| read_stats(row, now))?.collect()
}

pub(super) fn history(
    db: &Connection,
    whose: Perspective,
    before: Option<u64>,
    count: u32,
) -> Result<Vec<StoredGame>, DbError> {
    let before = before.and_then(|serial| i64::try_from(serial).ok()).unwrap_or(i64::MAX);
    let values = (whose.player.0, before, count, whose.viewer.0);
    db.prepare_cached(HISTORY)?.query_and_then(values, read_game)?.collect()
}

pub(super) fn game(
    db: &Connection,
    whose: Perspective,
    game: GameId,
) -> Result<Option<StoredGame>, DbError> {
    let key = (whose.player.0, game.room as i64, game.number, whose.viewer.0);
    db.prepare_cached(GAME)?.query_and_then(key, read_game)?.next().transpose()
}

fn read_stats(row: &Row<'_>, now: Moment) -> rusqlite::Result<Stats> {
    let rating = results::read_rating(row, now)?;
    Ok(Stats {
        who: accounts::player(row)?.identity(),
        wins: row.get("wins")?,
        losses: row.get("losses")?,
        rated_games: row.get("rated_games")?,
        rating: rating.rating.round() as i32,
        deviation: rating.deviation.round() as u32,
        bouts: row.get("bouts")?,
        bouts_won: row.get("bouts_won")?,
    })
}

fn read_game(row: &Row<'_>) -> Result<StoredGame, DbError> {
    format::check(row.get("format")?)?;
    Ok(StoredGame {
        serial: row.get::<_, i64>("serial")? as u64,
        id: GameId { room: row.get::<_, i64>("room")? as u64, number: row.get("number")? },
        ended: Moment(row.get("ended")?),
        seat: row.get("seat")?,
        opponent: accounts::player(row)?.identity(),
        rating_change: row.get("change")?,
        record: row.get("record")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sqlite::SqliteStore;

    #[test]
    fn no_question_scans_a_table() {
        let folder = tempfile::tempdir().unwrap();
        let store = SqliteStore::open(folder.path()).unwrap();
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
        assert_eq!(plan(TOP_BOTS), "SCAN players USING INDEX bot_leaderboard");
        for plan in [plan(HISTORY), plan(GAME)] {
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
