//! What one request, timer or job comes to: changes to store, and messages about them.

use std::borrow::Cow;

use portside_protocol::{Event, Refusal, Reply, ServerMessage, battleships::GameId};
use portside_rules::tournament::Outcome;

use super::recipients::Recipients;
use crate::{
    common::ids::{ConnectionId, PlayerId, RoomId},
    store::{self, Changes, PrivateMessage, Standing},
};

/// It is stored whole or not at all, and its messages leave only once it is.
#[derive(Default)]
pub struct Transaction {
    pub changes: Changes,
    pub(crate) outgoing: Vec<Outgoing>,
    effects: Vec<Effect>,
}

/// Something that happened in a room and matters outside it. The hall acts on it within the
/// same transaction, and it is the only way in which one room affects another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// The room is finished with.
    Closed(RoomId),
    /// The room had a fault that could not be mended.
    Failed(RoomId),
    /// Some who are in the room may no longer be its guests.
    Restricted(RoomId),
    /// A game that this player has parked needs them.
    Called(PlayerId, RoomId),
    /// A player has begun another game with a clock, and cannot be called away from it.
    Engaged(PlayerId),
    /// A tournament's game has ended.
    Decided(RoomId, Outcome),
    /// A player gave up a match with a stranger before it was under way.
    Dodged(PlayerId),
    /// Somebody with a seat was not there to hear this.
    Missed { from: PlayerId, to: PlayerId, message: Box<PrivateMessage> },
}

pub struct Outgoing {
    pub to: Recipients,
    pub content: Content,
}

pub enum Content {
    Message(ServerMessage),
    /// An event about the score and ratings, which the commit itself works out.
    Standing(GameId, TellStanding),
    /// What a front must keep, to resume the connection under another leader.
    Ticket(Vec<u8>),
    /// The end of the connection.
    Close,
}

pub type TellStanding = Box<dyn Fn(&Standing) -> Event + Send + Sync>;

/// How far a [`Transaction`] had come.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mark {
    changes: store::Mark,
    outgoing: usize,
    effects: usize,
}

impl Content {
    /// The message to send, given the standings from its commit.
    pub fn message(&self, standings: &[Standing]) -> Option<Cow<'_, ServerMessage>> {
        match self {
            Self::Message(message) => Some(Cow::Borrowed(message)),
            Self::Standing(game, tell) => {
                let standing = standings.iter().find(|standing| standing.game == *game)?;
                Some(Cow::Owned(ServerMessage::Event(tell(standing))))
            }
            Self::Ticket(_) | Self::Close => None,
        }
    }
}

impl Transaction {
    pub fn tell(&mut self, to: impl Into<Recipients>, event: impl Into<Event>) {
        self.send(to, Content::Message(ServerMessage::Event(event.into())));
    }

    pub(crate) fn answer(&mut self, to: ConnectionId, id: u64, answer: Result<Reply, Refusal>) {
        self.send(to, Content::Message(answer_message(id, answer)));
    }

    /// Closes a connection after all that is queued for it.
    pub(crate) fn close(&mut self, to: impl Into<Recipients>, goodbye: Option<Refusal>) {
        let to = to.into();
        if let Some(goodbye) = goodbye {
            self.send(to.clone(), Content::Message(ServerMessage::Goodbye(goodbye)));
        }
        self.send(to, Content::Close);
    }

    pub(crate) fn send(&mut self, to: impl Into<Recipients>, content: Content) {
        let to = to.into();
        if !to.members().is_empty() {
            self.outgoing.push(Outgoing { to, content });
        }
    }

    pub(crate) fn add_effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub(crate) fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    /// The oldest effect that the hall has not acted on.
    pub(crate) fn take_effect(&mut self) -> Option<Effect> {
        self.has_effects().then(|| self.effects.remove(0))
    }

    /// The result of a tournament's game in this room, if the hall has not acted on it yet.
    pub(crate) fn take_result(&mut self, room: RoomId) -> Option<Outcome> {
        let is_result =
            |effect: &mut Effect| matches!(effect, Effect::Decided(id, _) if *id == room);
        match self.effects.extract_if(.., is_result).next()? {
            Effect::Decided(_, outcome) => Some(outcome),
            _ => None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.outgoing.is_empty()
    }

    /// Moves all of `later` to the end of this.
    pub(crate) fn append(&mut self, later: &mut Self) {
        self.changes.append(&mut later.changes);
        self.outgoing.append(&mut later.outgoing);
        self.effects.append(&mut later.effects);
    }

    pub(crate) fn mark(&self) -> Mark {
        let (outgoing, effects) = (self.outgoing.len(), self.effects.len());
        Mark { changes: self.changes.mark(), outgoing, effects }
    }

    /// Takes back everything added since `mark`.
    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.changes.roll_back(mark.changes);
        self.outgoing.truncate(mark.outgoing);
        self.effects.truncate(mark.effects);
    }
}

pub(crate) fn answer_message(id: u64, answer: Result<Reply, Refusal>) -> ServerMessage {
    match answer {
        Ok(reply) => ServerMessage::Reply { id, reply },
        Err(refusal) => ServerMessage::Refused { id, refusal },
    }
}
