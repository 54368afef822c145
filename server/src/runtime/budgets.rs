//! How much of the server one address may use.
//!
//! Requests differ a thousandfold in cost, so beside their rate their processor time is
//! counted. It is charged afterwards, and an address in debt has its next requests wait.

use std::time::Duration;

use portside_engine::common::{
    lock::SharedLock,
    metrics::Seconds,
    origin::{AddressDigest, Origin, Tenant},
    rate::{Bucket, Buckets, Rate},
    time::Moment,
};
use portside_protocol::{Code, Refusal};

use crate::config::Config;

/// Seconds of processor time for one address, jobs included.
const ADDRESS_TIME: Rate = Rate { per_second: 0.1, burst: 2.0 };
/// So that whoever shares an address with a heavy user is slowed, and not stopped.
const LONGEST_WAIT_AFTER_LITTLE: Duration = Duration::from_secs(3);
/// If each of an address's 256 connections waits this many times what it has cost, they are within
/// [`ADDRESS_TIME`] together.
const LONGEST_WAIT_FOR_EACH_SECOND: u32 = 2_560;
const LONGEST_DEBT: Duration = Duration::from_secs(600);
/// Seconds on each core that all busy connections together may spend on anything but shots.
/// Jobs are not counted, since they give way to moves by themselves.
const SHARED_TIME_PER_CORE: Rate = Rate { per_second: 0.25, burst: 0.025 };
/// Seconds for the requests that an address's connections each have free. Without it, a few
/// hundred could spend theirs in the same instant.
const FREE_TIME: Rate = Rate { per_second: 0.2, burst: 0.01 };
/// Answers that may fill a message. They are paced beforehand, or a few hundred that were asked
/// for at once would all be written ahead of the next move.
const LONG_ANSWERS: Rate = Rate { per_second: 100.0, burst: 10.0 };
/// Each can cost a TLS handshake. A whole address's worth may come at once.
const NEW_CONNECTIONS: Rate = Rate { per_second: 100.0, burst: 256.0 };
/// A classroom's typing mistakes fit, and guessing 100 bits is hopeless at any rate.
const WRONG_PASSCODES: Rate = Rate { per_second: 0.1, burst: 60.0 };
const REPORTS_PER_HOUR: u32 = 20;

pub(crate) struct Budgets {
    /// Held to charge one bucket.
    state: SharedLock<State>,
    shared_time: Rate,
}

struct State {
    time: Buckets<Tenant>,
    free_time: Buckets<Tenant>,
    shared_time: Bucket,
    long_answers: Buckets<Tenant>,
    connections: Buckets<AddressDigest>,
    names: Buckets<AddressDigest>,
    games: Buckets<AddressDigest>,
    wrong_passcodes: Buckets<AddressDigest>,
    reports: Buckets<Tenant>,
}

impl Budgets {
    pub(super) fn new(config: &Config, cores: usize, serial: &Seconds) -> Self {
        let state = State {
            time: Buckets::new(ADDRESS_TIME),
            free_time: Buckets::new(FREE_TIME),
            shared_time: Bucket::default(),
            long_answers: Buckets::new(LONG_ANSWERS),
            connections: Buckets::new(NEW_CONNECTIONS),
            names: Buckets::new(Rate::per_hour(config.new_names_per_hour)),
            games: Buckets::new(Rate::per_hour(config.new_games_per_hour)),
            wrong_passcodes: Buckets::new(WRONG_PASSCODES),
            reports: Buckets::new(Rate::per_hour(REPORTS_PER_HOUR)),
        };
        let per_second = SHARED_TIME_PER_CORE.per_second * cores as f64;
        Self {
            state: SharedLock::new(state, serial),
            shared_time: Rate { per_second, ..SHARED_TIME_PER_CORE },
        }
    }

    pub(super) fn reload(&self, config: &Config) {
        let mut state = self.state.lock();
        state.names.set_rate(Rate::per_hour(config.new_names_per_hour));
        state.games.set_rate(Rate::per_hour(config.new_games_per_hour));
    }

    /// Charges processor time to a tenant. Returns how long the connection must wait.
    pub(super) fn charge(&self, tenant: Tenant, time: Duration, now: Moment) -> Duration {
        let debt =
            self.state.lock().time.charge_up_to(tenant, time.as_secs_f64(), LONGEST_DEBT, now);
        debt.min(LONGEST_WAIT_AFTER_LITTLE.max(time.saturating_mul(LONGEST_WAIT_FOR_EACH_SECOND)))
    }

    /// Spreads out time that a tenant is not charged for. Returns how long to wait, up to `most`.
    pub(super) fn spread(
        &self,
        tenant: Tenant,
        time: Duration,
        most: Duration,
        now: Moment,
    ) -> Duration {
        let free_time = &mut self.state.lock().free_time;
        free_time.charge_up_to(tenant, time.as_secs_f64(), most, now)
    }

    /// Charges processor time to all busy connections. Returns when this one's turn comes again.
    pub(super) fn charge_shared(&self, time: Duration, now: Moment) -> Duration {
        self.state.lock().shared_time.charge(time.as_secs_f64(), self.shared_time, now)
    }

    /// Counts a request for a long answer. Returns how long it must wait.
    pub(super) fn count_long_answer(&self, tenant: Tenant, now: Moment) -> Duration {
        let mut state = self.state.lock();
        // Beforehand, or hanging up after each would escape the wait.
        let debt = state.time.charge_up_to(tenant, 0.0, LONGEST_DEBT, now);
        state.long_answers.charge(tenant, 1.0, now).max(debt)
    }

    /// Counts a new connection. Returns how long its handshake must wait.
    pub(crate) fn count_connection(&self, origin: Origin, now: Moment) -> Duration {
        let Some(address) = origin.digest() else { return Duration::ZERO };
        self.state.lock().connections.charge(address, 1.0, now)
    }

    /// Counts a connection that will be refused. Returns whether to spend a handshake on it.
    pub(crate) fn count_refused_connection(&self, origin: Origin, now: Moment) -> bool {
        origin.digest().is_none_or(|address| self.state.lock().connections.take(address, now))
    }

    pub(super) fn take_name(&self, origin: Origin, now: Moment) -> Result<(), Refusal> {
        let names = &mut self.state.lock().names;
        // A private server is private on loopback too, where a tunnel may bring strangers.
        if origin.digest().map_or(names.burst() > 0.0, |address| names.take(address, now)) {
            return Ok(());
        }
        Err(Code::Limit.because(match names.burst() {
            0.0 => "this server is private; ask its operator for a passcode".into(),
            limit => format!(
                "the limit is {limit} new names an hour from one address (new_names_per_hour)"
            ),
        }))
    }

    pub(super) fn take_report(&self, reporter: Tenant, now: Moment) -> Result<(), Refusal> {
        if self.state.lock().reports.take(reporter, now) {
            return Ok(());
        }
        Err(Code::Limit.because(format_args!(
            "the limit is {REPORTS_PER_HOUR} reports an hour from one address"
        )))
    }

    pub(super) fn check_guess(&self, origin: Origin, now: Moment) -> Result<(), Refusal> {
        if self.state.lock().wrong_passcodes.has_room(&origin.digest_even_if_trusted(), now) {
            return Ok(());
        }
        Err(Code::Limit.because("too many wrong passcodes from your address; wait ten seconds"))
    }

    pub(super) fn count_wrong_guess(&self, origin: Origin, now: Moment) {
        self.state.lock().wrong_passcodes.take(origin.digest_even_if_trusted(), now);
    }

    /// Whether an address may ask for another game. It is counted once it has got one.
    pub(super) fn check_game(&self, origin: Origin, now: Moment) -> Result<(), Refusal> {
        let Some(address) = origin.digest() else { return Ok(()) };
        let games = &self.state.lock().games;
        if games.has_room(&address, now) {
            return Ok(());
        }
        Err(Code::Limit.because(format_args!(
            "the limit is {} new games an hour from one address (new_games_per_hour)",
            games.burst()
        )))
    }

    pub(super) fn count_game(&self, origin: Origin, now: Moment) {
        if let Some(address) = origin.digest() {
            self.state.lock().games.charge(address, 1.0, now);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_a_tenth_of_a_core_however_many_connections_it_has() {
        const COST: Duration = Duration::from_millis(70);
        const HOUR_MILLIS: i64 = 3_600_000;
        for connections in [1, 60, 256] {
            let (budgets, tenant) = (
                Budgets::new(&Config::new("unused"), 1, &Seconds::default()),
                Tenant::Address(AddressDigest(1)),
            );
            let (mut free_at, mut spent) = (vec![Moment(0); connections], Duration::ZERO);
            while let Some(next) = free_at.iter_mut().min().filter(|next| next.0 < HOUR_MILLIS) {
                *next = *next + COST + budgets.charge(tenant, COST, *next);
                spent += COST;
            }
            assert!(
                (340..=390).contains(&spent.as_secs()),
                "{connections} connections had {spent:?}"
            );
            let wait = budgets.charge(tenant, Duration::from_millis(1), Moment(HOUR_MILLIS));
            assert!(wait <= LONGEST_WAIT_AFTER_LITTLE, "a neighbour waits {wait:?}");
        }
    }
}
