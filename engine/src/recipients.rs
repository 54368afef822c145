//! Who a message is for.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::common::ids::ConnectionId;

#[derive(Debug, Clone)]
pub enum Recipients {
    /// One connection, or those in a room's seats.
    Few(SmallVec<[ConnectionId; 2]>),
    Crowd(Crowd),
}

/// A set of connections that is addressed in constant time, however large it is.
///
/// A clone shares the members, and goes on seeing them as they were.
#[derive(Debug, Clone, Default)]
pub struct Crowd(Option<Arc<Vec<ConnectionId>>>);

impl Recipients {
    pub fn members(&self) -> &[ConnectionId] {
        match self {
            Self::Few(few) => few,
            Self::Crowd(crowd) => crowd.members(),
        }
    }
}

impl FromIterator<ConnectionId> for Crowd {
    fn from_iter<I: IntoIterator<Item = ConnectionId>>(members: I) -> Self {
        let mut members = Vec::from_iter(members);
        members.sort_unstable();
        members.dedup();
        Self(Some(members.into()))
    }
}

impl Crowd {
    /// In ascending order.
    pub fn members(&self) -> &[ConnectionId] {
        self.0.as_ref().map_or(&[], |members| members)
    }

    pub fn len(&self) -> usize {
        self.members().len()
    }

    pub fn is_empty(&self) -> bool {
        self.members().is_empty()
    }

    pub fn contains(&self, connection: ConnectionId) -> bool {
        self.members().binary_search(&connection).is_ok()
    }

    /// Whether `other` is a clone of this, with no change to either since.
    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.members(), other.members())
    }

    pub fn insert(&mut self, connection: ConnectionId) {
        if let Err(index) = self.members().binary_search(&connection) {
            Arc::make_mut(self.0.get_or_insert_default()).insert(index, connection);
        }
    }

    /// Returns whether it was a member.
    pub fn remove(&mut self, connection: ConnectionId) -> bool {
        let Ok(index) = self.members().binary_search(&connection) else { return false };
        Arc::make_mut(self.0.get_or_insert_default()).remove(index);
        true
    }
}

impl From<ConnectionId> for Recipients {
    fn from(connection: ConnectionId) -> Self {
        Self::Few(SmallVec::from_slice(&[connection]))
    }
}

impl From<&Crowd> for Recipients {
    fn from(crowd: &Crowd) -> Self {
        Self::Crowd(crowd.clone())
    }
}
