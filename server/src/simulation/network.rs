//! Stands in for delivery and the sockets: every message arrives at once, as bytes.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use portside_protocol::{Dialect, Notice, ServerMessage};

use crate::{
    common::ids::ConnectionId,
    engine::{
        recipients::Recipients,
        transaction::{Content, Outgoing},
    },
    store::Standing,
};

/// What has arrived at one client.
pub(super) struct Inbox {
    pub(super) dialect: Dialect,
    pub(super) bytes: RefCell<Vec<u8>>,
}

impl Inbox {
    pub(super) fn put(&self, message: &ServerMessage) {
        self.dialect.encode(message, &mut self.bytes.borrow_mut());
    }
}

#[derive(Default)]
pub(super) struct Network {
    /// Each with whether anything has been delivered to it.
    open: HashMap<ConnectionId, (Rc<Inbox>, bool)>,
    last: u64,
}

impl Network {
    pub(super) fn attach(&mut self, dialect: Dialect) -> (ConnectionId, Rc<Inbox>) {
        self.last += 1;
        let inbox = Rc::new(Inbox { dialect, bytes: RefCell::default() });
        self.open.insert(ConnectionId(self.last), (inbox.clone(), false));
        (ConnectionId(self.last), inbox)
    }

    pub(super) fn deliver(&mut self, outgoing: &[Outgoing], standings: &[Standing]) {
        for Outgoing { to, content } in outgoing {
            let members = match to {
                Recipients::One(id) => std::slice::from_ref(id),
                Recipients::Crowd(crowd) => crowd.members(),
            };
            for id in members {
                if matches!(content, Content::Close) {
                    self.open.remove(id);
                } else if let Some((inbox, is_welcomed)) = self.open.get_mut(id) {
                    inbox.put(&content.message(standings).expect("each game has its standing"));
                    *is_welcomed = true;
                }
            }
        }
    }

    pub(super) fn interrupt(&self, notice: Notice) {
        let message = ServerMessage::Event(notice.into());
        for (inbox, _) in self.open.values().filter(|(_, is_welcomed)| *is_welcomed) {
            inbox.put(&message);
        }
    }
}
