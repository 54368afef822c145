//! The hall: who is connected, where they are, and what they are waiting for.
//!
//! A batch is taken only while the hall is unlocked, so all that one request to the
//! hall changes lands in one commit.

mod arrivals;
mod bouts;
mod directory;
mod doors;
mod listings;
mod pairing;
mod visits;
mod wishes;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use portside_protocol::{Code, Refusal, Reply, RoomEvent, hall::Request};
use portside_rules::text::{ChatLine, PlayerName, fold};

pub(crate) use self::directory::Directory;
use self::{pairing::Guesser, wishes::Wish};
use crate::{
    clock::Moment,
    ids::{Player, PlayerId},
    peer::Peer,
    rate::Buckets,
    services::Cx,
    store::{Invite, Recovered},
};

pub(crate) struct Hall {
    online: BTreeMap<PlayerId, Arc<Peer>>,
    /// Those online, by folded name.
    by_name: HashMap<String, PlayerId>,
    pub(crate) rooms: Directory,
    /// At most one each, and only for players who are in no room.
    wishes: BTreeMap<PlayerId, (Player, Wish)>,
    wrong_codes: Buckets<Guesser>,
    alarm: Option<Moment>,
    is_closed: bool,
}

impl Hall {
    /// The hall as the store left it, with everyone away.
    pub(crate) fn recover(recovered: Recovered, cx: &mut Cx<'_>) -> Self {
        let invite = |(invite, made): (Invite, Moment)| {
            (invite.host.id, (invite.host.clone(), Wish::Guest { invite, made }))
        };
        let mut hall = Self {
            online: BTreeMap::new(),
            by_name: HashMap::new(),
            rooms: Directory::recover(recovered.rooms, recovered.last_room, cx),
            wishes: recovered.invites.into_iter().map(invite).collect(),
            wrong_codes: Buckets::new(pairing::WRONG_CODES),
            alarm: None,
            is_closed: false,
        };
        hall.arm(cx);
        hall
    }

    pub(crate) fn request(
        &mut self,
        peer: &Arc<Peer>,
        request: Request,
        cx: &mut Cx<'_>,
    ) -> Result<Reply, Refusal> {
        match request {
            Request::Who => return Ok(self.who(peer).into()),
            Request::Games => return Ok(self.games().into()),
            Request::Arenas => return Ok(self.arenas().into()),
            Request::Play { terms } => self.play(peer, terms, cx),
            Request::Invite { terms } => self.invite(peer, terms, cx),
            Request::Join { code } => self.join(peer, &code, cx),
            Request::Challenge { name, terms } => self.challenge(peer, &name, terms, cx),
            Request::Accept { name } => self.accept(peer, name.as_ref(), cx),
            Request::Decline { name } => self.decline(peer, name.as_ref(), cx),
            Request::Bot { level, terms } => self.play_bot(peer, level, terms, cx),
            Request::Watch { name } => self.watch(peer, &name, cx),
            Request::Arena { name } => self.enter_arena(peer, name, cx),
            Request::Bout { kind, seats, bots } => self.enter_bout(peer, kind, seats, bots, cx),
            Request::Village => {
                self.rooms.village(cx).and_then(|village| self.visit(peer, village, cx))
            }
            Request::Leave => self.leave(peer, cx),
            _ => Err(Code::WrongPlace.because("the hall cannot do that")),
        }
        .map(|()| Reply::Done)
    }

    /// Chat from someone who is in no room.
    pub(crate) fn say(&self, peer: &Peer, text: ChatLine, cx: &Cx<'_>) {
        let listeners = self.peers().filter(|listener| listener.room().is_none());
        cx.services.journal.queue(|step| {
            step.tell(listeners, RoomEvent::Said { name: peer.player.name.clone(), text })
        });
    }

    pub(crate) fn peers(&self) -> impl ExactSizeIterator<Item = &Arc<Peer>> {
        self.online.values()
    }

    pub(crate) fn peer(&self, player: PlayerId) -> Option<&Arc<Peer>> {
        self.online.get(&player)
    }

    fn named(&self, name: &PlayerName) -> Result<Arc<Peer>, Refusal> {
        let peer = self.by_name.get(&fold(name.as_str())).and_then(|&id| self.peer(id));
        peer.cloned().ok_or_else(|| {
            Code::NotFound.because(format_args!("{name} is not connected; type who to see who is"))
        })
    }
}
