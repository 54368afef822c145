//! Gathering the fighters for a bout.

use portside_protocol::{Notice, Refusal, hall::Event};
use portside_rules::{
    combat::{Bout, Kind, Profile},
    text::Name,
};
use rand::{Rng, seq::SliceRandom};

use super::{Hall, context::HallContext, matchmaking::BoutFormat};
use crate::{
    common::ids::Player,
    engine::{
        peer::Peer,
        rooms::{BoutRoom, Entrant},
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

fn entrant(player: Option<Player>, kind: Kind, name: Name) -> Entrant {
    Entrant { player, profile: Profile { kind, name, strength: Bout::strength(kind) } }
}

/// Fills the empty seats with bots of the scarcest types.
fn add_bots(entrants: &mut Vec<Entrant>, seats: usize, rng: &mut dyn Rng) {
    let mut kinds = Kind::ALL;
    kinds.shuffle(rng);
    let names = BOT_NAMES.iter().filter_map(|name| name.parse().ok());
    for name in names.take(seats.saturating_sub(entrants.len())) {
        kinds.sort_by_key(|&kind| {
            entrants.iter().filter(|entrant| entrant.profile.kind == kind).count()
        });
        entrants.push(entrant(None, kinds[0], name));
    }
}

impl Hall {
    pub(super) fn enter_bout(
        &mut self,
        peer: &Peer,
        kind: Kind,
        seats: Option<u8>,
        bots: Option<u8>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let format = BoutFormat::new(seats, bots)?;
        self.directory.check_space(peer.origin.digest())?;
        self.free(peer, cx)?;
        self.bout_queues.add(peer.player.id, kind, format, cx.now);
        if self.bout_queues.missing(format) == 0 {
            self.start_bout_or_cancel(format, cx);
        } else {
            self.show_bout_queue(format, cx);
            self.announce_wait(peer, Event::Gathering(self.gathering(format)), cx);
            self.set_timer(cx);
        }
        Ok(())
    }

    pub(super) fn show_bout_queue(&self, format: BoutFormat, cx: &mut HallContext<'_>) {
        for &(player, _) in self.bout_queues.fighters(format) {
            if let Some(peer) = self.presence.get(player) {
                self.show_wait(peer, cx);
            }
        }
    }

    /// Seats those who have gathered, with bots, in a random order.
    pub(super) fn start_bout_or_cancel(&mut self, format: BoutFormat, cx: &mut HallContext<'_>) {
        let fighters = self.bout_queues.fighters(format).to_vec();
        let (mut players, mut entrants, mut opened_from) = (Vec::new(), Vec::new(), None);
        for &(id, kind) in &fighters {
            let Some(peer) = self.presence.get(id) else { continue };
            let player = &peer.player;
            players.push(player.clone());
            entrants.push(entrant(Some(player.clone()), kind, player.name.clone().into()));
            opened_from = peer.origin.digest();
        }
        add_bots(&mut entrants, format.seats.into(), cx.rng);
        entrants.shuffle(cx.rng);
        for &(player, _) in &fighters {
            self.end_wait(player, cx);
        }
        if let Err(refusal) = self.open::<BoutRoom>(entrants, &players, opened_from, cx) {
            for (player, _) in fighters {
                self.end_wait_with(player, Notice::BoutCancelled { refusal: refusal.clone() }, cx);
            }
        }
    }
}
