//! Single elimination.

use super::{Outcome, Pairing, PairingId, Seed};

/// The bracket, a round at a time and from top to bottom.
pub(super) fn pairings(
    players: u8,
    outcome: impl Fn(PairingId) -> Option<Outcome>,
) -> Vec<Pairing> {
    let seed = |number: usize| u8::try_from(number).ok().filter(|&seed| seed < players).map(Seed);
    let mut field: Vec<_> = draw(usize::from(players).next_power_of_two()).map(seed).collect();
    let (mut pairings, mut round) = (Vec::new(), 1);
    while field.len() > 1 {
        let start = pairings.len();
        for &players in field.as_chunks().0 {
            let id = PairingId(pairings.len() as u16);
            pairings.push(Pairing { id, round, players, outcome: outcome(id) });
        }
        field = pairings[start..].iter().map(Pairing::goes_through).collect();
        round += 1;
    }
    pairings
}

/// The seeds from top to bottom. The lowest meets the highest, so that no two byes meet.
fn draw(size: usize) -> impl Iterator<Item = usize> {
    let mut seeds = vec![0];
    while seeds.len() < size {
        let highest = 2 * seeds.len() - 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, highest - seed]).collect();
    }
    seeds.into_iter()
}
