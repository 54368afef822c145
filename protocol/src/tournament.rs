//! Tournaments.
//!
//! A tournament is no place: its members stay wherever they are, until a game of theirs starts.

use std::fmt;

use portside_rules::{
    battleships::Side,
    text::{ChatLine, PlayerName},
    tournament::{Format, Outcome},
};
use serde::{Deserialize, Serialize};

use crate::{
    Identity,
    battleships::{BestOf, Terms},
    invite_code::InviteCode,
};

/// All but `New`, `Hold` and `Watch` act on the one tournament that you are a member of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "TournamentRequest")
)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Short for `hold`, with no options.
    New {
        format: Format,
        #[serde(default)]
        terms: Terms,
    },
    /// Makes you a member who does not play.
    Watch { code: InviteCode },
    /// Replies `standings`.
    Standings,
    /// Withdraws you. An organiser stays a member until it is over.
    Leave,
    /// Draws the players and begins. For the organiser.
    Start,
    /// Takes a member out, for good. For the organiser.
    Remove { name: PlayerName },
    /// Ends it with no winner, unless it is over. For the organiser.
    Cancel,
    /// Speaks to every member who is connected.
    Say { text: ChatLine },
    /// Makes you the organiser of a new tournament, whose code comes in the `member` event. To play
    /// in it too, `join` with that code.
    Hold {
        format: Format,
        #[serde(default)]
        terms: Terms,
        #[serde(default)]
        options: Options,
    },
    /// Gives a player their current or latest pairing. For the organiser.
    Award { name: PlayerName },
    /// Leaves you out of a Swiss's next rounds, or brings you back.
    Rest { resting: bool },
    /// As `Standings`, with the details. Replies `details`.
    Details,
    /// Replies `results`, with the pairings from this index on.
    Results { from: u32 },
    /// Makes a Swiss's present round its last. For the organiser.
    Finish,
}

/// What a member hears. Its [`fmt::Display`] form is a sentence for a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TournamentEvent"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// You are a member. It also follows the snapshot of every welcome.
    Member(Box<View>),
    /// You are no longer a member. `removed` is true if the organiser took you out.
    Left { removed: bool },
    /// Somebody else has entered.
    Entered { who: Identity },
    /// A player has left, been removed, or missed two games.
    Withdrew { name: PlayerName },
    /// The draw is made.
    Started { players: u8 },
    /// Your next game is about to start.
    Paired { round: u8, opponent: PlayerName },
    /// Your next game cannot start without this player, who forfeits it after this long.
    Delayed { name: PlayerName, seconds: u32 },
    /// A game has begun or been decided, or a player has a bye.
    Game(Game),
    /// A member speaks.
    Said { name: PlayerName, text: ChatLine },
    /// The tournament is over. A member who was away hears this after their next welcome. The
    /// champion is the first in `players`, unless they have withdrawn from a knockout or a round
    /// robin, nobody came to the final, or nobody won a game.
    Over(Box<View>),
    /// Nobody is a member any longer.
    Cancelled,
    /// Follows `member`, if the tournament has any.
    Options(Options),
    /// A round of a Swiss has been paired.
    Round { round: u8, rounds: u8 },
    /// In a Swiss, a player has no opponent, and gets a point.
    Bye { round: u8, name: PlayerName },
    /// A player sits out, or is back.
    Resting { name: PlayerName, resting: bool },
    /// A game of a best-of-N has been won. If that decides the pairing, `game` follows.
    Score { round: u8, players: [PlayerName; 2], wins: [u8; 2] },
    /// The organiser has decided a pairing. `game` follows, even if the pairing had another result
    /// before.
    Awarded { round: u8, name: PlayerName },
    /// A Swiss has been cut short, and ends with this round.
    Last { round: u8 },
}

/// A tournament as it stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TournamentView"))]
pub struct View {
    pub code: InviteCode,
    pub format: Format,
    pub terms: Terms,
    pub organiser: PlayerName,
    pub stage: Stage,
    /// The best first or, before the start, as they entered.
    pub players: Vec<Standing>,
    /// A knockout's whole bracket, a round at a time. Of any other, the games being played.
    pub games: Vec<Game>,
}

/// How far a tournament has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TournamentStage"))]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Open,
    Running,
    Over,
}

/// One row of the table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Standing {
    pub who: Identity,
    /// The rows, from 0, of those whom they have beaten.
    pub beaten: Vec<u8>,
    pub losses: u8,
    pub withdrawn: bool,
}

/// One pairing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Pairing"))]
pub struct Game {
    /// From 1.
    pub round: u8,
    /// One who is missing from the first round is a bye. Later, they are not known
    /// yet or, if there is an outcome, nobody came through.
    pub players: [Option<PlayerName>; 2],
    pub playing: bool,
    pub outcome: Option<Outcome>,
}

/// The most characters in a title.
pub const MAX_TITLE_CHARS: usize = 60;

/// What an organiser may choose, beside the format and the terms. A title has up to 60 characters.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "TournamentOptions")
)]
#[serde(default)]
pub struct Options {
    pub title: Option<ChatLine>,
    /// Whether it is listed, with its code.
    pub public: bool,
    /// For each pairing.
    pub games: BestOf,
    /// For a Swiss. Left out, it follows from the number of players at the start.
    pub rounds: Option<u8>,
}

/// What a [`View`] leaves out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "TournamentDetails")
)]
pub struct Details {
    /// Once a Swiss has started, its `rounds` are known.
    pub options: Options,
    /// The last round of a Swiss that has been paired.
    pub round: u8,
    /// Whether a newcomer could enter.
    pub open: bool,
    /// One for each of the players, in their order.
    pub rows: Vec<Row>,
    /// The latest 50 pairings that the organiser has decided.
    pub awarded: Vec<Game>,
}

/// The rest of a [`Standing`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TournamentRow"))]
pub struct Row {
    pub points: u8,
    /// The sum of their opponents' points, which breaks a tie in a Swiss.
    pub opponents_points: u16,
    pub resting: bool,
}

/// A public tournament, in a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "OpenTournament"))]
pub struct Open {
    pub code: InviteCode,
    pub title: Option<ChatLine>,
    pub format: Format,
    pub terms: Terms,
    pub organiser: PlayerName,
    pub players: u8,
    /// Whether a newcomer could enter.
    pub open: bool,
}

/// As in `"Friday night", 5 rounds, best of 3, public`.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.title.as_ref().map(|title| format!("\"{title}\"")),
            self.rounds
                .map(|rounds| format!("{rounds} round{}", if rounds == 1 { "" } else { "s" })),
            (self.games.get() > 1).then(|| self.games.to_string()),
            self.public.then(|| "public".into()),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl View {
    /// Nobody, unless it is over and was won: a knockout's final may have had nobody at it, and a
    /// round robin no winner of any game.
    pub fn champion(&self) -> Option<&Standing> {
        let first = self.players.first().filter(|first| {
            self.stage == Stage::Over && (!first.withdrawn || self.format == Format::Swiss)
        })?;
        let has_won = match self.format {
            Format::Knockout => self.games.last()?.outcome?.winner().is_some(),
            Format::RoundRobin | Format::Swiss => !first.beaten.is_empty(),
        };
        has_won.then_some(first)
    }

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, format, terms, organiser, .. } = self;
        match (self.stage, &self.players[..]) {
            (Stage::Over, _) if self.champion().is_none() => {
                f.write_str("Tournament over, with no champion.")
            }
            (Stage::Over, [winner, second, ..]) => {
                let (name, wins, losses) = (&winner.who.name, winner.beaten.len(), winner.losses);
                let is_tied = *format == Format::RoundRobin
                    && !second.withdrawn
                    && second.beaten.len() == wins;
                let how = if is_tied { " on a tie-break" } else { "" };
                write!(f, "Tournament over: {name} wins{how} ({wins} won, {losses} lost).")
            }
            _ => write!(f, "You are in {organiser}'s {format} tournament {code} ({terms})."),
        }
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |side: Side| self.players[side].as_ref().map_or("?", PlayerName::as_str);
        let (a, b) = (name(Side::A), name(Side::B));
        write!(f, "Round {}: ", self.round)?;
        match self.outcome {
            Some(Outcome::Won(side)) => write!(f, "{} beat {}.", name(side), name(side.other())),
            Some(Outcome::Walkover(side)) if self.players.contains(&None) => {
                write!(f, "{} has no opponent, and goes through.", name(side))
            }
            Some(Outcome::NoShow) if self.players == [None, None] => {
                write!(f, "nobody is left to play.")
            }
            Some(Outcome::Walkover(side)) => {
                write!(f, "{} has a walkover against {}.", name(side), name(side.other()))
            }
            Some(Outcome::NoShow) => write!(f, "neither {a} nor {b} came."),
            None if self.playing => write!(f, "{a} is playing {b}."),
            None if self.players == [None, None] => write!(f, "the players are not known yet."),
            None if self.players.contains(&None) => {
                let only = name(if self.players[Side::A].is_some() { Side::A } else { Side::B });
                let fate = if self.round == 1 { "has a bye" } else { "awaits an opponent" };
                write!(f, "{only} {fate}.")
            }
            None => write!(f, "{a} is to play {b}."),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member(view) | Self::Over(view) => view.describe(f),
            Self::Left { removed: false } => f.write_str("You have left the tournament."),
            Self::Left { removed: true } => {
                f.write_str("The organiser has removed you from the tournament.")
            }
            Self::Entered { who } => write!(f, "{who} has entered the tournament."),
            Self::Withdrew { name } => write!(f, "{name} is withdrawn from the tournament."),
            Self::Started { players } => {
                write!(f, "The tournament has started, with {players} players.")
            }
            Self::Paired { round, opponent } => {
                write!(f, "Round {round}: you play {opponent} next.")
            }
            Self::Delayed { name, seconds } => write!(
                f,
                "Your tournament game is waiting for {name}, who is away or in another game, and forfeits it in {seconds} s."
            ),
            Self::Game(game) => game.fmt(f),
            Self::Said { name, text } => write!(f, "{name} tells the tournament: {text}"),
            Self::Cancelled => f.write_str("The tournament is cancelled."),
            Self::Options(options) => write!(f, "It is: {options}."),
            Self::Round { round, rounds } => write!(f, "Round {round} of {rounds} is paired."),
            Self::Last { round } => write!(f, "The tournament ends with round {round}."),
            Self::Bye { round, name } => {
                write!(f, "Round {round}: {name} has a bye, and gets a point.")
            }
            Self::Resting { name, resting: true } => write!(f, "{name} sits out the next rounds."),
            Self::Resting { name, resting: false } => {
                write!(f, "{name} is back for the next round.")
            }
            Self::Score { round, players: [a, b], wins: [x, y] } => {
                write!(f, "Round {round}: {a} {x}, {b} {y}.")
            }
            Self::Awarded { round, name } => {
                write!(f, "Round {round}: the organiser awards the pairing to {name}.")
            }
        }
    }
}
