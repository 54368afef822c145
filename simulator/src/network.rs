//! Stands in for delivery and the sockets: every message arrives at once, as bytes.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use portside_engine::{
    common::ids::ConnectionId,
    store::Standing,
    transaction::{Content, Outgoing},
};
use portside_protocol::{Encoding, Notice, ServerMessage};

/// What has arrived at one client.
pub(crate) struct Inbox {
    pub(crate) encoding: Encoding,
    pub(crate) bytes: RefCell<Vec<u8>>,
}

impl Inbox {
    pub(crate) fn put(&self, message: &ServerMessage) {
        self.encoding.encode(message, &mut self.bytes.borrow_mut());
    }
}

#[derive(Default)]
pub(crate) struct Network {
    /// Each with whether anything has been delivered to it.
    open: HashMap<ConnectionId, (Rc<Inbox>, bool)>,
    last: u64,
}

impl Network {
    pub(crate) fn attach(&mut self, encoding: Encoding) -> (ConnectionId, Rc<Inbox>) {
        self.last += 1;
        let inbox = Rc::new(Inbox { encoding, bytes: RefCell::default() });
        self.open.insert(ConnectionId(self.last), (inbox.clone(), false));
        (ConnectionId(self.last), inbox)
    }

    pub(crate) fn deliver(&mut self, outgoing: &[Outgoing], standings: &[Standing]) {
        for Outgoing { to, content } in outgoing {
            for id in to.members() {
                if matches!(content, Content::Close) {
                    self.open.remove(id);
                } else if let Some((inbox, is_welcomed)) = self.open.get_mut(id) {
                    inbox.put(&content.message(standings).expect("each game has its standing"));
                    *is_welcomed = true;
                }
            }
        }
    }

    pub(crate) fn interrupt(&self, notice: Notice) {
        let message = ServerMessage::Event(notice.into());
        for (inbox, _) in self.open.values().filter(|(_, is_welcomed)| *is_welcomed) {
            inbox.put(&message);
        }
    }
}
