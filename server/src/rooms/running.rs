//! What the hall and the engine may ask of a room, whatever its kind.

use std::sync::Arc;

use portside_protocol::{Refusal, Reply, Request};

use super::room::{Command, Fault, Summary};
use crate::{ids::Player, peer::Peer, services::Cx, store::StoredRoom};

/// A running room of any kind.
pub(crate) trait Running: Send {
    /// Answers a request from someone in the room.
    fn request(&mut self, peer: &Arc<Peer>, id: u64, request: Request, cx: &mut Cx<'_>);
    /// Carries out a command that did not come from a connection in the room.
    fn command(&mut self, command: Command<'_>, cx: &mut Cx<'_>) -> Result<Reply, Refusal>;
    /// Carries out the move that a bot was thinking about, unless it has gone stale.
    fn finish_thought(&mut self, bot: &Player, request: Result<Request, Fault>, cx: &mut Cx<'_>);
    /// Acts on the alarm.
    fn wake(&mut self, cx: &mut Cx<'_>);
    /// Starts the clocks and bots afresh, after time that is charged to nobody.
    fn resume(&mut self, cx: &mut Cx<'_>);

    /// Whether [`Self::enter`] may be called for someone with no seat here.
    fn check_admission(&self) -> Result<(), Refusal>;
    /// Lets a connection in, to its seat if it has one, and sends it a snapshot.
    fn enter(&mut self, peer: &Arc<Peer>, cx: &mut Cx<'_>);
    /// Seats the first players all at once, so that none hears of another as away.
    fn seat_all(&mut self, peers: &[Arc<Peer>], cx: &mut Cx<'_>);
    /// Lets someone go, seat and all, if the room allows it.
    fn leave(&mut self, peer: &Arc<Peer>, on_purpose: bool, cx: &mut Cx<'_>)
    -> Result<(), Refusal>;
    fn disconnect(&mut self, peer: &Arc<Peer>, cx: &mut Cx<'_>);

    /// Queues a checkpoint if there are new facts, and returns its size. Fails while broken.
    fn checkpoint(&mut self, cx: &mut Cx<'_>) -> Option<usize>;
    /// Replaces a broken state with the stored one. If that fails, closes and keeps the facts.
    fn rebuild(&mut self, stored: StoredRoom, cx: &mut Cx<'_>);

    fn summary(&self) -> Summary;
    fn seats(&self) -> Vec<Player>;
    fn present(&self) -> Vec<Arc<Peer>>;
    fn is_closed(&self) -> bool;
    /// Whether it closed because it could not be rebuilt.
    fn has_failed(&self) -> bool;
}
