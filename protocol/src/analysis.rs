//! What follows from a game's shots, for clients that do not hold the rules themselves.

use portside_rules::battleships::{self as rules, Odds, Ruleset, Shot, Side, Square, Turn};
use serde::{Deserialize, Serialize};

use crate::battleships::GameId;

/// A question that takes some working out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AnalysisRequest"))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replies `charts`, for the match that you are in.
    Charts,
    /// Replies `heat_map`, for your next shot. It is only for a game against a built-in bot.
    Hint,
    /// Replies `heat_map`, for that side once so many turns of a finished game had been played.
    HeatMap { game: GameId, side: Side, turns: u32 },
    /// Replies `review`, for a finished game that is public or your own.
    Review { game: GameId, side: Side },
}

/// The answers to a [`Request`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AnalysisReply"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// For each side, the squares that it hit on which a sunken ship certainly lay, and the untried
    /// ones that can hold no ship.
    Charts(Box<Charts>),
    /// Each untried square that could hold a ship, likeliest first.
    HeatMap(HeatMap),
    /// Each shot beside the best that was open. `costliest` holds up to three indexes into `shots`.
    Review(Box<Review>),
}

/// What anybody can deduce from a game's shots.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Charts {
    /// In the fleet's order.
    pub ship_names: Vec<String>,
    /// For each side, the squares that it fired at on which a sunken ship certainly lay.
    pub wrecks: [Vec<Square>; 2],
    /// For each side, the squares that it has not tried and that can hold no ship.
    pub open_water: [Vec<Square>; 2],
}

/// The chance of a hit on each square.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HeatMap {
    /// Each untried square that could hold a ship, with its chance in percent, likeliest first.
    pub chances: Vec<(Square, u8)>,
}

/// How good one player's shots were, given what they knew.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Review {
    pub shots: Vec<ReviewedShot>,
    /// The chances taken, in percent of the best on offer.
    pub accuracy: u8,
    /// The hits made less the hits to be expected, in tenths.
    pub luck_tenths: i32,
    /// Up to three indexes into `shots`, for those that gave up the most, worst first.
    pub costliest: Vec<u32>,
}

/// A shot beside the best that was open. Chances are in percent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewedShot {
    pub shot: Shot,
    pub chance: u8,
    pub best: Square,
    pub best_chance: u8,
}

/// A share from 0 to 1, as a whole percentage.
pub fn whole_percent(share: f64) -> u8 {
    (100.0 * share).round_ties_even() as u8
}

impl Charts {
    /// After these turns.
    pub fn of(rules: &Ruleset, turns: &[Turn]) -> Self {
        let charts = Side::BOTH.map(|side| rules::Chart::of(rules, side, turns));
        let wrecks = |chart: &rules::Chart| {
            chart.wrecks().into_iter().flat_map(|(_, squares)| squares).collect()
        };
        Self {
            ship_names: rules.ship_names(),
            wrecks: charts.each_ref().map(wrecks),
            open_water: charts.each_ref().map(rules::Chart::open_water),
        }
    }
}

impl HeatMap {
    /// For `side`, after these turns.
    pub fn of(rules: &Ruleset, side: Side, turns: &[Turn]) -> Self {
        let chart = rules::Chart::of(rules, side, turns);
        let odds = Odds::new(&chart);
        let possible = odds.ranked(&chart).into_iter().filter(|&square| odds.chance(square) > 0.0);
        Self {
            chances: possible.map(|square| (square, whole_percent(odds.chance(square)))).collect(),
        }
    }
}

impl Review {
    /// Of what `side` fired in these turns. It can take a second.
    pub fn of(rules: &Ruleset, side: Side, turns: &[Turn]) -> Self {
        let review = rules::Review::new(rules, side, turns);
        let shots = review.shots().iter().map(|reviewed| ReviewedShot {
            shot: reviewed.shot,
            chance: whole_percent(reviewed.chance),
            best: reviewed.best,
            best_chance: whole_percent(reviewed.best_chance),
        });
        Self {
            shots: shots.collect(),
            accuracy: whole_percent(review.accuracy()),
            luck_tenths: (10.0 * review.luck()).round() as i32,
            costliest: review.costliest().iter().map(|shot| shot.number as u32 - 1).collect(),
        }
    }
}
