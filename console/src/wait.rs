//! `wait`, which holds a script until it must act.

use crate::{CommandError, Console, Outcome, Place, Step, melee, step::Awaited, words};

impl Console {
    /// Whether `wait` has something to wait for.
    pub fn is_waiting(&self) -> bool {
        match &self.place {
            Place::Hall(waiting) => waiting.is_some(),
            Place::Match(view) if view.ending().is_some() => {
                view.side().is_some_and(|side| view.offered[side])
            }
            Place::Match(view) => !view.must_place() && view.must_fire().is_none(),
            Place::Bout(view) => {
                view.to_move.as_ref().is_some_and(|name| !self.is_me(name.as_str()))
            }
            Place::Melee(view) => melee::is_waiting(view),
            Place::Arena(_) | Place::Village(_) => self.waiting.is_some(),
        }
    }

    /// Whether what ended a `wait` has more to follow: the score, the match that was sought, or
    /// word of a tournament.
    pub(crate) fn has_more_coming(&self) -> bool {
        match &self.place {
            Place::Match(view) => view.ending().is_some(),
            Place::Arena(_) | Place::Village(_) | Place::Hall(_) => true,
            Place::Bout(_) | Place::Melee(_) => false,
        }
    }

    pub(crate) fn is_waiting_for(&self, awaited: Awaited) -> bool {
        let is_between_games = self.is_in_tournament() && !self.is_playing();
        self.is_waiting() || (matches!(awaited, Awaited::Round) && is_between_games)
    }

    pub(crate) fn wait(&mut self, rest: &str) -> Outcome {
        words::nothing_more(rest, "wait")?;
        if self.is_waiting_for(Awaited::Round)
            && !self.is_playing()
            && !matches!(self.place, Place::Bout(_) | Place::Melee(_))
        {
            return Ok(Step::Wait(Awaited::Round));
        }
        if self.is_waiting()
            || matches!(self.place, Place::Match(_) | Place::Bout(_) | Place::Melee(_))
        {
            return Ok(Step::Wait(Awaited::Turn));
        }
        if self.tournament.is_some() {
            // It has ended since the script last looked.
            return Ok(Step::Done);
        }
        Err(CommandError::new(
            "there is nothing to wait for; start something with play, bot or bout",
        ))
    }
}
