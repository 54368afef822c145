//! In the village: what happens there, and the direct commands.

mod editing;
mod form;
mod map;
mod menu;

use std::collections::BTreeMap;

use portside_protocol::{
    Reply, hall,
    village::{self, Details, Entry, Event, Finding, MAX_PAGE, Request},
};
use portside_rules::{
    text::{Name, PlayerName, excerpt},
    village::{DialogueOrder, Field, Heading, NpcId},
};

use self::menu::Menu;
pub(crate) use self::{editing::EDIT_USAGE, form::Form};
use super::{CommandError, Console, Outcome, Place, Step, arguments, screen::counted, words};

/// The most names that a hosted console keeps for Tab, in the server's memory.
const MAX_HOSTED_NAMES: usize = 300;

#[derive(Default)]
pub(super) struct Village {
    /// Absent for the public one.
    pub(crate) name: Option<Name>,
    /// Whether a file is being applied, whose own report says what changed.
    pub(crate) is_updating: bool,
    pub(crate) menu: Menu,
    pub(crate) form: Option<Form>,
    /// For Tab to complete.
    names: BTreeMap<NpcId, Name>,
    max_names: usize,
    /// Who made the NPCs that have been overheard, as far as is known.
    makers: BTreeMap<NpcId, Maker>,
}

enum Maker {
    Asked,
    Known(Option<PlayerName>),
}

impl Village {
    pub(super) fn prompt(&self) -> String {
        match (&self.form, &self.menu.chosen) {
            (Some(_), _) => "answer".into(),
            (None, Some(npc)) => format!("village, {}", npc.name),
            (None, None) => {
                self.name.as_ref().map_or("village".into(), |name| format!("village {name}"))
            }
        }
    }

    pub(super) fn is_shown_by(&self, snapshot: &Event) -> bool {
        self.name.as_ref()
            == if let Event::NamedSnapshot { name, .. } = snapshot { Some(name) } else { None }
    }

    pub(super) fn known_names(&self) -> impl Iterator<Item = &Name> {
        self.names.values()
    }

    fn learn(&mut self, entries: &[Entry]) {
        self.names.extend(entries.iter().map(|entry| (entry.id, entry.name.clone())));
        while self.names.len() > self.max_names {
            self.names.pop_first();
        }
    }
}

impl Console {
    pub(crate) fn village(&mut self) -> Result<&mut Village, CommandError> {
        if let Place::Village(village) = &mut self.place {
            Ok(village)
        } else {
            Err(CommandError::new("you are no longer in the village"))
        }
    }

    pub(super) fn hear_village(&mut self, event: Event) {
        let is_muffled = matches!(&event, Event::Spoke { to: name, .. } | Event::Walked { by: name, .. } | Event::Created { by: name, .. } | Event::Edited { by: name, .. } | Event::Removed { by: Some(name), .. } if self.ignores(name));
        match (event, &mut self.place) {
            (Event::Snapshot(page), _) => {
                self.screen.heading("You are in the village.");
                self.enter_village(None, page);
            }
            (Event::NamedSnapshot { name, maker, page }, _) => {
                self.screen
                    .heading(format_args!("You are in the village {name}, which {maker} made."));
                self.enter_village(Some(name), page);
            }
            (Event::Created { by, npcs }, Place::Village(village)) => {
                village.learn(&npcs);
                if let (Some((first, others)), false) =
                    (npcs.split_first(), by == self.me || is_muffled)
                {
                    let others = if others.is_empty() {
                        String::new()
                    } else {
                        format!(" and {}", counted(others.len(), "other"))
                    };
                    self.screen.hint(format_args!("{by} created {}{others}.", first.name));
                }
            }
            (Event::Spoke { npc, to, line }, Place::Village(village)) if to == self.me => {
                self.screen.line(format_args!("{} says: {line}", npc.name));
                village.menu.heard = Some((npc.id, line));
            }
            (Event::Spoke { npc, to, line }, _) if !is_muffled => {
                self.overhear(npc.id, format!("(to {to}) {} says: {line}", npc.name))
            }
            (Event::Walked { npc, by, heading, to }, _) if by == self.me => {
                self.screen.line(format_args!("{} walks {heading} to {to}.", npc.name))
            }
            (Event::Walked { npc, by, heading, to }, _) if !is_muffled => {
                self.overhear(npc.id, format!("(with {by}) {} walks {heading} to {to}.", npc.name))
            }
            (Event::Edited { npc, by }, Place::Village(village))
                if is_muffled || village.is_updating && by == self.me =>
            {
                village.learn(&[npc])
            }
            (Event::Edited { npc, by }, Place::Village(village)) => {
                village.learn(std::slice::from_ref(&npc));
                self.screen.line(if by == self.me {
                    format!("Updated {}.", npc.name)
                } else {
                    format!("{by} edited {}.", npc.name)
                });
            }
            (Event::Removed { npc, .. }, Place::Village(village)) if is_muffled => {
                _ = village.names.remove(&npc.id)
            }
            (Event::Removed { npc, by }, Place::Village(village)) => {
                village.names.remove(&npc.id);
                self.screen.line(match by {
                    Some(by) if by == self.me => format!("Removed {}.", npc.name),
                    Some(by) => format!("{by} removed {}.", npc.name),
                    None => format!("The operator removed {}.", npc.name),
                });
            }
            _ => {}
        }
    }

    /// Shows what an NPC does for somebody else, unless its maker is ignored. No event names
    /// the maker, so a player who ignores anybody asks.
    fn overhear(&mut self, id: NpcId, line: String) {
        let ignores_nobody = self.ignored.is_empty() && self.memory.ignored.is_empty();
        let Place::Village(village) = &mut self.place else { return };
        match village.makers.get(&id) {
            _ if ignores_nobody => self.screen.hint(line),
            Some(Maker::Asked) => {}
            Some(Maker::Known(maker)) => {
                if !maker.clone().is_some_and(|maker| self.ignores(&maker)) {
                    self.screen.hint(line);
                }
            }
            None if village.makers.len() >= village.max_names => village.makers.clear(),
            None => {
                village.makers.insert(id, Maker::Asked);
                self.background.push_back(Step::ask_quietly(
                    Request::Info { id },
                    move |console, reply| {
                        if let (
                            Reply::Village(village::Reply::Npc(details)),
                            Place::Village(village),
                        ) = (reply, &mut console.place)
                        {
                            village.makers.insert(id, Maker::Known(details.maker));
                            console.overhear(id, line);
                        }
                    },
                ));
            }
        }
    }

    fn enter_village(&mut self, name: Option<Name>, page: village::Page) {
        let import = if self.is_hosted { "" } else { "import FILE, " };
        self.screen.advise(format_args!(
            "Type a number, or: talk NAME, map, create, {import}help, leave."
        ));
        let max_names = if self.is_hosted { MAX_HOSTED_NAMES } else { usize::MAX };
        let residents = page.residents as usize;
        if self.screen.style.is_interactive && residents > page.entries.len() {
            let oldest_kept = residents.saturating_sub(max_names) as u32;
            self.background.push_back(learn_names(oldest_kept));
        }
        self.place = Place::Village(Box::new(Village { name, max_names, ..Village::default() }));
        self.show_menu(page);
    }

    pub(super) fn go_to_village(&mut self, name: &str) -> Outcome {
        let Some(name) = arguments::optional_name(name)? else {
            return Ok(self.go(hall::Request::Village));
        };
        self.check_lobby("named villages")?;
        Ok(self.go(hall::Request::NamedVillage { name }))
    }

    /// For a command that harms nothing, so that some words of a name will do.
    fn look_up(&self, words: &str, command: &str) -> Result<Request, CommandError> {
        let name = arguments::name(words, command)?;
        Ok(if self.has_lobby() { Request::Match { words: name } } else { Request::Find { name } })
    }

    pub(super) fn search(&mut self, text: &str) -> Outcome {
        self.check_lobby("search")?;
        if text.is_empty() {
            return Err(arguments::missing("something to look for", "search"));
        }
        let text = arguments::message(words::unquoted(text), "search")?;
        let sought = excerpt(text.as_str());
        Ok(Step::ask(Request::Search { text }, move |console, reply| {
            let Reply::Village(village::Reply::Found { total, items }) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.screen.heading(format_args!("Found {sought} in {}.", counted(total, "NPC")));
            for Finding { npc, field, text } in &items {
                console.screen.line(match field {
                    Field::Name => format!("  {}", npc.name),
                    _ => format!("  {} ({field}): {text}", npc.name),
                });
            }
            if let more @ 1.. = (total as usize).saturating_sub(items.len()) {
                console.screen.line(format_args!("  and {more} more"));
            }
            Ok(Step::Done)
        }))
    }

    pub(super) fn talk(&mut self, name: &str) -> Outcome {
        let name = name.strip_prefix("to ").unwrap_or(name);
        Ok(with_npc(self.look_up(name, "talk")?, |_, npc| {
            Ok(Step::send(Request::Talk { id: npc.id }))
        }))
    }

    pub(super) fn info(&mut self, name: &str) -> Outcome {
        Ok(with_npc(self.look_up(name, "info")?, |console, npc| {
            console.show_npc(&npc);
            Ok(Step::Done)
        }))
    }

    pub(super) fn walk(&mut self, rest: &str) -> Outcome {
        let (name, word) = words::last(rest);
        if name.is_empty() {
            return Err(arguments::missing("a name and a direction", "walk"));
        }
        let heading =
            Heading::ALL.into_iter().find(|heading| heading.to_string().eq_ignore_ascii_case(word));
        let heading = heading.ok_or_else(|| {
            CommandError::new(format_args!(
                "{} is not a direction; use up, down, left or right",
                excerpt(word)
            ))
        })?;
        Ok(with_npc(self.look_up(name, "walk")?, move |_, npc| {
            Ok(Step::send(Request::Walk { id: npc.id, heading }))
        }))
    }

    pub(super) fn remove(&mut self, name: &str) -> Outcome {
        Ok(with_npc(Request::Find { name: arguments::name(name, "remove")? }, |_, npc| {
            Ok(Step::send(Request::Remove { id: npc.id }))
        }))
    }

    fn show_npc(&mut self, Details { npc, total_created, .. }: &Details) {
        let screen = &mut self.screen;
        screen.line(format_args!("Name: {}", npc.name));
        screen.line(format_args!("Race: {}", npc.race));
        screen.line(format_args!("Location: {}", npc.position));
        screen.line(format_args!("Sequential: {}", npc.order == DialogueOrder::Sequential));
        screen.line(format_args!("Total Number of NPCs: {total_created}"));
        screen.line("Dialogue:");
        for line in npc.dialogue.lines().iter() {
            screen.line(format_args!("  {line}"));
        }
    }
}

/// Sends a request that is answered with one NPC.
fn with_npc(
    request: Request,
    then: impl FnOnce(&mut Console, Details) -> Outcome + Send + 'static,
) -> Step {
    Step::ask(request, |console, reply| {
        let Reply::Village(village::Reply::Npc(details)) = reply else {
            return Err(CommandError::odd_reply());
        };
        then(console, *details)
    })
}

/// Fetches a page of names for Tab, and leaves the next page for the background, so that a large
/// village holds up no command.
fn learn_names(from: u32) -> Step {
    let request = Request::List { from, count: MAX_PAGE };
    Step::Ask(
        request.into(),
        Box::new(move |console, answer| {
            if let (Ok(Reply::Village(village::Reply::Page(page))), Ok(village)) =
                (answer, console.village())
            {
                village.learn(&page.entries);
                let next = from.saturating_add(MAX_PAGE.into());
                console.background.extend(
                    (next < page.residents && !page.entries.is_empty()).then(|| learn_names(next)),
                );
            }
            Ok(Step::Done)
        }),
    )
}
