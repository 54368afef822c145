//! Playing every table at once, and counting what it costs the server.

use std::{
    cell::RefCell,
    num::NonZeroU32,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tokio::{
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    task::{JoinSet, yield_now},
    time::timeout,
};

use super::Table;
use crate::{
    harness::{PATIENCE, Process, run_all},
    statistics::Latencies,
};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Pace {
    /// Each table moves again as soon as its last move is heard.
    ClosedLoop,
    /// This many moves a second in all. A late move's wait counts from when it was due.
    Scheduled(NonZeroU32),
}

/// What one stretch of play came to.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// One for each move.
    pub(crate) waits: Latencies,
    pub(crate) games: usize,
    pub(crate) elapsed: Duration,
    pub(crate) server_cpu: Duration,
    /// The part of `server_cpu` that no second core could have shared, where that is known.
    pub(crate) serial_cpu: Option<Duration>,
}

impl Tally {
    pub(crate) fn add(&mut self, other: &Self) {
        self.waits.add(&other.waits);
        self.games += other.games;
        self.elapsed += other.elapsed;
        self.server_cpu += other.server_cpu;
    }

    pub(crate) fn moves_per(&self, time: Duration) -> f64 {
        self.waits.count() as f64 / time.as_secs_f64()
    }

    pub(crate) fn serial_share(&self) -> Option<f64> {
        Some(self.serial_cpu?.div_duration_f64(self.server_cpu))
    }

    /// The share of its core that the server used.
    pub(crate) fn busy(&self) -> f64 {
        self.server_cpu.div_duration_f64(self.elapsed)
    }
}

/// When one table is to move.
enum Cues {
    Until(Instant),
    Sent(UnboundedReceiver<Instant>),
}

impl Cues {
    async fn next(&mut self) -> Option<Instant> {
        match self {
            Self::Until(end) => Some(Instant::now()).filter(|now| now < end),
            Self::Sent(cues) => cues.recv().await,
        }
    }
}

/// Warms the server, and spreads the games over every stage, so that even a short
/// measurement holds its share of endings and rematches.
pub(crate) async fn warm_up<T: Table>(tables: Vec<T>) -> Result<Vec<T>> {
    let all = tables.len();
    let advance = |mut table: T| async move {
        for _ in 0..rand::random_range(0..T::WARM_UP_MOVES) {
            table.play().await?;
            table.rematch_if_over().await?;
        }
        Ok(table)
    };
    run_all(all, tables.into_iter().map(advance)).await
}

/// Plays for `time`, lets the moves in flight land, and leaves the tables ready for more.
pub(crate) async fn drive<T: Table>(
    server: &Process,
    tables: &mut Vec<T>,
    pace: Pace,
    time: Duration,
) -> Result<Tally> {
    let tally = Rc::new(RefCell::new(Tally::default()));
    let (cpu_before, start) = (server.cpu_time()?, Instant::now());
    let (mut playing, mut prompters) = (JoinSet::new(), Vec::new());
    for table in tables.drain(..) {
        let cues = match pace {
            Pace::ClosedLoop => Cues::Until(start + time),
            Pace::Scheduled(_) => {
                let (prompter, cues) = mpsc::unbounded_channel();
                prompters.push(prompter);
                Cues::Sent(cues)
            }
        };
        playing.spawn_local(play(table, cues, tally.clone()));
    }
    if let Pace::Scheduled(rate) = pace {
        prompt(prompters, rate, time).await;
    }
    let finish = async {
        while let Some(table) = playing.join_next().await {
            tables.push(table??);
        }
        anyhow::Ok(())
    };
    timeout(time + PATIENCE, finish).await.context("the server fell far behind")??;
    let (elapsed, server_cpu) = (start.elapsed(), server.cpu_time()? - cpu_before);
    Ok(Tally { elapsed, server_cpu, ..tally.take() })
}

async fn play<T: Table>(mut table: T, mut cues: Cues, tally: Rc<RefCell<Tally>>) -> Result<T> {
    while let Some(due) = cues.next().await {
        table.play().await?;
        tally.borrow_mut().waits.record(due.elapsed());
        if table.rematch_if_over().await? {
            tally.borrow_mut().games += 1;
        }
    }
    Ok(table)
}

/// Cues the tables in rotation. It spins, as tokio's timers would add up to a millisecond.
async fn prompt(tables: Vec<UnboundedSender<Instant>>, rate: NonZeroU32, time: Duration) {
    let start = Instant::now();
    let offsets = (0..).map(|moves| Duration::from_secs(moves) / rate.get());
    for (offset, table) in offsets.take_while(|&offset| offset < time).zip(tables.iter().cycle()) {
        while start.elapsed() < offset {
            yield_now().await;
        }
        if table.send(start + offset).is_err() {
            // That table has failed, and its task says why.
            return;
        }
    }
}
