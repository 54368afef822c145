//! Tournaments, which stand above ordinary matches.
//!
//! Each is stored whole whenever it changes, in the transaction that changes it. So a game's
//! opening is stored with the note that it is being played, and its ending with its result.
//!
//! | File | Job |
//! |---|---|
//! | `tournament` | One tournament's state |
//! | `index` | All of them: by code, by member, by game, and by when each is next due |
//! | `requests` | What members and organisers ask |
//! | `games` | Starting its games, and taking in their results |
//! | `moderation` | What the operator does to them |

mod games;
mod index;
mod moderation;
mod requests;
mod tournament;

pub(super) use self::index::Tournaments;
