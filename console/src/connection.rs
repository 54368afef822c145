//! Arriving on a server, losing it and coming back, and what its version can do.

use portside_protocol::{
    Event, Request, Version, Welcome,
    hall::{Event as HallEvent, Request as HallRequest, Waiting},
};

use crate::{CommandError, Console, Place};

impl Console {
    /// Takes in the snapshot that follows the first welcome.
    pub(crate) fn arrive(&mut self, welcome: &Welcome, snapshot: Event) {
        self.note_welcome(welcome);
        self.hear(snapshot);
        self.greet();
        // A bout's snapshot does not say how much of the turn has gone.
        if matches!(self.place, Place::Bout(_)) {
            self.deadline = None;
        }
    }

    /// Takes in the snapshot that follows a reconnection.
    pub(crate) fn arrive_again(&mut self, welcome: &Welcome, snapshot: Event) {
        // The server says all of these again.
        (self.gateways, self.waiting, self.tournament) = (None, None, None);
        self.questions.clear();
        self.ignored.clear();
        self.note_welcome(welcome);
        // A menu or a form that is open must go on meaning what it meant.
        let is_unchanged = match (&self.place, &snapshot) {
            (Place::Village(village), Event::Village(event)) => village.is_shown_by(event),
            // The link is queueing again, and that is told in its turn.
            (Place::Hall(Some(_)), Event::Hall(HallEvent::Snapshot { waiting })) => {
                matches!(waiting, Some(Waiting::Opponent { .. } | Waiting::Fighters { .. }))
            }
            _ => false,
        };
        if !is_unchanged {
            self.hear(snapshot);
        }
        self.catch_up_on_parked_games();
    }

    pub(crate) fn note_other_server(&mut self, is_own: bool) {
        self.screen.warn(if is_own {
            "This is another server: the one you were on has stopped, and this terminal now runs its own."
        } else {
            "This is another server than the one you were on."
        });
        self.screen.line(
            "Your games are kept on the other one. To go on with them, quit, and come back once it runs again.",
        );
        (self.history, self.parked) = Default::default();
    }

    fn note_welcome(&mut self, welcome: &Welcome) {
        if welcome.you.name != self.me {
            self.screen.line(format!("On this server you are {}.", welcome.you.name));
        }
        self.me = welcome.you.name.clone();
        self.version = welcome.version;
        self.away_seconds = welcome.limits.away_seconds;
        self.is_online = true;
        self.look_for_unseen_endings();
        self.hand_over_ignored_names();
    }

    /// Whether the server is new enough to have a lobby, parked games and messages.
    pub(crate) fn has_lobby(&self) -> bool {
        self.version >= Version::V2.number()
    }

    pub(crate) fn check_lobby(&self, what: &str) -> Result<(), CommandError> {
        if self.has_lobby() {
            return Ok(());
        }
        Err(CommandError::new(format_args!("this server is too old to have {what}")))
    }

    /// A request that does nothing, and whose reply follows every earlier event.
    pub(crate) fn ordered_no_op(&self) -> Request {
        if self.has_lobby() { Request::Sync } else { HallRequest::Arenas.into() }
    }

    pub(crate) fn lose_connection(&mut self, cause: &str) {
        self.is_online = false;
        self.screen.warn(format!("Connection lost: {cause}. Trying again…"));
    }

    /// False from a lost connection until the next welcome.
    pub fn is_online(&self) -> bool {
        self.is_online
    }

    /// The last thing to do before hanging up. A finished game is left, so that the
    /// opponent does not wait for a rematch; a running one keeps its seat.
    pub(crate) fn parting(&mut self) -> Option<Request> {
        let (is_seated, is_over) = match &self.place {
            Place::Match(view) => (view.side().is_some(), view.ending().is_some()),
            Place::Melee(view) => (view.you.is_some(), view.winner.is_some()),
            Place::Bout(view) => (true, view.winner.is_some()),
            _ => (false, false),
        };
        if is_seated && !is_over && self.screen.style.is_interactive {
            let how = if self.is_hosted { "connect" } else { "start Portside" };
            self.screen.hint(format_args!("Your seat is kept: {how} again to go on."));
        }
        (is_over && self.is_online).then(|| HallRequest::Leave.into())
    }
}
