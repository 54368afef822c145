//! Writing a table.

use portside_console::notation::needs_guard;

/// Rows as comma-separated text in which no cell can run as a formula.
pub(super) fn join_rows(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut text = Vec::new();
    for row in rows {
        // Where the list separator is a semicolon, an unquoted one would start a new cell.
        let style = if row.iter().any(|cell| cell.contains(';')) {
            csv::QuoteStyle::NonNumeric
        } else {
            csv::QuoteStyle::Necessary
        };
        let cells =
            row.into_iter().map(|cell| if needs_guard(&cell) { format!("'{cell}") } else { cell });
        let mut writer = csv::WriterBuilder::new()
            .quote_style(style)
            .buffer_capacity(256)
            .from_writer(&mut text);
        writer.write_record(cells).expect("memory takes any write");
    }
    text
}
