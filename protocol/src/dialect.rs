//! All that differs between protocol versions.
//!
//! A server thinks in the latest version. What a connection may ask and hear is decided
//! here and nowhere else.

use std::borrow::Cow;

use portside_rules::text::omitting_joiners;

use crate::{
    Call, Code, Encoding, Event, Refusal, Request, RoomEvent, ServerMessage, Version, hall, village,
};

impl Version {
    /// What a client of this version may hear of `message`, if anything.
    pub(crate) fn downgrade(self, message: &ServerMessage) -> Option<Cow<'_, ServerMessage>> {
        let ServerMessage::Event(event) = message else { return Some(Cow::Borrowed(message)) };
        if self >= Self::of_event(event) {
            return Some(Cow::Borrowed(message));
        }
        let sentence = |text| Event::Hall(hall::Event::Notice { text });
        let older = match event.clone() {
            Event::Notice(notice) => sentence(notice.to_string()),
            Event::Hall(hall::Event::Offered { by, terms, .. }) => {
                hall::Event::Challenged { by, terms }.into()
            }
            Event::Hall(hall::Event::Told { from: name, text, in_game: true, .. }) => {
                RoomEvent::Said { name, text }.into()
            }
            Event::Hall(hall::Event::Told { from, text, .. }) => {
                sentence(format!("{from} tells you: {text}"))
            }
            Event::Hall(hall::Event::Tournament(event)) => sentence(event.to_string()),
            Event::Village(village::Event::NamedSnapshot { page, .. }) => {
                village::Event::Snapshot(page).into()
            }
            _ => return None,
        };
        Some(Cow::Owned(ServerMessage::Event(older)))
    }

    fn of_event(event: &Event) -> Self {
        use hall::Event::{Challenged, Declined, Knocked, Notice, Snapshot, Withdrawn};
        match event {
            Event::Hall(
                Snapshot { .. }
                | Declined { .. }
                | Challenged { .. }
                | Knocked { .. }
                | Withdrawn { .. }
                | Notice { .. },
            ) => Self::V1,
            Event::Hall(_)
            | Event::Notice(_)
            | Event::Melee(_)
            | Event::Village(village::Event::NamedSnapshot { .. }) => Self::V2,
            _ => Self::V1,
        }
    }

    /// The first version that has `request`.
    pub(crate) fn of_request(request: &Request) -> Self {
        use hall::{Query as Q, Request as R};
        use village::Request as V;
        match request {
            Request::Sync
            | Request::Access(_)
            | Request::Melee(_)
            | Request::Village(
                V::Match { .. }
                | V::Amend { .. }
                | V::Update { .. }
                | V::Search { .. }
                | V::Restore
                | V::Share { .. }
                | V::Colleagues
                | V::Around { .. },
            )
            | Request::Records(
                Q::HistoryOf { .. } | Q::RecordOf { .. } | Q::Profile { .. } | Q::TopBots,
            )
            | Request::Hall(
                R::Seek { .. }
                | R::Offer { .. }
                | R::Cancel
                | R::Overview
                | R::Park
                | R::Resume { .. }
                | R::OwnGames
                | R::Tell { .. }
                | R::Read { .. }
                | R::Ignore { .. }
                | R::Unignore { .. }
                | R::Tournament(_)
                | R::Melee { .. }
                | R::JoinMelee { .. }
                | R::NamedVillage { .. }
                | R::Villages
                | R::Report { .. },
            ) => Self::V2,
            _ => Self::V1,
        }
    }
}

/// How one connection speaks. Its hello settles both parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub version: Version,
    pub encoding: Encoding,
}

impl Dialect {
    /// Appends the frame that a client of this dialect is sent for `message`, if there is one.
    pub fn encode(self, message: &ServerMessage, out: &mut Vec<u8>) {
        let Some(message) = self.version.downgrade(message) else { return };
        if self.version == Version::V1 {
            omitting_joiners(|| self.encoding.encode(&*message, out));
        } else {
            self.encoding.encode(&*message, out);
        }
    }

    /// Reads a call. One from a later version is malformed, as it is to an older server.
    pub fn decode_call(self, payload: &[u8]) -> Result<Call, (u64, Refusal)> {
        let call = self.encoding.decode_call(payload)?;
        let needed = Version::of_request(&call.request);
        if needed > self.version {
            let cause = format!("malformed message: that request needs protocol version {needed}");
            return Err((call.id, Code::Malformed.because(cause)));
        }
        Ok(call)
    }
}
