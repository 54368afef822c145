//! Stories of seeking, parking, messages and ratings.

use portside_engine::{
    common::{ids::Player, time::DAY},
    store::{PrivateMessage, Write},
};
use portside_protocol::{
    Code, Event, Notice, Reply, Request,
    battleships::{self, Clock, First, Request as Move, Terms},
    hall::{self, GameState, MAX_PARKED, OwnGame, Request as Hall, Visibility, Waiting},
};
use portside_rules::{
    battleships::{Abort, Ending, Level, Side, Victory},
    combat::Kind,
};

use crate::{
    habits::short_game,
    line::Line,
    place::Place,
    rig::Rig,
    scenarios::{HALL, SECOND},
};

impl Rig {
    pub(crate) fn gather<const N: usize>(&mut self, names: [&str; N]) -> [Line; N] {
        names.map(|name| {
            let player = self.claim(name);
            let mut line = self.connect(&player);
            self.hear(&mut line);
            line
        })
    }

    pub(crate) fn come_back(&mut self, line: &Line) -> Line {
        let line = self.connect(line.player());
        self.deliver_messages(&line);
        line
    }

    pub(crate) fn hang_up(&mut self, line: Line) -> Player {
        let player = line.player().clone();
        self.with_engine(|engine, cx| line.close(engine, cx));
        self.settle();
        player
    }

    /// What follows from a request that is carried out.
    fn events_of(&mut self, line: &mut Line, request: impl Into<Request>) -> Vec<Event> {
        self.hear(line);
        self.send(line, request);
        let events = self.hear(line);
        line.last_answer.take().unwrap().unwrap();
        events
    }

    pub(crate) fn refusal(&mut self, line: &mut Line, request: impl Into<Request>) -> String {
        self.ask(line, request).unwrap_err().message
    }

    pub(crate) fn place_fleets(&mut self, lines: [&mut Line; 2]) {
        for line in lines {
            self.ask(line, Move::Random).unwrap();
            self.ask(line, Move::Ready).unwrap();
        }
    }

    /// A game with no clock, in which `host` is to fire.
    pub(crate) fn slow_game(&mut self, host: &mut Line, guest: &mut Line) {
        let code = self.invite(host, Terms { first: First::Me, ..short_game(0) });
        self.ask(guest, Hall::Join { code }).unwrap();
        self.place_fleets([host, guest]);
    }

    /// Fires, if it is this player's turn.
    fn shoot(&mut self, line: &mut Line) {
        let view = self.game(line);
        if let Some(due) = view.must_fire() {
            let squares = Level::Easy.aim(&view.chart(due.side), 1, &mut self.rng);
            self.ask(line, Move::Fire { number: due.number, squares }).unwrap();
        }
    }

    fn meet(&mut self, [one, other]: [&mut Line; 2], terms: &Terms) {
        self.ask(one, Hall::Play { terms: terms.clone() }).unwrap();
        self.ask(other, Hall::Play { terms: terms.clone() }).unwrap();
    }

    /// Places both fleets, and has each side fire.
    fn get_under_way(&mut self, [one, other]: [&mut Line; 2]) {
        self.place_fleets([one, other]);
        while self.game(one).turns.len() < 2 {
            self.shoot(one);
            self.shoot(other);
        }
    }

    fn own_games(&mut self, line: &mut Line) -> Vec<(String, GameState, bool)> {
        let Ok(Reply::Hall(hall::Reply::OwnGames(games))) = self.ask(line, Hall::OwnGames) else {
            panic!("no list")
        };
        let row = |game: OwnGame| (game.opponent.name.to_string(), game.state, game.parked);
        games.into_iter().map(row).collect()
    }

    fn rated_games(&self, line: &Line) -> u32 {
        self.reader.stats(line.player().id, self.now).unwrap().rated_games
    }
}

fn play() -> Hall {
    Hall::Play { terms: Terms::default() }
}

fn play_bot(clock_seconds: u16) -> Hall {
    Hall::Bot { level: Level::Easy, terms: short_game(clock_seconds) }
}

fn tell(name: &str, text: &str) -> Hall {
    Hall::Tell { name: name.parse().unwrap(), text: text.parse().unwrap() }
}

fn texts_told(events: &[Event]) -> Vec<String> {
    let text = |event: &Event| match event {
        Event::Hall(hall::Event::Told { text, .. }) => Some(text.to_string()),
        _ => None,
    };
    events.iter().filter_map(text).collect()
}

#[test]
fn a_seek_outlasts_a_bot_game_which_is_parked_when_somebody_comes() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.ask(&mut ann, play()).unwrap();
    assert!(matches!(rig.hear(&mut bob)[..], [Event::Hall(hall::Event::Seeking(_))]));
    rig.ask(&mut ann, play_bot(0)).unwrap();
    rig.wait(SECOND * 300);
    rig.ask(&mut bob, play()).unwrap();
    assert_eq!(rig.game(&mut ann).game, rig.game(&mut bob).game);
    let expected = [("easy-bot", true), ("bob", false)]
        .map(|(name, parked)| (name.into(), GameState::YourTurn, parked));
    assert_eq!(rig.own_games(&mut ann), expected);
}

#[test]
fn a_clock_or_a_bout_ends_a_wait_and_says_so() {
    let bout = Hall::Bout { kind: Kind::Alien, seats: None, bots: Some(1), private: false };
    for request in [play_bot(30), bout] {
        let mut rig = Rig::new(0);
        let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
        let code = rig.invite(&mut ann, short_game(0));
        let gave_up = |event: &Event| {
            matches!(event, Event::Hall(hall::Event::GaveUp { waiting: Waiting::Guest { .. } }))
        };
        assert!(rig.events_of(&mut ann, request).iter().any(gave_up));
        assert_eq!(rig.ask(&mut bob, Hall::Join { code }).unwrap_err().code, Code::NotFound);
    }
}

#[test]
fn an_invite_calls_its_host_from_the_village_after_a_restart() {
    let mut rig = Rig::new(0);
    let [mut ann, bob] = rig.gather(["ann", "bob"]);
    let offer = Hall::Offer { name: None, terms: Terms::default(), visibility: Visibility::Rated };
    rig.ask(&mut ann, offer).unwrap();
    let Some(Place::Hall { invite: Some(code) }) = ann.place.clone() else { panic!() };
    rig.ask(&mut ann, Hall::Village).unwrap();
    rig.restart(DAY);
    let [mut ann, mut bob] = [ann, bob].map(|line| rig.come_back(&line));
    rig.ask(&mut bob, Hall::Join { code }).unwrap();
    assert!(rig.game(&mut ann).rated);
}

#[test]
fn parking_is_not_absence_and_its_player_is_called_for_their_turn() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.slow_game(&mut ann, &mut bob);
    rig.ask(&mut bob, Hall::Village).unwrap();
    rig.restart(DAY);
    let [mut ann, mut bob] = [ann, bob].map(|line| rig.come_back(&line));
    rig.wait(DAY);
    assert_eq!(
        rig.refusal(&mut ann, Hall::Leave),
        "you are in a running game; resign first, or park it"
    );

    rig.hear(&mut bob);
    rig.shoot(&mut ann);
    let [Event::Hall(hall::Event::Called(game))] = &rig.hear(&mut bob)[..] else { panic!() };
    assert_eq!((game.state, game.turns), (GameState::YourTurn, 1));
    rig.ask(&mut bob, Hall::Resume { name: "ANN".parse().ok() }).unwrap();
    assert!(rig.game(&mut bob).must_fire().is_some());
}

#[test]
fn a_game_with_a_clock_cannot_be_parked_and_nor_can_one_too_many() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.ask(&mut bob, play_bot(30)).unwrap();
    assert!(rig.refusal(&mut bob, Hall::Park).contains("no clock"));
    for _ in 0..=MAX_PARKED {
        rig.ask(&mut ann, play_bot(0)).unwrap();
    }
    assert_eq!(rig.ask(&mut ann, Hall::Park).unwrap_err().code, Code::Limit);
    rig.ask(&mut ann, Hall::Resume { name: None }).unwrap();
    assert_eq!(rig.own_games(&mut ann).len(), MAX_PARKED + 1);
}

#[test]
fn a_message_is_kept_through_a_restart_until_it_is_read() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.slow_game(&mut ann, &mut bob);
    let bob = rig.hang_up(bob);
    rig.ask(&mut ann, tell("Bob", "psst")).unwrap();
    rig.ask(&mut ann, Request::Say("your move".parse().unwrap())).unwrap();
    rig.restart(DAY);

    let mut line = rig.connect(&bob);
    for _ in 0..2 {
        line = rig.come_back(&line);
        assert_eq!(texts_told(&rig.hear(&mut line)), ["psst", "your move"]);
    }
    rig.ask(&mut line, Hall::Read { id: rig.reader.messages(bob.id).unwrap()[0].id }).unwrap();
    line = rig.come_back(&line);
    assert_eq!(texts_told(&rig.hear(&mut line)), ["your move"]);
    rig.ask(&mut line, Hall::Read { id: u64::MAX }).unwrap();
    assert_eq!(rig.reader.messages(bob.id).unwrap(), []);
}

#[test]
fn one_sender_can_leave_only_so_many_messages() {
    let mut rig = Rig::new(0);
    let [mut ann, bob] = rig.gather(["ann", "bob"]);
    let bob = rig.hang_up(bob);
    for _ in 0..PrivateMessage::MAX_FROM_ONE {
        rig.wait(SECOND);
        rig.ask(&mut ann, tell("bob", "hello?")).unwrap();
    }
    assert_eq!(rig.ask(&mut ann, tell("bob", "hello?")).unwrap_err().code, Code::Limit);
    rig.wait(1_000 * portside_engine::common::time::DAY);
    assert_eq!(rig.reader.messages(bob.id).unwrap().len(), PrivateMessage::MAX_FROM_ONE);
}

#[test]
fn somebody_ignored_is_neither_heard_nor_met_even_after_a_restart() {
    let mut rig = Rig::new(0);
    let [mut ann, bob] = rig.gather(["ann", "bob"]);
    let name = || bob.player().name.clone();
    rig.ask(&mut ann, Hall::Ignore { name: name() }).unwrap();
    rig.restart(SECOND);
    let mut pest = rig.come_back(&bob);
    rig.ask(&mut pest, tell("ann", "kept?")).unwrap();
    let mut ann = rig.come_back(&ann);
    rig.ask(&mut pest, tell("ann", "heard?")).unwrap();
    let challenge = Hall::Challenge { name: ann.player().name.clone(), terms: Terms::default() };
    rig.ask(&mut pest, challenge).unwrap();
    let ignoring = hall::Event::Ignoring { names: vec!["bob".into()] };
    assert_eq!(rig.hear(&mut ann)[1..], [ignoring.into()]);

    rig.meet([&mut ann, &mut pest], &Terms::default());
    rig.wait(SECOND * 600);
    rig.hear(&mut ann);
    assert_eq!(ann.place, HALL);
    rig.ask(&mut ann, Hall::Unignore { name: name() }).unwrap();
    assert_eq!(rig.game(&mut ann).game, rig.game(&mut pest).game);
}

#[test]
fn a_bot_is_met_only_after_a_wait_and_never_by_one_who_wants_people() {
    for people in [false, true] {
        let mut rig = Rig::new(0);
        let [mut ann, robot] = rig.gather(["ann", "robot"]);
        let declare = Write::DeclareBot(robot.player().id);
        rig.with_engine(|_, cx| cx.transaction.changes.write(declare));
        rig.flush();
        let mut robot = rig.come_back(&robot);
        rig.ask(&mut robot, play()).unwrap();
        rig.ask(&mut ann, Hall::Seek { terms: Terms::default(), people, stay: false }).unwrap();
        assert_eq!(ann.place, HALL);
        rig.wait(SECOND * 60);
        rig.hear(&mut ann);
        assert_eq!(ann.place == HALL, people);
    }
}

#[test]
fn only_a_preset_with_a_clock_that_is_under_way_changes_a_rating() {
    let no_clock = Terms { clock: Some(Clock::Off), ..Terms::default() };
    let cases = [
        (Terms::default(), true, 1),
        (Terms::default(), false, 0),
        (no_clock, true, 0),
        (short_game(60), true, 0),
    ];
    for (terms, is_played, rated_games) in cases {
        let mut rig = Rig::new(0);
        let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
        rig.meet([&mut ann, &mut bob], &terms);
        if is_played {
            rig.get_under_way([&mut ann, &mut bob]);
        }
        rig.ask(&mut bob, Move::Resign).unwrap();
        assert_eq!(rig.rated_games(&ann), rated_games, "{terms}");
    }
}

#[test]
fn an_offer_of_a_rematch_ends_with_its_makers_connection() {
    for is_restarted in [false, true] {
        let mut rig = Rig::new(0);
        let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
        rig.meet([&mut ann, &mut bob], &Terms::default());
        rig.ask(&mut bob, Move::Resign).unwrap();
        rig.ask(&mut ann, Move::Rematch).unwrap();
        if is_restarted {
            rig.restart(SECOND);
            bob = rig.come_back(&bob);
        } else {
            rig.hang_up(ann);
        }
        rig.ask(&mut bob, Move::Rematch).unwrap();
        let view = rig.game(&mut bob);
        assert_eq!((view.game.number, view.offered), (1, [false, true]));
    }
}

#[test]
fn a_player_who_turns_bot_escapes_no_loss_and_has_no_rated_rematch() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.meet([&mut ann, &mut bob], &Terms::default());
    rig.get_under_way([&mut ann, &mut bob]);
    let declare = Write::DeclareBot(bob.player().id);
    rig.with_engine(|_, cx| cx.transaction.changes.write(declare));
    rig.flush();
    let mut bob = rig.come_back(&bob);
    rig.ask(&mut bob, Move::Resign).unwrap();
    assert_eq!(rig.rated_games(&ann), 1);
    for line in [&mut ann, &mut bob] {
        rig.ask(line, Move::Rematch).unwrap();
    }
    let view = rig.game(&mut ann);
    assert_eq!((view.game.number, view.rated), (2, false));
}

#[test]
fn the_one_kept_waiting_leaves_freely_and_the_dodger_is_delayed() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    let is_delay = |event: &Event| matches!(event, Event::Notice(Notice::PairingDelayed { .. }));
    for _ in 0..3 {
        rig.meet([&mut ann, &mut bob], &Terms::default());
        rig.ask(&mut ann, Move::Random).unwrap();
        rig.ask(&mut ann, Move::Ready).unwrap();
        rig.wait(SECOND * 45);
        let ended = battleships::Event::Ended { ending: Ending::Aborted(Abort::Left) };
        assert!(rig.events_of(&mut ann, Hall::Leave).contains(&ended.into()));
    }
    assert!(!rig.events_of(&mut ann, play()).iter().any(is_delay));
    assert!(rig.events_of(&mut bob, play()).iter().any(is_delay));
    assert_eq!(bob.place, HALL);
    rig.wait(SECOND * 60);
    assert_eq!(rig.game(&mut ann).game, rig.game(&mut bob).game);
    assert_eq!(rig.rated_games(&ann), 0);
}

#[test]
fn with_no_clock_an_absence_gets_the_true_answer_at_once() {
    let mut rig = Rig::new(0);
    let [mut ann, mut bob] = rig.gather(["ann", "bob"]);
    rig.slow_game(&mut ann, &mut bob);
    rig.hang_up(bob);
    assert!(rig.refusal(&mut ann, Move::Claim).contains("no clock cannot be claimed"));
    let soon = "bob has 8 more seconds to come back, and then leave aborts the game";
    assert_eq!(rig.refusal(&mut ann, Hall::Leave), soon);
    rig.ask(&mut ann, Move::Resign).unwrap();
    let ending = Ending::Won { winner: Side::B, by: Victory::Resignation };
    assert_eq!(rig.game(&mut ann).ending(), Some(ending));
}

#[test]
fn a_rematch_with_a_clock_ends_a_wait_and_holds_nobody_up() {
    let mut rig = Rig::new(1);
    let [mut ann, mut bob, mut cat] = rig.gather(["ann", "bob", "cat"]);
    rig.ask(&mut ann, Hall::Bot { level: Level::Easy, terms: short_game(300) }).unwrap();
    rig.ask(&mut ann, Move::Resign).unwrap();
    rig.ask(&mut ann, Hall::Seek { terms: short_game(60), people: false, stay: true }).unwrap();
    let events = rig.events_of(&mut ann, Move::Rematch);
    assert!(events.iter().any(|event| matches!(event, Event::Hall(hall::Event::GaveUp { .. }))));
    rig.meet([&mut bob, &mut cat], &short_game(60));
    assert_eq!(rig.game(&mut bob).game, rig.game(&mut cat).game);
}
