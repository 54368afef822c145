//! One Swiss tournament after another, whose organiser holds the server to every result.

use std::collections::BTreeSet;

use futures::future::join_all;
use portside_protocol::{
    Encoding, Event, Hello, Reply,
    battleships::{self, Terms},
    hall::{self, InviteCode},
    tournament::{self, Game, Options, Request, Stage, View},
};
use portside_rules::tournament::{Format, Outcome};
use portside_tests::{
    Client, Lost, hello,
    matches::{tiny, try_move},
};
use tokio::sync::watch;

use crate::{
    process::Daemon,
    scenes::{clock, stats},
};

const PLAYERS: usize = 6;
const ROUNDS: u8 = 3;

/// A winner and a loser, who meet only once in a Swiss.
type Win = [String; 2];

pub(super) struct Club {
    /// The tournament that is under way, and the results that were announced in it.
    current: Option<(InviteCode, BTreeSet<Win>)>,
    finished: Vec<(InviteCode, BTreeSet<Win>)>,
}

/// What the players are to do.
#[derive(Clone)]
enum Order {
    Wait,
    Enter(InviteCode),
    GoHome,
}

/// The organiser, and then the players. They are bots, which get no break between their games.
pub(super) async fn connect(daemon: &Daemon) -> Vec<Client> {
    join_all((0..=PLAYERS).map(async |number| {
        let hello = Hello { bot: true, ..hello(&format!("member-{number}")) };
        Client::try_connect(daemon.address, &hello, Encoding::Bincode).await.unwrap()
    }))
    .await
}

impl Club {
    pub(super) async fn found(members: &mut [Client]) -> Self {
        hold(&mut members[0]).await.unwrap();
        Self { current: None, finished: Vec::new() }
    }

    /// Goes on until the lines drop or, if this `is_last`, to the end of a tournament.
    pub(super) async fn play(&mut self, members: &mut [Client], is_last: bool) -> Result<(), Lost> {
        let ((organiser, players), (orders, _)) =
            (members.split_first_mut().unwrap(), watch::channel(Order::Wait));
        let playing = join_all(players.iter_mut().map(|player| play(player, orders.subscribe())));
        let (organised, played) = tokio::join!(self.organise(organiser, &orders, is_last), playing);
        played.into_iter().chain([organised]).collect()
    }

    async fn organise(
        &mut self,
        organiser: &mut Client,
        orders: &watch::Sender<Order>,
        is_last: bool,
    ) -> Result<(), Lost> {
        loop {
            let Reply::Hall(hall::Reply::Standings(view)) =
                organiser.try_must(Request::Standings).await?
            else {
                panic!()
            };
            self.note(&view);
            match view.stage {
                Stage::Open if view.players.len() == PLAYERS => {
                    _ = organiser.try_must(Request::Start).await?
                }
                Stage::Open => {
                    orders.send_replace(Order::Enter(view.code));
                    next_news(organiser).await?;
                }
                Stage::Running => {
                    if let tournament::Event::Game(game) = next_news(organiser).await? {
                        self.current.as_mut().unwrap().1.extend(win_in(game));
                    }
                }
                Stage::Over if is_last => {
                    orders.send_replace(Order::GoHome);
                    return Ok(());
                }
                Stage::Over => hold(organiser).await?,
            }
        }
    }

    fn note(&mut self, view: &View) {
        let name = |row: u8| view.players[usize::from(row)].who.name.to_string();
        let wins: BTreeSet<_> = (0..)
            .zip(&view.players)
            .flat_map(|(row, player)| {
                player.beaten.iter().map(move |&beaten| [row, beaten].map(name))
            })
            .collect();
        if let Some((code, told)) = self.current.take() {
            assert!(code == view.code && told.is_subset(&wins), "{told:?} became {view:?}");
        }
        let noted = (view.code.clone(), wins);
        if view.stage != Stage::Over {
            self.current = Some(noted);
        } else if self.finished.last() != Some(&noted) {
            assert_eq!(noted.1.len(), usize::from(ROUNDS) * PLAYERS / 2, "{view:?}");
            self.finished.push(noted);
        }
    }

    /// Checks that each game counted once. Returns the number of tournaments.
    pub(super) async fn audit(&self, members: &mut [Client]) -> usize {
        for member in members {
            let (name, stats) = (member.name(), stats(member).await);
            let wins = || self.finished.iter().flat_map(|(_, wins)| wins);
            let told = [0, 1].map(|side| wins().filter(|win| win[side] == name).count() as u32);
            assert_eq!([stats.wins, stats.losses], told, "{name}");
        }
        self.finished.len()
    }
}

async fn hold(organiser: &mut Client) -> Result<(), Lost> {
    let options = Options { rounds: Some(ROUNDS), ..Options::default() };
    let terms = Terms { clock: clock(600), ..tiny() };
    organiser.try_must(Request::Hold { format: Format::Swiss, terms, options }).await?;
    // So that no news of the last one is taken for this one's.
    let is_new =
        |news| matches!(news, tournament::Event::Member(view) if view.stage == Stage::Open);
    while !is_new(next_news(organiser).await?) {}
    Ok(())
}

async fn next_news(member: &mut Client) -> Result<tournament::Event, Lost> {
    loop {
        if let Event::Hall(hall::Event::Tournament(event)) = member.try_event(|_| true).await? {
            return Ok(event);
        }
    }
}

fn win_in(Game { players, outcome, .. }: Game) -> Option<Win> {
    let Outcome::Won(side) = outcome? else { panic!("{players:?} did not play: {outcome:?}") };
    Some([side, side.other()].map(|side| players[side].as_ref().unwrap().to_string()))
}

async fn play(player: &mut Client, mut orders: watch::Receiver<Order>) -> Result<(), Lost> {
    let is_due = |view: &battleships::View| view.must_place() || view.must_fire().is_some();
    let mut entered = None;
    loop {
        tokio::select! {
            due = player.try_until(|player| player.view.as_ref().is_some_and(is_due)) => {
                due?;
                try_move(player).await?;
            }
            _ = orders.changed() => {
                let order = orders.borrow_and_update().clone();
                match order {
                    Order::Enter(code) if entered.replace(code.clone()).as_ref() != Some(&code) => {
                        player.try_must(hall::Request::Join { code }).await?;
                    }
                    Order::GoHome => return Ok(()),
                    _ => {}
                }
            }
        }
    }
}
