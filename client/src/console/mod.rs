//! The console: a line in, requests out; an event in, text out. It does no I/O.

mod arena;
mod battleships;
mod bout;
mod commands;
mod fighters;
mod hall;
mod help;
mod records;
mod room;
mod screen;
mod step;
mod terms;
#[cfg(test)]
mod tests;
mod village;
mod words;

use std::collections::{BTreeSet, VecDeque};

use portside_protocol::{
    Address, Event, Welcome,
    battleships::View,
    combat::BoutView,
    hall::{Event as HallEvent, Request as HallRequest, Waiting},
};
use portside_rules::{
    battleships::Square,
    text::{PlayerName, fold},
};
use serde::{Deserialize, Serialize};

use self::{arena::Arena, commands::Scope, village::Village};
pub(crate) use self::{
    battleships::{Witness, show_replay},
    screen::{Look, Screen, counted},
    step::{Job, Mistake, Outcome, Step},
};

/// Where the player is, as far as the console knows it.
enum Place {
    Hall(Option<Waiting>),
    Match(Box<View>),
    Arena(Box<Arena>),
    Bout(Box<BoutView>),
    Village(Box<Village>),
}

/// What must outlive the process, for one name on one server.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// Folded names.
    ignored: BTreeSet<String>,
    witness: Option<Witness>,
    /// Games that ended unseen, newest first.
    unchecked: Vec<Witness>,
}

pub(crate) struct Console {
    pub(crate) screen: Screen,
    me: PlayerName,
    /// The address that a friend would join, if there is one that could work.
    join_address: Option<String>,
    away_seconds: u32,
    place: Place,
    is_online: bool,
    memory: Memory,
    has_new_memory: bool,
    /// Players heard of, for Tab to complete.
    acquaintances: BTreeSet<PlayerName>,
    /// The serial of the oldest game that `history` has shown.
    history_cursor: Option<u64>,
    /// What the console wants done for its own sake, when no command is running.
    errands: VecDeque<Step>,
}

/// The rule book's words for `health`.
fn is_display_health(line: &str) -> bool {
    let (verb, rest) = words::first(line);
    verb.eq_ignore_ascii_case("display") && words::first(rest).0.eq_ignore_ascii_case("health")
}

impl Console {
    /// A console that has just been welcomed. [`Self::arrive`] comes next.
    pub(crate) fn new(look: Look, address: &Address, welcome: &Welcome) -> Self {
        let mut screen = Screen::new(look);
        screen.line(format!("Connected to {address} as {}.", welcome.you.name));
        let is_local = address.host() == "localhost"
            || address.host().parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
        Self {
            screen,
            me: welcome.you.name.clone(),
            join_address: (!is_local).then(|| address.to_string()),
            away_seconds: welcome.limits.away_seconds,
            // Anywhere but the hall, so that arriving there brings its greeting.
            place: Place::Village(Box::default()),
            is_online: false,
            memory: Memory::default(),
            has_new_memory: false,
            acquaintances: BTreeSet::new(),
            history_cursor: None,
            errands: VecDeque::new(),
        }
    }

    pub(crate) fn set_join_address(&mut self, address: String) {
        self.join_address = Some(address);
    }

    pub(crate) fn recall(&mut self, memory: Memory) {
        self.memory = memory;
    }

    /// The memory, if it has changed since this was last asked.
    pub(crate) fn take_new_memory(&mut self) -> Option<&Memory> {
        std::mem::take(&mut self.has_new_memory).then_some(&self.memory)
    }

    /// Takes in the snapshot that follows a welcome.
    pub(crate) fn arrive(&mut self, welcome: &Welcome, snapshot: Event, is_again: bool) {
        if is_again {
            self.screen.good("Reconnected.");
        }
        if welcome.you.name != self.me {
            self.screen.line(format!("On this server you are {}.", welcome.you.name));
        }
        (self.me, self.away_seconds, self.is_online) =
            (welcome.you.name.clone(), welcome.limits.away_seconds, true);
        self.fetch_unchecked_endings();
        // A menu or a form that is open must go on meaning what it meant.
        let is_unchanged = match (&self.place, &snapshot) {
            (Place::Village(_), Event::Village(_)) => true,
            // The link is queueing again, and that is told in its turn.
            (Place::Hall(Some(_)), Event::Hall(HallEvent::Snapshot { waiting })) => {
                matches!(waiting, Some(Waiting::Opponent { .. } | Waiting::Fighters { .. }))
            }
            _ => false,
        };
        if !(is_again && is_unchanged) {
            self.hear(snapshot);
        }
    }

    pub(crate) fn lose_connection(&mut self, cause: &dyn std::fmt::Display) {
        self.is_online = false;
        self.screen.warn(format!("Connection lost: {cause}. Trying again…"));
    }

    pub(crate) fn is_online(&self) -> bool {
        self.is_online
    }

    pub(crate) fn hear(&mut self, event: Event) {
        if event.is_snapshot() {
            self.look_for_missed_ending(&event);
        }
        match event {
            Event::Room(event) => self.hear_room(event),
            Event::Hall(event) => self.hear_hall(event),
            Event::Battleships(event) => self.hear_match(event),
            Event::Arena(event) => self.hear_arena(event),
            Event::Bout(event) => self.hear_bout(event),
            Event::Village(event) => self.hear_village(event),
            _ => {}
        }
    }

    /// What to do about a line that the player typed.
    pub(crate) fn read(&mut self, line: &str) -> Outcome {
        let line = line.trim().trim_start_matches('\u{feff}').replace('\t', " ");
        if self.is_in_form() {
            return self.answer_form(&line);
        }
        let (word, rest) = words::first(&line);
        if word.is_empty() {
            return Ok(Step::Done);
        }
        match commands::find(word, self.scope()) {
            Ok(command) => (command.run)(self, rest)
                .or_else(|mistake| self.read_file_form(&line).unwrap_or(Err(mistake))),
            Err(mistake) => self.read_shorthand(&line).unwrap_or(Err(mistake)),
        }
    }

    /// A square, a menu number, or a line of a combat file.
    fn read_shorthand(&mut self, line: &str) -> Option<Outcome> {
        let as_command = |name| commands::find(name, self.scope()).err().map(Err);
        match self.place {
            _ if line.eq_ignore_ascii_case("/cancel") => {
                Some(Err(Mistake::new("no form is open; to stop waiting or go back, type leave")))
            }
            Place::Match(_) => battleships::looks_like_squares(line).then(|| self.fire(line)),
            Place::Village(_) => line
                .trim_end_matches('.')
                .parse::<f64>()
                .is_ok_and(f64::is_finite)
                .then(|| self.choose(line.trim_end_matches('.'))),
            Place::Arena(_) | Place::Bout(_) if is_display_health(line) => {
                Some(self.read(words::first(line).1))
            }
            Place::Arena(_) | Place::Bout(_) => line.contains(',').then(|| self.file_form(line)),
            Place::Hall(_) if line.parse::<Square>().is_ok() => as_command("fire"),
            Place::Hall(_) if line.contains(",attack,") => as_command("attack"),
            Place::Hall(_) => None,
        }
    }

    pub(crate) fn is_quit(&self, line: &str) -> bool {
        !self.is_in_form()
            && commands::find(line.trim(), self.scope())
                .is_ok_and(|command| command.name() == "quit")
    }

    pub(crate) fn take_errand(&mut self) -> Option<Step> {
        self.errands.pop_front_if(|_| self.is_online)
    }

    fn scope(&self) -> Scope {
        match self.place {
            Place::Hall(_) => Scope::Hall,
            Place::Match(_) => Scope::Match,
            Place::Arena(_) => Scope::Arena,
            Place::Bout(_) => Scope::Bout,
            Place::Village(_) => Scope::Village,
        }
    }

    /// The game that the player is in or watching.
    pub(crate) fn view(&self) -> Option<&View> {
        if let Place::Match(view) = &self.place { Some(view) } else { None }
    }

    /// Whether the player has a seat in a game that is not over.
    pub(crate) fn is_playing(&self) -> bool {
        self.view().is_some_and(|view| view.side().is_some() && view.ending().is_none())
    }

    /// Whether `wait` has something to wait for.
    pub(crate) fn is_waiting(&self) -> bool {
        match &self.place {
            Place::Hall(waiting) => waiting.is_some(),
            Place::Match(view) if view.ending().is_some() => {
                view.side().is_some_and(|side| view.offered[side])
            }
            Place::Match(view) => !view.must_place() && view.must_fire().is_none(),
            Place::Bout(view) => {
                view.to_move.as_ref().is_some_and(|name| !self.is_me(name.as_str()))
            }
            Place::Arena(_) | Place::Village(_) => false,
        }
    }

    fn wait(&mut self, rest: &str) -> Outcome {
        words::nothing_more(rest, "wait")?;
        if self.is_waiting() || matches!(self.place, Place::Match(_) | Place::Bout(_)) {
            return Ok(Step::Wait);
        }
        Err(Mistake::new("there is nothing to wait for; start something with play, bot or bout"))
    }

    /// The last thing to do before hanging up. A finished game is left, so that the
    /// opponent does not wait for a rematch; a running one keeps its seat.
    pub(crate) fn parting(&mut self) -> Step {
        let (is_seated, is_over) = match &self.place {
            Place::Match(view) => (view.side().is_some(), view.ending().is_some()),
            Place::Bout(view) => (true, view.winner.is_some()),
            _ => (false, false),
        };
        if is_seated && !is_over && self.screen.look.is_interactive {
            self.screen.hint("Your seat is kept: start Portside again to go on.");
        }
        if is_over { Step::send(HallRequest::Leave) } else { Step::Done }
    }

    pub(crate) fn prompt(&self) -> String {
        match &self.place {
            _ if !self.is_online => "offline".into(),
            Place::Hall(None) => "hall".into(),
            Place::Hall(Some(_)) => "hall, waiting".into(),
            Place::Match(view) => battleships::prompt(view),
            Place::Arena(arena) => arena.prompt(),
            Place::Bout(view) => bout::prompt(view, &self.me),
            Place::Village(village) => village.prompt(),
        }
    }

    fn is_me(&self, name: &str) -> bool {
        self.me.as_str() == name
    }

    fn ignores(&self, name: &PlayerName) -> bool {
        self.memory.ignored.contains(&fold(name.as_str()))
    }

    fn meet(&mut self, name: &PlayerName) {
        const MAX_ACQUAINTANCES: usize = 1_000;
        if self.acquaintances.len() < MAX_ACQUAINTANCES && *name != self.me {
            self.acquaintances.insert(name.clone());
        }
    }
}
