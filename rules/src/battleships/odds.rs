//! The chance that each square holds a ship, given a chart.
//!
//! The count walks a tree: first a ship for each hit not yet explained, then the
//! other ships. It may follow only so many paths. Where a node has more branches
//! than paths, an even sample stands for them all, so small positions are counted
//! exactly and large ones estimated without bias. Floating ships of one length are
//! alike, so one of them stands for all.

use std::mem;

use rand::{Rng, RngExt, SeedableRng, rngs::SmallRng};

use super::{
    Chart, Outcome, Placement, Ruleset, Shot, Square, chart::Berths, square_set::SquareSet,
    style::Style,
};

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
        Self::in_style(chart, &chart.berths(), Style::Uniform, effort, untouched, &worth).0
    }

    /// As [`Self::count`], for an opponent who places in one of several styles. Each style is
    /// given with its likelihood beforehand, and is then weighed by how well it explains the chart.
    pub(super) fn of_unknown_style(
        chart: &Chart,
        styles: [(Style, f64); 3],
        effort: usize,
        worth: impl Fn(u8) -> f64,
    ) -> Self {
        let berths = chart.berths();
        let counts = styles.map(|(style, likelihood)| {
            let (odds, fleets) =
                Self::in_style(chart, &berths, style, effort, Untouched::Independent, &worth);
            (odds, likelihood * fleets)
        });
        let total: f64 = counts.iter().map(|(_, belief)| belief).sum();
        let mut mixed = counts[0].0.clone();
        if total > 0.0 {
            for (square, chance) in mixed.chances.iter_mut().enumerate() {
                let shares =
                    counts.iter().map(|(odds, belief)| odds.chances[square] * (belief / total));
                *chance = shares.sum();
            }
        }
        mixed
    }

    /// Also returns how many fleets fit the chart, each counted as often as the style favours it.
    fn in_style(
        chart: &Chart,
        berths: &[Berths],
        style: Style,
        effort: usize,
        untouched: Untouched,
        worth: &dyn Fn(u8) -> f64,
    ) -> (Self, f64) {
        let tests_in = |group: &Berths| group.places.len() * group.ships.count_ones() as usize;
        let paths = (effort / berths.iter().map(tests_in).sum::<usize>().max(1)).max(1);
        let hits = explanations(chart, berths);
        let mut count = Count {
            margin: chart.rules().margin(),
            untouched,
            weights: berths.iter().map(|group| vec![0.0; group.places.len()]).collect(),
            favour: berths
                .iter()
                .map(|group| favour(style, chart.rules(), &group.places))
                .collect(),
            berths,
            // A fixed seed, so that a review reads the same each time.
            rng: SmallRng::seed_from_u64(0),
        };
        let all_ships = (1 << chart.rules().lengths().len()) - 1;
        let fleets = count.explore(&hits, &SquareSet::default(), all_ships, 1.0, paths);
        let total = if fleets == 0.0 { count.guess(chart) } else { fleets };

        let size = chart.rules().size();
        let mut chances = vec![0.0; usize::from(size).pow(2)];
        for (Berths { places, .. }, weights) in berths.iter().zip(&count.weights) {
            let scale = places.first().map_or(0.0, |place| worth(place.length())) / total;
            for (place, weight) in places.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0) {
                place.squares().for_each(|square| chances[square.index(size)] += weight * scale);
            }
        }
        chart.shots().iter().for_each(|shot| chances[shot.square.index(size)] = 0.0);
        (Self { size, chances }, fleets)
    }
}

/// How much a style favours each of a ship's places. Over an empty board, the mean is 1.
fn favour(style: Style, rules: &Ruleset, places: &[Placement]) -> Vec<f64> {
    let Some(first) = places.first().filter(|_| style != Style::Uniform) else {
        return vec![1.0; places.len()];
    };
    let weight = |place| f64::from(style.weight(rules, place));
    let all: Vec<_> = Placement::all(rules.size(), first.length()).map(weight).collect();
    let mean = all.iter().sum::<f64>() / all.len() as f64;
    places.iter().map(|&place| weight(place) / mean).collect()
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
    /// How much each berth counts.
    favour: Vec<Vec<f64>>,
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
                weight * stride * f64::from(ways) * self.favour[group][berth],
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
                let places = group.places.iter().zip(&self.favour[index]);
                let count: f64 =
                    places.filter(|(place, _)| is_open(place)).map(|(_, favour)| favour).sum();
                total *= count.powi(ships as i32);
                open.push((index, f64::from(ships) / count));
            }
        }
        for &(group, share) in open.iter().filter(|_| total > 0.0) {
            let places = self.berths[group].places.iter().zip(&self.favour[group]);
            for (weight, (place, favour)) in self.weights[group].iter_mut().zip(places) {
                if is_open(place) {
                    *weight += total * share * favour;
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
