//! Somebody who edits an NPC again and again, and holds the server to the edits that it confirmed.

use portside_protocol::{Reply, hall, village};
use portside_rules::village::{Npc, NpcId};
use portside_tests::{Client, Lost, parsed};

use crate::scenes::npc;

pub(super) struct Writer {
    pub(super) name: String,
    id: NpcId,
    pub(super) edits: u64,
}

fn draft(name: &str, number: u64) -> Npc {
    npc(name, &[&format!("Draft {number}")])
}

async fn look_up(client: &mut Client) -> Result<village::Details, Lost> {
    let name = parsed(&client.name());
    match client.try_must(village::Request::Find { name }).await? {
        Reply::Village(village::Reply::Npc(details)) => Ok(*details),
        other => panic!("{other:?}"),
    }
}

impl Writer {
    pub(super) async fn move_in(client: &mut Client) -> Self {
        let name = client.name();
        client.must(hall::Request::NamedVillage { name: parsed("Dock") }).await;
        client.must(village::Request::Create { npc: draft(&name, 0) }).await;
        Self { name, id: look_up(client).await.unwrap().id, edits: 0 }
    }

    /// Only the edit that was under way may or may not have been kept.
    pub(super) async fn check(&mut self, client: &mut Client) -> Result<(), Lost> {
        let stored = look_up(client).await?.npc;
        self.edits += u64::from(stored == draft(&self.name, self.edits + 1));
        assert_eq!(stored, draft(&self.name, self.edits));
        Ok(())
    }

    /// Goes on until the line drops.
    pub(super) async fn write(&mut self, client: &mut Client) -> Result<(), Lost> {
        self.check(client).await?;
        loop {
            let npc = draft(&self.name, self.edits + 1);
            client.try_must(village::Request::Edit { id: self.id, npc }).await?;
            self.edits += 1;
        }
    }
}
