//! No message from a page panics its reader, and its text comes back as one line of JSON.

#![no_main]

#[path = "../../server/src/gateway/web/messages.rs"]
mod messages;

use messages::{FromPage, Hello, ToPage, Who};
use portside_protocol::Passcode;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match FromPage::read(text) {
        Some(FromPage::Hello(Hello { who: Who::Typed(typed), .. })) => {
            if let (true, Ok(passcode)) = (Passcode::resembles(&typed), typed.parse::<Passcode>()) {
                assert_eq!(passcode.to_string().parse(), Ok(passcode));
            }
        }
        Some(FromPage::Line(line) | FromPage::Complete(line)) => {
            let sent = ToPage::Completions { line: &line, head: "", choices: &[] }.to_line();
            assert_eq!(sent.iter().position(|&byte| byte == b'\n'), Some(sent.len() - 1));
            let read: serde_json::Value = serde_json::from_slice(&sent).unwrap();
            assert_eq!(read["line"], line);
        }
        _ => {}
    }
});
