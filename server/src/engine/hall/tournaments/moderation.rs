use portside_protocol::{Code, Refusal, hall::InviteCode};
use portside_rules::text::PlayerName;

use super::tournament::Tournament;
use crate::{
    common::ids::PlayerId,
    engine::hall::{Hall, context::HallContext},
};

impl Hall {
    pub(crate) fn remove_tournament(
        &mut self,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if self.tournaments.get(code).is_none() {
            let cause =
                format!("no tournament has the code {code}; player NAME shows an organiser's");
            return Err(Code::NotFound.because(cause));
        }
        self.change_tournament(code, cx, Self::cancel_tournament);
        Ok(())
    }

    fn codes_where(&self, holds: impl Fn(&Tournament) -> bool) -> Vec<InviteCode> {
        let codes = self.tournaments.codes().into_iter();
        codes.filter(|code| self.tournaments.get(code).is_some_and(&holds)).collect()
    }

    pub(crate) fn tournaments_of(&self, organiser: PlayerId) -> Vec<InviteCode> {
        self.codes_where(|tournament| tournament.organiser.id == organiser)
    }

    /// Returns how many there were.
    pub(in crate::engine::hall) fn remove_tournaments_of(
        &mut self,
        organiser: PlayerId,
        cx: &mut HallContext<'_>,
    ) -> usize {
        let codes = self.tournaments_of(organiser);
        for code in &codes {
            self.change_tournament(code, cx, Self::cancel_tournament);
        }
        codes.len()
    }

    pub(in crate::engine::hall) fn rename_in_tournaments(
        &mut self,
        player: PlayerId,
        name: &PlayerName,
        cx: &mut HallContext<'_>,
    ) {
        for code in self.codes_where(|tournament| tournament.seed_of(player).is_some()) {
            self.change_tournament(&code, cx, |_, tournament, _| {
                for entered in tournament.players.iter_mut().filter(|entered| entered.id == player)
                {
                    entered.name = name.clone();
                }
            });
        }
    }
}
