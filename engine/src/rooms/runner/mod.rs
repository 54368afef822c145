//! The one runner: decide, apply, add the facts and their messages to the transaction, and set
//! the timer. It knows no particular game.

mod clocks;
mod interface;
mod residence;

use portside_protocol::{Code, Refusal, Reply, hall};

use self::{clocks::Clocks, residence::Residence};
use super::{
    audience::Audience,
    dyn_room::Answer,
    replay::{Replayed, encode_checkpoint, replay},
    room::{Command, Deadline, DecideContext, Decided, Decision, Room, Viewer},
};
use crate::{
    common::{
        ids::RoomId,
        origin::{AddressDigest, Tenant},
        time::Moment,
    },
    context::Context,
    fault::{Fault, catch_panic},
    job::Job,
    recipients::Recipients,
    store::{StoredRoom, Write},
    timers::{Timer, TimerKey},
    transaction::{Content, Effect, Transaction},
};

/// A larger checkpoint is written only in parts, by a compaction.
const MAX_REWRITTEN_BYTES: usize = 64 * 1024 * 1024;
/// Facts that one command may bring on, before the room is taken to be looping.
const MAX_FOLLOW_UPS: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Health {
    Sound,
    /// The state cannot be trusted until it is rebuilt.
    Broken,
    Closed,
}

pub(super) struct Runner<R> {
    id: RoomId,
    room: R,
    audience: Audience,
    health: Health,
    /// Faults since the last stored fact.
    faults: u8,
    /// How many facts have been stored. A fault can leave it too high until the rebuild.
    sequence: i64,
    /// How many the last checkpoint covers, if that is known. A second checkpoint of the same
    /// facts would be written over the first one's parts.
    checkpointed: Option<i64>,
    clocks: Clocks,
    residence: Residence,
    timer: Timer,
    /// Whose share its bots think in, unless a trusted caller opened it.
    opened_from: Option<AddressDigest>,
    is_bot_thinking: bool,
    held: Option<Box<Transaction>>,
}

/// A room's own refusal is an ordinary outcome, unlike a [`Fault`].
type Outcome = Result<Answer, Refusal>;

fn unavailable() -> Refusal {
    Code::Internal.because("this room is being restored after a fault; try again")
}

impl<R: Room> Runner<R> {
    fn new(id: RoomId, room: R, clocks: Clocks, now: Moment) -> Self {
        let mut seats = room.seats();
        seats.retain(|&(seat, _)| !room.is_parked(seat));
        Self {
            id,
            audience: Audience::expecting(&seats, now),
            room,
            health: Health::Sound,
            faults: 0,
            sequence: 0,
            checkpointed: Some(0),
            clocks,
            residence: Residence { last_used: now, loaded_sequence: 0, counted_bytes: None },
            timer: Timer::default(),
            opened_from: None,
            is_bot_thinking: false,
            held: None,
        }
    }

    pub(super) fn open(
        id: RoomId,
        (opening, facts): (R::Opening, Vec<R::Fact>),
        opened_from: Option<AddressDigest>,
        cx: &mut Context<'_>,
    ) -> Result<Self, Fault> {
        let checkpoint = encode_checkpoint(&opening, &facts);
        let room = catch_panic(|| {
            let mut room = R::open(id, opening, cx.now)?;
            facts.iter().try_for_each(|fact| room.apply(fact, cx.now)).map(|()| room)
        })?;
        cx.transaction.changes.write(Write::OpenRoom(Box::new(StoredRoom {
            id,
            kind: R::KIND.into(),
            opened_from,
            touched: cx.date(),
            sequence: 0,
            checkpoint,
            facts: Vec::new(),
        })));
        Ok(Self { opened_from, ..Self::new(id, room, Clocks::new(cx.now), cx.now) })
    }

    pub(super) fn recover(stored: &StoredRoom, cx: &mut Context<'_>) -> Result<Self, Fault> {
        let Replayed::<R> { room, sequence, has_gaps, is_one_frame } = replay(stored, cx.now)?;
        let seats = room.seats().into_iter().map(|(seat, _)| seat).collect();
        let clocks = Clocks::after_restart(stored.touched, seats, cx.now);
        let mut runner = Self {
            sequence,
            checkpointed: Some(stored.sequence),
            opened_from: stored.opened_from,
            ..Self::new(stored.id, room, clocks, cx.now)
        };
        runner.residence.loaded_sequence = stored.sequence;
        if has_gaps {
            runner.close_gaps(stored, cx)?;
        } else if is_one_frame && R::SURVIVES_GAPS && stored.checkpoint.len() <= MAX_REWRITTEN_BYTES
        {
            runner.store_afresh(cx)?;
        }
        Ok(runner)
    }

    /// Sets aside a stored form that is damaged, and stores what was sound in its place.
    fn close_gaps(&mut self, damaged: &StoredRoom, cx: &mut Context<'_>) -> Result<(), Fault> {
        tracing::error!(
            room = self.id.0,
            kind = R::KIND,
            "part of a room is damaged, and was set aside"
        );
        cx.transaction.changes.write(Write::Quarantine(Box::new(damaged.clone())));
        self.store_afresh(cx)
    }

    fn store_afresh(&mut self, cx: &mut Context<'_>) -> Result<(), Fault> {
        // So that nothing of the old checkpoint is kept as a part of the new one.
        self.sequence += 1;
        let checkpoint = self.unsaved(cx).encode()?;
        self.checkpointed = Some(self.sequence);
        cx.transaction.changes.write(Write::Checkpoint(checkpoint));
        Ok(())
    }

    /// Runs the room's own code. If that breaks the room, nothing is stored or said of it.
    fn guard<T>(
        &mut self,
        cx: &mut Context<'_>,
        work: impl FnOnce(&mut Self, &mut Context<'_>) -> Result<T, Fault>,
    ) -> Result<T, Refusal> {
        if self.health != Health::Sound {
            return Err(unavailable());
        }
        let (mark, sequence) = (cx.transaction.mark(), self.sequence);
        let outcome = catch_panic(|| {
            self.make_up_for_stall(cx);
            work(self, cx)
        });
        match outcome {
            Ok(result) => {
                if self.sequence > sequence {
                    self.faults = 0;
                }
                Ok(result)
            }
            Err(fault) => {
                cx.transaction.roll_back(mark);
                self.break_down(&fault, cx);
                Err(unavailable())
            }
        }
    }

    fn break_down(&mut self, fault: &Fault, cx: &Context<'_>) {
        tracing::error!(room = self.id.0, kind = R::KIND, %fault, "rebuilding a room");
        cx.services.metrics.room_faults.inc();
        self.health = Health::Broken;
        self.faults += 1;
        cx.services.driver.start_job(Job::Rebuild(self.id));
    }

    /// Makes one decision and, unless it is a refusal, whatever follows from it.
    fn run(
        &mut self,
        cx: &mut Context<'_>,
        decide: impl FnOnce(&R, &mut DecideContext<'_>) -> Decided<R>,
    ) -> Outcome {
        self.guard(cx, |runner, cx| {
            let outcome = runner.carry_out(cx, decide)?;
            if matches!(outcome, Ok(Answer::Now(_))) {
                runner.follow_up(cx, None)?;
            }
            Ok(outcome)
        })
        .flatten()
    }

    fn carry_out(
        &mut self,
        cx: &mut Context<'_>,
        decide: impl FnOnce(&R, &mut DecideContext<'_>) -> Decided<R>,
    ) -> Result<Outcome, Fault> {
        let (config, absences) = (&cx.services.config.load(), self.audience.absences());
        match decide(
            &self.room,
            &mut DecideContext {
                now: cx.now,
                rng: cx.rng,
                calendar: &cx.services.calendar,
                config,
                absences,
            },
        ) {
            Ok(Decision::Apply { facts, reply }) => {
                for fact in &facts {
                    self.apply(fact, cx)?;
                }
                Ok(Ok(Answer::Now(reply)))
            }
            Ok(Decision::Compute(computation)) => Ok(Ok(Answer::Later(computation))),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    fn apply(&mut self, fact: &R::Fact, cx: &mut Context<'_>) -> Result<(), Fault> {
        self.room.apply(fact, cx.now)?;
        if R::is_stored(fact) {
            self.sequence += 1;
            self.clocks.touch(cx.now);
            cx.transaction.changes.add_fact(self.id, self.sequence, fact);
        }
        let mut tell = |(viewer, to): (Viewer, Recipients)| {
            self.room
                .tell(viewer, fact, cx.now, &mut |event| cx.transaction.tell(to.clone(), event));
        };
        if R::is_public(fact) {
            self.audience.everyone().for_each(|to| tell((Viewer::Spectator, to)));
        } else {
            self.audience.groups().for_each(tell);
        }
        if let Some(result) = self.room.result(fact) {
            self.record(result, cx);
        }
        self.room.effects(fact, &mut |effect| cx.transaction.add_effect(effect));
        Ok(())
    }

    fn record(&self, result: Write, cx: &mut Context<'_>) {
        tracing::debug!(room = self.id.0, kind = R::KIND, "finished");
        cx.services.metrics.games.inc();
        if let Write::Game(game) = &result {
            for (viewer, to) in self.audience.groups() {
                if let Some(tell) = self.room.tell_standing(viewer) {
                    cx.transaction.send(to, Content::Standing(game.id, tell));
                }
            }
        }
        cx.transaction.changes.write(result);
    }

    /// Does all that is due at once and, for a timer, all that was due by `timer_due`. Then it
    /// sets the timer, and starts any bot thinking.
    fn follow_up(&mut self, cx: &mut Context<'_>, timer_due: Option<Moment>) -> Result<(), Fault> {
        let is_due = |at: Option<Moment>| at.zip(timer_due).is_some_and(|(at, due)| at <= due);
        for _ in 0..MAX_FOLLOW_UPS {
            if self.room.is_closed() {
                self.close_for_good(cx);
                return Ok(());
            }
            let deadline = self.room.deadline();
            let (clock, expiry) = (self.clock_deadline(deadline, cx), self.expiry());
            let command = if deadline == Some(Deadline::Now) || is_due(clock) {
                Command::Clock
            } else if is_due(expiry) {
                Command::Expire
            } else {
                self.count_bytes(cx);
                if is_due(self.unloading_due()) {
                    self.start_unloading(cx);
                }
                self.rest_until(
                    [clock, expiry, self.unloading_due()].into_iter().flatten().min(),
                    cx,
                );
                return Ok(());
            };
            match self.carry_out(cx, |room, cx| room.decide(command, cx))? {
                Ok(Answer::Now(Reply::Done)) => {}
                _ => return Err(Fault::new("the room did not act on its own deadline")),
            }
        }
        Err(Fault::new("the room never comes to rest"))
    }

    fn rest_until(&mut self, at: Option<Moment>, cx: &Context<'_>) {
        if let Some(at) = at {
            self.timer.wake_by(at, TimerKey::Room(self.id), &cx.services.timers);
        }
        if !self.is_bot_thinking
            && let Some(computation) = self.room.bot_turn()
        {
            self.is_bot_thinking = true;
            let player = self.room.seats().first().map(|(_, player)| player.id);
            let tenant = Tenant::of(self.opened_from, player);
            cx.services.driver.start_job(Job::BotTurn { room: self.id, tenant, computation });
        }
    }

    fn close_for_good(&mut self, cx: &mut Context<'_>) {
        cx.transaction.changes.write(Write::CloseRoom(self.id));
        self.close(Effect::Closed(self.id), cx);
    }

    fn close(&mut self, effect: Effect, cx: &mut Context<'_>) {
        self.health = Health::Closed;
        self.timer.cancel(TimerKey::Room(self.id), &cx.services.timers);
        cx.transaction.add_effect(effect);
    }

    /// Sends a snapshot, and says who is away or elsewhere.
    fn show(&self, viewer: Viewer, to: &Recipients, cx: &mut Context<'_>) {
        cx.transaction.tell(to.clone(), self.room.view(viewer, cx.now));
        if let Some(event) = self.room.addition_to_view() {
            cx.transaction.tell(to.clone(), event);
        }
        let seats = self.room.seats();
        for event in self.audience.absence_events(&seats, cx.now) {
            cx.transaction.tell(to.clone(), event);
        }
        for (_, player) in seats.into_iter().filter(|&(seat, _)| self.room.is_parked(seat)) {
            cx.transaction.tell(to.clone(), hall::Event::Parked { name: player.name });
        }
    }

    fn show_all(&self, cx: &mut Context<'_>) {
        for (viewer, to) in self.audience.groups() {
            self.show(viewer, &to, cx);
        }
    }
}
