//! The names that commands take, and what to say when something is left out.

use portside_rules::text::{ChatLine, Name, PlayerName, TextError};

use crate::{commands, step::CommandError, words::unquoted};

/// The error of leaving something out of a command.
pub(super) fn missing(what: &str, command: &str) -> CommandError {
    CommandError::new(format_args!("{command} needs {what}, as in: {}", commands::example(command)))
}

fn bad_name(error: TextError) -> CommandError {
    CommandError::new(format_args!("that name {error}"))
}

pub(super) fn optional_player(text: &str) -> Result<Option<PlayerName>, CommandError> {
    (!text.is_empty()).then(|| unquoted(text).parse().map_err(bad_name)).transpose()
}

pub(super) fn player(text: &str, command: &str) -> Result<PlayerName, CommandError> {
    optional_player(text)?.ok_or_else(|| missing("a player's name", command))
}

pub(super) fn optional_name(text: &str) -> Result<Option<Name>, CommandError> {
    (!text.is_empty()).then(|| unquoted(text).parse().map_err(bad_name)).transpose()
}

pub(super) fn name(text: &str, command: &str) -> Result<Name, CommandError> {
    optional_name(text)?.ok_or_else(|| missing("a name", command))
}

pub(super) fn message(text: &str, command: &str) -> Result<ChatLine, CommandError> {
    if text.is_empty() {
        return Err(missing("something to say", command));
    }
    text.parse().map_err(|error| CommandError::new(format_args!("that message {error}")))
}
