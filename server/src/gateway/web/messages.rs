//! What the page and the server say to each other. The page comes from the same binary, so
//! none of this is a promise to other programs.

use portside_console::{Scene, figure::Block};
use portside_protocol::Code;
use portside_rules::{Bytes32, text::PlayerName};
use serde::{Deserialize, Serialize};

/// Room for a line of the longest kind, even with every character escaped.
pub(crate) const MAX_MESSAGE_BYTES: usize = 8 * 1024;

/// One to a WebSocket message.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FromPage {
    Hello(Hello),
    Line(String),
    /// What has been typed so far.
    Complete(String),
    Ping,
}

#[derive(Deserialize)]
pub(crate) struct Hello {
    pub(crate) who: Who,
    pub(crate) secret: Bytes32,
    /// One for each tab, so that a reload replaces its own connection and no other.
    pub(crate) instance: u32,
    pub(crate) take_over: bool,
    /// How far the browser's clock is ahead of UTC.
    pub(crate) utc_offset_seconds: Option<i32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Who {
    /// The name that this browser was last welcomed under.
    Known(PlayerName),
    /// A name or a passcode.
    Typed(String),
}

/// One to a line. A WebSocket message holds as many as were waiting.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ToPage<'a> {
    Welcome {
        name: &'a PlayerName,
        silence_seconds: u32,
    },
    /// Sent only when it has changed.
    Scene {
        scene: &'a Scene,
    },
    Output {
        blocks: &'a [Block],
        ring: bool,
        millis_left: Option<u64>,
        draft: Option<&'a str>,
    },
    /// Each of `choices` may follow `head`, in place of `line`.
    Completions {
        line: &'a str,
        head: &'a str,
        choices: &'a [String],
    },
    Pong,
    /// With no code, the player has quit.
    Goodbye {
        code: Option<Code>,
        message: &'a str,
    },
}

impl FromPage {
    /// The parser's own words are kept back, since they could quote a secret.
    pub(crate) fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}

impl ToPage<'_> {
    pub(crate) fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("messages are plain data");
        line.push(b'\n');
        line
    }
}
