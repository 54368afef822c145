//! Saying which version of an NPC a copy was made from, without keeping that version.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Dialogue, Npc, NpcId};
use crate::Bytes32;

/// Name, race, x, y and order.
const PARTS: usize = 5;

/// A hash of each part of an NPC, which is enough to tell which parts have changed since.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub(super) fields: [u32; PARTS],
    pub(super) lines: Vec<u32>,
}

/// One NPC of one village, as it once was. It is written as one word. Send it back as it came.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Revision {
    /// A number that the village drew at random.
    pub village: u32,
    pub id: NpcId,
    pub fingerprint: Fingerprint,
}

/// Text that is not a [`Revision`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the revision has been altered; leave it as it was exported, or empty it")]
pub struct RevisionError;

fn hash(text: &str) -> u32 {
    Bytes32::sha256(text).as_ref().iter().take(4).fold(0, |hash, &byte| hash << 8 | u32::from(byte))
}

impl Fingerprint {
    /// Of an NPC as it is.
    pub fn of(Npc { name, race, position, order, dialogue }: &Npc) -> Self {
        let order = u32::from(*order == super::DialogueOrder::Random);
        Self {
            fields: [
                hash(name.as_str()),
                hash(race.as_str()),
                position.x().into(),
                position.y().into(),
                order,
            ],
            lines: dialogue.lines().iter().map(|line| hash(line.as_str())).collect(),
        }
    }

    /// Whether the NPC had this very name.
    pub fn has_name_of(&self, npc: &Npc) -> bool {
        self.fields[0] == hash(npc.name.as_str())
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fingerprint { fields, lines } = &self.fingerprint;
        let numbers = fields.iter().chain(lines).map(|number| format!("-{number:x}"));
        let text = format!("r{}-{:x}{}", self.id.0, self.village, numbers.collect::<String>());
        // The last number shows up one that was cut short, or counted on by a spreadsheet.
        write!(f, "{text}-{:x}", hash(&text) >> 16)
    }
}

impl FromStr for Revision {
    type Err = RevisionError;

    fn from_str(text: &str) -> Result<Self, RevisionError> {
        let read = || {
            let text = text.trim().to_ascii_lowercase();
            let (checked, check) = text.rsplit_once('-')?;
            let (id, numbers) = checked.strip_prefix('r')?.split_once('-')?;
            let numbers = numbers.split('-').map(|number| u32::from_str_radix(number, 16).ok());
            let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
            let (&village, numbers) = numbers.split_first()?;
            let (&fields, lines) = numbers.split_first_chunk()?;
            let is_whole = u32::from_str_radix(check, 16) == Ok(hash(checked) >> 16)
                && lines.len() <= Dialogue::MAX_LINES;
            let fingerprint = Fingerprint { fields, lines: lines.into() };
            is_whole.then_some(Self { village, id: NpcId(id.parse().ok()?), fingerprint })
        };
        read().ok_or(RevisionError)
    }
}

impl TryFrom<String> for Revision {
    type Error = RevisionError;

    fn try_from(text: String) -> Result<Self, RevisionError> {
        text.parse()
    }
}

impl From<Revision> for String {
    fn from(revision: Revision) -> Self {
        revision.to_string()
    }
}

/// An NPC as a file has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NpcCopy {
    pub npc: Npc,
    /// What it was exported from, if that is known.
    pub revision: Option<Revision>,
}

impl From<Npc> for NpcCopy {
    fn from(npc: Npc) -> Self {
        Self { npc, revision: None }
    }
}
