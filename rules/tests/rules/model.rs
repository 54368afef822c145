//! Whole games, good turns and bad, against a model that keeps nothing but lists of squares.

use portside_rules::battleships::{Fleet, Game, Ruleset, Shot, Side, Square, Status, Turn};
use rand::{
    RngExt,
    rngs::SmallRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::fixtures::{any_rules, launched, seeded, verdict};

struct Model {
    rules: Ruleset,
    fleets: [Fleet; 2],
    /// Where each side has been fired at.
    struck: [Vec<Square>; 2],
    to_move: Side,
    turns: Vec<Turn>,
}

impl Model {
    /// For each ship, its hits and whether it floats.
    fn tallies(&self, side: Side) -> Vec<(u8, bool)> {
        let tallies = self.fleets[side].ships().iter().map(|ship| {
            let hits = ship.squares().filter(|part| self.struck[side].contains(part)).count();
            (hits as u8, hits < ship.squares().count())
        });
        tallies.collect()
    }

    fn floating(&self, side: Side) -> usize {
        self.tallies(side).iter().filter(|&&(_, floats)| floats).count()
    }

    fn winner(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self.floating(side.other()) == 0)
    }

    fn untried(&self) -> Vec<Square> {
        let struck = &self.struck[self.to_move.other()];
        Square::all(self.rules.size()).filter(|square| !struck.contains(square)).collect()
    }

    fn shots_due(&self) -> usize {
        let salvo = self.floating(self.to_move).min(self.untried().len());
        if self.rules.settings().salvo { salvo } else { 1 }
    }

    /// Returns whether the turn was legal.
    fn fire(&mut self, side: Side, squares: &[Square]) -> bool {
        let fresh = self.untried().iter().filter(|square| squares.contains(square)).count();
        if side != self.to_move || squares.len() != self.shots_due() || fresh != squares.len() {
            return false;
        }
        let (ships, struck) = (self.fleets[side.other()].ships(), &mut self.struck[side.other()]);
        let mut shots = Vec::new();
        for &square in squares {
            shots.push(Shot { square, outcome: verdict(&self.rules, ships, struck, square) });
            struck.push(square);
        }
        if !(self.rules.settings().again && shots[0].outcome.is_hit()) {
            self.to_move = side.other();
        }
        self.turns.push(Turn { side, shots });
        true
    }

    /// A legal turn, or one with a single thing that may be wrong.
    fn any_turn(&self, rng: &mut SmallRng) -> (Side, Vec<Square>) {
        let mut squares = self.untried();
        squares.shuffle(rng);
        squares.truncate(self.shots_due());
        let nearby: Vec<_> = Square::all(self.rules.size() + 1).collect();
        let (stray, last) = (*nearby.choose(rng).unwrap(), squares.len() - 1);
        match rng.random_range(0..12) {
            0 => return (self.to_move.other(), squares),
            1 => squares.push(stray),
            2 => squares.truncate(last),
            3 => squares[last] = squares[0],
            4 | 5 => squares[last] = stray,
            _ => {}
        }
        (self.to_move, squares)
    }
}

fn tallies(game: &Game, side: Side) -> Vec<(u8, bool)> {
    let ships = game.player(side).board().unwrap().ships();
    ships.iter().map(|ship| (ship.hits(), ship.status() == Status::Floating)).collect()
}

#[test]
fn games_agree_with_the_model_under_any_rules() {
    for seed in 0..200 {
        let (rules, rng) = (any_rules(seed), &mut seeded(seed));
        let fleets = Side::BOTH.map(|_| Fleet::random(&rules, rng));
        let mut game = launched(&rules, fleets.each_ref());
        let mut model =
            Model { rules, fleets, struck: Default::default(), to_move: Side::A, turns: vec![] };
        while model.winner().is_none() {
            assert_eq!(game.due(), Ok((model.to_move, model.shots_due())), "seed {seed}");
            let (side, squares) = model.any_turn(rng);
            let is_legal = model.fire(side, &squares);
            assert_eq!(game.fire(side, &squares).is_ok(), is_legal, "seed {seed}: {squares:?}");
            assert_eq!(game.winner(), model.winner(), "seed {seed}");
            for side in Side::BOTH {
                assert_eq!(tallies(&game, side), model.tallies(side), "seed {seed}");
            }
        }
        assert_eq!(game.turns().collect::<Vec<_>>(), model.turns, "seed {seed}");
        assert!(game.due().is_err(), "seed {seed}");
    }
}
