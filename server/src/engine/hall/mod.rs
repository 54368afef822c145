//! The hall: who is connected, where they are, and what they are waiting for.
//!
//! Its state is in parts that know nothing of each other: [`presence`], the [`directory`] of
//! rooms, one part for each kind of [`matchmaking`], and the [`tournaments`].
//! The other files are the requests that work across them.

mod bouts;
mod codes;
mod connections;
mod context;
mod directory;
mod effects;
mod ignoring;
pub(crate) mod listings;
mod matchmaking;
mod membership;
mod messages;
mod moderation;
mod named_rooms;
mod pairing;
mod parking;
mod presence;
pub(crate) mod resumption;
mod seeking;
mod spectating;
mod tournaments;
mod waiting;

use std::{sync::Arc, time::Duration};

use portside_protocol::{
    Code, Notice, Refusal, Reply, RoomEvent, hall::Request, lobby::Visibility,
};
use portside_rules::text::ChatLine;

#[cfg(test)]
pub(crate) use self::matchmaking::Invite;
use self::{
    codes::WrongCodes,
    directory::Directory,
    ignoring::Ignoring,
    matchmaking::{BoutFormat, BoutQueues, Challenges, Invites, Pool, Seeks, SpectateRequests},
    messages::KEPT_LETTERS,
    presence::Presence,
    seeking::Conduct,
    tournaments::Tournaments,
};
pub(crate) use self::{
    connections::{Login, LoginError},
    context::HallContext,
    messages::Addressee,
    moderation::Purged,
    seeking::SeekRequest,
};
use super::{
    pacing::Pacing,
    peer::Peer,
    timers::{Timer, TimerKey},
};
use crate::{
    common::{ids::RoomId, origin::Tenant, rate::Buckets, time::Moment},
    store::{StoredInvite, Write},
};

/// A player is in at most one of the five kinds of matchmaking. They may wait for a match in any
/// room that they can be called away from, and for the rest only in the hall.
pub(crate) struct Hall {
    presence: Presence,
    directory: Directory,
    seeks: Seeks,
    invites: Invites,
    challenges: Challenges,
    spectate_requests: SpectateRequests,
    bout_queues: BoutQueues,
    tournaments: Tournaments,
    conduct: Conduct,
    ignoring: Ignoring,
    wrong_codes: WrongCodes,
    letter_limits: Buckets<Tenant>,
    /// How many messages have been kept, so that a login can tell if it overlapped one.
    letters_kept: u64,
    chat: Pacing,
    timer: Timer,
    /// Counts bans and other changes to accounts, so that a login can tell if it overlapped one.
    account_generation: u64,
    is_closed: bool,
}

impl Hall {
    pub(super) fn new(last_room: RoomId) -> Self {
        Self {
            presence: Presence::default(),
            directory: Directory::new(last_room),
            seeks: Seeks::default(),
            invites: Invites::default(),
            challenges: Challenges::default(),
            spectate_requests: SpectateRequests::default(),
            bout_queues: BoutQueues::default(),
            tournaments: Tournaments::new(),
            conduct: Conduct::new(),
            ignoring: Ignoring::default(),
            wrong_codes: WrongCodes::new(),
            letter_limits: Buckets::new(KEPT_LETTERS),
            letters_kept: 0,
            chat: Pacing::default(),
            timer: Timer::default(),
            account_generation: 0,
            is_closed: false,
        }
    }

    pub(super) fn recover_invites(&mut self, invites: Vec<StoredInvite>, cx: &HallContext<'_>) {
        for stored in invites {
            if let Err(error) = self.invites.recover(&stored) {
                tracing::error!(player = stored.host.0, %error, "passing over a damaged invite");
            }
        }
        self.set_timer(cx);
    }

    pub(super) fn request(
        &mut self,
        peer: &Arc<Peer>,
        request: Request,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        match request {
            Request::Who => return Ok(self.who(peer).into()),
            Request::Overview => return Ok(self.overview(peer, cx).into()),
            Request::OwnGames => return Ok(self.own_games(peer, cx).into()),
            Request::Invite { terms } => self.invite(peer, terms, Visibility::Private, cx)?,
            Request::Offer { name: None, terms, visibility } => {
                self.invite(peer, terms, visibility, cx)?
            }
            Request::Join { code } => self.join(peer, &code, cx)?,
            Request::Challenge { name, terms } => {
                self.challenge(peer, &name, terms, Visibility::Private, cx)?
            }
            Request::Offer { name: Some(name), terms, visibility } => {
                self.challenge(peer, &name, terms, visibility, cx)?
            }
            Request::Cancel => self.cancel(peer, cx)?,
            Request::Park => self.park(peer, cx)?,
            Request::Resume { name } => self.resume(peer, name.as_ref(), cx)?,
            Request::Read { id } => {
                cx.transaction.changes.write(Write::DropLetters(peer.player.id, id))
            }
            Request::Ignore { name } => self.set_ignored(peer, &name, true, cx)?,
            Request::Unignore { name } => self.set_ignored(peer, &name, false, cx)?,
            Request::Accept { name } => self.accept(peer, name.as_ref(), cx)?,
            Request::Decline { name } => self.decline(peer, name.as_ref(), cx)?,
            Request::Bot { level, terms } => self.play_bot(peer, level, terms, cx)?,
            Request::Watch { name } => self.watch(peer, &name, cx)?,
            Request::Arena { name } => self.enter_arena(peer, name, cx)?,
            Request::Bout { kind, seats, bots } => {
                self.enter_bout(peer, kind, &BoutFormat::new(Pool::Turns, seats, bots)?, cx)?
            }
            Request::Melee { kind, seats, bots, private } => {
                let pool = if private { Pool::Private(self.unused_code(cx)) } else { Pool::Melee };
                self.enter_bout(peer, kind, &BoutFormat::new(pool, seats, bots)?, cx)?
            }
            Request::JoinMelee { code, kind } => {
                self.guess_code(peer, &code, cx)?;
                self.join_melee(peer, &code, Some(kind), cx)?
            }
            Request::NamedVillage { name } => self.enter_village(peer, name, cx)?,
            Request::Village => {
                let village = self.village(cx)?;
                self.visit(peer, village, cx)?;
            }
            Request::Tournament(request) => return self.tournament_request(peer, request, cx),
            Request::Leave => self.leave(peer, cx)?,
            _ => return Err(Code::WrongPlace.because("the hall cannot do that")),
        }
        Ok(Reply::Done)
    }

    /// Books a line of chat for everyone in the hall. Returns how long it must wait.
    pub(super) fn book_chat(
        &mut self,
        talker: &Peer,
        bytes: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        self.chat.book(talker.tenant(), bytes, self.presence.in_hall().len(), now)
    }

    /// Chat from someone who is in no room.
    pub(super) fn say(&self, peer: &Peer, text: ChatLine, cx: &mut HallContext<'_>) {
        let said = RoomEvent::Said { name: peer.player.name.clone(), text };
        cx.transaction.tell(self.presence.in_hall(), said);
    }

    /// Tells everyone who is connected. Returns how many they are.
    pub(crate) fn announce(&self, notice: Notice, cx: &mut HallContext<'_>) -> usize {
        cx.transaction.tell(self.presence.everyone(), notice);
        self.presence.everyone().len()
    }

    /// Expires old invites, fills bouts and pairs seekers that have waited long enough, and starts
    /// the games of tournaments.
    pub(super) fn wake(&mut self, cx: &mut HallContext<'_>) {
        /// More are left for the next wake, which is due at once.
        const AT_ONCE: usize = 100;
        for host in self.invites.expired(cx.now, AT_ONCE) {
            self.end_wait_with(host, Notice::InviteExpired, cx);
        }
        for format in self.bout_queues.due(cx.now) {
            self.start_bout_or_cancel(&format, cx);
        }
        for _ in 0..AT_ONCE {
            let Some((_, seeker)) = self.seeks.next_retry().filter(|&(at, _)| at <= cx.now) else {
                break;
            };
            self.try_to_pair(seeker, cx);
        }
        self.advance_tournaments(cx);
        self.timer.cancel(TimerKey::Hall, &cx.services.timers);
        self.set_timer(cx);
    }

    fn set_timer(&mut self, cx: &HallContext<'_>) {
        let retry = self.seeks.next_retry().map(|(at, _)| at);
        let deadlines = [
            self.invites.next_expiry(),
            self.bout_queues.next_deadline(),
            retry,
            self.tournaments.next_wake(),
        ];
        if let Some(at) = deadlines.into_iter().flatten().min() {
            self.timer.wake_by(at, TimerKey::Hall, &cx.services.timers);
        }
    }
}
