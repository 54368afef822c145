//! Arenas.

use portside_rules::{
    combat::{Character, Deed, Line, Order, Profile, Roster},
    text::{Name, PlayerName},
};
use serde::{Deserialize, Serialize};

/// The most orders in one [`Request::Act`] or one page of a script.
pub const MAX_ORDERS: usize = 200;
/// The most lines in an arena's transcript.
pub const MAX_TRANSCRIPT_LINES: usize = 50_000;

/// What can be asked in an arena.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CombatRequest"))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Brings characters in as yours: all, or none.
    Spawn { characters: Vec<Profile> },
    /// Carries out the orders with nobody else's in between. If one is refused, none is carried
    /// out. Each actor must be yours, except for `display_health` in an arena.
    Act { orders: Vec<Order<Name>> },
    /// Asks for the arena as it stands. Replies `status`.
    Status,
    /// Replies `script`, starting at this line of the transcript, counted from 0.
    Script { from: u32 },
    /// Clears a named arena. For its maker only.
    Reset,
    /// Retired, and refused.
    #[doc(hidden)]
    #[serde(rename = "resign")]
    ResignTurnBasedBout,
    /// Lets a player into your arena while it is private, or stops that.
    Share { name: PlayerName, allowed: bool },
    /// Asks whom its maker shares it with. Replies `colleagues`.
    Colleagues,
}

/// The answers to [`Request::Status`] and [`Request::Script`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CombatReply"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// The arena as it stands.
    Status(Box<ArenaView>),
    /// A page of the orders that produced the transcript. Line numbers stay valid while `clearings`
    /// stays the same.
    Script { clearings: u32, orders: Vec<Order<Name>> },
    /// Those whom its maker shares it with.
    Colleagues(Vec<PlayerName>),
}

/// A character as it stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fighter {
    pub profile: Profile,
    pub health: u8,
    pub weapons: u32,
    pub potions: u32,
    /// Absent for a bout's bots.
    pub owner: Option<PlayerName>,
}

impl Fighter {
    /// How `character` appears on the wire.
    pub fn new(character: &Character, owner: Option<PlayerName>) -> Self {
        Self {
            profile: character.profile().clone(),
            health: character.health(),
            weapons: character.weapons(),
            potions: character.potions(),
            owner,
        }
    }

    fn character(&self) -> Character {
        Character::restore(self.profile.clone(), self.health, self.weapons, self.potions)
    }
}

/// The characters, for looking names up.
pub fn roster(fighters: &[Fighter]) -> Roster {
    let mut roster = Roster::default();
    // The server allows no two of one name.
    for fighter in fighters {
        let _ = roster.add(fighter.profile.clone());
    }
    roster
}

/// An arena as it stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ArenaView {
    /// Absent, like `maker`, for the public arena.
    pub name: Option<Name>,
    pub maker: Option<PlayerName>,
    pub fighters: Vec<Fighter>,
    /// How often it has been cleared. Indexes into the transcript hold only between clearings.
    pub clearings: u32,
    /// The lines in the transcript, and the most it can hold.
    pub length: u32,
    pub capacity: u32,
    /// The transcript's last 20 lines.
    pub recent: Vec<Line<Name>>,
}

impl ArenaView {
    /// Brings the fighters and the transcript's length up to date with a new line.
    pub fn follow(&mut self, line: &Line<Name>) {
        self.length = self.length.saturating_add(1);
        let find = |name: &Name| self.fighters.iter().position(|each| each.profile.name == *name);
        let Some(actor) = find(&line.actor) else { return };
        let changed =
            if let Deed::Attacks(target) = &line.deed { find(target) } else { Some(actor) };
        let Some(changed) = changed else { return };
        let mut character = self.fighters[changed].character();
        match line.deed {
            Deed::Attacks(_) => character.take_attack_from(&self.fighters[actor].character()),
            _ => line.deed.apply_to(&mut character),
        }
        self.fighters[changed] = Fighter::new(&character, self.fighters[changed].owner.take());
    }
}

/// What happens in an arena. Everyone in it gets the same events in the same order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ArenaEvent {
    /// On entering or resuming.
    Snapshot(Box<ArenaView>),
    /// One for each new character.
    Spawned { owner: PlayerName, profile: Profile },
    /// One for each order.
    Acted(Line<Name>),
    /// Every character and the transcript are gone.
    Cleared { clearings: u32 },
}
