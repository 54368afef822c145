//! Changing part of an NPC, and leaving the rest as it is by then.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Dialogue, DialogueError, DialogueLine, DialogueOrder, Npc, Position, PositionError, Race,
};
use crate::text::Name;

/// One change. Lines are numbered from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Name(Name),
    Race(Race),
    X(u16),
    Y(u16),
    Order(DialogueOrder),
    Line {
        number: u8,
        text: DialogueLine,
    },
    /// The new line gets this number or, with none, comes last.
    AddLine {
        number: Option<u8>,
        text: DialogueLine,
    },
    DropLine {
        number: u8,
    },
    Dialogue(Dialogue),
}

/// A part of an NPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// Its name.
    Name,
    /// Its race.
    Race,
    /// Its x and y.
    Position,
    /// The order in which it speaks.
    Order,
    Line(u8),
    /// All of its lines. A list of changes has this in place of more than ten.
    Dialogue,
    /// Who made it.
    Maker,
}

/// Why an [`Edit`] cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("there is no line {number}; the lines run from 1 to {lines}")]
    NoSuchLine { number: u8, lines: usize },
    #[error(transparent)]
    Dialogue(#[from] DialogueError),
    #[error(transparent)]
    Position(#[from] PositionError),
}

impl Npc {
    /// The NPC after these changes, made in order.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self, EditError> {
        let (mut npc, mut lines) = (self.clone(), self.dialogue.lines().to_vec());
        for edit in edits.iter().cloned() {
            let count = lines.len();
            let index = |number: u8, last: usize| match usize::from(number) {
                found if (1..=last).contains(&found) => Ok(found - 1),
                _ => Err(EditError::NoSuchLine { number, lines: count }),
            };
            match edit {
                Edit::Name(name) => npc.name = name,
                Edit::Race(race) => npc.race = race,
                Edit::X(x) => npc.position = Position::new(x, npc.position.y())?,
                Edit::Y(y) => npc.position = Position::new(npc.position.x(), y)?,
                Edit::Order(order) => npc.order = order,
                Edit::Line { number, text } => lines[index(number, count)?] = text,
                Edit::AddLine { number: Some(number), text } => {
                    lines.insert(index(number, count + 1)?, text)
                }
                Edit::AddLine { number: None, text } => lines.push(text),
                Edit::DropLine { number } => _ = lines.remove(index(number, count)?),
                Edit::Dialogue(dialogue) => lines = dialogue.lines().to_vec(),
            }
        }
        Ok(Self { dialogue: lines.try_into()?, ..npc })
    }

    /// The fewest changes that turn this NPC into `other`.
    pub fn edits_to(&self, other: &Self) -> Vec<Edit> {
        let (from, to) = (self.position, other.position);
        let fields = [
            (self.name != other.name).then(|| Edit::Name(other.name.clone())),
            (self.race != other.race).then(|| Edit::Race(other.race.clone())),
            (from.x() != to.x()).then_some(Edit::X(to.x())),
            (from.y() != to.y()).then_some(Edit::Y(to.y())),
            (self.order != other.order).then_some(Edit::Order(other.order)),
        ];
        let mut edits: Vec<_> = fields.into_iter().flatten().collect();
        let (old, new) = (self.dialogue.lines(), other.dialogue.lines());
        if old.len() == new.len() {
            let changed = (1..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
            edits.extend(
                changed.map(|(number, (_, text))| Edit::Line { number, text: text.clone() }),
            );
        } else {
            edits.push(Edit::Dialogue(other.dialogue.clone()));
        }
        edits
    }
}

impl Edit {
    /// The part that it changes.
    pub fn field(&self) -> Field {
        match *self {
            Self::Name(_) => Field::Name,
            Self::Race(_) => Field::Race,
            Self::X(_) | Self::Y(_) => Field::Position,
            Self::Order(_) => Field::Order,
            Self::Line { number, .. } => Field::Line(number),
            Self::AddLine { .. } | Self::DropLine { .. } | Self::Dialogue(_) => Field::Dialogue,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => f.write_str("name"),
            Self::Race => f.write_str("race"),
            Self::Position => f.write_str("position"),
            Self::Order => f.write_str("order"),
            Self::Line(number) => write!(f, "line {number}"),
            Self::Dialogue => f.write_str("dialogue"),
            Self::Maker => f.write_str("maker"),
        }
    }
}
