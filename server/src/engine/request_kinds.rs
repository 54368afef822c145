//! Which of the limits and sanctions a request falls under.

use portside_protocol::{Request, combat, hall, tournament, village};

/// Whether a request could leave anything behind under the player's name.
pub(super) fn makes_or_plays(request: &Request) -> bool {
    use hall::Request::{
        Accept, Arena, Bot, Bout, Challenge, Invite, Join, JoinMelee, Melee, NamedVillage, Offer,
        Play, Seek, Tournament,
    };
    matches!(
        request,
        Request::Hall(
            Play { .. }
                | Seek { .. }
                | Offer { .. }
                | Invite { .. }
                | Join { .. }
                | Challenge { .. }
                | Accept { .. }
                | Bot { .. }
                | Bout { .. }
                | Melee { .. }
                | JoinMelee { .. }
                | NamedVillage { .. }
                | Tournament(tournament::Request::New { .. })
                | Arena { name: Some(_) }
        ) | Request::Combat(combat::Request::Spawn { .. })
            | Request::Village(
                village::Request::Create { .. }
                    | village::Request::Import { .. }
                    | village::Request::Update { .. }
            )
    )
}

pub(super) fn is_chat(request: &Request) -> bool {
    use hall::Request::{Challenge, Offer, Tell, Tournament, Watch};
    matches!(
        request,
        Request::Say(_)
            | Request::Hall(
                Challenge { .. }
                    | Offer { name: Some(_), .. }
                    | Tell { .. }
                    | Watch { .. }
                    | Tournament(tournament::Request::Say { .. } | tournament::Request::Leave)
            )
    )
}

/// Whether a request puts the player's own words before others, or prepares to.
pub(super) fn speaks(request: &Request) -> bool {
    use village::Request::{Amend, Check, Create, Edit, Import, Restore, Update};
    matches!(
        request,
        Request::Say(_)
            | Request::Hall(
                hall::Request::Tell { .. }
                    | hall::Request::Tournament(tournament::Request::Say { .. })
            )
            | Request::Combat(combat::Request::Spawn { .. })
            | Request::Village(
                Check { .. }
                    | Create { .. }
                    | Edit { .. }
                    | Import { .. }
                    | Amend { .. }
                    | Update { .. }
                    | Restore
            )
    )
}
