//! `import` and `export` in the village.

use std::path::Path;

use portside_protocol::{
    Reply,
    village::{self, MAX_PAGE, Request, page_length},
};
use portside_rules::village::{Npc, NpcId};

use super::{Session, Stop, write};
use crate::{
    console::{Mistake, counted},
    files::{
        Source,
        npcs::{self, Format},
    },
};

impl Session {
    pub(super) async fn import_npcs(&mut self, path: &Path) -> Result<String, Stop> {
        let source = Source::open(path)?;
        let (all, notes) = npcs::read(&source, Format::of(path).unwrap_or(Format::Csv))?;
        self.show_notes(&notes);
        if all.is_empty() {
            return Err(source.problem(None, "it holds no NPCs").into());
        }
        let new = self.newcomers(&all).await?;
        let (mut rest, mut created) = (&new[..], 0);
        while !rest.is_empty() {
            let page;
            (page, rest) = rest.split_at(page_length(rest));
            match self.exchange(Request::Import { npcs: page.to_vec() }).await? {
                Ok(Reply::Village(village::Reply::Imported { created: more })) => {
                    created += more as usize
                }
                Ok(_) => return Err(Mistake::odd_reply().into()),
                Err(refusal) => {
                    return Err(Mistake::new(format_args!(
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
            let reply = self
                .ask(Request::Check { names: page.iter().map(|npc| npc.name.clone()).collect() })
                .await?;
            let Reply::Village(village::Reply::Checked { taken, room_for_you, room_in_village }) =
                reply
            else {
                return Err(Mistake::odd_reply().into());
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
            .zip(["your limit (max_npcs_per_player)", "the village's limit (max_npcs)"])
            .find(|&(room, _)| new.len() > room as usize)
        {
            Some((room, limit)) => Err(Mistake::new(format_args!(
                "nothing imported: {} are new, but {limit} leaves room for {room}",
                new.len()
            ))
            .into()),
            None => Ok(new),
        }
    }

    pub(super) async fn export_npcs(&mut self, path: &Path) -> Result<String, Stop> {
        let format = Format::of(path)
            .ok_or_else(|| Mistake::new("the file's name must end in .csv or .json"))?;
        let (mut all, mut after) = (Vec::new(), NpcId(0));
        loop {
            let Reply::Village(village::Reply::Exported { npcs, last }) =
                self.ask(Request::Export { after }).await?
            else {
                return Err(Mistake::odd_reply().into());
            };
            if last <= after {
                break;
            }
            all.extend(npcs);
            after = last;
        }
        write(path, &npcs::write(&all, format))?;
        Ok(format!("Exported {} to {}.", counted(all.len(), "NPC"), path.display()))
    }
}
