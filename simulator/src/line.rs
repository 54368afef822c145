//! One connection, and what its client has been told.

use std::{collections::BTreeMap, net::Ipv4Addr, rc::Rc, sync::Arc};

use portside_engine::{
    Engine,
    common::{ids::Player, origin::Origin},
    context::Context,
    hall::{Hall, Login},
    idle::{IdleId, Load},
    job::Computation,
    lookup::Lookup,
    peer::{Peer, Proof},
    requests::{Next, RequestHandler},
    store::{Account, Reader},
};
use portside_protocol::{
    Call, Encoding, Event, Refusal, Reply, Request, ServerMessage, battleships, hall,
};
use portside_rules::text::{ChatLine, PlayerName};

use super::{
    network::{Inbox, Network},
    place::Place,
};

/// What a request is waiting for.
enum Job {
    Compute(Computation),
    LookUp(Box<Lookup>),
    Load(Box<(Load, Request)>),
}

pub(crate) struct Line {
    handler: RequestHandler,
    inbox: Rc<Inbox>,
    /// The request that is waiting for its job. No other is read meanwhile.
    job: Option<(u64, Job)>,
    reader: Rc<dyn Reader>,
    pub(crate) is_welcomed: bool,
    last_id: u64,
    pub(crate) unanswered: BTreeMap<u64, Request>,
    pub(crate) last_answer: Option<Result<Reply, Refusal>>,
    /// What the server has promised to keep, and for whom.
    pub(crate) kept_messages: Vec<(PlayerName, ChatLine)>,
    /// Unknown until the first snapshot.
    pub(crate) place: Option<Place>,
}

impl Line {
    /// Says hello, taking over from any older connection. Players differ in their encoding, and in
    /// whether their address is trusted.
    pub(crate) fn open(
        engine: &Engine,
        network: &mut Network,
        reader: Rc<dyn Reader>,
        account: Account,

        cx: &mut Context<'_>,
    ) -> Self {
        let Account { player, visiting, ignored, has_messages, is_moderator, .. } = account;
        let number = player.id.0;
        let encoding = if number % 3 == 0 { Encoding::Json } else { Encoding::Bincode };
        let address =
            if number % 4 < 2 { Ipv4Addr::LOCALHOST } else { Ipv4Addr::new(192, 0, 2, 1) };
        let origin = Origin::of(address.into(), true);
        let (connection, inbox) = network.attach(encoding);
        let peer = Arc::new(Peer::new(connection, player, origin, 0, Proof::default()));
        while let Some(load) =
            visiting.and_then(|room| engine.read_hall(|hall| hall.load_of(&IdleId::Room(room))))
        {
            engine.load(load.fetch(&*reader).unwrap(), cx).unwrap();
        }
        let generation = engine.read_hall(Hall::generation);
        let login = Login {
            is_moderator,
            version: portside_protocol::VERSION,
            take_over: true,
            mute: None,
            visiting,
            ignored,
            has_messages,
            generation,
        };
        engine.connect(&peer, login, cx).unwrap();
        Self {
            handler: RequestHandler::new(peer),
            inbox,
            job: None,
            reader,
            is_welcomed: false,
            last_id: 0,
            unanswered: BTreeMap::new(),
            last_answer: None,
            kept_messages: Vec::new(),
            place: None,
        }
    }

    pub(crate) fn player(&self) -> &Player {
        &self.handler.peer.player
    }

    /// As a login does, once all that came before it is stored.
    pub(crate) fn fetch_messages(&self, engine: &Engine, cx: &mut Context<'_>) {
        let messages = self.reader.messages(self.player().id).unwrap();
        engine.with_hall(cx, |hall, cx| hall.messages().deliver(&self.handler.peer, messages, cx));
    }

    pub(crate) fn close(self, engine: &Engine, cx: &mut Context<'_>) {
        engine.disconnect(&self.handler.peer, None, cx);
    }

    /// How long a request would be held back.
    #[cfg(test)]
    pub(crate) fn wait_for(
        &mut self,
        engine: &Engine,
        request: &Request,
        cx: &mut Context<'_>,
    ) -> std::time::Duration {
        self.handler.admit(engine, request, cx).unwrap()
    }

    pub(crate) fn has_job(&self) -> bool {
        self.job.is_some()
    }

    /// Sends a request. Any job that it needs is left for [`Self::finish_job`].
    pub(crate) fn send(&mut self, engine: &Engine, request: Request, cx: &mut Context<'_>) {
        self.finish_job(engine, cx);
        self.last_id += 1;
        let (id, encoding, mut frame) = (self.last_id, self.inbox.encoding, Vec::new());
        self.unanswered.insert(id, request.clone());
        encoding.encode(&Call { id, request }, &mut frame);
        assert!(self.handler.count(cx).is_ok());
        let call =
            encoding.decode_call(next_payload(encoding, &mut &frame[..]), &self.player().name);
        let admitted = call.map_err(|(_, refusal)| refusal).and_then(|Call { request, .. }| {
            self.handler.admit(engine, &request, cx).map(|_| request)
        });
        let next = match admitted {
            Ok(request) => self.handler.handle(engine, id, request, cx),
            Err(refusal) => self.handler.answer(id, Err(refusal), cx),
        };
        self.follow(id, next);
    }

    pub(crate) fn finish_job(&mut self, engine: &Engine, cx: &mut Context<'_>) {
        while let Some((id, job)) = self.job.take() {
            let next = match job {
                Job::Compute(computation) => {
                    self.handler.resume(engine, id, computation.run(cx.rng), cx)
                }
                Job::Load(waiting) => {
                    let (load, request) = *waiting;
                    match engine.load(load.fetch(&*self.reader).unwrap(), cx) {
                        Ok(()) => self.handler.handle(engine, id, request, cx),
                        Err(refusal) => self.handler.answer(id, Err(refusal), cx),
                    }
                }
                Job::LookUp(lookup) => {
                    let found = lookup.ask(&*self.reader, self.player(), cx.now).unwrap();
                    self.handler.go_on(engine, id, found, cx)
                }
            };
            self.follow(id, next);
        }
    }

    fn follow(&mut self, id: u64, next: Next) {
        match next {
            Next::Done | Next::Refused => {}
            Next::SendNow(answer) => self.inbox.put(&answer),
            Next::Compute(computation) => self.job = Some((id, Job::Compute(computation))),
            Next::LookUp(lookup) => self.job = Some((id, Job::LookUp(lookup))),
            Next::Load(waiting) => self.job = Some((id, Job::Load(waiting))),
            Next::Account(task) => panic!("only the runtime can do {task:?}"),
            Next::Report(report) => panic!("only the runtime can store {report:?}"),
            Next::Analyse(request) => panic!("the simulation changes nothing by {request:?}"),
            Next::Query(query) => panic!("the simulation asks the store itself, not {query:?}"),
        }
    }

    /// Takes in what has arrived. Returns each event, with the place as it left it.
    pub(crate) fn read(&mut self) -> Vec<(Event, Option<Place>)> {
        let (encoding, bytes) = (self.inbox.encoding, self.inbox.bytes.take());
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
        let request = self.unanswered.remove(&id);
        assert!(request.is_some(), "request {id} was answered twice");
        if let Some(Request::Hall(hall::Request::Tell { name, text })) = request
            && let Ok(Reply::Hall(hall::Reply::Told { .. })) = answer
        {
            self.kept_messages.push((name, text));
        }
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

pub(crate) fn next_payload<'a>(encoding: Encoding, bytes: &mut &'a [u8]) -> &'a [u8] {
    let (start, end) = match encoding {
        Encoding::Bincode => (4, 4 + u32::from_be_bytes(*bytes.first_chunk().unwrap()) as usize),
        Encoding::Json => (0, 1 + bytes.iter().position(|&byte| byte == b'\n').unwrap()),
    };
    &bytes.split_off(..end).unwrap()[start..]
}
