//! How the server is, and which keys it proves.

use std::fmt;

use jiff::Timestamp;
use portside_rules::Bytes32;
use serde::Serialize;

use super::state::Admin;
use crate::common::time::Moment;

#[derive(Serialize)]
pub(super) struct Status {
    version: &'static str,
    uptime_seconds: u64,
    connections: i64,
    players: i64,
    rooms: i64,
    games_finished: u64,
    /// `ok`, or why it is not.
    store: String,
    tls_fingerprint: Bytes32,
    /// Absent for the generated key, whose dates do not matter.
    certificate_expires: Option<Timestamp>,
    ssh_fingerprints: Vec<String>,
    warnings: Vec<String>,
}

impl Admin {
    pub(super) fn status(&self) -> Status {
        let (runtime, services) = (self.runtime(), self.runtime().services());
        let (metrics, mut warnings) = (&services.metrics, Vec::new());
        if let lost @ 1.. = metrics.lost_commits.get() {
            warnings.push(format!(
                "the data went backwards before this start. Confirmed commits lost: {lost}"
            ));
        }
        if let failures @ 1.. = metrics.maintenance_failures.get() {
            warnings.push(format!("failed checkpoints of the database: {failures}"));
        }
        warnings.extend(self.warnings_about_settings());
        Status {
            version: env!("CARGO_PKG_VERSION"),
            uptime_seconds: runtime.clock.uptime().as_secs(),
            connections: metrics.connections.get(),
            players: metrics.players.get(),
            rooms: metrics.rooms.get(),
            games_finished: metrics.games.get(),
            store: services.stall.check().map_or_else(|refusal| refusal.message, |()| "ok".into()),
            tls_fingerprint: self.listener.tls.load().certificate.fingerprint,
            certificate_expires: self.certificate_expiry().map(Moment::timestamp),
            ssh_fingerprints: self.ssh_fingerprints_in_use().into(),
            warnings,
        }
    }

    pub(crate) fn log_keys_and_warnings(&self) {
        tracing::info!(fingerprint = %self.listener.tls.load().certificate.fingerprint, "TLS key");
        for fingerprint in self.ssh_fingerprints_in_use() {
            tracing::info!(%fingerprint, "SSH key");
        }
        for warning in self.warnings_about_settings() {
            tracing::warn!("{warning}");
        }
    }

    pub(super) fn certificate_expiry(&self) -> Option<Moment> {
        self.runtime()
            .config()
            .tls_cert
            .is_some()
            .then(|| self.listener.tls.load().certificate.expires)
    }

    fn ssh_fingerprints_in_use(&self) -> &[String] {
        if self.runtime().config().ssh { &self.ssh_fingerprints } else { &[] }
    }

    fn warnings_about_settings(&self) -> Vec<String> {
        let config = self.runtime().config();
        let mut warnings = self.listener.tls.load().certificate.warnings(self.runtime().date());
        let allowed = self.listener.limits.max(&config);
        if config.max_connections.is_some_and(|wanted| wanted > allowed) {
            warnings.push(format!(
                "the file-descriptor limit is lower than max_connections, and allows {allowed}"
            ));
        }
        if config.public_url.is_some() && !config.serves_public_url() {
            let needs = "trusted_proxies, or else tls_cert for https and plain_access for http";
            warnings.push(format!("invitations will print no link: public_url needs {needs}"));
        }
        warnings
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Version: {}", self.version)?;
        writeln!(f, "Uptime: {} s", self.uptime_seconds)?;
        writeln!(f, "Connections: {}", self.connections)?;
        writeln!(f, "Players: {}", self.players)?;
        writeln!(f, "Rooms: {}", self.rooms)?;
        writeln!(f, "Games finished since the start: {}", self.games_finished)?;
        writeln!(f, "Store: {}", self.store)?;
        writeln!(f, "TLS fingerprint: {}", self.tls_fingerprint)?;
        self.certificate_expires
            .iter()
            .try_for_each(|at| writeln!(f, "Certificate expires: {at}"))?;
        self.ssh_fingerprints.iter().try_for_each(|key| writeln!(f, "SSH fingerprint: {key}"))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}"))
    }
}
