//! Bouts: that they end, and that they are fair.

use portside_rules::combat::{Action, Bout, BoutError, Kind, Order, Profile, Win};
use rand::{
    RngExt,
    rngs::SmallRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::fixtures::seeded;

fn bout(kinds: &[Kind]) -> Result<Bout, BoutError> {
    Bout::new(kinds.iter().enumerate().map(|(seat, &kind)| Profile {
        kind,
        name: format!("seat {seat}").parse().unwrap(),
        strength: Bout::strength(kind),
    }))
}

/// Has bots fight for as many turns as the rounds allow.
fn fight(kinds: &[Kind], rng: &mut SmallRng) -> Bout {
    let mut bout = bout(kinds).unwrap();
    for _ in 0..kinds.len() * usize::from(Bout::ROUNDS) {
        let Some(order) = bout.advise(rng) else { break };
        bout.play(order).unwrap();
    }
    bout
}

#[test]
fn each_type_wins_a_fair_share() {
    const BOUTS: u64 = 10_000;
    let winner = |seed| {
        let (mut kinds, rng) = (Kind::ALL, &mut seeded(seed));
        kinds.shuffle(rng);
        kinds[fight(&kinds, rng).winner().unwrap().0.index()]
    };
    let winners: Vec<_> = (0..BOUTS).map(winner).collect();
    let shares = Kind::ALL.map(|kind| {
        (kind, winners.iter().filter(|&&winner| winner == kind).count() as f64 / BOUTS as f64)
    });
    println!("{shares:?}");
    assert!(shares.iter().all(|(_, share)| (0.15..=0.35).contains(share)), "{shares:?}");
}

#[test]
fn any_company_of_two_to_eight_finishes() {
    for seed in 0..1000 {
        let rng = &mut seeded(seed);
        let seats = rng.random_range(Bout::SEATS);
        let kinds: Vec<_> = (0..seats).map(|_| *Kind::ALL.choose(rng).unwrap()).collect();
        let bout = fight(&kinds, rng);
        let (winner, how) = bout.winner().expect("every bout ends within its rounds");
        let standing: Vec<_> =
            bout.roster().iter().filter(|&(id, _)| bout.is_standing(id)).collect();
        let best = standing.iter().map(|(_, fighter)| fighter.health()).max();
        assert_eq!(Some(bout.roster()[winner].health()), best, "seed {seed}");
        assert_eq!(how == Win::LastStanding, standing.len() == 1, "seed {seed}");
    }
    assert_eq!(bout(&[Kind::Basic]).unwrap_err(), BoutError::Seats);
    assert_eq!(bout(&[Kind::Basic; 9]).unwrap_err(), BoutError::Seats);
}

#[test]
fn a_refused_order_costs_no_turn_and_loot_runs_out() {
    let mut bout = bout(&[Kind::Warrior, Kind::Wizard]).unwrap();
    let [warrior, wizard] = ["seat 0", "seat 1"].map(|name| bout.roster().find(name).unwrap());
    for (actor, action, outcome) in [
        (wizard, Action::Speak, Err(BoutError::OutOfTurn)),
        (warrior, Action::Attack(warrior), Err(BoutError::Target)),
        (warrior, Action::FindPotion, Err(BoutError::CannotCarry)),
        (warrior, Action::FindWeapon, Ok(())),
        (wizard, Action::UsePotion, Err(BoutError::NoPotion)),
        (wizard, Action::FindPotion, Ok(())),
        (warrior, Action::FindWeapon, Err(BoutError::NoLoot)),
    ] {
        assert_eq!(bout.play(Order { actor, action }).map(drop), outcome);
    }
    bout.withdraw(warrior);
    bout.withdraw(wizard);
    assert_eq!(bout.winner(), Some((wizard, Win::LastStanding)));
}

#[test]
fn the_round_limit_gives_it_to_the_healthiest() {
    let mut bout = bout(&[Kind::Basic, Kind::Basic]).unwrap();
    let [first, second] = ["seat 0", "seat 1"].map(|name| bout.roster().find(name).unwrap());
    bout.play(Order { actor: first, action: Action::Attack(second) }).unwrap();
    for _ in 1..2 * Bout::ROUNDS {
        bout.play(Order { actor: bout.to_move().unwrap(), action: Action::Speak }).unwrap();
    }
    assert_eq!(bout.winner(), Some((first, Win::OnPoints)));
}
