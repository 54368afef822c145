//! One tournament's players and games, and what its members must hear of each change.

use std::{collections::BTreeMap, time::Duration};

use portside_protocol::{
    Code, Refusal,
    api::{self, TournamentId},
    tournament::{Event, Stage},
};
use portside_rules::{
    battleships::Side,
    text::{PlayerName, fold},
    tournament::{Additions, Field, Format, Outcome, Pairing, PairingId, Round, Schedule, Seed},
};
use rand::{Rng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{
    members::Members,
    setup::Setup,
    table::{Table, Wins},
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::{DAY, Moment},
    },
    rooms::{Access, MatchOpening},
    store::format,
};

const LIFETIME_WHILE_OPEN: Duration = DAY.saturating_mul(7);

/// For a Swiss with nobody to pair.
const LIFETIME_WHILE_STALLED: Duration = DAY;
/// Members who do not play.
const MAX_SPECTATORS: usize = 256;

/// Stored, so its layout is fixed.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::hall) struct Tournament {
    pub(super) setup: Setup,
    /// When it was made or, once it has a result, when the latest came.
    since: Moment,
    pub(super) members: Members,
    /// In the order of their seeds, once it has started.
    players: Vec<Player>,
    schedule: Option<Schedule>,
    /// The games that are being played.
    rooms: BTreeMap<PairingId, RoomId>,
    /// The games that are due and have not started. After a restart, each gets its whole time again.
    #[serde(skip)]
    calls: BTreeMap<PairingId, Call>,
    /// Absent until it is first stored. This and those below are stored last.
    #[serde(skip)]
    id: Option<TournamentId>,
    #[serde(skip)]
    wins: Wins,
    /// Whether a job is pairing its next round.
    #[serde(skip)]
    is_pairing: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Call {
    pub(super) starts: Moment,
    pub(super) has_warned: bool,
}

/// A pairing that can be given to a player.
pub(super) struct Award {
    name: PlayerName,
    loser: Option<Seed>,
    /// As it is to be, and the pairings that are decided in it by this. The awarded one is first.
    schedule: Schedule,
    decided: Vec<Pairing>,
    /// Any game of the pairing that is being played, with the player who must resign it.
    pub(super) game: Option<(Player, RoomId)>,
}

impl Tournament {
    pub(super) fn new(setup: Setup, now: Moment) -> Self {
        Self {
            members: Members::new(setup.organiser.id),
            setup,
            since: now,
            players: Vec::new(),
            schedule: None,
            rooms: BTreeMap::new(),
            calls: BTreeMap::new(),
            id: None,
            wins: Wins::new(),
            is_pairing: false,
        }
    }

    /// Nothing, if the bytes are damaged.
    pub(super) fn decode(mut bytes: &[u8]) -> Option<Self> {
        let mut decoded: Self = format::decode_next(&mut bytes).ok()?;
        if !bytes.is_empty() {
            decoded.members.untold = format::decode_next(&mut bytes).ok()?;
        }
        if !bytes.is_empty() {
            let additions: Additions;
            (decoded.id, decoded.wins, decoded.setup.options, additions) =
                format::decode(bytes).ok()?;
            decoded
                .schedule
                .iter_mut()
                .for_each(|schedule| schedule.additions.clone_from(&additions));
        }
        decoded.schedule.iter().all(|all| all.players() == decoded.players.len()).then_some(decoded)
    }

    /// What is stored has a date in place of the engine's time.
    pub(super) fn encode(&mut self, date_of: impl FnOnce(Moment) -> Moment) -> Vec<u8> {
        let since = self.since;
        self.since = date_of(since);
        let mut bytes = format::encode(self);
        let additions = self.schedule.as_ref().map(|all| all.additions.clone()).unwrap_or_default();
        format::encode_into(
            &(&self.members.untold, &self.id, &self.wins, &self.setup.options, additions),
            &mut bytes,
        );
        self.since = since;
        bytes
    }

    /// It is drawn when it is first asked for.
    pub(super) fn id(&mut self, mut rng: &mut dyn Rng) -> TournamentId {
        self.id.get_or_insert_with(|| TournamentId::random(&mut rng)).clone()
    }

    pub(super) fn rooms(&self) -> impl Iterator<Item = RoomId> {
        self.rooms.values().copied()
    }

    pub(super) fn player_named(&self, name: &PlayerName) -> Option<&Player> {
        self.players.iter().find(|player| fold(player.name.as_str()) == fold(name.as_str()))
    }

    /// Whether somebody who is not a member may become one.
    pub(super) fn check_admission(
        &self,
        player: PlayerId,
        is_ignored: bool,
        plays: bool,
    ) -> Result<(), Refusal> {
        if is_ignored || self.members.is_barred(player) {
            return Err(Code::NotYours.because("that tournament is not open to you"));
        }
        let playing =
            self.players.iter().filter(|entered| self.members.contains(entered.id)).count();
        if !plays && self.members.iter().len() - playing >= MAX_SPECTATORS {
            return Err(Code::Limit.because(format_args!(
                "the limit is {MAX_SPECTATORS} spectators in a tournament"
            )));
        }
        Ok(())
    }

    pub(super) fn disqualify(&mut self, player: PlayerId) {
        if let Some((seed, schedule)) = self.seed_of(player).zip(self.schedule.as_mut()) {
            schedule.disqualify(seed);
        }
    }

    pub(super) fn enter(&mut self, player: &Player) -> Vec<Event> {
        self.players.push(player.clone());
        self.schedule.iter_mut().for_each(Schedule::add_latecomer);
        vec![Event::Entered { who: player.identity() }]
    }

    pub(super) fn rename(&mut self, player: PlayerId, name: &PlayerName) {
        for entered in self.players.iter_mut().filter(|entered| entered.id == player) {
            entered.name = name.clone();
        }
    }

    /// The schedule that [`Self::start`] would take.
    pub(super) fn plan(&self) -> Result<Schedule, Refusal> {
        if self.stage() != Stage::Open {
            return Err(Code::WrongPlace.because("the tournament has started already"));
        }
        let mut schedule = Schedule::new(self.setup.format, self.players.len())
            .map_err(|error| Code::WrongPlace.because(error))?;
        self.setup.options.rounds.inspect(|&rounds| schedule.set_rounds(rounds));
        Ok(schedule)
    }

    /// The most games that a schedule could come to, without latecomers.
    pub(super) fn games_in(&self, schedule: &Schedule) -> usize {
        let pairings = match schedule.progress() {
            Some([_, rounds]) => usize::from(rounds) * (schedule.players() / 2),
            None => schedule.pairings().len(),
        };
        pairings * usize::from(self.setup.options.games.get())
    }

    /// The players of a Swiss's next round, unless a job has them already.
    pub(super) fn take_field(&mut self) -> Option<Field> {
        let field = self.schedule.as_ref().filter(|_| !self.is_pairing)?.next_field()?;
        self.is_pairing = true;
        Some(field)
    }

    /// Begins the round that was made of `field`, unless somebody has come or gone since.
    pub(super) fn add_round(&mut self, field: &Field, round: Round) -> Vec<Event> {
        self.is_pairing = false;
        let Some(schedule) =
            self.schedule.as_mut().filter(|all| all.next_field().as_ref() == Some(field))
        else {
            return Vec::new();
        };
        schedule.add_round(round);
        let [round, rounds] = schedule.progress().unwrap_or_default();
        let byes = self
            .table()
            .pairings()
            .filter(|pairing| pairing.round == round && pairing.both().is_none());
        let byes = byes.filter_map(|bye| {
            Some(Event::Bye { round, name: self.name_of(bye.players[Side::A]?) })
        });
        [Event::Round { round, rounds }].into_iter().chain(byes).collect()
    }

    fn name_of(&self, seed: Seed) -> PlayerName {
        self.players[seed.index()].name.clone()
    }

    pub(super) fn check_is_running_swiss(&self, cause: &str) -> Result<(), Refusal> {
        let is_so = self.setup.format == Format::Swiss && self.stage() == Stage::Running;
        is_so.then_some(()).ok_or_else(|| Code::WrongPlace.because(cause))
    }

    /// Whether a player is in a Swiss that is under way, and so may come and go.
    pub(super) fn check_may_rest(&self, player: PlayerId) -> Result<Seed, Refusal> {
        self.check_is_running_swiss("a round can be sat out only in a Swiss that is under way")?;
        self.seed_of(player).ok_or_else(|| Code::NotYours.because("you are not playing in it"))
    }

    pub(super) fn set_resting(&mut self, seed: Seed, resting: bool) -> Vec<Event> {
        let is_out = |all: &&mut Schedule| all.resting().contains(&seed) || all.has_withdrawn(seed);
        let Some(schedule) = self.schedule.as_mut().filter(|all| is_out(all) != resting) else {
            return Vec::new();
        };
        schedule.set_resting(seed, resting);
        vec![Event::Resting { name: self.name_of(seed), resting }]
    }

    /// What it would take to give a player their current or latest pairing.
    pub(super) fn plan_award(&self, seed: Seed) -> Result<Award, Refusal> {
        let name = self.name_of(seed);
        let mut schedule = self
            .schedule
            .clone()
            .ok_or_else(|| Code::WrongPlace.because("the tournament has not started"))?;
        let has_begun = |id| self.rooms.contains_key(&id) || self.wins.contains_key(&id);
        let decided = schedule
            .award(seed, has_begun)
            .map_err(|error| Code::WrongPlace.because(format_args!("{name} {error}")))?;
        let Pairing { id, players, .. } = decided[0];
        let loser = players.into_iter().flatten().find(|&other| other != seed);
        let game = loser
            .map(|loser| self.players[loser.index()].clone())
            .zip(self.rooms.get(&id).copied());
        Ok(Award { name, loser, schedule, decided, game })
    }

    pub(super) fn award(&mut self, award: Award, now: Moment) -> Vec<Event> {
        let Award { name, loser, schedule: changed, decided, .. } = award;
        let round = decided[0].round;
        // The loser may have been called to a game that is now the winner's.
        for called in self
            .table()
            .pairings()
            .filter(|called| called.round > round && called.players.contains(&loser))
        {
            self.calls.remove(&called.id);
        }
        let news = self.decide(now, |schedule| {
            *schedule = changed;
            decided
        });
        [Event::Awarded { round, name }].into_iter().chain(news).collect()
    }

    pub(super) fn start(&mut self, schedule: Schedule, rng: &mut dyn Rng) -> Vec<Event> {
        self.players.shuffle(rng);
        let mut news = vec![Event::Started { players: self.players.len() as u8 }];
        let byes = schedule.pairings().into_iter().filter(Pairing::is_bye);
        news.extend(byes.map(|bye| Event::Game(self.table().game(&bye))));
        self.schedule = Some(schedule);
        news
    }

    /// The games that are due and have not started, each with its players.
    pub(super) fn due(&self) -> Vec<(Pairing, [Player; 2])> {
        let due = self
            .schedule
            .iter()
            .flat_map(Schedule::due)
            .filter(|pairing| !self.rooms.contains_key(&pairing.id));
        due.filter_map(|pairing| {
            let players = pairing.both()?.map(|seed| self.players[seed.index()].clone());
            Some((pairing, players))
        })
        .collect()
    }

    pub(super) fn call(&mut self, pairing: PairingId, make: impl FnOnce() -> Call) -> &mut Call {
        self.calls.entry(pairing).or_insert_with(make)
    }

    /// How many games of a pairing have been won.
    pub(super) fn games_played(&self, pairing: PairingId) -> usize {
        self.wins.get(&pairing).map_or(0, Vec::len)
    }

    pub(super) fn opening(&self, players: [Player; 2], pairing: &Pairing) -> MatchOpening {
        let first = self.schedule.as_ref().map_or(Side::A, |schedule| schedule.first(pairing));
        let first =
            if self.games_played(pairing.id).is_multiple_of(2) { first } else { first.other() };
        MatchOpening {
            players,
            rules: self.setup.rules.clone(),
            clock_seconds: Some(self.setup.clock_seconds),
            access: Access::Tournament,
            first,
            earlier_games: 0,
            earlier_moves: 0,
        }
    }

    pub(super) fn note_started(&mut self, pairing: &Pairing, room: RoomId) -> Vec<Event> {
        self.calls.remove(&pairing.id);
        self.rooms.insert(pairing.id, room);
        vec![Event::Game(self.table().game(pairing))]
    }

    /// A game whose room is lost is played again.
    pub(super) fn forget_rooms(&mut self, is_lost: impl Fn(RoomId) -> bool) {
        self.rooms.retain(|_, room| !is_lost(*room));
    }

    pub(super) fn pairing_in(&self, room: RoomId) -> Option<PairingId> {
        self.rooms.iter().find(|&(_, &own)| own == room).map(|(&id, _)| id)
    }

    /// The game that a player is playing in it.
    pub(super) fn game_of(&self, player: PlayerId) -> Option<(&Player, RoomId)> {
        let seed = self.seed_of(player)?;
        let own = self
            .schedule
            .as_ref()?
            .due()
            .into_iter()
            .find(|pairing| pairing.players.contains(&Some(seed)))?;
        Some((&self.players[seed.index()], *self.rooms.get(&own.id)?))
    }

    pub(super) fn record(
        &mut self,
        pairing: PairingId,
        outcome: Outcome,
        now: Moment,
    ) -> Vec<Event> {
        let mut news = Vec::new();
        if let Outcome::Won(side) = outcome
            && let Some(room) = self.rooms.remove(&pairing)
        {
            self.wins.entry(pairing).or_default().push((room, side));
            let (games, wins) = (self.setup.options.games, self.table().score(pairing));
            let own = (games.get() > 1)
                .then(|| self.table().pairings().find(|own| own.id == pairing))
                .flatten();
            news.extend(own.and_then(|own| {
                Some(Event::Score {
                    round: own.round,
                    players: own.both()?.map(|seed| self.name_of(seed)),
                    wins,
                })
            }));
            if games.winner(wins).is_none() {
                return news;
            }
        }
        news.extend(self.decide(now, |schedule| schedule.record(pairing, outcome)));
        news
    }

    /// Takes a player out, if they are still in.
    pub(super) fn withdraw(&mut self, player: PlayerId, now: Moment) -> Vec<Event> {
        match self.seed_of(player).filter(|_| self.is_in_contention(player)) {
            None => Vec::new(),
            Some(seed) if self.schedule.is_none() => {
                vec![Event::Withdrew { name: self.players.remove(seed.index()).name }]
            }
            Some(seed) => self.decide(now, |schedule| schedule.withdraw(seed)),
        }
    }

    fn decide(
        &mut self,
        now: Moment,
        change: impl FnOnce(&mut Schedule) -> Vec<Pairing>,
    ) -> Vec<Event> {
        let Some(schedule) = &mut self.schedule else { return Vec::new() };
        let (was_over, withdrawn, resting) =
            (schedule.is_over(), schedule.withdrawn().clone(), schedule.resting().clone());
        let decided = change(schedule);
        let name = |seed: &Seed| self.players[seed.index()].name.clone();
        let withdrawn = schedule
            .withdrawn()
            .difference(&withdrawn)
            .map(|seed| Event::Withdrew { name: name(seed) });
        let resting = schedule
            .resting()
            .difference(&resting)
            .map(|seed| Event::Resting { name: name(seed), resting: true });
        let mut news: Vec<_> = withdrawn.chain(resting).collect();
        for pairing in &decided {
            self.rooms.remove(&pairing.id);
            self.calls.remove(&pairing.id);
            news.push(Event::Game(self.table().game(pairing)));
        }
        if !decided.is_empty() || !was_over {
            self.since = now;
            news.extend((self.stage() == Stage::Over).then(|| Event::Over(self.table().view())));
        }
        news
    }

    /// When it is cancelled for never having started, or stopped because its players have gone.
    pub(super) fn expiry(&self) -> Option<Moment> {
        match &self.schedule {
            None => Some(self.since + LIFETIME_WHILE_OPEN),
            Some(schedule) => schedule.is_stalled().then_some(self.since + LIFETIME_WHILE_STALLED),
        }
    }

    /// Makes a Swiss's present round its last.
    pub(super) fn stop(&mut self, now: Moment) -> Vec<Event> {
        let (round, news) = (
            self.schedule.as_ref().and_then(Schedule::progress),
            self.decide(now, |schedule| {
                schedule.stop();
                Vec::new()
            }),
        );
        round.map(|[round, _]| Event::Last { round }).into_iter().chain(news).collect()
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
        (self.setup.organiser.id == player && self.stage() != Stage::Over)
            || self.is_in_contention(player)
    }

    pub(super) fn stage(&self) -> Stage {
        self.table().stage()
    }

    /// What anybody who has its ID may know.
    pub(super) fn published(&self) -> Option<api::Tournament> {
        Some(self.table().published(self.id.clone()?))
    }

    pub(super) fn table(&self) -> Table<'_> {
        Table {
            setup: &self.setup,
            players: &self.players,
            schedule: self.schedule.as_ref(),
            rooms: &self.rooms,
            wins: &self.wins,
        }
    }
}
