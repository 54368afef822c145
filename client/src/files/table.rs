//! The one table reader. It finds the delimiter, a title and a header; a [`Layout`] says
//! what the rows should look like.

use std::{borrow::Cow, fmt, ops::ControlFlow};

use portside_console::notation::{NumberError, split_cells, whole_number};
use portside_rules::text::{excerpt, fold};

use super::{
    problem::{Problem, Problems},
    source::Source,
};

const DELIMITERS: [char; 3] = [',', ';', '\t'];
/// How many lines are searched for the start of the table.
const PREVIEW_LINES: usize = 30;

/// How much some cells look like a row of data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Data,
    /// A row with a mistake in it, which must be reported rather than skipped as a title.
    Near,
    Nothing,
}

pub(super) trait Layout {
    /// For each column, the words that a header may have for it.
    const COLUMNS: &'static [&'static [&'static str]];
    /// If any number of cells may follow those columns, how a header's words for them start.
    const MORE: Option<&'static [&'static str]> = None;

    fn likeness(&self, cells: &[Cow<'_, str>]) -> Likeness;

    /// Whether a first cell that starts with `#` is data after all.
    fn claims(&self, _first_cell: &str) -> bool {
        false
    }
}

/// A row, with its cells in the layout's order.
pub(super) struct Row<'a> {
    pub(super) line: u64,
    pub(super) cells: Vec<Cow<'a, str>>,
    delimiter: char,
}

impl Row<'_> {
    /// A cell. Those past the end are empty.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    pub(super) fn number(&self, column: usize, max: u32) -> Result<u32, NumberError> {
        whole_number(self.cell(column), max, self.delimiter == ',')
    }
}

pub(super) struct Table<'a, L> {
    source: &'a Source,
    layout: L,
    delimiter: char,
    first_line: u64,
    header: Option<String>,
    /// Where in the file each cell of a row comes from, and how many columns that accounts for.
    positions: Vec<usize>,
    width: usize,
    pub(super) notes: Vec<Problem>,
}

/// Where a table starts, if a certain delimiter is right.
struct Start {
    index: usize,
    delimiter: char,
    is_header: bool,
    positions: Vec<usize>,
    width: usize,
}

impl<'a, L: Layout> Table<'a, L> {
    pub(super) fn open(source: &'a Source, layout: L) -> Result<Self, Problem> {
        let (positions, width) = ((0..L::COLUMNS.len()).collect(), L::COLUMNS.len());
        let mut table = Self {
            source,
            layout,
            delimiter: ',',
            first_line: 1,
            header: None,
            positions,
            width,
            notes: source.note().into_iter().collect(),
        };
        let mut preview = Vec::new();
        source.lines(|number, line| {
            if !table.is_blank_or_comment(line) {
                preview.push((number, line.to_owned()));
            }
            if preview.len() < PREVIEW_LINES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        // With no start to be found, every row is read as it stands, and so reported.
        if let Some(start) = DELIMITERS
            .into_iter()
            .filter_map(|delimiter| table.find_start(&preview, delimiter))
            .min_by_key(|start| start.index)
        {
            table.begin_at(start, &preview);
        }
        Ok(table)
    }

    fn is_blank_or_comment(&self, line: &str) -> bool {
        let text = line.trim_start_matches(|c: char| c.is_whitespace() || DELIMITERS.contains(&c));
        let first_cell = || text.split(DELIMITERS).next().unwrap_or_default().trim();
        match text.as_bytes() {
            [] => true,
            [b'#', ..] => !self.layout.claims(first_cell()),
            // A spreadsheet may quote a comment, or a row of nothing.
            [b'"', b'#' | b'"', ..] => DELIMITERS.into_iter().any(|delimiter| {
                split_cells(text, delimiter).is_ok_and(|cells| {
                    cells.is_empty() || (cells.len() == 1 && cells[0].starts_with('#'))
                })
            }),
            // The fence around a table pasted from a chat or a README.
            [b'`', b'`', b'`', ..] => !text.contains(DELIMITERS),
            // Excel's own line for naming the delimiter.
            [b's', b'e', b'p', b'=', ..] => {
                text.trim_end_matches(DELIMITERS).len() <= "sep=?".len()
            }
            _ => false,
        }
    }

    fn find_start(&self, preview: &[(u64, String)], delimiter: char) -> Option<Start> {
        preview.iter().enumerate().find_map(|(index, (_, line))| {
            let cells = split_cells(line, delimiter).ok()?;
            // A table need not start in a spreadsheet's first column.
            let indent = cells.iter().take_while(|cell| cell.is_empty()).count();
            if self.layout.likeness(&cells[indent..]) == Likeness::Data {
                let width = indent + L::COLUMNS.len();
                return Some(Start {
                    index,
                    delimiter,
                    is_header: false,
                    positions: (indent..width).collect(),
                    width,
                });
            }
            let positions = header_positions::<L>(&cells, indent)?;
            let width = positions.iter().map(|position| position + 1).chain([cells.len()]).max()?;
            Some(Start { index, delimiter, is_header: true, positions, width })
        })
    }

    fn begin_at(&mut self, start: Start, preview: &[(u64, String)]) {
        (self.delimiter, self.positions, self.width) =
            (start.delimiter, start.positions, start.width);
        let cells = |line| split_cells(line, start.delimiter).unwrap_or_default();
        let is_title =
            |&index: &usize| start.is_header || self.is_title(preview, index, start.index);
        let titles = (0..start.index).take_while(is_title).count();
        let note = |number: u64, text: String| {
            self.source.problem(Some(number), format_args!("note: {text}"))
        };
        self.notes.extend(preview[..titles].iter().map(|(number, line)| {
            note(
                *number,
                format!("skipped the title {}", excerpt(line.trim_end_matches(DELIMITERS))),
            )
        }));
        let (number, line) = &preview[titles];
        self.first_line = *number;
        if start.is_header {
            let unread = cells(line)
                .into_iter()
                .enumerate()
                .filter(|(position, name)| !self.positions.contains(position) && !name.is_empty());
            self.notes.extend(
                unread.map(|(_, name)| {
                    note(*number, format!("ignored the column {}", excerpt(&name)))
                }),
            );
            self.header = Some(line.clone());
        }
    }

    /// Whether the line at `index` can be skipped, in a table whose data starts at `first`.
    fn is_title(&self, preview: &[(u64, String)], index: usize, first: usize) -> bool {
        let (line, data) = (&preview[index].1, &preview[first].1);
        let is_unlike = |&delimiter: &char| {
            split_cells(line, delimiter)
                .is_ok_and(|cells| self.layout.likeness(&cells) == Likeness::Nothing)
        };
        let initials = |line| -> Vec<_> {
            let cells = split_cells(line, self.delimiter).unwrap_or_default();
            cells.iter().filter_map(|cell| cell.chars().next()).map(char::is_uppercase).collect()
        };
        let (capitals, spaced) = (initials(line), format!("{} ", self.delimiter));
        let is_prose = capitals.len() < 2 || (line.contains(&spaced) && !data.contains(&spaced));
        // A header in words that we do not know sits on the data, spans it, and has one style.
        let is_header = index + 1 == first
            && capitals.len() >= initials(data).len().min(L::COLUMNS.len())
            && capitals.iter().all(|&capital| capital == capitals[0]);
        DELIMITERS.iter().all(is_unlike) && (is_prose || is_header)
    }

    /// Reads every row with `read`, and collects what is wrong with any of them.
    pub(super) fn check<E: fmt::Display>(
        &self,
        mut read: impl FnMut(&Row<'_>) -> Result<(), E>,
    ) -> Problems {
        let mut problems = Problems::default();
        let outcome = self.rows(|line, row| {
            match row.and_then(|row| read(&row).map_err(|cause| cause.to_string())) {
                Ok(()) => ControlFlow::Continue(()),
                Err(cause) => problems.add(self.source.problem(Some(line), cause)),
            }
        });
        outcome.map_or_else(Problems::from, |()| problems)
    }

    /// Visits each row, or what is wrong with its cells.
    pub(super) fn rows(
        &self,
        mut visit: impl FnMut(u64, Result<Row<'_>, String>) -> ControlFlow<()>,
    ) -> Result<(), Problem> {
        self.source.lines(|number, line| {
            if number < self.first_line
                || self.is_blank_or_comment(line)
                || self.header.as_deref() == Some(line)
            {
                return ControlFlow::Continue(());
            }
            visit(number, self.row(number, line))
        })
    }

    fn row<'l>(&self, number: u64, line: &'l str) -> Result<Row<'l>, String> {
        // A line added by hand may use another delimiter than the rest.
        let delimiter = [self.delimiter]
            .into_iter()
            .chain(DELIMITERS)
            .find(|&delimiter| line.contains(delimiter))
            .unwrap_or(self.delimiter);
        let mut cells = split_cells(line, delimiter).map_err(|error| error.to_string())?;
        let unnamed = |&(position, cell): &(usize, &Cow<'_, str>)| {
            !cell.is_empty()
                && if position < self.width {
                    self.header.is_none() && position < self.positions[0]
                } else {
                    L::MORE.is_none()
                }
        };
        if let Some((_, cell)) = cells.iter().enumerate().find(unnamed) {
            return Err(format!("there is a cell too many: {}", excerpt(cell)));
        }
        if !self.positions.iter().copied().eq(0..self.width) {
            let rest = self.width..cells.len();
            cells = self
                .positions
                .iter()
                .copied()
                .chain(rest)
                .map(|position| cells.get(position).cloned().unwrap_or_default())
                .collect();
        }
        Ok(Row { line: number, cells, delimiter })
    }
}

/// Where each column is, if these cells are a header. Columns that it calls by words we do
/// not know keep their usual place, provided that the known ones do too.
fn header_positions<L: Layout>(cells: &[Cow<'_, str>], indent: usize) -> Option<Vec<usize>> {
    let plain = |cell: &str| {
        fold(cell)
            .split(['(', '['])
            .next()
            .unwrap_or_default()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let names: Vec<_> = cells.iter().map(|cell| plain(cell)).collect();
    let position_of = |word: &&str| names.iter().position(|name| name == word);
    let found: Vec<_> = L::COLUMNS.iter().map(|words| words.iter().find_map(position_of)).collect();
    if found.iter().flatten().count() < 2 {
        return None;
    }
    let is_in_order = (indent..)
        .zip(&found)
        .all(|(usual, position)| position.is_none_or(|position| position == usual));
    let unnamed = if is_in_order { indent } else { cells.len() };
    let mut positions: Vec<_> =
        (unnamed..).zip(found).map(|(usual, position)| position.unwrap_or(usual)).collect();
    if let Some(words) = L::MORE {
        let after = positions.iter().max().map_or(0, |last| last + 1);
        let is_named = |position: &usize| {
            !positions.contains(position)
                && words.iter().any(|word| names[*position].starts_with(word))
        };
        // A header that names them is believed, so that a column of notes is not taken for one.
        let mut more: Vec<_> = (0..names.len()).filter(is_named).collect();
        let number_of = |&position: &usize| {
            names[position].trim_start_matches(char::is_alphabetic).parse::<u32>().ok()
        };
        // Beside "line 1" and "line 2", a column called "lines" counts them.
        if more.iter().any(|position| number_of(position) == Some(1)) {
            more.retain(|position| number_of(position).is_some());
        }
        more.sort_by_key(number_of);
        let has_names = !more.is_empty();
        more.extend(
            (after..names.len()).filter(|&position| !has_names || names[position].is_empty()),
        );
        positions.extend(more);
    }
    Some(positions)
}
