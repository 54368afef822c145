//! Requests that need something from the store first, which no lock may wait for.

use portside_protocol::{Code, Refusal, hall::Rating, moderation};
use portside_rules::text::{ChatLine, PlayerName, ignore_key};

use super::{
    hall::{Addressee, SeekRequest},
    rooms::is_built_in_bot,
};
use crate::{
    common::{ids::Player, time::Moment},
    hall::{Generation, ModerationRequest},
    store::{Account, DbError, NamedKind, PrivateMessage, Reader, account_named},
};

#[derive(Debug, Clone)]
pub enum Lookup {
    Seek(SeekRequest),
    Tell {
        name: PlayerName,
        text: ChatLine,
    },
    Share {
        kind: NamedKind,
        name: PlayerName,
        is_allowed: bool,
    },
    /// All that is queued must be stored before this is asked.
    Moderate(moderation::Request, Generation),
}

/// A [`Lookup`], with what the store said.
#[derive(Debug)]
pub enum LookupResult {
    Seek(SeekRequest, Rating),
    Tell(Addressee, PrivateMessage),
    Share { kind: NamedKind, colleague: Addressee, is_allowed: bool },
    Moderate(Box<ModerationRequest>),
}

impl Lookup {
    /// A store that cannot be read is a fault. A request that cannot be met is only refused.
    pub fn ask(
        self,
        reader: &dyn Reader,
        me: &Player,
        now: Moment,
    ) -> Result<Result<LookupResult, Refusal>, DbError> {
        let (name, text) = match self {
            Self::Seek(seek) => {
                return Ok(Ok(LookupResult::Seek(seek, Rating::of(&reader.stats(me.id, now)?))));
            }
            Self::Share { kind, name, is_allowed } => {
                return Ok(match account_named(reader, &name)? {
                    Ok(account) => Ok(LookupResult::Share {
                        kind,
                        colleague: addressee(reader, account, me)?,
                        is_allowed,
                    }),
                    Err(unknown) => Err(unknown),
                });
            }
            Self::Moderate(request, generation) => {
                return Ok(Ok(LookupResult::Moderate(
                    ModerationRequest::read(request, generation, me, reader, now)?.into(),
                )));
            }
            Self::Tell { name, text } => (name, text),
        };
        let account = match account_named(reader, &name)? {
            Err(unknown) => return Ok(Err(unknown)),
            Ok(account) if account.player.id == me.id => {
                return Ok(Err(Code::Illegal.because("you cannot tell yourself")));
            }
            Ok(account) if is_built_in_bot(&account.player) => {
                return Ok(Err(Code::Illegal
                    .because(format_args!("{name} is a built-in bot, and cannot read"))));
            }
            Ok(account) => account,
        };
        let to = addressee(reader, account, me)?;
        Ok(Ok(LookupResult::Tell(
            to,
            PrivateMessage { from: me.name.clone(), text, is_from_game: false },
        )))
    }
}

fn addressee(reader: &dyn Reader, account: Account, sender: &Player) -> Result<Addressee, DbError> {
    let mut kept = reader.messages(account.player.id)?;
    kept.retain(|stored| !stored.message.is_from_game);
    Ok(Addressee {
        ignores_sender: account.ignored.contains(&ignore_key(sender.name.as_str())),
        kept_from_sender: kept.iter().filter(|stored| stored.message.from == sender.name).count(),
        kept: kept.len(),
        player: account.player,
    })
}
