//! Stands in for a leader's runtime: the same calls on the engine, one frame at a time.

use std::{collections::BTreeMap, sync::Arc};

use bytes::BytesMut;
use portside_engine::{
    Engine,
    common::ids::ConnectionId,
    context::Environment,
    hall::{Hall, Returning},
    journal::Batch,
    requests::{Next, RequestHandler},
    store::format,
    transaction::{Content, Outgoing},
};
use portside_protocol::{Encoding, Request, battleships};
use portside_server::{
    Config, DatabaseUrl,
    internals::{
        Store,
        frames::{StreamId, StreamLogin, ToFront, ToLeader},
        is_answer,
        lease::Term,
    },
};

use super::shared::Shared;
use crate::jobs::Jobs;

/// A link, by its place in [`Shared::links`], and one of its streams.
type Route = (usize, StreamId);

pub(crate) struct Leader {
    pub(crate) term: Term,
    engine: Engine,
    streams: BTreeMap<Route, SimulatedStream>,
    /// A connection's id is its place here.
    routes: Vec<(Route, Encoding)>,
    held: Option<Batch>,
}

struct SimulatedStream {
    handler: RequestHandler,
    encoding: Encoding,
    is_answer_owed: bool,
}

impl Leader {
    pub(crate) fn load(term: Term, shared: &mut Shared) -> Self {
        let mut config = Config::new("unused");
        config.database_url = Some(DatabaseUrl::new(""));
        let (environment, recovered) =
            (Environment::new(config.for_engine()), shared.store.recover().unwrap());
        let engine = Engine::recover(
            environment,
            Arc::new(Jobs::default()),
            recovered,
            shared.now,
            &mut shared.rng,
        );
        Self { term, engine, streams: BTreeMap::new(), routes: Vec::new(), held: None }
    }

    pub(crate) fn receive(
        &mut self,
        link: usize,
        frame: ToLeader,
        body: BytesMut,
        shared: &mut Shared,
    ) {
        match frame {
            ToLeader::Open(stream, opening) => self.admit((link, stream), &opening, None, shared),
            ToLeader::Resume(stream, opening) => {
                self.admit((link, stream), &opening, Some(&body), shared)
            }
            ToLeader::Call(stream) => self.call((link, stream), &body, shared),
            ToLeader::Close(stream, goodbye) => {
                if let Some(SimulatedStream { handler, .. }) = self.streams.remove(&(link, stream))
                {
                    self.engine.execute(shared.now, &mut shared.rng, |cx| {
                        self.engine.disconnect(&handler.peer, goodbye, cx)
                    });
                }
            }
            _ => {}
        }
    }

    fn admit(
        &mut self,
        route: Route,
        opening: &StreamLogin,
        ticket: Option<&[u8]>,
        shared: &mut Shared,
    ) {
        let (request, encoding) = (&opening.request, opening.encoding);
        let account = shared.reader.account(&request.name).unwrap().unwrap();
        let credential = account.find(&request.credential).unwrap();
        let connection = ConnectionId(self.routes.len() as u64);
        self.routes.push((route, encoding));
        let generation = self.engine.read_hall(Hall::generation);
        let (peer, login) = request.proved(account, credential, connection, generation);
        let is_in = self.engine.execute(shared.now, &mut shared.rng, |cx| match ticket {
            None => self.engine.connect(&peer, login, cx).is_ok(),
            Some(ticket) => {
                let returning = Returning {
                    peer: peer.clone(),
                    login,
                    ticket: format::decode(ticket).unwrap(),
                };
                self.engine
                    .with_hall(cx, |hall, cx| hall.connections().take_back(vec![returning], cx))[0]
                    .is_ok()
            }
        });
        if ticket.is_some() {
            shared.count(if is_in {
                "a stream was resumed"
            } else {
                "a stale stream was turned away"
            });
        }
        if is_in {
            self.streams.insert(
                route,
                SimulatedStream {
                    handler: RequestHandler::new(peer),
                    encoding,
                    is_answer_owed: false,
                },
            );
        } else {
            shared.links[route.0].to_front.send(&ToFront::Closed(route.1), &[]);
        }
    }

    fn call(&mut self, route: Route, payload: &[u8], shared: &mut Shared) {
        let stream =
            self.streams.get_mut(&route).filter(|stream| !stream.handler.peer.is_dismissed());
        let Some(SimulatedStream { handler, encoding, is_answer_owed }) = stream else { return };
        assert!(!std::mem::replace(is_answer_owed, true), "a stream had two calls at once");
        let player = handler.peer.player.clone();
        let call = encoding.decode_call(payload, &player.name).unwrap();
        if !shared.carried_out.insert((player.id, call.id)) {
            let is_shot =
                matches!(call.request, Request::Battleships(battleships::Request::Fire { .. }));
            assert!(is_shot, "{call:?} was carried out twice");
            shared.count("a shot was sent again");
        }
        let (engine, Shared { now, rng, reader, .. }) = (&self.engine, shared);
        engine.execute(*now, rng, |cx| {
            if let Next::LookUp(lookup) = handler.handle(engine, call.id, call.request, cx) {
                handler.go_on(engine, call.id, lookup.ask(&**reader, &player, cx.now).unwrap(), cx);
            }
        });
    }

    /// The link is lost.
    pub(crate) fn cut_off(&mut self, link: usize, shared: &mut Shared) {
        for (_, SimulatedStream { handler, .. }) in
            self.streams.extract_if(.., |route, _| route.0 == link)
        {
            handler.peer.cut_off();
            self.engine.execute(shared.now, &mut shared.rng, |cx| {
                self.engine.disconnect(&handler.peer, None, cx)
            });
        }
    }

    pub(crate) fn note_cut_off(&self, shared: &Shared) {
        self.engine.services.stall.note_cut_off(shared.now);
    }

    pub(crate) fn fire_timers(&mut self, shared: &mut Shared) {
        while self
            .engine
            .execute(shared.now, &mut shared.rng, |cx| self.engine.wake_next(cx.now, cx))
        {}
    }

    /// Tries one commit, which may be made without its reply coming back. Returns whether this
    /// node is still the leader, as far as it knows.
    pub(crate) fn commit(&mut self, is_reply_lost: bool, shared: &mut Shared) -> bool {
        if shared.lease.term() != Some(self.term) {
            shared.count("a leader was fenced");
            return false;
        }
        let batch =
            self.held.take().unwrap_or_else(|| self.engine.services.journal.take().unwrap());
        let mut standings = Vec::new();
        if !batch.changes.is_empty() {
            standings =
                shared.store.commit(batch.number, shared.now, &batch.changes).unwrap().standings;
        }
        if is_reply_lost {
            self.held = Some(batch);
            return true;
        }
        for Outgoing { to, content } in &batch.outgoing {
            for member in to.members() {
                let (route, encoding) = self.routes[member.0 as usize];
                let link = &mut shared.links[route.0].to_front;
                if let Some(message) = content.message(&standings) {
                    let (mut frame, is_answer) = (Vec::new(), is_answer(&message));
                    encoding.encode(&message, &mut frame);
                    link.send(&ToFront::Data(route.1, is_answer.into()), &frame);
                    if let Some(stream) = self.streams.get_mut(&route) {
                        stream.is_answer_owed &= !is_answer;
                    }
                } else if let Content::Ticket(ticket) = content {
                    link.send(&ToFront::Ticket(route.1), ticket);
                } else {
                    link.send(&ToFront::Closed(route.1), &[]);
                }
            }
        }
        true
    }

    /// Has each of its links end with the list of calls that are still unanswered.
    pub(crate) fn hand_over(self, shared: &mut Shared) {
        for (index, link) in
            shared.links.iter_mut().enumerate().filter(|(_, link)| link.term == self.term)
        {
            let owed = self
                .streams
                .iter()
                .filter(|(route, stream)| route.0 == index && stream.is_answer_owed);
            link.to_front.send(
                &ToFront::Handover { in_doubt: owed.map(|(route, _)| route.1).collect() },
                &[],
            );
        }
    }
}
