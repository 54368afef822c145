//! A finished game with its score and ratings, all in one transaction.

use portside_protocol::battleships::RatingChange;
use rusqlite::{Connection, Row};
use skillratings::glicko2::Glicko2Rating;

use super::sql::run;
use crate::{
    common::{ids::PlayerId, time::Moment},
    store::{FinishedGame, Standing, format::FORMAT, rating},
};

pub(super) fn store_bout(
    db: &Connection,
    players: &[PlayerId],
    winner: Option<PlayerId>,
) -> rusqlite::Result<()> {
    for &player in players {
        let sql = "UPDATE players SET bouts = bouts + 1, bouts_won = bouts_won + ? WHERE id = ?";
        run(db, sql, (Some(player) == winner, player.0))?;
    }
    Ok(())
}

pub(super) fn store_game(db: &Connection, game: &FinishedGame, at: Moment) -> rusqlite::Result<()> {
    let players = game.players.each_ref().map(|player| player.id);
    let mut changes = [None; 2];
    if let Some(seat) = game.winner.map(usize::from) {
        let (winner, loser) = (players[seat], players[1 - seat]);
        run(db, "UPDATE players SET wins = wins + 1 WHERE id = ?", [winner.0])?;
        run(db, "UPDATE players SET losses = losses + 1 WHERE id = ?", [loser.0])?;
        run(
            db,
            "INSERT INTO scores VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET wins = wins + 1",
            [winner.0, loser.0],
        )?;
        if game.rated {
            let before = [rating_at(db, winner, at)?, rating_at(db, loser, at)?];
            let after = rating::after_game(before);
            changes[seat] = Some(rerate(db, winner, before[0], after[0], at)?);
            changes[1 - seat] = Some(rerate(db, loser, before[1], after[1], at)?);
        }
    }
    let ([a, b], id) = (players, game.id);
    let row = (
        id.room as i64,
        id.number,
        at.0,
        a.0,
        b.0,
        changes[0],
        changes[1],
        FORMAT,
        &game.record,
        game.is_public,
    );
    run(db, "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
}

pub(super) fn standing(db: &Connection, game: &FinishedGame) -> rusqlite::Result<Standing> {
    let [a, b] = game.players.each_ref().map(|player| player.id);
    let changes: [Option<i32>; 2] = db
        .prepare_cached("SELECT change_a, change_b FROM games WHERE room = ? AND number = ?")?
        .query_row((game.id.room as i64, game.id.number), |row| Ok([row.get(0)?, row.get(1)?]))?;
    let now = |player, change| {
        // Time changes only the deviation.
        rating_at(db, player, Moment::default())
            .map(|now| RatingChange { rating: now.rating.round() as i32, change })
    };
    let ratings = match changes {
        [Some(change_a), Some(change_b)] => Some([now(a, change_a)?, now(b, change_b)?]),
        _ => None,
    };
    Ok(Standing { game: game.id, wins: head_to_head(db, a, b)?, ratings })
}

/// The games that `a` has won against `b`, and `b` against `a`.
pub(super) fn head_to_head(
    db: &Connection,
    a: PlayerId,
    b: PlayerId,
) -> rusqlite::Result<[u32; 2]> {
    let mut query = db.prepare_cached(
        "SELECT coalesce(sum(wins), 0) FROM scores WHERE winner = ? AND loser = ?",
    )?;
    Ok([
        query.query_row([a.0, b.0], |row| row.get(0))?,
        query.query_row([b.0, a.0], |row| row.get(0))?,
    ])
}

pub(super) fn reset_rating(db: &Connection, player: PlayerId) -> rusqlite::Result<()> {
    let Glicko2Rating { rating, deviation, volatility } = Glicko2Rating::new();
    let sql = "UPDATE players SET rated_games = 0, rating = ?, deviation = ?, volatility = ?,
        rated_at = 0 WHERE id = ?";
    run(db, sql, (rating, deviation, volatility, player.0))
}

fn rating_at(db: &Connection, player: PlayerId, now: Moment) -> rusqlite::Result<Glicko2Rating> {
    db.prepare_cached("SELECT rating, deviation, volatility, rated_at FROM players WHERE id = ?")?
        .query_row([player.0], |row| read_rating(row, now))
}

pub(super) fn read_rating(row: &Row<'_>, now: Moment) -> rusqlite::Result<Glicko2Rating> {
    let stored = Glicko2Rating {
        rating: row.get("rating")?,
        deviation: row.get("deviation")?,
        volatility: row.get("volatility")?,
    };
    Ok(rating::after_rest(stored, now.since(Moment(row.get("rated_at")?))))
}

/// Returns the change as the player will see it, in whole points.
fn rerate(
    db: &Connection,
    player: PlayerId,
    before: Glicko2Rating,
    after: Glicko2Rating,
    at: Moment,
) -> rusqlite::Result<i32> {
    let sql = "UPDATE players SET rated_games = rated_games + 1, rating = ?, deviation = ?,
        volatility = ?, rated_at = ? WHERE id = ?";
    run(db, sql, (after.rating, after.deviation, after.volatility, at.0, player.0))?;
    Ok((after.rating.round() - before.rating.round()) as i32)
}
