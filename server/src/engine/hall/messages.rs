//! Words for one player: passing them on, keeping them for later, and not wanting them.

use portside_protocol::{
    Code, Notice, Refusal,
    hall::{Event, Reply},
    lobby::{Kept, MAX_IGNORED},
};
use portside_rules::text::{PlayerName, fold};

use super::{Hall, context::HallContext};
use crate::{
    common::{
        ids::{Player, PlayerId},
        rate::Rate,
    },
    engine::peer::Peer,
    store::{Letter, StoredLetter, Write},
};

/// Messages that one address may leave for people who are away.
pub(super) const KEPT_LETTERS: Rate = Rate { per_second: 300.0 / 3600.0, burst: 300.0 };

/// Somebody who is to be told something, as the store last knew them.
#[derive(Debug)]
pub(crate) struct Addressee {
    pub(crate) player: Player,
    pub(crate) ignores_sender: bool,
    /// What is being kept for them: from this sender, and in all.
    pub(crate) kept_from_sender: usize,
    pub(crate) kept: usize,
}

fn event_of(Letter { from, text, is_from_game }: Letter, kept: Option<Kept>) -> Event {
    Event::Told { from, text, in_game: is_from_game, kept }
}

impl Hall {
    /// One who is ignored is not told so.
    pub(in crate::engine) fn send_letter(
        &mut self,
        peer: &Peer,
        to: Addressee,
        letter: Letter,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        let (name, is_kept) = (to.player.name, self.presence.get(to.player.id).is_none());
        if is_kept
            && (to.kept_from_sender >= Letter::MAX_FROM_ONE || to.kept >= Letter::MAX_FOR_ONE)
        {
            return Err(Code::Limit.because(format_args!(
                "{name} is away, and the limit is {} unread messages, or {} from one person",
                Letter::MAX_FOR_ONE,
                Letter::MAX_FROM_ONE
            )));
        }
        if !(is_kept && to.ignores_sender) {
            self.pass_on(peer, to.player.id, letter, cx)?;
        }
        Ok(Reply::Told { name, kept: is_kept })
    }

    /// Chat that somebody with a seat was not there to hear.
    pub(super) fn pass_on_chat(
        &mut self,
        from: PlayerId,
        to: PlayerId,
        letter: Letter,
        cx: &mut HallContext<'_>,
    ) {
        if let Some(peer) = self.presence.get(from).cloned()
            && let Err(refusal) = self.pass_on(&peer, to, letter, cx)
        {
            cx.transaction.tell(peer.connection, Notice::NotKept { refusal });
        }
    }

    fn pass_on(
        &mut self,
        from: &Peer,
        to: PlayerId,
        letter: Letter,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if self.presence.get(to).is_some() {
            if !self.ignoring.ignores(to, &letter.from) {
                self.tell(to, event_of(letter, None), cx);
            }
        } else if self.letter_limits.take(from.tenant(), cx.now) {
            self.letters_kept += 1;
            cx.transaction.changes.write(Write::Letter(to, Box::new(letter)));
        } else {
            return Err(
                Code::Limit.because("the limit is 300 messages an hour for people who are away")
            );
        }
        Ok(())
    }

    /// A number that changes whenever a message is kept.
    pub(crate) fn letters_kept(&self) -> u64 {
        self.letters_kept
    }

    /// Hands over what was kept. It stays until the client says that it was read, if it can say.
    pub(crate) fn deliver_letters(
        &self,
        peer: &Peer,
        letters: Vec<StoredLetter>,
        cx: &mut HallContext<'_>,
    ) {
        let Some(last) = letters.last().map(|stored| stored.id).filter(|_| !peer.is_dismissed())
        else {
            return;
        };
        let mut has_shown_any = false;
        for StoredLetter { id, sent, letter } in letters {
            if !self.ignoring.ignores(peer.player.id, &letter.from) {
                let kept = Kept { id, sent_unix_seconds: sent.0 as u64 / 1000 };
                cx.transaction.tell(peer.connection, event_of(letter, Some(kept)));
                has_shown_any = true;
            }
        }
        if !(has_shown_any && peer.has_lobby()) {
            cx.transaction.changes.write(Write::DropLetters(peer.player.id, last));
        }
    }

    pub(super) fn set_ignored(
        &mut self,
        peer: &Peer,
        name: &PlayerName,
        is_ignored: bool,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let (player, key) = (peer.player.id, fold(name.as_str()));
        let count = self.ignoring.of(player).map_or(0, |names| names.len());
        match (is_ignored, self.ignoring.ignores(player, name)) {
            (true, true) => return Ok(()),
            (true, _) if key == fold(peer.player.name.as_str()) => {
                return Err(Code::Illegal.because("you cannot ignore yourself"));
            }
            (true, _) if count >= MAX_IGNORED => {
                return Err(
                    Code::Limit.because(format_args!("the limit is {MAX_IGNORED} ignored names"))
                );
            }
            (true, _) => self.ignoring.add(player, [key.clone()]),
            (false, true) => self.ignoring.remove(player, &key),
            (false, false) => {
                return Err(Code::NotFound.because(format_args!("you are not ignoring {name}")));
            }
        }
        cx.transaction.changes.write(Write::Ignore { player, key, is_ignored });
        self.try_to_pair(player, cx);
        Ok(())
    }
}
