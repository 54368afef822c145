use std::collections::{BTreeSet, HashMap};

use portside_protocol::{Code, Refusal, hall::InviteCode};

use super::tournament::Tournament;
use crate::{
    common::{
        ids::{PlayerId, RoomId},
        origin::AddressDigest,
        rate::{Buckets, Rate},
        time::Moment,
    },
    engine::{
        context::Context,
        quota::{Quota, Usage},
    },
    store::{Write, format},
};

const TOURNAMENTS: Quota = Quota { limit: 500, things: "tournaments", advice: "try later" };
/// Games that one address may schedule: two of the largest round robins an hour.
const GAMES: Rate = Rate { per_second: 4_032.0 / 3_600.0, burst: 4_032.0 };

/// To change a tournament, [`Self::take`] it out, and [`Self::put`] it back.
pub(crate) struct Tournaments {
    by_code: HashMap<InviteCode, (Tournament, Option<Moment>)>,
    by_member: HashMap<PlayerId, InviteCode>,
    by_room: HashMap<RoomId, InviteCode>,
    by_wake: BTreeSet<(Moment, InviteCode)>,
    usage: Usage,
    scheduled_games: Buckets<AddressDigest>,
}

impl Tournaments {
    pub(crate) fn new() -> Self {
        Self {
            by_code: HashMap::new(),
            by_member: HashMap::new(),
            by_room: HashMap::new(),
            by_wake: BTreeSet::new(),
            usage: Usage::default(),
            scheduled_games: Buckets::new(GAMES),
        }
    }

    pub(crate) fn get(&self, code: &InviteCode) -> Option<&Tournament> {
        self.by_code.get(code).map(|(tournament, _)| tournament)
    }

    pub(crate) fn of(&self, member: PlayerId) -> Option<&Tournament> {
        self.get(self.by_member.get(&member)?)
    }

    pub(super) fn code_of_room(&self, room: RoomId) -> Option<InviteCode> {
        self.by_room.get(&room).cloned()
    }

    pub(super) fn codes(&self) -> BTreeSet<InviteCode> {
        self.by_code.keys().cloned().collect()
    }

    pub(crate) fn may_watch(&self, member: PlayerId, room: RoomId) -> bool {
        self.by_room.get(&room).is_some_and(|code| self.by_member.get(&member) == Some(code))
    }

    pub(crate) fn next_wake(&self) -> Option<Moment> {
        self.by_wake.first().map(|&(at, _)| at)
    }

    pub(super) fn next_due(&self, now: Moment) -> Option<InviteCode> {
        self.by_wake.first().filter(|&&(at, _)| at <= now).map(|(_, code)| code.clone())
    }

    pub(super) fn check_space(&self, address: Option<AddressDigest>) -> Result<(), Refusal> {
        TOURNAMENTS.check(&self.usage, address)
    }

    /// Counts the games of a tournament that is about to start, unless there have been too many.
    pub(super) fn book_games(
        &mut self,
        address: Option<AddressDigest>,
        games: usize,
        now: Moment,
    ) -> Result<(), Refusal> {
        let Some(address) = address else { return Ok(()) };
        if !self.scheduled_games.has_room(&address, now) {
            return Err(Code::Limit.because(format_args!(
                "the limit is {} tournament games an hour from one address",
                GAMES.burst
            )));
        }
        self.scheduled_games.charge(address, games as f64, now);
        Ok(())
    }

    pub(super) fn take(&mut self, code: &InviteCode) -> Option<Tournament> {
        let (tournament, wake) = self.by_code.remove(code)?;
        for member in &tournament.members {
            self.by_member.remove(member);
        }
        for room in tournament.rooms.values() {
            self.by_room.remove(room);
        }
        if let Some(at) = wake {
            self.by_wake.remove(&(at, code.clone()));
        }
        self.usage.remove(tournament.made_from, 1);
        Some(tournament)
    }

    /// Adds a tournament that is stored as it is, to be woken at a certain time.
    pub(super) fn put(&mut self, tournament: Tournament, wake: Option<Moment>) {
        let code = &tournament.code;
        self.by_member.extend(tournament.members.iter().map(|&member| (member, code.clone())));
        self.by_room.extend(tournament.rooms.values().map(|&room| (room, code.clone())));
        self.by_wake.extend(wake.map(|at| (at, code.clone())));
        self.usage.add(tournament.made_from, 1);
        self.by_code.insert(code.clone(), (tournament, wake));
    }

    /// As [`Self::put`], for one that has changed. One with no members left is dropped.
    pub(super) fn save(
        &mut self,
        mut tournament: Tournament,
        wake: Option<Moment>,
        cx: &mut Context<'_>,
    ) {
        let (code, changes) = (tournament.code.clone(), &mut cx.transaction.changes);
        if tournament.members.is_empty() {
            return changes.write(Write::Tournament(code, None));
        }
        let since = tournament.since;
        tournament.since = cx.services.calendar.past_date(since, cx.now);
        changes.write(Write::Tournament(code, Some(format::encode(&tournament))));
        self.put(Tournament { since, ..tournament }, wake);
    }
}
