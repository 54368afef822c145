//! In the bout of protocol version 1, which an older server has, and which a newer may have stored.

use portside_protocol::combat::{BoutEvent, BoutView, Fighter};
use portside_rules::{
    combat::{Deed, Line, Win},
    text::PlayerName,
};

use super::{
    Console, Outcome, Place, Step, fighters,
    screen::{counted, listed},
};

pub(super) fn prompt(view: &BoutView, me: &PlayerName) -> String {
    match &view.to_move {
        None => "bout over".into(),
        Some(name) if name.as_str() == me.as_str() => "bout, your turn".into(),
        Some(name) => format!("bout, {name}'s turn"),
    }
}

impl Console {
    pub(super) fn hear_bout(&mut self, event: BoutEvent) {
        let now = match event {
            BoutEvent::Snapshot(now) => {
                self.screen.heading(format_args!(
                    "A bout of {} rounds at most, with {} seconds a turn.",
                    now.rounds, now.clock_seconds
                ));
                if !self.screen.style.has_scene {
                    self.show_bout(&now);
                }
                self.screen.advise(
                    "A turn is one of: attack NAME, find weapon, find potion, use potion, speak.",
                );
                self.screen
                    .hint("A bot plays a turn that you miss. Miss two in a row and you are out.");
                now
            }
            BoutEvent::Acted { line, now } => {
                self.screen.line(&line);
                if let Deed::Attacks(target) = &line.deed
                    && let Some(struck) =
                        now.fighters.iter().find(|each| each.profile.name == *target)
                {
                    self.tell_health(struck);
                }
                now
            }
            BoutEvent::Withdrew { name, timed_out, now } => {
                self.screen.line(format_args!(
                    "{name} {}.",
                    if timed_out { "ran out of time again, and is out" } else { "resigns" }
                ));
                now
            }
            BoutEvent::Warned { name, seconds } if self.is_me(name.as_str()) => {
                self.screen.ring();
                return self
                    .screen
                    .warn(format_args!("Warning: {} left to act.", counted(seconds, "second")));
            }
            _ => return,
        };
        // Someone else's withdrawal leaves the turn where it was, and it has been told already.
        let is_same_turn = |before: &BoutView| {
            (before.round, &before.to_move) == (now.round, &now.to_move)
                && before.withdrawn != now.withdrawn
        };
        let was_my_turn = matches!(&self.place, Place::Bout(before) if is_same_turn(before));
        if let Some((winner, how)) = &now.winner {
            self.screen.heading(format_args!(
                "Bout over: {winner} wins ({}).",
                if *how == Win::OnPoints { "on points" } else { "last one standing" }
            ));
            self.screen.advise("Type bout TYPE for another, or leave.");
        } else if !was_my_turn && now.to_move.as_ref().is_some_and(|name| self.is_me(name.as_str()))
        {
            for foes in fighters::foes(&now, &self.me).chunks(3) {
                let foes = foes.iter().map(|foe| format!("{} {}", foe.profile.name, foe.health));
                self.screen.advise(format_args!("Standing: {}", listed(foes)));
            }
            self.screen
                .heading(format_args!("Your turn (round {}, loot {}).", now.round, now.loot));
            self.screen.ring();
        }
        self.place = Place::Bout(now);
    }

    fn tell_health(&mut self, fighter: &Fighter) {
        self.screen
            .line(Line { actor: &fighter.profile.name, deed: Deed::ShowsHealth(fighter.health) });
    }

    fn show_bout(&mut self, view: &BoutView) {
        self.screen.line(format_args!(
            "Round {} of {}, with {} left to find.",
            view.round,
            view.rounds,
            counted(view.loot, "item")
        ));
        fighters::show(&mut self.screen, &view.fighters, |fighter| {
            view.withdrawn.contains(&fighter.profile.name).then(|| "out".into())
        });
    }

    pub(super) fn bout_status(&mut self) -> Outcome {
        match &self.place {
            Place::Bout(view) => self.show_bout(&view.clone()),
            Place::Melee(view) => self.show_melee(&view.clone()),
            _ => {}
        }
        Ok(Step::Done)
    }

    pub(super) fn bout_health(&mut self, name: &str) -> Outcome {
        self.tell_health(
            &self.fighter(if name.is_empty() { self.me.as_str() } else { name })?.clone(),
        );
        Ok(Step::Done)
    }
}
