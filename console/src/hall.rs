//! Finding something to do, and waiting for it.

use portside_protocol::{
    Code, Reply,
    battleships::{First, Terms},
    hall::{self, Event, InviteCode, Listing, Request, Waiting},
};
use portside_rules::{
    battleships::Level,
    text::{PlayerName, fold, nearest},
};

use super::{
    CommandError, Console, Outcome, Place, Step, arguments, screen::counted, terms, words,
};

const GREETING: [[&str; 2]; 5] = [
    ["bot", "play Battleships against the computer"],
    ["play", "play the next person who comes (or: invite, challenge NAME)"],
    ["arena", "spawn characters and fight (or, for a contest: bout wizard)"],
    ["village", "meet the NPCs and write your own"],
    ["help", "see every command"],
];

impl Console {
    pub(super) fn hear_hall(&mut self, event: Event) {
        match event {
            Event::Snapshot { waiting } => self.enter_hall(waiting),
            Event::Challenged { by, .. } | Event::Knocked { by } if self.ignores(&by.name) => {
                self.background.push_back(Step::Ask(
                    Request::Decline { name: Some(by.name) }.into(),
                    Box::new(|_, _| Ok(Step::Done)),
                ));
            }
            Event::Challenged { by, terms } => {
                let first = match terms.first {
                    First::Random => "",
                    First::Me => ", they fire first",
                    First::Them => ", you fire first",
                };
                self.put_question(&by.name, format!("{by} challenges you ({terms}{first})."));
            }
            Event::Knocked { by } => {
                self.put_question(&by.name, format!("{by} asks to watch your match."))
            }
            Event::Declined { name } => self.screen.line(format_args!("{name} declined.")),
            Event::Withdrawn { name } if !self.ignores(&name) && self.is_online => {
                self.close_question(Some(&name));
                self.screen.hint(format_args!("{name}'s request is withdrawn."))
            }
            Event::Notice { text } => self.screen.warn(text),
            _ => {}
        }
    }

    fn put_question(&mut self, asker: &PlayerName, question: String) {
        const MAX_QUESTIONS: usize = 4;
        self.meet(asker);
        self.screen.heading(format_args!("{question} Type accept or decline."));
        self.screen.ring();
        self.close_question(Some(asker));
        self.questions.truncate(MAX_QUESTIONS - 1);
        self.questions.insert(0, (asker.clone(), question));
    }

    /// With no name, it is the only question that was open.
    fn close_question(&mut self, asker: Option<&PlayerName>) {
        let is_other = |name: &PlayerName| {
            asker.is_some_and(|asker| fold(asker.as_str()) != fold(name.as_str()))
        };
        self.questions.retain(|(name, _)| is_other(name));
    }

    /// Accepts or declines. A question that the server does not know is closed all the same.
    fn answer_question(
        asker: Option<PlayerName>,
        request: Request,
        then: impl FnOnce(&mut Self) + Send + 'static,
    ) -> Step {
        Step::Ask(
            request.into(),
            Box::new(move |console, answer| {
                if answer.as_ref().err().is_none_or(|refusal| refusal.code == Code::NotFound) {
                    console.close_question(asker.as_ref());
                }
                answer?;
                then(console);
                Ok(Step::Done)
            }),
        )
    }

    fn enter_hall(&mut self, waiting: Option<Waiting>) {
        match (&waiting, &self.place) {
            (None, Place::Hall(None)) => {}
            (None, Place::Hall(Some(_))) => {
                self.screen.line("You are in the hall, and no longer waiting.")
            }
            (None, _) => {
                self.screen.heading("You are in the hall.");
                if !self.screen.style.has_scene {
                    self.screen.table(GREETING.map(|row| row.map(String::from).into()));
                }
            }
            (Some(_), _) => {}
        }
        self.place = Place::Hall(waiting.clone());
        if let Some(waiting) = waiting {
            self.tell_waiting(&waiting);
        }
    }

    fn tell_waiting(&mut self, waiting: &Waiting) {
        match waiting {
            Waiting::Opponent { terms } => {
                self.screen.line(format_args!("Waiting for an opponent ({terms})…"));
                self.screen.advise(
                    "Nobody about? Type bot to play the computer, or invite to get a code.",
                );
            }
            Waiting::Guest { code, terms } => {
                self.screen.heading(format_args!("Invite code: {code}"));
                let (code, terms) = (code.clone(), terms.clone());
                self.with_gateways_soon(move |console| console.explain_invite(&code, &terms));
            }
            Waiting::Answer { name } => {
                self.screen.line(format_args!("You have challenged {name}. Waiting for an answer…"))
            }
            Waiting::Permission { name } => self.screen.line(format_args!(
                "{name}'s match is private. Waiting for both players to accept…"
            )),
            Waiting::Fighters { missing, bots_in_seconds } => {
                let bots = bots_in_seconds
                    .map(|seconds| format!("; bots step in after {}", counted(seconds, "second")))
                    .unwrap_or_default();
                self.screen
                    .line(format_args!("Waiting for {}{bots}…", counted(*missing, "more fighter")));
            }
            _ => self.screen.line("Waiting…"),
        }
    }

    fn explain_invite(&mut self, code: &InviteCode, terms: &Terms) {
        if self.screen.style.has_scene || self.open_invite() != Some(code) {
            return;
        }
        let command = match self.friends_address() {
            Some(address) => format!("runs: portside join {address}"),
            None => "types: join".into(),
        };
        self.screen.line(format_args!("Your friend {command} {code}"));
        self.screen.hint(format_args!("The match is {terms}. To cancel it, type leave."));
        self.show_gateways(Some(code));
    }

    fn open_invite(&self) -> Option<&InviteCode> {
        if let Place::Hall(Some(Waiting::Guest { code, .. })) = &self.place {
            Some(code)
        } else {
            None
        }
    }

    /// Starts something else. A friend may hold the code of an invite that this ends.
    pub(super) fn go(&self, request: Request) -> Step {
        let invite = self.open_invite().cloned();
        Step::ask(request, |console, _| {
            if let Some(code) = invite.filter(|code| console.open_invite() != Some(code)) {
                console.screen.hint(format_args!("Your invite {code} is cancelled."));
            }
            Ok(Step::Done)
        })
    }

    pub(super) fn play_bot(&mut self, rest: &str) -> Outcome {
        let (word, after) = words::first(rest);
        let (level, rules) = match word.parse() {
            Ok(level) => (level, after),
            Err(unknown)
                if nearest(word, ["easy", "normal", "hard", "medium", "expert"]).is_some() =>
            {
                return Err(CommandError::new(unknown));
            }
            Err(_) => (Level::default(), rest),
        };
        Ok(self.go(Request::Bot { level, terms: terms::parse(rules)? }))
    }

    pub(super) fn join(&mut self, code: &str) -> Outcome {
        if code.is_empty() {
            return Err(arguments::missing("an invite code", "join"));
        }
        Ok(self.go(Request::Join { code: code.parse()? }))
    }

    pub(super) fn watch(&mut self, name: &str) -> Outcome {
        Ok(self.go(Request::Watch { name: arguments::player(name, "watch")? }))
    }

    pub(super) fn go_to_arena(&mut self, name: &str) -> Outcome {
        Ok(self.go(Request::Arena { name: arguments::optional_name(name)? }))
    }

    pub(super) fn challenge(&mut self, rest: &str) -> Outcome {
        let (name, rules) = words::first(rest);
        Ok(self.go(Request::Challenge {
            name: arguments::player(name, "challenge")?,
            terms: terms::parse(rules)?,
        }))
    }

    pub(super) fn accept(&mut self, name: &str) -> Outcome {
        let game_before = self.view().map(|view| view.game);
        let name = arguments::optional_player(name)?;
        Ok(Self::answer_question(name.clone(), Request::Accept { name }, move |console| {
            // A challenge that is accepted shows itself, as a new game.
            if console.view().map(|view| view.game) == game_before {
                console
                    .screen
                    .line("Accepted. A private match can be watched once both players accept.");
            }
        }))
    }

    pub(super) fn decline(&mut self, name: &str) -> Outcome {
        let name = arguments::optional_player(name)?;
        let tell = |console: &mut Self| console.screen.line("Declined.");
        Ok(Self::answer_question(name.clone(), Request::Decline { name }, tell))
    }

    pub(super) fn who(&mut self) -> Outcome {
        Ok(Step::ask(Request::Who, |console, reply| {
            let Reply::Hall(hall::Reply::Who(listing)) = reply else {
                return Err(CommandError::odd_reply());
            };
            for presence in &listing.items {
                console.meet(&presence.who.name);
            }
            console.list(format!("{} connected:", listing.total), &listing, |presence| {
                let place = match presence.place {
                    hall::Place::Hall => "in the hall",
                    hall::Place::Playing => "playing",
                    hall::Place::Watching => "watching",
                    hall::Place::Arena => "in an arena",
                    hall::Place::Bout => "in a bout",
                    hall::Place::Village => "in the village",
                    _ => "elsewhere",
                };
                vec![
                    presence.who.to_string(),
                    format!("{place}{}", if presence.here { ", here" } else { "" }),
                ]
            })
        }))
    }

    pub(super) fn games(&mut self) -> Outcome {
        Ok(Step::ask(Request::Games, |console, reply| {
            let Reply::Hall(hall::Reply::Games(listing)) = reply else {
                return Err(CommandError::odd_reply());
            };
            listing
                .items
                .iter()
                .flat_map(|game| &game.players)
                .for_each(|player| console.meet(&player.name));
            let title = if listing.items.is_empty() {
                "No public games are being played."
            } else {
                "To see one of these games, type watch NAME:"
            };
            console.list(title.into(), &listing, |game| {
                vec![
                    format!("{} v {}", game.players[0], game.players[1]),
                    game.rules.to_string(),
                    counted(game.turns, "turn"),
                ]
            })
        }))
    }

    pub(super) fn arenas(&mut self) -> Outcome {
        Ok(Step::ask(Request::Arenas, |console, reply| {
            let Reply::Hall(hall::Reply::Arenas(listing)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.list(
                "To enter one of these, or make another, type arena NAME:".into(),
                &listing,
                |arena| {
                    let name = arena.name.as_ref().map_or("public".into(), ToString::to_string);
                    vec![
                        name,
                        counted(arena.characters, "character"),
                        format!("{} present", arena.present),
                    ]
                },
            )
        }))
    }

    fn list<T>(
        &mut self,
        title: String,
        listing: &Listing<T>,
        row: impl Fn(&T) -> Vec<String>,
    ) -> Outcome {
        self.screen.heading(title);
        self.screen.table(listing.items.iter().map(row));
        if let more @ 1.. = (listing.total as usize).saturating_sub(listing.items.len()) {
            self.screen.line(format_args!("  and {more} more"));
        }
        Ok(Step::Done)
    }
}
