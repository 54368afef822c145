//! What each request is subject to. A new request does not compile until it has a row here.

use crate::{
    Request, access, analysis, battleships, bout, combat,
    hall::{self, Query, is_public_room},
    moderation, tournament,
    village::{self, MENU_PAGE},
};

/// Where a request is allowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Match,
    Arena,
    Bout,
    Village,
}

/// The limit that a request falls under, beside the connection's rate and its processor time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// No other.
    Basic,
    /// No other, and everything else makes way for it.
    Shot,
    /// It puts a line on somebody's screen.
    Chat,
    /// As `Chat`, and as `Broadcast`.
    RoomChat,
    /// The whole room hears of it, so it waits until the room can listen.
    Broadcast,
    /// It counts against its address's new games.
    NewGame,
    /// Its answer may fill a message, or take long to find.
    LongAnswer,
}

/// All that a server, or a client that sends it again, must know of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Policy {
    pub scope: Scope,
    pub limit: Limit,
    /// It puts the player's own words before others, or prepares to.
    pub is_barred_by_mute: bool,
    /// It is answered while the server cannot store changes.
    pub works_in_pause: bool,
    /// It is sent again if its answer is lost, since twice is the same as once.
    pub is_repeatable: bool,
    /// It could leave something behind under the player's name, which is then kept for good.
    pub keeps_name: bool,
}

impl Request {
    /// This request's row of the table.
    #[rustfmt::skip]
    pub fn policy(&self) -> Policy {
        use Limit::{Basic, Broadcast, Chat, LongAnswer, NewGame, RoomChat, Shot};
        use Scope::{Anywhere, Arena, Bout, Match, Village};
        use access::Request as A;
        use analysis::Request as Q;
        use battleships::Request as M;
        use bout::Request as B;
        use combat::Request as C;
        use hall::Request as H;
        use moderation::Request as O;
        use tournament::Request as T;
        use village::Request as V;
        const Y: bool = true;
        const N: bool = false;

        //                                                    scope     limit       mute pause repeat keeps name
        let (scope, limit, is_barred_by_mute, works_in_pause, is_repeatable, keeps_name) = match self {
            Self::Ping                                    => (Anywhere, Basic,      N,   Y,    Y,     N),
            Self::Sync                                    => (Anywhere, Basic,      N,   N,    Y,     N),
            Self::Say(_)                                  => (Anywhere, RoomChat,   Y,   N,    N,     N),
            Self::Access(A::Gateways | A::Passcode | A::Reset)
                                                          => (Anywhere, Basic,      N,   N,    N,     N),
            Self::Records(
                Query::Stats { .. } | Query::Profile { .. } | Query::Top | Query::TopBots
                | Query::Score { .. } | Query::History { .. } | Query::HistoryOf { .. }
                | Query::Record { .. } | Query::RecordOf { .. }
            )                                             => (Anywhere, Basic,      N,   Y,    Y,     N),
            Self::Analysis(Q::Charts)                     => (Match,    Basic,      N,   N,    Y,     N),
            Self::Analysis(Q::Hint)                       => (Match,    LongAnswer, N,   N,    Y,     N),
            Self::Analysis(Q::HeatMap { .. } | Q::Review { .. })
                                                          => (Anywhere, LongAnswer, N,   Y,    Y,     N),
            Self::Moderation(O::Reports)                  => (Anywhere, LongAnswer, N,   N,    Y,     N),
            Self::Moderation(
                O::Resolve { .. } | O::Kick { .. } | O::Mute { .. } | O::Unmute { .. }
                | O::Ban { .. } | O::Unban { .. }
            )
                                                          => (Anywhere, Chat,       N,   N,    N,     N),
            Self::Hall(request) => match request {
                H::Play { .. } | H::Seek { .. } | H::Join { .. } | H::Accept { .. } | H::Bot { .. }
                | H::Bout { .. } | H::JoinBout { .. }     => (Anywhere, NewGame,    N,   N,    N,     Y),
                H::Invite { .. } | H::Offer { name: None, .. } | H::Series { name: None, .. }
                                                          => (Anywhere, Basic,      N,   N,    N,     Y),
                H::Challenge { .. } | H::Offer { name: Some(_), .. } | H::Series { name: Some(_), .. }
                                                          => (Anywhere, Chat,       N,   N,    N,     Y),
                H::Watch { .. } | H::WatchGame { .. }     => (Anywhere, Chat,       N,   N,    N,     N),
                H::Tell { .. }                            => (Anywhere, Chat,       Y,   N,    N,     N),
                H::Arena { name: None } | H::Village      => (Anywhere, Basic,      N,   N,    N,     N),
                H::Arena { name: Some(name) } | H::NamedVillage { name }
                                                          => (Anywhere, Basic,      N,   N,    N,     !is_public_room(name)),
                H::Who | H::Overview | H::Games | H::OwnGames | H::Arenas | H::Villages
                | H::Decline { .. } | H::Cancel | H::Leave | H::Park | H::Resume { .. }
                | H::Read { .. } | H::Ignore { .. } | H::Unignore { .. } | H::Report { .. }
                | H::DeleteVillage { .. }
                | H::DeleteArena { .. } | H::ResumeGame { .. }
                | H::TurnBasedBout { .. }                 => (Anywhere, Basic,      N,   N,    N,     N),
                H::PrivateArena { .. } | H::PrivateVillage { .. }
                                                          => (Anywhere, Basic,      N,   N,    N,     Y),
                H::SetPrivate { .. }                      => (Anywhere, Chat,       N,   N,    N,     N),
                H::Tournaments                            => (Anywhere, LongAnswer, N,   N,    Y,     N),
                H::Tournament(request) => match request {
                    T::New { .. }                         => (Anywhere, Basic,      N,   N,    N,     Y),
                    T::Hold { options, .. }               => (Anywhere, Basic,      options.title.is_some(), N, N, Y),
                    T::Details | T::Results { .. }        => (Anywhere, LongAnswer, N,   N,    Y,     N),
                    T::Award { .. } | T::Rest { .. } | T::Finish      => (Anywhere, Chat,       N,   N,    N,     N),
                    T::Say { .. }                         => (Anywhere, RoomChat,   Y,   N,    N,     N),
                    T::Leave                              => (Anywhere, Chat,       N,   N,    N,     N),
                    T::Watch { .. } | T::Standings | T::Start | T::Remove { .. } | T::Cancel
                                                          => (Anywhere, Basic,      N,   N,    N,     N),
                },
            },
            Self::Battleships(request) => match request {
                // It names its turn, so it cannot be fired twice.
                M::Fire { .. }                            => (Match,    Shot,       N,   N,    Y,     N),
                M::Reset | M::Rematch                     => (Match,    NewGame,    N,   N,    N,     N),
                M::Place { .. } | M::Random | M::Clear | M::Ready | M::Resign | M::Claim
                                                          => (Match,    Basic,      N,   N,    N,     N),
            },
            Self::Bout(request) => match request {
                B::Rematch { .. }                         => (Bout,     NewGame,    N,   N,    N,     N),
                B::Choose { .. } | B::Resign              => (Bout,     Basic,      N,   N,    N,     N),
            },
            Self::Combat(request) => match request {
                C::Spawn { .. }                           => (Arena,    Broadcast,  Y,   N,    N,     Y),
                C::Act { .. } | C::Reset                  => (Arena,    Broadcast,  N,   N,    N,     N),
                C::Status | C::Script { .. }              => (Arena,    LongAnswer, N,   N,    N,     N),
                C::Share { .. }                           => (Arena,    Chat,       N,   N,    N,     N),
                C::Colleagues                             => (Arena,    Basic,      N,   N,    Y,     N),
                C::ResignTurnBasedBout                    => (Anywhere, Basic,      N,   N,    N,     N),
            },
            Self::Village(request) => match request {
                V::Create { .. } | V::Import { .. } | V::Update { .. }
                | V::Merge { .. }
                                                          => (Village,  Broadcast,  Y,   N,    N,     Y),
                V::Edit { .. } | V::Amend { .. }
                | V::Revise { .. } | V::Restore
                                                          => (Village,  Broadcast,  Y,   N,    N,     N),
                V::Talk { .. } | V::Walk { .. } | V::Remove { .. }
                                                          => (Village,  Broadcast,  N,   N,    N,     N),
                V::Revert { .. }                          => (Village,  Broadcast,  Y,   N,    N,     Y),
                V::Changes { .. }                         => (Village,  LongAnswer, N,   N,    Y,     N),
                V::Share { .. }                           => (Village,  Chat,       N,   N,    N,     N),
                V::Check { .. }                           => (Village,  Basic,      Y,   N,    N,     N),
                V::List { count: ..=MENU_PAGE, .. }       => (Village,  Basic,      N,   N,    N,     N),
                V::List { .. } | V::Export { .. }
                | V::Copy { .. }
                | V::Search { .. }         => (Village,  LongAnswer, N,   N,    N,     N),
                V::Find { .. } | V::Match { .. } | V::Info { .. } | V::Map
                | V::Around { .. } | V::Colleagues
                                                          => (Village,  Basic,      N,   N,    N,     N),
            },
        };
        Policy { scope, limit, is_barred_by_mute, works_in_pause, is_repeatable, keeps_name }
    }
}
