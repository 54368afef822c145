//! The cells of one line of a table.
//!
//! The `csv` crate writes, but does not read: it takes a space before a quote as the end
//! of quoting, and lets an unclosed quote swallow the rest of the file without a word.

use std::borrow::Cow;

/// A spreadsheet would run a cell that starts with one of these, and we would skip one as a comment.
const NEEDS_GUARD: [char; 5] = ['=', '+', '-', '@', '#'];

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a quote is opened but not closed; a cell cannot span lines")]
pub struct UnclosedQuote;

/// The cells of a line: trimmed, unquoted, unguarded, and without empty ones at the end.
pub fn split_cells(line: &str, delimiter: char) -> Result<Vec<Cow<'_, str>>, UnclosedQuote> {
    let mut cells = Vec::new();
    let mut rest = Some(line);
    while let Some(text) = rest {
        let text = text.trim_start_matches(|c: char| c != delimiter && c.is_whitespace());
        let cell;
        (cell, rest) = match quoted(text, delimiter)? {
            Some(found) => found,
            None => text
                .split_once(delimiter)
                .map_or((text.into(), None), |(cell, rest)| (cell.into(), Some(rest))),
        };
        cells.push(match cell {
            Cow::Borrowed(cell) => unguard(cell.trim()).into(),
            Cow::Owned(cell) => unguard(cell.trim()).to_owned().into(),
        });
    }
    while cells.last().is_some_and(|cell: &Cow<'_, str>| cell.is_empty()) {
        cells.pop();
    }
    Ok(cells)
}

/// A cell, and the rest of the line after its delimiter.
type Split<'a> = (Cow<'a, str>, Option<&'a str>);

/// The quoted cell that `text` starts with. `"Mad" Jack` is not one: its quotes are its own.
fn quoted(text: &str, delimiter: char) -> Result<Option<Split<'_>>, UnclosedQuote> {
    let Some(mut rest) = text.strip_prefix('"') else { return Ok(None) };
    let mut cell = String::new();
    loop {
        let (part, after) = rest.split_once('"').ok_or(UnclosedQuote)?;
        cell.push_str(part);
        match after.strip_prefix('"') {
            Some(after) => {
                cell.push('"');
                rest = after;
            }
            None => {
                let after = after.trim_start_matches(|c: char| c != delimiter && c.is_whitespace());
                let next = after.strip_prefix(delimiter);
                return Ok((after.is_empty() || next.is_some()).then_some((cell.into(), next)));
            }
        }
    }
}

/// Whether a cell must be written with a `'` before it. Guarding text that looks guarded
/// already is what makes the guard lossless.
pub fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(NEEDS_GUARD)
}

fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
