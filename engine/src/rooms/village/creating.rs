//! Moving new NPCs in.

use portside_protocol::Refusal;
use portside_rules::{
    text::NameForms,
    village::{Npc, NpcId},
};

use super::{
    Fact, VillageRoom,
    quotas::{Author, text_bytes},
};
use crate::{
    common::ids::Player,
    rooms::{phrases::check_phrase, room::DecideContext},
};

/// An NPC on its way in, with the slow work on its name done.
pub(super) struct Newcomer {
    pub(super) npc: Npc,
    pub(super) forms: NameForms,
    pub(super) phrase_check: Result<(), Refusal>,
}

impl Newcomer {
    pub(super) fn prepare(npc: Npc) -> Self {
        let (forms, phrase_check) = (NameForms::of(npc.name.as_str()), check_phrase(&npc.name));
        Self { npc, forms, phrase_check }
    }
}

impl VillageRoom {
    pub(super) fn numbered(&self, npcs: Vec<Npc>) -> Vec<(NpcId, Npc)> {
        (self.village.created() + 1..).map(NpcId).zip(npcs).collect()
    }

    pub(super) fn create(
        &self,
        maker: Player,
        author: Author,
        newcomers: Vec<Newcomer>,
        cx: &DecideContext<'_>,
    ) -> Result<Vec<Fact>, Refusal> {
        if newcomers.is_empty() {
            return Ok(Vec::new());
        }
        newcomers.iter().try_for_each(|newcomer| newcomer.phrase_check.clone())?;
        self.quotas.check_count(author, newcomers.len(), cx.config)?;
        let bytes = newcomers.iter().map(|newcomer| text_bytes(&newcomer.npc)).sum();
        self.quotas.check_bytes(author, bytes)?;
        let (npcs, forms) = newcomers.into_iter().map(|new| (new.npc, new.forms)).unzip();
        Ok(self.attributed(author, Fact::Created(Some(maker), self.numbered(npcs), forms)))
    }

    /// `fact`, after the one that says which address its author counts against, if that is new.
    pub(super) fn attributed(&self, author: Author, fact: Fact) -> Vec<Fact> {
        let address = self.quotas.missing_attribution(author);
        let attribution = address.map(|address| Fact::Attributed { maker: author.id, address });
        attribution.into_iter().chain([fact]).collect()
    }
}
