//! Who may enter a village, and change what in it.

use std::collections::BTreeMap;

use portside_protocol::{Code, Refusal};
use portside_rules::text::Name;

use crate::{
    common::ids::{Player, PlayerId},
    rooms::privacy::{MAX_COLLEAGUES, too_many_colleagues},
};

/// For all makers together.
const MAX_SHARES: usize = 5_000;

#[derive(Default)]
pub(super) struct Rights {
    /// The village's name and its owner. The public one has neither.
    pub(super) named: Option<(Name, Player)>,
    pub(super) is_private: bool,
    /// By maker and colleague.
    colleagues: BTreeMap<(PlayerId, PlayerId), Player>,
}

impl Rights {
    pub(super) fn is_owner(&self, player: &Player) -> bool {
        self.named.as_ref().is_some_and(|(_, owner)| owner.id == player.id)
    }

    /// An NPC's maker may, and so may the maker of a named village.
    pub(super) fn check_may_remove(
        &self,
        name: &Name,
        maker: Option<&Player>,
        player: &Player,
    ) -> Result<(), Refusal> {
        match maker {
            Some(maker) if maker.id == player.id || self.is_owner(player) => Ok(()),
            Some(maker) if self.colleagues.contains_key(&(maker.id, player.id)) => {
                Err(Code::NotYours
                    .because(format_args!("only {}, who made {name}, may remove them", maker.name)))
            }
            Some(maker) => Err(Code::NotYours.because(format_args!(
                "only {0}, who made {name}, may change or remove them; {0} can let you edit with: share {1}",
                maker.name, player.name
            ))),
            None => Err(Code::NotYours.because(format_args!(
                "{name} founded the village; you may change only NPCs that you made"
            ))),
        }
    }

    /// Whoever may remove an NPC may, and so may its maker's colleagues.
    pub(super) fn check_may_edit(
        &self,
        name: &Name,
        maker: Option<&Player>,
        player: &Player,
    ) -> Result<(), Refusal> {
        if maker.is_some_and(|maker| self.colleagues.contains_key(&(maker.id, player.id))) {
            return Ok(());
        }
        self.check_may_remove(name, maker, player)
    }

    pub(super) fn colleagues_of(&self, maker: PlayerId) -> impl Iterator<Item = &Player> {
        self.colleagues
            .range((maker, PlayerId::MIN)..=(maker, PlayerId::MAX))
            .map(|(_, colleague)| colleague)
    }

    /// Who may come in, if not everybody.
    pub(super) fn guests(&self) -> Option<Vec<PlayerId>> {
        let (_, owner) = self.named.as_ref().filter(|_| self.is_private)?;
        Some(self.colleagues_of(owner.id).chain([owner]).map(|guest| guest.id).collect())
    }

    /// Each maker with each of their colleagues.
    pub(super) fn shares(&self) -> impl Iterator<Item = (PlayerId, &Player)> {
        self.colleagues.iter().map(|(&(maker, _), colleague)| (maker, colleague))
    }

    /// Returns whether it would change anything.
    pub(super) fn check_share(
        &self,
        maker: &Player,
        colleague: &Player,
        is_allowed: bool,
    ) -> Result<bool, Refusal> {
        match (is_allowed, self.colleagues.contains_key(&(maker.id, colleague.id))) {
            (true, _) if colleague.id == maker.id => {
                Err(Code::Illegal.because("you may change your own NPCs already"))
            }
            (true, true) => Ok(false),
            (true, _) if self.colleagues_of(maker.id).count() >= MAX_COLLEAGUES => {
                Err(too_many_colleagues())
            }
            (true, _) if self.colleagues.len() >= MAX_SHARES => {
                Err(Code::Limit.because(format_args!("the village's limit is {MAX_SHARES} shares")))
            }
            (false, false) => Err(Code::NotFound
                .because(format_args!("you do not share your NPCs with {}", colleague.name))),
            _ => Ok(true),
        }
    }

    pub(super) fn share(&mut self, maker: PlayerId, colleague: &Player, is_allowed: bool) {
        if is_allowed {
            self.colleagues.insert((maker, colleague.id), colleague.clone());
        } else {
            self.colleagues.remove(&(maker, colleague.id));
        }
    }

    pub(super) fn forget(&mut self, player: PlayerId) {
        self.colleagues.retain(|&(maker, colleague), _| maker != player && colleague != player);
    }

    /// For when a fact is lost, which may be the one that shut somebody out.
    pub(super) fn distrust(&mut self) {
        self.is_private = self.named.is_some();
        self.colleagues.clear();
    }
}
