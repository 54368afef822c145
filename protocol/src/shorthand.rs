//! Requests that stand for a more general one.

use portside_rules::text::PlayerName;

use crate::{
    Code, Refusal, Request, combat,
    hall::{self, Query, Visibility, public_room},
    tournament, village,
};

impl Request {
    /// What `caller` is asking for, with no shorthand. A retired request is refused.
    pub(crate) fn expand(self, caller: &PlayerName) -> Result<Self, Refusal> {
        use hall::Request::{Challenge, Invite, NamedVillage, Offer, Play, Seek, Series, Village};
        let (visibility, games) = (Visibility::Private, Default::default());
        Ok(match self {
            Self::Hall(Play { terms }) => Seek { terms, people: false, stay: false }.into(),
            Self::Hall(Invite { terms }) => Series { name: None, terms, visibility, games }.into(),
            Self::Hall(Offer { name, terms, visibility }) => {
                Series { name, terms, visibility, games }.into()
            }
            Self::Hall(hall::Request::Tournament(tournament::Request::New { format, terms })) => {
                tournament::Request::Hold { format, terms, options: Default::default() }.into()
            }
            Self::Hall(Challenge { name, terms }) => {
                Series { name: Some(name), terms, visibility, games }.into()
            }
            Self::Hall(Village) => NamedVillage { name: public_room() }.into(),
            Self::Hall(hall::Request::Arena { name: None }) => {
                hall::Request::Arena { name: Some(public_room()) }.into()
            }
            Self::Village(village::Request::Update { npcs, apply }) => {
                let copies = npcs.into_iter().map(Into::into).collect();
                village::Request::Merge { copies, apply, force: true }.into()
            }
            Self::Records(Query::History { before }) => {
                Query::HistoryOf { name: caller.clone(), before }.into()
            }
            Self::Hall(hall::Request::TurnBasedBout { .. })
            | Self::Combat(combat::Request::ResignTurnBasedBout) => {
                return Err(Code::Malformed.because(
                    "the turn-based bout is retired; ask for melee, which takes the same fields",
                ));
            }
            request => request,
        })
    }
}
