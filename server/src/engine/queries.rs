//! Answering questions about the records.

use portside_protocol::{
    Code, Refusal,
    battleships::Score,
    hall::{HISTORY_PAGE, Query, Reply},
};
use portside_rules::text::PlayerName;

use super::Live;
use crate::{ids::Player, store::Account};

impl Live {
    pub(crate) async fn account(&self, name: PlayerName) -> Result<Account, Refusal> {
        let unknown = Code::NotFound.because(format_args!("nobody here is named {name}"));
        self.read(move |reader| reader.account(&name)).await?.ok_or(unknown)
    }

    pub(crate) async fn answer(&self, asker: &Player, query: Query) -> Result<Reply, Refusal> {
        let me = asker.id;
        match query {
            Query::Stats { name } => {
                let player = match name {
                    Some(name) => self.account(name).await?.player.id,
                    None => me,
                };
                self.read(move |reader| reader.stats(player)).await.map(Reply::Stats)
            }
            Query::Top => self.read(|reader| reader.top()).await.map(Reply::Top),
            Query::History { before } => self
                .read(move |reader| reader.history(me, before, HISTORY_PAGE.into()))
                .await
                .map(Reply::History),
            Query::Score { name } => {
                let Player { id, name, .. } = self.account(name).await?.player;
                let wins = self.read(move |reader| reader.head_to_head(me, id)).await?;
                Ok(Reply::Score(Score { names: [asker.name.clone(), name], wins }))
            }
            Query::Record { game } => {
                let found = self.read(move |reader| {
                    let latest = || Ok(reader.history(me, None, 1)?.first().map(|past| past.game));
                    game.map_or_else(latest, |game| Ok::<_, crate::store::DbError>(Some(game)))?
                        .map_or(Ok(None), |game| reader.record(me, game))
                });
                let (you, record) = found.await?.ok_or_else(|| {
                    Code::NotFound.because("you have no such finished game here; play one first")
                })?;
                Ok(Reply::Record { you, record: Box::new(record) })
            }
            _ => Err(Code::WrongPlace.because("the records cannot answer that")),
        }
    }
}
