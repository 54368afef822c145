//! A tournament's players and games, as they are shown.

use std::collections::BTreeMap;

use portside_protocol::{
    Code, Refusal,
    api::{self, TournamentId},
    battleships::GameId,
    tournament::{Details, Game, Open, Options, Row, Stage, Standing, View},
};
use portside_rules::{
    battleships::Side,
    tournament::{Format, Pairing, PairingId, Schedule},
};

use super::setup::Setup;
use crate::common::ids::{Player, RoomId};

const MAX_AWARDS_SHOWN: usize = 50;

/// The games of each pairing that have been won, in order. Stored, so its layout is fixed.
pub(super) type Wins = BTreeMap<PairingId, Vec<(RoomId, Side)>>;

pub(super) struct Table<'a> {
    pub(super) setup: &'a Setup,
    pub(super) players: &'a [Player],
    pub(super) schedule: Option<&'a Schedule>,
    pub(super) rooms: &'a BTreeMap<PairingId, RoomId>,
    pub(super) wins: &'a Wins,
}

impl Table<'_> {
    pub(super) fn pairings(&self) -> impl Iterator<Item = Pairing> + use<> {
        self.schedule.map(Schedule::pairings).unwrap_or_default().into_iter()
    }

    pub(super) fn game(&self, pairing: &Pairing) -> Game {
        Game {
            round: pairing.round,
            players: pairing.players.map(|seed| Some(self.players[seed?.index()].name.clone())),
            playing: self.rooms.contains_key(&pairing.id),
            outcome: pairing.outcome,
        }
    }

    fn won(&self, pairing: PairingId) -> &[(RoomId, Side)] {
        self.wins.get(&pairing).map_or(&[], Vec::as_slice)
    }

    pub(super) fn score(&self, pairing: PairingId) -> [u8; 2] {
        Side::BOTH.map(|side| {
            self.won(pairing).iter().filter(|(_, winner)| *winner == side).count() as u8
        })
    }

    fn is_awarded(&self, pairing: &Pairing) -> bool {
        self.schedule.is_some_and(|schedule| schedule.is_awarded(pairing.id))
    }

    fn published_game(&self, pairing: &Pairing) -> api::TournamentGame {
        let rooms =
            self.won(pairing.id).iter().map(|(room, _)| room).chain(self.rooms.get(&pairing.id));
        let mut games: Vec<_> =
            rooms.map(|room| GameId { room: room.0 as u64, number: 1 }).collect();
        api::TournamentGame {
            pairing: self.game(pairing),
            game: games.pop(),
            earlier_games: games,
            wins: self.score(pairing.id),
            awarded: self.is_awarded(pairing),
        }
    }

    /// The best first or, before the start, as they entered.
    fn standings(&self) -> (Vec<Standing>, Vec<Row>) {
        let Some(schedule) = self.schedule else {
            let entered = |player: &Player| Standing {
                who: player.identity(),
                beaten: Vec::new(),
                losses: 0,
                withdrawn: false,
            };
            return self.players.iter().map(|player| (entered(player), Row::default())).unzip();
        };
        let standings = schedule.standings();
        let row_of: BTreeMap<_, _> =
            standings.iter().map(|row| row.player).zip(0..=u8::MAX).collect();
        let rows = standings.iter().map(|row| {
            let standing = Standing {
                who: self.players[row.player.index()].identity(),
                beaten: row.beaten.iter().map(|seed| row_of[seed]).collect(),
                losses: row.losses,
                withdrawn: row.has_withdrawn,
            };
            let resting = schedule.resting().contains(&row.player);
            (standing, Row { points: row.points, opponents_points: row.opponents_points, resting })
        });
        rows.unzip()
    }

    pub(super) fn stage(&self) -> Stage {
        match self.schedule {
            None => Stage::Open,
            Some(schedule) if schedule.is_over() => Stage::Over,
            Some(_) => Stage::Running,
        }
    }

    /// Whether one more may play.
    pub(super) fn check_entry(&self) -> Result<(), Refusal> {
        let (advice, most) = (
            format!("to follow it, type tournament watch {}", self.setup.code),
            self.setup.format.max_players(),
        );
        if self.schedule.is_some_and(|schedule| !schedule.admits_latecomers()) {
            let state = if self.setup.format == Format::Swiss {
                "is at least half over"
            } else {
                "has started"
            };
            return Err(Code::WrongPlace.because(format_args!("that tournament {state}; {advice}")));
        }
        if self.players.len() >= most {
            return Err(Code::Limit
                .because(format_args!("that tournament has all of its {most} players; {advice}")));
        }
        Ok(())
    }

    pub(super) fn view(&self) -> Box<View> {
        self.view_and_details().0
    }

    pub(super) fn view_and_details(&self) -> (Box<View>, Details) {
        let ((players, rows), pairings) = (self.standings(), Vec::from_iter(self.pairings()));
        let is_shown = |pairing: &&Pairing| {
            self.setup.format == Format::Knockout || self.rooms.contains_key(&pairing.id)
        };
        let view = View {
            code: self.setup.code.clone(),
            format: self.setup.format,
            terms: self.setup.terms(),
            organiser: self.setup.organiser.name.clone(),
            stage: self.stage(),
            players,
            games: pairings.iter().filter(is_shown).map(|pairing| self.game(pairing)).collect(),
        };
        let awarded =
            pairings.iter().rev().filter(|pairing| self.is_awarded(pairing)).take(MAX_AWARDS_SHOWN);
        let progress = self.schedule.and_then(Schedule::progress);
        let details = Details {
            options: Options {
                rounds: progress.map(|[_, rounds]| rounds).or(self.setup.options.rounds),
                ..self.setup.options.clone()
            },
            round: progress.map_or(0, |[round, _]| round),
            open: self.check_entry().is_ok(),
            rows,
            awarded: awarded.map(|pairing| self.game(pairing)).collect(),
        };
        (Box::new(view), details)
    }

    pub(super) fn published(&self, id: TournamentId) -> api::Tournament {
        let (view, details) = self.view_and_details();
        let champion = view.champion().map(|row| row.who.name.clone());
        let View { format, terms, organiser, stage, players, .. } = *view;
        let games = self.pairings().map(|pairing| self.published_game(&pairing)).collect();
        api::Tournament { id, format, terms, organiser, stage, champion, players, games, details }
    }

    pub(super) fn listed(&self) -> Open {
        Open {
            code: self.setup.code.clone(),
            title: self.setup.options.title.clone(),
            format: self.setup.format,
            terms: self.setup.terms(),
            organiser: self.setup.organiser.name.clone(),
            players: self.players.len() as u8,
            open: self.check_entry().is_ok(),
        }
    }
}
