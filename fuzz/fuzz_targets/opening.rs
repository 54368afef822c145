//! An opening is decided within its limit, and later bytes never change the answer.

#![no_main]

#[path = "../../server/src/gateway/opening.rs"]
mod opening;

use opening::Opening;

libfuzzer_sys::fuzz_target!(|input: (u16, &[u8])| {
    let (split, bytes) = input;
    let whole = Opening::of(bytes);
    assert!(whole.is_some() || bytes.len() < 8 * 1024);
    let early = Opening::of(&bytes[..usize::from(split).min(bytes.len())]);
    assert!(early.is_none() || early == whole);
});
