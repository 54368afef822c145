//! `load`, `run` and `export` in an arena. Files are checked whole before anything is sent.

use std::{fs, path::Path};

use portside_protocol::{
    Reply,
    combat::{self, ArenaView, MAX_ORDERS, Request},
};
use portside_rules::combat::Action;

use super::{Session, Stop, write};
use crate::{
    console::{Mistake, counted},
    files::{
        Problem, Source,
        combat::{
            ACTIONS_FILE, INFO_FILE, RowError, Script, read_roster, write_roster, write_script,
        },
    },
};

/// More than any arena holds, and few enough for one message.
const MAX_LOADED: usize = 1_000;

impl Session {
    async fn arena_now(&mut self) -> Result<ArenaView, Stop> {
        let Reply::Combat(combat::Reply::Status(view)) = self.ask(Request::Status).await? else {
            return Err(Mistake::odd_reply().into());
        };
        Ok(*view)
    }

    pub(super) async fn load_roster(&mut self, path: &Path) -> Result<String, Stop> {
        // Read into the arena's own roster, so that a name in use is reported with its line.
        let mut roster = self.console().roster();
        let here_already = roster.iter().len();
        let source = Source::open(path)?;
        self.show_notes(&read_roster(&source, &mut roster)?);
        let characters: Vec<_> = roster
            .iter()
            .skip(here_already)
            .map(|(_, character)| character.profile().clone())
            .collect();
        let count = characters.len();
        if !(1..=MAX_LOADED).contains(&count) {
            return Err(source
                .problem(
                    None,
                    if count == 0 {
                        "it holds no characters"
                    } else {
                        "it holds more characters than an arena's limit"
                    },
                )
                .into());
        }
        self.ask(Request::Spawn { characters }).await?;
        Ok(format!("Loaded {}.", counted(count, "character")))
    }

    pub(super) async fn run_script(&mut self, path: &Path) -> Result<String, Stop> {
        let view = self.arena_now().await?;
        let (roster, owned): (_, Vec<_>) = {
            let console = self.console();
            (
                console.roster(),
                console.fighters().iter().map(|fighter| console.owns(fighter)).collect(),
            )
        };
        let source = Source::open(path)?;
        // The public arena clears itself on its last line, which would take the script's end with it.
        let room =
            view.capacity.saturating_sub(view.length + u32::from(view.name.is_none())) as usize;
        let (mut orders, mut count) = (Vec::new(), 0_usize);
        let notes = Script::open(&source, &roster)?.check(|order| {
            if owned.get(order.actor.index()) != Some(&true)
                && order.action != Action::DisplayHealth
            {
                return Err(RowError::Forbidden(format!(
                    "{} is not yours to command",
                    roster.name(order.actor)
                )));
            }
            count += 1;
            orders.extend((count <= room).then(|| order.map(|&id| roster.name(id).clone())));
            Ok(())
        })?;
        if count > room {
            let cause = format!(
                "it holds {count} actions, but a transcript's limit of {} lines leaves room for {room}",
                view.capacity
            );
            return Err(source.problem(None, cause).into());
        }
        self.show_notes(&notes);
        for (sent, page) in (0..).step_by(MAX_ORDERS).zip(orders.chunks(MAX_ORDERS)) {
            if let Err(refusal) = self.exchange(Request::Act { orders: page.to_vec() }).await? {
                return Err(Mistake::new(format_args!(
                    "stopped after {}: {refusal}",
                    counted(sent, "action")
                ))
                .into());
            }
        }
        Ok(format!("Ran {}.", counted(count, "action")))
    }

    pub(super) async fn save_arena(&mut self, folder: &Path) -> Result<String, Stop> {
        // Everyone in the first `length` lines is in this view, whatever happens next.
        let view = self.arena_now().await?;
        let mut script = Vec::new();
        while script.len() < view.length as usize {
            match self.ask(Request::Script { from: script.len() as u32 }).await? {
                Reply::Combat(combat::Reply::Script { clearings, orders })
                    if clearings == view.clearings && !orders.is_empty() =>
                {
                    script.extend(orders)
                }
                _ => {
                    return Err(Mistake::new(
                        "the arena was cleared during the export; nothing was written",
                    )
                    .into());
                }
            }
        }
        script.truncate(view.length as usize);
        fs::create_dir_all(folder).map_err(|error| {
            Problem::with_file(folder, format_args!("cannot make the folder: {error}"))
        })?;
        write(
            &folder.join(INFO_FILE),
            &write_roster(view.fighters.iter().map(|fighter| &fighter.profile)),
        )?;
        write(&folder.join(ACTIONS_FILE), &write_script(&script))?;
        Ok(format!(
            "Saved {} and {} in {}.",
            counted(view.fighters.len(), "character"),
            counted(script.len(), "action"),
            folder.display()
        ))
    }
}
