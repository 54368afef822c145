//! Taking a player's report for the operator.

use portside_engine::{peer::Peer, requests::NewReport, store::account_named};
use portside_protocol::{Code, Refusal};

use super::Runtime;
use crate::store::{Report, Write};

impl Runtime {
    /// The lines come from what the server sent, so a reporter cannot make them up.
    pub(super) async fn report(&self, peer: &Peer, report: NewReport) -> Result<(), Refusal> {
        let NewReport { about, reason } = report;
        let found = self.read_for(peer, move |reader| account_named(reader, &about)).await?;
        let about = found.result?.player;
        if about.id == peer.player.id {
            return Err(Code::Illegal.because("you cannot report yourself"));
        }
        if self.read_for(peer, |reader| reader.open_reports().map(Ok)).await?.result?
            >= Report::MAX_KEPT.into()
        {
            return Err(Code::Limit.because(format_args!(
                "the limit is {} open reports on this server; try again once some are resolved",
                Report::MAX_KEPT
            )));
        }
        self.node.budgets.take_report(peer.tenant(), self.now())?;
        let quotes = self.delivery.last_heard(peer.connection).await;
        let (by, about) = (peer.player.name.clone(), about.name);
        tracing::info!(player = %by, %about, "reported");
        self.services().metrics.reports.inc();
        self.write(Write::Report(Box::new(Report { by, about, reason, quotes })));
        self.stored().await
    }
}
