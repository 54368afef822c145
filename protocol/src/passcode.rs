//! The code that carries a name to another device.

use std::{fmt, str::FromStr};

use portside_rules::Bytes32;
use rand::{Rng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};

/// Crockford's base 32, which leaves out the letters that pass for digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 20;
const GROUP: usize = 5;

/// Twenty random base-32 characters, written in four groups. They are Crockford's, and letter case
/// and dashes make no difference.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Passcode(String);

/// Text that is not a [`Passcode`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("that is not a whole passcode; a passcode is 20 letters and digits, in four groups")]
pub struct PasscodeError;

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '-' | '\u{2010}'..='\u{2015}')
}

impl Passcode {
    /// A fresh passcode, as secret as `rng` is.
    pub fn random(rng: &mut impl Rng) -> Self {
        loop {
            let letters = (0..LENGTH).filter_map(|_| ALPHABET.choose(rng));
            let code: String = letters.map(|&byte| char::from(byte)).collect();
            // Even without its dashes it must not pass for a name.
            if Self::resembles(&code) {
                return Self(code);
            }
        }
    }

    /// Whether `text` was meant as a passcode, even if it was mistyped. Such text must never
    /// become a name, or be kept in a history.
    pub fn resembles(text: &str) -> bool {
        let groups: Vec<_> = text.split(is_separator).filter(|group| !group.is_empty()).collect();
        let characters = || groups.iter().flat_map(|group| group.chars());
        groups.iter().all(|group| group.len() >= GROUP - 1)
            && characters().count().abs_diff(LENGTH) <= 2
            && characters().all(|c| c.is_ascii_alphanumeric())
            && characters().filter(char::is_ascii_digit).count() >= 2
    }

    /// What a server stores in its place.
    pub fn hash(&self) -> Bytes32 {
        Bytes32::sha256(&self.0)
    }
}

impl FromStr for Passcode {
    type Err = PasscodeError;

    /// Letter case, spaces and dashes make no difference.
    fn from_str(text: &str) -> Result<Self, PasscodeError> {
        let as_meant = |c: char| match c.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            c => c,
        };
        let code: String = text.chars().filter(|&c| !is_separator(c)).map(as_meant).collect();
        let is_code = code.len() == LENGTH && code.bytes().all(|byte| ALPHABET.contains(&byte));
        if is_code { Ok(Self(code)) } else { Err(PasscodeError) }
    }
}

impl TryFrom<String> for Passcode {
    type Error = PasscodeError;

    fn try_from(text: String) -> Result<Self, PasscodeError> {
        text.parse()
    }
}

impl From<Passcode> for String {
    fn from(passcode: Passcode) -> Self {
        passcode.to_string()
    }
}

impl fmt::Display for Passcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups: Vec<_> = (0..LENGTH).step_by(GROUP).map(|at| &self.0[at..at + GROUP]).collect();
        f.write_str(&groups.join("-"))
    }
}

/// Shows nothing, so that a passcode cannot reach a log through `{:?}`.
impl fmt::Debug for Passcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passcode(..)")
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::SmallRng};

    use super::*;

    const WRITTEN: &str = "K7WQ4-M01ZX-ABCDE-23456";

    #[test]
    fn it_reads_the_same_however_it_is_typed() {
        for typed in [
            WRITTEN,
            " k7wq4 mOlzx abcde 23456\n",
            "K7WQ4MoIZXABCDE23456",
            "K7WQ4–M01ZX–ABCDE–23456",
        ] {
            assert!(Passcode::resembles(typed), "{typed}");
            assert_eq!(typed.parse::<Passcode>().unwrap().to_string(), WRITTEN);
        }
    }

    #[test]
    fn a_mistyped_one_is_known_for_what_it_is() {
        for typed in ["K7WQ4-M01ZX-ABCDE-2345", "K7WQ4M01ZXABCDE234566", "K7WQ4-M01ZX-ABCDU-23456"]
        {
            assert!(Passcode::resembles(typed) && typed.parse::<Passcode>().is_err(), "{typed}");
        }
        for other in
            ["christopheralexander", "player-2024-champion-x", "fire A1 B2 C3 D4 E5 F6 G7 H8"]
        {
            assert!(!Passcode::resembles(other), "{other}");
        }
    }

    #[test]
    fn a_fresh_one_reads_back_and_never_shows_in_debug_output() {
        let mut rng = SmallRng::seed_from_u64(1);
        for passcode in (0..2_000).map(|_| Passcode::random(&mut rng)) {
            let written = passcode.to_string();
            assert!(
                Passcode::resembles(&written) && Passcode::resembles(&written.replace('-', ""))
            );
            assert_eq!(format!("{:?}", written.parse::<Passcode>()), "Ok(Passcode(..))");
            assert_eq!(written.parse(), Ok(passcode));
        }
    }
}
