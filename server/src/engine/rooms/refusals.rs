//! Refusals of requests that are made in the wrong place.

use std::fmt::Display;

use portside_protocol::{Code, Refusal, Request};

pub(crate) fn wrong_place<T>(cause: impl Display) -> Result<T, Refusal> {
    Err(Code::WrongPlace.because(cause))
}

/// The refusal for a request that belongs to another kind of room.
pub(crate) fn misplaced(request: &Request) -> Refusal {
    Code::WrongPlace.because(match request {
        Request::Battleships(_) => "you are not in a game; start one with play or bot",
        Request::Combat(_) => "you are not in an arena; enter one with arena",
        Request::Melee(_) => "you are not in a bout; start one with bout",
        Request::Village(_) => "you are not in the village; enter it with village",
        _ => "that cannot be done here",
    })
}

/// The refusal for a request that was overtaken by its player's departure.
pub(crate) fn left_room() -> Refusal {
    Code::WrongPlace.because("you are no longer in that room")
}
