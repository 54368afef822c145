//! Who is about, what they are waiting for, and what is going on.

use portside_protocol::{
    Reply,
    battleships::Terms,
    hall::{self, Listing, Request},
    lobby::{Gathering, Overview, OwnGame, Seek},
};

use crate::{
    CommandError, Console, Outcome, Step, Style,
    figure::Choice,
    screen::{counted, listed},
};

/// The most seeks that are kept for a page to show.
const MAX_SEEKS: usize = 20;

/// The command that asks for a match on these terms.
pub(crate) fn play_line(terms: &Terms) -> String {
    let terms = terms.to_string();
    let words = terms.split(' ').filter(|word| !matches!(*word, "classic" | "clock=60"));
    std::iter::once("play").chain(words).collect::<Vec<_>>().join(" ")
}

fn bout_line(Gathering { seats, bots, .. }: &Gathering) -> String {
    let bots = bots.map(|bots| format!(" bots={bots}")).unwrap_or_default();
    format!("bout wizard seats={seats}{bots}")
}

pub(crate) fn seeker(seek: &Seek, style: Style) -> String {
    if seek.who.bot {
        seek.who.to_string()
    } else {
        format!("{} ({})", seek.who, style.rating(seek.rating))
    }
}

impl Console {
    /// What a player is told on arriving.
    pub(super) fn greet(&mut self) {
        if !self.has_lobby() {
            return;
        }
        // Somebody who is back in a game has that to read.
        if !self.is_playing() {
            self.background.push_back(Step::ask_quietly(Request::Overview, |console, reply| {
                if let Reply::Hall(hall::Reply::Overview(mut overview)) = reply {
                    console.seeks.clone_from(&overview.seeks.items);
                    if console.screen.style.has_scene {
                        (overview.seeks, overview.bouts) = Default::default();
                    }
                    console.show_overview(&overview);
                }
            }));
        }
        self.greet_with_parked_games();
    }

    pub(super) fn refresh_seeks(&mut self) {
        self.background.push_back(Step::ask_quietly(Request::Overview, |console, reply| {
            if let Reply::Hall(hall::Reply::Overview(overview)) = reply {
                console.seeks = overview.seeks.items;
            }
        }));
    }

    pub(super) fn show_seeks(&mut self) -> Outcome {
        self.check_lobby("a list of who is waiting")?;
        Ok(Step::ask(Request::Overview, |console, reply| {
            let Reply::Hall(hall::Reply::Overview(overview)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.show_overview(&overview);
            if overview.seeks.items.is_empty() && overview.bouts.is_empty() {
                console.screen.line("Nobody else is waiting for a game.");
            }
            console.remind_of_wait();
            console.seeks = overview.seeks.items;
            Ok(Step::Done)
        }))
    }

    fn show_overview(&mut self, Overview { online, seeks, bouts }: &Overview) {
        for who in online.items.iter().chain(seeks.items.iter().map(|seek| &seek.who)) {
            self.meet(&who.name);
        }
        self.screen.line(match (online.total as usize).saturating_sub(online.items.len()) {
            _ if online.items.is_empty() => "Nobody else is online.".into(),
            0 => format!("Online: {}.", listed(&online.items)),
            more => format!("Online: {} and {more} more.", listed(&online.items)),
        });
        if seeks.items.is_empty() && bouts.is_empty() {
            return;
        }
        self.screen.heading("Looking for a game:");
        let style = self.screen.style;
        let matches = seeks.items.iter().map(|seek| Choice {
            cells: vec![seeker(seek, style), seek.terms.to_string()],
            label: "Play",
            line: play_line(&seek.terms),
        });
        let bouts = bouts.iter().map(|bout| Choice {
            cells: vec![listed(&bout.fighters), format!("a bout of {}", bout.seats)],
            label: "Join",
            line: bout_line(bout),
        });
        self.screen.choices_with_commands(matches.chain(bouts));
        self.tell_unlisted(seeks);
    }

    pub(super) fn hear_seek(&mut self, seek: Seek) {
        if seek.who.name == self.me || self.ignores(&seek.who.name) {
            return;
        }
        self.meet(&seek.who.name);
        let (who, terms) = (seeker(&seek, self.screen.style), &seek.terms);
        self.screen.line(format_args!("{who} is looking for a game ({terms})."));
        self.screen.advise(format_args!("To play them, type: {}", play_line(terms)));
        self.seeks.retain(|other| other.who != seek.who);
        if self.seeks.len() < MAX_SEEKS {
            self.seeks.push(seek);
        }
    }

    pub(super) fn hear_gathering(&mut self, bout: &Gathering) {
        let is_own = bout.fighters.iter().any(|fighter| fighter.name == self.me);
        if let Some(who) = bout.fighters.last().filter(|who| !is_own && !self.ignores(&who.name)) {
            self.screen.line(format_args!("{who} is looking for a bout of {}.", bout.seats));
            self.screen
                .hint(format_args!("To join, with any type of fighter: {}", bout_line(bout)));
        }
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

    /// Lists the player's `own` games, and then those that anyone may watch.
    pub(super) fn public_games(own: Vec<OwnGame>) -> Outcome {
        Ok(Step::ask(Request::Games, move |console, reply| {
            let Reply::Hall(hall::Reply::Games(mut listing)) = reply else {
                return Err(CommandError::odd_reply());
            };
            // The player's own have a list to themselves, where the server can give one.
            let is_own = |game: &mut hall::OpenGame| {
                console.has_lobby() && game.players.iter().any(|player| player.name == console.me)
            };
            let own_count = listing.items.extract_if(.., is_own).count();
            listing.total = listing.total.saturating_sub(own_count as u32);
            listing
                .items
                .iter()
                .flat_map(|game| &game.players)
                .for_each(|player| console.meet(&player.name));
            let title = match (listing.items.is_empty(), own_count) {
                (true, 0) => "No public games are being played.",
                (true, _) => "No other public games are being played.",
                (false, _) => "To see one of these games, type watch NAME:",
            };
            console.show_own_games(&own);
            console.screen.heading(title);
            console.screen.choices(listing.items.iter().map(|game| Choice {
                cells: vec![
                    format!("{} v {}", game.players[0], game.players[1]),
                    game.rules.to_string(),
                    counted(game.turns, "turn"),
                ],
                label: "Watch",
                line: format!("watch {}", game.players[0].name),
            }));
            console.tell_unlisted(&listing);
            Ok(Step::Done)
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

    pub(super) fn villages(&mut self) -> Outcome {
        self.check_lobby("named villages")?;
        Ok(Step::ask(Request::Villages, |console, reply| {
            let Reply::Hall(hall::Reply::Villages(villages)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.screen.heading("To enter one of these, or make another, type village NAME:");
            console.screen.choices(villages.iter().map(|village| {
                let name = village.name.as_ref().map_or("public".into(), ToString::to_string);
                let maker = village
                    .maker
                    .as_ref()
                    .map(|maker| format!("made by {maker}"))
                    .unwrap_or_default();
                let line = format!("village {name}");
                Choice {
                    cells: vec![
                        name,
                        counted(village.npcs, "NPC"),
                        format!("{} present", village.present),
                        maker,
                    ],
                    label: "Enter",
                    line,
                }
            }));
            Ok(Step::Done)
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
        self.tell_unlisted(listing);
        Ok(Step::Done)
    }

    fn tell_unlisted<T>(&mut self, listing: &Listing<T>) {
        if let more @ 1.. = (listing.total as usize).saturating_sub(listing.items.len()) {
            self.screen.line(format_args!("  and {more} more"));
        }
    }
}
