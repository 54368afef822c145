//! Gathering the fighters for a bout.

use portside_protocol::{
    Code, Notice, Refusal,
    hall::{Event, InviteCode},
    melee,
};
use portside_rules::combat::{Bout, Kind, Profile};
use rand::{Rng, RngExt, seq::SliceRandom};

use super::{
    Hall,
    context::HallContext,
    matchmaking::{BoutFormat, Pool},
};
use crate::{
    common::ids::RoomId,
    engine::{
        peer::Peer,
        rooms::{BoutRoom, Command, Contestant, Entrant, Leaving, MeleeOpening, MeleeRoom},
    },
};

/// The space keeps them apart from every player's name.
const BOT_NAMES: [&str; 7] = [
    "Ajax (bot)",
    "Brunhild (bot)",
    "Circe (bot)",
    "Dagon (bot)",
    "Enkidu (bot)",
    "Fenrir (bot)",
    "Gorgo (bot)",
];

/// Fills the empty seats with bots of the scarcest types.
fn add_bots(contestants: &mut Vec<Contestant>, seats: usize, rng: &mut dyn Rng) {
    let mut kinds = Kind::ALL;
    kinds.shuffle(rng);
    let names = BOT_NAMES.iter().filter_map(|name| name.parse().ok());
    for name in names.take(seats.saturating_sub(contestants.len())) {
        kinds.sort_by_key(|&kind| contestants.iter().filter(|other| other.kind == kind).count());
        contestants.push(Contestant { player: None, name, kind: kinds[0] });
    }
}

fn entrant(Contestant { player, name, kind }: Contestant) -> Entrant {
    Entrant { player, profile: Profile { kind, name, strength: Bout::strength(kind) } }
}

impl Hall {
    pub(super) fn enter_bout(
        &mut self,
        peer: &Peer,
        kind: Kind,
        format: &BoutFormat,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.directory.check_space(peer.origin.digest())?;
        self.leave_and_cancel_wait(peer, cx)?;
        self.bout_queues.add(peer.player.id, kind, format, cx.now);
        if self.bout_queues.missing(format) == 0 {
            self.start_bout_or_cancel(format, cx);
            return Ok(());
        }
        self.show_bout_queue(format, cx);
        if format.pool == Pool::Melee {
            self.announce_wait(peer, Event::Gathering(self.gathering(format)), cx);
        }
        self.set_timer(cx);
        Ok(())
    }

    /// With no type, the player is given one at random.
    pub(super) fn join_melee(
        &mut self,
        peer: &Peer,
        code: &InviteCode,
        kind: Option<Kind>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Some(format) = self.bout_queues.with_code(code).cloned() else {
            return Err(
                Code::NotFound.because(format_args!("no bout is waiting with the code {code}"))
            );
        };
        if !peer.has_lobby() {
            return Err(Code::WrongPlace
                .because("that code is for a kind of bout that your client is too old for"));
        }
        let mut waiting = self.bout_queues.fighters(&format).iter();
        if waiting.any(|&(other, _)| self.ignoring.ignores(other, &peer.player.name)) {
            return Err(Code::NotYours.because("that bout is not open to you"));
        }
        let kind = kind.unwrap_or_else(|| Kind::ALL[cx.rng.random_range(0..Kind::ALL.len())]);
        self.enter_bout(peer, kind, &format, cx)
    }

    /// Takes a player out of a melee, for a client that could not be shown it.
    pub(super) fn evict_from_melee(
        &mut self,
        peer: &Peer,
        room: RoomId,
        older: Option<&Peer>,
        cx: &mut HallContext<'_>,
    ) {
        let resign = Command::Ask {
            player: &peer.player,
            address: None,
            request: melee::Request::Resign.into(),
        };
        // It is refused for a spectator, and for somebody who is out already.
        let _ = cx.with_room(room, |room, cx| {
            if let Some(older) = older {
                room.disconnect(older, cx);
            }
            room.command(resign, cx)
        });
        let _ = self.leave_room(peer.player.id, Leaving::OnPurpose, cx);
    }

    pub(super) fn show_bout_queue(&self, format: &BoutFormat, cx: &mut HallContext<'_>) {
        for &(player, _) in self.bout_queues.fighters(format) {
            if let Some(peer) = self.presence.get(player) {
                self.show_wait(peer, cx);
            }
        }
    }

    /// Seats those who have gathered, with bots, in a random order.
    pub(super) fn start_bout_or_cancel(&mut self, format: &BoutFormat, cx: &mut HallContext<'_>) {
        let fighters = self.bout_queues.fighters(format).to_vec();
        let (mut players, mut contestants, mut opened_from) = (Vec::new(), Vec::new(), None);
        for &(id, kind) in &fighters {
            let Some(peer) = self.presence.get(id) else { continue };
            let player = peer.player.clone();
            players.push(player.clone());
            contestants.push(Contestant {
                name: player.name.clone().into(),
                player: Some(player),
                kind,
            });
            opened_from = peer.origin.digest();
        }
        add_bots(&mut contestants, format.seats.into(), cx.rng);
        contestants.shuffle(cx.rng);
        for &(player, _) in &fighters {
            self.end_wait(player, cx);
        }
        let opened = if format.pool == Pool::Turns {
            self.open::<BoutRoom>(
                contestants.into_iter().map(entrant).collect(),
                &players,
                opened_from,
                cx,
            )
        } else {
            let is_private = format.pool != Pool::Melee;
            let opening = MeleeOpening { contestants, is_private, number: 1, lot: cx.rng.random() };
            self.open::<MeleeRoom>(opening, &players, opened_from, cx)
        };
        if let Err(refusal) = opened {
            for (player, _) in fighters {
                self.end_wait_with(player, Notice::BoutCancelled { refusal: refusal.clone() }, cx);
            }
        }
    }
}
