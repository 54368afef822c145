//! The keyboard and the screen: a line editor on a terminal, plain lines anywhere else.

mod editor;
mod plain;

use std::io::{self, IsTerminal};

pub(crate) use self::{
    editor::Editor,
    plain::{Lines, read_lines},
};
use crate::console::Look;

/// How output should look here, given `--plain`.
pub(crate) fn look(is_plain: bool) -> Look {
    let is_terminal = io::stdout().is_terminal();
    let wants_no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    Look {
        has_colour: is_terminal && !is_dumb() && !wants_no_colour && !is_plain,
        is_plain,
        is_interactive: is_terminal && io::stdin().is_terminal(),
    }
}

/// Whether the terminal cannot move its cursor, and so cannot edit a line.
pub(crate) fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|term| term == "dumb")
}

/// Breaks long lines between words. The indent also means that no chat or dialogue can be
/// padded so that its end passes for a line of its own.
fn wrap(lines: Vec<String>) -> Vec<String> {
    let Some((terminal_size::Width(columns @ 20..), _)) =
        terminal_size::terminal_size_of(io::stdout())
    else {
        return lines;
    };
    let options = textwrap::Options::new(columns.into())
        .subsequent_indent("    ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let wrap = |line: &String| match textwrap::core::display_width(line) <= columns.into() {
        true => vec![line.clone()],
        false => textwrap::wrap(line, &options).into_iter().map(String::from).collect(),
    };
    lines.iter().flat_map(wrap).collect()
}
