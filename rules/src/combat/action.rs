use serde::{Deserialize, Serialize};

use crate::text::{did_you_mean, excerpt, fold};

/// One of the six things a character can do. `T` names a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Action"))]
#[serde(rename_all = "snake_case")]
pub enum Action<T> {
    /// Says its line.
    Speak,
    /// Works for the dead too.
    DisplayHealth,
    Attack(T),
    /// For a warrior.
    FindWeapon,
    /// For a wizard or an alien.
    FindPotion,
    /// Restores all of its health.
    UsePotion,
}

/// Words that are not an [`Action`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown action {words}; {}", suggestion.as_deref().unwrap_or("use speak, display health, attack, find weapon, find healing potion or use healing potion"))]
pub struct UnknownAction {
    words: String,
    suggestion: Option<String>,
}

impl UnknownAction {
    /// Whether the words look like a slip for a real action.
    pub fn is_near_miss(&self) -> bool {
        self.suggestion.is_some()
    }
}

impl Action<()> {
    const ALL: [Self; 6] = [
        Self::Speak,
        Self::DisplayHealth,
        Self::Attack(()),
        Self::FindWeapon,
        Self::FindPotion,
        Self::UsePotion,
    ];

    /// The action that a script's words stand for, still without its target.
    pub fn from_words(words: &str) -> Result<Self, UnknownAction> {
        let find = |words: &str| Self::ALL.into_iter().find(|action| action.words() == words);
        find(words)
            .or_else(|| match fold(words).as_str() {
                "health" => Some(Self::DisplayHealth),
                "find potion" => Some(Self::FindPotion),
                "use potion" => Some(Self::UsePotion),
                folded => find(folded),
            })
            .ok_or_else(|| UnknownAction {
                words: excerpt(words),
                suggestion: did_you_mean(words, Self::ALL.map(|action| action.words())),
            })
    }
}

impl<T> Action<T> {
    /// The action as scripts spell it.
    pub fn words(&self) -> &'static str {
        match self {
            Self::Speak => "speak",
            Self::DisplayHealth => "display health",
            Self::Attack(_) => "attack",
            Self::FindWeapon => "find weapon",
            Self::FindPotion => "find healing potion",
            Self::UsePotion => "use healing potion",
        }
    }

    /// The same action, with its target named another way.
    pub fn try_map<U, E>(&self, rename: impl FnOnce(&T) -> Result<U, E>) -> Result<Action<U>, E> {
        Ok(match self {
            Self::Speak => Action::Speak,
            Self::DisplayHealth => Action::DisplayHealth,
            Self::Attack(target) => Action::Attack(rename(target)?),
            Self::FindWeapon => Action::FindWeapon,
            Self::FindPotion => Action::FindPotion,
            Self::UsePotion => Action::UsePotion,
        })
    }
}

/// Who is to do what: one row of a script. Names match in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Order"))]
pub struct Order<T> {
    pub actor: T,
    pub action: Action<T>,
}

impl<T> Order<T> {
    /// The same order, with its characters named another way.
    pub fn try_map<U, E>(&self, rename: impl Fn(&T) -> Result<U, E>) -> Result<Order<U>, E> {
        Ok(Order { actor: rename(&self.actor)?, action: self.action.try_map(rename)? })
    }

    /// [`Self::try_map`] for a renaming that cannot fail.
    pub fn map<U>(&self, rename: impl Fn(&T) -> U) -> Order<U> {
        let Ok(order) = self.try_map(|name| Ok::<_, std::convert::Infallible>(rename(name)));
        order
    }
}
