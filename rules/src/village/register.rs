use std::collections::{BTreeMap, HashMap};

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::{DialogueOrder, Npc, Position};
use crate::text::{Name, NameKeys, did_you_mean, excerpt};

/// Listeners whose place one NPC remembers. Past that, one of them starts again.
const REMEMBERED_LISTENERS: usize = 1_000;

/// An NPC's number in order of creation, from 1. Never given twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NpcId(pub u64);

/// An NPC that lives in a village. `P` identifies a player.
#[derive(Debug, Clone)]
pub struct Resident<P> {
    id: NpcId,
    npc: Npc,
    maker: Option<P>,
    /// The last line heard by each listener who is part-way through the dialogue.
    heard: BTreeMap<P, u8>,
}

impl<P: Ord> Resident<P> {
    /// Its id.
    pub fn id(&self) -> NpcId {
        self.id
    }

    /// The NPC itself.
    pub fn npc(&self) -> &Npc {
        &self.npc
    }

    /// Who made it. The founders have no maker.
    pub fn maker(&self) -> Option<&P> {
        self.maker.as_ref()
    }

    /// Each listener who is part-way through, with the last line they heard.
    pub fn listeners(&self) -> impl Iterator<Item = (&P, u8)> {
        self.heard.iter().map(|(listener, &line)| (listener, line))
    }

    /// The index of the line that `listener` would hear now.
    pub fn next_line(&self, listener: &P, rng: &mut impl Rng) -> u8 {
        match self.npc.order {
            DialogueOrder::Sequential => self.heard.get(listener).map_or(0, |last| last + 1),
            DialogueOrder::Random => rng.random_range(0..self.npc.dialogue.lines().len() as u8),
        }
    }
}

/// Why the village cannot do something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VillageError {
    #[error("there is already an NPC named {0}")]
    Duplicate(Name),
    #[error("that NPC has been removed")]
    Gone,
    #[error("no NPC is named {name}; {}", suggestion.as_deref().unwrap_or("the village's menu lists who is here"))]
    Unknown { name: String, suggestion: Option<String> },
}

/// The NPCs, oldest first, and the count of all that were ever created.
#[derive(Debug, Clone)]
pub struct Village<P> {
    residents: Vec<Resident<P>>,
    by_case: HashMap<String, NpcId>,
    by_look: HashMap<String, NpcId>,
    created: u64,
}

impl<P: Ord> Village<P> {
    /// An empty village in which `created` NPCs have been made so far.
    pub fn new(created: u64) -> Self {
        Self { residents: Vec::new(), by_case: HashMap::new(), by_look: HashMap::new(), created }
    }

    /// How many NPCs were ever created here. Only creation changes it.
    pub fn created(&self) -> u64 {
        self.created
    }

    /// Everyone who lives here, oldest first.
    pub fn residents(&self) -> &[Resident<P>] {
        &self.residents
    }

    /// The NPC with this id.
    pub fn get(&self, id: NpcId) -> Result<&Resident<P>, VillageError> {
        Ok(&self.residents[self.index(id)?])
    }

    /// The NPC whose name is this one but for case or look-alike letters.
    pub fn named(&self, name: &Name) -> Option<&Resident<P>> {
        let keys = NameKeys::of(name.as_str());
        self.get(*self.by_case.get(&keys.by_case).or(self.by_look.get(&keys.by_look))?).ok()
    }

    /// [`Self::named`], with an error that suggests a near name.
    pub fn find(&self, name: &Name) -> Result<&Resident<P>, VillageError> {
        self.named(name).ok_or_else(|| {
            let names = self.residents.iter().map(|resident| resident.npc.name.as_str());
            VillageError::Unknown {
                name: excerpt(name.as_str()),
                suggestion: did_you_mean(name.as_str(), names),
            }
        })
    }

    /// Whether `name` is free, or belongs to the NPC `own`.
    pub fn check_name(&self, name: &Name, own: Option<NpcId>) -> Result<(), VillageError> {
        let keys = NameKeys::of(name.as_str());
        match [self.by_case.get(&keys.by_case), self.by_look.get(&keys.by_look)]
            .into_iter()
            .flatten()
            .find(|&&id| Some(id) != own)
        {
            Some(&twin) => Err(VillageError::Duplicate(self.get(twin)?.npc.name.clone())),
            None => Ok(()),
        }
    }

    /// Moves an NPC in under `id`, which must be higher than any here.
    ///
    /// The name is not checked again, so that a stored village opens whole even if a
    /// later Unicode finds two of its names alike.
    pub fn admit(&mut self, id: NpcId, npc: Npc, maker: Option<P>) {
        self.created = self.created.max(id.0);
        self.list_name(&npc.name, id);
        self.residents.push(Resident { id, npc, maker, heard: BTreeMap::new() });
    }

    /// Replaces an NPC. If its dialogue changes, every listener starts again.
    pub fn replace(&mut self, id: NpcId, npc: Npc) -> Result<(), VillageError> {
        let index = self.index(id)?;
        self.unlist_name(index);
        self.list_name(&npc.name, id);
        let resident = &mut self.residents[index];
        if (&resident.npc.dialogue, resident.npc.order) != (&npc.dialogue, npc.order) {
            resident.heard.clear();
        }
        resident.npc = npc;
        Ok(())
    }

    /// Takes an NPC away. The count of all created stays.
    pub fn remove(&mut self, id: NpcId) -> Result<(), VillageError> {
        let index = self.index(id)?;
        self.unlist_name(index);
        self.residents.remove(index);
        Ok(())
    }

    /// Stands an NPC at `position`.
    pub fn relocate(&mut self, id: NpcId, position: Position) -> Result<(), VillageError> {
        let index = self.index(id)?;
        self.residents[index].npc.position = position;
        Ok(())
    }

    /// Notes that `listener` has heard the line at index `line`.
    pub fn hear(&mut self, id: NpcId, listener: P, line: u8) -> Result<(), VillageError> {
        let index = self.index(id)?;
        let Resident { npc, heard, .. } = &mut self.residents[index];
        heard.remove(&listener);
        if npc.order == DialogueOrder::Sequential
            && usize::from(line) + 1 < npc.dialogue.lines().len()
        {
            if heard.len() >= REMEMBERED_LISTENERS {
                heard.pop_first();
            }
            heard.insert(listener, line);
        }
        Ok(())
    }

    fn index(&self, id: NpcId) -> Result<usize, VillageError> {
        self.residents
            .binary_search_by_key(&id, |resident| resident.id)
            .map_err(|_| VillageError::Gone)
    }

    fn list_name(&mut self, name: &Name, id: NpcId) {
        let keys = NameKeys::of(name.as_str());
        self.by_case.insert(keys.by_case, id);
        self.by_look.insert(keys.by_look, id);
    }

    fn unlist_name(&mut self, index: usize) {
        let keys = NameKeys::of(self.residents[index].npc.name.as_str());
        self.by_case.remove(&keys.by_case);
        self.by_look.remove(&keys.by_look);
    }
}
