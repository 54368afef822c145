//! What one address's heaviest use of the server costs everybody else.

mod bot_game;
mod crowd;
mod loads;
mod roles;
mod scenery;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;
use futures::FutureExt;
use portside_protocol::battleships::Terms;
use portside_rules::battleships::Level;
use tokio::time::sleep;

use self::{bot_game::BotGame, crowd::Crowd, loads::Load};
use super::seconds;
use crate::{
    harness::{DataFolder, Limits, Rig, Server, Transport, allow_huge_pages, patiently},
    report::{Report, Unit},
    statistics::{Latencies, milliseconds},
    tables::{PLAYERS, PortsideTable, Table},
};

/// Between an honest player's shots: a quick bot's pace, within the limit on requests.
const SHOT_PAUSE: Duration = Duration::from_millis(5);
const BOT_GAME_PAUSE: Duration = Duration::from_millis(50);
const HEALTH_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// How long the pair plays alone, and then beside each load
    #[arg(long, default_value = "4", value_parser = seconds)]
    seconds: Duration,
    /// Only these loads [default: all]
    #[arg(long, value_name = "LOAD", value_delimiter = ',')]
    only: Vec<Load>,
}

/// The people who are only there to play, at an address of their own.
struct Honest {
    pair: PortsideTable,
    against_bot: BotGame,
}

/// How long each thing took them.
#[derive(Default)]
struct Waits {
    over: Duration,
    shots: Latencies,
    bot_turns: Latencies,
    health: Latencies,
}

impl Honest {
    const ROOMS: usize = 2;

    async fn arrive(server: &Server) -> Result<Self> {
        let door = server.door(Transport::Tls)?;
        let pair = PortsideTable::open(&door, PLAYERS, 1).await?.pop().context("no match")?;
        let (client, _) = door.enter("soloist".into()).await?;
        let against_bot = BotGame::start(client, Level::Easy, Terms::default()).await?;
        Ok(Self { pair, against_bot })
    }

    async fn play(&mut self, server: &Server, time: Duration) -> Result<Waits> {
        let (end, mut waits) = (Instant::now() + time, Waits { over: time, ..Waits::default() });
        let shots = repeat(end, SHOT_PAUSE, &mut waits.shots, async || {
            self.pair.rematch_if_over().await?;
            self.pair.play().await
        });
        let bot_turns = repeat(end, BOT_GAME_PAUSE, &mut waits.bot_turns, async || {
            self.against_bot.play().await
        });
        let health = repeat(end, HEALTH_PAUSE, &mut waits.health, async || {
            server.get("/healthz").await.map(drop)
        });
        tokio::try_join!(shots, bot_turns, health)?;
        Ok(waits)
    }
}

async fn repeat(
    end: Instant,
    pause: Duration,
    waits: &mut Latencies,
    mut step: impl AsyncFnMut() -> Result<()>,
) -> Result<()> {
    while Instant::now() < end {
        let started = Instant::now();
        patiently(step()).await?;
        waits.record(started.elapsed());
        sleep(pause).await;
    }
    Ok(())
}

/// One load's effect.
struct Trial {
    alone: Waits,
    beside: Waits,
    crowd: crowd::Totals,
    stopping: Duration,
}

impl Trial {
    async fn run(rig: &Rig, load: Load, time: Duration) -> Result<Self> {
        let folder = DataFolder::new(rig)?;
        let server = Server::launch(rig, rig.server.as_deref(), folder, Limits::Public).await?;
        let mut honest = Honest::arrive(&server).await?;
        let alone = honest.play(&server, time).await?;

        // They play on meanwhile, or their clocks would run out.
        let gathering = Crowd::gather(load, server.door(Transport::Tls)?);
        tokio::pin!(gathering);
        let crowd = loop {
            if let Some(crowd) = gathering.as_mut().now_or_never() {
                break crowd?;
            }
            honest.play(&server, HEALTH_PAUSE).await?;
        };
        while load == Load::Waking && server.loaded_rooms().await? > Honest::ROOMS {
            honest.play(&server, HEALTH_PAUSE).await?;
        }
        crowd.start();
        let beside = honest.play(&server, time * load.stretch()).await?;
        let totals = crowd.totals();

        let signalled = Instant::now();
        server.stop().await?;
        Ok(Self { alone, beside, crowd: totals, stopping: signalled.elapsed() })
    }

    fn share(&self) -> f64 {
        let rate = |waits: &Waits| waits.shots.count() as f64 / waits.over.as_secs_f64();
        rate(&self.beside) / rate(&self.alone)
    }
}

pub(crate) async fn run(rig: &Rig, Options { seconds, only }: Options) -> Result<Report> {
    let loads = if only.is_empty() { Load::value_variants().into() } else { only };
    let mut report =
        Report::new("An honest pair's shots beside each load, as a share of theirs alone");
    // A load that was clearing one would hold up the pair, who share its core.
    allow_huge_pages(false)?;
    let mut trials = Vec::new();
    for load in loads {
        rig.check_room_for(load.connections())?;
        let name = load.to_possible_value().context("a load has no name")?;
        let name = name.get_name();
        let trial =
            Trial::run(rig, load, seconds).await.with_context(|| format!("under {name}"))?;
        let crowd::Totals { answered, refused, dropped } = trial.crowd;
        eprintln!(
            "{name}: {answered} requests answered, {refused} of them refused; {dropped} dropped"
        );
        let key = name.replace('-', "_");
        report.add(format!("{key}_share"), name, Unit::Fraction, trial.share());
        let (label, longest) = (format!("{name}, slowest shot"), trial.beside.shots.longest_ms());
        report.add(format!("{key}_slowest_ms"), label, Unit::Milliseconds, longest);
        trials.push(trial);
    }
    summarise(&mut report, &trials);
    Ok(report)
}

fn summarise(report: &mut Report, trials: &[Trial]) {
    let least_share = trials.iter().map(Trial::share).fold(f64::INFINITY, f64::min);
    report.add("least_share", "Least share", Unit::Fraction, least_share);
    let mut add_worst = |key, label, measure: fn(&Trial) -> f64| {
        let worst = trials.iter().map(measure).fold(0.0, f64::max);
        report.add(key, label, Unit::Milliseconds, worst);
    };
    add_worst("slowest_shot_ms", "Slowest shot", |trial| trial.beside.shots.longest_ms());
    add_worst("slowest_shot_alone_ms", "Slowest shot alone", |trial| {
        trial.alone.shots.longest_ms()
    });
    add_worst("bot_turn_ms", "Worst median turn against the easy bot", |trial| {
        trial.beside.bot_turns.percentile_ms(50)
    });
    add_worst("slowest_health_ms", "Slowest /healthz", |trial| trial.beside.health.longest_ms());
    add_worst("slowest_stop_ms", "Slowest exit on SIGTERM", |trial| milliseconds(trial.stopping));
    let dropped: usize = trials.iter().map(|trial| trial.crowd.dropped).sum();
    report.add("dropped", "Prompt readers dropped", Unit::Count, dropped as f64);
}
