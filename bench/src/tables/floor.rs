//! A match on the bare relay.

use anyhow::Result;

use super::Table;
use crate::harness::{MOVE, Process, Rig, Role, Wire, dial};

/// The player to move comes first.
pub(crate) struct FloorTable([Wire; 2]);

impl FloorTable {
    /// Starts a relay, with `count` matches on it.
    pub(crate) async fn open(rig: &Rig, count: usize) -> Result<(Process, Vec<Self>)> {
        let (relay, address) = Process::listening(&mut rig.command(Role::Relay, "relay")).await?;
        let mut tables = Vec::new();
        for _ in 0..count {
            tables.push(Self([dial(address).await?, dial(address).await?].map(Wire::new)));
        }
        Ok((relay, tables))
    }
}

impl Table for FloorTable {
    const WARM_UP_MOVES: u32 = 16;

    async fn play(&mut self) -> Result<()> {
        self.0[0].write(&MOVE).await?;
        for player in &mut self.0 {
            player.read().await?;
        }
        self.0.reverse();
        Ok(())
    }
}
