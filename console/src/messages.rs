//! Words for one player, and not wanting somebody's.

use portside_protocol::{
    Notice, Reply,
    hall::{self, Request},
    lobby::{Kept, MAX_IGNORED},
};
use portside_rules::text::{ChatLine, PlayerName, fold};

use crate::{
    CommandError, Console, Outcome, Step, Tone, arguments, figure::Block, text::Line, words,
};

impl Console {
    pub(super) fn tell(&mut self, rest: &str) -> Outcome {
        self.check_lobby("tell")?;
        let (name, text) = words::first(rest);
        let name = arguments::player(name.trim_end_matches([':', ',']), "tell")?;
        let text = arguments::message(text, "tell")?;
        Ok(Step::ask(Request::Tell { name, text: text.clone() }, move |console, reply| {
            let Reply::Hall(hall::Reply::Told { name, kept }) = reply else {
                return Err(CommandError::odd_reply());
            };
            console.screen.line(format_args!("You tell {name}: {text}"));
            if kept {
                console.screen.hint(format_args!("It is kept until {name} comes back."));
            }
            Ok(Step::Done)
        }))
    }

    pub(super) fn report(&mut self, rest: &str) -> Outcome {
        self.check_lobby("reports")?;
        let (name, reason) = words::first(rest);
        let name = arguments::player(name.trim_end_matches([':', ',']), "report")?;
        if reason.is_empty() {
            return Err(arguments::missing("a reason", "report"));
        }
        let request =
            Request::Report { name: name.clone(), reason: arguments::message(reason, "report")? };
        Ok(Step::ask(request, move |console, _| {
            console.screen.good(format_args!(
                "Reported {name} to the operator, with the last lines that you were sent."
            ));
            if !console.ignores(&name) {
                console.screen.hint(format_args!("To hear no more from them, type ignore {name}."));
            }
            Ok(Step::Done)
        }))
    }

    /// It comes again with each reconnection, and is shown again only if it has changed.
    pub(super) fn hear_motd(&mut self, text: ChatLine) {
        if self.motd.replace(text.clone()).as_ref() != Some(&text) {
            self.screen.heading(Notice::Motd { text });
        }
    }

    pub(super) fn hear_message(
        &mut self,
        from: PlayerName,
        text: ChatLine,
        is_from_game: bool,
        kept: Option<Kept>,
    ) {
        self.read_up_to = self.read_up_to.max(kept.map(|kept| kept.id));
        if self.ignores(&from) {
            return;
        }
        self.meet(&from);
        let when = kept.map(|kept| self.local_time(kept.sent_unix_seconds));
        match (is_from_game, when) {
            (false, None) => {}
            (false, Some(when)) => self.screen.hint(format_args!("Left for you on {when}:")),
            (true, None) => self.screen.hint(format_args!("In your game with {from}:")),
            (true, Some(when)) => {
                self.screen.hint(format_args!("In your game with {from}, on {when}:"))
            }
        }
        if is_from_game {
            return self.screen.add(Block::Chat { name: from, text });
        }
        let opening = Tone::Plain.paint(format_args!("{from} tells you:")).bold();
        self.screen.push(Line::from(opening).then(format!(" {text}")));
        self.screen.ring();
    }

    /// Lets the server drop the messages that have been shown.
    pub(super) fn confirm_reading(&mut self) -> Option<Step> {
        Some(Step::ask_quietly(Request::Read { id: self.read_up_to.take()? }, |_, _| {}))
    }

    pub(super) fn ignores(&self, name: &PlayerName) -> bool {
        let key = fold(name.as_str());
        self.ignored.contains(&key) || self.memory.ignored.contains(&key)
    }

    /// Moves the names that were ignored before the server could keep them.
    pub(super) fn hand_over_ignored_names(&mut self) {
        if !self.has_lobby() {
            return;
        }
        for key in self.memory.ignored.clone() {
            let Ok(name) = key.parse() else { continue };
            self.background.push_back(Step::ask_quietly(Request::Ignore { name }, |console, _| {
                console.has_new_memory |= console.memory.ignored.remove(&key);
                console.ignored.insert(key);
            }));
        }
    }

    pub(super) fn set_ignored(&mut self, name: &str, is_ignored: bool) -> Outcome {
        let name = arguments::player(name, if is_ignored { "ignore" } else { "unignore" })?;
        let key = fold(name.as_str());
        let report =
            format!("{} {name}.", if is_ignored { "Ignoring" } else { "No longer ignoring" });
        if !self.has_lobby() || self.memory.ignored.contains(&key) {
            self.set_ignored_in_memory(&name, is_ignored)?;
            self.screen.line(report);
            return Ok(Step::Done);
        }
        let request =
            if is_ignored { Request::Ignore { name } } else { Request::Unignore { name } };
        Ok(Step::ask(request, move |console, _| {
            if is_ignored {
                console.seeks.retain(|seek| fold(seek.who.name.as_str()) != key);
                console.ignored.insert(key);
            } else {
                console.ignored.remove(&key);
            }
            console.screen.line(report);
            Ok(Step::Done)
        }))
    }

    fn set_ignored_in_memory(
        &mut self,
        name: &PlayerName,
        is_ignored: bool,
    ) -> Result<(), CommandError> {
        let (key, ignored) = (fold(name.as_str()), &mut self.memory.ignored);
        let cause = match is_ignored {
            true if key == fold(self.me.as_str()) => "you cannot ignore yourself".into(),
            true if ignored.len() >= MAX_IGNORED => {
                format!("the limit is {MAX_IGNORED} ignored names")
            }
            false if !ignored.contains(&key) => format!("you are not ignoring {name}"),
            _ => {
                self.has_new_memory |=
                    if is_ignored { ignored.insert(key) } else { ignored.remove(&key) };
                return Ok(());
            }
        };
        Err(CommandError::new(cause))
    }
}
