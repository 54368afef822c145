//! Text from users, checked once so that it is safe to show anywhere.
//!
//! Stored records hold these types, so what they accept may grow but never shrink.

mod fold;
mod joiners;
mod name;
mod nearest;
mod search;

use std::{borrow::Cow, fmt, str::FromStr, sync::Arc};

pub use fold::{fold, tidy};
#[doc(hidden)]
pub use name::{Name, NameForms, NameKeys, PlayerName};
pub use nearest::{did_you_mean, nearest};
pub(crate) use nearest::{nearest_folded, suggest};
use serde::{Deserialize, Serialize};

pub use self::{fold::ignore_key, search::Search};

/// One trimmed line, of as many characters as its name says or fewer. None can steer a terminal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Text{MAX}"))]
#[serde(try_from = "String")]
pub struct Text<const MAX: usize>(Arc<str>);

/// What a player says to a room.
pub type ChatLine = Text<500>;

/// Why some text was refused. Reads as the end of a sentence: "the name …".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("is empty")]
    Empty,
    #[error("has {length} characters; the limit is {max}")]
    TooLong { length: usize, max: usize },
    #[error("holds the control character U+{:04X}", u32::from(*.0))]
    Control(char),
    #[error("holds {0:?}; names cannot hold any of <>:,")]
    Punctuation(char),
    #[error("holds {0:?}; use one word of letters, digits, - and _")]
    NotOneWord(char),
}

/// Whether `c` could move the cursor, start an escape or reorder a line.
fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with every control and direction character replaced by `�`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_control) {
        text.replace(is_control, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// The start of `text`, safe and short enough to quote in an error.
pub fn excerpt(text: &str) -> String {
    const SHOWN: usize = 32;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}…\"", printable(&text[..end])),
        None => format!("\"{}\"", printable(text)),
    }
}

impl<const MAX: usize> FromStr for Text<MAX> {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        // Editors put these into right-to-left text unseen, and it reads well enough without them.
        let is_direction_mark = |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
        if !text.is_ascii() && text.contains(is_direction_mark) {
            return text.replace(is_direction_mark, "").parse();
        }
        let text = text.trim();
        if let Some(c) = text.chars().find(|&c| is_control(c)) {
            return Err(TextError::Control(c));
        }
        match text.chars().count() {
            0 => Err(TextError::Empty),
            length if length > MAX => Err(TextError::TooLong { length, max: MAX }),
            _ => Ok(Self(text.into())),
        }
    }
}

/// What every checked text type offers beside `FromStr`.
macro_rules! text_traits {
    ($type:ty $(, const $max:ident)?) => {
        impl$(<const $max: usize>)? $type {
            /// The text itself.
            pub fn as_str(&self) -> &str {
                self.0.as_ref()
            }
        }

        impl$(<const $max: usize>)? AsRef<str> for $type {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl$(<const $max: usize>)? fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl$(<const $max: usize>)? TryFrom<String> for $type {
            type Error = TextError;

            fn try_from(text: String) -> Result<Self, TextError> {
                text.parse()
            }
        }
    };
}
use text_traits;

text_traits!(Text<MAX>, const MAX);

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: [&str; 5] = ["a\x1b[2J", "a\u{9b}2J", "a\u{202e}b", "a\r<bob> hi", "a\u{2028}b"];

    #[test]
    fn hostile_text_is_refused_however_it_is_made() {
        for text in HOSTILE {
            assert!(matches!(text.parse::<ChatLine>(), Err(TextError::Control(_))), "{text:?}");
            let json = serde_json::json!(text);
            assert!(serde_json::from_value::<ChatLine>(json.clone()).is_err());
            assert!(serde_json::from_value::<Name>(json.clone()).is_err());
            assert!(serde_json::from_value::<PlayerName>(json).is_err());
            assert!(printable(text).parse::<ChatLine>().is_ok());
        }
    }

    #[test]
    fn a_direction_mark_is_dropped() {
        assert_eq!("\u{200f}שלום! \u{200e}".parse::<ChatLine>().unwrap().as_str(), "שלום!");
        assert_eq!("דנה\u{200f}".parse::<PlayerName>().unwrap().as_str(), "דנה");
    }

    #[test]
    fn length_counts_characters_not_bytes() {
        assert!("é".repeat(500).parse::<ChatLine>().is_ok());
        assert_eq!(
            "é".repeat(501).parse::<ChatLine>(),
            Err(TextError::TooLong { length: 501, max: 500 })
        );
    }
}
