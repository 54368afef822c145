//! A telnet stream reads the same wherever it is split, and gives only bounded, harmless lines.

#![no_main]

#[path = "../../server/src/gateway/telnet/filter.rs"]
mod filter;
#[path = "../../server/src/gateway/terminal/keys.rs"]
mod keys;
#[path = "../../server/src/gateway/terminal/line.rs"]
mod line;

use filter::Filter;
use line::{LineBuffer, MAX_LINE_BYTES, Typed};

libfuzzer_sys::fuzz_target!(|input: (u16, &[u8])| {
    let (split, bytes) = input;
    let whole = Filter::default().feed(bytes);
    assert!(whole.reply.len() <= bytes.len());
    let (first, second) = bytes.split_at(usize::from(split).min(bytes.len()));
    let mut filter = Filter::default();
    let (first, second) = (filter.feed(first), filter.feed(second));
    assert_eq!([first.typed, second.typed].concat(), whole.typed);
    assert_eq!([first.reply, second.reply].concat(), whole.reply);
    assert_eq!(second.columns.or(first.columns), whole.columns);

    let (mut decoder, mut pressed) = (keys::KeyDecoder::default(), Vec::new());
    whole.typed.iter().for_each(|&byte| decoder.feed(byte, &mut pressed));
    let mut buffer = LineBuffer::default();
    for key in pressed {
        if let Some(Typed::Line(line)) = buffer.press(key) {
            assert!(line.len() < MAX_LINE_BYTES + 4 && !line.contains(char::is_control));
        }
    }
});
