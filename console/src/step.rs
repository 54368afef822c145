//! What the console asks of whoever runs it.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use portside_protocol::{Refusal, Reply, Request};

use crate::{Console, game_file::GameFile};

pub(crate) type Outcome = Result<Step, CommandError>;

/// Goes on with a command once its request has been answered.
pub(crate) type Then = Box<dyn FnOnce(&mut Console, Result<Reply, Refusal>) -> Outcome + Send>;

/// Goes on with a command once its slow part is done.
pub(crate) type Finish = Box<dyn FnOnce(&mut Console) -> Outcome + Send>;

pub(crate) enum Step {
    Done,
    Ask(Request, Then),
    /// Take in events until this has come.
    Wait(Awaited),
    /// Slow work, to be done once the screen is up to date.
    Compute(Box<dyn FnOnce() -> Finish + Send>),
    /// With the path as it was typed.
    File(FileTask, PathBuf),
    Quit,
}

/// A command that needs a file or a folder.
pub(crate) enum FileTask {
    SaveGame(Box<GameFile>),
    LoadRoster,
    RunScript,
    SaveArena,
    ImportNpcs,
    UpdateNpcs,
    ExportNpcs,
}

impl Step {
    /// A request whose events say all there is to say.
    pub(crate) fn send(request: impl Into<Request>) -> Self {
        Self::ask(request, |_, _| Ok(Self::Done))
    }

    /// A request, and what to do if it is carried out.
    pub(crate) fn ask(
        request: impl Into<Request>,
        then: impl FnOnce(&mut Console, Reply) -> Outcome + Send + 'static,
    ) -> Self {
        Self::Ask(request.into(), Box::new(|console, answer| then(console, answer?)))
    }

    /// A request of the console's own. If it fails, nothing is done or said.
    pub(crate) fn ask_quietly(
        request: impl Into<Request>,
        then: impl FnOnce(&mut Console, Reply) + Send + 'static,
    ) -> Self {
        let then = |console: &mut Console, answer| {
            if let Ok(reply) = answer {
                then(console, reply);
            }
            Ok(Self::Done)
        };
        Self::Ask(request.into(), Box::new(then))
    }

    /// Slow work, and what to make of its result.
    pub(crate) fn compute<T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Console, T) + Send + 'static,
    ) -> Self {
        Self::try_compute(|| Ok(work()), then)
    }

    /// [`Self::compute`], for work that may fail.
    pub(crate) fn try_compute<T: Send + 'static>(
        work: impl FnOnce() -> Result<T, CommandError> + Send + 'static,
        then: impl FnOnce(&mut Console, T) + Send + 'static,
    ) -> Self {
        Self::Compute(Box::new(|| {
            let result = work();
            Box::new(|console| {
                then(console, result?);
                Ok(Self::Done)
            })
        }))
    }
}

/// Why a command did nothing. It becomes one line that starts `Error: `.
#[derive(Debug, PartialEq, Eq)]
pub struct CommandError(String);

impl CommandError {
    /// The cause starts in lower case, and has no full stop.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }

    /// For a file command on a console that a server hosts.
    pub fn no_files() -> Self {
        Self::new("files need the installed client; type passcode to take your name there")
    }

    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    /// For a reply of the wrong kind.
    pub(crate) fn odd_reply() -> Self {
        Self::new("the server's reply made no sense")
    }
}

impl<E: std::error::Error> From<E> for CommandError {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What a `wait` is for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Awaited {
    /// The player's turn, the end of their game, or the match that they have asked for.
    Turn,
    /// Their next game in a tournament, or its end.
    Round,
}
