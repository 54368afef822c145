//! Stories of tournaments: absence, withdrawal, rights and restarts.

use std::time::Duration;

use portside_engine::{common::time::DAY, rooms::Command, store::Sanction};
use portside_protocol::{
    Event, Reply,
    battleships::Request as Move,
    hall::{self, InviteCode, Request as Hall},
    tournament::{self, Request, View},
};
use portside_rules::{battleships::Level, tournament::Format};

use crate::{
    habits::short_game,
    line::Line,
    rig::Rig,
    scenarios::{HALL, SECOND},
};

impl Rig {
    fn standings(&mut self, member: &mut Line) -> View {
        let Ok(Reply::Hall(hall::Reply::Standings(view))) = self.ask(member, Request::Standings)
        else {
            panic!()
        };
        *view
    }

    /// With a clock of ten seconds, so that a game waits thirty for a player.
    fn organise(
        &mut self,
        organiser: &mut Line,
        format: Format,
        players: &mut [Line],
    ) -> InviteCode {
        self.ask(organiser, Request::New { format, terms: short_game(10) }).unwrap();
        let code = self.standings(organiser).code;
        for player in players {
            self.ask(player, Hall::Join { code: code.clone() }).unwrap();
        }
        code
    }

    fn winner(&mut self, member: &mut Line) -> Option<String> {
        let view = self.standings(member);
        view.champion().map(|row| row.who.name.to_string())
    }
}

#[test]
fn a_game_waits_for_an_absent_player_and_downtime_is_not_counted() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann", "bob"]);
    rig.organise(&mut org, Format::Knockout, &mut players);
    let [ann, bob] = players;
    rig.hang_up(bob);
    rig.ask(&mut org, Request::Start).unwrap();
    rig.wait(29 * SECOND);
    rig.restart(DAY);
    let (mut org, mut ann) = (rig.come_back(&org), rig.come_back(&ann));
    rig.wait(20 * SECOND);
    rig.pause(DAY);
    rig.wait(20 * SECOND);
    rig.with_engine(|_, cx| cx.services.stall.note_cut_off(cx.now));
    rig.wait(29 * SECOND);
    assert_eq!(rig.winner(&mut org), None);
    rig.wait(SECOND);
    assert_eq!(rig.winner(&mut ann).unwrap(), "ann");
}

#[test]
fn a_slow_game_is_parked_and_a_game_with_a_clock_is_waited_for() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann", "bob"]);
    rig.organise(&mut org, Format::RoundRobin, &mut players);
    let [mut ann, mut bob] = players;
    rig.ask(&mut ann, Hall::Bot { level: Level::Easy, terms: short_game(0) }).unwrap();
    rig.ask(&mut bob, Hall::Bot { level: Level::Easy, terms: short_game(60) }).unwrap();
    rig.ask(&mut org, Request::Start).unwrap();
    let delayed = tournament::Event::Delayed { name: bob.player().name.clone(), seconds: 30 };
    assert!(rig.hear(&mut ann).contains(&delayed.into()));
    rig.ask(&mut bob, Move::Resign).unwrap();
    rig.wait(SECOND);
    assert!(
        rig.hear(&mut ann)
            .contains(&hall::Event::Parked { name: ann.player().name.clone() }.into())
    );

    // Only ann places her fleet.
    rig.ask(&mut ann, Move::Random).unwrap();
    rig.ask(&mut ann, Move::Ready).unwrap();
    assert!(rig.refusal(&mut ann, Move::Reset).contains("only once"));
    rig.wait(30 * SECOND);
    assert_eq!(rig.winner(&mut org).unwrap(), "ann");
}

#[test]
fn only_members_watch_freely_and_only_the_organiser_commands() {
    let mut rig = Rig::new(1);
    let [mut org, mut fan, mut players @ ..] = rig.gather(["org", "fan", "ann", "bob"]);
    let code = rig.organise(&mut org, Format::Knockout, &mut players[..1]);
    assert!(rig.refusal(&mut org, Request::Start).contains("this one has 1"));
    let [mut ann, mut bob] = players;
    rig.ask(&mut bob, Hall::Join { code: code.clone() }).unwrap();
    let name = bob.player().name.clone();
    for request in [Request::Start, Request::Cancel, Request::Remove { name: name.clone() }] {
        assert!(rig.refusal(&mut ann, request).contains("only the organiser"));
    }
    let another = Request::New { format: Format::Knockout, terms: short_game(10) };
    assert!(rig.refusal(&mut ann, another).contains("tournament leave"));
    rig.ask(&mut org, Request::Start).unwrap();
    assert!(rig.refusal(&mut fan, Hall::Join { code: code.clone() }).contains("has started"));

    rig.ask(&mut fan, Hall::Watch { name: name.clone() }).unwrap();
    assert_eq!(fan.place, HALL);
    rig.ask(&mut fan, Request::Watch { code: code.clone() }).unwrap();
    rig.ask(&mut fan, Hall::Watch { name: name.clone() }).unwrap();
    rig.place_fleets([&mut ann, &mut bob]);

    rig.ask(&mut org, Request::Remove { name }).unwrap();
    assert!(rig.game(&mut fan).ending().is_some());
    assert_eq!(rig.winner(&mut fan).unwrap(), "ann");
    assert!(rig.refusal(&mut bob, Hall::Join { code }).contains("not open to you"));
}

#[test]
fn a_game_outlives_the_tournament_that_is_cancelled_under_it() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann", "bob"]);
    rig.organise(&mut org, Format::Knockout, &mut players);
    rig.ask(&mut org, Request::Start).unwrap();
    rig.ask(&mut org, Request::Cancel).unwrap();
    assert!(rig.hear(&mut players[0]).contains(&tournament::Event::Cancelled.into()));
    rig.ask(&mut players[0], Move::Resign).unwrap();
    assert_eq!(rig.count_tournaments(), 0);
}

#[test]
fn one_that_nobody_can_start_or_will_is_cleared_away() {
    let mut rig = Rig::new(1);
    let [mut org, mut other, mut players @ ..] = rig.gather(["org", "other", "ann"]);
    rig.organise(&mut org, Format::Knockout, &mut players);
    rig.organise(&mut other, Format::Knockout, &mut []);
    let banned = org.player().id;
    rig.with_engine(|engine, cx| {
        engine.with_hall(cx, |hall, cx| {
            hall.moderation().sanction(banned, Sanction::Ban(Default::default()), cx)
        })
    });
    assert!(rig.hear(&mut players[0]).contains(&tournament::Event::Cancelled.into()));
    rig.wait(7 * DAY - SECOND);
    assert_eq!(rig.count_tournaments(), 1);
    rig.wait(SECOND);
    assert_eq!(rig.count_tournaments(), 0);
}

#[test]
fn a_final_that_nobody_comes_to_has_no_champion() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann", "bob"]);
    rig.organise(&mut org, Format::Knockout, &mut players);
    for player in players {
        rig.hang_up(player);
    }
    rig.ask(&mut org, Request::Start).unwrap();
    rig.wait(60 * SECOND);
    let view = Box::new(rig.standings(&mut org));
    assert_eq!(tournament::Event::Over(view).to_string(), "Tournament over, with no champion.");
}

#[test]
fn a_finished_tournament_is_announced_once_and_kept_for_good() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann", "bob"]);
    let code = rig.organise(&mut org, Format::Knockout, &mut players);
    let [ann, bob] = players;
    let bob = rig.hang_up(bob);
    rig.ask(&mut org, Request::Start).unwrap();
    rig.wait(400 * DAY);
    let endings = |rig: &mut Rig, player| {
        let mut line = rig.connect(player);
        let is_over = |event: &_| {
            matches!(event, Event::Hall(hall::Event::Tournament(tournament::Event::Over(_))))
        };
        (rig.hear(&mut line).into_iter().filter(is_over).count(), line)
    };
    rig.restart(DAY);
    let arrivals = [ann.player(), &bob, &bob, org.player()].map(|player| endings(&mut rig, player));
    assert_eq!(arrivals.each_ref().map(|(count, _)| *count), [0, 1, 0, 0]);

    let [(_, ann), _, (_, bob), (_, org)] = arrivals;
    for mut member in [ann, bob, org] {
        rig.ask(&mut member, Request::Leave).unwrap();
    }
    rig.wait(DAY);
    rig.restart(DAY);
    assert_eq!(rig.engine.read_hall(|hall| hall.listings().idle().len()), 1);
    let [mut reader] = rig.gather(["cat"]);
    rig.ask(&mut reader, Request::Watch { code }).unwrap();
    assert_eq!(rig.winner(&mut reader).unwrap(), "ann");
}

#[test]
fn a_result_stands_even_if_its_winner_leaves_before_the_hall_has_heard_of_it() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann", "bob"]);
    rig.organise(&mut org, Format::Knockout, &mut players);
    rig.ask(&mut org, Request::Start).unwrap();
    rig.settle();
    let [mut ann, bob] = players;
    // As another thread leaves things, between letting go of the room and taking the hall.
    rig.with_engine(|engine, cx| {
        let room = engine.rooms.iter().next().unwrap();
        let resign =
            Command::Ask { player: bob.player(), address: None, request: Move::Resign.into() };
        room.lock().command(resign, cx).unwrap();
        room.lock().hold(std::mem::take(cx.transaction));
    });
    rig.ask(&mut ann, Request::Leave).unwrap();
    assert_eq!(rig.winner(&mut org).unwrap(), "ann");
}

#[test]
fn chat_to_many_members_waits_its_turn() {
    let mut rig = Rig::new(1);
    let [mut org, mut players @ ..] = rig.gather(["org", "ann"]);
    rig.organise(&mut org, Format::Knockout, &mut players);
    let line = Request::Say { text: "🚢".repeat(200).parse().unwrap() }.into();
    // Each new connection has a chat allowance of its own.
    let is_slowed = (0..200).any(|_| {
        let mut talker = rig.come_back(&org);
        rig.with_engine(|engine, cx| talker.wait_for(engine, &line, cx)) > Duration::ZERO
    });
    assert!(is_slowed);
}
