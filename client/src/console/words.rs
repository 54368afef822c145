//! Taking a typed line apart.

use std::path::PathBuf;

use portside_rules::text::{Name, PlayerName, excerpt};

use super::{Mistake, commands};

/// The first word, and the rest without the spaces around it.
pub(super) fn first(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// All but the last word, and the last word.
pub(super) fn last(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.rsplit_once(char::is_whitespace).map_or(("", text), |(rest, word)| (rest.trim(), word))
}

/// The text inside its quotes, if it has them.
pub(super) fn unquoted(text: &str) -> &str {
    let text = text.trim();
    [('"', '"'), ('\'', '\''), ('“', '”')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text)
}

/// The mistake of leaving something out of a command.
pub(super) fn missing(what: &str, command: &str) -> Mistake {
    Mistake::new(format_args!("{command} needs {what}, as in: {}", commands::example(command)))
}

pub(super) fn nothing_more(rest: &str, command: &str) -> Result<(), Mistake> {
    if rest.is_empty() {
        Ok(())
    } else {
        Err(Mistake::new(format_args!(
            "{command} takes nothing more, but {} follows it",
            excerpt(rest)
        )))
    }
}

fn bad_name(error: portside_rules::text::TextError) -> Mistake {
    Mistake::new(format_args!("that name {error}"))
}

pub(super) fn optional_player(text: &str) -> Result<Option<PlayerName>, Mistake> {
    (!text.is_empty()).then(|| unquoted(text).parse().map_err(bad_name)).transpose()
}

pub(super) fn player(text: &str, command: &str) -> Result<PlayerName, Mistake> {
    optional_player(text)?.ok_or_else(|| missing("a player's name", command))
}

pub(super) fn optional_name(text: &str) -> Result<Option<Name>, Mistake> {
    (!text.is_empty()).then(|| unquoted(text).parse().map_err(bad_name)).transpose()
}

pub(super) fn name(text: &str, command: &str) -> Result<Name, Mistake> {
    optional_name(text)?.ok_or_else(|| missing("a name", command))
}

/// A path, with `~` understood as a shell would.
pub(super) fn path(text: &str, usage: &str) -> Result<PathBuf, Mistake> {
    match unquoted(text) {
        // Standard input is where the commands come from.
        "" | "-" => Err(Mistake::new(format_args!("say where, as in: {usage}"))),
        text => Ok(text
            .strip_prefix("~/")
            .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
            .unwrap_or_else(|| text.into())),
    }
}

/// Lower-case words, with `size = 8` and `fleet=3, 2` each closed up into one.
pub(super) fn options(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.to_lowercase().split_whitespace() {
        match words.last_mut() {
            Some(last)
                if word.starts_with(['=', ','])
                    || last.ends_with('=')
                    || (last.ends_with(',') && word.starts_with(char::is_numeric)) =>
            {
                last.push_str(word)
            }
            _ => words.push(word.into()),
        }
    }
    words.iter().map(|word| word.trim_end_matches(',').to_owned()).collect()
}
