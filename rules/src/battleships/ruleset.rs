use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize};

use super::{ShipId, packing, ship, square::MAX_SIZE, square_set::SquareSet};

const MIN_SIZE: u8 = 5;
const MAX_SHIPS: usize = 50;

/// Rules as someone asks for them, not yet checked. The default is the classic game.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    /// Rows and columns, 5 to 26.
    pub size: u8,
    /// The lengths of 1 to 50 ships, which are sorted with the longest first.
    pub fleet: Vec<u8>,
    /// Whether ships may touch, at corners too.
    pub touching: bool,
    /// Whether a hit earns another shot.
    pub again: bool,
    /// Whether a turn is one shot for each of your floating ships. It cannot go with `again`.
    pub salvo: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: 10,
            fleet: ship::CLASSIC_FLEET.into(),
            touching: true,
            again: false,
            salvo: false,
        }
    }
}

impl Settings {
    /// The names that [`Self::preset`] knows.
    pub const PRESETS: [&str; 3] = ["classic", "russian", "salvo"];

    /// A named set of rules.
    pub fn preset(name: &str) -> Option<Self> {
        let classic = Self::default();
        match name {
            "classic" => Some(classic),
            "russian" => Some(Self {
                fleet: vec![4, 3, 3, 2, 2, 2, 1, 1, 1, 1],
                touching: false,
                again: true,
                ..classic
            }),
            "salvo" => Some(Self { salvo: true, ..classic }),
            _ => None,
        }
    }
}

/// Rules under which a game can be played: the fleet is known to fit the board.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Settings")]
pub struct Ruleset(Arc<Settings>);

/// One copy for all classic games, so that a busy server always has it in its cache.
static CLASSIC: LazyLock<Ruleset> = LazyLock::new(|| Ruleset(Arc::default()));

impl Default for Ruleset {
    fn default() -> Self {
        CLASSIC.clone()
    }
}

/// Why some [`Settings`] make no game.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RulesError {
    #[error("size must be from {MIN_SIZE} to {MAX_SIZE}")]
    Size,
    #[error("a fleet has 1 to {MAX_SHIPS} ships")]
    ShipCount,
    #[error("a ship of length {length} cannot be placed on a board of size {size}")]
    ShipLength { length: u8, size: u8 },
    #[error("that fleet cannot be placed at size {0}; use fewer ships or a larger size")]
    Crowded(u8),
    #[error("salvo cannot be combined with again=yes")]
    SalvoAgain,
}

impl TryFrom<Settings> for Ruleset {
    type Error = RulesError;

    fn try_from(mut settings: Settings) -> Result<Self, RulesError> {
        let size = settings.size;
        if !(MIN_SIZE..=MAX_SIZE).contains(&size) {
            return Err(RulesError::Size);
        }
        if !(1..=MAX_SHIPS).contains(&settings.fleet.len()) {
            return Err(RulesError::ShipCount);
        }
        if let Some(&length) = settings.fleet.iter().find(|length| !(1..=size).contains(length)) {
            return Err(RulesError::ShipLength { length, size });
        }
        if settings.salvo && settings.again {
            return Err(RulesError::SalvoAgain);
        }
        // One order, so that players who list the same ships differently are paired.
        settings.fleet.sort_unstable_by(|a, b| b.cmp(a));
        if settings == *CLASSIC.0 {
            return Ok(Self::default());
        }
        let rules = Self(Arc::new(settings));
        match packing::pack(rules.area(), &SquareSet::default(), rules.lengths()) {
            Some(_) => Ok(rules),
            None => Err(RulesError::Crowded(size)),
        }
    }
}

impl Ruleset {
    /// The rules, option by option.
    pub fn settings(&self) -> &Settings {
        &self.0
    }

    /// Rows and columns on the board.
    pub fn size(&self) -> u8 {
        self.0.size
    }

    /// The lengths of 1 to 50 ships, which are sorted with the longest first. longest first.
    pub fn lengths(&self) -> &[u8] {
        &self.0.fleet
    }

    /// Each ship with its length.
    pub fn ships(&self) -> impl Iterator<Item = (ShipId, u8)> + '_ {
        (0..).map(ShipId).zip(self.lengths().iter().copied())
    }

    /// What a ship is called, such as `Submarine` or `Cruiser 2`.
    pub fn ship_name(&self, ship: ShipId) -> String {
        ship::name(self.lengths(), ship.index())
    }

    /// What each ship is called, in the fleet's order.
    pub fn ship_names(&self) -> Vec<String> {
        self.ships().map(|(ship, _)| self.ship_name(ship)).collect()
    }

    /// Whether these are one of the named sets of rules, unchanged.
    pub fn is_preset(&self) -> bool {
        Settings::PRESETS
            .into_iter()
            .filter_map(Settings::preset)
            .any(|preset| preset == *self.settings())
    }

    pub(super) fn area(&self) -> packing::Area {
        packing::Area { size: self.size(), margin: self.margin() }
    }

    /// How much open water must lie between two ships.
    pub(super) fn margin(&self) -> u8 {
        u8::from(!self.0.touching)
    }
}

/// The nearest preset and the options that differ from it, as a player would type them.
impl fmt::Display for Ruleset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let yes_no = |yes| if yes { "yes" } else { "no" };
        let options = |rules: &Settings| {
            let fleet: Vec<_> = rules.fleet.iter().map(u8::to_string).collect();
            [
                format!("size={}", rules.size),
                format!("fleet={}", fleet.join(",")),
                format!("touching={}", yes_no(rules.touching)),
                format!("again={}", yes_no(rules.again)),
            ]
        };
        let spellings = Settings::PRESETS.into_iter().filter_map(|name| {
            let preset = Settings::preset(name).filter(|preset| preset.salvo == self.0.salvo)?;
            let changed =
                options(&self.0).into_iter().filter(|option| !options(&preset).contains(option));
            Some([name.to_owned()].into_iter().chain(changed).collect::<Vec<_>>())
        });
        f.pad(&spellings.min_by_key(Vec::len).unwrap_or_default().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(size: u8, fleet: &[u8], touching: bool) -> Result<Ruleset, RulesError> {
        Settings { size, fleet: fleet.into(), touching, ..Settings::default() }.try_into()
    }

    #[test]
    fn a_fleet_is_accepted_exactly_when_it_fits() {
        assert!(rules(5, &[5; 5], true).is_ok());
        assert!(rules(5, &[5; 3], false).is_ok());
        assert!(rules(5, &[3; 8], true).is_ok(), "a pinwheel");
        assert!(rules(5, &[1; 9], false).is_ok());
        assert!(rules(7, &[4, 3, 3, 2, 2, 2, 1, 1, 1, 1], false).is_ok());
        assert_eq!(rules(5, &[5; 6], true), Err(RulesError::Crowded(5)));
        assert_eq!(rules(5, &[5, 5, 5, 1], false), Err(RulesError::Crowded(5)));
        assert_eq!(rules(5, &[1; 10], false), Err(RulesError::Crowded(5)));
        assert_eq!(rules(26, &[14; 49], true), Err(RulesError::Crowded(26)));
    }

    #[test]
    fn deserialising_checks_too() {
        for json in [
            r#"{"size":4}"#,
            r#"{"fleet":[]}"#,
            r#"{"fleet":[0]}"#,
            r#"{"salvo":true,"again":true}"#,
        ] {
            assert!(serde_json::from_str::<Ruleset>(json).is_err(), "{json}");
        }
    }

    #[test]
    fn ships_are_named_by_length_and_numbered_when_repeated() {
        let rules = rules(10, &[3, 1, 3, 5], true).unwrap();
        assert_eq!(rules.ship_names(), ["Carrier", "Cruiser 1", "Cruiser 2", "Boat"]);
        assert_eq!(rules.to_string(), "classic fleet=5,3,3,1");
    }
}
