//! Organising a tournament, and being in one.

mod standings;

use portside_protocol::{
    Code, Reply, hall,
    tournament::{Event, Request, Stage, View},
};
use portside_rules::{
    text::{did_you_mean, excerpt},
    tournament::Format,
};

pub(crate) use self::standings::{figures, summary};
use crate::{CommandError, Console, Outcome, Place, Step, arguments, terms, words};

pub(crate) const USAGE: [[&str; 2]; 7] = [
    ["new knockout|roundrobin [RULES]", "Get a code; players type join CODE"],
    ["start", "Draw the players, and begin"],
    ["say TEXT", "Speak to everyone in yours"],
    ["remove NAME", "Take somebody out of yours"],
    ["cancel", "End yours with no winner"],
    ["watch CODE", "Follow one without playing"],
    ["leave", "Withdraw, or stop following"],
];

/// The words that may follow `tournament`.
pub(crate) fn verbs() -> impl Iterator<Item = &'static str> {
    USAGE.into_iter().map(|[usage, _]| words::first(usage).0)
}

fn new_tournament(rest: &str) -> Result<Request, CommandError> {
    let lower = rest.to_lowercase().replace("round robin", "roundrobin");
    let (word, rules) = words::first(&lower);
    let format = match word {
        "knockout" | "knock-out" => Format::Knockout,
        "roundrobin" | "round-robin" => Format::RoundRobin,
        _ => return Err(arguments::missing("knockout or roundrobin", "tournament")),
    };
    Ok(Request::New { format, terms: terms::parse(rules)? })
}

impl Console {
    pub(super) fn tournament(&mut self, line: &str) -> Outcome {
        self.check_lobby("tournaments")?;
        let (verb, rest) = words::first(line);
        let bare =
            |request| words::nothing_more(rest, &format!("tournament {verb}")).map(|()| request);
        let request = match verb.to_lowercase().as_str() {
            "" if self.tournament.is_none() => return self.help("tournament"),
            "" | "standings" => return self.standings(),
            "join" => return self.join(rest),
            "new" => {
                return Ok(Step::ask(new_tournament(rest)?, |console, _| {
                    console.explain_code();
                    Ok(Step::Done)
                }));
            }
            "start" => bare(Request::Start)?,
            "cancel" => bare(Request::Cancel)?,
            "leave" | "withdraw" => bare(Request::Leave)?,
            "say" => Request::Say { text: arguments::message(rest, "say")? },
            "remove" => {
                let name = arguments::optional_player(rest)?;
                Request::Remove {
                    name: name.ok_or_else(|| {
                        CommandError::new("say whom, as in: tournament remove bob")
                    })?,
                }
            }
            "watch" => Request::Watch { code: rest.parse()? },
            _ => {
                let advice = did_you_mean(verb, verbs());
                return Err(CommandError::new(format_args!(
                    "a tournament cannot {}; {}",
                    excerpt(verb),
                    advice.as_deref().unwrap_or("type help tournament")
                )));
            }
        };
        Ok(Step::send(request))
    }

    fn explain_code(&mut self) {
        let Some(code) = self.tournament.as_ref().map(|view| view.code.clone()) else { return };
        self.screen.heading(format_args!("Tournament code: {code}"));
        self.screen.advise(format_args!(
            "Players type: join {code}. To play in it yourself, type that too."
        ));
        self.screen.advise("When everybody has entered, type: tournament start");
        self.with_gateways_soon(move |console| {
            if !console.screen.style.has_scene && console.friends_address().is_some() {
                console.show_gateways(Some(&code));
            }
        });
    }

    pub(super) fn standings(&mut self) -> Outcome {
        self.check_lobby("tournaments")?;
        Ok(Step::ask(Request::Standings, |console, reply| {
            let Reply::Hall(hall::Reply::Standings(view)) = reply else {
                return Err(CommandError::odd_reply());
            };
            standings::show(&mut console.screen, &view, &console.me);
            console.tournament = Some(view);
            Ok(Step::Done)
        }))
    }

    /// Whether the player is a member of a tournament that is not over.
    pub fn is_in_tournament(&self) -> bool {
        self.tournament.as_ref().is_some_and(|view| view.stage != Stage::Over)
    }

    /// The code of the tournament that the player is a member of, even if it is over.
    pub fn tournament_code(&self) -> Option<&hall::InviteCode> {
        self.tournament.as_ref().map(|view| &view.code)
    }

    pub(super) fn hear_tournament(&mut self, event: Event) {
        let sentence = event.to_string();
        self.is_tournament_stale = true;
        match event {
            Event::Member(view) => self.hear_membership(view, &sentence),
            Event::Over(view) => {
                if !self.screen.style.has_scene {
                    standings::show(&mut self.screen, &view, &self.me);
                }
                self.screen.heading(sentence);
                self.screen.ring();
                self.tournament = Some(view);
            }
            Event::Left { .. } | Event::Cancelled => {
                self.screen.heading(sentence);
                self.tournament = None;
            }
            Event::Started { .. } => {
                self.screen.heading(sentence);
                if let Some(view) = &mut self.tournament {
                    view.stage = Stage::Running;
                }
            }
            Event::Paired { .. } | Event::Said { .. } => {
                self.screen.heading(sentence);
                self.screen.ring();
            }
            Event::Delayed { name, seconds } if name == self.me => {
                self.screen.warn(format_args!(
                    "Your tournament game is waiting. Finish or resign what you are playing within {seconds} s, or you forfeit it."
                ));
                self.screen.ring();
            }
            Event::Game(game) if game.players.contains(&Some(self.me.clone())) => {
                if game.playing {
                    self.tournament_game = self.view().map(|view| view.game);
                } else {
                    self.screen.line(sentence);
                }
            }
            // Other people's games can wait until the player's own is over.
            Event::Game(_) if self.is_playing() => {}
            Event::Entered { who } => {
                self.meet(&who.name);
                self.screen.line(sentence);
            }
            _ => self.screen.line(sentence),
        }
    }

    fn hear_membership(&mut self, view: Box<View>, sentence: &str) {
        for player in &view.players {
            self.meet(&player.who.name);
        }
        self.screen.heading(sentence);
        let is_entered = view.players.iter().any(|player| player.who.name == self.me);
        match view.stage {
            Stage::Open if is_entered => {
                self.screen.hint("You have entered. Your games will start by themselves.")
            }
            Stage::Running => {
                self.screen.advise("Type standings to see it, or watch NAME for a game.")
            }
            _ => {}
        }
        (self.tournament, self.is_tournament_stale) = (Some(view), false);
    }

    /// Keeps the standings that a page shows up to date, with one request for any number of changes.
    pub(super) fn refresh_standings(&mut self) -> Option<Step> {
        let is_on_show = self.screen.style.has_scene && matches!(self.place, Place::Hall(_));
        if !(is_on_show && self.is_in_tournament() && std::mem::take(&mut self.is_tournament_stale))
        {
            return None;
        }
        Some(Step::Ask(
            Request::Standings.into(),
            Box::new(|console, answer| {
                match answer {
                    Ok(Reply::Hall(hall::Reply::Standings(view))) => {
                        console.tournament = Some(view)
                    }
                    Err(refusal) if refusal.code == Code::NotFound => console.tournament = None,
                    _ => {}
                }
                Ok(Step::Done)
            }),
        ))
    }
}
