//! Holding a server to its word through faults.

use std::collections::{BTreeMap, BTreeSet};

use portside_protocol::{
    Reply,
    battleships::{Request, View},
    hall::{self, Query},
};
use portside_rules::battleships::{Ending, Victory};
use portside_tests::{
    Client, Lost,
    matches::{next_shot, try_move},
};
use tokio::sync::watch;

use crate::scenes::stats;

/// A player who remembers all that the server ever told them, and holds it to that.
pub(crate) struct Witness {
    pub(crate) name: String,
    /// The latest word on each game of the match.
    pub(crate) told: BTreeMap<u32, View>,
    /// The move numbers of the shots sent, answered or not.
    fired: BTreeSet<u32>,
    /// Sent again after each restart, whether or not it was confirmed.
    last_shot: Option<Request>,
}

impl Witness {
    pub(crate) fn new(name: String) -> Self {
        Self { name, told: BTreeMap::new(), fired: BTreeSet::new(), last_shot: None }
    }

    pub(crate) fn note(&mut self, now: &View) {
        if let Some((_, before)) = self.told.last_key_value() {
            let is_next_game =
                before.ending().is_some() && now.game.number == before.game.number + 1;
            assert!(
                is_next_game || follows(before, now),
                "{}: {before:?} became {now:?}",
                self.name
            );
        }
        self.told.insert(now.game.number, now.clone());
    }

    /// Plays game after game until the line drops, or with no `moves` to count, to the end of this one.
    pub(crate) async fn play(
        &mut self,
        client: &mut Client,
        moves: Option<&watch::Sender<u64>>,
    ) -> Result<(), Lost> {
        self.note(client.game());
        if let Some(shot) = self.last_shot.clone() {
            client.try_must(shot).await?;
        }
        loop {
            let is_due = |view: &View| {
                view.must_place() || view.must_fire().is_some() || view.ending().is_some()
            };
            client.try_until(|client| is_due(client.game())).await?;
            if let Some(due) = client.game().must_fire() {
                self.fired.insert(due.number);
                self.last_shot = next_shot(client.game());
            }
            let ending = try_move(client).await?;
            self.note(client.game());
            match (ending, moves) {
                (None, None) => {}
                (None, Some(moves)) => moves.send_modify(|moves| *moves += 1),
                (Some(_), None) => return Ok(()),
                (Some(_), Some(_)) => {
                    let finished = client.game().game;
                    self.last_shot = None;
                    if !client.game().offered[client.game().side().unwrap()] {
                        client.try_must(Request::Rematch).await?;
                    }
                    client.try_until(|client| client.game().game != finished).await?;
                }
            }
        }
    }

    /// Checks the server's records against what was told. Returns how many shots they hold.
    pub(crate) async fn audit(&self, client: &mut Client) -> usize {
        let side = client.game().side().unwrap();
        let (mut wins, mut shots) = (0, 0);
        for view in self.told.values() {
            let record = Box::new(view.record().unwrap());
            record.verify().unwrap();
            assert!(matches!(record.ending, Ending::Won { by: Victory::FleetSunk, .. }));
            wins += u32::from(record.ending.winner() == Some(side));
            shots += record.turns.iter().filter(|turn| turn.side == side).count();
            let stored = client.must(Query::Record { game: Some(view.game) }).await;
            assert_eq!(stored, hall::Reply::Record { you: side, record }.into());
        }
        assert_eq!(shots, self.fired.len(), "each of {}'s shots counts once", self.name);

        let games = self.told.len() as u32;
        let rated = if client.game().rules.is_preset() { games } else { 0 };
        let stats = stats(client).await;
        assert_eq!((stats.wins, stats.losses, stats.rated_games), (wins, games - wins, rated));
        let name = client.game().players[side.other()].name.clone();
        let score = client.must(Query::Score { name }).await;
        assert!(
            matches!(score, Reply::Hall(hall::Reply::Score(score)) if score.wins == [wins, games - wins])
        );
        shots
    }
}

/// Whether `now` is the same game as `before`, with nothing taken back.
fn follows(before: &View, now: &View) -> bool {
    let ships = |view: &View| view.you.clone().map(|you| you.ships);
    now.game == before.game
        && now.turns.starts_with(&before.turns)
        && (before.must_place() || (!now.must_place() && ships(now) == ships(before)))
        && (before.commitments.is_none() || now.commitments == before.commitments)
        && (before.ending().is_none() || now.record() == before.record())
}
