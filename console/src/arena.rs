//! In an arena.

use portside_protocol::{
    Reply,
    combat::{self, ArenaEvent, ArenaView, Fighter, Request},
};
use portside_rules::{
    combat::{Action, Deed, Kind, Line, Order, Profile, Strength},
    text::Name,
};

use super::{
    CommandError, Console, Outcome, Place, Step, arguments, fighters, screen::counted, words,
};
use crate::{
    notation::whole_number,
    text::{self, Span, Tone},
};

pub(super) struct Arena {
    /// Kept up to date, but for its recent lines.
    pub(super) view: ArenaView,
    pub(super) active: Option<Name>,
}

impl Arena {
    pub(super) fn prompt(&self) -> String {
        self.active.as_ref().map_or("arena".into(), |name| format!("arena, {name}"))
    }
}

/// What a line did to the health of its target, or else of its actor.
fn effect_of(line: &Line<Name>, view: &ArenaView, before: u8, after: u8) -> Option<Span> {
    let (tone, effect) = match &line.deed {
        Deed::Attacks(_) if before == 0 => (Tone::Faint, "dead already".into()),
        Deed::Attacks(target) if after == 0 => (Tone::Bad, format!("-{before}, and {target} dies")),
        Deed::Attacks(target) if after < before => {
            (Tone::Warning, format!("-{}, leaving {target} {after}", before - after))
        }
        Deed::Attacks(target) => {
            let is_alien = view
                .fighters
                .iter()
                .any(|each| each.profile.name == *target && each.profile.kind == Kind::Alien);
            if is_alien && after == 100 {
                (Tone::Good, format!("{target} heals to 100"))
            } else {
                (Tone::Faint, "no damage".into())
            }
        }
        Deed::UsesPotion => {
            (Tone::Good, format!("+{}, back to {after}", after.saturating_sub(before)))
        }
        _ => return None,
    };
    Some(tone.paint(format_args!("  ({effect})")))
}

impl Console {
    fn arena(&self) -> Option<&Arena> {
        if let Place::Arena(arena) = &self.place { Some(arena) } else { None }
    }

    pub(crate) fn owns(&self, fighter: &Fighter) -> bool {
        fighter.owner.as_ref() == Some(&self.me)
    }

    pub(super) fn hear_arena(&mut self, event: ArenaEvent) {
        let is_hidden = match (&event, self.arena()) {
            (ArenaEvent::Acted(line), Some(arena)) => self.hides(line, &arena.view),
            (ArenaEvent::Spawned { owner, .. }, _) => self.ignores(owner),
            _ => false,
        };
        match (event, &mut self.place) {
            (ArenaEvent::Snapshot(view), _) => self.enter_arena(*view),
            (ArenaEvent::Acted(line), Place::Arena(arena)) => {
                let subject =
                    if let Deed::Attacks(target) = &line.deed { target } else { &line.actor };
                let health = |view: &ArenaView| {
                    view.fighters
                        .iter()
                        .find(|each| each.profile.name == *subject)
                        .map(|each| each.health)
                };
                let before = health(&arena.view);
                arena.view.follow(&line);
                if is_hidden {
                    return;
                }
                // A pipe gets the transcript alone, as the simulation prints it.
                let effect =
                    before.zip(health(&arena.view)).filter(|_| self.screen.style.is_interactive);
                let effect =
                    effect.and_then(|(before, after)| effect_of(&line, &arena.view, before, after));
                self.screen.push(
                    effect.into_iter().fold(text::Line::from(line.to_string()), text::Line::then),
                );
            }
            (ArenaEvent::Spawned { owner, profile }, Place::Arena(arena)) => {
                if !is_hidden {
                    self.screen.hint(format_args!(
                        "{owner} spawned {} ({}, strength {}).",
                        profile.name, profile.kind, profile.strength
                    ));
                }
                if owner == self.me {
                    arena.active = Some(profile.name.clone());
                }
                arena.view.fighters.push(Fighter {
                    profile,
                    health: 100,
                    weapons: 0,
                    potions: 0,
                    owner: Some(owner),
                });
            }
            (ArenaEvent::Cleared { clearings }, Place::Arena(arena)) => {
                (arena.view.clearings, arena.view.length, arena.view.fighters, arena.active) =
                    (clearings, 0, Vec::new(), None);
                self.screen.warn("The arena has been cleared.");
            }
            _ => {}
        }
    }

    /// A character's name is its owner's words, so a line that holds an ignored player's is hidden.
    fn hides(&self, line: &Line<Name>, view: &ArenaView) -> bool {
        let owner = |name: &Name| {
            view.fighters.iter().find(|each| each.profile.name == *name)?.owner.as_ref()
        };
        let target = if let Deed::Attacks(target) = &line.deed { owner(target) } else { None };
        let actor = owner(&line.actor);
        actor != Some(&self.me) && actor.into_iter().chain(target).any(|owner| self.ignores(owner))
    }

    fn enter_arena(&mut self, view: ArenaView) {
        let before = self.arena().filter(|arena| {
            (&arena.view.name, arena.view.clearings) == (&view.name, view.clearings)
        });
        let (seen, active) = before.map(|arena| (arena.view.length, arena.active.clone())).unzip();
        let unseen = view.length.saturating_sub(seen.unwrap_or(0)) as usize;
        let title = view
            .name
            .as_ref()
            .map_or("the public arena".into(), |name| format!("the arena {name}"));
        self.screen.heading(format_args!(
            "You are in {title}, with {}.",
            counted(view.fighters.len(), "character")
        ));
        if seen.is_none() {
            self.screen.advise(
                "Try: spawn wizard Merlin 20, then speak, attack NAME, status, help or leave.",
            );
        }
        if unseen > 0 {
            self.screen.hint(match unseen.min(view.recent.len()) {
                shown if shown == view.length as usize => "So far:".into(),
                shown => format!("The last {shown} of {} lines:", view.length),
            });
            for line in view.recent.iter().skip(view.recent.len().saturating_sub(unseen)) {
                if !self.hides(line, &view) {
                    self.screen.line(line);
                }
            }
        }
        let newest = || {
            view.fighters
                .iter()
                .rfind(|fighter| self.owns(fighter))
                .map(|fighter| fighter.profile.name.clone())
        };
        self.place =
            Place::Arena(Box::new(Arena { active: active.flatten().or_else(newest), view }));
    }

    pub(super) fn spawn(&mut self, rest: &str) -> Outcome {
        let (kind, rest) = words::first(rest);
        if kind.is_empty() {
            return Err(arguments::missing("a type and a name", "spawn"));
        }
        let (name, strength) = match words::last(rest) {
            (name, number)
                if number.contains(char::is_numeric)
                    && number.chars().all(|c| c.is_numeric() || "+-.,".contains(c)) =>
            {
                let strength = whole_number(number, Strength::MAX, true)
                    .map_err(|error| CommandError::new(format_args!("the strength {error}")))?;
                (name, Strength::try_from(strength)?)
            }
            _ => (rest, Strength::default()),
        };
        Ok(Step::send(Request::Spawn {
            characters: vec![Profile {
                kind: kind.parse()?,
                name: arguments::name(name, "spawn")?,
                strength,
            }],
        }))
    }

    pub(super) fn switch_character(&mut self, name: &str) -> Outcome {
        arguments::name(name, "as")?;
        let fighter = self.fighter(name)?;
        let name = fighter.profile.name.clone();
        if !self.owns(fighter) {
            return Err(CommandError::new(format_args!(
                "{name} is not yours; you command only your own characters"
            )));
        }
        self.screen.line(format_args!("You now command {name}."));
        if let Place::Arena(arena) = &mut self.place {
            arena.active = Some(name);
        }
        Ok(Step::Done)
    }

    pub(super) fn display_health(&mut self, name: &str) -> Outcome {
        let actor =
            if name.is_empty() { self.actor()? } else { self.fighter(name)?.profile.name.clone() };
        Ok(fighters::order(Order { actor, action: Action::DisplayHealth }))
    }

    pub(super) fn arena_status(&mut self) -> Outcome {
        Ok(Step::ask(Request::Status, |console, reply| {
            let Reply::Combat(combat::Reply::Status(view)) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.screen.heading(format_args!(
                "{} in this arena",
                counted(view.fighters.len(), "character")
            ));
            fighters::show(&mut console.screen, &view.fighters, |fighter| {
                fighter.owner.as_ref().map(|owner| format!("owned by {owner}"))
            });
            Ok(Step::Done)
        }))
    }
}
