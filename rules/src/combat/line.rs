//! The transcript's wording, shared by the simulation, arenas and bouts.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Character, Kind};

/// What came of an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Deed"))]
#[serde(rename_all = "snake_case")]
pub enum Deed<T> {
    Speaks(Kind),
    /// A dead character tries to speak.
    IsSilent,
    ShowsHealth(u8),
    Attacks(T),
    /// It adds to every attack.
    CollectsWeapon,
    /// It is kept until it is used.
    CollectsPotion,
    /// Its health is full again.
    UsesPotion,
    /// And so cannot act.
    IsDead,
    /// And so cannot use one.
    HasNoPotion,
    /// It is no warrior.
    CannotCarryWeapons,
    /// It is no wizard or alien.
    CannotCarryPotions,
}

impl<T> Deed<T> {
    /// Does to `actor` what this deed did to them. For an attack, see [`Character::take_attack_from`].
    pub fn apply_to<N>(&self, actor: &mut Character<N>) {
        match self {
            Self::CollectsWeapon => actor.collect_weapon(),
            Self::CollectsPotion => actor.collect_potion(),
            Self::UsesPotion if actor.potions() > 0 => actor.drink_potion(),
            _ => {}
        }
    }
}

/// One line of a transcript. `T` names a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Line"))]
pub struct Line<T> {
    pub actor: T,
    pub deed: Deed<T>,
}

impl<T> Line<T> {
    /// The same line, with its characters named another way.
    pub fn map<U>(&self, rename: impl Fn(&T) -> U) -> Line<U> {
        let deed = match &self.deed {
            Deed::Speaks(kind) => Deed::Speaks(*kind),
            Deed::IsSilent => Deed::IsSilent,
            Deed::ShowsHealth(health) => Deed::ShowsHealth(*health),
            Deed::Attacks(target) => Deed::Attacks(rename(target)),
            Deed::CollectsWeapon => Deed::CollectsWeapon,
            Deed::CollectsPotion => Deed::CollectsPotion,
            Deed::UsesPotion => Deed::UsesPotion,
            Deed::IsDead => Deed::IsDead,
            Deed::HasNoPotion => Deed::HasNoPotion,
            Deed::CannotCarryWeapons => Deed::CannotCarryWeapons,
            Deed::CannotCarryPotions => Deed::CannotCarryPotions,
        };
        Line { actor: rename(&self.actor), deed }
    }
}

impl<T: fmt::Display> fmt::Display for Line<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.actor;
        match &self.deed {
            Deed::Speaks(Kind::Basic) => write!(f, "{name} says hi my name is {name}"),
            Deed::Speaks(Kind::Warrior) => {
                write!(f, "{name} says I'm {name} and I'm ready to fight")
            }
            Deed::Speaks(Kind::Wizard) => write!(f, "{name} says I'm {name}. Expecto Patronum"),
            Deed::Speaks(Kind::Alien) => write!(f, "{name} says Ig {name}. TlhIngan maH"),
            Deed::IsSilent => write!(f, "{name} says ...silence..."),
            Deed::ShowsHealth(health) => write!(f, "{name}'s health level is {health}"),
            Deed::Attacks(target) => write!(f, "{name} attacks {target}"),
            Deed::CollectsWeapon => write!(f, "{name} collects a weapon"),
            Deed::CollectsPotion => write!(f, "{name} collects a healing potion"),
            Deed::UsesPotion => write!(f, "{name} uses healing potion"),
            Deed::IsDead => write!(f, "{name} is dead and cannot act"),
            Deed::HasNoPotion => write!(f, "{name} has no healing potion"),
            Deed::CannotCarryWeapons => write!(f, "{name} cannot carry weapons"),
            Deed::CannotCarryPotions => write!(f, "{name} cannot carry healing potions"),
        }
    }
}
