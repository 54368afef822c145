//! The one runner: decide, apply, queue the facts with their messages, set the alarm.

use std::sync::Arc;

use portside_protocol::{Code, Refusal, Reply, Request};

use super::{
    audience::Audience,
    replay::replay,
    room::{Command, Fault, Room, Scene, Summary, Viewer, contain},
    running::Running,
};
use crate::{
    clock::{DAY, Moment},
    ids::{Player, RoomId},
    journal::Batch,
    peer::Peer,
    services::{Chore, Cx, Sleeper},
    store::{Checkpoint, StoredRoom, Write, format},
};

/// Facts that one command may bring on, before the room is taken to be looping.
const MAX_FOLLOW_UPS: usize = 1_000;
/// Faults in a row before a room is closed rather than rebuilt.
const MAX_FAULTS: u8 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Health {
    Sound,
    /// The state cannot be trusted until it is rebuilt.
    Broken,
    Closed,
    Failed,
}

pub(super) struct Runner<R> {
    id: RoomId,
    room: R,
    audience: Audience,
    health: Health,
    faults: u8,
    /// How many facts have been stored, and how many of them the last checkpoint covers.
    sequence: i64,
    checkpointed: i64,
    touched: Moment,
    /// After downtime, players get a day to come back before the room can expire.
    grace_until: Moment,
    alarm: Option<Moment>,
    is_thinking: bool,
}

fn unavailable() -> Refusal {
    Code::Internal.because("this room is being restored after a fault; try again")
}

impl<R: Room> Runner<R> {
    fn new(id: RoomId, room: R, now: Moment) -> Self {
        let audience = Audience::expecting(&room.seats(), now);
        Self {
            id,
            room,
            audience,
            health: Health::Sound,
            faults: 0,
            sequence: 0,
            checkpointed: -1,
            touched: now,
            grace_until: now,
            alarm: None,
            is_thinking: false,
        }
    }

    pub(super) fn open(id: RoomId, opening: R::Opening, cx: &mut Cx<'_>) -> Result<Self, Fault> {
        let mut runner = Self::new(id, R::open(id, opening, cx.now)?, cx.now);
        runner.checkpoint(cx);
        runner.arm(cx);
        Ok(runner)
    }

    pub(super) fn recover(stored: &StoredRoom, cx: &mut Cx<'_>) -> Result<Self, Fault> {
        let (room, sequence) = replay(stored, cx.now)?;
        let (checkpointed, touched) = (stored.checkpoint.sequence, stored.touched);
        let mut runner = Self {
            sequence,
            checkpointed,
            touched,
            ..Self::new(stored.checkpoint.room, room, cx.now)
        };
        runner.resume(cx);
        Ok(runner)
    }

    /// Runs a command and whatever follows from it. Nothing is queued if the room breaks.
    fn step(
        &mut self,
        command: Option<Command<'_>>,
        cx: &mut Cx<'_>,
    ) -> (Batch, Result<Reply, Refusal>) {
        let mut step = Batch::step();
        if self.health != Health::Sound {
            return (step, Err(unavailable()));
        }
        let sequence = self.sequence;
        let outcome = contain(|| {
            let answer = command
                .map_or(Ok(Ok(Reply::Done)), |command| self.carry_out(command, &mut step, cx))?;
            if answer.is_ok() {
                self.follow_up(&mut step, cx)?;
                self.arm(cx);
            }
            Ok(answer)
        });
        match outcome {
            Ok(answer) => {
                if self.sequence > sequence {
                    self.faults = 0;
                }
                (step, answer)
            }
            Err(fault) => {
                step.discard();
                self.break_down(&fault, cx);
                (Batch::default(), Err(unavailable()))
            }
        }
    }

    fn carry_out(
        &mut self,
        command: Command<'_>,
        step: &mut Batch,
        cx: &mut Cx<'_>,
    ) -> Result<Result<Reply, Refusal>, Fault> {
        let mut scene = Scene {
            now: cx.now,
            rng: cx.rng,
            config: &cx.services.config,
            absences: self.audience.absences(),
        };
        let decision = match self.room.decide(command, &mut scene) {
            Ok(decision) => decision,
            Err(refusal) => return Ok(Err(refusal)),
        };
        for fact in &decision.facts {
            self.room.apply(fact, cx.now)?;
            if R::is_stored(fact) {
                self.sequence += 1;
                self.touched = cx.now;
                step.changes.add_fact(self.id, self.sequence, fact);
            }
            for (viewer, peers) in self.audience.groups() {
                self.room.tell(viewer, fact, cx.now, &mut |event| step.tell(peers, event));
            }
            if let Some(result) = self.room.result(fact) {
                self.record(result, step, cx);
            }
        }
        Ok(Ok(decision.reply))
    }

    fn record(&self, result: Write, step: &mut Batch, cx: &Cx<'_>) {
        tracing::debug!(room = self.id.0, kind = R::KIND, "finished");
        cx.services.metrics.games.inc();
        if let Write::Game(finished) = &result
            && finished.record.ending.winner().is_some()
        {
            for peer in self.audience.peers() {
                step.tell_score(peer, finished.game, finished.side_of(peer.player.id));
            }
        }
        step.changes.write(result);
    }

    fn follow_up(&mut self, step: &mut Batch, cx: &mut Cx<'_>) -> Result<(), Fault> {
        for _ in 0..MAX_FOLLOW_UPS {
            if self.room.is_closed() {
                self.health = Health::Closed;
                step.changes.write(Write::Close(self.id));
                return Ok(());
            }
            let is_due = |at: Option<Moment>| at.is_some_and(|at| at <= cx.now);
            let command = match (is_due(self.room.deadline()), is_due(self.expiry())) {
                (true, _) => Command::Clock,
                (_, true) => Command::Expire,
                _ => return Ok(()),
            };
            self.carry_out(command, step, cx)?.map_err(Fault::new)?;
        }
        Err(Fault::new("the room never comes to rest"))
    }

    fn expiry(&self) -> Option<Moment> {
        self.room.patience().map(|patience| (self.touched + patience).max(self.grace_until))
    }

    /// An alarm is only ever moved sooner, so that a move touches no shared timer.
    /// Waking early costs nothing but setting it again.
    fn arm(&mut self, cx: &Cx<'_>) {
        let sleeper = Sleeper::Room(self.id);
        if self.is_closed() {
            return cx.services.alarms.rearm(sleeper, &mut self.alarm, None);
        }
        let due = self.room.deadline().into_iter().chain(self.expiry()).min();
        if due.is_some_and(|due| self.alarm.is_none_or(|alarm| due < alarm)) {
            cx.services.alarms.rearm(sleeper, &mut self.alarm, due);
        }
        if !self.is_thinking
            && let Some(thought) = self.room.thought()
        {
            self.is_thinking = true;
            cx.services.assign(Chore::Think(self.id, thought));
        }
    }

    fn break_down(&mut self, fault: &Fault, cx: &Cx<'_>) {
        tracing::error!(room = self.id.0, kind = R::KIND, %fault, "rebuilding a room");
        cx.services.metrics.room_faults.inc();
        self.health = Health::Broken;
        self.faults += 1;
        cx.services.assign(Chore::Rebuild(self.id));
    }

    /// Does work that calls the room's own code outside a [`Self::step`].
    fn guard(&mut self, cx: &Cx<'_>, work: impl FnOnce(&mut Self)) {
        let outcome = contain(|| {
            work(self);
            Ok(())
        });
        outcome.unwrap_or_else(|fault| self.break_down(&fault, cx));
    }

    fn run(&mut self, command: Option<Command<'_>>, cx: &mut Cx<'_>) -> Result<Reply, Refusal> {
        let (step, answer) = self.step(command, cx);
        cx.services.journal.push(step);
        answer
    }

    fn viewer_for(&self, peer: &Peer) -> Viewer {
        self.room
            .seats()
            .iter()
            .find(|(_, player)| player.id == peer.player.id)
            .map_or(Viewer::Onlooker, |&(seat, _)| Viewer::Seat(seat))
    }

    /// A broken room shows nothing: everyone gets a snapshot once it is rebuilt.
    fn show(&self, viewer: Viewer, peers: &[Arc<Peer>], step: &mut Batch, now: Moment) {
        if self.health == Health::Sound {
            step.tell(peers, self.room.view(viewer, now));
            self.audience
                .absence_events(&self.room.seats(), now)
                .into_iter()
                .for_each(|event| step.tell(peers, event));
        }
    }

    fn show_all(&mut self, cx: &Cx<'_>) {
        let mut step = Batch::step();
        self.guard(cx, |runner| {
            for (viewer, peers) in runner.audience.groups() {
                runner.show(viewer, peers, &mut step, cx.now);
            }
        });
        cx.services.journal.push(step);
    }
}

impl<R: Room> Running for Runner<R> {
    fn request(&mut self, peer: &Arc<Peer>, id: u64, request: Request, cx: &mut Cx<'_>) {
        let (mut step, answer) = match (self.audience.viewer(peer), request) {
            (None, _) => {
                (Batch::default(), Err(Code::WrongPlace.because("you are no longer in that room")))
            }
            (Some(speaker), Request::Say(text)) => {
                let mut step = Batch::step();
                self.audience.relay(speaker, peer.player.name.clone(), text, &mut step);
                (step, Ok(Reply::Done))
            }
            (Some(_), request) => self.step(Some(Command::Ask(&peer.player, request)), cx),
        };
        step.answer(peer, id, answer);
        cx.services.journal.push(step);
    }

    fn command(&mut self, command: Command<'_>, cx: &mut Cx<'_>) -> Result<Reply, Refusal> {
        self.run(Some(command), cx)
    }

    fn finish_thought(&mut self, bot: &Player, request: Result<Request, Fault>, cx: &mut Cx<'_>) {
        self.is_thinking = false;
        let request = match request {
            Ok(request) => request,
            Err(fault) if self.health == Health::Sound => return self.break_down(&fault, cx),
            Err(_) => return,
        };
        // While the store is stalled the move is dropped, and `resume` asks for another.
        if cx.services.journal.check().is_ok()
            && self.run(Some(Command::Ask(bot, request)), cx).is_err()
        {
            let _ = self.run(None, cx);
        }
    }

    fn wake(&mut self, cx: &mut Cx<'_>) {
        cx.services.alarms.rearm(Sleeper::Room(self.id), &mut self.alarm, None);
        // A broken room is woken again once it is rebuilt.
        let _ = self.run(None, cx);
    }

    fn resume(&mut self, cx: &mut Cx<'_>) {
        if self.health == Health::Sound {
            self.room.restart_clock(cx.now);
            self.audience.restart_absences(cx.now);
            self.grace_until =
                cx.now + self.room.patience().map_or(DAY, |patience| patience.min(DAY));
            cx.services.alarms.rearm(Sleeper::Room(self.id), &mut self.alarm, None);
            self.guard(cx, |runner| runner.arm(cx));
        }
    }

    fn check_admission(&self) -> Result<(), Refusal> {
        if self.health == Health::Sound {
            self.audience.check_room_for_onlooker()
        } else {
            Err(unavailable())
        }
    }

    fn enter(&mut self, peer: &Arc<Peer>, cx: &mut Cx<'_>) {
        let viewer = self.viewer_for(peer);
        let mut step = Batch::step();
        self.audience.admit(peer, viewer, &mut step);
        self.guard(cx, |runner| runner.show(viewer, std::slice::from_ref(peer), &mut step, cx.now));
        cx.services.journal.push(step);
    }

    fn seat_all(&mut self, peers: &[Arc<Peer>], cx: &mut Cx<'_>) {
        for peer in peers {
            if let Viewer::Seat(seat) = self.viewer_for(peer) {
                self.audience.seat(seat, peer);
            }
        }
        self.show_all(cx);
        // Bots may have something to do before anyone has moved.
        let _ = self.run(None, cx);
    }

    fn leave(
        &mut self,
        peer: &Arc<Peer>,
        on_purpose: bool,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        match self.audience.viewer(peer) {
            Some(Viewer::Seat(seat)) => {
                self.run(Some(Command::Leave { seat, on_purpose }), cx)?;
                self.audience.vacate(seat);
            }
            _ => self.disconnect(peer, cx),
        }
        Ok(())
    }

    fn disconnect(&mut self, peer: &Arc<Peer>, cx: &mut Cx<'_>) {
        cx.services.journal.queue(|step| self.audience.lose(peer, cx.now, step));
    }

    fn checkpoint(&mut self, cx: &mut Cx<'_>) -> Option<usize> {
        match self.health {
            Health::Broken => return None,
            Health::Sound if self.checkpointed < self.sequence => {}
            _ => return Some(0),
        }
        let bytes = contain(|| Ok(format::encode(&self.room.checkpoint())))
            .inspect_err(|fault| self.break_down(fault, cx))
            .ok()?;
        let size = bytes.len();
        let checkpoint = Checkpoint {
            room: self.id,
            kind: R::KIND.into(),
            sequence: self.sequence,
            touched: self.touched,
            bytes,
        };
        cx.services.journal.queue(|step| step.changes.write(Write::Checkpoint(checkpoint)));
        self.checkpointed = self.sequence;
        Some(size)
    }

    fn rebuild(&mut self, stored: StoredRoom, cx: &mut Cx<'_>) {
        match replay(&stored, cx.now).ok().filter(|_| self.faults < MAX_FAULTS) {
            Some((room, sequence)) => {
                (self.room, self.sequence, self.health) = (room, sequence, Health::Sound);
                self.show_all(cx);
                self.resume(cx);
            }
            None => {
                tracing::error!(
                    room = self.id.0,
                    kind = R::KIND,
                    "closing a room that cannot be rebuilt; its facts are kept"
                );
                self.health = Health::Failed;
                self.arm(cx);
                cx.services
                    .journal
                    .queue(|step| step.changes.write(Write::Quarantine(Box::new(stored))));
            }
        }
    }

    fn summary(&self) -> Summary {
        self.room.summary()
    }

    fn seats(&self) -> Vec<Player> {
        self.room.seats().into_iter().map(|(_, player)| player).collect()
    }

    fn present(&self) -> Vec<Arc<Peer>> {
        self.audience.peers().cloned().collect()
    }

    fn is_closed(&self) -> bool {
        matches!(self.health, Health::Closed | Health::Failed)
    }

    fn has_failed(&self) -> bool {
        self.health == Health::Failed
    }
}
