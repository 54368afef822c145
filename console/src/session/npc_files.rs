//! `import`, `update` and `export` in the village.

use std::path::Path;

use portside_protocol::{
    Reply,
    village::{self, Difference, MAX_PAGE, Request, page_length},
};
use portside_rules::village::{Npc, NpcId};

use super::{
    Session, Stop,
    traits::{Link, Workspace},
};
use crate::{
    screen::{counted, listed},
    step::CommandError,
};

fn describe(Npc { name, .. }: &Npc, difference: &Difference) -> Option<String> {
    Some(match difference {
        Difference::New => format!("Added {name}."),
        Difference::Changed(fields) => format!("Changed {name}: {}.", listed(fields)),
        Difference::NotYours => {
            format!("Left {name} alone: the file differs, but you may not edit them.")
        }
        Difference::Resembles(twin) => {
            format!("Left out {name}: the name looks like {twin}, who is here.")
        }
        _ => return None,
    })
}

impl<L: Link, W: Workspace> Session<L, W> {
    fn read_npcs(&self, path: &Path) -> Result<Vec<Npc>, Stop> {
        let (all, notes) = self.workspace.files()?.read_npcs(path)?;
        self.show_notes(&notes);
        if all.is_empty() {
            return Err(CommandError::in_file(path, "it holds no NPCs").into());
        }
        Ok(all)
    }

    /// How each of `npcs` differs from the village. With `apply`, the differences are then made good.
    async fn compare(&mut self, npcs: &[Npc], apply: bool) -> Result<Vec<Difference>, Stop> {
        let mut differences = Vec::new();
        while differences.len() < npcs.len() {
            let rest = &npcs[differences.len()..];
            let page = rest[..page_length(rest)].to_vec();
            match (page.len(), self.exchange(Request::Update { npcs: page, apply }.into()).await?) {
                (sent, Ok(Reply::Village(village::Reply::Compared(more))))
                    if more.len() == sent =>
                {
                    differences.extend(more)
                }
                (_, Ok(_)) => return Err(CommandError::odd_reply().into()),
                (_, Err(refusal)) if apply && !differences.is_empty() => {
                    let cause = format!(
                        "stopped after {}: {refusal}; update again for the rest",
                        differences.len()
                    );
                    return Err(CommandError::new(cause).into());
                }
                (_, Err(refusal)) => return Err(CommandError::from(refusal).into()),
            }
        }
        Ok(differences)
    }

    pub(super) async fn update_npcs(&mut self, path: &Path) -> Result<String, Stop> {
        let all = self.read_npcs(path)?;
        // First, so that nothing is changed unless every new NPC can be had too.
        self.newcomers(&all).await?;
        self.console().village()?.is_updating = true;
        let differences = self.compare(&all, true).await;
        if let Ok(village) = self.console().village() {
            village.is_updating = false;
        }
        let differences = differences?;
        self.list(
            all.iter().zip(&differences).filter_map(|(npc, difference)| describe(npc, difference)),
        );
        let count = |is_counted: fn(&Difference) -> bool| {
            differences.iter().filter(|each| is_counted(each)).count()
        };
        let changed = count(|difference| matches!(difference, Difference::Changed(_)));
        let (added, same) =
            (count(|each| *each == Difference::New), count(|each| *each == Difference::Same));
        let left = match all.len() - changed - added - same {
            0 => String::new(),
            left => format!("; {left} could not be applied"),
        };
        Ok(format!(
            "Updated {} and added {added}; {same} unchanged{left}.",
            counted(changed, "NPC")
        ))
    }

    fn list(&self, lines: impl Iterator<Item = String>) {
        const MAX_LISTED: usize = 30;
        let (screen, mut lines) = (&mut self.console().screen, lines);
        lines.by_ref().take(MAX_LISTED).for_each(|line| screen.line(format_args!("  {line}")));
        if let more @ 1.. = lines.count() {
            screen.line(format_args!("  and {more} more"));
        }
    }

    /// Says which of the rows that an import skips are not as the village has them.
    async fn point_to_update(&mut self, path: &Path, all: &[Npc]) -> Result<String, Stop> {
        if !self.console().has_lobby() {
            return Ok(String::new());
        }
        let differences = self.compare(all, false).await?;
        let twins = all
            .iter()
            .zip(&differences)
            .filter(|(_, difference)| matches!(difference, Difference::Resembles(_)));
        self.list(twins.filter_map(|(npc, difference)| describe(npc, difference)));
        let differs = |difference: &&Difference| {
            matches!(difference, Difference::Changed(_) | Difference::NotYours)
        };
        Ok(match differences.iter().filter(differs).count() {
            0 => String::new(),
            count => format!(
                " The file differs for {}; to apply that, type update {}",
                counted(count, "NPC"),
                path.display()
            ),
        })
    }

    pub(super) async fn import_npcs(&mut self, path: &Path) -> Result<String, Stop> {
        let all = self.read_npcs(path)?;
        let new = self.newcomers(&all).await?;
        let (mut rest, mut created) = (&new[..], 0);
        while !rest.is_empty() {
            let page;
            (page, rest) = rest.split_at(page_length(rest));
            match self.exchange(Request::Import { npcs: page.to_vec() }.into()).await? {
                Ok(Reply::Village(village::Reply::Imported { created: more })) => {
                    created += more as usize
                }
                Ok(_) => return Err(CommandError::odd_reply().into()),
                Err(refusal) => {
                    return Err(CommandError::new(format_args!(
                        "stopped after {created}: {refusal}; import again for the rest"
                    ))
                    .into());
                }
            }
            if !rest.is_empty() {
                self.console().screen.hint(format_args!(
                    "Importing… {} of {}",
                    new.len() - rest.len(),
                    new.len()
                ));
            }
        }
        let advice = if created < all.len() {
            self.point_to_update(path, &all).await?
        } else {
            String::new()
        };
        Ok(format!(
            "Imported {}; skipped {} already here. Type menu to see them.{advice}",
            counted(created, "NPC"),
            all.len().saturating_sub(created)
        ))
    }

    /// Those of `npcs` that are not in the village, provided that there is room for them all.
    async fn newcomers(&mut self, npcs: &[Npc]) -> Result<Vec<Npc>, Stop> {
        let (mut new, mut rooms) = (Vec::new(), [0; 2]);
        for page in npcs.chunks(MAX_PAGE.into()) {
            let names = page.iter().map(|npc| npc.name.clone()).collect();
            let reply = self.ask(Request::Check { names }).await?;
            let Reply::Village(village::Reply::Checked { taken, room_for_you, room_in_village }) =
                reply
            else {
                return Err(CommandError::odd_reply().into());
            };
            new.extend(
                page.iter()
                    .zip(taken)
                    .filter(|&(_, is_taken)| !is_taken)
                    .map(|(npc, _)| npc.clone()),
            );
            rooms = [room_for_you, room_in_village];
        }
        match rooms
            .into_iter()
            .zip([
                "your limit (max_npcs_per_player), or your address's share,",
                "the village's limit (max_npcs)",
            ])
            .find(|&(room, _)| new.len() > room as usize)
        {
            Some((room, limit)) => Err(CommandError::new(format_args!(
                "nothing imported: {} are new, but {limit} leaves room for {room}",
                new.len()
            ))
            .into()),
            None => Ok(new),
        }
    }

    pub(super) async fn export_npcs(&mut self, path: &Path) -> Result<String, Stop> {
        self.workspace.files()?.check_npc_file_name(path)?;
        let (mut all, mut after) = (Vec::new(), NpcId(0));
        loop {
            let Reply::Village(village::Reply::Exported { npcs, last }) =
                self.ask(Request::Export { after }).await?
            else {
                return Err(CommandError::odd_reply().into());
            };
            if last <= after {
                break;
            }
            all.extend(npcs);
            after = last;
        }
        let kept = self.workspace.files()?.write_npcs(path, &all)?;
        let report = format!("Exported {} to {}.", counted(all.len(), "NPC"), path.display());
        Ok([vec![report], kept].concat().join(" "))
    }
}
