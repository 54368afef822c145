//! A WebSocket reads the same wherever it is split, and no message comes out too large.
#![no_main]

use bytes::BytesMut;
use portside_protocol::{
    MAX_MESSAGE_BYTES,
    carrier::Carrier,
    websocket::{Incoming, Role},
};
use tokio_util::codec::Decoder;

/// All that is read, up to any fault.
fn read(pieces: &[&[u8]]) -> Vec<Incoming> {
    let mut reader = Carrier::WebSocket(Role::Server).reader();
    let (mut buffer, mut all) = (BytesMut::new(), Vec::new());
    for piece in pieces {
        buffer.extend_from_slice(piece);
        while let Some(read) = reader.decode(&mut buffer).transpose() {
            let Ok(incoming) = read else { return all };
            if let Incoming::Message(payload) = &incoming {
                assert!(payload.len() <= MAX_MESSAGE_BYTES);
                let _ = reader.encoding().decode_hello(payload);
            }
            all.push(incoming);
        }
    }
    all
}

libfuzzer_sys::fuzz_target!(|input: (u16, &[u8])| {
    let (split, bytes) = input;
    let (first, second) = bytes.split_at(usize::from(split).min(bytes.len()));
    assert_eq!(read(&[first, second]), read(&[bytes]));
});
