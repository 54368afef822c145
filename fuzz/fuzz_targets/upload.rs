//! No uploaded file panics a reader, and NPCs that are accepted are the same once exported and read again.
#![no_main]

use portside_files::{
    Source, combat,
    npcs::{self, Format},
};
use portside_rules::combat::Roster;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::of_bytes("upload", bytes.into()) else { return };
    for format in [Format::Csv, Format::Json] {
        if let Ok((read, _)) = npcs::read(&source, format)
            && !read.is_empty()
        {
            let exported = Source::of_bytes("export", npcs::write(&read, format)).unwrap();
            assert_eq!(npcs::read(&exported, format).unwrap().0, read);
        }
    }
    let mut roster = <Roster>::default();
    let _ = combat::read_roster(&source, &mut roster);
    if let Ok(script) = combat::Script::open(&source, &roster) {
        let _ = script.check(|_| Ok(()));
    }
});
