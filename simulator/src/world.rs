//! One seeded run: players, a server, and everything that can go wrong between them.

use std::time::Duration;

use portside_engine::{
    common::{
        ids::Player,
        time::{DAY, Moment},
    },
    compaction::Progress,
    store::{Account, Sanction},
};
use portside_protocol::{Event, Request, battleships, hall, tournament};
use rand::{RngExt, seq::IndexedRandom};

use super::{
    audit::{self, Ledger},
    habits::{Habits, PEST},
    line::Line,
    mail::Mail,
    milestones::milestone,
    place::Place,
    results::Results,
    rig::{Fate, Rig},
};
use crate::Tally;

const NAMES: [&str; 7] = ["ann", "bob", "cat", "dan", "eve", "fay", "gus"];

pub(crate) struct World {
    rig: Rig,
    players: Vec<Player>,
    /// Each player's connection, if they have one.
    lines: Vec<Option<Line>>,
    /// Connections that their clients have given up on, and the server has not.
    half_open: Vec<Line>,
    up_since: Moment,
    ledger: Ledger,
    mail: Mail,
    results: Results,
    tally: Tally,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rig = Rig::new(seed);
        let players: Vec<_> = NAMES.iter().map(|name| rig.claim(name)).collect();
        // One of these two comes from loopback, where no secret is overheard.
        for moderator in [&players[0], &players[2]] {
            let role = Sanction::Role { is_moderator: true };
            rig.with_engine(|engine, cx| {
                engine.with_hall(cx, |hall, cx| hall.moderation().sanction(moderator.id, role, cx))
            });
        }
        rig.commit(Fate::Stored);
        Self {
            lines: players.iter().map(|_| None).collect(),
            players,
            half_open: Vec::new(),
            up_since: rig.now,
            ledger: Ledger::default(),
            mail: Mail::default(),
            results: Results::default(),
            tally: Tally::new(),
            rig,
        }
    }

    pub(crate) fn run(mut self, steps: usize) -> Tally {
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
        for player in &self.players {
            self.ledger.check(&mut self.rig, player);
        }
        assert!(self.rig.count_rooms() <= 4, "only the villages and the arenas last so long");
        assert_eq!(self.rig.count_tournaments(), 0, "every tournament ends");
        assert!(self.results.replayed.len() <= self.rig.quarantine().len(), "a game was doubled");
        self.tally
    }

    fn step(&mut self) {
        let who = self.rig.rng.random_range(0..self.players.len());
        match self.rig.rng.random_range(0..1000) {
            0..520 => self.act(who),
            520..690 => self.commit(Fate::Stored),
            690..740 => self.commit(Fate::StoredTwice),
            740..800 => _ = self.rig.do_job(),
            800..830 => self.finish_job(who),
            830..850 => self.step_compaction(),
            850..900 => self.pass_time(),
            900..925 => self.check_refusal(who),
            925..950 => self.check_against_store(),
            950..954 => self.commit(Fate::Failed),
            954..958 => self.commit(Fate::StoredButReportedFailed),
            958..962 => self.hang(),
            962..965 => self.pause(),
            965..970 => _ = self.rig.take_batch(),
            970..977 => self.connect(who),
            977..985 => self.half_open.extend(self.lines[who].take()),
            985..996 => self.close_half_open(),
            996 => self.purge(),
            _ => self.crash(),
        }
    }

    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    fn choose(&mut self, who: usize) -> Option<Request> {
        let invites = self.lines.iter().flatten().chain(&self.half_open).filter_map(|line| {
            if let Some(Place::Hall { invite }) = &line.place { invite.clone() } else { None }
        });
        let line = self.lines[who].as_ref().filter(|line| line.is_welcomed)?;
        let me = &self.players[who].name;
        let mut habits =
            Habits {
                me,

                text: self.mail.next_text(),
                last_kept: self.mail.last_kept(me),
                other: self.players.choose(&mut self.rig.rng)?.name.clone(),
                company: self.lines.iter().flatten().find_map(|line| {
                    line.place.as_ref().filter(|place| place.is_named())?.way_in()
                }),
                may_award: self.results.pests_organisers.contains(me),
                invites: invites.collect(),
                tournaments: self.results.codes().into_iter().collect(),
                rng: &mut self.rig.rng,
            };
        let request = habits.choose(line.place.as_ref());
        self.ledger.note_request(&request, line.place.as_ref());
        if matches!(
            request,
            Request::Hall(hall::Request::Tournament(tournament::Request::Award { .. }))
        ) {
            self.results.excuse_pest();
        }
        Some(request)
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
            if self.rig.sabotage(line, request).is_err() {
                self.count("a panic in the hall");
                self.restart();
            } else if self.rig.engine.services.metrics.room_faults.get() > faults {
                self.count("a room fault");
            }
        } else if line.unanswered.is_empty() || self.rig.rng.random_bool(0.3) {
            self.rig.with_engine(|engine, cx| line.send(engine, request, cx));
            if self.rig.rng.random_bool(0.7) {
                self.rig.with_engine(|engine, cx| line.finish_job(engine, cx));
            }
        }
    }

    /// Finishes a request whose room may have moved on since its job began.
    fn finish_job(&mut self, who: usize) {
        if let Some(line) = self.lines[who].as_mut().filter(|line| line.has_job()) {
            self.rig.with_engine(|engine, cx| line.finish_job(engine, cx));
            self.count("a job overtaken");
        }
    }

    /// A resume or, if the player is connected, a takeover.
    fn connect(&mut self, who: usize) {
        if self.rig.is_stalled() {
            return;
        }
        // Unlike a real login this has not waited for the store, which may be about to get a message.
        let line = self
            .rig
            .connect_as(Account { has_messages: true, ..self.rig.account(&self.players[who]) });
        // A login waits for the store, and then nothing could go wrong between it and a commit.
        let gets_messages = self.rig.rng.random_bool(0.3);
        if gets_messages {
            self.rig.deliver_messages(&line);
        }

        self.half_open.extend(self.lines[who].replace(line));
        if gets_messages {
            self.listen();
            self.mail.check(&self.players[who].name);
        }
    }

    /// The operator removes all that the pest has made or, as for an erasure, closes its games too.
    fn purge(&mut self) {
        let Some(pest) = self.players.iter().find(|player| player.name.as_str() == PEST) else {
            return;
        };
        if self.rig.is_stalled() {
            return;
        }
        let erases = self.rig.rng.random_bool(0.5);
        let rooms: Vec<_> = self.rig.engine.rooms.iter().map(|room| room.lock().id()).collect();
        self.rig.with_engine(|engine, cx| {
            engine.with_hall(cx, |hall, cx| {
                hall.moderation().purge(pest, cx);
                // Under its own name, so that it can play on and be audited.
                if erases {
                    hall.moderation().forget(pest, &pest.name, cx);
                }
            })
        });
        self.ledger
            .note_shut(rooms.into_iter().filter(|&id| self.rig.engine.rooms.get(id).is_none()));
        if erases {
            self.results.excuse_pest();
        }
        self.count(if erases { "an erasure" } else { "a purge" });
    }

    /// The server notices a dead connection, perhaps after a last request from it.
    fn close_half_open(&mut self) {
        let Some(mut line) = self.half_open.pop() else { return };
        let last_words = [battleships::Request::Resign.into(), Request::Hall(hall::Request::Leave)];
        if let Some(request) = last_words.get(self.rig.rng.random_range(0..8)) {
            self.rig.send(&mut line, request.clone());
        }
        self.rig.with_engine(|engine, cx| line.close(engine, cx));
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

    fn hang(&mut self) {
        self.rig.commit(Fate::Hung);
        if self.rig.is_stalled() {
            self.count("a hung commit");
        }
    }

    fn pause(&mut self) {
        if !self.rig.is_stalled() {
            // What was decided before the pause is not charged for it.
            self.rig.flush();
            self.listen();
            let duration = self.span() * 20;
            self.rig.pause(duration);
            self.up_since = self.rig.now;
            self.count("a pause");
        }
    }

    fn step_compaction(&mut self) {
        if self.rig.step_compaction() == Progress::Done {
            self.count("a compaction finished");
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

    /// Now and then the timers are late, and a request gets in first.
    fn pass_time(&mut self) {
        self.rig.now = self.rig.now + self.span();
        if self.rig.rng.random_bool(0.8) {
            self.rig.fire_timers();
        }
    }

    fn crash(&mut self) {
        if self.rig.rng.random_bool(0.3) {
            self.rig.commit(Fate::StoredButReportedFailed);
            self.listen();
        }
        self.restart();
    }

    fn restart(&mut self) {
        self.count("a restart");
        if self.rig.is_store_ahead {
            self.count("a restart with the store ahead");
        }
        self.check_against_store();
        let downtime = self.span() * 20;
        self.rig.restart(downtime);
        self.up_since = self.rig.now;
        self.ledger.forget_rooms_after(self.rig.last_stored_room());
        self.lines.fill_with(|| None);
        self.half_open.clear();
    }

    fn settle(&mut self) {
        self.end_stall();
        for who in 0..self.players.len() {
            self.finish_job(who);
        }
        self.rig.settle();
        if self.rig.engine.read_hall(|hall| !hall.listings().idle().is_empty()) {
            self.count("something idle");
        }
        self.ledger.note_bouts(&self.rig);
        for line in self.lines.iter_mut().flatten() {
            self.rig.send(line, hall::Request::OwnGames);
        }
        self.rig.flush();
        self.listen();
        for line in self.lines.iter().flatten() {
            let name = &line.player().name;
            assert!(line.unanswered.is_empty(), "{name} had no reply to {:?}", line.unanswered);
            assert!(line.place.is_some(), "{name} had no snapshot");
        }
        audit::check_against_store(&mut self.rig, self.lines.iter().flatten(), true);
    }

    fn check_against_store(&mut self) {
        if !self.rig.is_store_ahead {
            audit::check_against_store(&mut self.rig, self.lines.iter().flatten(), false);
        }
    }

    /// Sends one request to a server at rest. If it is refused, nothing else may come of it.
    fn check_refusal(&mut self, who: usize) {
        self.settle();
        let (Some(request), Some(line)) = (self.choose(who), &mut self.lines[who]) else { return };
        let rooms = self.rig.count_rooms();
        self.rig.send(line, request.clone());
        // The first to ask for a room founds or loads it, even if they cannot go there yet.
        let has_changed =
            !self.rig.take_batch().changes.is_empty() && self.rig.count_rooms() <= rooms;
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
        for (who, name) in NAMES.into_iter().enumerate() {
            for (event, place) in self.lines[who].as_mut().map(Line::read).unwrap_or_default() {
                count += 1;
                // Both can come before the first snapshot, if the player's room is broken.
                self.mail.note(&self.players[who].name, &event);
                if let Event::Hall(hall::Event::Tournament(event)) = &event {
                    self.results.note(&self.players[who].name, event);
                }
                if let Some(place) = &place {
                    self.hear(who, &event, place);
                }
            }
            if let Some(line) = self.lines[who].as_mut().filter(|_| name != PEST) {
                self.mail.note_promises(line.kept_messages.drain(..));
            }
        }
        count
    }

    fn hear(&mut self, who: usize, event: &Event, place: &Place) {
        self.ledger.note(&self.players[who], event, place);

        let away = self.rig.engine.services.config.load().away;
        if let Some(charged) = audit::time_charged(event, place, away) {
            let up = self.rig.now.since(self.up_since);
            assert!(up >= charged, "downtime was charged: up for {up:?}, yet {event:?}");
        }
        if let Some(what) = milestone(event, place) {
            self.count(what);
        }
    }
}
