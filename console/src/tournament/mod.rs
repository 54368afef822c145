//! Organising a tournament, and being in one.

mod commands;
mod results;
mod standings;

use portside_protocol::{
    Reply,
    hall::{self, InviteCode},
    tournament::{Details, Event, Request, Stage, View},
};
use portside_rules::{text::PlayerName, tournament::Format};

pub(crate) use self::commands::{COMMANDS, LOOKING};
use self::standings::Table;
use crate::{
    context::{CommandError, Context, Step},
    figure::{Block, Panel},
    text::Tone,
};

/// With more players than this, other people's games would drown the player's own.
const MAX_NARRATED: usize = 64;

#[derive(Default)]
pub(crate) struct Tournament {
    /// The one that the player is a member of, even if it is over.
    view: Option<Box<View>>,
    /// What came with that view. Only its options are known at first.
    details: Details,
    /// Whether something has happened that the view does not show.
    is_stale: bool,
    has_awards: bool,
}

impl Tournament {
    fn explain_code(&mut self, cx: &mut Context) {
        let Some(code) = self.view.as_ref().map(|view| view.code.clone()) else { return };
        cx.screen.heading(format_args!("Tournament code: {code}"));
        cx.screen.hint(format_args!(
            "Players type: join {code}. To play in it yourself, type that too."
        ));
        cx.screen.hint("When everybody has entered, type: tournament start");
        cx.with_gateways_soon(move |cx| {
            if cx.directions.friends_address().is_some() {
                cx.show_gateways(Some(&code));
            }
        });
    }

    /// Whether the player is a member of a tournament that is not over.
    pub(crate) fn is_under_way(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.stage != Stage::Over)
    }

    pub(crate) fn view(&self) -> Option<&View> {
        self.view.as_deref()
    }

    /// The code that the organiser is inviting players with.
    pub(crate) fn open_code(&self, me: &PlayerName) -> Option<&InviteCode> {
        self.view()
            .filter(|view| view.stage == Stage::Open && view.organiser == *me)
            .map(|view| &view.code)
    }

    pub(crate) fn panel(&self, me: &PlayerName) -> Option<Panel> {
        self.view()
            .filter(|view| view.stage == Stage::Running)
            .map(|view| Table { view, details: &self.details }.panel(me))
    }

    /// Brings the panel up to date, with one request however many events have come.
    pub(crate) fn take_refresh(&mut self) -> Option<Step> {
        let is_wanted = std::mem::take(&mut self.is_stale) && self.is_under_way();
        is_wanted.then(|| {
            Step::ask_quietly(Request::Details, |own: &mut Self, _, reply| {
                if let Reply::Hall(hall::Reply::Details { view, details }) = reply
                    && own.is_under_way()
                {
                    (own.view, own.details) = (Some(view), *details);
                }
            })
        })
    }

    pub(crate) fn hear(&mut self, cx: &mut Context, event: Event, is_playing: bool) {
        let sentence = event.to_string();
        self.is_stale |= matches!(
            event,
            Event::Started { .. }
                | Event::Game(_)
                | Event::Withdrew { .. }
                | Event::Member(_)
                | Event::Entered { .. }
                | Event::Round { .. }
                | Event::Resting { .. }
        );
        self.has_awards |= matches!(event, Event::Awarded { .. });
        let is_busy =
            is_playing || self.view().is_some_and(|view| view.players.len() > MAX_NARRATED);

        match event {
            Event::Member(view) => self.hear_membership(cx, view, &sentence),
            Event::Over(view) => {
                self.details.rows.clear();
                // The event has neither points nor awards.
                if view.format == Format::Swiss || self.has_awards {
                    cx.background.push_back(standings());
                } else {
                    Table { view: &view, details: &self.details }.show(&mut cx.screen, &cx.me);
                }
                cx.screen.heading(sentence);
                cx.screen.ring();
                self.view = Some(view);
            }
            Event::Left { .. } | Event::Cancelled => {
                cx.screen.heading(sentence);
                self.view = None;
            }
            Event::Started { .. } => {
                cx.screen.heading(sentence);
                if let Some(view) = &mut self.view {
                    view.stage = Stage::Running;
                }
            }
            Event::Said { name, .. } => {
                cx.show_chat(name, Block::Line(Tone::Plain.paint(sentence).bold().into()));
                cx.screen.ring();
            }
            Event::Paired { .. } => {
                cx.screen.heading(sentence);
                cx.screen.ring();
            }
            Event::Delayed { name, seconds } if name == cx.me => {
                cx.screen.warn(format_args!(
                    "Your tournament game is waiting. Finish or resign what you are playing within {seconds} s, or you forfeit it."
                ));
                cx.screen.ring();
            }
            Event::Game(game) if game.players.contains(&Some(cx.me.clone())) => {
                if !game.playing {
                    cx.screen.line(sentence);
                }
            }
            // Other people's games can wait until the player's own is over.
            Event::Game(_) if is_busy => {}
            Event::Score { .. } if is_busy => {}
            Event::Options(options) => {
                // It describes the tournament that was just named, which one that is over is not.
                if self.is_under_way() {
                    cx.screen.line(sentence);
                }
                self.details.options = options;
            }
            Event::Entered { who } => {
                cx.meet(&who.name);
                cx.screen.line(sentence);
            }
            _ => cx.screen.line(sentence),
        }
    }

    fn hear_membership(&mut self, cx: &mut Context, view: Box<View>, sentence: &str) {
        for player in &view.players {
            cx.meet(&player.who.name);
        }
        // How it ended is news only once, and comes as `Over`.
        if view.stage != Stage::Over {
            cx.screen.heading(sentence);
        }
        let is_entered = view.players.iter().any(|player| player.who.name == cx.me);
        match view.stage {
            Stage::Open if is_entered => {
                cx.screen.hint("You have entered. Your games will start by themselves.")
            }
            Stage::Running => cx.screen.hint("Type standings to see it, or watch NAME for a game."),
            _ => {}
        }
        (self.view, self.details, self.has_awards) = (Some(view), Details::default(), false);
    }
}

fn standings() -> Step {
    Step::ask_with(Request::Details, |own: &mut Tournament, cx, reply| {
        let Reply::Hall(hall::Reply::Details { view, details }) = reply else {
            return Err(CommandError::odd_reply());
        };
        Table { view: &view, details: &details }.show(&mut cx.screen, &cx.me);
        if view.stage == Stage::Over {
            cx.background.push_back(link_to_results());
        }
        (own.view, own.details) = (Some(view), *details);
        Ok(Step::Done)
    })
}

fn link_to_results() -> Step {
    // Only its ID is wanted, and none of its pairings.
    Step::ask_quietly(Request::Results { from: u32::MAX }, |_: &mut Tournament, cx, reply| {
        let Reply::Hall(hall::Reply::Results { tournament, .. }) = reply else { return };
        cx.with_gateways_soon(move |cx| {
            if let Some(link) = cx.directions.page_link(None) {
                let (link, id) = (link.trim_end_matches('/'), tournament.id);
                cx.screen.line(format_args!("The results stay at {link}/tournament/{id}"));
            }
        });
    })
}
