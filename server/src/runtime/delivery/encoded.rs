//! A batch's messages for single connections, encoded before any is written.
//!
//! A write is a system call, which drives the encoder's code and the messages out of the cache. So
//! the two are not done by turns.

use std::{ops::Range, sync::Arc};

use portside_engine::{common::ids::ConnectionId, transaction::Content};
use portside_protocol::{Encoding, ServerMessage};

use super::heard::quote;
use crate::store::{Quote, Standing};

/// A larger buffer is not kept between batches.
pub(super) const KEPT_BUFFER_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub(super) struct Encoded {
    bytes: Vec<u8>,
    items: Vec<Item>,
}

/// One thing for one connection.
pub(super) struct Item {
    pub(super) to: ConnectionId,
    pub(super) serial: u64,
    pub(super) part: Part,
}

#[derive(Clone)]
pub(super) enum Part {
    Frame { bytes: Range<usize>, is_answer: bool, quote: Option<Arc<Quote>> },
    Ticket(Range<usize>),
    Close,
}

pub fn is_answer(message: &ServerMessage) -> bool {
    matches!(
        message,
        ServerMessage::Welcome(_) | ServerMessage::Reply { .. } | ServerMessage::Refused { .. }
    )
}

impl Encoded {
    /// Encodes `content` once for all of `listeners` who share an encoding.
    pub(super) fn add(
        &mut self,
        serial: u64,
        content: &Content,
        standings: &[Standing],
        listeners: impl Iterator<Item = (ConnectionId, Encoding)>,
    ) {
        let (mut in_bincode, mut in_json) = (None, None);
        for (to, encoding) in listeners {
            let known = match encoding {
                Encoding::Bincode => &mut in_bincode,
                Encoding::Json => &mut in_json,
            };
            if let Some(part) =
                known.get_or_insert_with(|| self.encode(content, standings, encoding))
            {
                self.items.push(Item { to, serial, part: part.clone() });
            }
        }
    }

    fn encode(
        &mut self,
        content: &Content,
        standings: &[Standing],
        encoding: Encoding,
    ) -> Option<Part> {
        let start = self.bytes.len();
        Some(match content {
            Content::Close => Part::Close,
            Content::Ticket(ticket) => {
                self.bytes.extend_from_slice(ticket);
                Part::Ticket(start..self.bytes.len())
            }
            Content::Message(_) | Content::Standing(..) => {
                let message = content.message(standings)?;
                encoding.encode(&message, &mut self.bytes);
                Part::Frame {
                    bytes: start..self.bytes.len(),
                    is_answer: is_answer(&message),
                    quote: quote(&message),
                }
            }
        })
    }

    /// Each connection's items, in order, and the bytes that they refer to.
    pub(super) fn by_connection(&mut self) -> (impl Iterator<Item = &[Item]>, &[u8]) {
        self.items.sort_unstable_by_key(|item| (item.to, item.serial));
        (self.items.chunk_by(|one, other| one.to == other.to), &self.bytes)
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_BUFFER_BYTES);
        self.items.clear();
        self.items.shrink_to(KEPT_BUFFER_BYTES / size_of::<Item>());
    }
}
