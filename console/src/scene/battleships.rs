//! A match.

use portside_protocol::battleships::{Stage as GameStage, View};
use portside_rules::battleships::{Ending as GameEnding, Side};

use super::{Action, Ending, Room, Stage, leave};
use crate::{
    Console,
    battleships::{abort_words, grids, victory_words},
};

impl Console {
    pub(super) fn match_scene(&self, view: &View) -> Room {
        let [own, other] = grids(view);
        let stage = if view.must_place() {
            Stage::Placing { grid: Box::new(own) }
        } else {
            Stage::Battle {
                grids: Box::new([own, other]),
                shots: view.must_fire().map_or(0, |due| due.shots),
                is_watching: view.side().is_none(),
                outcome: view.ending().map(|ending| match ending.winner().zip(view.side()) {
                    Some((winner, me)) if winner == me => Ending::Won,
                    Some(_) => Ending::Lost,
                    None => Ending::Other,
                }),
            }
        };
        Room {
            is_my_turn: view.must_place() || view.must_fire().is_some(),
            actions: view.side().map_or_else(|| vec![leave()], |me| self.match_actions(view, me)),
            ..Room::new(headline(view), detail(view), stage)
        }
    }

    fn match_actions(&self, view: &View, me: Side) -> Vec<Action> {
        let mut actions = Vec::new();
        let (has_offered, is_offered) = (view.offered[me], view.offered[me.other()]);
        if view.ending().is_some() {
            if !has_offered && !view.left[me.other()] {
                let label = if is_offered { "Accept the rematch" } else { "Rematch" };
                actions.push(Action::new(label, "rematch").primary());
            }
            if !view.turns.is_empty() {
                actions.push(Action::new("Review", "review"));
            }
            actions.push(leave());
            return actions;
        }
        if view.must_place() {
            let ships = view.you.as_ref().map_or(&[][..], |you| &you.ships);
            if ships.iter().all(Option::is_some) {
                actions.push(Action::new("Ready", "ready").primary());
                actions.push(Action::new("Shuffle", "random"));
            } else {
                actions.push(Action::new("Place at random", "random").primary());
            }
            if ships.iter().any(Option::is_some) {
                actions.push(Action::new("Clear", "clear"));
            }
        } else if view.players[me.other()].bot && matches!(view.stage, GameStage::Battle(_)) {
            actions.push(Action::new("Hint", "hint"));
        }
        if is_offered {
            actions.push(Action::new("Agree to start again", "reset").grave());
        }
        if self.absent.contains(&view.players[me.other()].name) {
            let has_clock = view.clock_seconds.is_some();
            actions.push(if has_clock { Action::new("Claim the win", "claim") } else { leave() });
        }
        actions.push(Action::new("Resign", "resign").grave());
        actions
    }
}

fn headline(view: &View) -> String {
    let name = |side: Side| &view.players[side].name;
    match (view.stage, view.side()) {
        (GameStage::Placing { .. }, _) if view.must_place() => "Place your ships".into(),
        (GameStage::Placing { .. }, Some(me)) => format!("{} is placing ships", name(me.other())),
        (GameStage::Placing { .. }, None) => "The fleets are being placed".into(),
        (GameStage::Battle(due), Some(me)) if due.side == me => match due.shots {
            1 => "Your turn".into(),
            shots => format!("Your turn: {shots} shots"),
        },
        (GameStage::Battle(due), _) => format!("{}'s turn", name(due.side)),
        (GameStage::Over(GameEnding::Won { winner, .. }), Some(me)) if winner == me => {
            "You win".into()
        }
        (GameStage::Over(GameEnding::Won { winner, .. }), _) => format!("{} wins", name(winner)),
        (GameStage::Over(GameEnding::Aborted(_)), _) => "Game aborted".into(),
    }
}

fn detail(view: &View) -> String {
    let who = match view.side() {
        Some(me) => format!("Against {}", view.players[me.other()]),
        None => format!("{} against {}", view.players[0], view.players[1]),
    };
    match view.ending() {
        Some(GameEnding::Won { by, .. }) => format!("{who} · {}", victory_words(by)),
        Some(GameEnding::Aborted(why)) => format!("{who} · {}", abort_words(why)),
        None => format!("{who} · {}{}", view.rules, if view.rated { " · rated" } else { "" }),
    }
}
