//! In a bout whose fighters choose in secret.

mod help;
mod report;

use portside_protocol::{
    hall,
    melee::{Event, Request, View},
};
use portside_rules::{
    combat::{Action, Kind, Order, Win},
    melee::{Move, Seat},
    text::{Name, excerpt},
};

use self::report::{name, plain_remark};
pub(crate) use self::{
    help::{TRIANGLE, ability},
    report::remark,
};
use crate::{
    CommandError, Console, Outcome, Place, Step, arguments, fighters,
    screen::{counted, listed},
    words,
};

pub(crate) fn prompt(view: &View) -> String {
    match (view.winner, view.you) {
        (Some(_), _) => "bout over".into(),
        (_, None) => "watching".into(),
        _ if view.must_choose() => "bout, your turn".into(),
        _ => "bout, waiting".into(),
    }
}

/// The others who are still standing.
pub(crate) fn foes(view: &View) -> Vec<Seat> {
    view.standing().filter(|&seat| Some(seat) != view.you).collect()
}

/// The people whom the round is waiting for.
pub(crate) fn awaited(view: &View) -> Vec<&str> {
    let is_person = |seat: &Seat| view.fighters[seat.index()].owner.is_some();
    view.standing()
        .filter(|&seat| view.is_due(seat))
        .filter(is_person)
        .map(|seat| name(view, seat))
        .collect()
}

/// Whether the player is waiting for others, to fight on or to agree to a rematch.
pub(crate) fn is_waiting(view: &View) -> bool {
    match view.winner {
        Some(_) => view.you.and_then(|seat| view.seat(seat)).is_some_and(|(_, seat)| seat.offered),
        None => !view.must_choose(),
    }
}

impl Console {
    pub(super) fn enter_bout(&mut self, rest: &str) -> Outcome {
        let (kind, rest) = words::first(rest);
        if kind.is_empty() || kind.contains('=') {
            return Err(arguments::missing("basic, warrior, wizard or alien", "bout"));
        }
        let (kind, mut seats, mut bots, mut private) = (kind.parse()?, None, None, false);
        let options = words::options(rest);
        for option in &options {
            match option.split_once('=').map(|(key, value)| (key, value.parse())) {
                Some(("seats", Ok(number))) => seats = Some(number),
                Some(("bots", Ok(number))) => bots = Some(number),
                None if option == "private" => private = true,
                None if options.len() == 1 && hall::InviteCode::could_be_issued(option) => {
                    self.check_lobby("private bouts")?;
                    return Ok(self.go(hall::Request::JoinMelee { code: option.parse()?, kind }));
                }
                _ => {
                    return Err(CommandError::new(format_args!(
                        "{} is not an option; use seats=2..8, bots=0..7, private, or a friend's code",
                        excerpt(option)
                    )));
                }
            }
        }
        if !private && !self.has_lobby() {
            return Ok(self.go(hall::Request::Bout { kind, seats, bots }));
        }
        self.check_lobby("private bouts")?;
        Ok(self.go(hall::Request::Melee { kind, seats, bots, private }))
    }

    pub(super) fn hear_melee(&mut self, event: Event) {
        let before = if let Place::Melee(view) = &self.place { Some(view.clone()) } else { None };
        let mut view = match (&event, &before) {
            (Event::Snapshot(view), _) | (_, Some(view)) => view.clone(),
            _ => return,
        };
        view.follow(&event);
        let is_me = |seat| view.you == Some(seat);
        let has_left = view.you.and_then(|seat| view.seat(seat)).is_some_and(|(_, seat)| seat.left);
        match event {
            // The bots fight it out in the commit that takes the player away.
            _ if has_left => {}
            Event::Snapshot(_) => {
                self.introduce_melee(&view, before.is_none());
                self.tell_melee_state(&view);
            }
            Event::Chosen { seat } if is_me(seat) && !awaited(&view).is_empty() => {
                self.screen.advise(format_args!("Chosen. Waiting for {}…", listed(awaited(&view))))
            }
            Event::Resolved { report, late, .. } => {
                report::tell(&mut self.screen, &view, &report, &late);
                if self.screen.style.draws_unasked() {
                    show_fighters(&mut self.screen, &view);
                }
                self.tell_melee_state(&view);
            }
            Event::Withdrew { seat, timed_out, .. } => {
                let how = if timed_out { "ran out of time again, and is out" } else { "resigns" };
                self.screen.line(format_args!("{} {how}.", name(&view, seat)));
                if view.winner.is_some() {
                    self.tell_melee_state(&view);
                }
            }
            Event::Warned { seconds } if view.must_choose() => {
                self.screen
                    .warn(format_args!("Warning: {} left to act.", counted(seconds, "second")));
                self.screen.ring();
            }
            Event::Offered { seat, stands: true } if is_me(seat) => {
                self.screen.hint("You asked for a rematch.")
            }
            Event::Offered { seat, stands: true } => {
                self.screen.line(format_args!("{} asks for a rematch.", name(&view, seat)))
            }
            Event::Left { seat } => {
                self.screen.line(format_args!("{} has left the bout.", name(&view, seat)))
            }
            _ => {}
        }
        self.place = Place::Melee(view);
    }

    fn introduce_melee(&mut self, view: &View, is_first: bool) {
        self.screen.heading(format_args!(
            "A bout of {} rounds at most, with {} seconds a turn.",
            view.rounds, view.clock_seconds
        ));
        if !self.screen.style.has_scene {
            show_fighters(&mut self.screen, view);
        }
        if let Some((own, _)) = view.you.and_then(|seat| view.seat(seat)) {
            if is_first {
                self.screen.line(format_args!("Everybody chooses in secret. {TRIANGLE}"));
            }
            self.screen.hint(format_args!("{}: {}", own.profile.kind, ability(own.profile.kind)));
        }
    }

    fn tell_melee_state(&mut self, view: &View) {
        if let Some((winner, how)) = view.winner {
            let how = if how == Win::OnPoints { "on points" } else { "last one standing" };
            self.screen.heading(format_args!("Bout over: {} wins ({how}).", name(view, winner)));
            if view.you.is_some() {
                self.screen.advise("Type rematch, rematch TYPE to change your fighter, or leave.");
            }
        } else if view.must_choose() && !self.screen.style.has_scene {
            let foes = foes(view);
            if self.screen.style.is_plain && self.screen.style.is_interactive {
                // Their health has just been read out.
                for &foe in &foes {
                    if let Some(moves) = plain_remark(view, &view.fighters[foe.index()]) {
                        self.screen.line(format_args!("{}'s {moves}.", name(view, foe)));
                    }
                }
            } else if !self.screen.style.draws_unasked() {
                for foes in foes.chunks(3) {
                    let foes = foes.iter().map(|&foe| {
                        format!("{} {}", name(view, foe), view.fighters[foe.index()].health)
                    });
                    self.screen.hint(format_args!("Standing: {}", listed(foes)));
                }
            }
            let target = if foes.len() > 1 { " NAME" } else { "" };
            let items =
                item_lines(view).into_iter().map(|line| format!(", {line}")).collect::<String>();
            self.screen.heading(format_args!(
                "Your turn (round {}): attack{target}, feint{target}, guard{items}.",
                view.round
            ));
        }
        // A bot answers at once, so a bell would only echo the player's own Enter.
        if view.must_choose() && awaited(view).len() > 1 {
            self.screen.ring();
        }
    }

    pub(super) fn melee(&self) -> Result<&View, CommandError> {
        match &self.place {
            Place::Melee(view) => Ok(view),
            _ => {
                Err(CommandError::new("this bout is of the older kind, which has no such command"))
            }
        }
    }

    fn choose_move(&self, choice: Move) -> Outcome {
        Ok(Step::send(Request::Choose { round: self.melee()?.round, choice }))
    }

    /// The fighter that `text` names. In a duel there is no need to.
    pub(super) fn target(&self, text: &str, command: &str) -> Result<Seat, CommandError> {
        let view = self.melee()?;
        match (text, &foes(view)[..]) {
            // Once it is over, the server says so, whoever is named.
            ("", &[only]) => Ok(only),
            ("", _) if !view.must_choose() => Ok(Seat(0)),
            ("", foes) => Err(CommandError::new(format_args!(
                "{command} needs a name: one of {}",
                listed(foes.iter().map(|&foe| name(view, foe)))
            ))),
            _ => {
                let fighter = self.fighter(text)?;
                Ok(Seat(view.fighters.iter().position(|each| each == fighter).unwrap_or(0) as u8))
            }
        }
    }

    pub(super) fn melee_attack(&mut self, target: &str) -> Outcome {
        self.choose_move(Move::Attack(self.target(target, "attack")?))
    }

    pub(super) fn feint(&mut self, target: &str) -> Outcome {
        self.choose_move(Move::Feint(self.target(target, "feint")?))
    }

    pub(super) fn guard(&mut self) -> Outcome {
        self.choose_move(Move::Guard)
    }

    /// An order as an arena would take it.
    pub(super) fn melee_order(&mut self, Order { actor, action }: Order<Name>) -> Outcome {
        if action == Action::DisplayHealth {
            return self.bout_health(actor.as_str());
        }
        if !self.is_me(actor.as_str()) {
            return Err(CommandError::new("you command only your own fighter"));
        }
        let kind = self
            .fighter(actor.as_str())
            .map_err(|_| CommandError::new("you are only watching this bout"))?
            .profile
            .kind;
        match action {
            Action::Attack(target) => self.melee_attack(target.as_str()),
            Action::FindWeapon if kind.carries_weapons() => self.choose_move(Move::Find),
            Action::FindPotion if kind.carries_potions() => self.choose_move(Move::Find),
            Action::FindWeapon | Action::FindPotion => {
                Err(CommandError::new("your type cannot carry that"))
            }
            Action::UsePotion => self.choose_move(Move::Drink),
            Action::Speak | Action::DisplayHealth => self.choose_move(Move::Speak),
        }
    }

    pub(super) fn bout_rematch(&mut self, kind: &str) -> Outcome {
        self.melee()?;
        let kind = (!kind.is_empty()).then(|| kind.parse::<Kind>()).transpose()?;
        Ok(Step::send(Request::Rematch { kind }))
    }

    pub(super) fn resign_bout(&mut self) -> Outcome {
        Ok(match self.melee() {
            Ok(_) => Step::send(Request::Resign),
            Err(_) => Step::send(portside_protocol::combat::Request::Resign),
        })
    }

    pub(super) fn show_melee(&mut self, view: &View) {
        self.screen.line(format_args!("Round {} of {}.", view.round.min(view.rounds), view.rounds));
        show_fighters(&mut self.screen, view);
    }
}

/// The commands for items that the player could use now.
pub(crate) fn item_lines(view: &View) -> Vec<&'static str> {
    let Some((fighter, seat)) = view.you.and_then(|seat| view.seat(seat)) else {
        return Vec::new();
    };
    let find = if fighter.profile.kind.carries_weapons() { "find weapon" } else { "find potion" };
    let drink = (fighter.potions > 0 && fighter.health < 100).then_some("use potion");
    (seat.finds > 0).then_some(find).into_iter().chain(drink).collect()
}

fn show_fighters(screen: &mut crate::Screen, view: &View) {
    let remark = if screen.style.is_plain { plain_remark } else { remark };
    fighters::show(screen, &view.fighters, |fighter| remark(view, fighter));
}
