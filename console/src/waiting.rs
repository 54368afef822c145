//! What the player is waiting for, in the hall or elsewhere.

use portside_protocol::{
    battleships::Terms,
    hall::{InviteCode, Request, Waiting},
};

use crate::{CommandError, Console, Outcome, Place, Step, screen::counted};

/// What completes "waiting for".
pub(crate) fn awaited(waiting: &Waiting) -> String {
    match waiting {
        Waiting::Opponent { .. } => "an opponent".into(),
        Waiting::Guest { code, .. } => format!("your friend to join {code}"),
        Waiting::Answer { name } | Waiting::Permission { name } => format!("{name} to answer"),
        _ => "others".into(),
    }
}

impl Console {
    pub(super) fn hear_wait(&mut self, waiting: Option<Waiting>) {
        self.waiting = waiting;
        // In the hall, a snapshot says it.
        if !matches!(self.place, Place::Hall(_)) {
            self.remind_of_wait();
        }
    }

    pub(super) fn remind_of_wait(&mut self) {
        if let Some(waiting) = &self.waiting {
            let awaited = awaited(waiting);
            self.screen
                .advise(format_args!("You are still waiting for {awaited}. To stop, type cancel."));
        }
    }

    pub(super) fn tell_cancelled(&mut self, waiting: &Waiting) {
        let what = match waiting {
            Waiting::Guest { code, .. } => format!("invite {code}"),
            Waiting::Answer { name } => format!("challenge to {name}"),
            Waiting::Permission { name } => format!("request to watch {name}"),
            Waiting::Fighters { .. } | Waiting::Friends { .. } => "wait for a bout".into(),
            _ => "wait for an opponent".into(),
        };
        self.screen.line(format_args!("Your {what} is cancelled."));
    }

    pub(super) fn tell_new_wait(&mut self) {
        let Some(waiting) = self.waiting.clone() else { return };
        match &waiting {
            Waiting::Opponent { terms } => {
                self.screen.line(format_args!("Waiting for an opponent ({terms})…"));
                self.screen.advise(if self.has_lobby() {
                    "Meanwhile, type bot to play the computer. You are called when somebody comes."
                } else {
                    "Nobody about? Type bot to play the computer, or invite to get a code."
                });
            }
            Waiting::Guest { code, terms } => {
                self.screen.heading(format_args!("Invite code: {code}"));
                let (code, terms) = (code.clone(), terms.clone());
                self.with_gateways_soon(move |console| console.explain_invite(&code, &terms));
            }
            Waiting::Answer { name } => {
                self.screen.line(format_args!("You have challenged {name}. Waiting for an answer…"))
            }
            Waiting::Permission { name } => self.screen.line(format_args!(
                "{name}'s match is private. Waiting for both players to accept…"
            )),
            Waiting::Fighters { missing, bots_in_seconds } => {
                let bots = bots_in_seconds
                    .map(|seconds| format!("; bots step in after {}", counted(seconds, "second")))
                    .unwrap_or_default();
                self.screen
                    .line(format_args!("Waiting for {}{bots}…", counted(*missing, "more fighter")));
            }
            Waiting::Friends { code, missing } => {
                self.screen.heading(format_args!("Invite code: {code}"));
                self.screen
                    .line(format_args!("Waiting for {}…", counted(*missing, "more fighter")));
                self.screen.advise(format_args!(
                    "Your friends type: bout TYPE {code}, or join {code} for any type."
                ));
                self.with_gateways_soon(|_| {});
            }
            _ => self.screen.line("Waiting…"),
        }
    }

    fn explain_invite(&mut self, code: &InviteCode, terms: &Terms) {
        if self.screen.style.has_scene || self.open_invite() != Some(code) {
            return;
        }
        let command = match self.friends_address() {
            Some(address) => format!("runs: portside join {}", address.as_argument()),
            None => "types: join".into(),
        };
        self.screen.line(format_args!("Your friend {command} {code}"));
        self.screen.hint(format_args!("The match is {terms}. To withdraw it, type cancel."));
        self.show_gateways(Some(code));
    }

    fn open_invite(&self) -> Option<&InviteCode> {
        if let Some(Waiting::Guest { code, .. }) = &self.waiting { Some(code) } else { None }
    }

    /// Starts something else, and says what has become of any wait.
    pub(super) fn go(&self, request: Request) -> Step {
        self.go_then(request, |_| {})
    }

    pub(super) fn go_then(
        &self,
        request: Request,
        then: impl FnOnce(&mut Self) + Send + 'static,
    ) -> Step {
        let before = self.waiting.clone();
        let is_seek = matches!(request, Request::Seek { .. });
        Step::ask(request, move |console, _| {
            then(console);
            match before {
                // An older server ends an invite without a word, and a friend may hold its code.
                Some(invite @ Waiting::Guest { .. }) if !console.has_lobby() => {
                    console.tell_cancelled(&invite)
                }
                Some(_) if !is_seek && !matches!(console.place, Place::Hall(_)) => {
                    console.remind_of_wait()
                }
                _ => {}
            }
            Ok(Step::Done)
        })
    }

    pub(super) fn cancel(&mut self) -> Outcome {
        match (self.has_lobby(), &self.waiting) {
            (true, _) => Ok(Step::send(Request::Cancel)),
            (false, Some(_)) => Ok(Step::send(Request::Leave)),
            (false, None) => Err(CommandError::new("you are not waiting for anything")),
        }
    }
}
