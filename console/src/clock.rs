//! Time: what is left of the present turn, as near as the events tell it, and the player's date.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use portside_protocol::{
    Event, Notice,
    battleships::{Event as MatchEvent, Stage},
    combat::BoutEvent,
    melee::Event as MeleeEvent,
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
            Event::Melee(
                MeleeEvent::Snapshot(now)
                | MeleeEvent::Resolved { now, .. }
                | MeleeEvent::Withdrew { now, .. },
            ) => Self::Set(now.seconds_left),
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
            (ClockChange::Restart, Place::Melee(view)) => {
                view.winner.is_none().then_some(view.clock_seconds)
            }
            (ClockChange::Restart, _) => None,
        };
        self.deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
    }

    fn zoned(&self, unix_seconds: u64) -> ZonedDateTime {
        let moment =
            i64::try_from(unix_seconds).ok().and_then(|at| Timestamp::from_second(at).ok());
        moment
            .unwrap_or_default()
            .to_zoned_datetime(self.time_zone.clone().unwrap_or(TimeZone::UTC))
    }

    pub(crate) fn local_date(&self, unix_seconds: u64) -> String {
        self.zoned(unix_seconds).date().to_string()
    }

    pub(crate) fn local_time(&self, unix_seconds: u64) -> String {
        let label = if self.time_zone.is_some() { "" } else { " UTC" };
        format!("{}{label}", self.zoned(unix_seconds).strftime("%F at %R"))
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }
}
