//! Finding room for ships: at random where there is plenty, by search where there is little.

use std::{iter::repeat_n, rc::Rc};

use rand::{
    Rng, RngExt,
    seq::{IndexedRandom, IteratorRandom},
};

use super::{Placement, Square, square_set::SquareSet};

/// A board, as far as fitting ships on it goes.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub(super) size: u8,
    /// How much open water must lie between two ships.
    pub(super) margin: u8,
}

/// Steps before the search calls a fleet too crowded. Stored rulesets passed at this
/// figure, so it may grow but never shrink.
const SEARCH_STEPS: u32 = 30_000;
/// Ships dropped before a fleet counts as too crowded to deal by trial. The Russian
/// fleet needs about 20,000 on average.
const DEAL_DROPS: usize = 300_000;
/// Ships dropped before giving up on a fleet of which no trial has placed even half.
const HOPELESS_DROPS: usize = 3_000;
const SHUFFLES: usize = 3;

/// A random place for each of `lengths` (longest first), clear of `taken`. A place is drawn as
/// often as its `weight` says.
pub(super) fn deal(
    area: Area,
    taken: &SquareSet,
    lengths: &[u8],
    weight: impl Fn(Placement) -> u8,
    rng: &mut impl Rng,
) -> Option<Vec<Placement>> {
    let mut choices: Vec<Rc<[Placement]>> = Vec::new();
    for (index, &length) in lengths.iter().enumerate() {
        choices.push(match choices.last() {
            Some(same) if lengths[index - 1] == length => same.clone(),
            _ => {
                // Pushing is several times quicker here than collecting, and each game deals two fleets.
                let mut places = Vec::with_capacity(2 * usize::from(area.size).pow(2));
                Placement::all(area.size, length)
                    .filter(|&at| !taken.meets(at))
                    .for_each(|at| places.extend(repeat_n(at, weight(at).into())));
                places.into()
            }
        });
    }
    deal_by_trial(area, &choices, rng).or_else(|| {
        let mut ships = pack(area, taken, lengths)?;
        shuffle(area, &choices, &mut ships, rng);
        Some(ships)
    })
}

/// Starts over at any clash. Retrying only the ship that clashed would favour some fleets.
fn deal_by_trial(
    area: Area,
    choices: &[Rc<[Placement]>],
    rng: &mut impl Rng,
) -> Option<Vec<Placement>> {
    let mut ships = Vec::with_capacity(choices.len());
    let (mut blocked, mut most_placed) = (SquareSet::default(), 0);
    for drops in 0..DEAL_DROPS {
        let Some(places) = choices.get(ships.len()) else { return Some(ships) };
        most_placed = most_placed.max(ships.len());
        if drops >= HOPELESS_DROPS && 2 * most_placed < choices.len() {
            return None;
        }
        let place = *places.choose(rng)?;
        if blocked.meets(place) {
            ships.clear();
            blocked = SquareSet::default();
        } else {
            ships.push(place);
            blocked.reserve(place, area.margin);
        }
    }
    None
}

/// Lifts each ship in turn and drops it anywhere it fits, to hide the search's order.
fn shuffle(area: Area, choices: &[Rc<[Placement]>], ships: &mut [Placement], rng: &mut impl Rng) {
    for _ in 0..SHUFFLES * ships.len() {
        let lifted = rng.random_range(0..ships.len());
        let mut blocked = SquareSet::default();
        for (_, &ship) in ships.iter().enumerate().filter(|&(index, _)| index != lifted) {
            blocked.reserve(ship, area.margin);
        }
        let open = choices[lifted].iter().filter(|&&place| !blocked.meets(place));
        if let Some(&place) = open.choose(rng) {
            ships[lifted] = place;
        }
    }
}

/// Some place for each of `lengths` (longest first), clear of `taken`. Always the same one.
pub(super) fn pack(area: Area, taken: &SquareSet, lengths: &[u8]) -> Option<Vec<Placement>> {
    // Give each ship its margin below and to the right, and the board too: then ships
    // are plain rectangles, and the area left over bounds what the search may waste.
    let margin = i32::from(area.margin);
    let needed: i32 =
        lengths.iter().map(|&length| (i32::from(length) + margin) * (1 + margin)).sum();
    let spare = (i32::from(area.size) + margin).pow(2) - needed;
    let squares: Vec<_> = Square::all(area.size).collect();
    let mut search = Search { area, left: lengths.to_vec(), placed: Vec::new(), steps: 0 };
    search.fill(&squares, taken, spare).then(|| {
        search.placed.sort_by_key(|ship| std::cmp::Reverse(ship.length()));
        search.placed
    })
}

struct Search {
    area: Area,
    left: Vec<u8>,
    placed: Vec<Placement>,
    steps: u32,
}

impl Search {
    /// Each open square, in order, either starts a ship or is wasted.
    fn fill(&mut self, squares: &[Square], blocked: &SquareSet, mut spare: i32) -> bool {
        if self.left.is_empty() {
            return true;
        }
        for (at, &square) in
            squares.iter().enumerate().filter(|&(_, &square)| !blocked.contains(square))
        {
            self.steps += 1;
            if spare < 0 || self.steps > SEARCH_STEPS {
                return false;
            }
            for index in 0..self.left.len() {
                if index > 0 && self.left[index - 1] == self.left[index] {
                    continue;
                }
                let length = self.left.remove(index);
                for place in Placement::starting_at(square, self.area.size, length)
                    .filter(|&place| !blocked.meets(place))
                {
                    self.placed.push(place);
                    if self.fill(&squares[at + 1..], &blocked.with(place, self.area.margin), spare)
                    {
                        return true;
                    }
                    self.placed.pop();
                }
                self.left.insert(index, length);
            }
            spare -= 1;
        }
        false
    }
}
