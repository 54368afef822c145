//! Whether a full village is as quick to enter and use as a small one.

use anyhow::{Result, bail, ensure};
use portside_protocol::{
    Reply, Request,
    hall::Request::{Leave, Village},
    village::{self, MENU_PAGE, Request as Ask},
};
use portside_rules::village::{Heading, Npc, Position, founders};
use portside_server::Config;

use super::{at_least, counted};
use crate::{
    harness::{Client, Rig, Server, Transport},
    report::{Report, Unit},
    statistics::{Estimate, microseconds_each},
};

const FEW_NPCS: usize = 10;
const VISITS: usize = 300;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// NPCs in the larger village
    #[arg(long, default_value = "10000", value_parser = at_least(FEW_NPCS as u64))]
    npcs: usize,
}

/// One village, with a visitor who makes the same round again and again.
struct Tour {
    _server: Server,
    visitor: Client,
    /// Each stop's key in JSON, its request, and the microseconds that it has taken.
    stops: Vec<(&'static str, Request, Vec<f64>)>,
}

/// Copies of a founder, scattered over the map but clear of its edges.
fn newcomers(count: usize) -> Result<Vec<Npc>> {
    let [model, ..] = &founders()[..] else { bail!("the village has no founders") };
    let inland = || rand::random_range(1..Position::MAX);
    let newcomer = |number| {
        let name = format!("Villager {number}").parse()?;
        Ok(Npc { name, position: Position::new(inland(), inland())?, ..model.clone() })
    };
    (0..count).map(newcomer).collect()
}

impl Tour {
    async fn new(rig: &Rig, residents: usize) -> Result<Self> {
        eprintln!("Settling {}…", counted(residents, "NPCs"));
        let server = Server::fresh(rig).await?;
        let door = server.door(Transport::Plain)?;
        let quota = Config::new("").max_npcs_per_player as usize;
        for (number, npcs) in newcomers(residents - founders().len())?.chunks(quota).enumerate() {
            let (mut maker, _) = door.clone().enter(format!("maker-{number}")).await?;
            maker.call(Village).await?;
            maker.call(Ask::Import { npcs: npcs.to_vec() }).await?;
        }

        let (mut visitor, _) = door.enter("visitor".into()).await?;
        let from = residents.saturating_sub(MENU_PAGE.into()) as u32;
        let last_page = Ask::List { from, count: MENU_PAGE };
        visitor.call(Village).await?;
        let Reply::Village(village::Reply::Page(mut page)) =
            visitor.call(last_page.clone()).await?
        else {
            bail!("the village gave no list");
        };
        ensure!(page.residents as usize == residents, "only {} NPCs settled", page.residents);
        let Some(village::Entry { id, name }) = page.entries.pop() else { bail!("it is empty") };
        let stops = [
            ("leave", Leave.into()),
            ("enter", Village.into()),
            ("list", last_page.into()),
            ("find", Ask::Find { name }.into()),
            ("info", Ask::Info { id }.into()),
            ("talk", Ask::Talk { id }.into()),
            ("walk_up", Ask::Walk { id, heading: Heading::Up }.into()),
            ("walk_down", Ask::Walk { id, heading: Heading::Down }.into()),
            ("map", Ask::Map.into()),
        ];
        let stops = stops.map(|(key, request)| (key, request, Vec::new())).into();
        Ok(Self { _server: server, visitor, stops })
    }

    async fn visit(&mut self) -> Result<()> {
        for (_, request, times) in &mut self.stops {
            times.push(microseconds_each(self.visitor.time(request.clone()).await?, 1));
        }
        Ok(())
    }
}

pub(crate) async fn run(rig: &Rig, Options { npcs }: Options) -> Result<Report> {
    let (mut few, mut many) = (Tour::new(rig, FEW_NPCS).await?, Tour::new(rig, npcs).await?);
    eprintln!("Visiting each {VISITS} times…");
    for _ in 0..VISITS {
        few.visit().await?;
        many.visit().await?;
    }

    let mut report = Report::new(format!("From request to reply: median of {VISITS} visits"));
    for (small, large) in few.stops.into_iter().zip(many.stops) {
        for (size, residents, (stop, _, times)) in [("few", FEW_NPCS, small), ("many", npcs, large)]
        {
            let label = format!("{}, {}", stop.replace('_', " "), counted(residents, "NPCs"));
            let time = Estimate::median(times).value;
            report.add(format!("{size}_{stop}_us"), label, Unit::Microseconds, time);
        }
    }
    Ok(report)
}
