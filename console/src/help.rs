//! `help`, and what Tab offers.

use portside_rules::combat::Kind;

use crate::{
    bout,
    command::{Choices, Command, texts},
    command_table::{self, GROUPS, Group, PRIVACY, STARTING},
    context::{CommandError, Context, Outcome, Scope, Step},
    hall::Hall,
    input::terms,
    place::Place,
};

pub(crate) fn is_offered(cx: &Context, command: &Command) -> bool {
    !(cx.is_hosted && command.needs_files)
}

fn is_listed(cx: &Context, command: &Command) -> bool {
    is_offered(cx, command) && (cx.is_moderator || !command.is_for_moderators)
}

pub(crate) fn help(cx: &mut Context, topic: &str, is_playing: bool) -> Outcome {
    match topic.to_lowercase().as_str() {
        "" => overview(cx, is_playing),
        "all" => explain(cx, GROUPS),
        "rules" => terms::explain(&mut cx.screen),
        name if name.parse::<Kind>().is_ok() => {
            cx.screen.heading("In a bout:");
            bout::explain_kind(&mut cx.screen, name.parse()?);
        }
        name => {
            let elsewhere = |error| {
                command_table::all()
                    .map(|(_, command)| command)
                    .find(|command| command.name() == name)
                    .ok_or(error)
            };
            let command = command_table::find(name, cx.scope).or_else(elsewhere)?;
            if !is_offered(cx, command) {
                return Err(CommandError::no_files());
            }
            command.show_help(&mut cx.screen);
        }
    }
    Ok(Step::Done)
}

/// What matters here is explained and the rest only named, to fit one screen.
fn overview(cx: &mut Context, is_playing: bool) {
    let scope = cx.scope;
    let is_central = |group: &&Group| match scope {
        Scope::Hall => group.title == STARTING,
        Scope::Match if is_playing && cx.screen.style.wants_panel() => group.scopes == [scope],
        _ => group.scopes.contains(&scope) && group.title != PRIVACY,
    };
    let (central, others): (Vec<_>, Vec<_>) =
        GROUPS.iter().filter(|group| group.works_in(scope)).partition(is_central);
    explain(cx, central);
    let others =
        others.into_iter().flat_map(Group::commands).filter(|command| is_listed(cx, command));
    let names: Vec<_> = others.map(Command::name).collect();
    cx.screen.heading("Also");
    for names in textwrap::wrap(&names.join(" "), 78) {
        cx.screen.line(format_args!("  {names}"));
    }
    cx.screen.hint("More: help COMMAND, help rules, help all");
}

fn explain<'a>(cx: &mut Context, groups: impl IntoIterator<Item = &'a Group>) {
    for group in groups {
        let offered = group.commands().filter(|command| is_listed(cx, command));
        let rows: Vec<_> = offered
            .map(|command| vec![format!("{:28}", command.usage), command.about.into()])
            .collect();
        if !rows.is_empty() {
            cx.screen.heading(group.title);
            cx.screen.table(rows);
        }
    }
}

fn command_names(cx: &Context) -> impl Iterator<Item = &'static str> {
    let works =
        |(group, command): &(&Group, &Command)| group.works_in(cx.scope) && is_listed(cx, command);
    command_table::all().filter(works).map(|(_, command)| command.name())
}

/// What could follow `line`: where the last argument starts, and each way to write it.
pub(crate) fn complete(
    cx: &Context,
    place: &Place,
    hall: &Hall,
    line: &str,
) -> (usize, Vec<String>) {
    let last_word = line.rfind(' ').map_or(0, |space| space + 1);
    if place.has_form_open() {
        return (last_word, Vec::new());
    }
    let Some((word, rest)) = line.trim_start().split_once(' ') else {
        let mut names = starting_with(&line[last_word..], texts(command_names(cx)));
        // Prefers the singular, so that `arenas` and `villages` put no menu in the way.
        if let [one, other] = &names[..]
            && other.strip_suffix('s') == Some(one)
        {
            names.pop();
        }
        return (last_word, names);
    };
    let arguments = line.len() - rest.trim_start().len();
    let before = line.get(arguments..last_word).unwrap_or_default().trim();
    let words = match command_table::find(word, cx.scope)
        .map_or(Choices::None, |command| (command.complete)(before))
    {
        Choices::None => Vec::new(),
        Choices::Words(words) => words,
        Choices::Players => texts(&cx.acquaintances),
        Choices::Opponents => texts(hall.games.parked().iter().map(|game| &game.opponent.name)),
        Choices::Commands => texts(command_names(cx).chain(["rules", "all"])),
        // Names may hold spaces, so they are matched against all of the rest.
        Choices::NamesHere(after) => match starting_with(&line[arguments..], place.names()) {
            names if names.is_empty() && !after.is_empty() => after,
            names => return (arguments, names),
        },
    };
    (last_word, starting_with(&line[last_word..], words))
}

fn starting_with(typed: &str, mut choices: Vec<String>) -> Vec<String> {
    const MAX_CHOICES: usize = 60;
    let typed = typed.to_lowercase();
    choices.retain(|choice| choice.to_lowercase().starts_with(&typed));
    choices.sort();
    choices.dedup();
    choices.truncate(MAX_CHOICES);
    choices
}
