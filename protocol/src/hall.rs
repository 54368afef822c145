//! Finding a room, and the records.

use portside_rules::{
    battleships::{Level, Record, Ruleset, Side},
    combat::Kind,
    text::{ChatLine, Name, PlayerName, fold},
};
use serde::{Deserialize, Serialize};

use crate::{
    Identity,
    battleships::{BestOf, GameId, Score, Terms},
    results, tournament,
};
pub use crate::{
    invite_code::{InviteCode, InviteCodeError},
    listing::Listing,
    overview::{
        GameState, Gathering, Kept, MAX_IGNORED, MAX_PARKED, Overview, OwnGame, Profile, Rating,
        Seek, Visibility,
    },
    records::{PastGame, Stats},
};

/// The games in a full page of history, after which there may be more.
pub const HISTORY_PAGE: u16 = 20;
const PUBLIC_ROOM: &str = "public";

/// The name that stands for the arena, or the village, that has none.
pub fn public_room() -> Name {
    PUBLIC_ROOM.parse().expect("it is one word")
}

/// Whether `name` is [`public_room`], in any letter case.
pub fn is_public_room(name: &Name) -> bool {
    fold(name.as_str()) == PUBLIC_ROOM
}

/// A request to go somewhere, or to see who is about. Any of them works from any room,
/// except that a seat in a running game must be given up or parked first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "HallRequest"))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Short for `seek`.
    Play {
        #[serde(default)]
        terms: Terms,
    },
    /// Short for a private `offer` with no name.
    Invite {
        #[serde(default)]
        terms: Terms,
    },
    /// Takes up an invite, or enters a tournament or a private bout. An invite's code works once.
    Join { code: InviteCode },
    /// Short for a private `offer` to this player.
    Challenge {
        name: PlayerName,
        #[serde(default)]
        terms: Terms,
    },
    /// Agrees to a challenge or a spectator. The name is needed only if several are asking.
    Accept { name: Option<PlayerName> },
    /// Turns down a challenge or a spectator. The name is needed only if several are asking.
    Decline { name: Option<PlayerName> },
    /// Plays a built-in bot.
    Bot {
        #[serde(default)]
        level: Level,
        #[serde(default)]
        terms: Terms,
    },
    /// Watches a connected player's match or bout. If it is private, all of its players must
    /// `accept` you first. A tournament's members need not ask to watch its games.
    Watch { name: PlayerName },
    /// Enters the arena of that name, which is made on first use. With no name, or the name
    /// `public` in any letter case, it enters the public arena.
    Arena { name: Option<Name> },
    /// Retired, and refused. Use `melee`.
    #[doc(hidden)]
    #[serde(rename = "bout")]
    TurnBasedBout { kind: Kind, seats: Option<u8>, bots: Option<u8> },
    /// Short for `named_village` with the name `public`.
    Village,
    /// Goes back to the hall or, in the hall, stops waiting. It aborts a game against a built-in
    /// bot, one from `seek` or a rated offer before both sides have fired, and one with no clock
    /// whose opponent has been away for `away_seconds`. In any other running game, `resign` first.
    /// The same goes for a bout, unless only built-in bots still fight you.
    Leave,
    /// Replies `who`.
    Who,
    /// Replies `games`.
    Games,
    /// Replies `arenas`.
    Arenas,
    /// Pairs you with a player who wants the same terms. With `people` you are never paired with a
    /// bot, and with `stay` you wait in your present room.
    Seek {
        #[serde(default)]
        terms: Terms,
        #[serde(default)]
        people: bool,
        #[serde(default)]
        stay: bool,
    },
    /// Short for `series`, with one game.
    Offer {
        name: Option<PlayerName>,
        #[serde(default)]
        terms: Terms,
        visibility: Visibility,
    },
    /// Stops waiting, wherever you are.
    Cancel,
    /// Replies `overview`.
    Overview,
    /// Parks the running game that you are in, which must have no clock, and goes to the hall.
    Park,
    /// Goes back to the first parked game in the order of `own_games`. With `name`, only games
    /// against that player count.
    Resume { name: Option<PlayerName> },
    /// Replies `own_games`.
    OwnGames,
    /// Speaks to one player, wherever they are. Replies `told`.
    Tell { name: PlayerName, text: ChatLine },
    /// Deletes the messages that were kept for you, up to and including the one with this `Kept`
    /// id.
    Read { id: u64 },
    /// Stops this player's messages and challenges from reaching you. The two of you are not
    /// paired, and they cannot join your invite, private bout or tournament. Their chat in a room
    /// still comes, and it is for the client to hide it.
    Ignore { name: PlayerName },
    /// Undoes `ignore`.
    Unignore { name: PlayerName },
    /// A tournament is not a place, so these work anywhere.
    Tournament(tournament::Request),
    /// Waits for a bout with others who ask for the same `seats` and `bots`. `seats` is 2 to 8, and
    /// defaults to one more than `bots`, or to 2 if that is more. `bots` is how many of the seats
    /// go to built-in bots. If you leave it out, bots take the seats that are still empty after 15
    /// seconds. A private one gets a code, and waits for people however long they take.
    #[serde(rename = "melee")]
    Bout {
        kind: Kind,
        seats: Option<u8>,
        bots: Option<u8>,
        #[serde(default)]
        private: bool,
    },
    /// Joins a private bout as a fighter of this `kind`. `join` does so too, with a kind drawn at
    /// random.
    #[serde(rename = "join_melee")]
    JoinBout { code: InviteCode, kind: Kind },
    /// Enters the village of that name, which is made on first use. The name `public`, in any
    /// letter case, means the public village.
    NamedVillage { name: Name },
    /// Replies `villages`.
    Villages,
    /// Tells the operator about a player. The server attaches the last 20 lines of players' words
    /// that it sent to this connection.
    Report { name: PlayerName, reason: ChatLine },
    /// Deletes a named village that you made, with all that is in it.
    DeleteVillage { name: Name },
    /// Deletes a named arena that you made.
    DeleteArena { name: Name },
    /// As `resume`, for one game in particular.
    ResumeGame { game: GameId },
    /// Watches a match that is public, or is in your tournament, even if its players have parked
    /// it.
    WatchGame { game: GameId },
    /// Makes a challenge or, with no name, an invite. A challenge is for a connected player. An
    /// invite's code comes in the hall's `snapshot`.
    Series {
        name: Option<PlayerName>,
        #[serde(default)]
        terms: Terms,
        visibility: Visibility,
        games: BestOf,
    },
    /// Lists the public tournaments. Replies `tournaments`.
    Tournaments,
    /// Makes a private village, or enters one that is open to you. It is refused if the village
    /// exists and is not private.
    PrivateVillage { name: Name },
    /// As `private_village`, for an arena.
    PrivateArena { name: Name },
    /// Closes or opens the village or arena that you are in. For its maker.
    SetPrivate { private: bool },
}

/// A question about finished games. It can be asked anywhere.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// Replies `stats`, by default your own.
    Stats { name: Option<PlayerName> },
    /// Replies `top`.
    Top,
    /// Short for `history_of` with your own name. For the next page, pass the `serial` of this
    /// page's last game as `before`.
    History { before: Option<u64> },
    /// Games won between you and another player. Replies `score`.
    Score { name: PlayerName },
    /// Replies `record`, for a finished game of your own, by default the latest.
    Record { game: Option<GameId> },
    /// Replies `history` as that player sees it, without the private games that you had no part in.
    HistoryOf { name: PlayerName, before: Option<u64> },
    /// Replies `record`, for a game that `history_of` lists.
    RecordOf { name: PlayerName, game: GameId },
    /// Replies `profile`, by default your own.
    Profile { name: Option<PlayerName> },
    /// Replies `top`, with up to 100 bots that have played a rated game. Those whose ratings are
    /// provisional come last.
    TopBots,
}

/// The answers to the hall's requests and to queries.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "HallReply"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// Up to 100 connected players, those in your room first.
    Who(Listing<Presence>),
    /// Up to 100 running matches that anyone may watch.
    Games(Listing<OpenGame>),
    /// Up to 500 arenas, with the public one first. Those made by players whom you ignore are left
    /// out.
    Arenas(Listing<OpenArena>),
    /// One player's record.
    Stats(Stats),
    /// The 20 highest-rated people whose ratings are not provisional.
    Top(Vec<Stats>),
    /// Up to 20 finished games, newest first.
    History(Vec<PastGame>),
    /// Games won between you and another, ever.
    Score(Score),
    /// A whole game. After `record_of`, `you` is the named player's side.
    Record { you: Side, record: Box<Record> },
    /// Up to 12 of the others who are connected, those of the 20 oldest seeks that you could take
    /// up, and the public bouts that are waiting for fighters.
    Overview(Box<Overview>),
    /// Every match in which you hold a seat, sorted in the order of `GameState` and then oldest
    /// first.
    OwnGames(Vec<OwnGame>),
    /// If `kept` is true, the player is not connected. Either way the message is kept until they
    /// have read it.
    Told { name: PlayerName, kept: bool },
    /// `against_bots` is how many of the wins and of the losses were against bots. `ratings` is the
    /// rating before the last ten rated games, and after each. `recent` is the last ten games that
    /// you may see, that were on a preset, and in which the player took at least five turns, each
    /// with the player's side. `ratings` and `recent` have the oldest first, and draw on the latest
    /// 100 games.
    Profile(Box<Profile>),
    /// Your tournament.
    Standings(Box<tournament::View>),
    /// Up to 500 villages, with the public one first. Those made by players whom you ignore are
    /// left out.
    Villages(Vec<OpenVillage>),
    /// Up to 50 public tournaments that are not over.
    Tournaments(Listing<tournament::Open>),
    /// Your tournament, with its points and options.
    Details { view: Box<tournament::View>, details: Box<tournament::Details> },
    /// Your tournament as the web API gives it, but with at most 200 of its `total` pairings.
    Results { tournament: Box<results::Tournament>, total: u32 },
}

/// What happens outside rooms. These reach you wherever you are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "HallEvent"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// You are in the hall. It is sent again whenever `waiting` changes while you are there.
    Snapshot { waiting: Option<Waiting> },
    /// Your challenge, or your request to watch, was turned down.
    Declined { name: PlayerName },
    /// Someone challenges you. Answer with `accept` or `decline`. In `terms.first`, `me` means the
    /// challenger.
    Challenged { by: Identity, terms: Terms },
    /// Someone asks to watch your private match or bout. Answer with `accept` or `decline`.
    Knocked { by: Identity },
    /// This player's challenge, or request to watch, no longer stands.
    Withdrawn { name: PlayerName },
    /// Retired.
    #[doc(hidden)]
    #[serde(rename = "notice")]
    NoticeAsText(crate::Retired),
    /// Says what you are now waiting for, without moving you. It comes whenever a wait ends, and in
    /// place of the hall's `snapshot` while you are in a room.
    Awaiting { waiting: Option<Waiting> },
    /// This wait has ended because you asked for something else, or because a game with a clock has
    /// started for you.
    GaveUp { waiting: Waiting },
    /// Works like `challenged`, for a match that is not private.
    Offered { by: Identity, terms: Terms, visibility: Visibility },
    /// Tells those in the hall that somebody has made a seek. A busy server skips some of these.
    Seeking(Seek),
    /// Tells those in the hall that a public bout is waiting for fighters. These too may be
    /// skipped.
    Gathering(Gathering),
    /// A seek that was announced with `seeking` is over.
    Sought { name: PlayerName },
    /// A player has parked the game that you are in. It is sent again after each snapshot, until
    /// `back` says that they have returned.
    Parked { name: PlayerName },
    /// In a game that you have parked, it has become your turn, or the game is over.
    Called(OwnGame),
    /// Someone sent you a `tell` or, if `in_game` is true, spoke in a game of yours while you were
    /// not in it. Each is kept, and comes again after every welcome until you send `read`, so use
    /// its id to show it once.
    Told { from: PlayerName, text: ChatLine, in_game: bool, kept: Option<Kept> },
    /// The names that you ignore, in lower case. One that is over 128 bytes then is cut short, and
    /// ends in `#` and a hash. If there are any, this follows the welcome's snapshot, once for each
    /// hundred names.
    Ignoring { names: Vec<String> },
    /// News of your tournament.
    Tournament(tournament::Event),
    /// The challenge that follows is to a best-of-N.
    Series { by: PlayerName, games: BestOf },
}

/// What a player in the hall is waiting for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Waiting {
    /// After a seek.
    Opponent { terms: Terms },
    /// After an invite. `terms.first` is always `random` here, whatever you asked for.
    Guest { code: InviteCode, terms: Terms },
    /// After `challenge`.
    Answer { name: PlayerName },
    /// After `watch`.
    Permission { name: PlayerName },
    /// After `melee`. `missing` is how many more players it needs.
    Fighters { missing: u8, bots_in_seconds: Option<u32> },
    /// For a private bout.
    Friends { code: InviteCode, missing: u8 },
}

/// A connected player.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Presence {
    pub who: Identity,
    pub place: Place,
    /// Whether they are where you are.
    pub here: bool,
}

/// The kind of place that someone is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Hall,
    Playing,
    Watching,
    Arena,
    Bout,
    Village,
}

/// A match that anyone may watch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenGame {
    pub players: [Identity; 2],
    pub rules: Ruleset,
    pub turns: u32,
}

/// An arena. The public one has no name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenArena {
    pub name: Option<Name>,
    pub characters: u32,
    pub present: u32,
}

/// A village. The public one has no name and no maker.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenVillage {
    pub name: Option<Name>,
    pub maker: Option<PlayerName>,
    pub npcs: u32,
    pub present: u32,
}
