//! NPCs, files of them, and villages that are left to go idle.

use anyhow::Result;
use portside_protocol::{
    hall,
    village::{self, page_length},
};
use portside_rules::{
    text::Name,
    village::{Dialogue, DialogueOrder, Npc, Position},
};

use crate::harness::Door;

/// The most that one player may have.
pub(crate) const VILLAGES_EACH: usize = 5;

/// A name that is eighteen times as long once it is normalised.
pub(crate) fn costly_name(number: usize) -> Result<Name> {
    Ok(format!("{}{number}", "\u{FDFA}".repeat(26)).parse()?)
}

pub(crate) fn npc(name: Name) -> Result<Npc> {
    Ok(Npc {
        name,
        race: "Otter".parse()?,
        position: Position::new(1, 1)?,
        order: DialogueOrder::Sequential,
        dialogue: vec!["Hello.".parse()?].try_into()?,
    })
}

pub(crate) fn wordy_npc(letter: char, name: Name) -> Result<Npc> {
    let dialogue = vec![letter.to_string().repeat(300).parse()?; Dialogue::MAX_LINES].try_into()?;
    Ok(Npc { dialogue, ..npc(name)? })
}

/// A file with two lines of dialogue for each NPC.
pub(crate) fn csv(npcs: usize) -> String {
    let line = "The tide comes in and the tide goes out. ".repeat(4);
    let rows = (0..npcs).map(|n| format!("Villager {n},Otter,1,1,sequential,{line},{line}\n"));
    rows.fold("name,race,x,y,order,line 1,line 2\n".into(), |file, row| file + &row)
}

pub(crate) fn enter(maker: usize, village: usize) -> Result<hall::Request> {
    Ok(hall::Request::NamedVillage { name: format!("Town {maker} {village}").parse()? })
}

/// Has a new player found all the villages that they may, each with these NPCs, and go.
pub(crate) async fn found(door: Door, maker: usize, npcs: Vec<Npc>) -> Result<()> {
    let (mut client, _) = door.enter(format!("maker-{maker}")).await?;
    for village in 0..VILLAGES_EACH {
        client.call(enter(maker, village)?).await?;
        let mut rest = &npcs[..];
        while let Some(page @ [_, ..]) = rest.split_off(..page_length(rest)) {
            client.call(village::Request::Import { npcs: page.into() }).await?;
        }
    }
    client.call(hall::Request::Leave).await.map(drop)
}
