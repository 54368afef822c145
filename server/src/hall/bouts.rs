//! Gathering the fighters for a bout.

use std::{sync::Arc, time::Duration};

use portside_protocol::{Code, Refusal, hall::Waiting};
use portside_rules::combat::{Bout, BoutError, Kind, Profile};
use rand::seq::SliceRandom;

use super::{Hall, wishes::Wish};
use crate::{
    clock::Moment,
    ids::Player,
    peer::Peer,
    rooms::{BoutRoom, Entrant},
    services::Cx,
};

/// How long people get to fill the seats before bots do.
const GATHERING: Duration = Duration::from_secs(15);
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

/// Those who ask for the same format are gathered together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Format {
    seats: u8,
    bots: Option<u8>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    kind: Kind,
    pub(super) format: Format,
    pub(super) bots_come_at: Option<Moment>,
}

impl Hall {
    pub(super) fn enter_bout(
        &mut self,
        peer: &Arc<Peer>,
        kind: Kind,
        seats: Option<u8>,
        bots: Option<u8>,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let seats = seats.unwrap_or(bots.unwrap_or(0).saturating_add(1).max(*Bout::SEATS.start()));
        if !Bout::SEATS.contains(&seats) {
            return Err(Code::Illegal.because(BoutError::Seats));
        }
        if bots.is_some_and(|bots| bots >= seats) {
            return Err(Code::Illegal.because(format_args!(
                "with {seats} seats and you in one, bots can be {} at most",
                seats - 1
            )));
        }
        self.rooms.check_space(false)?;
        self.free(peer, false, cx)?;

        let format = Format { seats, bots };
        let first_in_line = self.gathered(format).next().map(|(_, entry)| entry.bots_come_at);
        let entry = Entry {
            kind,
            format,
            bots_come_at: first_in_line.unwrap_or(bots.is_none().then(|| cx.now + GATHERING)),
        };
        self.wishes.insert(peer.player.id, (peer.player.clone(), Wish::Fighters(entry)));
        if self.missing(format) == 0 {
            return self.start_bout(format, cx);
        }
        self.show_gathering(format, cx);
        self.arm(cx);
        Ok(())
    }

    fn gathered(&self, format: Format) -> impl Iterator<Item = (&Player, &Entry)> {
        self.wishes.values().filter_map(move |(player, wish)| match wish {
            Wish::Fighters(entry) if entry.format == format => Some((player, entry)),
            _ => None,
        })
    }

    fn missing(&self, format: Format) -> u8 {
        (format.seats - format.bots.unwrap_or(0))
            .saturating_sub(self.gathered(format).count() as u8)
    }

    pub(super) fn waiting_for_fighters(&self, entry: &Entry, now: Moment) -> Waiting {
        Waiting::Fighters {
            missing: self.missing(entry.format),
            bots_in_seconds: entry.bots_come_at.map(|at| at.seconds_since(now)),
        }
    }

    pub(super) fn show_gathering(&self, format: Format, cx: &Cx<'_>) {
        self.gathered(format)
            .filter_map(|(player, _)| self.peer(player.id))
            .for_each(|peer| self.show_hall(peer, cx));
    }

    /// Seats those who have gathered, and bots of the scarcest types, in a random order.
    pub(super) fn start_bout(&mut self, format: Format, cx: &mut Cx<'_>) -> Result<(), Refusal> {
        let entrant = |player, kind, name| Entrant {
            player,
            profile: Profile { kind, name, strength: Bout::strength(kind) },
        };
        let people = self.gathered(format).map(|(player, entry)| {
            entrant(Some(player.clone()), entry.kind, player.name.clone().into())
        });
        let mut entrants: Vec<_> = people.collect();
        let players: Vec<_> =
            entrants.iter().filter_map(|entrant| entrant.player.clone()).collect();
        let mut kinds = Kind::ALL;
        kinds.shuffle(cx.rng);
        for name in BOT_NAMES
            .iter()
            .take(usize::from(format.seats) - players.len())
            .filter_map(|name| name.parse().ok())
        {
            kinds.sort_by_key(|&kind| {
                entrants.iter().filter(|entrant| entrant.profile.kind == kind).count()
            });
            entrants.push(entrant(None, kinds[0], name));
        }
        entrants.shuffle(cx.rng);
        self.seat::<BoutRoom>(&players, entrants, cx)
    }
}
