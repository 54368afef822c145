//! The hall: who is connected, where they are, and what they are waiting for.
//!
//! [`Hall`] only holds the parts, and routes to them. Each file uses only those in the rows below it.
//!
//! | Files | Job |
//! |---|---|
//! | `moderators` | What a moderator may do |
//! | `listings`, `moderation` | Looking at the hall, and the operator's acts |
//! | `connections`, `requeue`, `loading`, `codes`, `answers` | Coming and going, and finding what a code or an answer is for |
//! | `seeking`, `invitations`, `bouts`, `spectating`, `parking`, `named_rooms`, `tournaments`, `messages` | One feature each |
//! | `seating` | Opening rooms, and moving players |
//! | `matchmaking`, `announcements` | What each player waits for |
//! | `presence`, `directory`, `named_index`, `terms` | Who is connected, and what rooms there are |

mod announcements;
mod answers;
mod bouts;
mod codes;
mod connections;
mod context;
mod directory;
mod invitations;
pub mod listings;
mod loading;
mod matchmaking;
mod messages;
mod moderation;
mod moderators;
mod named_index;
mod named_rooms;
mod parking;
mod presence;
mod requeue;
mod seating;
mod seeking;
mod spectating;
mod terms;
mod tournaments;

use std::time::Duration;

use portside_protocol::{
    Code, Notice, Refusal, Reply,
    hall::{self, Event, InviteCode, Rating, Request},
    tournament,
};

pub(crate) use self::loading::Loaded;
use self::{
    announcements::Announcements,
    codes::{Coded, WrongCodes},
    connections::Logins,
    listings::Listings,
    matchmaking::{BoutFormat, Pool},
    messages::MessageCounts,
    seating::Seating,
    seeking::Dodges,
    tournaments::Tournaments,
};
pub use self::{
    codes::Preview,
    connections::{Connections, Generation, Login, LoginError, NotResumed, Returning},
    context::HallContext,
    matchmaking::{Invite, Ticket},
    messages::{Addressee, Messages},
    moderation::{Moderation, Purged},
    moderators::ModerationRequest,
    seeking::SeekRequest,
    tournaments::published as published_tournament,
};
use crate::{
    common::{origin::Origin, time::Moment},
    idle::{IdleId, Load},
    job::{Paired, Unloading},
    peer::Peer,
    store::{
        NamedKind, PrivateMessage, RecordKind, StoredInvite, StoredRoom, StoredTournament, Write,
    },
    timers::{Timer, TimerKey},
    transaction::Effect,
};

#[derive(Default)]
pub struct Hall {
    seating: Seating,
    tournaments: Tournaments,
    logins: Logins,
    message_counts: MessageCounts,
    wrong_codes: WrongCodes,
    dodges: Dodges,
    announcements: Announcements,
    timer: Timer,
}

impl Hall {
    pub(crate) fn new(last_message: u64) -> Self {
        Self { message_counts: MessageCounts::after(last_message), ..Self::default() }
    }

    pub fn connections(&mut self) -> Connections<'_> {
        Connections::new(
            &mut self.logins,
            &mut self.seating,
            &mut self.tournaments,
            self.message_counts.last_id(),
        )
    }

    pub fn messages(&mut self) -> Messages<'_> {
        Messages::new(&mut self.message_counts, &mut self.seating)
    }

    pub fn moderation(&mut self) -> Moderation<'_> {
        Moderation::new(
            &mut self.logins,
            &mut self.seating,
            &mut self.tournaments,
            self.message_counts.last_id(),
        )
    }

    pub fn listings(&self) -> Listings<'_> {
        Listings::new(&self.seating, &self.tournaments)
    }

    pub fn generation(&self) -> Generation {
        Generation {
            accounts: self.logins.account_generation(),
            messages: self.message_counts.last_id(),
        }
    }

    /// What must be read before this can be used. Nothing, if it is in memory or does not exist.
    pub fn load_of(&self, id: &IdleId) -> Option<Load> {
        loading::load_of(&self.seating, &self.tournaments, id)
    }

    pub(crate) fn load_before(&self, request: &Request) -> Option<Load> {
        self.load_of(&loading::subject(&self.seating, request)?)
    }

    pub(crate) fn load(
        &mut self,
        id: IdleId,
        loaded: Option<Loaded>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        loading::load(&mut self.seating, &mut self.tournaments, id, loaded, cx)
    }

    pub(crate) fn finish_pairing(&mut self, paired: Paired, cx: &mut HallContext<'_>) {
        self.tournaments.finish_pairing(paired, &self.seating.presence, cx);
    }

    pub(crate) fn unload(&mut self, unloading: Unloading, cx: &mut HallContext<'_>) {
        named_rooms::unload(&mut self.seating, unloading, cx);
    }

    pub(crate) fn recover_idle(
        &mut self,
        has_idle_rooms: bool,
        tournaments: Vec<InviteCode>,
        cx: &HallContext<'_>,
    ) {
        self.seating.directory.lacks_idle_rooms = has_idle_rooms;
        tournaments.into_iter().for_each(|code| self.tournaments.add_idle(code, cx.now));
    }

    pub(crate) fn recover_room(&mut self, stored: StoredRoom, cx: &mut HallContext<'_>) {
        self.seating.recover_room(&stored, cx);
    }

    /// For once the rooms are recovered.
    pub(crate) fn recover(
        &mut self,
        invites: Vec<StoredInvite>,
        tournaments: &[StoredTournament],
        cx: &mut HallContext<'_>,
    ) {
        for stored in invites {
            if let Err(error) = self.seating.waits.invites.recover(&stored) {
                tracing::error!(player = stored.host.0, %error, "setting a damaged invite aside");
                cx.transaction.changes.write(Write::SetAside(RecordKind::Invite.id(stored.host.0)));
            }
        }
        for stored in tournaments {
            self.tournaments.recover(
                stored,
                |room| self.seating.directory.info(room).is_none(),
                cx,
            );
        }
    }

    pub(crate) fn request(
        &mut self,
        peer: &Peer,
        request: Request,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        let (seating, me) = (&mut self.seating, peer.player.id);
        match request {
            Request::Who => return Ok(self.listings().who(peer).into()),
            Request::Overview => return Ok(self.listings().overview(peer, cx.now).into()),
            Request::OwnGames => {
                return Ok(hall::Reply::OwnGames(parking::games_of(seating, me, cx)).into());
            }
            Request::Tournament(request) => return self.tournament_request(peer, request, cx),
            Request::Series { name: None, terms, visibility, games } => {
                let code = codes::unused(&seating.waits, &self.tournaments, cx.rng);
                invitations::invite(
                    seating,
                    peer,
                    code,
                    invitations::Offer { terms, visibility, games },
                    cx,
                )
            }
            Request::Series { name: Some(name), terms, visibility, games } => {
                invitations::challenge(
                    seating,
                    peer,
                    &name,
                    invitations::Offer { terms, visibility, games },
                    cx,
                )
            }
            Request::Bot { level, terms } => invitations::play_bot(seating, peer, level, terms, cx),
            Request::Join { code } => match self.guess(peer, &code, cx)? {
                Some(Coded::Invite) | None => invitations::join(&mut self.seating, peer, &code, cx),
                Some(Coded::Bout) => bouts::join_bout(&mut self.seating, peer, &code, None, cx),
                Some(Coded::Tournament) => self.tournaments(peer).enter(&code, cx),
            },
            Request::Accept { name } => answers::accept(seating, peer, name.as_ref(), cx),
            Request::Decline { name } => answers::decline(seating, peer, name.as_ref(), cx),
            Request::Cancel => answers::cancel(seating, peer, cx),
            Request::Leave => seating.leave(peer, cx),
            Request::Park => parking::park(seating, peer, cx),
            Request::Resume { name } => parking::resume(seating, peer, name.as_ref(), cx),
            Request::ResumeGame { game } => parking::resume_game(seating, peer, game, cx),
            Request::WatchGame { game } => spectating::watch_game(
                seating,
                peer,
                game,
                |room| self.tournaments.may_watch(me, room),
                cx,
            ),
            Request::Watch { name } => spectating::watch(
                seating,
                peer,
                &name,
                |room| self.tournaments.may_watch(me, room),
                cx,
            ),
            Request::Arena { name: Some(name) } => {
                named_rooms::enter(seating, peer, NamedKind::Arena, name, false, cx)
            }
            Request::NamedVillage { name } => {
                named_rooms::enter(seating, peer, NamedKind::Village, name, false, cx)
            }
            Request::PrivateArena { name } => {
                named_rooms::enter(seating, peer, NamedKind::Arena, name, true, cx)
            }
            Request::PrivateVillage { name } => {
                named_rooms::enter(seating, peer, NamedKind::Village, name, true, cx)
            }
            Request::SetPrivate { private } => named_rooms::set_private(peer, private, cx),
            Request::Tournaments => {
                return Ok(
                    hall::Reply::Tournaments(self.listings().public_tournaments(Some(me))).into()
                );
            }
            Request::DeleteArena { name } => {
                named_rooms::delete(seating, peer, NamedKind::Arena, &name, cx)
            }
            Request::DeleteVillage { name } => {
                named_rooms::delete(seating, peer, NamedKind::Village, &name, cx)
            }
            Request::Bout { kind, seats, bots, private } => {
                let code =
                    private.then(|| codes::unused(&seating.waits, &self.tournaments, cx.rng));
                let format = BoutFormat::new(code.map_or(Pool::Open, Pool::Private), seats, bots)?;
                bouts::enter_bout(seating, peer, kind, &format, cx)?;
                if !private && seating.waits.bout_queues.format_of(me).is_some() {
                    let event = Event::Gathering(bouts::gathering(seating, &format));
                    self.announcements.make(peer, event, &seating.presence, cx);
                }
                Ok(())
            }
            Request::JoinBout { code, kind } => {
                self.guess(peer, &code, cx)?;
                bouts::join_bout(&mut self.seating, peer, &code, Some(kind), cx)
            }
            Request::Read { id } => {
                messages::drop_read(peer, id, cx);
                Ok(())
            }
            Request::Ignore { ref name } | Request::Unignore { ref name } => {
                self.messages().set_ignored(
                    peer,
                    name,
                    matches!(request, Request::Ignore { .. }),
                    cx,
                )?;
                seeking::try_to_pair(&mut self.seating, me, cx);
                Ok(())
            }
            _ => Err(Code::WrongPlace.because("the hall cannot do that")),
        }
        .map(|()| Reply::Done)
    }

    fn tournament_request(
        &mut self,
        peer: &Peer,
        request: tournament::Request,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        use tournament::Request;
        match request {
            Request::Standings => {
                return Ok(hall::Reply::Standings(self.tournaments(peer).standings()?).into());
            }
            Request::Details => return self.tournaments(peer).details().map(Into::into),
            Request::Results { from } => {
                return self.tournaments(peer).results(from).map(Into::into);
            }
            Request::Award { name } => self.tournaments(peer).award(&name, cx),
            Request::Rest { resting } => self.tournaments(peer).rest(resting, cx),
            Request::New { .. } => Err(Code::Internal.because("a shorthand was not expanded")),
            Request::Hold { format, terms, options } => {
                let code = codes::unused(&self.seating.waits, &self.tournaments, cx.rng);
                self.tournaments(peer).found(code, format, terms, options, cx)
            }
            Request::Watch { code } => {
                self.guess(peer, &code, cx)?;
                self.tournaments(peer).watch(&code, cx)
            }
            Request::Leave => self.tournaments(peer).leave(cx),
            Request::Start => self.tournaments(peer).start(cx),
            Request::Remove { name } => self.tournaments(peer).remove(&name, cx),
            Request::Cancel => self.tournaments(peer).cancel(cx),
            Request::Finish => self.tournaments(peer).finish(cx),
            Request::Say { text } => self.tournaments(peer).say(&text, cx),
        }
        .map(|()| Reply::Done)
    }

    /// Books a line of chat for the members of a player's tournament. Returns how long it must wait.
    pub(crate) fn book_tournament_chat(
        &mut self,
        talker: &Peer,
        bytes: usize,
        now: Moment,
    ) -> Result<Duration, Refusal> {
        self.tournaments.book_chat(talker, bytes, now)
    }

    fn tournaments<'a>(&'a mut self, peer: &'a Peer) -> tournaments::Requests<'a> {
        tournaments::Requests::of(peer, &mut self.tournaments, &self.seating.presence)
    }

    /// What a code leads to, for somebody who may have no name yet.
    pub fn preview(
        &mut self,
        code: &InviteCode,
        origin: Origin,
        now: Moment,
    ) -> Result<Preview, Refusal> {
        let found = codes::preview(code, &self.seating, &self.tournaments);
        self.wrong_codes.guess_without_name(origin, found.is_some(), now)?;
        found.ok_or_else(|| {
            Code::NotFound.because("nothing has that code; an invitation works only once")
        })
    }

    fn guess(
        &mut self,
        peer: &Peer,
        code: &InviteCode,
        cx: &HallContext<'_>,
    ) -> Result<Option<Coded>, Refusal> {
        let found = codes::look_up(code, &self.seating.waits, &self.tournaments);
        self.wrong_codes.guess(peer, found.is_some(), cx.now).map(|()| found)
    }

    /// Shares a player's NPCs in the village that they are in, or their arena, or stops that.
    pub(crate) fn share(
        &mut self,
        peer: &Peer,
        kind: NamedKind,
        to: Addressee,
        is_allowed: bool,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let text = named_rooms::share(peer, kind, to.player.clone(), is_allowed, cx)?;
        if let Some(text) = text.filter(|_| peer.check_not_muted(cx.date()).is_ok()) {
            // The share stands even if the colleague has too many messages to be told of it.
            let _ = self.messages().send(
                peer,
                to,
                PrivateMessage { from: peer.player.name.clone(), text, is_from_game: false },
                cx,
            );
        }
        Ok(())
    }

    pub(crate) fn seek(
        &mut self,
        peer: &Peer,
        request: SeekRequest,
        rating: Rating,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let delay = self.dodges.delay(peer.player.id, cx.now);
        seeking::seek(&mut self.seating, &mut self.announcements, peer, request, rating, delay, cx)
    }

    /// Expires old invites, fills bouts and pairs seekers that have waited long enough, and starts
    /// the games of tournaments.
    pub(crate) fn wake(&mut self, cx: &mut HallContext<'_>) {
        /// More are left for the next wake, which is due at once.
        const AT_ONCE: usize = 100;
        self.timer.cancel(TimerKey::Hall, &cx.services.timers);
        let seating = &mut self.seating;
        invitations::expire_due(seating, AT_ONCE, cx);
        bouts::start_due(seating, AT_ONCE, cx);
        seeking::pair_due(seating, AT_ONCE, cx);
        tournaments::advance_due(&mut self.tournaments, seating, cx);
    }

    /// Acts on all that has happened in rooms during this transaction, and sets the timer.
    pub(crate) fn settle(&mut self, cx: &mut HallContext<'_>) {
        while let Some(effect) = cx.transaction.take_effect() {
            let seating = &mut self.seating;
            match effect {
                Effect::Closed(id) => seating.clear_away(id, &Notice::RoomClosed, cx),
                Effect::Failed(id) => {
                    seating.clear_away(id, &Notice::RoomFailed, cx);
                    self.tournaments.note_lost_game(id, cx);
                }
                Effect::Decided(id, outcome) => {
                    self.tournaments.note_result(id, outcome, &seating.presence, cx)
                }
                Effect::Restricted(id) => seating.put_out_strangers(id, cx),
                Effect::Called(player, room) => parking::call_back(seating, player, room, cx),
                Effect::Engaged(player) => seating.waits.give_up(player, &seating.presence, cx),
                Effect::Dodged(player) => self.dodges.note(player, cx.now),
                Effect::Missed { from, to, message } => {
                    self.messages().pass_on_chat(from, to, *message, cx)
                }
            }
        }
        if let Some(at) =
            self.seating.waits.next_deadline().into_iter().chain(self.tournaments.next_wake()).min()
        {
            self.timer.wake_by(at, TimerKey::Hall, &cx.services.timers);
        }
    }
}
