//! What arenas and bouts have in common: giving orders, and showing fighters.

use portside_protocol::combat::{BoutView, Fighter, Request};
use portside_rules::{
    combat::{Action, Order, Profile, Roster},
    text::{Name, PlayerName, excerpt, fold},
};

use super::{
    CommandError, Console, Outcome, Place, Screen, Step, arguments, screen::counted, words,
};
use crate::{
    figure::{Block, FighterCard},
    notation::{Splitter, read_order},
};

impl Console {
    pub(crate) fn fighters(&self) -> &[Fighter] {
        match &self.place {
            Place::Arena(arena) => &arena.view.fighters,
            Place::Bout(view) => &view.fighters,
            Place::Melee(view) => &view.fighters,
            _ => &[],
        }
    }

    /// The characters here, for looking names up.
    pub(crate) fn roster(&self) -> Roster {
        let mut roster = Roster::default();
        // The server allows no two of one name.
        for fighter in self.fighters() {
            let _ = roster.add(fighter.profile.clone());
        }
        roster
    }

    /// The fighter that `text` names. In a bout, where bots have long names, its start will do.
    pub(super) fn fighter(&self, text: &str) -> Result<&Fighter, CommandError> {
        let roster = self.roster();
        let start = fold(words::unquoted(text));
        let mut starting = self
            .fighters()
            .iter()
            .filter(|fighter| fold(fighter.profile.name.as_str()).starts_with(&start));
        match (
            roster.id_of(text).map_or_else(|| roster.find(words::unquoted(text)), Ok),
            starting.next(),
            starting.next(),
        ) {
            (Ok(id), ..) => Ok(&self.fighters()[id.index()]),
            (_, Some(only), None) if matches!(self.place, Place::Bout(_) | Place::Melee(_)) => {
                Ok(only)
            }
            (Err(unknown), ..) => Err(unknown.into()),
        }
    }

    /// The character that the player is commanding.
    pub(super) fn actor(&self) -> Result<Name, CommandError> {
        match &self.place {
            Place::Arena(arena) => arena.active.clone().ok_or_else(|| {
                CommandError::new("you have no character yet; make one, as in: spawn wizard Merlin")
            }),
            _ => Ok(self.me.clone().into()),
        }
    }

    pub(super) fn act(&mut self, action: Action<Name>) -> Outcome {
        self.give(Order { actor: self.actor()?, action })
    }

    fn give(&mut self, given: Order<Name>) -> Outcome {
        if self.melee().is_ok() { self.melee_order(given) } else { Ok(order(given)) }
    }

    pub(super) fn attack(&mut self, target: &str) -> Outcome {
        let target = match (target, &self.place) {
            (_, Place::Melee(_)) => return self.melee_attack(target),
            ("", Place::Bout(view)) => match foes(view, &self.me)[..] {
                [only] => only,
                _ => return Err(arguments::missing("a name", "attack")),
            },
            ("", _) => return Err(arguments::missing("a name", "attack")),
            _ => self.fighter(target)?,
        };
        self.act(Action::Attack(target.profile.name.clone()))
    }

    pub(super) fn use_item(&mut self, verb: &str, item: &str) -> Outcome {
        let unknown = || match item {
            "" => arguments::missing("an item", verb),
            _ => CommandError::new(format_args!(
                "cannot {verb} {}; try find weapon, find potion or use potion",
                excerpt(item)
            )),
        };
        let action = Action::from_words(&format!("{verb} {}", fold(item).trim_start_matches("a ")))
            .map_err(|_| unknown())?;
        self.act(action.try_map(|()| Err(unknown()))?)
    }

    /// An order written as a line of an actions file.
    pub(super) fn file_form(&mut self, line: &str) -> Outcome {
        let roster = self.roster();
        let cells = Splitter::new(b',').split(line)?;
        self.give(read_order(&cells, &roster)?.map(|&id| roster.name(id).clone()))
    }

    /// Whether a line that begins like a command is such an order, as `Top Gun,speak` is.
    pub(super) fn is_file_form(&self, line: &str) -> bool {
        line.split_once(',').is_some_and(|(name, _)| self.roster().id_of(name).is_some())
    }
}

pub(super) fn order(order: Order<Name>) -> Step {
    Step::send(Request::Act { orders: vec![order] })
}

/// A line for each fighter, with a health bar. `remark` adds to its end.
pub(super) fn show(
    screen: &mut Screen,
    fighters: &[Fighter],
    remark: impl Fn(&Fighter) -> Option<String>,
) {
    let cards = fighters.iter().map(|fighter| card(fighter, remark(fighter)));
    if !screen.style.is_plain {
        return screen.add(Block::Fighters(cards.collect()));
    }
    for FighterCard { profile: Profile { name, kind, strength }, health, details } in cards {
        screen.line(format_args!(
            "{name}, {kind} of strength {strength}, has {health} health. {details}"
        ));
    }
}

pub(super) fn card(fighter: &Fighter, remark: Option<String>) -> FighterCard {
    let Fighter { profile, health, weapons, potions, .. } = fighter;
    let items = [(*weapons, "weapon"), (*potions, "potion")]
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, item)| counted(count, item));
    let details: Vec<_> =
        (*health == 0).then(|| "dead".into()).into_iter().chain(items).chain(remark).collect();
    FighterCard { profile: profile.clone(), health: *health, details: details.join(", ") }
}

/// The others who are still standing.
pub(super) fn foes<'a>(view: &'a BoutView, me: &PlayerName) -> Vec<&'a Fighter> {
    let is_foe = |fighter: &&Fighter| {
        fighter.health > 0
            && fighter.owner.as_ref() != Some(me)
            && !view.withdrawn.contains(&fighter.profile.name)
    };
    view.fighters.iter().filter(is_foe).collect()
}
