//! A fair contest on the unchanged combat rules.

use std::ops::RangeInclusive;

use rand::{Rng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};

use super::{Action, CharacterId, Kind, Line, Order, Profile, Roster, RosterError, Strength};
use crate::text::Name;

/// How a bout was won.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Win {
    LastStanding,
    /// At the round limit: most health, then most damage done, then the later seat.
    OnPoints,
}

/// Why a move is not allowed in a bout. It costs no turn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoutError {
    #[error("a bout has 2 to 8 seats")]
    Seats,
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error("the bout is over")]
    Over,
    #[error("it is not your turn")]
    OutOfTurn,
    #[error("that fighter is you, or is out of the bout; attack someone who is still standing")]
    Target,
    #[error("there is no loot left to find")]
    NoLoot,
    #[error("your type cannot carry that")]
    CannotCarry,
    #[error("you have no healing potion")]
    NoPotion,
}

/// Fighters who take turns until one is left or the rounds run out.
#[derive(Debug, Clone)]
pub struct Bout {
    roster: Roster,
    tallies: Vec<Tally>,
    to_move: usize,
    round: u8,
    loot: u8,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    damage_done: u32,
    withdrawn: bool,
}

impl Bout {
    /// How many may fight.
    pub const SEATS: RangeInclusive<u8> = 2..=8;
    /// The round limit, which ends a duel of healers.
    pub const ROUNDS: u8 = 12;

    /// The strength that a type fights with. Only a blow above 50 hurts an unhurt alien,
    /// so the other types start above that, or one weapon short of it.
    pub fn strength(kind: Kind) -> Strength {
        Strength(match kind {
            Kind::Basic => 51,
            Kind::Warrior => 45,
            Kind::Wizard => 55,
            Kind::Alien => 50,
        })
    }

    /// A bout whose turns go round in this order, with one piece of loot for each seat.
    pub fn new(fighters: impl IntoIterator<Item = Profile>) -> Result<Self, BoutError> {
        let mut roster = Roster::default();
        fighters.into_iter().try_for_each(|profile| roster.add(profile).map(drop))?;
        let seats = u8::try_from(roster.iter().len())
            .ok()
            .filter(|seats| Self::SEATS.contains(seats))
            .ok_or(BoutError::Seats)?;
        Ok(Self {
            roster,
            tallies: vec![Tally::default(); seats.into()],
            to_move: 0,
            round: 1,
            loot: seats,
        })
    }

    /// The fighters.
    pub fn roster(&self) -> &Roster<Name> {
        &self.roster
    }

    /// The round being fought, from 1.
    pub fn round(&self) -> u8 {
        self.round.min(Self::ROUNDS)
    }

    /// How many more weapons or potions can be found, by anyone.
    pub fn loot(&self) -> u8 {
        self.loot
    }

    /// Whether a fighter is alive and has not withdrawn.
    pub fn is_standing(&self, id: CharacterId) -> bool {
        self.roster.has(id) && self.roster[id].is_alive() && !self.tallies[id.index()].withdrawn
    }

    /// Whose turn it is, until the bout is over.
    pub fn to_move(&self) -> Option<CharacterId> {
        self.standing().find(|id| id.index() == self.to_move).filter(|_| self.winner().is_none())
    }

    /// The one winner, once there is one.
    pub fn winner(&self) -> Option<(CharacterId, Win)> {
        let leader = self
            .standing()
            .max_by_key(|&id| (self.roster[id].health(), self.tallies[id.index()].damage_done))?;
        if self.standing().count() == 1 {
            Some((leader, Win::LastStanding))
        } else {
            (self.round > Self::ROUNDS).then_some((leader, Win::OnPoints))
        }
    }

    /// Whether [`Self::play`] would accept this order.
    pub fn check(&self, Order { actor, action }: Order<CharacterId>) -> Result<(), BoutError> {
        if self.to_move().ok_or(BoutError::Over)? != actor {
            return Err(BoutError::OutOfTurn);
        }
        let kind = self.roster[actor].profile().kind;
        match action {
            Action::Attack(target) if target == actor || !self.is_standing(target) => {
                Err(BoutError::Target)
            }
            Action::FindWeapon if !kind.carries_weapons() => Err(BoutError::CannotCarry),
            Action::FindPotion if !kind.carries_potions() => Err(BoutError::CannotCarry),
            Action::FindWeapon | Action::FindPotion if self.loot == 0 => Err(BoutError::NoLoot),
            Action::UsePotion if self.roster[actor].potions() == 0 => Err(BoutError::NoPotion),
            _ => Ok(()),
        }
    }

    /// Plays a turn.
    pub fn play(&mut self, order: Order<CharacterId>) -> Result<Line<CharacterId>, BoutError> {
        self.check(order)?;
        match order.action {
            Action::Attack(target) => {
                self.tallies[order.actor.index()].damage_done +=
                    u32::from(self.harm(order.actor, target))
            }
            Action::FindWeapon | Action::FindPotion => self.loot -= 1,
            _ => {}
        }
        let line = self.roster.perform(order);
        self.pass_turn();
        Ok(line)
    }

    /// Takes a fighter out, unless they are out already or the bout is over.
    pub fn withdraw(&mut self, id: CharacterId) {
        if self.is_standing(id) && self.winner().is_none() {
            self.tallies[id.index()].withdrawn = true;
            if self.to_move == id.index() {
                self.pass_turn();
            }
        }
    }

    /// A sensible order for whoever is to move.
    pub fn advise(&self, rng: &mut impl Rng) -> Option<Order<CharacterId>> {
        let actor = self.to_move()?;
        let me = &self.roster[actor];
        let foes: Vec<_> = self.standing().filter(|&id| id != actor).collect();
        let foes_where = |test: &dyn Fn(CharacterId) -> bool| {
            foes.iter().copied().filter(|&foe| test(foe)).collect::<Vec<_>>()
        };
        let doomed = foes_where(&|foe| self.roster[foe].health_after(me.damage()) == 0);
        let hurtable = foes_where(&|foe| self.harm(actor, foe) > 0);
        let in_danger = foes.iter().any(|&foe| me.health_after(self.roster[foe].damage()) == 0);

        let wishes = [
            doomed.choose(rng).map(|&foe| Action::Attack(foe)),
            in_danger.then_some(Action::UsePotion),
            (hurtable.len() < foes.len()).then_some(Action::FindWeapon),
            (me.potions() == 0 && !in_danger && foes.len() > 1).then_some(Action::FindPotion),
            hurtable.choose(rng).or(foes.first()).map(|&foe| Action::Attack(foe)),
        ];
        wishes
            .into_iter()
            .flatten()
            .map(|action| Order { actor, action })
            .find(|&order| self.check(order).is_ok())
    }

    fn harm(&self, actor: CharacterId, target: CharacterId) -> u8 {
        let target = &self.roster[target];
        target.health().saturating_sub(target.health_after(self.roster[actor].damage()))
    }

    fn standing(&self) -> impl Iterator<Item = CharacterId> {
        self.roster.iter().map(|(id, _)| id).filter(|&id| self.is_standing(id))
    }

    fn pass_turn(&mut self) {
        let later = self.standing().find(|id| id.index() > self.to_move);
        self.round += u8::from(later.is_none());
        self.to_move = later.or_else(|| self.standing().next()).map_or(0, CharacterId::index);
    }
}
