//! Every feature's commands in one list, and finding the one that a word means.

use portside_rules::text::{did_you_mean, excerpt};

use crate::{
    arena, battleships, bout,
    command::{Choices, Command, bare},
    context::{CommandError, Context, Outcome, Scope, Step},
    fighting, hall, history,
    layout::Layout,
    messages, moderating, passcodes, privacy, review, tournament, village,
};

/// Commands that belong together. With no scopes, they work anywhere.
pub(super) struct Group {
    pub(super) title: &'static str,
    pub(super) scopes: &'static [Scope],
    lists: &'static [&'static [Command]],
}

#[rustfmt::skip]
const OWN: &[Command] = &[
    Command::new("layout [fixed|scroll|auto]", "Whether the boards stay in one place", "layout scroll", choose_layout).completing(|_| Choices::words(Layout::ALL)).yielding(),
    bare!("wait", "For scripts: return when you must act", Step::Wait),
    Command::new("help [COMMAND]", "Explain a command, or rules, or all", "help fire", |_, topic| Ok(Step::Help(topic.into()))).completing(|_| Choices::Commands),
    bare!("quit", "Exit; a running game keeps your seat", Step::Quit),
];

fn choose_layout(cx: &mut Context, word: &str) -> Outcome {
    if !word.is_empty() {
        cx.screen.style.layout = word.parse()?;
    }
    let layout = cx.screen.style.layout;
    cx.screen.line(format_args!("The layout is {layout}: {}.", layout.meaning()));
    if layout != Layout::Scroll && !cx.screen.style.can_hold_still {
        cx.screen.hint("This kind of display always scrolls.");
    }
    Ok(if word.is_empty() { Step::Done } else { Step::SaveLayout(layout) })
}

pub(super) const STARTING: &str = "Starting something";
pub(super) const PRIVACY: &str = "In a village or an arena that you made";

/// Where two commands share a name, the first that fits the place is meant.
#[rustfmt::skip]
pub(super) const GROUPS: &[Group] = &[
    Group { title: "In a game", scopes: &[Scope::Match], lists: &[battleships::COMMANDS] },
    Group { title: "After a game", scopes: &[Scope::Match, Scope::Hall], lists: &[history::OPEN, review::COMMANDS] },
    Group { title: "In an arena", scopes: &[Scope::Arena], lists: &[arena::COMMANDS] },
    Group { title: "In a bout", scopes: &[Scope::Bout], lists: &[bout::COMMANDS] },
    Group { title: "Fighting", scopes: &[Scope::Arena, Scope::Bout], lists: &[fighting::COMMANDS] },
    Group { title: "In the village", scopes: &[Scope::Village], lists: &[village::COMMANDS] },
    Group { title: PRIVACY, scopes: &[Scope::Village, Scope::Arena], lists: &[privacy::COMMANDS] },
    Group { title: STARTING, scopes: &[], lists: &[hall::STARTING, tournament::COMMANDS, hall::ENTERING] },
    Group { title: "Anywhere", scopes: &[], lists: &[messages::COMMANDS, hall::LOOKING, history::COMMANDS, tournament::LOOKING, passcodes::COMMANDS, hall::LEAVING, OWN] },
    Group { title: "For moderators", scopes: &[], lists: &[moderating::COMMANDS] },
];

impl Group {
    pub(super) fn commands(&self) -> impl Iterator<Item = &'static Command> + use<> {
        self.lists.iter().copied().flatten()
    }

    pub(super) fn works_in(&self, scope: Scope) -> bool {
        self.scopes.is_empty() || self.scopes.contains(&scope)
    }
}

pub(super) fn all() -> impl Iterator<Item = (&'static Group, &'static Command)> {
    GROUPS.iter().flat_map(|group| group.commands().map(move |command| (group, command)))
}

fn names_in(scope: Scope) -> impl Iterator<Item = &'static str> {
    all().filter(move |(group, _)| group.works_in(scope)).map(|(_, command)| command.name())
}

/// Whether `word` is the name of a command, wherever that works.
pub fn is_command(word: &str) -> bool {
    all().any(|(_, command)| command.name().eq_ignore_ascii_case(word))
}

pub(super) fn example(name: &str) -> &'static str {
    all().find(|(_, command)| command.name() == name).map_or("help", |(_, command)| command.example)
}

/// The command that a word means here.
pub(super) fn find(word: &str, scope: Scope) -> Result<&'static Command, CommandError> {
    let name = match word.to_lowercase().as_str() {
        "exit" => "quit".into(),
        "?" => "help".into(),
        "prev" => "previous".into(),
        name => name.to_owned(),
    };
    let named = || all().filter(|(_, command)| command.name() == name);
    if let Some((_, command)) = named().find(|(group, _)| group.works_in(scope)) {
        return Ok(command);
    }
    Err(CommandError::new(match named().next().map(|(group, _)| group.scopes) {
        Some([Scope::Match, Scope::Hall]) => format!("{name} works after a game; type leave first"),
        Some([Scope::Match]) => format!("{name} works in a game; start one with play or bot"),
        Some([Scope::Village]) => format!("{name} works in the village; type village to go there"),
        Some([Scope::Village, Scope::Arena]) => format!("{name} works in a village or an arena"),
        Some([Scope::Bout]) => format!("{name} works in a bout; start one with bout wizard"),
        Some(_) => format!("{name} works in an arena; type arena to go there"),
        None => {
            let advice = did_you_mean(word, names_in(scope))
                .or_else(|| did_you_mean(word, all().map(|(_, command)| command.name())));
            format!(
                "unknown command {}; {}",
                excerpt(word),
                advice.as_deref().unwrap_or("to chat, type say TEXT, or type help for a list")
            )
        }
    }))
}
