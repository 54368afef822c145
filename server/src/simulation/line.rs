//! One connection, and what its client has been told.

use std::{
    collections::BTreeMap,
    io,
    net::Ipv4Addr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use parking_lot::Mutex;
use portside_protocol::{
    Call, Encoding, Event, Refusal, Reply, Request, ServerMessage, battleships,
};
use tokio::io::AsyncWrite;

use super::place::Place;
use crate::{
    engine::{Engine, Flow, Session},
    ids::{Origin, Player, RoomId},
    peer::Peer,
    services::Cx,
};

/// A socket that takes everything at once.
#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Vec<u8>>>);

impl AsyncWrite for Inbox {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.0.lock().extend(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

pub(super) struct Line {
    session: Session,
    inbox: Inbox,
    pub(super) is_welcomed: bool,
    last_id: u64,
    pub(super) unanswered: BTreeMap<u64, Request>,
    pub(super) last_answer: Option<Result<Reply, Refusal>>,
    /// Unknown until the first snapshot.
    pub(super) place: Option<Place>,
}

impl Line {
    /// Says hello, taking over from any older connection.
    pub(super) fn open(
        engine: &Engine,
        player: Player,
        visiting: Option<RoomId>,
        cx: &mut Cx<'_>,
    ) -> Self {
        let encoding = if player.id.0 % 3 == 0 { Encoding::Json } else { Encoding::Bincode };
        let (inbox, origin) = (Inbox::default(), Origin::of(Ipv4Addr::LOCALHOST.into()));
        let sink = crate::outbox::Sink::Right(Box::pin(inbox.clone()));
        let peer = Arc::new(Peer::new(player, origin, 0, encoding, sink));
        engine.hall.lock().connect(&peer, true, visiting, cx).unwrap();
        Self {
            session: Session::new(peer),
            inbox,
            is_welcomed: false,
            last_id: 0,
            unanswered: BTreeMap::new(),
            last_answer: None,
            place: None,
        }
    }

    pub(super) fn player(&self) -> &Player {
        &self.session.peer.player
    }

    pub(super) fn close(self, engine: &Engine, cx: &mut Cx<'_>) {
        engine.hall.lock().disconnect(&self.session.peer, None, cx);
    }

    pub(super) fn send(&mut self, engine: &Engine, request: Request, cx: &mut Cx<'_>) {
        self.last_id += 1;
        self.unanswered.insert(self.last_id, request.clone());
        let (encoding, mut frame) = (self.session.peer.encoding, Vec::new());
        encoding.encode(&Call { id: self.last_id, request }, &mut frame);
        let flow = self.session.receive(engine, next_payload(encoding, &mut &frame[..]), cx);
        assert!(matches!(flow, Flow::Continue));
    }

    /// Takes in what has arrived. Returns each event, with the place as it left it.
    pub(super) fn read(&mut self) -> Vec<(Event, Option<Place>)> {
        let (encoding, bytes) =
            (self.session.peer.encoding, std::mem::take(&mut *self.inbox.0.lock()));
        let (mut rest, mut events) = (&bytes[..], Vec::new());
        while !rest.is_empty() {
            let message = encoding.decode(next_payload(encoding, &mut rest)).unwrap();
            let is_welcome = matches!(message, ServerMessage::Welcome(_));
            assert!(self.is_welcomed != is_welcome, "the welcome comes first, once: {message:?}");
            match message {
                ServerMessage::Welcome(_) => self.is_welcomed = true,
                ServerMessage::Reply { id, reply } => self.answer(id, Ok(reply)),
                ServerMessage::Refused { id, refusal } => self.answer(id, Err(refusal)),
                ServerMessage::Event(event) => {
                    self.check_secrecy(&event);
                    Place::follow(&mut self.place, &event);
                    events.push((event, self.place.clone()));
                }
                _ => {}
            }
        }
        events
    }

    fn answer(&mut self, id: u64, answer: Result<Reply, Refusal>) {
        assert!(self.unanswered.remove(&id).is_some(), "request {id} was answered twice");
        self.last_answer = Some(answer);
    }

    /// A ship's place may be heard only by whoever put it there, until the game is over.
    fn check_secrecy(&self, event: &Event) {
        use battleships::{Event::*, Request::*};
        let Event::Battleships(event) = event else { return };
        let name = &self.player().name;
        let is_allowed = match event {
            Snapshot(view) => view.you.as_ref().is_none_or(|seat| {
                view.players[seat.side].name == *name
                    && (seat.revealed.is_none() || view.ending().is_some())
            }),
            Arranged { .. } => self.unanswered.values().any(|request| {
                matches!(request, Request::Battleships(Place { .. } | Random | Clear))
            }),
            Revealed { .. } => self.place.as_ref().and_then(|place| place.game()?.side()).is_some(),
            _ => true,
        };
        assert!(is_allowed, "{name} was shown another's ships: {event:?}");
    }
}

fn next_payload<'a>(encoding: Encoding, bytes: &mut &'a [u8]) -> &'a [u8] {
    let (start, end) = match encoding {
        Encoding::Bincode => (4, 4 + u32::from_be_bytes(*bytes.first_chunk().unwrap()) as usize),
        Encoding::Json => (0, 1 + bytes.iter().position(|&byte| byte == b'\n').unwrap()),
    };
    &bytes.split_off(..end).unwrap()[start..]
}
