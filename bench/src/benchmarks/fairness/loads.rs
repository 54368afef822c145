//! The loads: who connects, and what they ask for. All keep within the default limits.

use std::num::NonZeroU16;

use anyhow::Result;
use portside_protocol::{
    Request, analysis,
    battleships::{self, Clock, Terms},
    combat::{self, MAX_ORDERS},
    hall,
    village::{self, MAX_PAGE},
};
use portside_rules::{
    battleships::{Level, Ruleset, Settings, Side},
    combat::{Action, Kind, Order, Profile, Strength},
    village::NpcId,
};

use super::{
    roles::{Role, Typing},
    scenery::{Built, Scenery, VILLAGE_MAKERS},
};
use crate::{
    harness::{Door, Upload},
    workloads::villages::{self, VILLAGES_EACH, costly_name, npc, wordy_npc},
};

/// Just under what one address may have open.
const FULL_ADDRESS: usize = 250;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Load {
    /// 250 connections each pipeline 300 `random` on a crowded board
    Random,
    /// The same from 8 connections
    RandomFew,
    /// Misspelt names among 9,800 NPCs, half of them made of U+FDFA
    Misspelt,
    /// The longest `check`, in the same village
    Check,
    /// The longest `import`, refused at its last NPC
    Import,
    /// `who`, with 2,000 in the hall
    Who,
    /// `bot` on a crowded board, then `leave`
    BotLeave,
    /// 100 crowded games against the hard bot
    HardBots,
    /// 240 connections chat in the hall
    Chat,
    /// The longest `act`, to ten listeners
    Acts,
    /// 250 connections each pipeline ten `export` of the longest dialogue
    Exports,
    /// 250 connections `search` a village that is full of U+FDFA
    Searches,
    /// 10,000 idle in the hall, and five chat
    CrowdedHall,
    /// `play`, `invite` and `bout` beside 20,000 open invites
    Invites,
    /// Eight addresses fill the village with the longest dialogue, and talk to every NPC
    FullVillage,
    /// 75 names take every arena and NPC that they can
    Quotas,
    /// `resign` and `rematch` against the bot, from 250 connections
    Rematches,
    /// Connecting and hanging up, 100 at a time
    Handshakes,
    /// 250 consoles over SSH draw a large board again and again
    SshBoards,
    /// 250 WebSockets ask for a hint again and again
    WebHints,
    /// 250 WebSockets ask for the `review` of a whole game again and again
    WebReviews,
    /// 250 WebSockets each pipeline 300 `overview`
    WebRequests,
    /// 250 WebSockets send each request as 10,000 fragments, with pings among them
    WebFragments,
    /// 250 HTTP connections read games, players and rankings from the API
    Api,
    /// Eight addresses each upload a file of 10,000 NPCs again and again
    Uploads,
    /// 250 bots resign their way through a Swiss of 15 rounds
    Swiss,
    /// 250 connections list the changes to an NPC, in a village with a full history
    VillageHistory,
    /// 250 connections go from one idle village to the next
    Waking,
}

impl Load {
    pub(super) fn connections(self) -> usize {
        match self {
            Self::Random
            | Self::Exports
            | Self::Searches
            | Self::Rematches
            | Self::SshBoards
            | Self::WebHints
            | Self::WebReviews
            | Self::WebRequests
            | Self::WebFragments
            | Self::Api
            | Self::VillageHistory
            | Self::Waking => FULL_ADDRESS,
            // The last is the organiser.
            Self::Swiss => FULL_ADDRESS + 1,
            Self::Chat => 240,
            Self::HardBots | Self::Handshakes => 100,
            Self::Quotas => 75,
            Self::Acts => 11,
            // Too few to fill a bout.
            Self::Invites => 3,
            Self::Who => 2_000,
            Self::CrowdedHall => 10_005,
            _ => 8,
        }
    }

    /// The way in for its connection with this number.
    pub(super) fn door(self, door: &Door, connection: usize) -> Door {
        let per_address =
            if matches!(self, Self::FullVillage | Self::Uploads) { 1 } else { FULL_ADDRESS };
        let door = door.at_source(1 + (connection / per_address) as u16);
        match self {
            Self::WebHints | Self::WebReviews | Self::WebRequests | Self::WebFragments => {
                door.for_browser()
            }
            Self::Swiss => door.for_bots(),
            _ => door,
        }
    }

    /// How many times the usual length it runs for. A village takes a while to fill.
    pub(super) fn stretch(self) -> u32 {
        if self == Self::FullVillage { 5 } else { 1 }
    }

    pub(super) fn scenery(self) -> Option<Scenery> {
        match self {
            Self::Misspelt | Self::Check | Self::Import => Some(Scenery::ManyNpcs),
            Self::Exports => Some(Scenery::LongDialogue('𝄞')),
            Self::Searches => Some(Scenery::LongDialogue('\u{FDFA}')),
            Self::Invites => Some(Scenery::OpenInvites),
            Self::WebReviews | Self::Api => Some(Scenery::FinishedGame),
            Self::Swiss => Some(Scenery::OpenSwiss),
            Self::VillageHistory => Some(Scenery::LongHistory),
            Self::Waking => Some(Scenery::NamedVillages),
            _ => None,
        }
    }

    /// The role of its connection with this number.
    pub(super) fn role(self, number: usize, built: &Built) -> Result<Role> {
        use battleships::Request::{Random, Ready, Rematch, Resign};
        use hall::Request::{Arena, Bout, Invite, Leave, Play, Village, Who};
        let crowded_bot =
            || anyhow::Ok(hall::Request::Bot { level: Level::Hard, terms: crowded()? });
        let chat = || anyhow::Ok(Request::Say("𝄞".repeat(500).parse()?));
        Ok(match self {
            Self::Random | Self::RandomFew => repeat([crowded_bot()?], [Random], 300),
            Self::Misspelt => {
                let names = ["Vilager 4800x".parse()?, "\u{FDFA}".repeat(32).parse()?];
                repeat([Village], names.map(|name| village::Request::Find { name }), 150)
            }
            Self::Check => {
                let names = (0..MAX_PAGE.into()).map(costly_name).collect::<Result<_>>()?;
                repeat([Village], [village::Request::Check { names }], 10)
            }
            Self::Import => {
                let npcs = (0..MAX_PAGE.into()).map(|n| npc(costly_name(20_000 + n)?));
                let npcs = npcs.collect::<Result<_>>()?;
                repeat([Village], [village::Request::Import { npcs }], 10)
            }
            Self::Who if number < 8 => repeat(NONE, [Who], 300),
            Self::BotLeave => repeat(NONE, [crowded_bot()?, Leave], 150),
            Self::HardBots => Role::PlayHardBot(crowded()?),
            Self::Chat => repeat(NONE, [chat()?], 10),
            Self::Acts if number == 0 => {
                let name: portside_rules::text::Name = "𐐀".repeat(32).parse()?;
                let herald = Profile {
                    kind: Kind::Basic,
                    name: name.clone(),
                    strength: Strength::default(),
                };
                let orders = vec![Order { actor: name, action: Action::Speak }; MAX_ORDERS];
                let mut batch = vec![combat::Request::Spawn { characters: vec![herald] }];
                batch.extend(vec![combat::Request::Act { orders }; 30]);
                batch.push(combat::Request::Reset);
                repeat([Arena { name: Some("stage".parse()?) }], batch, 1)
            }
            Self::Acts => {
                Role::Listen { opening: vec![Arena { name: Some("stage".parse()?) }.into()] }
            }
            Self::Exports => repeat([Village], [village::Request::Export { after: NpcId(0) }], 10),
            // The phrase shares letters with the text, which is the slowest case.
            Self::Searches => {
                repeat([Village], [village::Request::Search { text: "الله harbour".parse()? }], 10)
            }
            Self::CrowdedHall if number < 5 => repeat(NONE, [chat()?], 10),
            Self::Who | Self::CrowdedHall => Role::Listen { opening: Vec::new() },
            Self::Invites => {
                // Each has a clock of its own, so that they are never paired.
                let clock = NonZeroU16::new(100 + number as u16).map(Clock::Seconds);
                let terms = Terms { clock, ..Terms::default() };
                let bout = Bout { kind: Kind::Basic, seats: Some(4), bots: None, private: false };
                let asks =
                    [Play { terms: terms.clone() }, Leave, Invite { terms }, Leave, bout, Leave];
                repeat(NONE, asks, 50)
            }
            Self::FullVillage => {
                let mut batch = Vec::new();
                for n in 0..200 {
                    let npc = wordy_npc('𝄞', format!("Orator {number} {n}").parse()?)?;
                    batch.push(village::Request::Create { npc });
                }
                batch.extend((1..=1_000).map(|id| village::Request::Talk { id: NpcId(id) }));
                repeat([Village], batch, 1)
            }
            Self::Quotas => {
                let mut batch: Vec<Request> = Vec::new();
                for arena in 0..10 {
                    batch.push(Arena { name: Some(format!("a{number}-{arena}").parse()?) }.into());
                }
                let npcs = (0..200).map(|n| npc(format!("Squatter {number} {n}").parse()?));
                batch.push(Village.into());
                batch.push(village::Request::Import { npcs: npcs.collect::<Result<_>>()? }.into());
                repeat(NONE, batch, 1)
            }
            Self::Rematches => {
                let bot = hall::Request::Bot { level: Level::Easy, terms: Terms::default() };
                repeat([bot], [Random, Ready, Resign, Rematch], 25)
            }
            Self::Handshakes => Role::Reconnect,
            Self::SshBoards => Role::Type(Typing {
                opening: ["bot easy size=26 first=me", "random", "ready"],
                line: "board",
                answer: "[ ] latest",
            }),
            Self::WebHints => {
                let bot = hall::Request::Bot { level: Level::Easy, terms: Terms::default() };
                let opening: [Request; 3] = [
                    bot.into(),
                    battleships::Request::Random.into(),
                    battleships::Request::Ready.into(),
                ];
                repeat(opening, [analysis::Request::Hint], 1)
            }
            Self::WebReviews => {
                repeat(NONE, [analysis::Request::Review { game: built.game()?, side: Side::A }], 1)
            }
            Self::WebRequests => repeat(NONE, [hall::Request::Overview], 300),
            Self::WebFragments => Role::SendFragments,
            Self::Api => {
                let game = format!("games/{}", built.game()?);
                let paths = ["games", "top", "tournaments", "players/veteran", &game];
                Role::Fetch(paths.map(|path| format!("/api/{path}")).into())
            }
            Self::Uploads => Role::Upload(Upload::of_npcs(&villages::csv(10_000))),
            Self::Swiss if number == FULL_ADDRESS => Role::Organise,
            Self::Swiss => Role::PlaySwiss(built.tournament()?),
            Self::VillageHistory => {
                let of_one =
                    village::Request::Changes { npc: Some(costly_name(number)?), before: None };
                repeat(
                    [Village],
                    [of_one, village::Request::Changes { npc: None, before: None }],
                    10,
                )
            }
            Self::Waking => {
                let towns =
                    (0..VILLAGES_EACH).map(|town| villages::enter(number % VILLAGE_MAKERS, town));
                repeat(NONE, towns.collect::<Result<Vec<_>>>()?, 1)
            }
        })
    }
}

const NONE: [Request; 0] = [];

fn repeat(
    opening: impl IntoIterator<Item: Into<Request>>,
    requests: impl IntoIterator<Item: Into<Request>>,
    times: usize,
) -> Role {
    let requests: Vec<Request> = requests.into_iter().map(Into::into).collect();
    let batch = std::iter::repeat_n(requests, times).flatten().collect();
    Role::Repeat { opening: opening.into_iter().map(Into::into).collect(), batch }
}

/// A board on which a fleet barely fits.
fn crowded() -> Result<Terms> {
    let fleet = [vec![6; 46], vec![2; 4]].concat();
    let settings = Settings { size: 26, fleet, touching: false, ..Settings::default() };
    Ok(Terms { rules: Ruleset::try_from(settings)?, ..Terms::default() })
}
