//! Every command: where it works, how it is written, and what runs it.

use portside_protocol::{battleships::Request as Move, combat, hall::Request as Hall};
use portside_rules::{
    combat::Action,
    text::{did_you_mean, excerpt},
};

use super::{CommandError, Console, FileTask, Outcome, Step, words};

/// A kind of place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Hall,
    Match,
    Arena,
    Bout,
    Village,
}

pub(super) struct Command {
    /// Its first word is the command's name.
    pub(super) usage: &'static str,
    pub(super) about: &'static str,
    pub(super) example: &'static str,
    pub(super) needs_files: bool,
    /// Whether a line of a combat file that starts with its name is read as an order instead.
    /// That must hold for every command added since the first release.
    pub(super) yields: bool,
    pub(super) run: fn(&mut Console, &str) -> Outcome,
}

impl Command {
    const fn with_files(self) -> Self {
        Self { needs_files: true, ..self }
    }

    const fn yielding(self) -> Self {
        Self { yields: true, ..self }
    }

    pub(super) fn name(&self) -> &'static str {
        words::first(self.usage).0
    }
}

/// Commands that belong together. With no scopes, they work anywhere.
pub(super) struct Group {
    pub(super) title: &'static str,
    pub(super) scopes: &'static [Scope],
    pub(super) commands: &'static [Command],
}

const fn command(
    usage: &'static str,
    about: &'static str,
    example: &'static str,
    run: fn(&mut Console, &str) -> Outcome,
) -> Command {
    Command { usage, about, example, needs_files: false, yields: false, run }
}

/// A command that takes nothing more and only sends a request.
macro_rules! bare {
    ($name:literal, $about:literal, $request:expr) => {
        command($name, $about, $name, |_, rest| {
            words::nothing_more(rest, $name).map(|()| Step::send($request))
        })
    };
}

/// A command that takes nothing more and calls a method.
macro_rules! call {
    ($name:literal, $about:literal, $method:path) => {
        command($name, $about, $name, |console, rest| {
            words::nothing_more(rest, $name).and_then(|()| $method(console))
        })
    };
}

/// Where two commands share a name, the first that fits the place is meant.
#[rustfmt::skip]
pub(super) const GROUPS: &[Group] = &[
    Group { title: "In a game", scopes: &[Scope::Match], commands: &[
        command("place SHIP SQUARE across|down", "Place or move a ship; or: place A1-A5", "place carrier A1 across", Console::place),
        bare!("random", "Place what is left, or deal again", Move::Random),
        bare!("clear", "Take all your ships off the board", Move::Clear),
        bare!("ready", "Fix your fleet and start", Move::Ready),
        command("fire SQUARE", "Shoot; the square alone will do", "fire B7", Console::fire),
        call!("board", "Show both grids", Console::board),
        call!("status", "Your ships, and the damage you have done", Console::match_status),
        call!("score", "Games won between you two", Console::score),
        call!("hint", "The likeliest squares; against bots only", Console::hint),
        call!("park", "Set aside a game that has no clock", Console::park),
        bare!("resign", "Give up this game", Move::Resign),
        bare!("claim", "Take the win from an absent opponent", Move::Claim),
        bare!("reset", "Start this game again, if both ask", Move::Reset),
        bare!("rematch", "Play another game, if both ask", Move::Rematch),
    ] },
    Group { title: "After a game", scopes: &[Scope::Match, Scope::Hall], commands: &[
        command("open N", "Use a game from history, not your last", "open 3", Console::open_game),
        call!("review", "Judge each shot of your last game", Console::review),
        command("replay [SHOT|worst]", "Step through it, with the heat map", "replay worst", Console::start_replay),
        command("export FILE", "Save it for portside replay", "export game.json", Console::export_game).with_files(),
    ] },
    Group { title: "In an arena", scopes: &[Scope::Arena], commands: &[
        command("spawn TYPE NAME [STRENGTH]", "Make a basic, warrior, wizard or alien", "spawn wizard Harry Potter 20", Console::spawn),
        command("as NAME", "Switch to another of your characters", "as Harry Potter", Console::switch_character),
        command("health [NAME]", "Display someone's health", "health Khan", Console::display_health),
        call!("status", "Everyone, with health, items and owners", Console::arena_status),
        command("load INFO", "Bring in a file of characters as yours", "load characterInfo.txt", |_, rest| Ok(Step::File(FileTask::LoadRoster, words::path(rest, "load characterInfo.txt")?))).with_files(),
        command("run ACTIONS", "Play a file of actions", "run characterActions.txt", |_, rest| Ok(Step::File(FileTask::RunScript, words::path(rest, "run characterActions.txt")?))).with_files(),
        command("export DIR", "Save both files, for portside simulate", "export fight", |_, rest| Ok(Step::File(FileTask::SaveArena, words::path(rest, "export FOLDER")?))).with_files(),
        bare!("reset", "Clear an arena that you made", combat::Request::Reset),
    ] },
    Group { title: "In a bout", scopes: &[Scope::Bout], commands: &[
        command("health [NAME]", "Look at someone's health; costs no turn", "health Ajax", Console::bout_health),
        call!("status", "The fighters and the round", Console::bout_status),
        command("feint NAME", "Strike somebody who you think will guard", "feint Ajax", Console::feint).yielding(),
        call!("guard", "Turn every attack back on its maker", Console::guard).yielding(),
        call!("resign", "Drop out", Console::resign_bout),
        command("rematch [TYPE]", "Fight again, if everybody asks", "rematch alien", Console::bout_rematch).yielding(),
    ] },
    Group { title: "Fighting", scopes: &[Scope::Arena, Scope::Bout], commands: &[
        command("attack NAME", "Strike somebody", "attack Khan", Console::attack),
        command("speak", "Say your character's line", "speak", |console, rest| words::nothing_more(rest, "speak").and_then(|()| console.act(Action::Speak))),
        command("find weapon|potion", "Collect one, if your type can carry it", "find weapon", |console, rest| console.use_item("find", rest)),
        command("use potion", "Drink one, and heal", "use potion", |console, rest| console.use_item("use", rest)),
    ] },
    Group { title: "In the village", scopes: &[Scope::Village], commands: &[
        command("menu [PAGE]", "List the NPCs; then type a number", "menu 2", Console::menu),
        command("next", "The menu's next page", "next", |console, rest| words::nothing_more(rest, "next").and_then(|()| console.turn_page(1))),
        command("previous", "The menu's previous page", "previous", |console, rest| words::nothing_more(rest, "previous").and_then(|()| console.turn_page(-1))),
        command("talk NAME", "Hear an NPC's next line", "talk Old Tobin", Console::talk),
        command("info NAME", "Show all about an NPC", "info Mira", Console::info),
        command("walk NAME up|down|left|right", "Move an NPC one step", "walk Mira up", Console::walk),
        call!("create", "Make an NPC, question by question", Console::create),
        command("edit NAME [PART TEXT]", "Change an NPC, or one part; see help edit", "edit Pip line 2 Hello.", Console::edit),
        command("move NAME X Y", "Put one of yours somewhere else", "move Pip 12 8", Console::move_npc),
        command("remove NAME", "Remove an NPC that you made", "remove Pip", Console::remove),
        call!("undo", "Bring back the one you last removed", Console::undo),
        command("search TEXT", "Find it in names, races, makers and lines", "search harbour", Console::search),
        command("map [NAME [STEPS]]", "See who stands where, or near one NPC", "map Mira", Console::map),
        command("share [PLAYER]", "Let a colleague edit your NPCs here", "share bob", |console, rest| console.share(rest, true)),
        command("unshare PLAYER", "Stop that", "unshare bob", |console, rest| console.share(rest, false)),
        command("import FILE", "Create the NPCs in a .csv or .json file", "import npcs.csv", |_, rest| Ok(Step::File(FileTask::ImportNpcs, words::path(rest, "import npcs.csv")?))).with_files(),
        command("update FILE", "Apply a file's changes, and add new NPCs", "update npcs.csv", |console, rest| console.check_lobby("update").and(words::path(rest, "update npcs.csv")).map(|path| Step::File(FileTask::UpdateNpcs, path))).with_files(),
        command("export FILE", "Save every NPC as .csv or .json", "export npcs.csv", |_, rest| Ok(Step::File(FileTask::ExportNpcs, words::path(rest, "export npcs.csv")?))).with_files(),
    ] },
    Group { title: "Starting something", scopes: &[], commands: &[
        command("bot [LEVEL] [RULES]", "Play the computer: easy, normal or hard", "bot hard russian", Console::play_bot),
        command("play [people] [RULES]", "Play the next person who wants those rules", "play salvo", Console::play),
        call!("seeks", "See who is waiting for what", Console::show_seeks).yielding(),
        command("invite [RULES]", "Get a code for a match with a friend", "invite size=8 clock=30", Console::invite),
        command("join CODE", "Join a friend's match, or a tournament", "join K7WQ4M", Console::join),
        command("challenge NAME [RULES]", "Ask someone for a match", "challenge bob first=them", Console::challenge),
        command("accept [NAME]", "Agree to a challenge or a spectator", "accept bob", Console::accept),
        command("decline [NAME]", "Turn one down", "decline bob", Console::decline),
        call!("games", "List your games, and those you can watch", Console::games),
        command("resume [NAME]", "Go back to a game that you parked", "resume bob", Console::resume).yielding(),
        command("watch NAME", "Watch someone's match", "watch bob", Console::watch),
        command("tournament ...", "Hold a knockout or a round robin", "tournament new knockout", Console::tournament).yielding(),
        command("arena [NAME]", "Enter the public arena, or a named one", "arena The Pit", Console::go_to_arena),
        call!("arenas", "List the arenas", Console::arenas),
        command("bout TYPE [seats=N] [bots=N]", "Outguess 1 to 7 others in a fight", "bout wizard bots=3", Console::enter_bout),
        command("village [NAME]", "Visit the NPCs, or a village of your own", "village Dockside", Console::go_to_village),
    ] },
    Group { title: "Anywhere", scopes: &[], commands: &[
        command("say TEXT", "Chat to your room", "say good luck", Console::say),
        command("tell NAME TEXT", "Speak to one player, even if they are away", "tell bob your move", Console::tell).yielding(),
        call!("villages", "List the villages", Console::villages).yielding(),
        call!("who", "List who is connected", Console::who),
        command("ignore NAME", "Never hear from someone, or be paired", "ignore bob", |console, rest| console.set_ignored(rest, true)),
        command("unignore NAME", "Stop ignoring them", "unignore bob", |console, rest| console.set_ignored(rest, false)),
        command("report NAME REASON", "Tell the operator, with what you just saw", "report bob insults in chat", Console::report).yielding(),
        command("stats [NAME]", "A player's record and rating", "stats bob", Console::stats),
        command("top [bots]", "The leaderboard", "top bots", Console::top),
        call!("standings", "Your tournament's table or bracket", Console::standings).yielding(),
        command("history [NAME|more]", "Your past games, or someone's", "history bob", Console::history),
        command("passcode [reset]", "Use your name on another device", "passcode", Console::passcode),
        call!("cancel", "Stop waiting for an opponent", Console::cancel).yielding(),
        command("wait", "For scripts: return when you must act", "wait", Console::wait),
        bare!("leave", "Go back to the hall, or stop waiting", Hall::Leave),
        command("help [COMMAND]", "Explain a command, or rules, or all", "help fire", Console::help),
        command("quit", "Exit; a running game keeps your seat", "quit", |_, rest| words::nothing_more(rest, "quit").map(|()| Step::Quit)),
    ] },
];

impl Group {
    pub(super) fn works_in(&self, scope: Scope) -> bool {
        self.scopes.is_empty() || self.scopes.contains(&scope)
    }
}

pub(super) fn all() -> impl Iterator<Item = (&'static Group, &'static Command)> {
    GROUPS.iter().flat_map(|group| group.commands.iter().map(move |command| (group, command)))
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
