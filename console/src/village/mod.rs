//! In a village: its commands, and what its events say.

mod changes;
mod editing;
mod form;
mod interview;
mod map;
mod menu;
mod names;
mod npcs;

use std::any::Any;

use portside_protocol::village::{Event, Page};
use portside_rules::{
    text::{Name, PlayerName},
    village::Heading,
};

pub(crate) use self::{form::Form, menu::Menu};
use self::{interview::Interview, names::Names};
use crate::{
    command::{Choices, Command, bare, texts},
    context::{Context, FileTask, Outcome, Step},
    input::words,
    screen::counted,
};

#[rustfmt::skip]
pub(crate) const COMMANDS: &[Command] = &[
    Command::new("menu [PAGE]", "List the NPCs; then type a number", "menu 2", |_, page| menu::menu(page)),
    bare!("next", "The menu's next page", Step::with(|menu: &mut Menu, _| menu.turn_page(1))),
    bare!("previous", "The menu's previous page", Step::with(|menu: &mut Menu, _| menu.turn_page(-1))),
    Command::new("talk NAME", "Hear an NPC's next line", "talk Old Tobin", |_, name| npcs::talk(name)).naming_here(),
    Command::new("info NAME", "Show all about an NPC", "info Mira", |_, name| npcs::info(name)).naming_here(),
    Command::new("walk NAME up|down|left|right", "Move an NPC one step", "walk Mira up", |_, rest| npcs::walk(rest)).completing(|_| Choices::NamesHere(texts(Heading::ALL))),
    bare!("create", "Make an NPC, question by question", interview::create()),
    Command::new("edit NAME [PART TEXT]", "Change an NPC, or one part of it", "edit Pip line 2 Hello.", |_, rest| editing::edit(rest)).naming_here().explaining(|screen| screen.usage(&editing::EDIT_USAGE)),
    Command::new("move NAME X Y", "Put one of yours somewhere else", "move Pip 12 8", |_, rest| editing::move_npc(rest)).naming_here(),
    Command::new("remove NAME", "Remove an NPC that you made", "remove Pip", |_, name| npcs::remove(name)).naming_here(),
    bare!("undo", "Bring back the one you last removed", editing::undo()),
    Command::new("search TEXT", "Find it in names, races, makers and lines", "search harbour", |_, text| npcs::search(text)),
    Command::new("map [NAME [STEPS]]", "See who stands where, or near one NPC", "map Mira", |_, rest| map::map(rest)).naming_here(),
    Command::new("changes [NPC] [before=N]", "Who changed what, and when", "changes Mira", |_, rest| changes::list(rest)).naming_here(),
    Command::new("revert N [force]", "Take one of those changes back", "revert 12", |_, rest| changes::revert(rest)).explaining(|screen| screen.line("  force takes it back even if that undoes a later change too.")),
    Command::new("import FILE", "Create the NPCs in a .csv or .json file", "import npcs.csv", |_, path| Ok(Step::File(FileTask::ImportNpcs, words::path(path, "import npcs.csv")?))).with_files(),
    Command::new("update FILE [force]", "Apply a file's changes, and add new NPCs", "update npcs.csv", |_, rest| update(rest)).with_files().explaining(|screen| screen.line("  It keeps what others have changed since the export. force settles a conflict for the file.")),
    Command::new("export FILE", "Save every NPC as .csv or .json", "export npcs.csv", |_, path| Ok(Step::File(FileTask::ExportNpcs, words::path(path, "export npcs.csv")?))).with_files(),
];

fn update(rest: &str) -> Outcome {
    let (path, force) = words::path_and_force(rest, "update npcs.csv")?;
    Ok(Step::File(FileTask::UpdateNpcs { force }, path))
}

pub(crate) struct Village {
    /// Absent for the public one.
    name: Option<Name>,
    /// Whether a file is being applied, whose own report says what changed.
    is_updating: bool,
    menu: Menu,
    interview: Interview,
    names: Names,
}

impl Village {
    /// A named village comes with its maker.
    pub(crate) fn enter(cx: &mut Context, named: Option<(Name, PlayerName)>, page: Page) -> Self {
        cx.screen.heading(match &named {
            Some((name, maker)) => format!("You are in the village {name}, which {maker} made."),
            None => "You are in the village.".into(),
        });
        let import = if cx.is_hosted { "" } else { "import FILE, " };
        cx.screen
            .hint(format_args!("Type a number, or: talk NAME, map, create, {import}help, leave."));
        Self {
            name: named.map(|(name, _)| name),
            is_updating: false,
            names: Names::new(cx, &page),
            menu: Menu::show(cx, page),
            interview: Interview::default(),
        }
    }

    pub(crate) fn parts(&mut self) -> [&mut dyn Any; 3] {
        [&mut self.menu, &mut self.interview, &mut self.names]
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    pub(crate) fn form(&self) -> Option<&Form> {
        self.interview.form()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        texts(self.names.all())
    }

    pub(crate) fn set_updating(&mut self, is_updating: bool) {
        self.is_updating = is_updating;
    }

    pub(crate) fn prompt(&self) -> String {
        match (self.form(), self.menu.chosen()) {
            (Some(_), _) => "answer".into(),
            (None, Some(npc)) => format!("village, {}", npc.name),
            (None, None) => self.name().map_or("village".into(), |name| format!("village {name}")),
        }
    }

    pub(crate) fn is_shown_by(&self, snapshot: &Event) -> bool {
        self.name()
            == if let Event::NamedSnapshot { name, .. } = snapshot { Some(name) } else { None }
    }

    /// While a form is open, every line is an answer.
    pub(crate) fn read_answer(&mut self, cx: &mut Context, line: &str) -> Option<Outcome> {
        self.form().is_some().then(|| self.interview.answer(cx, line))
    }

    /// A number from the menu.
    pub(crate) fn read_shorthand(&self, line: &str) -> Option<Outcome> {
        let number = line.trim_end_matches('.');
        number
            .parse::<f64>()
            .is_ok_and(f64::is_finite)
            .then(|| self.menu.choose(number, interview::create))
    }

    pub(crate) fn hear(&mut self, cx: &mut Context, event: Event) {
        match event {
            Event::Created { by, npcs } => {
                let verb = if npcs.iter().all(|npc| self.names.is_old(npc.id)) {
                    "brought back"
                } else {
                    "created"
                };
                self.names.learn(&npcs);
                if let Some((first, others)) = npcs.split_first()
                    && by != cx.me
                    && !cx.ignores(&by)
                {
                    let others = if others.is_empty() {
                        String::new()
                    } else {
                        format!(" and {}", counted(others.len(), "other"))
                    };
                    cx.screen.hint(format_args!("{by} {verb} {}{others}.", first.name));
                }
            }
            Event::Spoke { npc, to, line } if to == cx.me => {
                cx.screen.line(format_args!("{} says: {line}", npc.name));
            }
            Event::Spoke { npc, to, line } if !cx.ignores(&to) => {
                self.names.overhear(cx, npc.id, format!("(to {to}) {} says: {line}", npc.name))
            }
            Event::Walked { npc, by, heading, to } if by == cx.me => {
                cx.screen.line(format_args!("{} walks {heading} to {to}.", npc.name))
            }
            Event::Walked { npc, by, heading, to } if !cx.ignores(&by) => self.names.overhear(
                cx,
                npc.id,
                format!("(with {by}) {} walks {heading} to {to}.", npc.name),
            ),
            Event::Edited { npc, by } => {
                self.names.learn(std::slice::from_ref(&npc));
                if by != cx.me && !cx.ignores(&by) {
                    cx.screen.line(format_args!("{by} edited {}.", npc.name));
                } else if by == cx.me && !self.is_updating {
                    cx.screen.line(format_args!("Updated {}.", npc.name));
                }
            }
            Event::Removed { npc, by } => {
                self.names.forget(npc.id);
                match by {
                    Some(by) if by == cx.me => {
                        cx.screen.line(format_args!("Removed {}.", npc.name))
                    }
                    Some(by) if cx.ignores(&by) => {}
                    Some(by) => cx.screen.line(format_args!("{by} removed {}.", npc.name)),
                    None => cx.screen.line(format_args!("The operator removed {}.", npc.name)),
                }
            }
            _ => {}
        }
    }
}
