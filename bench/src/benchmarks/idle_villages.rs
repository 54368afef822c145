//! Whether villages that nobody is in slow the start.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::{at_least, counted};
use crate::{
    harness::{Rig, Server, Transport, patiently, run_all},
    report::{Report, Unit},
    statistics::Estimate,
    workloads::villages::{self, VILLAGES_EACH},
};

const STARTS: usize = 15;
const MAKERS_AT_ONCE: usize = 100;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Named villages, each with an NPC
    #[arg(long, default_value = "10000", value_parser = at_least(VILLAGES_EACH as u64))]
    villages: usize,
}

pub(crate) async fn run(rig: &Rig, Options { villages }: Options) -> Result<Report> {
    let label = counted(villages, "idle villages");
    eprintln!("Founding {label}, and waiting until they have left memory…");
    let server = Server::fresh(rig).await?;
    let (door, npc) = (server.door(Transport::Plain)?, villages::npc("Pip".parse()?)?);
    let found = |maker| villages::found(door.clone(), maker, vec![npc.clone()]);
    run_all(MAKERS_AT_ONCE, (0..villages / VILLAGES_EACH).map(found)).await?;
    patiently(async {
        while server.loaded_rooms().await? > 0 {
            sleep(Duration::from_millis(250)).await;
        }
        Ok(())
    })
    .await?;

    let (mut full, mut empty) = (server.stop().await?, Server::fresh(rig).await?.stop().await?);
    let (mut many, mut none) = (vec![0.0; STARTS], vec![0.0; STARTS]);
    for start in 0..STARTS {
        (full, many[start]) = Server::time_start(rig, full).await?;
        (empty, none[start]) = Server::time_start(rig, empty).await?;
    }
    let mut report = Report::new(format!("From launch to listening: median of {STARTS} starts"));
    report.add("ready_ratio", "Many against none", Unit::Times, Estimate::ratio(&many, &none));
    report.add("none_ready_ms", "No villages", Unit::Milliseconds, Estimate::median(none));
    report.add("many_ready_ms", label, Unit::Milliseconds, Estimate::median(many));
    Ok(report)
}
