//! Answering questions about the records.

use portside_protocol::{
    Code, Refusal,
    battleships::Score,
    hall::{HISTORY_PAGE, PastGame, Query, Reply},
};
use portside_rules::{
    battleships::{Record, Side},
    text::PlayerName,
};

use super::{Runtime, pool::Finished, unreadable};
use crate::{
    common::{ids::Player, origin::Tenant},
    engine::peer::Peer,
    store::{Account, DbError, Reader, StoredGame, format},
};

/// A store that cannot be read is a fault. A question with no answer is only refused.
type Answer<T> = Result<Result<T, Refusal>, DbError>;

impl Runtime {
    /// An account, for the operator.
    pub(crate) async fn account(&self, name: PlayerName) -> Result<Account, Refusal> {
        self.read(Tenant::Server, move |reader| account(reader, &name)).await?
    }

    pub(super) async fn answer(
        &self,
        asker: &Peer,
        query: Query,
    ) -> Result<Finished<Result<Reply, Refusal>>, Refusal> {
        let player = asker.player.clone();
        let ask = move |reader: &mut Box<dyn Reader>| {
            answer(&**reader, player, query).map_err(unreadable)?
        };
        self.readers.run(asker.tenant(), ask).await
    }
}

pub(crate) fn answer(reader: &dyn Reader, me: Player, query: Query) -> Answer<Reply> {
    Ok(match query {
        Query::Stats { name: None } => Ok(Reply::Stats(reader.stats(me.id)?)),
        Query::Stats { name: Some(name) } => match account(reader, &name)? {
            Ok(other) => Ok(Reply::Stats(reader.stats(other.player.id)?)),
            Err(refusal) => Err(refusal),
        },
        Query::Top => Ok(Reply::Top(reader.top()?)),
        Query::History { before } => {
            let games = reader.history(me.id, before, HISTORY_PAGE.into())?;
            Ok(Reply::History(games.into_iter().map(past_game).collect::<Result<_, _>>()?))
        }
        Query::Score { name } => match account(reader, &name)? {
            Ok(Account { player: other, .. }) => {
                let wins = reader.head_to_head(me.id, other.id)?;
                Ok(Reply::Score(Score { names: [me.name, other.name], wins }))
            }
            Err(refusal) => Err(refusal),
        },
        Query::Record { game } => {
            let found = match game {
                Some(game) => reader.game(me.id, game)?,
                None => reader.history(me.id, None, 1)?.pop(),
            };
            match found {
                Some(game) => Ok(Reply::Record {
                    you: Side::BOTH[usize::from(game.seat)],
                    record: format::decode(&game.record)?,
                }),
                None => {
                    Err(Code::NotFound
                        .because("you have no such finished game here; play one first"))
                }
            }
        }
        _ => Err(Code::WrongPlace.because("the records cannot answer that")),
    })
}

fn account(reader: &dyn Reader, name: &PlayerName) -> Answer<Account> {
    let unknown = || Code::NotFound.because(format_args!("nobody here is named {name}"));
    Ok(reader.account(name)?.ok_or_else(unknown))
}

pub(crate) fn past_game(game: StoredGame) -> Result<PastGame, DbError> {
    let Record { rules, ending, .. } = format::decode(&game.record)?;
    Ok(PastGame {
        serial: game.serial,
        game: game.id,
        ended_unix_seconds: game.ended.0 as u64 / 1000,
        you: Side::BOTH[usize::from(game.seat)],
        opponent: game.opponent,
        rules,
        ending,
        rating_change: game.rating_change,
    })
}
