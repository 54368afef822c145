//! Checksums. Every stored blob is a run of frames, and each frame is a length, that many bytes,
//! and the CRC-32 of both. Damage to one frame leaves the others readable.

use serde::Serialize;

use super::format::{self, Unreadable};

const CHECKSUM_BYTES: usize = 4;

/// Bytes that are not a sound frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Damage<'a>(&'a [u8]);

impl<'a> Damage<'a> {
    /// What the frame seems to hold, which cannot be trusted.
    pub fn apparent_contents(self) -> &'a [u8] {
        let mut rest = self.0;
        format::decode_next::<usize>(&mut rest).map_or(&[], |_| rest)
    }
}

impl From<Damage<'_>> for Unreadable {
    fn from(_: Damage<'_>) -> Self {
        Self("its checksum is wrong".into())
    }
}

fn append_with(length: usize, out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    format::encode_into(&length, out);
    fill(out);
    let checksum = crc32fast::hash(&out[start..]);
    out.extend(checksum.to_le_bytes());
}

/// Appends a frame that holds the encoding of `value`.
pub fn append(value: &impl Serialize, out: &mut Vec<u8>) {
    append_with(format::encoded_size(value), out, |out| format::encode_into(value, out));
}

/// As [`append`], but leaves the checksum to [`sealed`]. Working many out together keeps their
/// tables in the cache.
pub(super) fn append_unsealed(value: &impl Serialize, out: &mut Vec<u8>) {
    format::encode_into(&format::encoded_size(value), out);
    format::encode_into(value, out);
    out.extend([0; CHECKSUM_BYTES]);
}

/// Frames from [`append_unsealed`], with their checksums.
pub(super) fn sealed(mut frames: &[u8]) -> Vec<u8> {
    let mut blob = Vec::with_capacity(frames.len());
    while let Ok(length) = format::decode_next(&mut frames) {
        append_with(length, &mut blob, |out| out.extend(&frames[..length]));
        frames = &frames[length + CHECKSUM_BYTES..];
    }
    blob
}

/// A blob of one frame.
pub fn wrap(contents: &[u8]) -> Vec<u8> {
    let mut blob = Vec::new();
    append_with(contents.len(), &mut blob, |out| out.extend(contents));
    blob
}

/// The contents of a blob of one frame.
pub fn only(blob: &[u8]) -> Option<&[u8]> {
    split_first(blob).filter(|(_, rest)| rest.is_empty()).map(|(contents, _)| contents)
}

fn split_first(blob: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut rest = blob;
    let length = format::decode_next(&mut rest).ok()?;
    let (contents, rest) = rest.split_at_checked(length)?;
    let framed = &blob[..blob.len() - rest.len()];
    let (checksum, rest) = rest.split_first_chunk::<CHECKSUM_BYTES>()?;
    (crc32fast::hash(framed).to_le_bytes() == *checksum).then_some((contents, rest))
}

/// The contents of each frame. Damage lasts until the next sound frame, since it may be in a length.
pub fn all(mut blob: &[u8]) -> impl Iterator<Item = Result<&[u8], Damage<'_>>> {
    std::iter::from_fn(move || {
        if let Some((contents, rest)) = split_first(blob) {
            blob = rest;
            return Some(Ok(contents));
        }
        let next = (1..blob.len()).find(|&start| split_first(&blob[start..]).is_some());
        let damaged = blob.split_off(..next.unwrap_or(blob.len()))?;
        (!damaged.is_empty()).then_some(Err(Damage(damaged)))
    })
}

/// For a row whose texts are kept in columns of their own.
pub fn checksum_of_texts(texts: &[impl AsRef<[u8]>]) -> u32 {
    crc32fast::hash(&format::encode(&Vec::from_iter(texts.iter().map(AsRef::as_ref))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_flipped_bit_costs_its_own_frame_and_no_other() {
        let contents: [&[u8]; 3] = [b"1000 crowns are owed", &[7; 300], b""];
        let frames = contents.map(wrap);
        for (damaged, frame) in frames.iter().enumerate() {
            for bit in 0..8 * frame.len() {
                let mut frames = frames.clone();
                frames[damaged][bit / 8] ^= 1 << (bit % 8);
                assert_eq!(only(&frames[damaged]), None);
                let blob = frames.concat();
                let expected = (0..3).map(|index| (index != damaged).then_some(contents[index]));
                assert!(all(&blob).map(Result::ok).eq(expected), "bit {bit} of frame {damaged}");
            }
        }
    }
}
