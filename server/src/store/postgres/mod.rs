//! The store as a PostgreSQL database that several nodes share.
//!
//! Every method here blocks, and must not be called on a thread that runs tasks.

mod dial;
mod driver;
mod error;
mod lease;
mod schema;
mod tls;
mod transfer;
mod url;
mod values;
mod writer;

use std::{
    env,
    ffi::OsString,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs, UdpSocket},
    sync::Arc,
    time::Duration,
};

pub(crate) use self::transfer::Imported;
use self::{
    dial::Dialler,
    driver::{Connection, Purpose},
    lease::LeaseConnection,
    schema::SCHEMA,
    url::Target,
    writer::Writer,
};
use super::{
    DbError, KeyPair, Store, StoreError,
    lease::{LeaseTable, SharedStore, Term},
    sql::{Db, LendsDb, keys},
};
use crate::config::DatabaseUrl;

/// "PtSd", as the key of an advisory lock.
const SETUP_LOCK: &str = "SELECT pg_advisory_lock(1349800804)";

/// Where the database is.
#[derive(Clone)]
pub(crate) struct Database(Arc<Dialler>);

/// A connection that holds a lock, so that nodes that start together make one schema and one set
/// of keys.
pub(crate) struct Setup(Connection);

/// For a rare statement beside the writer's.
pub(crate) struct SideConnection(Connection);

fn unusable(error: DbError) -> StoreError {
    StoreError::Database(format!("cannot use the database: {error}"))
}

/// Refuses a schema from a later release.
fn known_version(connection: &Connection) -> Result<u32, StoreError> {
    let found = schema::version(connection).map_err(unusable)?;
    if found > SCHEMA {
        let path = format!("the database at {}", connection.host_name()).into();
        return Err(StoreError::Newer { path, found, known: SCHEMA });
    }
    Ok(found)
}

/// A node that is running was built for the schema as it is, and could store wrong records in the next.
fn check_no_node_runs(setup: &Setup) -> Result<(), StoreError> {
    let sql = "SELECT count(*) AS nodes FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = ?1";
    match setup.with_db(|db| db.one(sql, &[&lease::APPLICATION_NAME], |row| row.get("nodes")))? {
        0 => Ok(()),
        nodes => Err(StoreError::OlderNodes(nodes)),
    }
}

impl Database {
    /// Checks the URL, and reads any certificates that it needs.
    pub(crate) fn at(url: &DatabaseUrl) -> Result<Self, StoreError> {
        let password = env::var_os("PGPASSWORD").map(OsString::into_encoded_bytes);
        Target::parse(url, password).map(|target| Self(Arc::new(Dialler::new(target))))
    }

    /// Its hosts, with no password.
    pub(crate) fn name(&self) -> String {
        self.0.target.hosts.iter().map(|host| host.name.as_str()).collect::<Vec<_>>().join(",")
    }

    /// The address of this machine that faces the database. Finding it sends nothing.
    pub(crate) fn local_ip(&self) -> IpAddr {
        let hosts = self.0.target.hosts.iter().filter_map(|host| host.name.to_socket_addrs().ok());
        let mut routes = hosts.flatten().filter_map(|host| {
            let any: IpAddr = if host.is_ipv4() {
                Ipv4Addr::UNSPECIFIED.into()
            } else {
                Ipv6Addr::UNSPECIFIED.into()
            };
            let socket = UdpSocket::bind((any, 0)).ok()?;
            socket.connect(host).and_then(|()| socket.local_addr()).ok()
        });
        let route = routes.find(|local| !local.ip().is_loopback());
        route.map_or(Ipv4Addr::LOCALHOST.into(), |local| local.ip())
    }

    /// Connects, and makes or migrates the schema.
    pub(crate) fn set_up(&self) -> Result<Setup, StoreError> {
        let connection = self.connection(Purpose {
            application_name: "portside setup".into(),
            setup: SETUP_LOCK.into(),
            reply_timeout: Duration::from_secs(30),
        });
        let setup = Setup(connection);
        let sql = "SELECT current_setting('server_encoding') AS encoding";
        let encoding: String = setup.with_db(|db| db.one(sql, &[], |row| row.get("encoding")))?;
        if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
            let cause =
                format!("its encoding is {encoding}, which cannot hold every name; use UTF8");
            return Err(unusable(DbError::Unavailable(cause)));
        }
        let found = known_version(&setup.0)?;
        if found < SCHEMA {
            check_no_node_runs(&setup)?;
            schema::migrate(&setup.0, found).map_err(unusable)?;
        }
        Ok(setup)
    }

    pub(crate) fn side_connection(&self) -> SideConnection {
        SideConnection(self.connection(Purpose {
            application_name: "portside certificates".into(),
            setup: "SET lock_timeout = '5s'".into(),
            reply_timeout: Duration::from_secs(10),
        }))
    }

    fn connection(&self, purpose: Purpose) -> Connection {
        Connection::new(self.0.clone(), purpose)
    }

    fn reading_connection(&self, reply_timeout: Duration) -> Connection {
        self.connection(Purpose {
            application_name: "portside reader".into(),
            setup: "SET default_transaction_isolation = 'repeatable read'".into(),
            reply_timeout,
        })
    }
}

impl SharedStore for Database {
    fn lease_table(&self) -> Box<dyn LeaseTable> {
        Box::new(LeaseConnection::new(self))
    }

    fn writer(&self, term: Term) -> Box<dyn Store> {
        Box::new(Writer::new(self, term))
    }
}

impl LendsDb for Setup {
    fn with_db<T>(
        &self,
        work: impl FnOnce(&dyn Db) -> Result<T, DbError>,
    ) -> Result<T, StoreError> {
        work(&self.0).map_err(unusable)
    }
}

impl LendsDb for SideConnection {
    fn with_db<T>(
        &self,
        work: impl FnOnce(&dyn Db) -> Result<T, DbError>,
    ) -> Result<T, StoreError> {
        work(&self.0).map_err(unusable)
    }
}

impl Setup {
    /// What nodes prove to each other. `fresh` is kept if there is none yet.
    pub(crate) fn link_key(&self, fresh: &KeyPair) -> Result<KeyPair, StoreError> {
        self.with_db(|db| {
            let sql = "INSERT INTO link_key VALUES (1, ?1, ?2) ON CONFLICT DO NOTHING";
            db.run(sql, &[&fresh.certificate, &fresh.private_key])?;
            db.one("SELECT * FROM link_key", &[], keys::read_pair)
        })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use portside_test_postgres::Postgres;

    use super::*;

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn a_value_that_cannot_be_sent_fails_its_whole_transaction() {
        let postgres = Postgres::start();
        let Setup(connection) =
            Database::at(&DatabaseUrl::new(postgres.url())).unwrap().set_up().unwrap();
        let outcome = connection.transaction("COMMIT", |db| {
            db.run("INSERT INTO scores VALUES (?1, 1, 1)", &[&1])?;
            db.run("INSERT INTO scores VALUES (?1, 1, 1)", &[&"two"])
        });
        assert!(outcome.is_err());
        assert_eq!(postgres.sql("SELECT count(*) FROM portside.scores"), "0");
    }
}
