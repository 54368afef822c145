//! What the console asks of whoever runs it.

use std::{fmt, path::PathBuf};

use portside_protocol::{Refusal, Reply, Request};

use super::{Console, Screen};
use crate::files::game::GameFile;

pub(crate) type Outcome = Result<Step, Mistake>;

/// Goes on with a command once its request has been answered.
pub(crate) type Then = Box<dyn FnOnce(&mut Console, Result<Reply, Refusal>) -> Outcome + Send>;

pub(crate) enum Step {
    Done,
    Ask(Request, Then),
    /// Take in events until [`Console::is_waiting`] is false.
    Wait,
    /// Slow work, to be done once the screen is up to date.
    Ponder(Box<dyn FnOnce(&mut Screen) + Send>),
    Work(Job),
    Quit,
}

/// A command that needs files.
pub(crate) enum Job {
    SaveGame(PathBuf, Box<GameFile>),
    LoadRoster(PathBuf),
    RunScript(PathBuf),
    SaveArena(PathBuf),
    ImportNpcs(PathBuf),
    ExportNpcs(PathBuf),
}

impl Step {
    /// A request whose events say all there is to say.
    pub(super) fn send(request: impl Into<Request>) -> Self {
        Self::ask(request, |_, _| Ok(Self::Done))
    }

    /// A request, and what to do if it is carried out.
    pub(super) fn ask(
        request: impl Into<Request>,
        then: impl FnOnce(&mut Console, Reply) -> Outcome + Send + 'static,
    ) -> Self {
        Self::Ask(request.into(), Box::new(|console, answer| then(console, answer?)))
    }
}

/// Why a command did nothing. It becomes one line that starts `Error: `.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Mistake(String);

impl Mistake {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }

    /// For a reply of the wrong kind.
    pub(crate) fn odd_reply() -> Self {
        Self::new("the server's reply made no sense")
    }
}

impl<E: std::error::Error> From<E> for Mistake {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
