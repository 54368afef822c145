//! The row that says which node may write.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

/// One run of one node. It is drawn at random, so that none is given twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct NodeId(pub(crate) u32);

/// A node, and where the others reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) id: NodeId,
    pub(crate) address: SocketAddr,
}

/// One node's time as the leader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Term {
    /// Counts up with each leader.
    pub(crate) epoch: i64,
    pub(crate) leader: Member,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Lease {
    pub(crate) epoch: i64,
    /// The leader raises it to show that it is alive.
    pub(crate) beat: i64,
    pub(crate) holder: Option<Member>,
    /// Whether a later release has stored what this one could not read.
    pub(crate) is_too_new: bool,
}

impl Lease {
    pub(crate) fn term(&self) -> Option<Term> {
        self.holder.map(|leader| Term { epoch: self.epoch, leader })
    }
}
