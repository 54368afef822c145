//! Who is in a room, and who is missing from it.

use std::sync::Arc;

use portside_protocol::{Code, Event, Refusal, RoomEvent};
use portside_rules::text::{ChatLine, PlayerName};
use smallvec::SmallVec;

use super::room::Viewer;
use crate::{clock::Moment, ids::Player, journal::Batch, peer::Peer};

const MAX_ONLOOKERS: usize = 2_000;
/// In a larger crowd, comings and goings would drown everything else.
const NOTICED_CROWD: usize = 20;

#[derive(Default)]
pub(super) struct Audience {
    /// Two are held in place, which spares each move of a match a cache miss.
    seated: SmallVec<[(u8, Arc<Peer>); 2]>,
    onlookers: Vec<Arc<Peer>>,
    absences: Vec<(u8, Moment)>,
}

impl Audience {
    /// Nobody is here yet, so every seat counts as away.
    pub(super) fn expecting(seats: &[(u8, Player)], now: Moment) -> Self {
        Self { absences: seats.iter().map(|&(seat, _)| (seat, now)).collect(), ..Self::default() }
    }

    pub(super) fn absences(&self) -> &[(u8, Moment)] {
        &self.absences
    }

    /// Counts every absence from `now`, after time that is charged to nobody.
    pub(super) fn restart_absences(&mut self, now: Moment) {
        self.absences.iter_mut().for_each(|(_, since)| *since = now);
    }

    pub(super) fn peers(&self) -> impl Iterator<Item = &Arc<Peer>> {
        self.seated.iter().map(|(_, peer)| peer).chain(&self.onlookers)
    }

    /// Each viewer that anyone is, with the connections that are it.
    pub(super) fn groups(&self) -> impl Iterator<Item = (Viewer, &[Arc<Peer>])> {
        let seated = self
            .seated
            .iter()
            .map(|(seat, peer)| (Viewer::Seat(*seat), std::slice::from_ref(peer)));
        seated
            .chain((!self.onlookers.is_empty()).then_some((Viewer::Onlooker, &self.onlookers[..])))
    }

    pub(super) fn viewer(&self, peer: &Arc<Peer>) -> Option<Viewer> {
        self.groups()
            .find(|(_, peers)| peers.iter().any(|other| Arc::ptr_eq(other, peer)))
            .map(|(viewer, _)| viewer)
    }

    pub(super) fn check_room_for_onlooker(&self) -> Result<(), Refusal> {
        if self.onlookers.len() < MAX_ONLOOKERS {
            return Ok(());
        }
        Err(Code::Limit
            .because(format_args!("that room is full: the limit is {MAX_ONLOOKERS} visitors")))
    }

    /// Lets a connection in, and tells the others. One that replaces another of the same
    /// player slips in unannounced.
    pub(super) fn admit(&mut self, peer: &Arc<Peer>, viewer: Viewer, step: &mut Batch) {
        let name = peer.player.name.clone();
        let was_here = self.remove(|other| other.player.id == peer.player.id);
        match viewer {
            Viewer::Seat(seat) => {
                if !was_here {
                    step.tell(self.peers(), RoomEvent::Back { name });
                }
                self.absences.retain(|&(absent, _)| absent != seat);
                self.seated.push((seat, peer.clone()));
            }
            Viewer::Onlooker => {
                if !was_here {
                    self.mention(RoomEvent::Arrived { name }, step);
                }
                self.onlookers.push(peer.clone());
            }
        }
    }

    /// Seats a connection as the room opens, when there is nobody to tell.
    pub(super) fn seat(&mut self, seat: u8, peer: &Arc<Peer>) {
        self.absences.retain(|&(absent, _)| absent != seat);
        self.seated.push((seat, peer.clone()));
    }

    /// A connection is gone. If it had a seat, the seat is kept.
    pub(super) fn lose(&mut self, peer: &Arc<Peer>, now: Moment, step: &mut Batch) {
        let Some(viewer) = self.viewer(peer) else { return };
        let name = peer.player.name.clone();
        self.remove(|other| Arc::ptr_eq(other, peer));
        match viewer {
            Viewer::Seat(seat) => {
                self.absences.push((seat, now));
                step.tell(self.peers(), RoomEvent::Away { name, for_seconds: 0 });
            }
            Viewer::Onlooker => self.mention(RoomEvent::Departed { name }, step),
        }
    }

    /// A seat has been given up.
    pub(super) fn vacate(&mut self, seat: u8) {
        self.seated.retain(|(other, _)| *other != seat);
    }

    /// What a newcomer must hear of the seats that are away.
    pub(super) fn absence_events(&self, seats: &[(u8, Player)], now: Moment) -> Vec<Event> {
        let away = |&(seat, since): &(u8, Moment)| {
            let (_, player) = seats.iter().find(|&&(other, _)| other == seat)?;
            Some(
                RoomEvent::Away {
                    name: player.name.clone(),
                    for_seconds: now.since(since).as_secs() as u32,
                }
                .into(),
            )
        };
        self.absences.iter().filter_map(away).collect()
    }

    /// Onlookers hear the players, but not the other way round: they could give hints.
    pub(super) fn relay(
        &self,
        speaker: Viewer,
        name: PlayerName,
        text: ChatLine,
        step: &mut Batch,
    ) {
        let said = RoomEvent::Said { name, text };
        match speaker {
            Viewer::Seat(_) => step.tell(self.peers(), said),
            Viewer::Onlooker => step.tell(&self.onlookers, said),
        }
    }

    fn mention(&self, event: RoomEvent, step: &mut Batch) {
        if self.onlookers.len() < NOTICED_CROWD {
            step.tell(&self.onlookers, event);
        }
    }

    fn remove(&mut self, is_target: impl Fn(&Arc<Peer>) -> bool) -> bool {
        let before = self.seated.len() + self.onlookers.len();
        self.seated.retain(|(_, peer)| !is_target(peer));
        self.onlookers.retain(|peer| !is_target(peer));
        self.seated.len() + self.onlookers.len() < before
    }
}
