//! Matches to play moves in, on each kind of server, and the one driver of them all.

mod colyseus;
mod driver;
mod floor;
mod heat;
mod portside;

use anyhow::Result;

pub(crate) use self::{
    colyseus::{ColyseusTable, Peer},
    driver::{Pace, Tally, drive, warm_up},
    floor::FloorTable,
    heat::{Heat, Running},
    portside::{PLAYERS, PortsideTable},
};

/// Both ends of one match.
pub(crate) trait Table: 'static {
    /// Before it is measured, a table plays a random number of moves below this.
    const WARM_UP_MOVES: u32;

    /// Sends the next move, and returns once both players have heard of it.
    async fn play(&mut self) -> Result<()>;

    /// Starts another game if this one is over, and says whether it was.
    async fn rematch_if_over(&mut self) -> Result<bool> {
        Ok(false)
    }
}
