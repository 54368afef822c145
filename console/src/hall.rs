//! Finding something to do, and answering those who ask.

use portside_protocol::{
    Code, Identity,
    battleships::{First, Terms},
    hall::{Event, Request, Waiting},
    lobby::Visibility,
};
use portside_rules::{
    battleships::Level,
    text::{PlayerName, fold, nearest},
};

use super::{CommandError, Console, Outcome, Place, Step, arguments, terms, words};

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
            Event::Challenged { by, .. } | Event::Offered { by, .. } | Event::Knocked { by }
                if self.ignores(&by.name) =>
            {
                let decline = Request::Decline { name: Some(by.name) };
                self.background.push_back(Step::ask_quietly(decline, |_, _| {}));
            }
            Event::Challenged { by, terms } => self.put_challenge(&by, &terms, ""),
            Event::Offered { by, terms, visibility: Visibility::Rated } => {
                self.put_challenge(&by, &terms, ", rated")
            }
            Event::Offered { by, terms, .. } => self.put_challenge(&by, &terms, ", public"),
            Event::Knocked { by } => {
                self.put_question(&by.name, format!("{by} asks to watch your match."))
            }
            Event::Declined { name } => self.screen.line(format_args!("{name} declined.")),
            Event::Withdrawn { name } if !self.ignores(&name) && self.is_online => {
                self.close_question(Some(&name));
                self.screen.hint(format_args!("{name}'s request is withdrawn."))
            }
            Event::Notice { text } => self.screen.warn(text),
            Event::Awaiting { waiting } => self.hear_wait(waiting),
            Event::GaveUp { waiting } => self.tell_cancelled(&waiting),
            Event::Seeking(seek) => self.hear_seek(seek),
            Event::Gathering(gathering) => self.hear_gathering(&gathering),
            Event::Sought { name } => self.seeks.retain(|seek| seek.who.name != name),
            Event::Parked { name } => self.hear_parking(&name),
            Event::Called(game) => self.hear_call(game),
            Event::Told { from, text, in_game, kept } => {
                self.hear_message(from, text, in_game, kept)
            }
            Event::Tournament(event) => self.hear_tournament(event),
            Event::Ignoring { names } => self.ignored.extend(names),
            _ => {}
        }
    }

    fn put_challenge(&mut self, by: &Identity, terms: &Terms, visibility: &str) {
        let first = match terms.first {
            First::Random => "",
            First::Me => ", they fire first",
            First::Them => ", you fire first",
        };
        self.put_question(&by.name, format!("{by} challenges you ({terms}{first}{visibility})."));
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
        let was_in_hall = matches!(self.place, Place::Hall(_));
        let is_same_wait = !was_in_hall && waiting.is_some() && waiting == self.waiting;
        match (&waiting, &self.place) {
            (None, Place::Hall(None)) => {}
            (None, Place::Hall(Some(_))) => {
                self.screen.line("You are in the hall, and no longer waiting.")
            }
            (None, _) => {
                self.screen.heading("You are in the hall.");
                if !self.screen.style.has_scene && !self.is_in_tournament() {
                    self.screen.table(GREETING.map(|row| row.map(String::from).into()));
                }
            }
            (Some(_), _) if is_same_wait => self.screen.heading("You are in the hall."),
            (Some(_), _) => {}
        }
        (self.place, self.waiting) = (Place::Hall(waiting.clone()), waiting);
        if is_same_wait {
            self.remind_of_wait();
        } else {
            self.tell_new_wait();
        }
        if !was_in_hall && self.screen.style.has_scene {
            self.refresh_seeks();
        }
    }

    pub(super) fn play(&mut self, rest: &str) -> Outcome {
        let (flags, rules) = words::take_flags(rest, &["people", "here"]);
        let (terms, people) = (terms::parse(&rules)?, flags.contains(&"people"));
        let request = match flags.first() {
            None => Request::Play { terms },
            Some(flag) => {
                self.check_lobby(&format!("play {flag}"))?;
                Request::Seek { terms, people, stay: flags.contains(&"here") }
            }
        };
        Ok(self.go_then(request, move |console| console.seeks_people = people))
    }

    pub(super) fn invite(&mut self, rest: &str) -> Outcome {
        self.offer(None, rest)
    }

    /// A challenge or, with no name, an invite.
    fn offer(&mut self, name: Option<PlayerName>, rest: &str) -> Outcome {
        let (flags, rules) = words::take_flags(rest, &["private", "rated", "public"]);
        let terms = terms::parse(&rules)?;
        let (visibility, consequence) = match flags[..] {
            [] | ["private"] => {
                return Ok(self.go(match name {
                    Some(name) => Request::Challenge { name, terms },
                    None => Request::Invite { terms },
                }));
            }
            ["private", other, ..] => {
                return Err(CommandError::new(format_args!("a {other} match cannot be private")));
            }
            ["rated", ..] => (Visibility::Rated, "It will be rated, and anyone may watch."),
            _ => (Visibility::Public, "Anyone may watch it."),
        };
        self.check_lobby("public invites or challenges")?;
        let request = Request::Offer { name, terms, visibility };
        Ok(self.go_then(request, move |console| console.screen.hint(consequence)))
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
        self.offer(Some(arguments::player(name, "challenge")?), rules)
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
}
