//! Whatever is pressed, the line stays bounded and its window fits the terminal.

#![no_main]

#[path = "../../server/src/gateway/terminal/editor.rs"]
mod editor;
#[path = "../../server/src/gateway/terminal/keys.rs"]
mod keys;
#[path = "../../server/src/gateway/terminal/line.rs"]
mod line;

use keys::Key;
use line::{MAX_LINE_BYTES, Typed};

libfuzzer_sys::fuzz_target!(|input: (u8, u8, Vec<String>, &[u8])| {
    let (columns, start, choices, bytes) = input;
    let (mut decoder, mut pressed) = (keys::KeyDecoder::default(), Vec::new());
    bytes.iter().for_each(|&byte| decoder.feed(byte, &mut pressed));
    let mut editor = editor::Editor::default();
    for key in pressed {
        if key == Key::Tab {
            editor.complete(start.into(), &choices);
        }
        if let Some(Typed::Line(line)) = editor.press(key) {
            editor.remember(&line);
        }
        assert!(editor.text().len() <= MAX_LINE_BYTES);
    }
    let window = editor.window(columns.into());
    assert!(window.cursor_column < usize::from(columns).max(1));
    assert!(!window.text.contains(char::is_control));
});
