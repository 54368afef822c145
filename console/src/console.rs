//! The shell: it holds every feature, and routes lines and events to them.

use std::any::Any;

use jiff::tz::TimeZone;
use portside_protocol::{
    Address, Event, Notice, Passcode, Request, RoomEvent, Welcome,
    access::Gateways,
    battleships::{self, GameId, View},
    bout,
    combat::ArenaEvent,
    hall::{self, GameState, InviteCode, Waiting},
    tournament, village,
};
use portside_rules::text::PlayerName;

use crate::{
    arena::Arena,
    battleships::{FairPlay, Match, Preview},
    bout::Bout,
    clock::ClockChange,
    command_table,
    context::{CommandError, Context, Outcome, Scope, Step},
    fighters,
    figure::Panel,
    hall::Hall,
    help,
    history::History,
    hosting::{self, TunnelNews},
    input::{
        line::{LineStart, quoted_chat},
        words,
    },
    interactive::Interactive,
    memory::Memory,
    messages::{self, Company, Messages},
    place::{Place, Shorthand},
    privacy,
    review::Reviews,
    screen::{Screen, Style},
    text::{Line, Tone},
    tournament::Tournament,
    village::Village,
};

/// All that one player's console knows.
pub struct Console {
    pub(crate) cx: Context,
    pub(crate) place: Place,
    /// The last game that the player was taken from after it had ended.
    previous_game: Option<Box<View>>,
    hall: Hall,
    tournament: Tournament,
    messages: Messages,
    company: Company,
    fair_play: FairPlay,
    history: History,
    reviews: Reviews,
    /// It is kept in sight until the player enters a line.
    new_passcode: Option<Passcode>,
}

impl Console {
    /// A console that has just been welcomed. [`Self::arrive`] comes next.
    pub(crate) fn new(style: Style, address: &Address, welcome: &Welcome) -> Self {
        let mut cx = Context::new(style, address, welcome.you.name.clone());
        cx.screen.line(format!("Connected to {address} as {}.", cx.me));
        Self {
            cx,
            place: Place::Nowhere,
            previous_game: None,
            hall: Hall::default(),
            tournament: Tournament::default(),
            messages: Messages::default(),
            company: Company::default(),
            fair_play: FairPlay::default(),
            history: History::default(),
            reviews: Reviews::default(),
            new_passcode: None,
        }
    }

    pub fn screen(&mut self) -> &mut Screen {
        &mut self.cx.screen
    }

    /// Sets the zone that dates are shown in. Without one they are in UTC, and say so.
    pub fn set_time_zone(&mut self, zone: TimeZone) {
        self.cx.time_zone = Some(zone);
    }

    /// Sets the address that invitations tell a friend to use.
    pub fn set_join_address(&mut self, address: Address) {
        self.cx.directions.set_join_address(address);
    }

    /// Saves the console from asking the server which gateways are open.
    pub fn set_gateways(&mut self, gateways: Gateways) {
        self.cx.directions.set_gateways(Some(Box::new(gateways)));
    }

    /// Shows, once the server has said, how a friend with nothing installed can come.
    pub fn announce_gateways(&mut self) {
        self.cx.with_gateways_soon(|cx| cx.show_gateways(None));
    }

    /// Reminds the player of a passcode that they must copy, until they enter a line.
    pub fn keep_in_sight(&mut self, passcode: Passcode) {
        self.new_passcode = Some(passcode);
    }

    /// Comes before [`Self::read`], for a line that the player has entered themselves.
    pub(crate) fn note_entry(&mut self, start: Option<LineStart>) {
        self.new_passcode = None;
        self.messages.replies.take_line(start, self.cx.screen.style.is_interactive);
    }

    pub(crate) fn hear_of_tunnel(&mut self, news: TunnelNews) {
        hosting::hear(&mut self.cx, news, self.hall.wait.open_code().cloned());
    }

    pub(crate) fn recall(&mut self, Memory { messages, fair_play }: Memory) {
        self.messages.recall(messages);
        self.fair_play = fair_play;
    }

    /// The memory, if it has changed since this was last asked.
    pub(crate) fn take_new_memory(&mut self) -> Option<Memory> {
        std::mem::take(&mut self.cx.has_new_memory).then(|| Memory {
            messages: self.messages.memory().clone(),
            fair_play: self.fair_play.clone(),
        })
    }

    /// Takes in a welcome, and the snapshot that follows it.
    pub(crate) fn arrive(&mut self, welcome: &Welcome, snapshot: Event) {
        let is_first = matches!(self.place, Place::Nowhere);
        if !is_first {
            // The server says all of these again.
            self.cx.directions.set_gateways(None);
            self.hall.forget();
            self.tournament = Tournament::default();
        }
        if welcome.you.name != self.cx.me {
            self.cx.screen.line(format!("On this server you are {}.", welcome.you.name));
        }
        (self.cx.me, self.cx.is_online, self.cx.has_had_answer) =
            (welcome.you.name.clone(), true, false);
        self.company.set_away_seconds(welcome.limits.away_seconds);
        self.fair_play.look_for_unseen_endings(&mut self.cx);
        self.messages.hand_over_ignored_names(&mut self.cx);
        match (&self.place, &snapshot) {
            // A menu or a form that is open must go on meaning what it meant.
            (Place::Village(village), Event::Village(event)) if village.is_shown_by(event) => {}
            // The link is queueing again, and that is told in its turn.
            (
                Place::Hall(Some(_)),
                Event::Hall(hall::Event::Snapshot {
                    waiting: Some(Waiting::Opponent { .. } | Waiting::Fighters { .. }),
                }),
            ) => {}
            _ => self.hear(snapshot),
        }
        let is_playing = self.is_playing();
        if is_first { Hall::greet(&mut self.cx, is_playing) } else { Hall::catch_up(&mut self.cx) }
    }

    /// Forgets what only the last server knew.
    pub(crate) fn forget_server(&mut self) {
        (self.history, self.hall.games) = Default::default();
    }

    /// The last things to ask before hanging up. A finished game is left, so that the opponent does
    /// not wait for a rematch; a running one keeps its seat.
    pub(crate) fn parting(&mut self) -> Vec<Request> {
        let (is_seated, is_over) = self.place.standing().unwrap_or_default();
        if is_seated && !is_over && self.cx.screen.style.is_interactive {
            let how = if self.cx.is_hosted { "connect" } else { "start Portside" };
            self.cx.screen.hint(format_args!("Your seat is kept: {how} again to go on."));
        }
        let requests =
            self.messages.take_receipt().into_iter().chain(is_over.then_some(hall::Request::Leave));
        requests.filter(|_| self.cx.is_online).map(Into::into).collect()
    }

    pub(crate) fn hear(&mut self, event: Event) {
        let clock_change = ClockChange::of(&event);
        if event.is_snapshot() {
            self.enter(event)
        } else {
            self.route(event)
        }
        clock_change.apply(&mut self.cx.deadline, self.place.turn_seconds());
    }

    fn enter(&mut self, snapshot: Event) {
        let cx = &mut self.cx;
        self.fair_play.change_game_log(cx, &snapshot);
        if let Some(game) = self.place.game().filter(|game| game.view().ending().is_some()) {
            self.previous_game = Some(Box::new(game.view().clone()));
        }
        self.reviews.close_replay();
        self.company.forget_absences();
        self.place = match (snapshot, &self.place) {
            (Event::Hall(hall::Event::Snapshot { waiting }), before) => {
                let before =
                    if let Place::Hall(waiting) = before { Some(waiting.as_ref()) } else { None };

                self.hall.enter(cx, waiting.clone(), before, self.tournament.is_under_way());
                Place::Hall(waiting)
            }
            (Event::Battleships(battleships::Event::Snapshot(view)), before) => {
                let before = before.game().filter(|before| before.view().game == view.game);
                if before.is_none() {
                    self.reviews = Reviews::default();
                }
                self.hall.games.note_resumed(view.game);
                Place::Match(Match::enter(cx, view, before, &mut self.fair_play))
            }
            (Event::Arena(ArenaEvent::Snapshot(view)), before) => {
                let before = if let Place::Arena(arena) = before { Some(&**arena) } else { None };
                Place::Arena(Box::new(Arena::enter(cx, *view, before)))
            }
            (Event::Bout(bout::Event::Snapshot(view)), before) => {
                Place::Bout(Bout::enter(cx, view, !matches!(before, Place::Bout(_))))
            }
            (Event::Village(village::Event::Snapshot(page)), _) => {
                Place::Village(Box::new(Village::enter(cx, None, page)))
            }
            (Event::Village(village::Event::NamedSnapshot { name, maker, page }), _) => {
                Place::Village(Box::new(Village::enter(cx, Some((name, maker)), page)))
            }
            _ => return,
        };
        (cx.scope, cx.snapshots) = (self.place.scope(), cx.snapshots.wrapping_add(1));
    }

    fn route(&mut self, event: Event) {
        let (is_playing, cx) = (self.is_playing(), &mut self.cx);
        match (event, &mut self.place) {
            (Event::Battleships(event), Place::Match(game)) => {
                if matches!(event, battleships::Event::Ended { .. }) {
                    self.reviews = Reviews::default();
                }
                game.hear(cx, &event, &mut self.fair_play);
            }
            (Event::Arena(event), Place::Arena(arena)) => arena.hear(cx, event),
            (Event::Bout(event), Place::Bout(bout)) => bout.hear(cx, event),
            (Event::Village(event), Place::Village(village)) => village.hear(cx, event),
            (Event::Room(RoomEvent::Privacy { private }), _) => privacy::hear(cx, private),
            (Event::Room(event), place) => {
                self.company.hear(cx, event, place.game().map(Match::view))
            }
            (Event::Hall(hall::Event::Told { from, text, in_game, kept }), _) => {
                self.messages.hear_message(cx, from, text, in_game, kept)
            }
            (Event::Hall(hall::Event::Ignoring { names }), _) => cx.ignored.extend(names),
            (Event::Hall(hall::Event::Tournament(event)), place) => {
                if let (tournament::Event::Game(started), Place::Match(game)) = (&event, place)
                    && started.playing
                    && started.players.contains(&Some(cx.me.clone()))
                {
                    game.note_tournament_game();
                }
                self.tournament.hear(cx, event, is_playing);
            }
            (Event::Hall(event), place) => {
                if let hall::Event::Parked { name } = &event {
                    self.company.forget_absence(name);
                }
                self.hall.hear(cx, event, place.game().map(Match::view));
            }
            (Event::Notice(Notice::Motd { text }), _) => self.messages.hear_motd(cx, text),
            (Event::Notice(Notice::Moderator { appointed }), _) if appointed == cx.is_moderator => {
            }
            (Event::Notice(notice @ Notice::Moderator { appointed }), _) => {
                cx.is_moderator = appointed;
                cx.screen.line(notice);
            }
            (Event::Notice(notice), _) => cx.screen.warn(notice),
            _ => {}
        }
    }

    /// What to do about a line that the player typed.
    pub(crate) fn read(&mut self, line: &str) -> Outcome {
        let line = line.trim().trim_start_matches('\u{feff}').replace('\t', " ");
        self.messages.note_sign_of_life();
        let unconfirmed = self.cx.unconfirmed.take();
        let is = |words: [&str; 2]| words.iter().any(|word| line.eq_ignore_ascii_case(word));
        if unconfirmed.is_some() && !is(["yes", "y"]) {
            self.cx.screen.line("Nothing was deleted.");
        }
        let outcome =
            if let Some(step) = unconfirmed.filter(|_| is(["yes", "y"]) || is(["no", "n"])) {
                Ok(if is(["yes", "y"]) { step } else { Step::Done })
            } else if let Place::Village(village) = &mut self.place
                && let Some(outcome) = village.read_answer(&mut self.cx, &line)
            {
                outcome
            } else if let Some(step) = self.reviews.read_replay_step(&line) {
                Ok(step)
            } else if let Some(text) = quoted_chat(&line).filter(|_| !self.place.is_order(&line)) {
                messages::say(text)
            } else {
                self.read_command(&line)
            };
        self.resolve(outcome)
    }

    fn read_command(&mut self, line: &str) -> Outcome {
        let (word, rest) = words::first(line);
        let is_order = fighters::is_file_form(self.place.fighters(), line);
        match command_table::find(word, self.cx.scope) {
            _ if word.is_empty() => Ok(Step::Done),
            Ok(command) if command.yields && is_order => self.place.give_order(&mut self.cx, line),
            Ok(command) => {
                let outcome = if help::is_offered(&self.cx, command) {
                    (command.run)(&mut self.cx, rest)
                } else {
                    Err(CommandError::no_files())
                };
                match self.resolve(outcome) {
                    Err(_) if is_order => self.place.give_order(&mut self.cx, line),
                    outcome => outcome,
                }
            }
            Err(_) if line.eq_ignore_ascii_case("/cancel") => {
                Err(CommandError::new("no form is open; to stop waiting or go back, type leave"))
            }
            Err(unknown) => match self.place.read_shorthand(&mut self.cx, line) {
                Some(Shorthand::Read(outcome)) => outcome,
                Some(Shorthand::For(other)) => self.read_command(other),
                None => Err(unknown),
            },
        }
    }

    /// Takes every step that needs only the console's own state.
    pub(crate) fn resolve(&mut self, mut outcome: Outcome) -> Outcome {
        loop {
            outcome = match outcome {
                Ok(Step::With(wanted, work)) => {
                    let Self {
                        cx,
                        place,
                        hall,
                        tournament,
                        messages,
                        fair_play,
                        history,
                        reviews,
                        ..
                    } = self;
                    let own: [&mut dyn Any; 5] =
                        [tournament, messages, fair_play, history, reviews];
                    let mut all = own.into_iter().chain(hall.parts()).chain(place.parts());
                    work(all.find(|feature| (**feature).type_id() == wanted), cx)
                }
                Ok(Step::Help(topic)) => help::help(
                    &mut self.cx,
                    &topic,
                    self.place.game().is_some_and(Match::is_playing),
                ),
                outcome => {
                    return outcome.map_err(|error| error.with_example(command_table::example));
                }
            };
        }
    }

    pub(crate) fn take_background_step(&mut self) -> Option<Step> {
        if !self.cx.is_online {
            return None;
        }
        let has_standings = self.cx.scope == Scope::Hall && self.cx.screen.style.wants_panel();
        self.cx
            .background
            .pop_front()
            .or_else(|| self.messages.take_receipt().map(Step::send_quietly))
            .or_else(|| has_standings.then(|| self.tournament.take_refresh()).flatten())
    }

    /// Where the player is, in a few words.
    pub fn prompt(&self) -> String {
        match self.reviews.replay() {
            Some(replay) => replay.prompt(),
            None if self.cx.is_online => self.place.prompt(),
            None => "offline".into(),
        }
    }

    /// False from a lost connection until the next welcome.
    pub fn is_online(&self) -> bool {
        self.cx.is_online
    }

    /// The game that the player is in or watching.
    pub fn view(&self) -> Option<&View> {
        self.place.game().map(Match::view)
    }

    /// A game that the player is in, or that ended just before they were called to another.
    pub fn view_of(&self, game: GameId) -> Option<&View> {
        self.view().into_iter().chain(self.previous_game.as_deref()).find(|view| view.game == game)
    }

    /// Whether the player has a seat in a game that is not over.
    pub fn is_playing(&self) -> bool {
        self.place.game().is_some_and(Match::is_playing)
    }

    /// Whether the player has a seat in a best-of-N that is not decided.
    pub fn is_in_series(&self) -> bool {
        self.place.game().is_some_and(Match::is_in_series)
    }

    /// Whether `wait` has something to wait for.
    pub fn is_waiting(&self) -> bool {
        self.place.is_waiting(self.hall.wait.waiting().is_some())
    }

    /// Whether the player is a member of a tournament that is not over.
    pub fn is_in_tournament(&self) -> bool {
        self.tournament.is_under_way()
    }

    /// The code of the tournament that the player is a member of, even if it is over.
    pub fn tournament_code(&self) -> Option<&InviteCode> {
        self.tournament.view().map(|view| &view.code)
    }

    /// Whoever has waited longest for `accept` or `decline`.
    pub fn oldest_requester(&self) -> Option<&PlayerName> {
        self.hall.questions.all().last().map(|(name, _)| name)
    }

    /// The opponent in a parked game that needs the player.
    pub fn waiting_opponent(&self) -> Option<&PlayerName> {
        let game =
            self.hall.games.parked().iter().find(|game| game.state != GameState::TheirTurn)?;
        Some(&game.opponent.name)
    }
}

impl Interactive for Console {
    fn panel(&self, preview: Option<&Preview>) -> Option<Panel> {
        let mut panel = match (self.reviews.replay(), &self.place) {
            (Some(replay), _) => replay.panel(None),
            (_, Place::Match(game)) => Some(game.panel(preview)),
            (_, Place::Bout(bout)) => Some(bout.panel()),
            (_, Place::Hall(_)) => self.tournament.panel(&self.cx.me),
            (_, Place::Nowhere | Place::Arena(_) | Place::Village(_)) => None,
        }?;
        if !self.cx.is_online {
            panel.status = Tone::Warning.paint("Connection lost; trying again");
        }
        Some(panel)
    }

    fn preview(&self, line: &str) -> Option<Preview> {
        self.place.game()?.preview(line)
    }

    fn reminders(&self) -> Vec<Line> {
        let reminder = |label: &str, what: String| {
            Line::from(Tone::Faint.paint(label)).then(Tone::Plain.paint(what).bold())
        };
        let invitation = |label, code| reminder(label, self.cx.directions.invitation(code));
        [
            self.new_passcode
                .as_ref()
                .map(|code| reminder("Keep this passcode, then press Enter: ", code.to_string())),
            self.hall.wait.open_code().map(|code| invitation("Your invitation: ", code)),
            self.tournament
                .open_code(&self.cx.me)
                .map(|code| invitation("Your tournament: ", code)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn complete(&self, line: &str) -> (usize, Vec<String>) {
        help::complete(&self.cx, &self.place, &self.hall, line)
    }

    fn line_start(&self) -> LineStart {
        self.messages.replies.line_start()
    }

    fn is_in_form(&self) -> bool {
        self.place.has_form_open()
    }
}
