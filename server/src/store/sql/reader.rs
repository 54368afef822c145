//! Answering questions from a connection that only reads.

use std::net::IpAddr;

use portside_engine::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    store::{RecordId, RoomListing, StoredTournament},
};
use portside_protocol::{
    api::TournamentId,
    battleships::GameId,
    hall::{InviteCode, Stats},
};
use portside_rules::text::PlayerName;

use super::{
    Db, accounts, addresses, checked::Damaged, credentials, messages, records, recovery, reports,
};
use crate::store::{
    Account, Credential, DbError, Perspective, Reader, StoredGame, StoredMessage, StoredReport,
    StoredRoom,
};

pub(in crate::store) struct SqlReader<D> {
    db: D,
    damaged: Damaged,
}

impl<D: Db> SqlReader<D> {
    pub(in crate::store) fn new(db: D) -> Self {
        Self { db, damaged: Damaged::default() }
    }

    /// Asks twice if need be, since only a question shows that an idle connection has died.
    fn ask<T>(&self, question: impl Fn(&dyn Db) -> Result<T, DbError>) -> Result<T, DbError> {
        match question(&self.db) {
            Err(DbError::Unavailable(_)) => question(&self.db),
            answer => answer,
        }
    }

    fn ask_at_one_moment<T>(
        &self,
        question: impl Fn(&dyn Db) -> Result<T, DbError>,
    ) -> Result<T, DbError> {
        self.ask(|db| {
            db.run("BEGIN", &[])?;
            let answer = question(db);
            db.count("ROLLBACK", &[])?;
            answer
        })
    }
}

impl<D: Db + Send> Reader for SqlReader<D> {
    fn account(&self, name: &PlayerName) -> Result<Option<Account>, DbError> {
        self.ask(|db| accounts::find(db, name))
    }

    fn accounts(&self, players: &[PlayerId]) -> Result<Vec<Account>, DbError> {
        self.ask(|db| accounts::of_players(db, players))
    }

    fn holder(&self, credential: &Credential, now: Moment) -> Result<Option<PlayerName>, DbError> {
        self.ask(|db| {
            let holder = credentials::holder(db, credential, now)?;
            holder.map(|id| accounts::name_of(db, id)).transpose()
        })
    }

    fn messages(&self, player: PlayerId) -> Result<Vec<StoredMessage>, DbError> {
        self.ask(|db| messages::of(db, player, &self.damaged))
    }

    fn stats(&self, player: PlayerId, now: Moment) -> Result<Stats, DbError> {
        self.ask(|db| records::stats(db, player, now))
    }

    fn against_bots(&self, player: PlayerId) -> Result<[u32; 2], DbError> {
        self.ask(|db| records::against_bots(db, player))
    }

    fn top(&self, now: Moment) -> Result<Vec<Stats>, DbError> {
        self.ask(|db| records::top(db, now))
    }

    fn top_bots(&self, now: Moment) -> Result<Vec<Stats>, DbError> {
        self.ask(|db| records::top_bots(db, now))
    }

    fn head_to_head(&self, a: PlayerId, b: PlayerId) -> Result<[u32; 2], DbError> {
        self.ask(|db| records::head_to_head(db, a, b))
    }

    fn history(
        &self,
        whose: Perspective,
        before: Option<u64>,
        count: u32,
    ) -> Result<Vec<StoredGame>, DbError> {
        self.ask(|db| records::history(db, whose, before, count, &self.damaged))
    }

    fn game(&self, whose: Perspective, game: GameId) -> Result<Option<StoredGame>, DbError> {
        self.ask(|db| records::game(db, whose, game, &self.damaged))
    }

    fn names_from(&self, address: IpAddr, now: Moment) -> Result<Vec<PlayerName>, DbError> {
        self.ask(|db| addresses::names_from(db, address, now))
    }

    fn penalised(&self) -> Result<Vec<Account>, DbError> {
        self.ask(|db| accounts::penalised(db))
    }

    fn open_reports(&self) -> Result<u64, DbError> {
        self.ask(|db| reports::count_open(db))
    }

    fn reports(&self) -> Result<Vec<StoredReport>, DbError> {
        self.ask(|db| reports::all(db, &self.damaged))
    }

    fn room(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError> {
        self.ask_at_one_moment(|db| recovery::room(db, room, &self.damaged))
    }

    fn idle_rooms(&self) -> Result<Vec<(RoomId, Option<RoomListing>)>, DbError> {
        self.ask(recovery::idle_rooms)
    }

    fn checkpoint(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError> {
        self.ask_at_one_moment(|db| Ok(recovery::checkpoints(db, &[room])?.remove(&room)))
    }

    fn tournament(&self, code: &InviteCode) -> Result<Option<StoredTournament>, DbError> {
        self.ask(|db| recovery::tournament(db, code, &self.damaged))
    }

    fn tournament_with_id(&self, id: &TournamentId) -> Result<Option<StoredTournament>, DbError> {
        self.ask(|db| recovery::tournament_with_id(db, id, &self.damaged))
    }

    fn players_of(&self, game: GameId) -> Result<Option<[Player; 2]>, DbError> {
        self.ask(|db| records::players_of(db, game))
    }

    fn take_damaged(&self) -> Vec<RecordId> {
        self.damaged.take()
    }
}
