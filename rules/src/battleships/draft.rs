use rand::Rng;

use super::{Fleet, PlaceError, Placement, Ruleset, ShipId, packing, square_set::SquareSet};

/// A fleet being placed. What is placed so far is always legal.
#[derive(Debug, Clone)]
pub struct Draft {
    rules: Ruleset,
    ships: Vec<Option<Placement>>,
}

impl Draft {
    /// An empty board.
    pub fn new(rules: &Ruleset) -> Self {
        Self { rules: rules.clone(), ships: vec![None; rules.lengths().len()] }
    }

    /// Where each ship lies, in the fleet's order.
    pub fn ships(&self) -> &[Option<Placement>] {
        &self.ships
    }

    /// The first unplaced ship of this length.
    pub fn unplaced_of_length(&self, length: u8) -> Result<ShipId, PlaceError> {
        self.unplaced()
            .find(|&(_, own)| own == length)
            .map(|(ship, _)| ship)
            .ok_or(PlaceError::NoneOfLength(length))
    }

    /// Places a ship, or moves it if it is placed already.
    pub fn place(&mut self, ship: ShipId, at: Placement) -> Result<(), PlaceError> {
        let name = |ship| self.rules.ship_name(ship);
        let length = *self.rules.lengths().get(ship.index()).ok_or(PlaceError::NoSuchShip)?;
        if at.length() != length {
            return Err(PlaceError::WrongLength { ship: name(ship), length, at });
        }
        if !at.is_on(self.rules.size()) {
            return Err(PlaceError::OffBoard(name(ship)));
        }
        let within = |margin| {
            let near = SquareSet::default().with(at, margin);
            let mut others =
                self.rules.ships().zip(&self.ships).filter(|&((other, _), _)| other != ship);
            others
                .find(|(_, placed)| placed.is_some_and(|placed| near.meets(placed)))
                .map(|((other, _), _)| name(other))
        };
        if let Some(other) = within(0) {
            return Err(PlaceError::Overlap(name(ship), other));
        }
        if let Some(other) = within(self.rules.margin()) {
            return Err(PlaceError::Touch(name(ship), other));
        }
        self.ships[ship.index()] = Some(at);
        Ok(())
    }

    /// Places what is left at random, or deals again if nothing is.
    pub fn fill(&mut self, rng: &mut impl Rng) -> Result<(), PlaceError> {
        if self.unplaced().next().is_none() {
            self.ships.fill(None);
        }
        let mut taken = SquareSet::default();
        self.ships.iter().flatten().for_each(|&ship| taken.reserve(ship, self.rules.margin()));
        let lengths: Vec<_> = self.unplaced().map(|(_, length)| length).collect();
        let dealt = packing::deal(self.rules.area(), &taken, &lengths, |_| 1, rng)
            .ok_or(PlaceError::NoRoom)?;
        for (slot, at) in self.ships.iter_mut().filter(|slot| slot.is_none()).zip(dealt) {
            *slot = Some(at);
        }
        Ok(())
    }

    /// The fleet, once every ship is placed.
    pub fn finish(&self) -> Result<Fleet, PlaceError> {
        match self.unplaced().next() {
            Some((ship, _)) => Err(PlaceError::Unplaced(self.rules.ship_name(ship))),
            None => Ok(Fleet(self.ships.iter().flatten().copied().collect())),
        }
    }

    fn unplaced(&self) -> impl Iterator<Item = (ShipId, u8)> {
        self.rules.ships().filter(|(ship, _)| self.ships[ship.index()].is_none())
    }
}

/// The ways to make a fleet, which all go through a draft.
impl Fleet {
    /// Checks one placement for each ship, in the fleet's order.
    pub fn new(rules: &Ruleset, ships: &[Placement]) -> Result<Self, PlaceError> {
        let mut draft = Draft::new(rules);
        for (index, &at) in (0..=u8::MAX).zip(ships) {
            draft.place(ShipId(index), at)?;
        }
        draft.finish()
    }

    /// A fleet drawn evenly from all legal fleets, unless the board is extremely crowded.
    pub fn random(rules: &Ruleset, rng: &mut impl Rng) -> Self {
        let mut draft = Draft::new(rules);
        draft
            .fill(rng)
            .and_then(|()| draft.finish())
            .expect("a ruleset's fleet fits its empty board")
    }
}
