//! Who is in a room, and who is missing from it.

use std::time::Duration;

use portside_protocol::{Code, Event, Refusal, RoomEvent};
use portside_rules::text::{ChatLine, PlayerName};
use smallvec::SmallVec;

use super::room::Viewer;
use crate::{
    common::{
        ids::{ConnectionId, Player},
        origin::Tenant,
        time::Moment,
    },
    pacing::Pacing,
    peer::Peer,
    recipients::{Crowd, Recipients},
    transaction::Transaction,
};

const MAX_SPECTATORS: usize = 2_000;
/// In a larger crowd, comings and goings would drown everything else.
const NOTICED_CROWD: usize = 20;

#[derive(Default)]
pub(super) struct Audience {
    /// Two are held in place, which spares each move of a match a cache miss.
    seated: SmallVec<[(u8, ConnectionId); 2]>,
    spectators: Crowd,
    absences: Vec<(u8, Moment)>,
    /// Made on first use, as most matches have none.
    pacing: Option<Box<Pacing>>,
}

impl Audience {
    /// Nobody is here yet, so every seat counts as away.
    pub(super) fn expecting(seats: &[(u8, Player)], now: Moment) -> Self {
        Self { absences: seats.iter().map(|&(seat, _)| (seat, now)).collect(), ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.seated.len() + self.spectators.len()
    }

    pub(super) fn absences(&self) -> &[(u8, Moment)] {
        &self.absences
    }

    /// Counts every absence from `resumed`, after time that is charged to nobody.
    pub(super) fn restart_absences(&mut self, resumed: Moment) {
        for (_, since) in &mut self.absences {
            *since = resumed.max(*since);
        }
    }

    /// Each viewer that anyone is, with the connections that are it.
    pub(super) fn groups(&self) -> impl Iterator<Item = (Viewer, Recipients)> {
        let seated = self.seated.iter().map(|&(seat, to)| (Viewer::Seat(seat), to.into()));
        let spectators = Some(&self.spectators).filter(|crowd| !crowd.is_empty());
        seated.chain(spectators.map(|crowd| (Viewer::Spectator, crowd.into())))
    }

    /// Everyone here, in as few groups as there can be.
    pub(super) fn everyone(&self) -> impl Iterator<Item = Recipients> {
        let seated = Recipients::Few(self.seated.iter().map(|&(_, to)| to).collect());
        [seated, (&self.spectators).into()].into_iter().filter(|to| !to.members().is_empty())
    }

    pub(super) fn viewer(&self, connection: ConnectionId) -> Option<Viewer> {
        match self.seated.iter().find(|&&(_, seated)| seated == connection) {
            Some(&(seat, _)) => Some(Viewer::Seat(seat)),
            None => self.spectators.contains(connection).then_some(Viewer::Spectator),
        }
    }

    pub(super) fn check_room_for_spectator(&self) -> Result<(), Refusal> {
        if self.spectators.len() < MAX_SPECTATORS {
            return Ok(());
        }
        Err(Code::Limit
            .because(format_args!("that room is full: the limit is {MAX_SPECTATORS} visitors")))
    }

    /// Books `bytes` for everyone here. Returns how long their talker must wait.
    pub(super) fn book(
        &mut self,
        talker: Tenant,
        bytes: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        let listeners = self.len();
        self.pacing.get_or_insert_default().book(talker, bytes, listeners, now)
    }

    /// Lets a connection in, and tells the others unless its player was here already.
    pub(super) fn admit(
        &mut self,
        peer: &Peer,
        viewer: Viewer,
        replaces: Option<ConnectionId>,
        transaction: &mut Transaction,
    ) {
        if !self.remove(replaces.unwrap_or(peer.connection)) {
            self.announce_arrival(peer, viewer, transaction);
        }
        self.add(peer, viewer);
    }

    /// Only those who were here already are told.
    pub(super) fn admit_together(
        &mut self,
        all: &[(&Peer, Viewer)],
        transaction: &mut Transaction,
    ) {
        for &(peer, viewer) in all {
            self.announce_arrival(peer, viewer, transaction);
        }
        for &(peer, viewer) in all {
            self.add(peer, viewer);
        }
    }

    fn announce_arrival(&self, peer: &Peer, viewer: Viewer, transaction: &mut Transaction) {
        let name = peer.player.name.clone();
        match viewer {
            Viewer::Seat(_) => self.tell_all(&RoomEvent::Back { name }, transaction),
            Viewer::Spectator => self.mention(RoomEvent::Arrived { name }, transaction),
        }
    }

    fn add(&mut self, peer: &Peer, viewer: Viewer) {
        match viewer {
            Viewer::Seat(seat) => self.seat(seat, peer.connection),
            Viewer::Spectator => self.spectators.insert(peer.connection),
        }
    }

    /// Seats a connection without a word to anyone.
    pub(super) fn seat(&mut self, seat: u8, connection: ConnectionId) {
        self.absences.retain(|&(absent, _)| absent != seat);
        self.seated.push((seat, connection));
    }

    /// A seat's player is no longer here, nor away.
    pub(super) fn vacate(&mut self, seat: u8) {
        self.absences.retain(|&(absent, _)| absent != seat);
        self.seated.retain(|(seated, _)| *seated != seat);
    }

    pub(super) fn is_seated(&self, seat: u8) -> bool {
        self.seated.iter().any(|&(seated, _)| seated == seat)
    }

    /// A connection is gone. If it had a seat, the seat is kept.
    pub(super) fn lose(&mut self, peer: &Peer, now: Moment, transaction: &mut Transaction) {
        let Some(viewer) = self.viewer(peer.connection) else { return };
        let name = peer.player.name.clone();
        self.remove(peer.connection);
        match viewer {
            Viewer::Seat(seat) => {
                self.absences.push((seat, now));
                self.tell_all(&RoomEvent::Away { name, for_seconds: 0 }, transaction);
            }
            Viewer::Spectator => self.mention(RoomEvent::Departed { name }, transaction),
        }
    }

    /// What a newcomer must hear of the seats that are away.
    pub(super) fn absence_events(&self, seats: &[(u8, Player)], now: Moment) -> Vec<Event> {
        let away = |&(seat, since): &(u8, Moment)| {
            let (_, player) = seats.iter().find(|&&(other, _)| other == seat)?;
            let for_seconds = now.since(since).as_secs() as u32;
            Some(RoomEvent::Away { name: player.name.clone(), for_seconds }.into())
        };
        self.absences.iter().filter_map(away).collect()
    }

    /// Spectators hear the players, but not the other way round: they could give hints.
    pub(super) fn relay(
        &self,
        speaker: Viewer,
        name: PlayerName,
        text: ChatLine,
        transaction: &mut Transaction,
    ) {
        let said = RoomEvent::Said { name, text };
        match speaker {
            Viewer::Seat(_) => self.tell_all(&said, transaction),
            Viewer::Spectator => transaction.tell(&self.spectators, said),
        }
    }

    /// Returns whether it was here.
    fn remove(&mut self, connection: ConnectionId) -> bool {
        let seated = self.seated.len();
        self.seated.retain(|(_, other)| *other != connection);
        self.seated.len() < seated || self.spectators.remove(connection)
    }

    fn tell_all(&self, event: &RoomEvent, transaction: &mut Transaction) {
        for to in self.everyone() {
            transaction.tell(to, event.clone());
        }
    }

    fn mention(&self, event: RoomEvent, transaction: &mut Transaction) {
        if self.spectators.len() < NOTICED_CROWD {
            transaction.tell(&self.spectators, event);
        }
    }
}
