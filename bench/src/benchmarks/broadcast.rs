//! One arena's transcript, heard by a crowd.

use std::time::Instant;

use anyhow::Result;
use portside_protocol::{
    Event,
    combat::{ArenaEvent, Request},
    hall,
};
use portside_rules::{
    combat::{Action, Kind, Order, Profile, Strength},
    text::Name,
};

use super::{at_least, counted};
use crate::{
    harness::{CALLERS_AT_ONCE, Client, Rig, Server, Transport, patiently, run_all},
    report::{Report, Unit},
    statistics::{Latencies, microseconds_each},
};

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Connections in the arena, the one that acts among them
    #[arg(long, default_value = "1000", value_parser = at_least(1))]
    listeners: usize,
    /// Lines of transcript, each heard by all before the next
    #[arg(long, default_value = "300", value_parser = at_least(1))]
    lines: usize,
}

async fn enter_arena((mut client, _): (Client, Event)) -> Result<Client> {
    client.call(hall::Request::Arena { name: None }).await?;
    Ok(client)
}

async fn all_hear_a_line(listeners: &mut [Client]) -> Result<()> {
    let is_line = |event| matches!(event, Event::Arena(ArenaEvent::Acted(_))).then_some(());
    for listener in listeners {
        listener.event(is_line).await?;
    }
    Ok(())
}

pub(crate) async fn run(rig: &Rig, Options { listeners, lines }: Options) -> Result<Report> {
    rig.check_room_for(listeners)?;
    let crowd = counted(listeners, "listeners");
    eprintln!("Gathering {crowd}…");
    let server = Server::fresh(rig).await?;
    let arrivals = server.door(Transport::Plain)?.enter_all("listener", listeners).await?;
    let mut clients = run_all(CALLERS_AT_ONCE, arrivals.into_iter().map(enter_arena)).await?;
    let name: Name = "Herald".parse()?;
    let herald = Profile { kind: Kind::Basic, name: name.clone(), strength: Strength::default() };
    clients[0].call(Request::Spawn { characters: vec![herald] }).await?;
    let speak = Request::Act { orders: vec![Order { actor: name, action: Action::Speak }] };

    eprintln!("Speaking {}…", counted(lines, "lines"));
    let (cpu_before, mut waits) = (server.process.cpu_time()?, Latencies::default());
    for _ in 0..lines {
        let sent = Instant::now();
        clients[0].send(speak.clone()).await?;
        patiently(all_hear_a_line(&mut clients)).await?;
        waits.record(sent.elapsed());
    }
    let each = microseconds_each(server.process.cpu_time()? - cpu_before, lines * listeners);

    let mut report = Report::new(format!("One arena with {crowd}"));
    report.add_latencies("line", "Until the last has heard", &waits);
    report.add("delivery_us", "Server CPU for each line and listener", Unit::Microseconds, each);
    Ok(report)
}
