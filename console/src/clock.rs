//! The time left for the present turn, as near as the events tell it.

use std::time::Duration;

use portside_protocol::{
    Event, Notice,
    battleships::{Event as MatchEvent, Stage},
    combat::BoutEvent,
};
use tokio::time::Instant;

use crate::{Console, Place};

/// What an event does to the clock.
pub(crate) enum ClockChange {
    None,
    /// A whole turn starts, if there is a turn.
    Restart,
    Set(Option<u32>),
}

impl ClockChange {
    pub(crate) fn of(event: &Event) -> Self {
        match event {
            Event::Battleships(MatchEvent::Snapshot(view)) => Self::Set(view.seconds_left),
            Event::Battleships(MatchEvent::Warned { seconds, .. })
            | Event::Bout(BoutEvent::Warned { seconds, .. }) => Self::Set(Some(*seconds)),
            Event::Battleships(
                MatchEvent::Started { .. } | MatchEvent::Fired { .. } | MatchEvent::Ended { .. },
            )
            | Event::Bout(_)
            | Event::Notice(Notice::Resumed) => Self::Restart,
            Event::Notice(Notice::Paused { .. }) => Self::Set(None),
            event if event.is_snapshot() => Self::Set(None),
            _ => Self::None,
        }
    }
}

impl Console {
    /// For after the event has been heard.
    pub(crate) fn change_clock(&mut self, change: ClockChange) {
        let seconds = match (change, &self.place) {
            (ClockChange::None, _) => return,
            (ClockChange::Set(seconds), _) => seconds,
            (ClockChange::Restart, Place::Match(view))
                if matches!(view.stage, Stage::Battle(_)) =>
            {
                view.clock_seconds.map(|seconds| seconds.get().into())
            }
            (ClockChange::Restart, Place::Bout(view)) => {
                view.to_move.as_ref().map(|_| view.clock_seconds)
            }
            (ClockChange::Restart, _) => None,
        };
        self.deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }
}
