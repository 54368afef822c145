//! Words outside rooms: chat in the hall, messages for one player, and not wanting them.

use std::time::Duration;

use portside_protocol::{
    Code, Notice, Refusal, RoomEvent,
    hall::{Event, Kept, MAX_IGNORED, Reply},
};
use portside_rules::text::{ChatLine, PlayerName, ignore_key};

use super::{context::HallContext, seating::Seating};
use crate::{
    common::{
        ids::{Player, PlayerId},
        origin::Tenant,
        rate::{Buckets, Rate},
        time::Moment,
    },
    pacing::Pacing,
    peer::Peer,
    store::{PrivateMessage, StoredMessage, Write},
};

/// Messages that one address may leave for people who are away.
const KEPT_MESSAGES: Rate = Rate { per_second: 300.0 / 3600.0, burst: 300.0 };

/// Somebody who is to be told something, as the store last knew them.
#[derive(Debug)]
pub struct Addressee {
    pub player: Player,
    pub ignores_sender: bool,
    /// What is being kept for them: from this sender, and in all.
    pub kept_from_sender: usize,
    pub kept: usize,
}

fn event_of(StoredMessage { id, sent, message }: StoredMessage) -> Event {
    let PrivateMessage { from, text, is_from_game } = message;
    Event::Told {
        from,
        text,
        in_game: is_from_game,
        kept: Some(Kept { id, sent_unix_seconds: sent.unix_seconds() }),
    }
}

/// Only what this connection has been sent can have been read.
pub(super) fn drop_read(peer: &Peer, last: u64, cx: &mut HallContext<'_>) {
    let last = last.min(peer.mail.told_up_to());
    cx.transaction.changes.write(Write::DropMessages(peer.player.id, last));
}

/// What has been said lately, as far as the limits need to know.
pub(super) struct MessageCounts {
    kept_by: Buckets<Tenant>,
    last_id: u64,
    hall_chat: Pacing,
}

impl Default for MessageCounts {
    fn default() -> Self {
        Self { kept_by: Buckets::new(KEPT_MESSAGES), last_id: 0, hall_chat: Pacing::default() }
    }
}

impl MessageCounts {
    pub(super) fn after(last_id: u64) -> Self {
        Self { last_id, ..Self::default() }
    }

    pub(super) fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Ids follow the date, so that one is not given again once its message has been dropped.
    fn next_id(&mut self, date: Moment) -> u64 {
        self.last_id = (self.last_id + 1).max(date.0 as u64 * 1000);
        self.last_id
    }
}

pub struct Messages<'a> {
    counts: &'a mut MessageCounts,
    seating: &'a mut Seating,
}

impl<'a> Messages<'a> {
    pub(super) fn new(counts: &'a mut MessageCounts, seating: &'a mut Seating) -> Self {
        Self { counts, seating }
    }

    /// Tells everyone who is connected. Returns how many they are.
    pub fn announce(&self, notice: Notice, cx: &mut HallContext<'_>) -> usize {
        cx.transaction.tell(self.seating.presence.everyone(), notice);
        self.seating.presence.everyone().len()
    }

    /// Books a line of chat for everyone in the hall. Returns how long it must wait.
    pub(crate) fn book_chat(
        &mut self,
        talker: &Peer,
        bytes: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        self.counts.hall_chat.book(
            talker.tenant(),
            bytes,
            self.seating.presence.in_hall().len(),
            now,
        )
    }

    /// Chat from someone who is in no room.
    pub(crate) fn say(&self, peer: &Peer, text: ChatLine, cx: &mut HallContext<'_>) {
        let said = RoomEvent::Said { name: peer.player.name.clone(), text };
        cx.transaction.tell(self.seating.presence.in_hall(), said);
    }

    /// One who is ignored is not told so.
    pub(crate) fn send(
        &mut self,
        peer: &Peer,
        to: Addressee,
        message: PrivateMessage,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        let (name, is_away) = (to.player.name, self.seating.presence.get(to.player.id).is_none());
        if to.kept_from_sender >= PrivateMessage::MAX_FROM_ONE
            || to.kept >= PrivateMessage::MAX_FOR_ONE
        {
            let state = if is_away { "is away" } else { "has not read their messages" };
            return Err(Code::Limit.because(format_args!(
                "{name} {state}, and the limit is {} unread messages, or {} from one person",
                PrivateMessage::MAX_FOR_ONE,
                PrivateMessage::MAX_FROM_ONE
            )));
        }
        if !(is_away && to.ignores_sender) {
            self.pass_on(peer, to.player.id, message, cx)?;
        }
        Ok(Reply::Told { name, kept: is_away })
    }

    /// Chat that somebody with a seat was not there to hear.
    pub(super) fn pass_on_chat(
        &mut self,
        from: PlayerId,
        to: PlayerId,
        message: PrivateMessage,
        cx: &mut HallContext<'_>,
    ) {
        if let Some(peer) = self.seating.presence.get(from).cloned()
            && let Err(refusal) = self.pass_on(&peer, to, message, cx)
        {
            cx.transaction.tell(peer.connection, Notice::NotKept { refusal });
        }
    }

    /// A message is kept even for somebody who seems to be connected, since their line may be dead.
    fn pass_on(
        &mut self,
        from: &Peer,
        to: PlayerId,
        message: PrivateMessage,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Seating { presence, waits, .. } = &*self.seating;
        let recipient = presence.get(to);
        if presence.ignoring().ignores(to, &message.from) {
            return Ok(());
        }
        if recipient.is_none() && !self.counts.kept_by.take(from.tenant(), cx.now) {
            return Err(
                Code::Limit.because("the limit is 300 messages an hour for people who are away")
            );
        }
        let stored = StoredMessage { id: self.counts.next_id(cx.date()), sent: cx.date(), message };
        match recipient {
            Some(peer) if peer.mail.has_backlog() => peer.mail.held.lock().push(stored.clone()),
            Some(peer) => {
                cx.transaction.tell(peer.connection, event_of(stored.clone()));
                peer.mail.note_told(stored.id);
                waits.issue_ticket(peer, cx);
            }
            None => {}
        }
        cx.transaction.changes.write(Write::PrivateMessage(to, Box::new(stored)));
        Ok(())
    }

    /// Hands over the backlog. Each message stays until the client says that it was read.
    pub fn deliver(&self, peer: &Peer, messages: Vec<StoredMessage>, cx: &mut HallContext<'_>) {
        if peer.is_dismissed() {
            return;
        }
        let (Seating { presence, waits, .. }, owed) = (&*self.seating, peer.mail.take_backlog());
        let is_ignored = |stored: &StoredMessage| {
            presence.ignoring().ignores(peer.player.id, &stored.message.from)
        };
        if let Some(last) = messages.last().filter(|_| messages.iter().all(is_ignored)) {
            cx.transaction.changes.write(Write::DropMessages(peer.player.id, last.id));
        }
        let backlog =
            messages.into_iter().filter(|stored| owed.contains(&stored.id) && !is_ignored(stored));
        for stored in backlog.chain(std::mem::take(&mut *peer.mail.held.lock())) {
            cx.transaction.tell(peer.connection, event_of(stored));
        }
        peer.mail.note_told(self.counts.last_id);
        waits.issue_ticket(peer, cx);
    }

    pub(super) fn set_ignored(
        &mut self,
        peer: &Peer,
        name: &PlayerName,
        is_ignored: bool,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let (player, key) = (peer.player.id, ignore_key(name.as_str()));
        let count = self.seating.presence.ignoring().of(player).map_or(0, |names| names.len());
        match (is_ignored, self.seating.presence.ignoring().ignores(player, name)) {
            (true, true) => return Ok(()),
            (true, _) if key == ignore_key(peer.player.name.as_str()) => {
                return Err(Code::Illegal.because("you cannot ignore yourself"));
            }
            (true, _) if count >= MAX_IGNORED => {
                return Err(
                    Code::Limit.because(format_args!("the limit is {MAX_IGNORED} ignored names"))
                );
            }
            (true, _) => self.seating.presence.ignore(player, [key.clone()]),
            (false, true) => self.seating.presence.unignore(player, &key),
            (false, false) => {
                return Err(Code::NotFound.because(format_args!("you are not ignoring {name}")));
            }
        }
        cx.transaction.changes.write(Write::Ignore { player, key, is_ignored });

        Ok(())
    }
}
