//! Tournaments, which stand above ordinary matches.
//!
//! Each is stored whole whenever it changes, in the transaction that changes it. So a game's
//! opening is stored with the note that it is being played, and its ending with its result.
//!
//! | File | Job |
//! |---|---|
//! | `tournament` | One tournament's state, and what its members must hear of each change |
//! | `setup`, `members` | What its organiser chose, and who hears of it |
//! | `table` | Its players and games, as they are shown |
//! | `index` | All of them: by code, by member, by game, and by when each is next due |
//! | `requests` | What members and organisers ask |
//! | `games` | Starting the games that are due |

mod games;
mod index;
mod members;
mod requests;
mod setup;
mod table;
mod tournament;

pub(super) use self::{
    games::advance_due,
    index::Tournaments,
    requests::{Requests, expel},
};

/// What anybody who has a stored tournament's ID may know of it.
pub fn published(
    stored: &crate::store::StoredTournament,
) -> Option<portside_protocol::api::Tournament> {
    tournament::Tournament::decode(&stored.bytes)?
        .published()
        .filter(|read| stored.id.as_ref() == Some(&read.id))
}
