//! Portside's console: a line in, requests out; an event in, styled text out.
//!
//! It never touches the disk, the environment or the process's terminal, so a client or a
//! server can run it. A [`Session`] drives a [`Console`] over three traits: a [`ServerLink`] to the
//! server, a [`Display`], and a [`Workspace`] for files, memory and slow work.
//!
//! This crate is a part of `portside` and `portside-server`, which each need exactly their own
//! version of it. Its interface may change in any release.
//!
//! # Map
//!
//! Each module uses only those in its own row or below.
//!
//! | Modules | Job |
//! |---|---|
//! | `session` | The loop, and its traits |
//! | `console` | The shell, which routes lines and events to the features |
//! | `command_table`, `help`, `place`, `memory`, `interactive` | What is put together from all the features |
//! | `hall`, `tournament`, `battleships`, `review`, `history`, `arena`, `bout`, `fighting`, `village`, `messages`, `moderating`, `passcodes`, `privacy` | One feature each: its state, commands, help and drawing |
//! | `command`, `input`, `fighters`, `clock` | What features share |
//! | `context` | What every feature is handed, and the steps that a command can take |
//! | `screen`, `layout`, `text`, `wrap`, [`figure`], `directions` | Output: styled lines, boards and maps, and the ways into the server |

mod arena;
mod battleships;
mod bout;
mod clock;
mod command;
mod command_table;
mod console;
mod context;
mod directions;
mod fighters;
mod fighting;
pub mod figure;
#[cfg(test)]
#[allow(clippy::disallowed_methods, clippy::disallowed_macros)]
#[path = "../../files/src/fuzz.rs"]
mod fuzz;
mod hall;
mod help;
mod history;
mod hosting;
mod input;
mod interactive;
mod layout;
mod memory;
mod messages;
mod moderating;
mod passcodes;
mod place;
mod privacy;
mod review;
mod screen;
mod session;
#[cfg(test)]
mod tests;
mod text;
mod tournament;
mod village;
mod wrap;

pub use self::{
    battleships::Preview,
    command_table::is_command,
    console::Console,
    context::CommandError,
    hosting::{PasscodeOrder, TunnelNews},
    input::{
        duration::parse as parse_duration,
        line::{InputLine, LineStart},
        terms::parse as parse_terms,
    },
    interactive::{Interactive, SharedInteractive},
    layout::{Layout, UnknownLayout},
    memory::Memory,
    review::{Replay, show_replay},
    screen::{LineMode, MIN_WRAP_COLUMNS, Output, Screen, Style, rewrap},
    session::{
        Arrival, Display, Ended, Files, MemoryKey, Notes, OrderCheck, ServerLink, Session,
        SharedConsole, Update, Verdict, Workspace,
    },
    text::{Line, Look, Span, Tone},
};
