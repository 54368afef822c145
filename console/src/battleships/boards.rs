//! Boards and tallies, as grids or as sentences.

use portside_protocol::battleships::View;
use portside_rules::battleships::{Chart, Placement, Side, Status};

use super::sentences::outcome_words;
use crate::{
    figure::{Block, Cell, Grid, Hull},
    screen::{Screen, counted, listed},
};

pub(crate) const LEGEND: &str =
    "# ship   X hit   * the shot that sank a ship   o miss   [ ] latest";

/// One side's waters, as far as the viewer knows them.
struct Waters<'a> {
    view: &'a View,
    owner: Side,
    /// Empty where they are secret.
    ships: Vec<Option<Placement>>,
    /// The shots at these waters.
    chart: Chart,
}

impl<'a> Waters<'a> {
    fn of(view: &'a View, owner: Side) -> Self {
        let ships = view.you.as_ref().map(|you| match &you.revealed {
            Some(fleets) => fleets[owner].ships.iter().copied().map(Some).collect(),
            None if you.side == owner => you.ships.clone(),
            None => Vec::new(),
        });
        Self { view, owner, ships: ships.unwrap_or_default(), chart: view.chart(owner.other()) }
    }

    fn title(&self) -> String {
        if self.view.side() == Some(self.owner) {
            "Your fleet".into()
        } else {
            format!("{}'s waters", self.view.players[self.owner].name)
        }
    }

    fn grid(&self) -> Grid {
        let (rules, turns) = (&self.view.rules, &self.view.turns);
        let latest = turns.iter().rfind(|turn| turn.side != self.owner);
        let latest = latest.map(|turn| turn.squares()).unwrap_or_default();
        let cells = self.chart.shots().iter().map(|shot| {
            let is_latest = latest.contains(&shot.square);
            (shot.square, Cell { mark: shot.outcome.into(), is_latest })
        });
        let ships = rules.ships().map(|(ship, length)| Hull {
            name: rules.ship_name(ship),
            length,
            at: self.ships.get(ship.index()).copied().flatten(),
            is_sunk: self.chart.is_sunk(ship),
        });
        let (title, size) = (self.title(), rules.size());
        Grid { title, size, cells: cells.collect(), ships: ships.collect() }
    }

    fn squares_where(&self, is_hit: bool) -> String {
        let mut squares: Vec<_> = self
            .chart
            .shots()
            .iter()
            .filter(|shot| shot.outcome.is_hit() == is_hit)
            .map(|shot| shot.square)
            .collect();
        squares.sort();
        listed(squares)
    }

    fn sunk_ships(&self) -> Vec<String> {
        let ships = self.view.rules.ships().filter(|&(ship, _)| self.chart.is_sunk(ship));
        ships.map(|(ship, _)| self.view.rules.ship_name(ship)).collect()
    }

    fn describe(&self, screen: &mut Screen) {
        screen.line(format_args!("{}:", self.title()));
        for ((ship, _), at) in self.view.rules.ships().zip(&self.ships) {
            if let Some(at) = at {
                screen.line(format_args!("The {} {}.", self.view.rules.ship_name(ship), lies(at)));
            }
        }
        screen.line(format_args!("Hits: {}.", self.squares_where(true)));
        screen.line(format_args!("Misses: {}.", self.squares_where(false)));
        screen.line(format_args!("Ships sunk: {}.", listed(self.sunk_ships())));
    }
}

fn lies(at: &Placement) -> String {
    match (at.first(), at.last()) {
        (first, last) if first == last => format!("lies at {first}"),
        (first, last) => format!("lies from {first} to {last}"),
    }
}

/// The viewer's side first.
fn both(view: &View) -> [Waters<'_>; 2] {
    let own = view.side().unwrap_or(Side::A);
    [Waters::of(view, own), Waters::of(view, own.other())]
}

pub(crate) fn grids(view: &View) -> [Grid; 2] {
    both(view).each_ref().map(Waters::grid)
}

pub(super) fn show_both(screen: &mut Screen, view: &View) {
    let waters = both(view);
    if screen.style.is_plain {
        return waters.iter().for_each(|waters| waters.describe(screen));
    }
    screen.add(Block::Boards(Box::new(waters.each_ref().map(Waters::grid))));
    if view.side().is_some() && view.ending().is_none() {
        let floating = view.rules.ships().filter(|&(ship, _)| !waters[1].chart.is_sunk(ship));
        screen.hint(format_args!(
            "Lengths still to sink: {}",
            listed(floating.map(|(_, length)| length))
        ));
    }
}

/// Repeats the last shots under boards so tall that they push them off a 24-line screen.
pub(super) fn recall_latest(screen: &mut Screen, view: &View) {
    const TALL: u8 = 16;
    if view.rules.size() >= TALL {
        for turn in &view.turns[view.turns.len().saturating_sub(2)..] {
            let shots = turn.shots.iter().map(|shot| {
                format!("{} {}", shot.square, outcome_words(&view.rules, shot.outcome))
            });
            screen.hint(format_args!(
                "Latest by {}: {}",
                view.players[turn.side].name,
                listed(shots)
            ));
        }
    }
}

/// The player's own board, with the list of ships beside it.
pub(super) fn show_placing(screen: &mut Screen, view: &View) {
    if screen.style.has_scene {
        return;
    }
    let [own, _] = both(view);
    let ships = || {
        view.rules
            .ships()
            .zip(&own.ships)
            .map(|((ship, length), at)| (view.rules.ship_name(ship), length, at))
    };
    if screen.style.is_plain {
        for (name, length, at) in ships() {
            let place = at.as_ref().map_or("is not placed".into(), lies);
            screen.line(format_args!("The {name}, of length {length}, {place}."));
        }
    } else {
        let list: Vec<_> = ships()
            .map(|(name, length, at)| {
                format!(
                    "{name:<13}{length:>2}  {}",
                    at.map_or("not placed".into(), |at| at.to_string())
                )
            })
            .collect();
        screen.add(Block::Placing { grid: Box::new(own.grid()), notes: list });
    }
    if own.ships.iter().all(Option::is_some) {
        screen.hint("All are placed. Type ready, or random to deal again.");
    }
}

pub(super) fn show_status(screen: &mut Screen, view: &View) {
    for waters in both(view) {
        if view.side() == Some(waters.owner) {
            screen.heading("Your fleet:");
            screen.table(view.rules.ships().zip(&waters.ships).map(|((ship, length), at)| {
                let hits = waters
                    .chart
                    .shots()
                    .iter()
                    .filter(|shot| at.is_some_and(|at| at.contains(shot.square)))
                    .count();
                let status = if hits < length.into() { Status::Floating } else { Status::Sunk };
                vec![
                    view.rules.ship_name(ship),
                    format!("{hits}/{length} hits"),
                    status.to_string(),
                    at.map_or("not placed".into(), |at| at.to_string()),
                ]
            }));
        } else {
            let (hits, sunk) = (
                waters.chart.shots().iter().filter(|shot| shot.outcome.is_hit()).count(),
                waters.sunk_ships(),
            );
            let (owner, ships) =
                (&view.players[waters.owner].name, counted(view.rules.lengths().len(), "ship"));
            screen.line(format_args!(
                "{owner}'s fleet: {} taken, {} of {ships} sunk.",
                counted(hits, "hit"),
                sunk.len()
            ));
            for names in sunk.chunks(5) {
                screen.line(format_args!("  {}", listed(names)));
            }
        }
    }
}
