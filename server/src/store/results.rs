//! A finished game with its score and ratings, all in one transaction.

use portside_protocol::battleships::{GameId, RatingChange, Score};
use portside_rules::{
    battleships::{Record, Side},
    text::PlayerName,
};
use rusqlite::Connection;
use skillratings::{
    Outcomes,
    glicko2::{Glicko2Config, Glicko2Rating, glicko2},
};

use super::{
    changes::run,
    format::{self, FORMAT},
};
use crate::{clock::Moment, ids::PlayerId};

pub(crate) struct FinishedGame {
    pub(crate) game: GameId,
    pub(crate) players: [PlayerId; 2],
    pub(crate) rated: bool,
    pub(crate) record: Record,
}

impl FinishedGame {
    pub(crate) fn side_of(&self, player: PlayerId) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.players[side] == player)
    }
}

/// Where two players stand after a game.
pub(crate) struct Standing {
    pub(crate) game: GameId,
    names: [PlayerName; 2],
    wins: [u32; 2],
    pub(crate) ratings: Option<[RatingChange; 2]>,
}

impl Standing {
    /// The score, with `side` first.
    pub(crate) fn score(&self, side: Side) -> Score {
        let order = [side, side.other()];
        Score {
            names: order.map(|side| self.names[side].clone()),
            wins: order.map(|side| self.wins[side]),
        }
    }
}

pub(super) fn store_game(db: &Connection, game: &FinishedGame, at: Moment) -> rusqlite::Result<()> {
    let mut changes = [None; 2];
    if let Some(side) = game.record.ending.winner() {
        let (winner, loser) = (game.players[side], game.players[side.other()]);
        run(db, "UPDATE players SET wins = wins + 1 WHERE id = ?", [winner.0])?;
        run(db, "UPDATE players SET losses = losses + 1 WHERE id = ?", [loser.0])?;
        run(
            db,
            "INSERT INTO scores VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET wins = wins + 1",
            [winner.0, loser.0],
        )?;
        if game.rated {
            let before = (rating(db, winner)?, rating(db, loser)?);
            let after = glicko2(&before.0, &before.1, &Outcomes::WIN, &Glicko2Config::new());
            changes[side] = Some(rerate(db, winner, before.0, after.0)?);
            changes[side.other()] = Some(rerate(db, loser, before.1, after.1)?);
        }
    }
    let ([a, b], id) = (game.players, game.game);
    let row = (
        id.room as i64,
        id.number,
        at.0,
        a.0,
        b.0,
        changes[0],
        changes[1],
        FORMAT,
        format::encode(&game.record),
    );
    run(db, "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
}

pub(super) fn standing(db: &Connection, game: &FinishedGame) -> rusqlite::Result<Standing> {
    let [a, b] = game.players;
    let changes: [Option<i32>; 2] = db
        .prepare_cached("SELECT change_a, change_b FROM games WHERE room = ? AND number = ?")?
        .query_row((game.game.room as i64, game.game.number), |row| {
            Ok([row.get(0)?, row.get(1)?])
        })?;
    let now = |player, change| {
        rating(db, player).map(|now| RatingChange { rating: now.rating.round() as i32, change })
    };
    let ratings = match changes {
        [Some(change_a), Some(change_b)] => Some([now(a, change_a)?, now(b, change_b)?]),
        _ => None,
    };
    Ok(Standing {
        game: game.game,
        names: game.record.players.clone(),
        wins: head_to_head(db, a, b)?,
        ratings,
    })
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

fn rating(db: &Connection, player: PlayerId) -> rusqlite::Result<Glicko2Rating> {
    db.prepare_cached("SELECT rating, deviation, volatility FROM players WHERE id = ?")?.query_row(
        [player.0],
        |row| {
            Ok(Glicko2Rating {
                rating: row.get(0)?,
                deviation: row.get(1)?,
                volatility: row.get(2)?,
            })
        },
    )
}

/// Returns the change as the player will see it, in whole points.
fn rerate(
    db: &Connection,
    player: PlayerId,
    before: Glicko2Rating,
    after: Glicko2Rating,
) -> rusqlite::Result<i32> {
    let sql = "UPDATE players SET rated_games = rated_games + 1, rating = ?, deviation = ?, volatility = ? WHERE id = ?";
    run(db, sql, (after.rating, after.deviation, after.volatility, player.0))?;
    Ok((after.rating.round() - before.rating.round()) as i32)
}
