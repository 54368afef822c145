//! One seeded run: players, a server, and everything that can go wrong between them.

use std::{collections::BTreeMap, time::Duration};

use portside_protocol::{Event, Request, battleships, combat::BoutEvent, hall};
use portside_rules::battleships::{Abort, Ending, Victory};
use rand::{RngExt, seq::IndexedRandom};

use super::{
    audit::{self, Ledger},
    habits::Habits,
    line::Line,
    place::Place,
    rig::{Fate, Rig},
};
use crate::{
    clock::{DAY, Moment},
    engine::Engine,
    ids::Player,
};

const NAMES: [&str; 7] = ["ann", "bob", "cat", "dan", "eve", "fay", "gus"];

/// How often each kind of thing happened.
pub(super) type Tally = BTreeMap<&'static str, u64>;

/// Without these, the checks would pass for want of anything to check.
pub(super) const MUST_HAPPEN: [&str; 13] = [
    "a fleet sunk",
    "a loss on time",
    "a win claimed",
    "placing timed out",
    "a shot watched",
    "a bout won",
    "an arena line",
    "a village event",
    "a refusal checked",
    "a room fault",
    "a stall ended",
    "a restart",
    "a restart with the store ahead",
];

pub(super) struct World {
    rig: Rig,
    players: Vec<Player>,
    /// Each player's connection, if they have one.
    lines: Vec<Option<Line>>,
    /// Connections that their clients have given up on, and the server has not.
    ghosts: Vec<Line>,
    up_since: Moment,
    ledger: Ledger,
    tally: Tally,
}

impl World {
    pub(super) fn new(seed: u64) -> Self {
        let mut rig = Rig::new(seed);
        let players: Vec<_> = NAMES.iter().map(|name| rig.claim(name)).collect();
        Self {
            lines: players.iter().map(|_| None).collect(),
            players,
            ghosts: Vec::new(),
            up_since: rig.now,
            ledger: Ledger::default(),
            tally: Tally::new(),
            rig,
        }
    }

    pub(super) fn run(mut self, steps: usize) -> Tally {
        for _ in 0..steps {
            self.step();
            self.listen();
            self.ledger.note_bouts(&self.rig);
            audit::check_one_seat_each(&self.rig);
        }
        self.settle();
        // First for any bout still gathering to begin, then for everything to end.
        for rest in [Duration::from_secs(15), DAY * 200] {
            self.rig.wait(rest);
            self.settle();
        }
        self.players.iter().for_each(|player| self.ledger.check(&self.rig, player));
        let rooms = self.rig.engine.hall.lock().rooms.all();
        assert!(rooms.len() <= 2, "only the village and the public arena last for ever");
        self.tally
    }

    fn step(&mut self) {
        let who = self.rig.rng.random_range(0..self.players.len());
        match self.rig.rng.random_range(0..1000) {
            0..540 => self.act(who),
            540..720 => self.commit(Fate::Stored),
            720..780 => self.commit(Fate::StoredTwice),
            780..850 => self.do_chore(),
            850..900 => self.pass_time(),
            900..925 => self.check_refusal(who),
            925..950 => self.check_against_store(),
            950..955 => self.commit(Fate::Failed),
            955..960 => self.commit(Fate::StoredButReportedFailed),
            960..965 => _ = self.rig.take_batch(),
            965..972 => self.connect(who),
            972..980 => self.ghosts.extend(self.lines[who].take()),
            980..992 => self.lay_ghost(),
            992..997 => self.rig.step(Engine::sweep),
            _ => self.restart(),
        }
    }

    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    fn choose(&mut self, who: usize) -> Option<Request> {
        let invites = self.lines.iter().flatten().chain(&self.ghosts).filter_map(|line| {
            if let Some(Place::Hall { invite }) = &line.place { invite.clone() } else { None }
        });
        let mut habits = Habits {
            me: &self.players[who].name,
            other: self.players.choose(&mut self.rig.rng)?.name.clone(),
            invites: invites.collect(),
            rng: &mut self.rig.rng,
        };
        let line = self.lines[who].as_ref().filter(|line| line.is_welcomed)?;
        Some(habits.choose(line.place.as_ref()))
    }

    fn act(&mut self, who: usize) {
        let (Some(request), Some(line)) = (self.choose(who), &mut self.lines[who]) else {
            // Slow to come back, so that there is time to claim a win.
            if self.rig.rng.random_bool(0.2) {
                self.connect(who);
            }
            return;
        };
        if !matches!(request, Request::Hall(_)) && self.rig.rng.random_bool(0.03) {
            let faults = self.rig.engine.services.metrics.room_faults.get();
            self.rig.sabotage(line, request);
            if self.rig.engine.services.metrics.room_faults.get() > faults {
                self.count("a room fault");
            }
        } else if line.unanswered.is_empty() || self.rig.rng.random_bool(0.3) {
            self.rig.send(line, request);
        }
    }

    /// A resume or, if the player is connected, a takeover.
    fn connect(&mut self, who: usize) {
        if !self.rig.is_stalled() {
            let line = self.rig.connect(&self.players[who]);
            self.ghosts.extend(self.lines[who].replace(line));
        }
    }

    /// The server notices a dead connection, perhaps after a last request from it.
    fn lay_ghost(&mut self) {
        let Some(mut ghost) = self.ghosts.pop() else { return };
        let last_words = [battleships::Request::Resign.into(), Request::Hall(hall::Request::Leave)];
        if let Some(request) = last_words.get(self.rig.rng.random_range(0..8)) {
            self.rig.send(&mut ghost, request.clone());
        }
        self.rig.step(|engine, cx| ghost.close(engine, cx));
    }

    fn commit(&mut self, fate: Fate) {
        match fate {
            Fate::Stored | Fate::StoredTwice if self.rig.is_stalled() => {
                // Let a stall last, so that clocks would run out if they were running.
                if self.rig.rng.random_bool(0.7) { self.pass_time() } else { self.end_stall() }
            }
            _ => self.rig.commit(fate),
        }
    }

    fn end_stall(&mut self) {
        if self.rig.is_stalled() {
            self.rig.flush();
            self.note_recovery();
        }
    }

    fn note_recovery(&mut self) {
        // What was held may have been decided before the stall.
        self.listen();
        self.up_since = self.rig.now;
        self.count("a stall ended");
    }

    fn do_chore(&mut self) {
        // A rebuild commits first, which ends any stall.
        let was_stalled = self.rig.is_stalled();
        self.rig.do_chore();
        if was_stalled && !self.rig.is_stalled() {
            self.note_recovery();
        }
    }

    fn span(&mut self) -> Duration {
        let longest = match self.rig.rng.random_range(0..100) {
            0..85 => Duration::from_secs(4),
            85..98 => Duration::from_secs(100),
            98 => DAY,
            _ => DAY * 100,
        };
        longest.mul_f64(self.rig.rng.random())
    }

    /// Now and then the alarms are late, and a request gets in first.
    fn pass_time(&mut self) {
        self.rig.now = self.rig.now + self.span();
        if self.rig.rng.random_bool(0.8) {
            self.rig.ring_alarms();
        }
    }

    fn restart(&mut self) {
        self.count("a restart");
        if self.rig.rng.random_bool(0.3) {
            self.rig.commit(Fate::StoredButReportedFailed);
            self.listen();
        }
        if self.rig.is_store_ahead {
            self.count("a restart with the store ahead");
        }
        self.check_against_store();
        let downtime = self.span() * 20;
        self.rig.restart(downtime);
        self.up_since = self.rig.now;
        self.ledger.forget_rooms_after(self.rig.last_stored_room());
        self.lines.fill_with(|| None);
        self.ghosts.clear();
    }

    fn settle(&mut self) {
        self.end_stall();
        self.rig.settle();
        self.ledger.note_bouts(&self.rig);
        self.listen();
        for line in self.lines.iter().flatten() {
            let name = &line.player().name;
            assert!(line.unanswered.is_empty(), "{name} had no reply to {:?}", line.unanswered);
            assert!(line.place.is_some(), "{name} had no snapshot");
        }
        self.check_against_store();
    }

    fn check_against_store(&self) {
        if !self.rig.is_store_ahead {
            audit::check_against_store(&self.rig, self.lines.iter().flatten());
        }
    }

    /// Sends one request to a server at rest. If it is refused, nothing else may come of it.
    fn check_refusal(&mut self, who: usize) {
        self.settle();
        let (Some(request), Some(line)) = (self.choose(who), &mut self.lines[who]) else { return };
        self.rig.send(line, request.clone());
        // The first to ask for the village founds it, even if they cannot go there yet.
        let has_changed = !self.rig.take_batch().changes.is_empty()
            && request != Request::Hall(hall::Request::Village);
        self.rig.commit(Fate::Stored);
        let events = self.listen();
        if let Some(Err(refusal)) = self.lines[who].as_ref().and_then(|l| l.last_answer.as_ref()) {
            assert!(!has_changed && events == 0, "{request:?} had effects, despite: {refusal}");
            self.count("a refusal checked");
        }
    }

    /// Has every client read what has arrived. Returns the number of events.
    fn listen(&mut self) -> usize {
        let mut count = 0;
        for who in 0..self.players.len() {
            for (event, place) in self.lines[who].as_mut().map(Line::read).unwrap_or_default() {
                count += 1;
                place.iter().for_each(|place| self.hear(who, &event, place));
            }
        }
        count
    }

    fn hear(&mut self, who: usize, event: &Event, place: &Place) {
        self.ledger.note(&self.players[who], event, place);
        let away = self.rig.engine.services.config.away();
        if let Some(charged) = audit::time_charged(event, place, away) {
            let up = self.rig.now.since(self.up_since);
            assert!(up >= charged, "downtime was charged: up for {up:?}, yet {event:?}");
        }
        milestone(event, place).into_iter().for_each(|what| self.count(what));
    }
}

fn milestone(event: &Event, place: &Place) -> Option<&'static str> {
    Some(match event {
        Event::Battleships(battleships::Event::Ended { ending }) => match ending {
            Ending::Won { by: Victory::FleetSunk, .. } => "a fleet sunk",
            Ending::Won { by: Victory::Time, .. } => "a loss on time",
            Ending::Won { by: Victory::Abandonment, .. } => "a win claimed",
            Ending::Aborted(Abort::Unplaced) => "placing timed out",
            _ => "another ending",
        },
        Event::Battleships(battleships::Event::Fired { .. }) if place.game()?.you.is_none() => {
            "a shot watched"
        }
        Event::Bout(BoutEvent::Acted { now, .. }) if now.winner.is_some() => "a bout won",
        Event::Arena(_) if !event.is_snapshot() => "an arena line",
        Event::Village(_) if !event.is_snapshot() => "a village event",
        _ => return None,
    })
}
