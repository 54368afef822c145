//! What must happen in the runs of one server, and how events show that it has.

use portside_protocol::{Event, Notice, battleships, bout, hall, tournament, village};
use portside_rules::{
    battleships::{Abort, Ending, Victory},
    tournament::Outcome,
};

use crate::place::Place;

pub(crate) const MUST_HAPPEN: &[&str] = &[
    "a bout won",
    "a bout rematch",
    "a bout watched",
    "a named village",
    "something idle",
    "a purge",
    "an erasure",
    "a tournament game played",
    "a walkover",
    "a tournament won",
    "a Swiss round",
    "a series game won",
    "an award",
    "a guest put out",
    "a moderator's mute",
    "a game parked",
    "a call to a parked game",
    "a wait given up",
    "a message kept",
    "chat passed on",
    "a rating changed",
    "a hung commit",
    "a pause",
    "a job overtaken",
    "a compaction finished",
    "a notice",
    "a fleet sunk",
    "a loss on time",
    "a win claimed",
    "placing timed out",
    "a shot watched",
    "an arena line",
    "a village event",
    "a refusal checked",
    "a room fault",
    "a stall ended",
    "a restart",
    "a restart with the store ahead",
];

pub(crate) fn milestone(event: &Event, place: &Place) -> Option<&'static str> {
    Some(match event {
        Event::Battleships(battleships::Event::Ended { ending }) => match ending {
            Ending::Won { by: Victory::FleetSunk, .. } => "a fleet sunk",
            Ending::Won { by: Victory::Time, .. } => "a loss on time",
            Ending::Won { by: Victory::Abandonment, .. } => "a win claimed",
            Ending::Aborted(Abort::Unplaced) => "placing timed out",
            _ => "another ending",
        },
        Event::Battleships(battleships::Event::Fired { .. }) if place.game()?.you.is_none() => {
            "a shot watched"
        }

        Event::Bout(bout::Event::Resolved { now, .. }) if now.you.is_none() => "a bout watched",
        Event::Bout(bout::Event::Resolved { now, .. }) if now.winner.is_some() => "a bout won",
        Event::Bout(bout::Event::Snapshot(view)) if view.bout.number > 1 => "a bout rematch",
        Event::Village(village::Event::NamedSnapshot { .. }) => "a named village",

        Event::Hall(hall::Event::Tournament(tournament::Event::Over(_))) => "a tournament won",
        Event::Hall(hall::Event::Tournament(tournament::Event::Game(game))) => {
            match game.outcome? {
                Outcome::Won(_) => "a tournament game played",
                _ => "a walkover",
            }
        }
        Event::Hall(hall::Event::Tournament(tournament::Event::Round { .. })) => "a Swiss round",
        Event::Hall(hall::Event::Tournament(tournament::Event::Awarded { .. })) => "an award",
        Event::Battleships(battleships::Event::Series { wins, .. }) if *wins != [0; 2] => {
            "a series game won"
        }
        Event::Notice(Notice::PutOut) => "a guest put out",
        Event::Notice(Notice::Muted { .. }) => "a moderator's mute",
        Event::Hall(hall::Event::Parked { .. }) => "a game parked",
        Event::Hall(hall::Event::Called(_)) => "a call to a parked game",
        Event::Hall(hall::Event::GaveUp { .. }) => "a wait given up",
        Event::Hall(hall::Event::Told { in_game: true, .. }) => "chat passed on",
        Event::Hall(hall::Event::Told { kept: Some(_), .. }) => "a message kept",
        Event::Battleships(battleships::Event::Scored { rating: Some(_), .. }) => {
            "a rating changed"
        }
        Event::Notice(_) => "a notice",
        Event::Arena(_) if !event.is_snapshot() => "an arena line",
        Event::Village(_) if !event.is_snapshot() => "a village event",
        _ => return None,
    })
}
