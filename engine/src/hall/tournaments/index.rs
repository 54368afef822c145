//! All tournaments: by code, by member, by game, and by when each is next due.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use portside_protocol::{
    Code, Refusal,
    hall::InviteCode,
    tournament::{Event, Open, Options, Stage},
};
use portside_rules::{text::PlayerName, tournament::Outcome};

use super::tournament::Tournament;
use crate::{
    common::{
        ids::{PlayerId, RoomId},
        origin::AddressDigest,
        rate::{Buckets, Rate},
        time::Moment,
    },
    context::Context,
    hall::presence::Presence,
    idle::UNLOAD_AFTER,
    job::Paired,
    peer::Peer,
    quota::{Quota, Usage},
    store::{RecordKind, StoredTournament, Write},
};

const TOURNAMENTS: Quota =
    Quota { limit: 500, things: "unfinished tournaments", advice: "try later" };
/// Games that one address may schedule: two of the largest round robins an hour.
const GAMES: Rate = Rate { per_second: 4_032.0 / 3_600.0, burst: 4_032.0 };

pub(crate) struct Tournaments {
    by_code: HashMap<InviteCode, (Tournament, Option<Moment>)>,
    by_member: HashMap<PlayerId, InviteCode>,
    by_room: HashMap<RoomId, InviteCode>,
    by_wake: BTreeSet<(Moment, InviteCode)>,
    /// Those that are public, and not over.
    listed: BTreeMap<InviteCode, Open>,
    /// Those that are over, and only in the store, each with when it left memory.
    idle: HashMap<InviteCode, Moment>,
    /// Of those that are not over.
    usage: Usage,
    scheduled_games: Buckets<AddressDigest>,
}

impl Default for Tournaments {
    fn default() -> Self {
        Self {
            by_code: HashMap::new(),
            by_member: HashMap::new(),
            by_room: HashMap::new(),
            by_wake: BTreeSet::new(),
            listed: BTreeMap::new(),
            idle: HashMap::new(),
            usage: Usage::default(),
            scheduled_games: Buckets::new(GAMES),
        }
    }
}

impl Tournaments {
    pub(super) fn get(&self, code: &InviteCode) -> Option<&Tournament> {
        self.by_code.get(code).map(|(tournament, _)| tournament)
    }

    pub(super) fn of(&self, member: PlayerId) -> Option<&Tournament> {
        self.get(self.by_member.get(&member)?)
    }

    pub(crate) fn may_watch(&self, member: PlayerId, room: RoomId) -> bool {
        self.by_room.get(&room).is_some_and(|code| self.by_member.get(&member) == Some(code))
    }

    /// Those that can be entered come first, and then the largest.
    pub(crate) fn public(&self) -> Vec<Open> {
        let mut all: Vec<_> = self.listed.values().cloned().collect();
        all.sort_by_key(|one| std::cmp::Reverse((one.open, one.players)));
        all
    }

    pub(crate) fn finish_pairing(
        &mut self,
        Paired { of, round }: Paired,
        presence: &Presence,
        cx: &mut Context<'_>,
    ) {
        self.announce(&of.code, presence, cx, |tournament, _| {
            tournament.add_round(&of.field, round)
        });
    }

    pub(crate) fn book_chat(
        &mut self,
        talker: &Peer,
        bytes: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        let own = self.by_member.get(&talker.player.id).and_then(|code| self.by_code.get_mut(code));
        own.map_or(Ok(Duration::ZERO), |(own, _)| {
            own.members.book_chat(talker.tenant(), bytes, now)
        })
    }

    pub(crate) fn unfinished(&self) -> usize {
        self.usage.total()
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
        self.listed.remove(code);
        for member in tournament.members.iter() {
            self.by_member.remove(&member);
        }
        for room in tournament.rooms() {
            self.by_room.remove(&room);
        }
        if let Some(at) = wake {
            self.by_wake.remove(&(at, code.clone()));
        }
        self.usage.remove(tournament.setup.made_from, (tournament.stage() != Stage::Over).into());
        Some(tournament)
    }

    /// Adds a tournament that is stored as it is, to be woken at a certain time.
    pub(super) fn put(&mut self, tournament: Tournament, wake: Option<Moment>) {
        let code = &tournament.setup.code;
        self.by_member.extend(tournament.members.iter().map(|member| (member, code.clone())));
        self.by_room.extend(tournament.rooms().map(|room| (room, code.clone())));
        self.by_wake.extend(wake.map(|at| (at, code.clone())));
        self.usage.add(tournament.setup.made_from, (tournament.stage() != Stage::Over).into());
        if tournament.setup.options.public && tournament.stage() != Stage::Over {
            self.listed.insert(code.clone(), tournament.table().listed());
        }
        self.by_code.insert(code.clone(), (tournament, wake));
    }

    /// Stores one that has changed. Any games that the change has made due start on the timer.
    pub(super) fn save(&mut self, mut tournament: Tournament, cx: &mut Context<'_>) {
        let (code, is_idle) = (tournament.setup.code.clone(), tournament.members.is_empty());
        if is_idle && tournament.stage() != Stage::Over {
            return cx.transaction.changes.write(Write::DropTournament(code));
        }
        let id = Some(tournament.id(cx.rng));
        let bytes = tournament.encode(|at| cx.services.calendar.past_date(at, cx.now));
        cx.transaction.changes.write(Write::Tournament(StoredTournament {
            code,
            id,
            is_idle,
            bytes,
        }));
        self.put_and_wake(tournament, cx.now);
    }

    fn put_and_wake(&mut self, tournament: Tournament, now: Moment) {
        let wake = if tournament.members.is_empty() {
            now + UNLOAD_AFTER
        } else {
            tournament.expiry().unwrap_or(now)
        };
        self.put(tournament, Some(wake));
    }

    pub(crate) fn add_idle(&mut self, code: InviteCode, since: Moment) {
        self.idle.insert(code, since);
    }

    pub(crate) fn forget_idle(&mut self, code: &InviteCode) {
        self.idle.remove(code);
    }

    pub(crate) fn idle_since(&self, code: &InviteCode) -> Option<Moment> {
        self.idle.get(code).copied()
    }

    pub(crate) fn idle_codes(&self) -> impl Iterator<Item = &InviteCode> {
        self.idle.keys()
    }

    pub(in crate::hall) fn change(
        &mut self,
        code: &InviteCode,
        cx: &mut Context<'_>,
        change: impl FnOnce(&mut Tournament, &mut Context<'_>),
    ) {
        if let Some(mut tournament) = self.take(code) {
            change(&mut tournament, cx);
            self.save(tournament, cx);
        }
    }

    /// Makes a change, and tells the members what it returns.
    pub(super) fn announce(
        &mut self,
        code: &InviteCode,
        presence: &Presence,
        cx: &mut Context<'_>,
        change: impl FnOnce(&mut Tournament, &mut Context<'_>) -> Vec<Event>,
    ) {
        self.change(code, cx, |tournament, cx| {
            let news = change(tournament, cx);
            tell_members(tournament, news, presence, cx);
        });
    }

    /// For once the rooms are recovered. A game whose room was not is played again. Returns whether
    /// the tournament was sound.
    pub(crate) fn recover(
        &mut self,
        stored: &StoredTournament,
        is_lost: impl Fn(RoomId) -> bool,
        cx: &mut Context<'_>,
    ) -> bool {
        let Some(mut tournament) = Tournament::decode(&stored.bytes) else {
            tracing::error!("setting a damaged tournament aside");
            cx.transaction.changes.write(Write::SetAside(RecordKind::Tournament.id(&stored.code)));
            return false;
        };
        tournament.forget_rooms(is_lost);
        if stored.id.is_none() {
            self.save(tournament, cx)
        } else {
            self.put_and_wake(tournament, cx.now)
        }
        true
    }

    pub(crate) fn has(&self, code: &InviteCode) -> bool {
        self.by_code.contains_key(code) || self.idle.contains_key(code)
    }

    pub(crate) fn is_organised_by(&self, code: &InviteCode, player: PlayerId) -> bool {
        self.get(code).is_some_and(|tournament| tournament.setup.organiser.id == player)
    }

    pub(crate) fn organised_by(&self, organiser: PlayerId) -> Vec<InviteCode> {
        self.codes_where(|tournament| tournament.setup.organiser.id == organiser)
    }

    fn codes_where(&self, holds: impl Fn(&Tournament) -> bool) -> Vec<InviteCode> {
        let matching = self.by_code.iter().filter(|(_, (tournament, _))| holds(tournament));
        Vec::from_iter(matching.map(|(code, _)| code.clone()).collect::<BTreeSet<_>>())
    }

    /// Tells a connection which tournament its player is in, and how it ended if they have not heard.
    pub(crate) fn show_to(&mut self, peer: &Peer, cx: &mut Context<'_>) {
        let Some(tournament) = self.of(peer.player.id) else { return };
        cx.transaction.tell(peer.connection, Event::Member(tournament.table().view()));
        if tournament.setup.options != Options::default() {
            cx.transaction.tell(peer.connection, Event::Options(tournament.setup.options.clone()));
        }
        if tournament.members.untold.contains(&peer.player.id) {
            cx.transaction.tell(peer.connection, Event::Over(tournament.table().view()));
            self.change(&tournament.setup.code.clone(), cx, |tournament, _| {
                tournament.members.untold.remove(&peer.player.id);
            });
        }
    }

    pub(crate) fn note_result(
        &mut self,
        room: RoomId,
        outcome: Outcome,
        presence: &Presence,
        cx: &mut Context<'_>,
    ) {
        let Some(code) = self.by_room.get(&room).cloned() else { return };
        self.announce(&code, presence, cx, |tournament, cx| {
            let pairing = tournament.pairing_in(room);
            pairing.map(|pairing| tournament.record(pairing, outcome, cx.now)).unwrap_or_default()
        });
    }

    pub(crate) fn note_lost_game(&mut self, room: RoomId, cx: &mut Context<'_>) {
        if let Some(code) = self.by_room.get(&room).cloned() {
            self.change(&code, cx, |tournament, _| tournament.forget_rooms(|own| own == room));
        }
    }

    /// Deletes it. Any games that are being played go on, and count for nothing.
    pub(crate) fn cancel(&mut self, code: &InviteCode, presence: &Presence, cx: &mut Context<'_>) {
        if let Some(mut tournament) = self.take(code) {
            tell_members(&mut tournament, vec![Event::Cancelled], presence, cx);
        }
        self.forget_idle(code);
        cx.transaction.changes.write(Write::DropTournament(code.clone()));
    }

    pub(crate) fn rename(&mut self, player: PlayerId, name: &PlayerName, cx: &mut Context<'_>) {
        for code in self.codes_where(|tournament| tournament.seed_of(player).is_some()) {
            self.rename_in(&code, player, name, cx);
        }
    }

    pub(crate) fn rename_in(
        &mut self,
        code: &InviteCode,
        player: PlayerId,
        name: &PlayerName,
        cx: &mut Context<'_>,
    ) {
        self.change(code, cx, |tournament, _| tournament.rename(player, name));
    }
}

pub(super) fn tell_members(
    tournament: &mut Tournament,
    news: Vec<Event>,
    presence: &Presence,
    cx: &mut Context<'_>,
) {
    let crowd = presence.crowd_of(tournament.members.iter());
    for event in news {
        if matches!(event, Event::Over(_)) {
            tournament.members.untold = tournament
                .members
                .iter()
                .filter(|&member| presence.get(member).is_none())
                .collect();
        }
        cx.transaction.tell(&crowd, event);
    }
}
