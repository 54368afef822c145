//! Ways to play with nothing installed. SSH and telnet host the same console that the client runs,
//! and the web gateway serves an app that is an ordinary client.
//!
//! | Module | Job |
//! |---|---|
//! | `router`, `opening` | Sending each caller to the right place |
//! | `ssh`, `telnet`, `web` | The gateways |
//! | `terminal` | What SSH and telnet share: keys, lines, the editor, and asking for a name |
//! | `visitor`, `link` | A hosted console, and its connection to the engine |
//! | `directions` | The ways in that work, for whoever tries another |
//! | `output_queue` | Output that the caller has not taken yet |

mod directions;
mod link;
mod opening;
mod output_queue;
mod router;
mod ssh;
mod telnet;
mod terminal;
mod visitor;
mod web;

pub(crate) use self::{directions::Directions, router::Router};
