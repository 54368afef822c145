//! Arenas and bouts.

use portside_protocol::combat::{BoutView, Fighter};
use portside_rules::combat::Kind;
use serde::Serialize;

use super::{Action, Room, Stage, leave};
use crate::{Console, arena::Arena, fighters, figure::FighterCard, screen::counted};

/// An arena may hold far more than a screen. `status` lists them all.
const MAX_LISTED: usize = 24;

#[derive(Debug, Clone, Serialize)]
pub(super) struct Combatant {
    #[serde(flatten)]
    pub(super) card: FighterCard,
    pub(super) is_mine: bool,
    /// Whose turn it is or, in an arena, whom the player commands.
    pub(super) is_active: bool,
    pub(super) is_out: bool,
    pub(super) actions: Vec<Action>,
}

fn attack(fighter: &Fighter) -> Action {
    Action::new("Attack", format_args!("attack {}", fighter.profile.name)).primary()
}

/// What a living fighter can do to any purpose, but for attacking.
fn own_actions(fighter: &Fighter, has_loot: bool) -> Vec<Action> {
    let kind = fighter.profile.kind;
    let offered = [
        (has_loot && kind.carries_weapons(), "Find a weapon", "find weapon"),
        (has_loot && kind.carries_potions(), "Find a potion", "find potion"),
        (fighter.potions > 0, "Drink a potion", "use potion"),
        (true, "Speak", "speak"),
    ];
    let offered = offered.into_iter().filter(|&(is_possible, ..)| is_possible);
    offered.map(|(_, label, line)| Action::new(label, line)).collect()
}

impl Console {
    pub(super) fn arena_scene(&self, arena: &Arena) -> Room {
        let all = &arena.view.fighters;
        let is_active = |fighter: &Fighter| arena.active.as_ref() == Some(&fighter.profile.name);
        let active = all.iter().find(|fighter| is_active(fighter) && fighter.health > 0);
        let combatant = |fighter: &Fighter| {
            let mut actions = Vec::new();
            if fighter.health > 0 && !is_active(fighter) {
                actions.extend(active.map(|_| attack(fighter)));
                let command = Action::new("Command", format_args!("as {}", fighter.profile.name));
                actions.extend(self.owns(fighter).then_some(command));
            }
            let owner = fighter.owner.as_ref().filter(|_| !self.owns(fighter));
            Combatant {
                card: fighters::card(fighter, owner.map(|owner| format!("owned by {owner}"))),
                is_mine: self.owns(fighter),
                is_active: is_active(fighter),
                is_out: fighter.health == 0,
                actions,
            }
        };
        // The player's own, the living and the newest are the ones to keep, in their own order.
        let mut listed: Vec<_> = (0..all.len()).rev().collect();
        listed.sort_by_key(|&at| (!is_active(&all[at]), all[at].health == 0, !self.owns(&all[at])));
        listed.truncate(MAX_LISTED);
        listed.sort_unstable();
        let fighters = listed.iter().map(|&at| combatant(&all[at])).collect();

        let mut actions = active.map(|fighter| own_actions(fighter, true)).unwrap_or_default();
        actions.extend(Kind::ALL.map(|kind| {
            let kind = kind.as_str().to_lowercase();
            Action::new(format_args!("New {kind}"), format_args!("spawn {kind} "))
                .asking("What is its name?")
        }));
        actions.push(leave());
        let headline = arena.view.name.as_ref().map_or("The public arena", |name| name.as_str());
        let detail = match active {
            Some(fighter) => format!("You command {}", fighter.profile.name),
            None => "Make a character to join in".into(),
        };
        let stage = Stage::Combat { fighters, unlisted: all.len() - listed.len(), advice: None };
        Room { actions, ..Room::new(headline, detail, stage) }
    }

    pub(super) fn bout_scene(&self, view: &BoutView) -> Room {
        let is_my_turn = view.to_move.as_ref().is_some_and(|name| self.is_me(name.as_str()));
        let foes = fighters::foes(view, &self.me);
        let combatant = |fighter: &Fighter| {
            let has_withdrawn = view.withdrawn.contains(&fighter.profile.name);
            let is_target = is_my_turn && foes.contains(&fighter);
            Combatant {
                card: fighters::card(fighter, has_withdrawn.then(|| "out".into())),
                is_mine: self.owns(fighter),
                is_active: view.to_move.as_ref() == Some(&fighter.profile.name),
                is_out: fighter.health == 0 || has_withdrawn,
                actions: is_target.then(|| attack(fighter)).into_iter().collect(),
            }
        };
        let fighters: Vec<_> = view.fighters.iter().map(combatant).collect();
        let mut actions = Vec::new();
        if let Some(mine) = view.fighters.iter().find(|fighter| self.owns(fighter)) {
            if is_my_turn {
                actions = own_actions(mine, view.loot > 0);
            } else if view.winner.is_some() {
                let again = format!("bout {}", mine.profile.kind.as_str().to_lowercase());
                actions.push(Action::new("Another bout", again).primary());
            }
        }
        let is_in =
            view.winner.is_none() && fighters.iter().any(|each| each.is_mine && !each.is_out);
        actions.push(if is_in { Action::new("Resign", "resign").grave() } else { leave() });
        let headline = match (&view.winner, &view.to_move) {
            (Some((winner, _)), _) if self.is_me(winner.as_str()) => "You win".into(),
            (Some((winner, _)), _) => format!("{winner} wins"),
            (None, Some(name)) if !is_my_turn => format!("{name}'s turn"),
            (None, _) => "Your turn".into(),
        };
        let loot = counted(view.loot, "item");
        let detail = format!("Round {} of {} · {loot} left to find", view.round, view.rounds);
        let stage = Stage::Combat { fighters, unlisted: 0, advice: None };
        Room { is_my_turn, actions, ..Room::new(headline, detail, stage) }
    }
}
