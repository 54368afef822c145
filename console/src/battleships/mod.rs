//! In a Battleships match: what the events say.

mod boards;
mod game_log;
mod orders;
mod replay;
mod review;
mod sentences;

use std::time::Duration;

use portside_protocol::{
    Reply,
    battleships::{Event, RatingChange, Stage, View},
    hall::{self, Query},
    lobby::Rating,
};
use portside_rules::battleships::Side;

pub(crate) use self::game_log::GameLog;
pub use self::replay::{Replay, show_replay};
pub(super) use self::{
    boards::{LEGEND, grids},
    orders::looks_like_squares,
    replay::REPLAY_KEYS,
    review::{OpenedGame, percent},
    sentences::{abort_words, victory_words},
};
use super::{
    Console, Place, Step,
    screen::{counted, listed},
};

pub(super) fn prompt(view: &View) -> String {
    match (view.stage, view.side()) {
        (_, None) => "watching".into(),
        (Stage::Placing { .. }, _) if view.must_place() => "placing".into(),
        (Stage::Placing { .. }, Some(side)) => {
            format!("{} is placing", view.players[side.other()].name)
        }
        (Stage::Battle(due), Some(side)) if due.side == side => "your turn".into(),
        (Stage::Battle(due), _) => format!("{}'s turn", view.players[due.side].name),
        (Stage::Over(_), _) => "game over".into(),
    }
}

impl Console {
    pub(super) fn hear_match(&mut self, event: Event) {
        // Taken out while it is told of, so that the telling can use the rest of the console.
        let view = match (event, std::mem::replace(&mut self.place, Place::Hall(None))) {
            (Event::Snapshot(view), Place::Match(before)) if before.game == view.game => {
                self.enter_match(view, Some(&before))
            }
            (Event::Snapshot(view), _) => self.enter_match(view, None),
            (event, Place::Match(mut view)) => {
                let was_placing = matches!(view.stage, Stage::Placing { .. });
                view.follow(&event);
                self.log_game(&view, was_placing);
                self.tell_event(&view, &event);
                view
            }
            (_, elsewhere) => return self.place = elsewhere,
        };
        self.place = Place::Match(view);
    }

    /// Tells where a game stands. `before` is what was known of it before a lost connection.
    fn enter_match(&mut self, view: Box<View>, before: Option<&View>) -> Box<View> {
        for player in &view.players {
            self.meet(&player.name);
        }
        self.log_game(&view, true);
        let seen = before.map_or(view.turns.len().saturating_sub(2), |before| before.turns.len());
        if before.is_none() {
            sentences::introduce(&mut self.screen, &view);
            self.opened = None;
            self.parked.retain(|parked| parked.game != view.game);
            self.fetch_ratings(&view);
        }
        for turn in view.turns.iter().skip(seen) {
            sentences::tell_turn(&mut self.screen, &view, turn);
        }
        match view.stage {
            Stage::Placing { .. } => self.tell_placing(&view),
            Stage::Battle(_) => self.tell_due(&view, true),
            Stage::Over(_) if before.is_some_and(|before| before.ending().is_some()) => {}
            Stage::Over(_) if self.has_settled(view.game) => {
                self.screen.line("That game has ended. Type rematch, review or leave.")
            }
            Stage::Over(ending) => {
                self.tell_ending(&view);
                self.background.extend(ending.winner().and(orders::ask_score(&view)));
            }
        }
        for side in Side::BOTH.into_iter().filter(|&side| view.offered[side]) {
            self.tell_offer(&view, side);
        }
        for side in Side::BOTH.into_iter().filter(|&side| view.left[side]) {
            self.tell_event(&view, &Event::Left { side });
        }
        view
    }

    fn fetch_ratings(&mut self, view: &View) {
        self.ratings = [None; 2];
        let is_wanted = |&side: &Side| Some(side) != view.side() && !view.players[side].bot;
        for side in Side::BOTH.into_iter().filter(is_wanted) {
            let (game, name) = (view.game, Some(view.players[side].name.clone()));
            self.background.push_back(Step::ask_quietly(
                Query::Stats { name },
                move |console, reply| {
                    if let Reply::Hall(hall::Reply::Stats(stats)) = reply
                        && console.view().is_some_and(|view| view.game == game)
                    {
                        console.ratings[side] = Some(Rating::of(&stats));
                    }
                },
            ));
        }
    }

    fn tell_event(&mut self, view: &View, event: &Event) {
        let name = |side: Side| &view.players[side].name;
        match *event {
            Event::Arranged { .. } => boards::show_placing(&mut self.screen, view),
            Event::Readied { side } if Some(side) != view.side() => {
                self.screen.line(format_args!("{} is ready.", name(side)))
            }
            Event::Readied { side } if view.stage != (Stage::Placing { ready: [true; 2] }) => {
                self.screen
                    .line(format_args!("You are ready. {} is still placing.", name(side.other())));
            }
            Event::Started { commitments, due } => {
                if let Some(side) = view.side().filter(|_| !self.is_hosted) {
                    self.screen.hint(format_args!(
                        "{}'s fleet is sealed by commitment {:.12}.",
                        name(side.other()),
                        commitments[side.other()].to_string()
                    ));
                }
                self.screen.line(format_args!(
                    "The battle begins, and {} has the first shot.",
                    name(due.side)
                ));
                self.tell_due(view, true);
            }
            Event::Fired { ref turn, due } => {
                sentences::tell_turn(&mut self.screen, view, turn);
                if due.is_some() {
                    self.tell_due(view, false);
                }
            }
            Event::Warned { ref sides, seconds } => self.tell_warning(view, sides, seconds),
            Event::Offered { side } => self.tell_offer(view, side),
            Event::Ended { .. } => {
                (self.opened, self.replay) = (None, None);
                self.tell_ending(view);
            }
            Event::Scored { ref score, rating } => {
                sentences::tell_score(&mut self.screen, score);
                if let Some(RatingChange { rating, change }) = rating {
                    self.screen.line(format_args!("Your rating: {rating} ({change:+})."));
                }
                if view.side().is_some() {
                    let export = if self.is_hosted { "" } else { ", export FILE" };
                    let next = if self.tournament_game == Some(view.game) {
                        "standings"
                    } else {
                        "rematch"
                    };
                    self.screen
                        .advise(format_args!("Next: {next}, review, replay{export} or leave."));
                }
            }
            Event::Left { side } if Some(side) != view.side() => {
                self.screen.line(format_args!("{} has left the match.", name(side)))
            }
            _ => {}
        }
    }

    fn tell_placing(&mut self, view: &View) {
        if !view.must_place() {
            return self.screen.line("The fleets are being placed.");
        }
        let time = view
            .seconds_left
            .map(|seconds| format!(" within {}", counted(seconds, "second")))
            .unwrap_or_default();
        let how = if self.screen.style.has_scene { "" } else { ": type random, then ready" };
        self.screen.heading(format_args!("Place your ships{time}{how}."));
        let (ship, length) = view
            .rules
            .ships()
            .next()
            .map(|(ship, length)| (view.rules.ship_name(ship).to_lowercase(), length))
            .unwrap_or_default();
        self.screen
            .advise(format_args!("Or by hand: place {ship} A1 across, or place A1-A{length}."));
        if self.screen.style.is_interactive
            || view.you.as_ref().is_some_and(|you| you.ships.iter().any(Option::is_some))
        {
            boards::show_placing(&mut self.screen, view);
        }
        self.screen.ring();
    }

    /// Says whose move it is, under the boards.
    fn tell_due(&mut self, view: &View, is_fresh: bool) {
        let due = view.must_fire();
        let style = self.screen.style;
        // A bot answers at once, and the boards come with that.
        let is_bot_to_fire =
            view.side().is_some_and(|side| view.players[side.other()].bot) && due.is_none();
        if style.draws_unasked() && (is_fresh || !is_bot_to_fire) {
            let seconds = view.seconds_left.or(view.clock_seconds.map(|clock| clock.get().into()));
            let time_left = seconds.map(|seconds| Duration::from_secs(seconds.into()));
            boards::show_both(&mut self.screen, view, self.ratings, time_left);
            if is_fresh {
                self.screen.hint(boards::LEGEND);
            } else {
                boards::recall_latest(&mut self.screen, view);
            }
        }
        let Some(due) = due else { return };
        let is_first = view.turns.iter().all(|turn| turn.side != due.side);
        if !style.has_scene {
            self.screen.heading(match (due.shots, is_first) {
                (1, true) => "Your turn. Type a square, such as B3.".into(),
                (1, false) => "Your turn.".into(),
                (shots, _) => format!("Your turn: fire at {shots} squares, on one line."),
            });
        }
        // A bot answers at once, so a bell would only echo the player's own Enter.
        if !view.players[due.side.other()].bot {
            self.screen.ring();
        }
    }

    fn tell_warning(&mut self, view: &View, late: &[Side], seconds: u32) {
        let time = counted(seconds, "second");
        if view.side().is_some_and(|side| late.contains(&side)) {
            self.screen.warn(format_args!(
                "Warning: {time} left to {}.",
                if view.must_place() { "place your ships and type ready" } else { "fire" }
            ));
            self.screen.ring();
        } else {
            self.screen.hint(format_args!(
                "{time} left for {}.",
                listed(late.iter().map(|&side| &view.players[side].name))
            ));
        }
    }

    fn tell_offer(&mut self, view: &View, side: Side) {
        let what = if view.ending().is_some() { "rematch" } else { "reset" };
        let name = &view.players[side].name;
        match view.side() {
            Some(me) if me == side => self.screen.line(format_args!("You asked for a {what}.")),
            Some(me) if !view.offered[me] => {
                self.screen.heading(format_args!("{name} asks for a {what}. Type {what} to agree."))
            }
            _ => self.screen.line(format_args!("{name} asks for a {what}.")),
        }
    }

    fn tell_ending(&mut self, view: &View) {
        let Some(record) = view.record() else { return };
        if self.screen.style.draws_unasked() && !view.turns.is_empty() {
            boards::show_both(&mut self.screen, view, self.ratings, None);
        }
        sentences::tell_ending(&mut self.screen, &record);
        self.settle(view, &record);
        if view.side().is_some() {
            self.screen.ring();
        }
    }
}
