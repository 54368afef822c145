use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroU16,
    time::Duration,
};

use portside_protocol::{
    battleships::{Clock, First, Terms},
    hall::InviteCode,
    tournament::{Game, Stage, Standing, View},
};
use portside_rules::{
    battleships::Ruleset,
    tournament::{Format, Pairing, PairingId, Schedule, Seed},
};
use serde::{Deserialize, Serialize};

use crate::common::{
    ids::{Player, PlayerId, RoomId},
    origin::AddressDigest,
    time::{DAY, Moment},
};

const LIFETIME_WHILE_OPEN: Duration = DAY.saturating_mul(7);
const LIFETIME_WHEN_OVER: Duration = DAY;

/// Stored, so its layout is fixed.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tournament {
    pub(super) code: InviteCode,
    pub(super) format: Format,
    pub(super) rules: Ruleset,
    pub(super) clock_seconds: NonZeroU16,
    pub(super) organiser: Player,
    pub(super) made_from: Option<AddressDigest>,
    /// When it was made or, once it is over, when it ended.
    pub(super) since: Moment,
    /// All who hear of it: the organiser, the players who have not left, and spectators.
    pub(super) members: BTreeSet<PlayerId>,
    /// Those whom the organiser has removed.
    pub(super) barred: BTreeSet<PlayerId>,
    /// In the order of their seeds, once it has started.
    pub(super) players: Vec<Player>,
    pub(super) schedule: Option<Schedule>,
    /// The games that are being played.
    pub(super) rooms: BTreeMap<PairingId, RoomId>,
    /// The games that are due and have not started. After a restart, each gets its whole time again.
    #[serde(skip)]
    pub(super) calls: BTreeMap<PairingId, Call>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Call {
    pub(super) starts: Moment,
    pub(super) has_warned: bool,
}

impl Tournament {
    pub(super) fn stage(&self) -> Stage {
        match &self.schedule {
            None => Stage::Open,
            Some(schedule) if schedule.is_over() => Stage::Over,
            Some(_) => Stage::Running,
        }
    }

    /// When it is cleared away. One that is running ends by its clocks.
    pub(super) fn expiry(&self) -> Option<Moment> {
        match self.stage() {
            Stage::Open => Some(self.since + LIFETIME_WHILE_OPEN),
            Stage::Running => None,
            Stage::Over => Some(self.since + LIFETIME_WHEN_OVER),
        }
    }

    pub(super) fn seed_of(&self, player: PlayerId) -> Option<Seed> {
        self.players.iter().position(|entered| entered.id == player).map(|index| Seed(index as u8))
    }

    /// Whether a player has entered, and has neither withdrawn nor been knocked out.
    pub(super) fn is_in_contention(&self, player: PlayerId) -> bool {
        let Some(seed) = self.seed_of(player) else { return false };
        self.schedule.as_ref().is_none_or(|schedule| {
            let is_out = schedule.standings().iter().any(|row| row.player == seed && row.is_out);
            !(is_out || schedule.has_withdrawn(seed) || schedule.is_over())
        })
    }

    /// Whether it cannot do without this member yet.
    pub(super) fn needs(&self, player: PlayerId) -> bool {
        (self.organiser.id == player && self.stage() != Stage::Over)
            || self.is_in_contention(player)
    }

    pub(super) fn game(&self, pairing: &Pairing) -> Game {
        Game {
            round: pairing.round,
            players: pairing.players.map(|seed| Some(self.players[seed?.index()].name.clone())),
            playing: self.rooms.contains_key(&pairing.id),
            outcome: pairing.outcome,
        }
    }

    pub(super) fn view(&self) -> Box<View> {
        let pairings = self.schedule.iter().flat_map(Schedule::pairings);
        let is_shown = |pairing: &Pairing| {
            self.format == Format::Knockout || self.rooms.contains_key(&pairing.id)
        };
        let clock = Some(Clock::Seconds(self.clock_seconds));
        Box::new(View {
            code: self.code.clone(),
            format: self.format,
            terms: Terms { rules: self.rules.clone(), clock, first: First::Random },
            organiser: self.organiser.name.clone(),
            stage: self.stage(),
            players: self.table(),
            games: pairings.filter(is_shown).map(|pairing| self.game(&pairing)).collect(),
        })
    }

    fn table(&self) -> Vec<Standing> {
        let Some(standings) = self.schedule.as_ref().map(Schedule::standings) else {
            let entered = |player: &Player| Standing {
                who: player.identity(),
                beaten: Vec::new(),
                losses: 0,
                withdrawn: false,
            };
            return self.players.iter().map(entered).collect();
        };
        let row_of: BTreeMap<_, _> = standings.iter().map(|row| row.player).zip(0..).collect();
        let rows = standings.iter().map(|row| Standing {
            who: self.players[row.player.index()].identity(),
            beaten: row.beaten.iter().map(|seed| row_of[seed]).collect(),
            losses: row.losses,
            withdrawn: row.has_withdrawn,
        });
        rows.collect()
    }
}
