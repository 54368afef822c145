use std::collections::BTreeMap;

use super::{Outcome, Placement, Ruleset, ShipId, Shot, Side, Square, Turn, square_set::SquareSet};

/// All that one player knows of the enemy's waters. Bots are given this and no more.
#[derive(Debug, Clone)]
pub struct Chart {
    rules: Ruleset,
    shots: Vec<Shot>,
    fired: SquareSet,
}

/// Ships that the results cannot tell apart, and every place where one of them could lie.
pub(super) struct Berths {
    /// A bit for each ship.
    pub(super) ships: u64,
    pub(super) is_sunk: bool,
    pub(super) places: Vec<Placement>,
}

impl Chart {
    /// Waters that nobody has fired at.
    pub fn new(rules: &Ruleset) -> Self {
        Self { rules: rules.clone(), shots: Vec::new(), fired: SquareSet::default() }
    }

    /// What `side` has learnt from these turns.
    pub fn of(rules: &Ruleset, side: Side, turns: &[Turn]) -> Self {
        let mut chart = Self::new(rules);
        turns
            .iter()
            .filter(|turn| turn.side == side)
            .flat_map(|turn| &turn.shots)
            .for_each(|&shot| chart.mark(shot));
        chart
    }

    /// Adds a result. One off the board, or a second for one square, is dropped.
    pub fn mark(&mut self, shot: Shot) {
        if self.is_untried(shot.square) {
            self.fired.insert(shot.square);
            self.shots.push(shot);
        }
    }

    /// The rules in force.
    pub fn rules(&self) -> &Ruleset {
        &self.rules
    }

    /// Every result, oldest first.
    pub fn shots(&self) -> &[Shot] {
        &self.shots
    }

    /// The squares not yet fired at.
    pub fn untried(&self) -> impl Iterator<Item = Square> {
        Square::all(self.rules.size()).filter(|&square| self.is_untried(square))
    }

    /// The squares where a ship was struck, oldest first.
    pub fn hits(&self) -> impl Iterator<Item = Square> {
        self.shots.iter().filter(|shot| shot.outcome.is_hit()).map(|shot| shot.square)
    }

    /// Whether this ship has been reported sunk.
    pub fn is_sunk(&self, ship: ShipId) -> bool {
        self.sinking(ship).is_some()
    }

    /// Each sunken ship, with the squares that it certainly lay on.
    pub fn wrecks(&self) -> Vec<(ShipId, Vec<Square>)> {
        let mut sunk = self.rules.ships().filter(|&(ship, _)| self.is_sunk(ship)).peekable();
        if sunk.peek().is_none() {
            return Vec::new();
        }
        let berths = self.berths().into_iter().filter(|group| group.is_sunk);
        let mut places: Vec<_> = berths.map(|group| group.places).collect();
        let certain = |places: &[Placement]| -> Vec<Square> {
            let squares = places.first().into_iter().flat_map(|first| first.squares());
            squares.filter(|&square| places.iter().all(|place| place.contains(square))).collect()
        };
        // A square that is certainly one ship's is no other's, which may settle more.
        let count = |places: &[Vec<Placement>]| places.iter().map(Vec::len).sum::<usize>();
        let mut before = usize::MAX;
        while count(&places) < before {
            before = count(&places);
            for ship in 0..places.len() {
                let taken: SquareSet = certain(&places[ship]).into_iter().collect();
                for (_, others) in places.iter_mut().enumerate().filter(|&(other, _)| other != ship)
                {
                    others.retain(|&place| !taken.meets(place));
                }
            }
        }
        sunk.zip(&places).map(|((ship, _), places)| (ship, certain(places))).collect()
    }

    /// The untried squares that can hold no ship, because ships may not touch.
    pub fn open_water(&self) -> Vec<Square> {
        if self.rules.settings().touching {
            return Vec::new();
        }
        let around = |square: Square| {
            let steps = (-1..=1).flat_map(|rows| (-1..=1).map(move |columns| (rows, columns)));
            steps.filter_map(move |(rows, columns)| square.offset(rows, columns))
        };
        let is_corner = |a: Square, b: Square| a.row() != b.row() && a.column() != b.column();
        let corners =
            self.hits().flat_map(|hit| around(hit).filter(move |&near| is_corner(hit, near)));
        let beside_wrecks =
            self.wrecks().into_iter().flat_map(|(_, squares)| squares).flat_map(around);
        let water: SquareSet = corners.chain(beside_wrecks).collect();
        self.untried().filter(|&square| water.contains(square)).collect()
    }

    /// Whether there are more hits than the sunken ships account for.
    pub(super) fn has_wounded_ship(&self) -> bool {
        let sunk = self.rules.ships().filter(|&(ship, _)| self.is_sunk(ship));
        self.hits().count() > sunk.map(|(_, length)| usize::from(length)).sum()
    }

    pub(super) fn is_untried(&self, square: Square) -> bool {
        square.is_on(self.rules.size()) && !self.fired.contains(square)
    }

    /// Every place that agrees with the results, taking each ship on its own.
    pub(super) fn berths(&self) -> Vec<Berths> {
        let hits: SquareSet = self.hits().collect();
        let plain_hits = |shots: &[Shot]| -> SquareSet {
            shots
                .iter()
                .filter(|shot| shot.outcome == Outcome::Hit)
                .map(|shot| shot.square)
                .collect()
        };
        // Misses, and squares where some other ship went down.
        let closed: SquareSet = self
            .shots
            .iter()
            .filter(|shot| shot.outcome != Outcome::Hit)
            .map(|shot| shot.square)
            .collect();
        let keeps_distance = |place: Placement| {
            self.rules.settings().touching
                || place.widened(1).all(|square| !hits.contains(square) || place.contains(square))
        };
        let afloat = |length| -> Vec<_> {
            Placement::all(self.rules.size(), length)
                .filter(|&place| !closed.meets(place) && hits.count_in(place) < length)
                .filter(|&place| keeps_distance(place))
                .collect()
        };
        let sunk_by_shot = |at: usize, length| -> Vec<_> {
            let earlier = plain_hits(&self.shots[..at]);
            Placement::through(self.shots[at].square, self.rules.size(), length)
                .filter(|&place| earlier.count_in(place) == length - 1 && keeps_distance(place))
                .collect()
        };
        let mut berths: Vec<Berths> = Vec::new();
        let mut afloat_by_length = BTreeMap::new();
        for (ship, length) in self.rules.ships() {
            let ships = 1 << ship.index();
            if let Some(at) = self.sinking(ship) {
                berths.push(Berths { ships, is_sunk: true, places: sunk_by_shot(at, length) });
            } else if let Some(&index) = afloat_by_length.get(&length) {
                let alike: &mut Berths = &mut berths[index];
                alike.ships |= ships;
            } else {
                afloat_by_length.insert(length, berths.len());
                berths.push(Berths { ships, is_sunk: false, places: afloat(length) });
            }
        }
        berths
    }

    fn sinking(&self, ship: ShipId) -> Option<usize> {
        self.shots.iter().position(|shot| shot.outcome == Outcome::Sunk(ship))
    }
}
