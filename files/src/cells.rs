//! Writing a table.

/// Rows as comma-separated text. Cells of users' text must have been guarded.
pub(crate) fn join_rows(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut text = Vec::new();
    for row in rows {
        // Where the list separator is a semicolon, an unquoted one would start a new cell.
        let style = if row.iter().any(|cell| cell.contains(';')) {
            csv::QuoteStyle::NonNumeric
        } else {
            csv::QuoteStyle::Necessary
        };
        let mut writer = csv::WriterBuilder::new()
            .quote_style(style)
            .buffer_capacity(256)
            .from_writer(&mut text);
        writer.write_record(row).expect("memory takes any write");
    }
    text
}
