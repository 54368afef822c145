//! Everybody plays everybody, by the circle method.

use super::{Outcome, Pairing, PairingId, Seed};

/// Every game, a round at a time. With an odd number of players, each sits out one round.
pub(super) fn pairings(
    players: u8,
    outcome: impl Fn(PairingId) -> Option<Outcome>,
) -> Vec<Pairing> {
    let mut circle: Vec<_> = (0..players).map(|seed| Some(Seed(seed))).collect();
    circle.resize(circle.len().next_multiple_of(2), None);
    let mut pairings = Vec::new();
    for round in 1..circle.len() {
        let (near, far) = circle.split_at(circle.len() / 2);
        for (&one, &other) in near.iter().zip(far.iter().rev()) {
            if one.is_some() && other.is_some() {
                let (id, round) = (PairingId(pairings.len() as u16), round as u8);
                pairings.push(Pairing { id, round, players: [one, other], outcome: outcome(id) });
            }
        }
        circle[1..].rotate_right(1);
    }
    pairings
}
