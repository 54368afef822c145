//! The chance that each square holds a ship, given a chart.
//!
//! The count walks a tree: first a ship for each hit not yet explained, then the
//! other ships. It may follow only so many paths. Where a node has more branches
//! than paths, an even sample stands for them all, so small positions are counted
//! exactly and large ones estimated without bias. Floating ships of one length are
//! alike, so one of them stands for all.

use std::mem;

use rand::{Rng, RngExt, SeedableRng, rngs::SmallRng};

use super::{Chart, Outcome, Placement, Shot, Square, chart::Berths, square_set::SquareSet};

/// Placements tested for [`Odds::new`], and at most for one position of a review.
pub(super) const FULL_EFFORT: usize = 8_000_000;

/// The chance of a hit on each square, taking every fleet that fits the chart as equally likely.
#[derive(Debug, Clone, PartialEq)]
pub struct Odds {
    size: u8,
    chances: Vec<f64>,
}

/// How to count the ships that no hit has touched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Untouched {
    /// Keeping them clear of each other, as the rules do.
    Apart,
    /// As if they could overlap each other: slightly off, but far quicker and free of noise.
    Independent,
}

impl Odds {
    /// Exact where the fleets are few enough to count, and a close estimate otherwise.
    pub fn new(chart: &Chart) -> Self {
        Self::count(chart, FULL_EFFORT, Untouched::Apart, |_| 1.0)
    }

    /// The chance of a hit, from 0 to 1. It is 0 where a shot has already landed.
    pub fn chance(&self, square: Square) -> f64 {
        if square.is_on(self.size) { self.chances[square.index(self.size)] } else { 0.0 }
    }

    /// The untried squares of `chart`, likeliest first.
    pub fn ranked(&self, chart: &Chart) -> Vec<Square> {
        let mut squares: Vec<_> = chart.untried().collect();
        squares.sort_by(|&a, &b| self.chance(b).total_cmp(&self.chance(a)));
        squares
    }

    /// Counts with at most about `effort` placements tested. A ship of a given length adds
    /// its chance times `worth(length)` to each square.
    pub(super) fn count(
        chart: &Chart,
        effort: usize,
        untouched: Untouched,
        worth: impl Fn(u8) -> f64,
    ) -> Self {
        let berths = chart.berths();
        let tests_in = |group: &Berths| group.places.len() * group.ships.count_ones() as usize;
        let paths = (effort / berths.iter().map(tests_in).sum::<usize>().max(1)).max(1);
        let hits = explanations(chart, &berths);
        let mut count = Count {
            margin: chart.rules().margin(),
            untouched,
            weights: berths.iter().map(|group| vec![0.0; group.places.len()]).collect(),
            berths: &berths,
            // A fixed seed, so that a review reads the same each time.
            rng: SmallRng::seed_from_u64(0),
        };
        let all_ships = (1 << chart.rules().lengths().len()) - 1;
        let mut total = count.explore(&hits, &SquareSet::default(), all_ships, 1.0, paths);
        if total == 0.0 {
            total = count.guess(chart);
        }

        let size = chart.rules().size();
        let mut chances = vec![0.0; usize::from(size).pow(2)];
        for (Berths { places, .. }, weights) in berths.iter().zip(&count.weights) {
            let scale = places.first().map_or(0.0, |place| worth(place.length())) / total;
            for (place, weight) in places.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0) {
                place.squares().for_each(|square| chances[square.index(size)] += weight * scale);
            }
        }
        chart.shots().iter().for_each(|shot| chances[shot.square.index(size)] = 0.0);
        Self { size, chances }
    }
}

/// A group of ships, and one of its berths, by index.
type Choice = (usize, usize);

/// Each hit with the choices that would explain it. Sinkings come first, as they have fewest.
fn explanations(chart: &Chart, berths: &[Berths]) -> Vec<(Square, Vec<Choice>)> {
    let mut hits: Vec<_> = chart.shots().iter().filter(|shot| shot.outcome.is_hit()).collect();
    hits.sort_by_key(|shot| shot.outcome == Outcome::Hit);
    let struck: SquareSet = chart.hits().collect();
    let size = chart.rules().size();
    let mut through = vec![Vec::new(); usize::from(size).pow(2)];
    for (group, Berths { places, .. }) in berths.iter().enumerate() {
        for (berth, &place) in places.iter().enumerate().filter(|&(_, &at)| struck.meets(at)) {
            for square in place.squares().filter(|&square| struck.contains(square)) {
                through[square.index(size)].push((group, berth));
            }
        }
    }
    let choices = |shot: &Shot| (shot.square, mem::take(&mut through[shot.square.index(size)]));
    hits.into_iter().map(choices).collect()
}

struct Count<'a> {
    margin: u8,
    untouched: Untouched,
    berths: &'a [Berths],
    /// How many fleets use each berth.
    weights: Vec<Vec<f64>>,
    rng: SmallRng,
}

impl Count<'_> {
    /// How many fleets complete this one, each counted `weight` times. `unplaced` has a bit for each ship.
    fn explore(
        &mut self,
        hits: &[(Square, Vec<Choice>)],
        blocked: &SquareSet,
        unplaced: u64,
        weight: f64,
        paths: usize,
    ) -> f64 {
        let hits = &hits[hits.iter().take_while(|(square, _)| blocked.contains(*square)).count()..];
        let berths = self.berths;
        let fits = |&(group, berth): &Choice| {
            unplaced & berths[group].ships != 0 && !blocked.meets(berths[group].places[berth])
        };
        let choices: Vec<Choice> = match hits.first() {
            Some((_, choices)) => choices.iter().copied().filter(fits).collect(),
            None if unplaced.count_ones() <= 1 || self.untouched == Untouched::Independent => {
                return self.multiply(blocked, unplaced, weight);
            }
            None => {
                let group = berths.iter().position(|group| unplaced & group.ships != 0);
                let group = group.unwrap_or_default();
                (0..berths[group].places.len()).map(|berth| (group, berth)).filter(fits).collect()
            }
        };

        let taken = choices.len().min(paths);
        let stride = choices.len() as f64 / taken as f64;
        let mut total = 0.0;
        for index in sample(choices.len(), taken, &mut self.rng) {
            let (group, berth) = choices[index];
            let alike = unplaced & berths[group].ships;
            // Any of them could be the one that was hit.
            let ways = if hits.is_empty() { 1 } else { alike.count_ones() };
            let fleets = self.explore(
                hits,
                &blocked.with(berths[group].places[berth], self.margin),
                unplaced & !(1 << alike.trailing_zeros()),
                weight * stride * f64::from(ways),
                paths / taken,
            );
            self.weights[group][berth] += fleets;
            total += fleets;
        }
        total
    }

    /// Counts the unplaced ships as a plain product, which is exact for a single ship.
    fn multiply(&mut self, blocked: &SquareSet, unplaced: u64, weight: f64) -> f64 {
        let is_open = |place: &Placement| !blocked.meets(*place);
        let mut total = weight;
        let mut open = Vec::new();
        for (index, group) in self.berths.iter().enumerate() {
            let ships = (unplaced & group.ships).count_ones();
            if ships > 0 {
                let count = group.places.iter().filter(|place| is_open(place)).count() as f64;
                total *= count.powi(ships as i32);
                open.push((index, f64::from(ships) / count));
            }
        }
        for &(group, share) in open.iter().filter(|_| total > 0.0) {
            for (weight, place) in self.weights[group].iter_mut().zip(&self.berths[group].places) {
                if is_open(place) {
                    *weight += total * share;
                }
            }
        }
        total
    }

    /// For boards so crowded that no sampled path reached a whole fleet: each ship on
    /// its own, drawn towards the hits.
    fn guess(&mut self, chart: &Chart) -> f64 {
        const PULL_OF_A_HIT: f64 = 20.0;
        let hits: SquareSet = chart.hits().collect();
        let mut crowding = vec![0.0; usize::from(chart.rules().size()).pow(2)];
        for (Berths { ships, places, .. }, weights) in self.berths.iter().zip(&mut self.weights) {
            let pull = |&place: &Placement| PULL_OF_A_HIT.powi(hits.count_in(place).into());
            let sum: f64 = places.iter().map(pull).sum();
            for (place, weight) in places.iter().zip(weights) {
                *weight = f64::from(ships.count_ones()) * pull(place) / sum;
                place
                    .squares()
                    .filter(|&square| chart.is_untried(square))
                    .for_each(|square| crowding[square.index(chart.rules().size())] += *weight);
            }
        }
        // Scaled so that no chance passes 1.
        crowding.into_iter().fold(1.0, f64::max)
    }
}

/// `taken` of the indices below `length`, evenly spaced, each as likely as any other.
fn sample<R: Rng>(
    length: usize,
    taken: usize,
    rng: &mut R,
) -> impl Iterator<Item = usize> + use<R> {
    let start = if taken < length { rng.random_range(0..length) } else { 0 };
    (0..taken).map(move |step| (start + step * length / taken) % length)
}
