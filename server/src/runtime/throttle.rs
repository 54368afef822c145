//! Charging a hosted player's address for all that is done on their behalf outside requests:
//! encryption, editing and drawing.

use std::{
    future::poll_fn,
    pin::pin,
    task::{Poll, ready},
    time::Duration,
};

use portside_engine::common::{
    origin::Tenant,
    rate::{Bucket, Rate},
};
use tokio::{
    task::yield_now,
    time::{Instant, sleep},
};
use tokio_util::sync::PollSemaphore;

use super::{caller::LONGEST_STRETCH, node::Node};

/// Seconds that one hosted player may use free, whatever debt the address has. It covers a
/// handshake, and several times what typing and playing take.
const ALLOWANCE: Rate = Rate { per_second: 0.001, burst: 0.005 };
/// With less, a whole address's worth of consoles could each take a turn too often.
const LONGEST_FREE_PAUSE: Duration = Duration::from_secs(1);
/// Less is not worth taking a shared lock for.
const LEAST_CHARGE: Duration = Duration::from_micros(500);

/// After a turn this long, the next hosted player waits until moves have had theirs. Charging comes
/// too late to stop a few hundred consoles that all start to draw at once.
const LONG_TURN: Duration = Duration::from_micros(100);

impl Node {
    /// Runs `work`, and holds it back whenever it has had more than its tenant's share.
    pub(crate) async fn throttle<F: Future>(&self, tenant: Tenant, work: F) -> F::Output {
        let mut work = pin!(work);
        let (mut allowance, mut turns) =
            (Bucket::default(), PollSemaphore::new(self.hosted_turns.clone()));
        loop {
            let mut spent = Duration::ZERO;
            let stretch = poll_fn(|cx| {
                let (turn, started) = (ready!(turns.poll_acquire(cx)), Instant::now());
                let polled = work.as_mut().poll(cx);
                let took = started.elapsed();
                spent += took.min(LONGEST_STRETCH);
                if took >= LONG_TURN {
                    tokio::spawn(async move {
                        yield_now().await;
                        drop(turn);
                    });
                }
                match polled {
                    Poll::Ready(output) => Poll::Ready(Some(output)),
                    Poll::Pending if spent >= LEAST_CHARGE => Poll::Ready(None),
                    Poll::Pending => Poll::Pending,
                }
            });
            if let Some(output) = stretch.await {
                return output;
            }
            let (budgets, now) = (&self.budgets, self.now());
            let pause = if allowance.try_charge(spent.as_secs_f64(), ALLOWANCE, now) {
                budgets.spread(tenant, spent, LONGEST_FREE_PAUSE, now)
            } else {
                budgets.charge(tenant, spent, now).max(budgets.charge_shared(spent, now))
            };
            if pause.is_zero() {
                yield_now().await;
            } else {
                sleep(pause).await;
            }
        }
    }
}
