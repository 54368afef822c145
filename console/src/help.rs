//! `help`, and what Tab offers.

use portside_rules::{
    battleships::{Level, Settings},
    combat::Kind,
    village::Heading,
};

use super::{
    CommandError, Console, Outcome, Place, Step,
    battleships::{LEGEND, REPLAY_KEYS},
    commands::{self, Command, GROUPS, Group, Scope},
    terms, tournament, village,
};

const RULES: [[&str; 2]; 9] = [
    ["classic", "10x10; ships of 5, 4, 3, 3 and 2; one shot a turn"],
    ["russian", "Ten ships that may not touch; shoot again after a hit"],
    ["salvo", "One shot for each of your floating ships"],
    ["size=5..26", "Rows and columns"],
    ["fleet=5,4,3", "The length of each ship"],
    ["touching=yes|no", "Whether ships may touch, at corners too"],
    ["again=yes|no", "Whether a hit earns another shot"],
    ["clock=SECONDS|off", "Time for a turn: 60 from play, otherwise off"],
    ["first=me|them|random", "Who fires first, in private and bot games"],
];

impl Console {
    pub(super) fn help(&mut self, topic: &str) -> Outcome {
        let scope = self.scope();
        match topic.to_lowercase().as_str() {
            "" => {
                // What matters here is explained and the rest only named, to fit one screen.
                let is_central = |group: &Group| {
                    if scope == Scope::Hall {
                        group.title == "Starting something"
                    } else {
                        group.scopes.contains(&scope)
                    }
                };
                let (central, others): (Vec<_>, Vec<_>) = GROUPS
                    .iter()
                    .filter(|group| group.works_in(scope))
                    .partition(|group| is_central(group));
                self.explain(central);
                let names: Vec<_> = others
                    .iter()
                    .flat_map(|group| group.commands)
                    .filter(|command| self.offers(command))
                    .map(|command| command.name())
                    .collect();
                self.screen.heading("Also");
                for names in names.chunks(11) {
                    self.screen.line(format_args!("  {}", names.join(" ")));
                }
                self.screen.hint("More: help COMMAND, help rules, help all");
            }
            "all" => self.explain(GROUPS),
            "rules" => {
                self.screen
                    .heading("RULES is a preset, options, or both, as in: play russian clock=30");
                self.screen.table(RULES.map(|row| row.map(String::from).into()));
            }
            name if name.parse::<Kind>().is_ok() => {
                self.screen.heading("In a bout:");
                self.explain_kind(name.parse()?);
            }
            name => {
                let elsewhere = |error| {
                    commands::all()
                        .map(|(_, command)| command)
                        .find(|command| command.name() == name)
                        .ok_or(error)
                };
                let command = commands::find(name, scope).or_else(elsewhere)?;
                if !self.offers(command) {
                    return Err(CommandError::no_files());
                }
                self.screen.heading(command.usage);
                self.screen.line(format_args!("  {}.", command.about));
                self.screen.line(format_args!("  Example: {}", command.example));
                match command.name() {
                    "board" => self.screen.line(format_args!("  {LEGEND}")),
                    "fire" => self.screen.line("  A salvo goes on one line: fire B7 C2 F9"),
                    "passcode" => {
                        self.screen.line("  passcode reset signs out every other device.")
                    }
                    "play" => self
                        .screen
                        .line("  people: never a bot. here: wait without leaving this room."),
                    "invite" | "challenge" => {
                        self.screen.line("  It is private, unless you add public or rated.")
                    }
                    "tournament" => {
                        self.screen.table(tournament::USAGE.map(|row| row.map(String::from).into()))
                    }
                    "bout" => self.explain_bouts(),
                    "edit" => self
                        .screen
                        .table(village::EDIT_USAGE.map(|row| row.map(String::from).into())),
                    "replay" => self.screen.line(format_args!("  {REPLAY_KEYS}")),
                    _ => {}
                }
                if command.usage.contains("RULES") || command.name() == "tournament" {
                    self.screen.line("  For RULES, type help rules.");
                }
            }
        }
        Ok(Step::Done)
    }

    fn explain<'a>(&mut self, groups: impl IntoIterator<Item = &'a Group>) {
        for group in groups {
            let offered = group.commands.iter().filter(|command| self.offers(command));
            let row =
                |command: &Command| vec![format!("{:28}", command.usage), command.about.into()];
            let rows: Vec<_> = offered.map(row).collect();
            self.screen.heading(group.title);
            self.screen.table(rows);
        }
    }

    fn command_names(&self) -> impl Iterator<Item = &'static str> {
        let works = |(group, command): &(&Group, &Command)| {
            group.works_in(self.scope()) && self.offers(command)
        };
        commands::all().filter(works).map(|(_, command)| command.name())
    }

    /// What could follow `line`: where the last argument starts, and each way to write it.
    pub fn complete(&self, line: &str) -> (usize, Vec<String>) {
        fn texts<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
            items.into_iter().map(|item| item.to_string()).collect()
        }
        let last_word = line.rfind(' ').map_or(0, |space| space + 1);
        let Some((word, rest)) = line.trim_start().split_once(' ').filter(|_| !self.is_in_form())
        else {
            let commands = self.command_names().filter(|_| !self.is_in_form());
            let mut names = starting_with(&line[last_word..], texts(commands));
            // Prefers the singular, so that `arenas` and `villages` put no menu in the way.
            if let [one, other] = &names[..]
                && other.strip_suffix('s') == Some(one)
            {
                names.pop();
            }
            return (last_word, names);
        };
        // Names may hold spaces, so they are matched against all of the rest.
        let all_the_rest = line.len() - rest.trim_start().len();
        let is_first = all_the_rest == last_word;
        let rules = || texts(Settings::PRESETS.into_iter().chain(terms::OPTIONS));
        let (start, choices) = match (word.to_lowercase().as_str(), &self.place) {
            (
                "talk" | "info" | "walk" | "edit" | "remove" | "move" | "map",
                Place::Village(village),
            ) => {
                let names = starting_with(&line[all_the_rest..], texts(village.known_names()));
                if names.is_empty() && word.eq_ignore_ascii_case("walk") {
                    (last_word, texts(Heading::ALL))
                } else {
                    return (all_the_rest, names);
                }
            }
            ("attack" | "feint" | "health" | "as", _) => {
                (all_the_rest, texts(self.fighters().iter().map(|fighter| &fighter.profile.name)))
            }
            ("place", Place::Match(view)) if is_first => {
                (last_word, texts(view.rules.ships().map(|(ship, _)| view.rules.ship_name(ship))))
            }
            ("place", _) => (last_word, texts(["across", "down"])),
            (
                "challenge" | "accept" | "decline" | "watch" | "stats" | "ignore" | "unignore"
                | "tell" | "history" | "share" | "unshare",
                _,
            ) if is_first => (last_word, texts(&self.acquaintances)),
            ("tournament", _) if is_first => (last_word, texts(tournament::verbs())),
            ("tournament", _) => match line[all_the_rest..last_word].trim() {
                "new" => (last_word, texts(["knockout", "roundrobin"])),
                "remove" => (last_word, texts(&self.acquaintances)),
                words if words.starts_with("new ") => (last_word, rules()),
                _ => (last_word, Vec::new()),
            },
            ("top", _) => (last_word, texts(["bots"])),
            ("resume", _) => (last_word, texts(self.parked.iter().map(|game| &game.opponent.name))),
            ("bot", _) if is_first => (last_word, [texts(Level::ALL), rules()].concat()),
            ("bot", _) => (last_word, rules()),
            ("play", _) => (last_word, [texts(["people", "here"]), rules()].concat()),
            ("invite" | "challenge", _) => {
                (last_word, [texts(["public", "rated"]), rules()].concat())
            }
            ("spawn" | "bout" | "rematch", _) if is_first => {
                (last_word, texts(Kind::ALL.map(|kind| kind.as_str().to_lowercase())))
            }
            ("bout", _) => (last_word, texts(["seats=", "bots=", "private"])),
            ("find", _) => (last_word, texts(["weapon", "potion"])),
            ("passcode", _) => (last_word, texts(["reset"])),
            ("use", _) => (last_word, texts(["potion"])),
            ("help", _) => (last_word, texts(self.command_names().chain(["rules", "all"]))),
            _ => (last_word, Vec::new()),
        };
        (start, starting_with(&line[start..], choices))
    }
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
