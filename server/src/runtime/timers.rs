//! Waking rooms on time, but never for a delay of the server's own.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use tokio::{
    task::yield_now,
    time::{sleep, sleep_until},
};

use super::{Runtime, STALL_AFTER, clock::system_date};
use crate::{
    common::time::{HOUR, Moment},
    store::Write,
};

const TICK: Duration = Duration::from_millis(200);
const FIRST_SWEEP: Duration = Duration::from_secs(60);
/// How many timers fire before moves get a turn.
const AT_ONCE: usize = 32;

/// Keeps a record that the process is running. A gap in it is a pause.
pub(super) async fn tick(runtime: &Runtime) {
    loop {
        let now = runtime.now();
        let gap = now.since(Moment(runtime.last_tick.swap(now.0, Relaxed)));
        if gap >= STALL_AFTER {
            tracing::warn!(seconds = gap.as_secs_f32(), "the server was held up; clocks restart");
        }
        if let Some(jump) = runtime.services().calendar.set(now, system_date()) {
            tracing::info!(seconds = jump.as_secs(), "the system's clock was set; dates follow it");
        }
        sleep(TICK).await;
    }
}

/// Has the store drop what it keeps only for a time.
pub(super) async fn sweep(runtime: &Runtime) {
    sleep(FIRST_SWEEP).await;
    loop {
        runtime.write(Write::Sweep);
        sleep(HOUR).await;
    }
}

pub(super) async fn fire(runtime: &Runtime) {
    let timers = &runtime.services().timers;
    loop {
        let now = runtime.now();
        match timers.next() {
            Some(at) if at <= now => fire_due(runtime, now).await,
            Some(at) => tokio::select! {
                () = sleep_until(runtime.clock.instant(at)) => {}
                () = timers.moved_sooner() => {}
            },
            None => timers.moved_sooner().await,
        }
    }
}

async fn fire_due(runtime: &Runtime, due: Moment) {
    // If a commit is hanging, the player may not even know that it is their turn. By the time
    // that this returns, either they have been told or a stall has restarted their clock.
    runtime.stored_eventually().await;
    runtime.services().stall.until_running().await;
    while (0..AT_ONCE).all(|_| runtime.with_engine(|engine, cx| engine.wake_next(due, cx))) {
        yield_now().await;
    }
}
