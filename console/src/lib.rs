//! Portside's console: a line in, requests out; an event in, styled text out.
//!
//! It never touches the disk, the environment or the process's terminal, so a client or a
//! server can run it. A [`Session`] drives a [`Console`] over three traits: a [`Link`] to the
//! server, a [`Display`], and a [`Workspace`] for files, memory and slow work.
//!
//! This crate is a part of `portside` and `portside-server`, which each need exactly their own
//! version of it. Its interface may change in any release.
//!
//! # Map
//!
//! | Module | Job |
//! |---|---|
//! | `session` | The loop, and its traits |
//! | `connection`, `memory` | Arriving and reconnecting; what is kept between runs |
//! | `commands`, `dispatch`, `help` | The table of every command; finding the one that a line means; help and completion |
//! | `hall`, `battleships`, `arena`, `melee`, `bout`, `village` | Each place's commands, and what its events say |
//! | `waiting`, `lobby`, `own_games` | The player's wait, other people's, and the games that are parked |
//! | `wait` | The command that holds a script until it must act |
//! | `room`, `messages`, `fighters` | What several places share: chat, `tell` and `ignore`, combat orders |
//! | `tournament` | Organising one, being in one, and its standings |
//! | `records`, `history` | Ratings, and past games |
//! | `words`, `arguments`, `terms`, [`notation`] | Reading what was typed |
//! | `step` | What a command asks the session to do next |
//! | `access` | Invitations to each gateway, and passcodes |
//! | `screen`, `text`, `figure` | Output as styled lines, and as boards and maps that keep their structure |
//! | `scene`, `clock` | The present state as data, with the actions that make sense in it |
//! | `game_file` | An exported game |

mod access;
mod arena;
mod arguments;
mod battleships;
mod bout;
mod clock;
mod commands;
mod connection;
mod dispatch;
mod fighters;
pub mod figure;
#[cfg(test)]
#[allow(clippy::disallowed_methods, clippy::disallowed_macros)]
mod fuzz;
mod game_file;
mod hall;
mod help;
mod history;
mod lobby;
mod melee;
mod memory;
mod messages;
pub mod notation;
mod own_games;
mod records;
mod room;
mod scene;
mod screen;
mod session;
mod step;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod tournament;
mod village;
mod wait;
mod waiting;
mod words;
mod wrap;

use std::collections::{BTreeSet, VecDeque};

use jiff::tz::TimeZone;
use portside_protocol::{
    Address, Event, Notice, Version, Welcome,
    access::Gateways,
    battleships::{GameId, View},
    combat::BoutView,
    hall::Waiting,
    lobby::{OwnGame, Rating, Seek},
    melee::View as MeleeView,
    tournament::View as TournamentView,
};
use portside_rules::text::{ChatLine, PlayerName};
use tokio::time::Instant;

use self::{
    arena::Arena,
    battleships::OpenedGame,
    clock::ClockChange,
    commands::Scope,
    history::History,
    step::{FileTask, Outcome, Step},
    village::Village,
};
pub use self::{
    battleships::{Replay, show_replay},
    commands::is_command,
    game_file::{GameFile, Inconsistency},
    memory::Memory,
    scene::Scene,
    screen::{LineMode, Output, Screen, Style},
    session::{
        Arrival, Display, Ended, Files, Link, MemoryKey, Notes, OrderCheck, Session, SharedConsole,
        Update, Verdict, Workspace,
    },
    step::CommandError,
    terms::parse as parse_terms,
    text::{Line, Span, Tone},
    words::pasted_lines,
};

/// Where the player is, as far as the console knows it.
enum Place {
    /// With the wait that its snapshot gave.
    Hall(Option<Waiting>),
    Match(Box<View>),
    Arena(Box<Arena>),
    Bout(Box<BoutView>),
    Melee(Box<MeleeView>),
    Village(Box<Village>),
}

/// All that one player's console knows.
pub struct Console {
    pub screen: Screen,
    /// The protocol version that the server speaks.
    version: u32,
    me: PlayerName,
    /// Whether the server runs this console, so that it has no files and is no independent witness.
    is_hosted: bool,
    /// Where this player reached the server.
    address: Address,
    /// The address that a friend would join, if there is one that could work.
    join_address: Option<Address>,
    /// Absent until the server has been asked.
    gateways: Option<Box<Gateways>>,
    away_seconds: u32,
    place: Place,
    /// The last game that the player was taken from after it had ended.
    previous_game: Option<Box<View>>,
    deadline: Option<Instant>,
    /// Absent if the player's is not known.
    time_zone: Option<TimeZone>,
    /// What the player is waiting for, wherever they are.
    waiting: Option<Waiting>,
    /// Whether their last seek was for people only.
    seeks_people: bool,
    /// Other people's, as last heard of in the hall.
    seeks: Vec<Seek>,
    parked: Vec<OwnGame>,
    /// The one that the player is a member of, and whether it has changed since it was fetched.
    tournament: Option<Box<TournamentView>>,
    is_tournament_stale: bool,
    /// The player's latest game in it.
    tournament_game: Option<GameId>,
    /// Of the players of this match, as far as they are known.
    ratings: [Option<Rating>; 2],
    /// The folded names that the server keeps.
    ignored: BTreeSet<String>,
    motd: Option<ChatLine>,
    /// The last message that was kept for the player and has been shown, until the server is told.
    read_up_to: Option<u64>,
    /// Who is waiting for `accept` or `decline`, and what they asked.
    questions: Vec<(PlayerName, String)>,
    /// The players of this room who have no connection.
    absent: Vec<PlayerName>,
    is_online: bool,
    memory: Memory,
    has_new_memory: bool,
    /// Players heard of, for Tab to complete.
    acquaintances: BTreeSet<PlayerName>,
    history: History,
    opened: Option<Box<OpenedGame>>,
    replay: Option<Box<Replay>>,
    /// What the console wants done for its own sake, when no command is running.
    background: VecDeque<Step>,
}

impl Console {
    /// A console that has just been welcomed. [`Self::arrive`] comes next.
    pub(crate) fn new(style: Style, address: &Address, welcome: &Welcome) -> Self {
        let mut screen = Screen::new(style);
        screen.line(format!("Connected to {address} as {}.", welcome.you.name));
        Self {
            screen,
            version: welcome.version,
            me: welcome.you.name.clone(),
            is_hosted: false,
            address: address.clone(),
            join_address: (!access::is_loopback(address)).then(|| address.clone()),
            gateways: None,
            away_seconds: welcome.limits.away_seconds,
            // Anywhere but the hall, so that arriving there brings its greeting.
            place: Place::Village(Box::default()),
            previous_game: None,
            deadline: None,
            time_zone: None,
            waiting: None,
            seeks_people: false,
            seeks: Vec::new(),
            parked: Vec::new(),
            tournament: None,
            is_tournament_stale: false,
            tournament_game: None,
            ratings: [None; 2],
            ignored: BTreeSet::new(),
            motd: None,
            read_up_to: None,
            questions: Vec::new(),
            absent: Vec::new(),
            is_online: false,
            memory: Memory::default(),
            has_new_memory: false,
            acquaintances: BTreeSet::new(),
            history: History::default(),
            opened: None,
            replay: None,
            background: VecDeque::new(),
        }
    }

    /// Sets the zone that dates are shown in. Without one they are in UTC, and say so.
    pub fn set_time_zone(&mut self, zone: TimeZone) {
        self.time_zone = Some(zone);
    }

    pub(crate) fn hear(&mut self, event: Event) {
        if event.is_snapshot() {
            self.change_game_log(&event);
            if let Some(view) = self.view().filter(|view| view.ending().is_some()) {
                self.previous_game = Some(Box::new(view.clone()));
            }
            self.replay = None;
            // An older server ends any wait of a player who goes elsewhere.
            self.waiting.take_if(|_| self.version < Version::V2.number());
            self.absent.clear();
        }
        let clock_change = ClockChange::of(&event);
        match event {
            Event::Room(event) => self.hear_room(event),
            Event::Hall(event) => self.hear_hall(event),
            Event::Battleships(event) => self.hear_match(event),
            Event::Arena(event) => self.hear_arena(event),
            Event::Bout(event) => self.hear_bout(event),
            Event::Melee(event) => self.hear_melee(event),
            Event::Village(event) => self.hear_village(event),
            Event::Notice(Notice::Motd { text }) => self.hear_motd(text),
            Event::Notice(notice) => self.screen.warn(notice),
            _ => {}
        }
        self.change_clock(clock_change);
    }

    pub(crate) fn take_background_step(&mut self) -> Option<Step> {
        if !self.is_online {
            return None;
        }
        self.background
            .pop_front()
            .or_else(|| self.confirm_reading())
            .or_else(|| self.refresh_standings())
    }

    fn scope(&self) -> Scope {
        match self.place {
            Place::Hall(_) => Scope::Hall,
            Place::Match(_) => Scope::Match,
            Place::Arena(_) => Scope::Arena,
            Place::Bout(_) | Place::Melee(_) => Scope::Bout,
            Place::Village(_) => Scope::Village,
        }
    }

    /// The game that the player is in or watching.
    pub fn view(&self) -> Option<&View> {
        if let Place::Match(view) = &self.place { Some(view) } else { None }
    }

    /// A game that the player is in, or that ended just before they were called to another.
    pub fn view_of(&self, game: GameId) -> Option<&View> {
        self.view().into_iter().chain(self.previous_game.as_deref()).find(|view| view.game == game)
    }

    /// Whether the player has a seat in a game that is not over.
    pub fn is_playing(&self) -> bool {
        self.view().is_some_and(|view| view.side().is_some() && view.ending().is_none())
    }

    /// Where the player is, in a few words.
    pub fn prompt(&self) -> String {
        if let Some(replay) = &self.replay {
            return replay.prompt();
        }
        match &self.place {
            _ if !self.is_online => "offline".into(),
            Place::Hall(None) => "hall".into(),
            Place::Hall(Some(_)) => "hall, waiting".into(),
            Place::Match(view) => battleships::prompt(view),
            Place::Arena(arena) => arena.prompt(),
            Place::Bout(view) => bout::prompt(view, &self.me),
            Place::Melee(view) => melee::prompt(view),
            Place::Village(village) => village.prompt(),
        }
    }

    fn is_me(&self, name: &str) -> bool {
        self.me.as_str() == name
    }

    fn meet(&mut self, name: &PlayerName) {
        const MAX_ACQUAINTANCES: usize = 1_000;
        if self.acquaintances.len() < MAX_ACQUAINTANCES && *name != self.me {
            self.acquaintances.insert(name.clone());
        }
    }
}
