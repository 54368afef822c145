//! Today's server, running on a copy of what a release stored.

use portside_test_postgres::Postgres;
use portside_tests::{
    process::{Daemon, Site},
    program::{Machine, Program},
};
use serde_json::Value;
use tokio::task::spawn_blocking;

use crate::{caller::Caller, dates, release::Release};

pub(crate) struct World {
    pub(crate) release: Release,
    pub(crate) daemon: Daemon,
    pub(crate) site: Site,
    _postgres: Option<Postgres>,
}

impl World {
    pub(crate) async fn open(release: Release, folder: &str) -> Self {
        let site = release.site(folder);
        dates::renew_sqlite(release, &site.database());
        Self::start(release, site, None).await
    }

    pub(crate) async fn restore_dump(release: Release) -> Postgres {
        let restore = move || {
            let (postgres, dump) = (Postgres::start(), release.text("postgres.sql"));
            // The lines that only psql understands cannot go in a statement.
            let sql: Vec<_> = dump.lines().filter(|line| !line.starts_with('\\')).collect();
            postgres.sql(&sql.join("\n"));
            dates::renew_postgres(release, &postgres);
            postgres
        };
        spawn_blocking(restore).await.unwrap()
    }

    pub(crate) async fn from_dump(release: Release) -> Self {
        let postgres = Self::restore_dump(release).await;
        let site = Site::new().with("database_url", postgres.url());
        Self::start(release, site, Some(postgres)).await
    }

    /// The release's own settings have each clock wait an hour for its players.
    pub(crate) async fn start(release: Release, site: Site, postgres: Option<Postgres>) -> Self {
        let settings = release.path("portside-server.toml");
        let daemon = Daemon::start(site.serve().arg("--config").arg(settings)).await;
        Self { release, daemon, site, _postgres: postgres }
    }

    /// Kills the server, and starts it on what it has stored.
    pub(crate) async fn restart(self) -> Self {
        self.daemon.kill().await;
        Self::start(self.release, self.site, self._postgres).await
    }

    pub(crate) async fn caller(&self, name: &str) -> Caller {
        Caller::enter(self.daemon.address, name, &self.release.secret_of(name)).await.unwrap()
    }

    /// The refusal that a name gets with this secret.
    pub(crate) async fn turns_away(&self, name: &str, secret: &str) -> Value {
        let outcome = Caller::enter(self.daemon.address, name, secret).await;
        outcome.err().unwrap_or_else(|| panic!("{name} was let in"))
    }

    /// Today's client, on a copy of the release's home.
    pub(crate) async fn console(&self, name: &str) -> (Machine, Program) {
        let machine = self.release.machine("home");
        let program = machine.join(self.daemon.address, name).await;
        (machine, program)
    }
}
