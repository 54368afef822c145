//! `import` and `export` in the village.

use std::path::Path;

use portside_protocol::{
    Reply,
    village::{self, MAX_PAGE, Request, page_length},
};
use portside_rules::village::{Npc, NpcId};

use super::{
    Session, Stop,
    traits::{Link, Workspace},
};
use crate::{screen::counted, step::CommandError};

impl<L: Link, W: Workspace> Session<L, W> {
    pub(super) async fn import_npcs(&mut self, path: &Path) -> Result<String, Stop> {
        let (all, notes) = self.workspace.files()?.read_npcs(path)?;
        self.show_notes(&notes);
        if all.is_empty() {
            return Err(CommandError::in_file(path, "it holds no NPCs").into());
        }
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
        Ok(format!(
            "Imported {}; skipped {} already here. Type menu to see them.",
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
        self.workspace.files()?.write_npcs(path, &all)?;
        Ok(format!("Exported {} to {}.", counted(all.len(), "NPC"), path.display()))
    }
}
