//! The bout, in which everybody chooses in secret. Its name on the wire is `melee`.

use portside_rules::{
    bout::{Move, Report, Seat, Win},
    combat::Kind,
};
use serde::{Deserialize, Serialize};

use crate::{battleships::GameId, combat::Fighter};

/// What a fighter can ask.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "BoutRequest"))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Chooses your move for this round. A choice for another round is `stale`, and a second choice
    /// is `out_of_turn`.
    Choose { round: u8, choice: Move },
    /// Drops out.
    Resign,
    /// Starts the next bout once every player has asked. With `kind`, you fight it as that kind.
    Rematch { kind: Option<Kind> },
}

/// What happens in a bout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "BoutEvent"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// At the start of each bout, and on entering or resuming.
    Snapshot(Box<View>),
    /// A person has chosen. Nobody is told what until the round is resolved.
    Chosen { seat: Seat },
    /// A round was played. A bot chose for the seats that are `late`.
    Resolved { report: Report, late: Vec<Seat>, now: Box<View> },
    /// A fighter resigned, or was late twice in a row.
    Withdrew { seat: Seat, timed_out: bool, now: Box<View> },
    /// The clock is about to run out for those who have not chosen.
    Warned { seconds: u32 },
    /// A player asks for a rematch. If `stands` is false, they have lost their connection and the
    /// offer has ended.
    Offered { seat: Seat, stands: bool },
    /// A seat was given up, so there will be no rematch.
    Left { seat: Seat },
}

/// Where a bout stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "BoutView"))]
pub struct View {
    pub bout: GameId,
    /// This and `seats` are indexed by [`Seat`].
    pub fighters: Vec<Fighter>,
    pub seats: Vec<SeatView>,
    pub round: u8,
    pub rounds: u8,
    pub clock_seconds: u32,
    pub seconds_left: Option<u32>,
    /// Absent for a spectator.
    pub you: Option<Seat>,
    pub winner: Option<(Seat, Win)>,
}

/// What there is to know of a seat, beside its fighter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SeatView {
    /// How many more items it can find.
    pub finds: u8,
    pub withdrawn: bool,
    pub chosen: bool,
    /// Its moves so far, oldest first.
    pub moves: Vec<Move>,
    pub offered: bool,
    pub left: bool,
}

impl View {
    /// Brings the view up to date with an event.
    pub fn follow(&mut self, event: &Event) {
        let mut change = |seat: &Seat, change: &dyn Fn(&mut SeatView)| {
            self.seats.get_mut(seat.index()).map(change)
        };
        match event {
            Event::Snapshot(now) | Event::Resolved { now, .. } | Event::Withdrew { now, .. } => {
                self.clone_from(now)
            }
            Event::Chosen { seat } => _ = change(seat, &|seat| seat.chosen = true),
            Event::Offered { seat, stands } => _ = change(seat, &|seat| seat.offered = *stands),
            Event::Left { seat } => {
                change(seat, &|seat| seat.left = true);
                self.seats.iter_mut().for_each(|seat| seat.offered = false);
            }
            Event::Warned { .. } => {}
        }
    }

    /// A seat's fighter, and the rest of what is known of it.
    pub fn seat(&self, seat: Seat) -> Option<(&Fighter, &SeatView)> {
        self.fighters.get(seat.index()).zip(self.seats.get(seat.index()))
    }

    /// Those who are alive, and have not withdrawn.
    pub fn standing(&self) -> impl Iterator<Item = Seat> {
        let seats = (0..=u8::MAX).map(Seat).zip(self.fighters.iter().zip(&self.seats));
        seats
            .filter(|(_, (fighter, seat))| fighter.health > 0 && !seat.withdrawn)
            .map(|(seat, _)| seat)
    }

    /// Whether a seat has still to choose in this round.
    pub fn is_due(&self, seat: Seat) -> bool {
        self.winner.is_none()
            && self.standing().any(|other| other == seat)
            && !self.seats[seat.index()].chosen
    }

    /// Whether the viewer has.
    pub fn must_choose(&self) -> bool {
        self.you.is_some_and(|seat| self.is_due(seat))
    }
}
