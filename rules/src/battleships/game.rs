use serde::{Deserialize, Serialize};

use super::{
    Board, Draft, Fleet, PlaceError, Placement, Player, Ruleset, Shot, ShotError, Side, Square,
};

/// What one side fired in one go: a shot, or a salvo.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Turn {
    pub side: Side,
    pub shots: Vec<Shot>,
}

impl Turn {
    /// The squares fired at.
    pub fn squares(&self) -> Vec<Square> {
        self.shots.iter().map(|shot| shot.square).collect()
    }
}

/// One game, from empty boards to a sunken fleet.
#[derive(Debug, Clone)]
pub struct Game {
    rules: Ruleset,
    players: [Player; 2],
    first: Side,
    to_move: Side,
    /// Flat rather than a list of turns, so that a move allocates nothing.
    log: Vec<Logged>,
    turns_played: u16,
    /// Where the last turn starts in the log, so that a move need read no earlier part of it.
    last_turn: usize,
}

#[derive(Debug, Clone, Copy)]
struct Logged {
    turn: u16,
    side: Side,
    shot: Shot,
}

impl Logged {
    fn as_turn(shots: &[Self]) -> Option<Turn> {
        Some(Turn {
            side: shots.first()?.side,
            shots: shots.iter().map(|logged| logged.shot).collect(),
        })
    }
}

impl Game {
    /// A game in which `first` will fire first.
    pub fn new(rules: &Ruleset, first: Side) -> Self {
        let players = Side::BOTH.map(|_| Player::Placing(Draft::new(rules)));
        Self {
            rules: rules.clone(),
            players,
            first,
            to_move: first,
            log: Vec::new(),
            turns_played: 0,
            last_turn: 0,
        }
    }

    /// The rules in force.
    pub fn rules(&self) -> &Ruleset {
        &self.rules
    }

    /// Who fires, or fired, first.
    pub fn first(&self) -> Side {
        self.first
    }

    /// One side's ships.
    pub fn player(&self, side: Side) -> &Player {
        &self.players[side]
    }

    /// Replaces what a side has placed so far.
    pub fn arrange(&mut self, side: Side, ships: &[Option<Placement>]) -> Result<(), PlaceError> {
        let mut draft = Draft::new(&self.rules);
        for ((ship, _), at) in self.rules.ships().zip(ships) {
            at.map_or(Ok(()), |at| draft.place(ship, at))?;
        }
        self.players[side] = Player::Placing(draft);
        Ok(())
    }

    /// Fixes a side's fleet. The battle starts when both are fixed.
    pub fn launch(&mut self, side: Side, fleet: &Fleet) {
        self.players[side] = Player::Ready(Board::new(&self.rules, fleet));
    }

    /// Who must fire, and at how many squares.
    pub fn due(&self) -> Result<(Side, usize), ShotError> {
        let (own, target) = self.boards(self.to_move).ok_or(ShotError::NotStarted)?;
        if self.winner().is_some() {
            return Err(ShotError::Over);
        }
        Ok((
            self.to_move,
            if self.rules.settings().salvo { own.floating().min(target.untried()) } else { 1 },
        ))
    }

    /// Whether [`Self::fire`] would accept these shots.
    pub fn check(&self, side: Side, squares: &[Square]) -> Result<(), ShotError> {
        let (to_move, due) = self.due()?;
        let (_, target) =
            self.boards(side).filter(|_| side == to_move).ok_or(ShotError::OutOfTurn)?;
        if squares.len() != due {
            return Err(ShotError::Count { due, given: squares.len() });
        }
        squares.iter().enumerate().try_for_each(|(index, &square)| {
            target.check(square)?;
            if squares[..index].contains(&square) { Err(ShotError::Twice(square)) } else { Ok(()) }
        })
    }

    /// Plays a turn, whole or not at all.
    pub fn fire(&mut self, side: Side, squares: &[Square]) -> Result<(), ShotError> {
        self.check(side, squares)?;
        let turn = self.turns_played;
        let Player::Ready(target) = &mut self.players[side.other()] else {
            return Err(ShotError::NotStarted);
        };
        (self.turns_played, self.last_turn) = (turn + 1, self.log.len());
        let mut again = false;
        for &square in squares {
            let outcome = target.receive(square)?;
            again = outcome.is_hit() && self.rules.settings().again;
            self.log.push(Logged { turn, side, shot: Shot { square, outcome } });
        }
        if !again {
            self.to_move = side.other();
        }
        Ok(())
    }

    /// The side with ships left, once the other has none.
    pub fn winner(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| {
            self.players[side.other()].board().is_some_and(|board| board.floating() == 0)
        })
    }

    /// How many turns have been played.
    pub fn turns_played(&self) -> u16 {
        self.turns_played
    }

    /// Every turn so far.
    pub fn turns(&self) -> impl DoubleEndedIterator<Item = Turn> {
        self.log.chunk_by(|a, b| a.turn == b.turn).filter_map(Logged::as_turn)
    }

    /// The last of [`Self::turns`].
    pub fn last_turn(&self) -> Option<Turn> {
        Logged::as_turn(&self.log[self.last_turn..])
    }

    fn boards(&self, side: Side) -> Option<(&Board, &Board)> {
        self.players[side].board().zip(self.players[side.other()].board())
    }
}
