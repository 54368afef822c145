//! Reading, taking, renewing and giving up the lease, and seeing who else is running.

use std::time::Duration;

use super::{
    Database,
    driver::{Connection, Purpose},
    schema::SCHEMA,
};
use crate::store::{
    DbError,
    format::FORMAT,
    lease::{Claim, DatabaseFacts, Lease, LeaseTable, Member, NodeId, RunningNode, Term},
    sql::{Db, params},
};

/// Nothing here needs to wait for the disk or a standby: a leader's first fence does, and covers
/// it. Without the limit on locks, a stuck commit would collect a backend for every redial.
const SETUP: &str = "SET synchronous_commit = off; SET lock_timeout = '500ms'";

/// Every running node has one connection with this name, in every release.
pub(super) const APPLICATION_NAME: &str = "portside lease";

/// How [`Claim::Fresh`] is stored. Any other number is a count of connections.
const FRESH: i64 = i64::MAX;

pub(super) struct LeaseConnection(Connection);

impl LeaseConnection {
    pub(super) fn new(database: &Database) -> Self {
        Self(database.connection(Purpose {
            application_name: APPLICATION_NAME.into(),
            setup: SETUP.into(),
            reply_timeout: Duration::from_secs(1),
        }))
    }

    fn db(&self) -> &dyn Db {
        &self.0
    }
}

impl LeaseTable for LeaseConnection {
    fn read(&self) -> Result<Lease, DbError> {
        let sql =
            "SELECT *, (SELECT max(version) FROM migrations) AS schema FROM leader WHERE id = 1";
        self.db().one(sql, &[], |row| {
            let holder = match row.get("node")? {
                Some(id) => Some(Member { id: NodeId(id), address: row.parsed("address")? }),
                None => None,
            };
            let is_too_new =
                row.get::<u32>("format")? > FORMAT || row.get::<u32>("schema")? > SCHEMA;
            Ok(Lease { epoch: row.get("epoch")?, beat: row.get("beat")?, holder, is_too_new })
        })
    }

    fn check_in(&self, me: RunningNode) -> Result<Vec<RunningNode>, DbError> {
        let sql = "WITH
            gone AS (DELETE FROM nodes WHERE node != ?1 AND seen < now() - INTERVAL '1 hour'),
            own AS (INSERT INTO nodes VALUES (?1, ?2, now())
                ON CONFLICT (node) DO UPDATE SET claim = ?2, seen = now())
            SELECT node, claim FROM nodes WHERE node != ?1 AND seen > now() - INTERVAL '1 second'";
        let claim = match me.claim {
            Claim::Unfit => None,
            Claim::GaveWay { connections } => Some(connections.into()),
            Claim::Fresh => Some(FRESH),
        };
        self.db().all(sql, params![me.id.0, claim], |row| {
            let claim = match row.get::<Option<i64>>("claim")?.map(u32::try_from) {
                None => Claim::Unfit,
                Some(Ok(connections)) => Claim::GaveWay { connections },
                Some(Err(_)) => Claim::Fresh,
            };
            Ok(RunningNode { id: NodeId(row.get("node")?), claim })
        })
    }

    fn take(&self, seen: &Lease, me: Member) -> Result<(), DbError> {
        let sql = "UPDATE leader SET epoch = epoch + 1, node = ?1, address = ?2, format = ?3
            WHERE id = 1 AND epoch = ?4 AND beat = ?5";
        let values = params![me.id.0, me.address.to_string(), FORMAT, seen.epoch, seen.beat];
        self.db().count(sql, values).map(drop)
    }

    fn renew(&self, term: Term) -> Result<(), DbError> {
        let sql = "UPDATE leader SET beat = beat + 1 WHERE id = 1 AND epoch = ?1 AND node = ?2";
        self.db().count(sql, params![term.epoch, term.leader.id.0]).map(drop)
    }

    fn release(&self, term: Term) -> Result<(), DbError> {
        let sql = "UPDATE leader SET node = NULL, address = NULL
            WHERE id = 1 AND epoch = ?1 AND node = ?2";
        self.db().count(sql, params![term.epoch, term.leader.id.0]).map(drop)
    }

    /// Every commit waits for a moment, so only one that is old enough to hold up the lease counts.
    fn is_waiting_for_standby(&self) -> Result<bool, DbError> {
        let sql = "SELECT count(*) > 0 AS is_waiting FROM pg_stat_activity
            WHERE datname = current_database() AND application_name LIKE 'portside writer %'
                AND wait_event = 'SyncRep' AND query_start < now() - INTERVAL '400 ms'";
        self.0.transaction("COMMIT", |db| {
            // Only the role that logged in is shown what its connections are waiting for.
            db.run("SET LOCAL ROLE NONE", &[])?;
            db.one(sql, &[], |row| row.get("is_waiting"))
        })
    }

    /// An ordinary role may not see the standbys, but may see whether commits wait for one.
    fn facts(&self) -> Result<DatabaseFacts, DbError> {
        let sql = "SELECT pg_database_size(current_database()) AS bytes,
            current_setting('synchronous_standby_names') != '' AS is_synchronous";
        self.db().one(sql, &[], |row| {
            let bytes = row.get::<i64>("bytes")?.unsigned_abs();
            Ok(DatabaseFacts { has_synchronous_standby: row.get("is_synchronous")?, bytes })
        })
    }
}
