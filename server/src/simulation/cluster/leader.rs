//! Stands in for a leader's runtime: the same calls on the engine, one frame at a time.

use std::collections::BTreeMap;

use bytes::BytesMut;
use portside_protocol::{Dialect, Request, battleships};

use super::shared::Shared;
use crate::{
    cluster::frames::{LaneId, LaneLogin, ToFront, ToLeader},
    common::ids::ConnectionId,
    config::{Config, DatabaseUrl},
    engine::{
        Engine,
        context::Environment,
        hall::{Hall, resumption::Returning},
        journal::Batch,
        recipients::Recipients,
        session::{Next, Session},
        transaction::{Content, Outgoing},
    },
    runtime::delivery::is_answer,
    store::{Store, format, lease::Term},
};

/// A link, by its place in [`Shared::links`], and one of its lanes.
type Route = (usize, LaneId);

pub(super) struct Leader {
    pub(super) term: Term,
    engine: Engine,
    lanes: BTreeMap<Route, Lane>,
    /// A connection's id is its place here.
    routes: Vec<(Route, Dialect)>,
    held: Option<Batch>,
}

struct Lane {
    session: Session,
    dialect: Dialect,
    is_answer_owed: bool,
}

impl Leader {
    pub(super) fn load(term: Term, shared: &mut Shared) -> Self {
        let config = Config { database_url: Some(DatabaseUrl::new("")), ..Config::new("unused") };
        let (environment, recovered) = (Environment::new(config), shared.store.recover().unwrap());
        let (engine, _jobs) = Engine::recover(environment, recovered, shared.now, &mut shared.rng);
        Self { term, engine, lanes: BTreeMap::new(), routes: Vec::new(), held: None }
    }

    pub(super) fn receive(
        &mut self,
        link: usize,
        frame: ToLeader,
        body: BytesMut,
        shared: &mut Shared,
    ) {
        match frame {
            ToLeader::Open(lane, opening) => self.admit((link, lane), &opening, None, shared),
            ToLeader::Resume(lane, opening) => {
                self.admit((link, lane), &opening, Some(&body), shared)
            }
            ToLeader::Call(lane) => self.call((link, lane), &body, shared),
            ToLeader::Close(lane, goodbye) => {
                if let Some(Lane { session, .. }) = self.lanes.remove(&(link, lane)) {
                    self.engine.execute(shared.now, &mut shared.rng, |cx| {
                        self.engine.disconnect(&session.peer, goodbye, cx)
                    });
                }
            }
            _ => {}
        }
    }

    fn admit(
        &mut self,
        route: Route,
        opening: &LaneLogin,
        ticket: Option<&[u8]>,
        shared: &mut Shared,
    ) {
        let (request, dialect) = (&opening.request, opening.dialect().unwrap());
        let account = shared.reader.account(&request.name).unwrap().unwrap();
        let credential = account.find(&request.credential).unwrap();
        let connection = ConnectionId(self.routes.len() as u64);
        self.routes.push((route, dialect));
        let account_generation = self.engine.read_hall(Hall::account_generation);
        let (peer, login) =
            request.proved(account, credential, (connection, dialect), account_generation);
        let is_in = self.engine.execute(shared.now, &mut shared.rng, |cx| match ticket {
            None => self.engine.connect(&peer, login, cx).is_ok(),
            Some(ticket) => {
                let returning = Returning {
                    peer: peer.clone(),
                    login,
                    ticket: format::decode(ticket).unwrap(),
                };
                self.engine.with_hall(cx, |hall, cx| hall.take_back(vec![returning], cx))[0].is_ok()
            }
        });
        if ticket.is_some() {
            shared.count(if is_in { "a lane was resumed" } else { "a stale lane was turned away" });
        }
        if is_in {
            self.lanes.insert(
                route,
                Lane { session: Session::new(peer), dialect, is_answer_owed: false },
            );
        } else {
            shared.links[route.0].to_front.send(&ToFront::Closed(route.1), &[]);
        }
    }

    fn call(&mut self, route: Route, payload: &[u8], shared: &mut Shared) {
        let lane = self.lanes.get_mut(&route).filter(|lane| !lane.session.peer.is_dismissed());
        let Some(Lane { session, dialect, is_answer_owed }) = lane else { return };
        assert!(!std::mem::replace(is_answer_owed, true), "a lane had two calls at once");
        let (call, player) = (dialect.decode_call(payload).unwrap(), session.peer.player.clone());
        if !shared.carried_out.insert((player.id, call.id)) {
            let is_shot =
                matches!(call.request, Request::Battleships(battleships::Request::Fire { .. }));
            assert!(is_shot, "{call:?} was carried out twice");
            shared.count("a shot was sent again");
        }
        let (engine, Shared { now, rng, reader, .. }) = (&self.engine, shared);
        engine.execute(*now, rng, |cx| {
            if let Next::LookUp(lookup) = session.handle(engine, call.id, call.request, cx) {
                session.go_on(engine, call.id, lookup.ask(&**reader, &player, cx.now).unwrap(), cx);
            }
        });
    }

    /// The link is lost.
    pub(super) fn cut_off(&mut self, link: usize, shared: &mut Shared) {
        for (_, Lane { session, .. }) in self.lanes.extract_if(.., |route, _| route.0 == link) {
            session.peer.cut_off();
            self.engine.execute(shared.now, &mut shared.rng, |cx| {
                self.engine.disconnect(&session.peer, None, cx)
            });
        }
    }

    pub(super) fn fire_timers(&mut self, shared: &mut Shared) {
        while self
            .engine
            .execute(shared.now, &mut shared.rng, |cx| self.engine.wake_next(cx.now, cx))
        {}
    }

    /// Tries one commit, which may be made without its reply coming back. Returns whether this
    /// node is still the leader, as far as it knows.
    pub(super) fn commit(&mut self, is_reply_lost: bool, shared: &mut Shared) -> bool {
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
            let members = match to {
                Recipients::One(id) => std::slice::from_ref(id),
                Recipients::Crowd(crowd) => crowd.members(),
            };
            for member in members {
                let (route, dialect) = self.routes[member.0 as usize];
                let link = &mut shared.links[route.0].to_front;
                if let Some(message) = content.message(&standings) {
                    let (mut frame, is_answer) = (Vec::new(), is_answer(&message));
                    dialect.encode(&message, &mut frame);
                    link.send(&ToFront::Data(route.1, is_answer.into()), &frame);
                    if let Some(lane) = self.lanes.get_mut(&route) {
                        lane.is_answer_owed &= !is_answer;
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
    pub(super) fn hand_over(self, shared: &mut Shared) {
        for (index, link) in
            shared.links.iter_mut().enumerate().filter(|(_, link)| link.term == self.term)
        {
            let owed =
                self.lanes.iter().filter(|(route, lane)| route.0 == index && lane.is_answer_owed);
            link.to_front.send(
                &ToFront::Handover { in_doubt: owed.map(|(route, _)| route.1).collect() },
                &[],
            );
        }
    }
}
