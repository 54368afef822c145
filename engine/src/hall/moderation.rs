//! What the operator does to players, and to what they have made.

use ipnet::IpNet;
use portside_protocol::{
    Code, Notice, Refusal,
    battleships::Request as Move,
    hall::{InviteCode, is_public_room},
};
use portside_rules::text::{Name, PlayerName};

use super::{
    connections::{Connections, Logins},
    context::HallContext,
    named_rooms::{self, public_village},
    seating::Seating,
    tournaments::{self, Tournaments},
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        penalty::Penalty,
    },
    idle::IdleId,
    rooms::{Command, Summary},
    store::{NamedKind, Sanction, Write},
};

/// How much a purge removed.
#[derive(Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Purged {
    pub arenas: usize,
    pub villages: usize,
    pub tournaments: usize,
    /// In other people's arenas and villages.
    pub characters: usize,
    pub npcs: usize,
}

fn purge_room(id: RoomId, player: PlayerId, purged: &mut Purged, cx: &mut HallContext<'_>) {
    let _ = cx.with_room(id, |room, cx| {
        let before = room.summary();
        // Refused only if the room is closing.
        let _ = room.command(Command::Purge(player), cx);
        match (before, room.summary()) {
            (Summary::Arena { characters: before, .. }, Summary::Arena { characters, .. }) => {
                purged.characters += (before - characters) as usize
            }
            (Summary::Village { npcs: before, .. }, Summary::Village { npcs, .. }) => {
                purged.npcs += (before - npcs) as usize
            }
            _ => {}
        }
    });
}

pub struct Moderation<'a> {
    logins: &'a mut Logins,
    seating: &'a mut Seating,
    tournaments: &'a mut Tournaments,
    last_message: u64,
}
impl<'a> Moderation<'a> {
    pub(super) fn new(
        logins: &'a mut Logins,
        seating: &'a mut Seating,
        tournaments: &'a mut Tournaments,
        last_message: u64,
    ) -> Self {
        Self { logins, seating, tournaments, last_message }
    }

    pub(super) fn kick(
        &mut self,
        player: PlayerId,
        goodbye: Refusal,
        cx: &mut HallContext<'_>,
    ) -> bool {
        Connections::new(self.logins, self.seating, self.tournaments, self.last_message)
            .kick(player, goodbye, cx)
    }

    /// Stores a sanction, in one transaction with all that follows from it.
    pub fn sanction(&mut self, player: PlayerId, sanction: Sanction, cx: &mut HallContext<'_>) {
        self.logins.note_changed_account();
        cx.transaction.changes.write(Write::Sanction(player, sanction.clone()));
        match sanction {
            Sanction::Ban(ban) => self.expel(player, ban.as_ban_of("you"), cx),
            Sanction::Release => {
                self.expel(player, Code::Kicked.because("the operator has released your name"), cx)
            }
            Sanction::Revoke => {
                let cause = "the operator has reset the secrets of your name; ask for its passcode";
                self.kick(player, Code::Kicked.because(cause), cx);
            }
            Sanction::Mute(mute) => {
                self.seating.presence.tell(player, Notice::Muted { refusal: mute.as_mute() }, cx);
                self.set_mute(player, Some(mute));
            }
            Sanction::Unmute => self.set_mute(player, None),
            Sanction::Role { is_moderator: appointed } => {
                self.seating.presence.tell(player, Notice::Moderator { appointed }, cx)
            }
            Sanction::Unban => {}
        }
    }

    fn set_mute(&self, player: PlayerId, mute: Option<Penalty>) {
        if let Some(peer) = self.seating.presence.get(player) {
            peer.set_mute(mute);
        }
    }

    fn expel(&mut self, player: PlayerId, goodbye: Refusal, cx: &mut HallContext<'_>) {
        self.kick(player, goodbye, cx);
        self.seating.waits.cancel(player, &self.seating.presence, cx);
        tournaments::expel(self.tournaments, &self.seating.presence, player, cx);
    }

    /// Returns the players who were connected from the range.
    pub fn ban_address(
        &mut self,
        range: IpNet,
        ban: Penalty,
        cx: &mut HallContext<'_>,
    ) -> Result<Vec<PlayerName>, Refusal> {
        cx.services.address_bans.add(range, ban.clone(), cx.date())?;
        let inside =
            self.seating.presence.all().filter(|peer| range.contains(&peer.origin.address()));
        let players: Vec<_> = inside.map(|peer| peer.player.clone()).collect();
        for player in &players {
            self.kick(player.id, ban.as_ban_of("your address"), cx);
            self.seating.waits.cancel(player.id, &self.seating.presence, cx);
        }
        cx.transaction.changes.write(Write::AddressBan(range, Some(ban)));
        Ok(players.into_iter().map(|player| player.name).collect())
    }

    pub fn unban_address(&mut self, range: IpNet, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        cx.services.address_bans.remove(range, cx.date())?;
        cx.transaction.changes.write(Write::AddressBan(range, None));
        Ok(())
    }

    pub fn remove_npc(
        &mut self,
        village: Option<&Name>,
        name: &Name,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let village = match village.filter(|village| !is_public_room(village)) {
            Some(village) => named_rooms::find(self.seating, NamedKind::Village, village)?,
            None => public_village(self.seating, cx)?,
        };
        cx.with_room(village, |room, cx| room.command(Command::Remove(name), cx))?
    }

    /// The public arena starts again empty.
    pub fn remove_arena(&mut self, name: &Name, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        match named_rooms::find(self.seating, NamedKind::Arena, name) {
            // It is made on its first visit.
            Err(_) if is_public_room(name) => Ok(()),
            arena => named_rooms::shut(self.seating, arena?, cx),
        }
    }

    pub fn remove_village(&mut self, name: &Name, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        if is_public_room(name) {
            return Err(Code::Illegal.because("the public village stays; use remove-npc or purge"));
        }
        let village = named_rooms::find(self.seating, NamedKind::Village, name)?;
        named_rooms::shut(self.seating, village, cx)
    }

    pub fn remove_tournament(
        &mut self,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if !self.tournaments.has(code) {
            let cause =
                format!("no tournament has the code {code}; player NAME shows an organiser's");
            return Err(Code::NotFound.because(cause));
        }
        self.tournaments.cancel(code, &self.seating.presence, cx);
        Ok(())
    }

    /// Removes all that a player has made, apart from what is in something idle.
    pub fn purge(&mut self, player: &Player, cx: &mut HallContext<'_>) -> Purged {
        let directory = &self.seating.directory;
        let [arenas, villages] =
            [&directory.arenas, &directory.villages].map(|rooms| rooms.made_by(player.id));
        for &id in arenas.iter().chain(&villages) {
            let _ = named_rooms::shut(self.seating, id, cx);
        }

        if self.seating.waits.invites.of(player.id).is_some() {
            self.seating.waits.end_with(
                player.id,
                &self.seating.presence,
                Notice::InviteExpired,
                cx,
            );
        }
        cx.transaction.changes.write(Write::DropMessagesFrom(player.name.clone()));
        let tournaments = self.tournaments.organised_by(player.id);
        for code in &tournaments {
            self.tournaments.cancel(code, &self.seating.presence, cx);
        }
        let mut purged = Purged {
            arenas: arenas.len(),
            villages: villages.len(),
            tournaments: tournaments.len(),
            ..Purged::default()
        };
        let directory = &self.seating.directory;
        for &room in directory.arenas.loaded().iter().chain(directory.villages.loaded()) {
            purge_room(room, player.id, &mut purged, cx);
        }
        purged
    }

    /// Finishes a purge in something that was idle, and has been loaded since.
    pub fn purge_loaded(
        &mut self,
        id: &IdleId,
        player: &Player,
        purged: &mut Purged,
        cx: &mut HallContext<'_>,
    ) {
        match id {
            IdleId::Room(room) => purge_room(*room, player.id, purged, cx),
            IdleId::Tournament(code) if self.tournaments.is_organised_by(code, player.id) => {
                self.tournaments.cancel(code, &self.seating.presence, cx);
                purged.tournaments += 1;
            }
            IdleId::Tournament(_) | IdleId::RoomList => {}
        }
    }

    /// Stores a tournament afresh, if it is in memory.
    pub fn store_again(&mut self, code: &InviteCode, cx: &mut HallContext<'_>) {
        self.tournaments.change(code, cx, |_, _| {});
    }

    /// Puts `stand_in` for a player's name in one tournament.
    pub fn forget_in(
        &mut self,
        code: &InviteCode,
        player: PlayerId,
        stand_in: &PlayerName,
        cx: &mut HallContext<'_>,
    ) {
        self.tournaments.rename_in(code, player, stand_in, cx);
    }

    /// Closes every match and bout that bears a player's name, and puts `stand_in` for it in
    /// every tournament. A game that is being played is resigned first.
    pub fn forget(&mut self, player: &Player, stand_in: &PlayerName, cx: &mut HallContext<'_>) {
        for id in self.seating.directory.played_in(player.id) {
            let resign = Command::Ask { player, address: None, request: Move::Resign.into() };
            let _ = cx.with_room(id, |room, cx| {
                // Refused if there is nothing to resign.
                let _ = room.command(resign, cx);
                room.shut(cx);
            });
        }

        self.tournaments.rename(player.id, stand_in, cx);
    }
}
