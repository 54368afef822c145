//! `docs/messages.md` names every variant and refusal code, each with its right number.

use crate::enums;

fn first_word(text: &str) -> &str {
    text.split([' ', '(', '`']).next().unwrap()
}

/// The variants that the page gives: in a numbered table, or in a row that says "One of".
fn documented<'a>(page: &'a str, name: &str) -> Vec<&'a str> {
    if let Some((_, row)) = page.split_once(&format!("| `{name}` | One of ")) {
        let cell = row.split('|').next().unwrap();
        return cell.split('`').skip(1).step_by(2).map(first_word).collect();
    }
    let section = page.split_once(&format!("\n### {name}\n")).map_or("", |(_, rest)| rest);
    let table = section.lines().skip_while(|line| !line.starts_with('|'));
    let rows = table.take_while(|line| line.starts_with('|')).skip(2);
    let numbered = |(number, row): (usize, &'a str)| row.strip_prefix(&format!("| {number} | `"));
    rows.enumerate().filter_map(numbered).map(first_word).collect()
}

#[test]
fn the_manual_lists_every_variant_in_order() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/messages.md");
    let page = std::fs::read_to_string(path).unwrap();
    for wire_enum in enums::all() {
        assert_eq!(documented(&page, wire_enum.name), wire_enum.variants, "{}", wire_enum.name);
    }
}
