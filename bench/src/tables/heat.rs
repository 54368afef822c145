//! Servers that run side by side, and take turns at the core.

use std::time::Duration;

use anyhow::Result;
use rand::seq::SliceRandom;

use super::{
    colyseus::ColyseusTable,
    driver::{Pace, Tally, drive, warm_up},
    floor::FloorTable,
    portside::{PLAYERS, PortsideTable},
};
use crate::harness::{Process, Server, Transport};

const TURN: Duration = Duration::from_millis(500);

/// A contender's process, warm and with its matches seated.
pub(crate) enum Running {
    Floor(Process, Vec<FloorTable>),
    Colyseus(Process, Vec<ColyseusTable>),
    Portside(Server, Vec<PortsideTable>),
}

impl Running {
    pub(crate) async fn portside(server: Server, over: Transport, matches: usize) -> Result<Self> {
        let tables = PortsideTable::open(&server.door(over)?, PLAYERS, matches).await?;
        Ok(Self::Portside(server, warm_up(tables).await?))
    }

    /// What Portside's players have been sent so far.
    pub(crate) fn heard_bytes(&self) -> usize {
        match self {
            Self::Portside(_, tables) => tables.iter().map(PortsideTable::heard_bytes).sum(),
            Self::Floor(..) | Self::Colyseus(..) => 0,
        }
    }

    /// All its CPU time, and the serial part of that if it counts it.
    async fn cpu_times(&self) -> Result<(Duration, Option<Duration>)> {
        Ok(match self {
            Self::Floor(process, _) | Self::Colyseus(process, _) => (process.cpu_time()?, None),
            Self::Portside(server, _) => {
                (server.process.cpu_time()?, Some(server.serial_time().await?))
            }
        })
    }

    async fn play(&mut self, pace: Pace, time: Duration) -> Result<Tally> {
        match self {
            Self::Floor(relay, tables) => drive(relay, tables, pace, time).await,
            Self::Colyseus(node, tables) => drive(node, tables, pace, time).await,
            Self::Portside(server, tables) => drive(&server.process, tables, pace, time).await,
        }
    }
}

/// Contenders, each with the name that its caller knows it by.
pub(crate) struct Heat<Name>(pub(crate) Vec<(Name, Running)>);

impl<Name: Copy> Heat<Name> {
    /// Gives each `time`, in turns so short that all meet the same machine.
    pub(crate) async fn measure(
        &mut self,
        pace: Pace,
        time: Duration,
    ) -> Result<Vec<(Name, Tally)>> {
        let turns = if self.0.len() > 1 { time.div_duration_f64(TURN).ceil() as u32 } else { 1 };
        let mut entries = Vec::new();
        for (name, running) in &mut self.0 {
            entries.push((*name, running.cpu_times().await?, running, Tally::default()));
        }
        for _ in 0..turns {
            // So that no contender always follows the same one.
            entries.shuffle(&mut rand::rng());
            for (.., running, total) in &mut entries {
                total.add(&running.play(pace, time / turns).await?);
            }
        }
        // Read over the whole heat, so that work put off until after a turn still counts.
        let mut tallies = Vec::new();
        for (name, (cpu_before, serial_before), running, total) in entries {
            let (cpu, serial) = running.cpu_times().await?;
            let serial_cpu = serial.zip(serial_before).map(|(now, before)| now - before);
            tallies.push((name, Tally { server_cpu: cpu - cpu_before, serial_cpu, ..total }));
        }
        Ok(tallies)
    }
}
