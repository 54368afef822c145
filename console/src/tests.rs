use portside_protocol::{
    Address, Event, Identity, Limits, Request, RoomEvent, Welcome,
    battleships::{self, Due, GameId, Seat, Stage, View},
    combat::{ArenaEvent, ArenaView},
    hall,
    village::{self, Page},
};
use portside_rules::battleships::{Fleet, Outcome, Settings, Shot, Side, Turn};
use rand::{SeedableRng, rngs::SmallRng};
use unicode_width::UnicodeWidthStr;

use super::{Console, Interactive, Style, command_table, context::Step};
use crate::fuzz;

fn player(name: &str) -> Identity {
    Identity { name: name.parse().unwrap(), bot: false }
}

pub(crate) fn welcome() -> Welcome {
    let limits = Limits {
        max_message_bytes: 1,
        requests_per_second: 1,
        request_burst: 1,
        silence_seconds: 1,
        away_seconds: 1,
    };
    Welcome { version: 1, you: player("alice"), limits }
}

pub(crate) fn empty_village() -> Page {
    Page { from: 0, entries: Vec::new(), residents: 0, removed: 0 }
}

/// Takes what is on the screen.
fn shown(console: &mut Console) -> Vec<String> {
    console.screen().take(String::new()).render(None)
}

fn console(snapshot: impl Into<Event>) -> Console {
    let welcome = welcome();
    let mut console =
        Console::new(Style::default(), &Address::parse("localhost", 1).unwrap(), &welcome);
    console.arrive(&welcome, snapshot.into());
    shown(&mut console);
    console
}

/// Alice to move, after a miss at A1 and bob's hit on her first ship.
fn battle(settings: Settings) -> Console {
    let rules = settings.try_into().unwrap();
    let ships = Fleet::random(&rules, &mut SmallRng::seed_from_u64(1)).ships().to_vec();
    let turn = |side, square, outcome| Turn { side, shots: vec![Shot { square, outcome }] };
    console(battleships::Event::Snapshot(Box::new(View {
        game: GameId { room: 1, number: 1 },
        players: [player("alice"), player("海戦の達人")],
        rules,
        clock_seconds: None,
        rated: false,
        first: Side::A,
        stage: Stage::Battle(Due { number: 3, side: Side::A, shots: 1 }),
        seconds_left: None,
        commitments: None,
        turns: vec![
            turn(Side::A, "A1".parse().unwrap(), Outcome::Miss),
            turn(Side::B, ships[0].first(), Outcome::Hit),
        ],
        offered: [false; 2],
        left: [false; 2],
        you: Some(Seat {
            side: Side::A,
            ships: ships.into_iter().map(Some).collect(),
            revealed: None,
        }),
    })))
}

fn everywhere() -> [Console; 4] {
    let arena = ArenaView {
        name: None,
        maker: None,
        fighters: Vec::new(),
        clearings: 0,
        length: 0,
        capacity: 9,
        recent: Vec::new(),
    };
    [
        console(hall::Event::Snapshot { waiting: None }),
        battle(Settings::default()),
        console(ArenaEvent::Snapshot(Box::new(arena))),
        console(village::Event::Snapshot(empty_village())),
    ]
}

/// The request that a line sends, as JSON, or its error.
fn sent(console: &mut Console, line: &str) -> String {
    match console.read(line) {
        Ok(Step::Ask(request, _)) => serde_json::to_string::<Request>(&request).unwrap(),
        Ok(_) => String::new(),
        Err(error) => format!("Error: {error}"),
    }
}

#[test]
fn lines_become_the_requests_that_they_mean() {
    let [mut hall, mut game, mut arena, _] = everywhere();
    let check = |console: &mut Console, line: &str, part: &str| {
        let sent = sent(console, line);
        assert!(sent.contains(part), "{line}: {sent}");
    };
    for line in ["B7", "b7", "B-7", "b 7", "7B", "  FIRE   b7 "] {
        check(&mut game, line, r#"{"number":3,"squares":["B7"]}"#);
    }
    for line in ["fire a", "fire", "A0", "ab5", "é5", "A99999999999"] {
        check(&mut game, line, "Error: ");
    }
    check(&mut game, "place Carrier a1 v", r#"{"ship":0,"at":"A1-E1"}"#);
    check(&mut game, "place a5-a1", r#"{"ship":null,"at":"A1-A5"}"#);
    check(&mut game, "place carier a1 h", "did you mean \"carrier\"?");
    check(
        &mut battle(Settings::preset("russian").unwrap()),
        "place cruiser 2 c3 across",
        r#"{"ship":2,"at":"C3-C5"}"#,
    );
    check(&mut hall, "bot HARD size = 6 fleet=2, 3", r#""size":6,"fleet":[3,2]"#);
    check(&mut hall, "play salvo again=yes", "Error: salvo cannot be combined");
    check(&mut hall, "play size=5 fleet=5,5,5,5,5,5", "Error: that fleet cannot be placed");
    check(&mut hall, "paly", "did you mean \"play\"?");
    check(&mut hall, "fire B7", "Error: fire works in a game");
    check(&mut hall, "B7", "Error: fire works in a game");
    check(&mut hall, "Sue,attack,Tom", "Error: attack works in an arena");
    check(&mut arena, "Display health", "Error: you have no character yet");
    check(&mut arena, "/cancel", "Error: no form is open");
    check(&mut arena, "review", "Error: review works after a game");
    check(&mut arena, "spawn wizard Harry Potter 20", r#""name":"Harry Potter","strength":20"#);
    check(&mut arena, "spawn basic \"Agent 47\"", r#""name":"Agent 47","strength":15"#);
    check(&mut arena, "spawn basic Al -1", "Error: the strength");
}

#[test]
fn a_board_is_labelled_and_clear_without_colour() {
    let mut console = battle(Settings { size: 5, fleet: vec![5], ..Settings::default() });
    console.read("board").unwrap();
    let lines = shown(&mut console);
    assert_eq!(
        lines[..2],
        [" Your fleet          海戦の達人's waters", "  1  2  3  4  5       1  2  3  4  5"]
    );
    assert!(lines[2].contains("A[o] .  .  .  ."), "{lines:#?}");
    let grid = lines[2..7].concat();
    assert_eq!((grid.matches('#').count(), grid.matches("[X]").count()), (4, 1));
}

#[test]
fn everything_fits_80_columns() {
    let boards = (5..=26).map(|size| battle(Settings { size, ..Settings::default() }));
    for mut console in boards.chain(everywhere()) {
        let mut commands = vec!["help", "help all", "help rules"];
        if console.view().is_some() {
            commands.extend(["board", "status"]);
        }
        for command in commands {
            assert!(matches!(console.read(command), Ok(Step::Done)), "{command}");
            let lines = shown(&mut console);
            assert!(lines.len() > 1 && lines.iter().all(|line| line.width() <= 80), "{lines:#?}");
        }
    }
}

#[test]
fn colour_and_width_are_applied_only_as_the_text_is_shown() {
    let [mut hall, ..] = everywhere();
    hall.screen().style.has_colour = true;
    let (name, text) = (player("bob").name, "one two three four five".parse().unwrap());
    hall.hear(RoomEvent::Said { name, text }.into());
    let output = hall.screen().take(String::new());
    assert_eq!(output.blocks[0].0.lines(80)[0].to_string(), "<bob> one two three four five");
    assert_eq!(output.render(Some(20)), ["\x1b[1m<bob>\x1b[0m one two three", "    four five"]);
}

#[test]
fn every_command_has_help_with_an_example_of_itself() {
    let [mut hall, ..] = everywhere();
    for (_, command) in command_table::all() {
        hall.read(&format!("help {}", command.name())).unwrap();
        assert!(shown(&mut hall)[2].starts_with(&format!("  Example: {}", command.name())));
    }
}

#[test]
fn nothing_that_a_server_says_can_steer_the_terminal() {
    let [mut hall, ..] = everywhere();
    hall.hear(
        portside_protocol::Notice::Paused { cause: "a\x1b[2J\u{9b}\u{202e}\r<bob> hi".into() }
            .into(),
    );
    let shown = shown(&mut hall).concat();
    assert!(shown.contains("a\u{fffd}[2J\u{fffd}\u{fffd}\u{fffd}<bob> hi"), "{shown}");
}

#[test]
fn tab_completes_commands_and_names_with_spaces() {
    let [hall, _, _, mut village] = everywhere();
    assert_eq!(hall.complete("are"), (0, vec!["arena".into()]));
    let npcs = vec![village::Entry {
        id: portside_rules::village::NpcId(1),
        name: "Old Tobin".parse().unwrap(),
    }];
    village.hear(village::Event::Created { by: player("bob").name, npcs }.into());
    assert_eq!(village.complete("talk old t"), (5, vec!["Old Tobin".into()]));
}

#[test]
fn fuzzed_commands_never_panic_or_print_a_control_character() {
    let shorthand = [
        "B7 c8",
        "place A1-A5",
        "Sue,attack,\"Tom\"",
        "1",
        "/cancel",
        "play fleet=3,2 touching=no",
    ];
    let samples: Vec<_> = command_table::all()
        .map(|(_, command)| command.example)
        .chain(shorthand)
        .map(str::as_bytes)
        .collect();
    let mut consoles = everywhere();
    fuzz::run(&samples, 3000, |input| {
        let line = String::from_utf8_lossy(input);
        for console in &mut consoles {
            console.complete(&line);
            console.panel(console.preview(&line).as_ref());
            if let Err(error) = console.read(&line) {
                console.screen().error(error);
            }
            assert!(shown(console).iter().all(|line| !line.contains(char::is_control)));
        }
    });
}
