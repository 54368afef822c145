//! Proving a name or claiming it, and coming in under it.

use std::{sync::Arc, time::Duration};

use portside_engine::{
    common::{
        ids::ConnectionId,
        origin::{Origin, Tenant},
        time::{DAY, HOUR},
    },
    hall::{Generation, Hall, Login, LoginError},
    idle::IdleId,
    peer::{Gateway, Peer, Proof, Security},
    rooms::{check_phrase, check_unreserved},
};
use portside_protocol::{Code, Encoding, Hello, Refusal};
use portside_rules::text::PlayerName;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::{Runtime, caller::Caller};
use crate::store::{
    Account, Credential, CredentialId, CredentialKind, Sanction, SeenAddress, Write,
};

const RETRY_MESSAGES_AFTER: Duration = Duration::from_secs(1);

/// How long a name that has only passcodes is kept unused, if it has made and played nothing.
const PROVISIONAL_TIME: Duration = DAY.saturating_mul(30);

/// Who a caller says that they are, at any gateway.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LoginRequest {
    /// The number in the hello, for the welcome to repeat.
    pub version: u32,
    pub name: PlayerName,
    /// It claims the name if that is free.
    pub credential: Credential,
    pub bot: bool,
    pub instance: u32,
    pub take_over: bool,
    pub origin: Origin,
    pub security: Security,
    pub gateway: Gateway,
}

/// What an SSH key has to do with a name that is held.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct KeyStatus {
    /// The key is one of the name's, or the name has lapsed.
    pub(crate) may_log_in: bool,
    pub(crate) has_passcode: bool,
    pub(crate) has_keys: bool,
}

impl LoginRequest {
    pub(crate) fn from_hello(
        hello: Hello,
        origin: Origin,
        security: Security,
        gateway: Gateway,
    ) -> Self {
        let Hello { version, name, secret, bot, instance, take_over } = hello;
        let credential = Credential::secret(secret);
        Self { version, name, credential, bot, instance, take_over, origin, security, gateway }
    }

    /// What the engine needs of one who has proved that `account` is theirs.
    pub fn proved(
        &self,
        account: Account,
        credential: CredentialId,
        connection: ConnectionId,
        generation: Generation,
    ) -> (Arc<Peer>, Login) {
        let &Self { origin, security, gateway, instance, take_over, .. } = self;
        let Account { player, mute, visiting, lapses, ignored, has_messages, is_moderator, .. } =
            account;
        let proof = Proof { credential, security, gateway, is_provisional: lapses.is_some() };
        let peer = Arc::new(Peer::new(connection, player, origin, instance, proof));
        (
            peer,
            Login {
                version: self.version,
                take_over,
                mute,
                visiting,
                ignored,
                has_messages,
                is_moderator,
                generation,
            },
        )
    }
}

impl Runtime {
    /// Lets a connection in, if it has the right to its name. The welcome is queued.
    pub(crate) async fn log_in(
        self: &Arc<Self>,
        connection: ConnectionId,
        request: &LoginRequest,
        encoding: Encoding,
    ) -> Result<Caller, Refusal> {
        loop {
            // Every sanction so far is then in what the store answers, and the hall knows of any
            // that come later.
            let generation = self.engine.read_hall(Hall::generation);
            self.stored().await?;
            let (account, credential) = self.authenticate(request).await?;
            if let Some(room) = account.visiting {
                // If it cannot be had, the player comes to the hall.
                let _ = self
                    .load_if_idle(&IdleId::Room(room), Tenant::of(request.origin.digest(), None))
                    .await;
            }
            let (peer, login) = request.proved(account, credential, connection, generation);
            match self.with_engine(|engine, cx| engine.connect(&peer, login, cx)) {
                Ok(()) => {
                    let caller = Caller::new(self.clone(), peer, encoding);
                    if caller.peer().mail.has_backlog() {
                        Box::pin(self.deliver_messages(caller.peer().clone())).await;
                    }
                    return Ok(caller);
                }
                Err(LoginError::Refused(refusal)) => return Err(refusal),
                Err(LoginError::Outdated) => {}
            }
        }
    }

    /// Claims or proves a name, without connecting. Returns it as it was first spelt.
    pub(crate) async fn prove(&self, request: &LoginRequest) -> Result<PlayerName, Refusal> {
        self.stored().await?;
        Ok(self.authenticate(request).await?.0.player.name)
    }

    /// Later messages are held back until these are out, so after a failure a task goes on trying.
    pub(super) async fn deliver_messages(self: &Arc<Self>, peer: Arc<Peer>) {
        if self.try_to_deliver_messages(&peer).await.is_ok() {
            return;
        }
        let runtime = self.clone();
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(async move {
            loop {
                sleep(RETRY_MESSAGES_AFTER).await;
                if peer.is_dismissed() || runtime.try_to_deliver_messages(&peer).await.is_ok() {
                    break;
                }
            }
        }));
    }

    async fn try_to_deliver_messages(&self, peer: &Peer) -> Result<(), Refusal> {
        let player = peer.player.id;
        self.stored().await?;
        let messages = self.read(peer.tenant(), move |reader| reader.messages(player)).await?;
        self.with_hall(|hall, cx| hall.messages().deliver(peer, messages, cx));
        Ok(())
    }

    async fn authenticate(
        &self,
        request: &LoginRequest,
    ) -> Result<(Account, CredentialId), Refusal> {
        let LoginRequest { name, credential, origin, .. } = request;
        let held = self.look_up(name, *origin).await?;
        // Even if the name is not this one, or is refused.
        if request.security.exposes(*origin)
            && !held.as_ref().is_some_and(|held| held.is_weak(credential))
        {
            self.write(Write::Weaken(*credential));
        }
        let account = match held {
            Some(held) if held.find(credential).is_some() || !held.has_lapsed(self.date()) => {
                Some(held)
            }
            lapsed => Box::pin(self.claim(request, lapsed)).await?,
        };
        let proved = account.and_then(|account| Some((account.find(credential)?, account)));
        let Some((id, mut account)) = proved else {
            let cause = format!("the name {name} is taken; choose another");
            return Err(Code::NameTaken.because(cause));
        };
        let date = self.date();
        match &account.ban {
            Some(ban) if ban.is_in_force(date) => return Err(ban.as_ban_of(&account.player.name)),
            // So that they are back on the leaderboard at once.
            Some(_) => self.write(Write::DeleteExpired),
            None => {}
        }
        let is_known =
            |seen: &SeenAddress| seen.address == origin.address() && date.since(seen.at) < HOUR;
        if !account.addresses.iter().any(is_known) {
            self.write(Write::Seen(account.player.id, origin.address()));
        }
        if request.bot && !account.player.bot {
            account.player.bot = true;
            self.write(Write::DeclareBot(account.player.id));
        }
        if account.lapses.is_some() {
            self.write(Write::Lapse(account.player.id, Some(self.date() + PROVISIONAL_TIME)));
        }
        Ok((account, id))
    }

    /// Asks for a name that is free, or has `lapsed`. Returns whoever holds it then.
    async fn claim(
        &self,
        request: &LoginRequest,
        lapsed: Option<Account>,
    ) -> Result<Option<Account>, Refusal> {
        let &LoginRequest { ref name, credential, origin, security, .. } = request;
        check_phrase(&name.clone().into())?;
        self.node.budgets.take_name(origin, self.now())?;
        check_unreserved(name)?;
        if let Some(Account { player, .. }) = lapsed {
            self.with_hall(|hall, cx| hall.moderation().sanction(player.id, Sanction::Release, cx));
        }
        let is_provisional = credential.kind == CredentialKind::Passcode;
        let lapses = is_provisional.then(|| self.date() + PROVISIONAL_TIME);
        self.write(Write::Claim {
            name: name.clone(),
            credential,
            is_weak: security.exposes(origin),
            lapses,
            from: origin.address(),
        });
        self.stored().await?;
        // Of two who claim a name at once the store takes one, so look again to see which.
        self.look_up(name, origin).await
    }

    pub(crate) async fn key_status(
        &self,
        name: &PlayerName,
        key: Credential,
        origin: Origin,
    ) -> Result<Option<KeyStatus>, Refusal> {
        let (account, date) = (self.look_up(name, origin).await?, self.date());
        Ok(account.map(|account| KeyStatus {
            may_log_in: account.find(&key).is_some() || account.has_lapsed(date),
            has_passcode: account.passcode_expires.is_some_and(|expires| date < expires),
            has_keys: account.credentials.iter().any(|(_, own)| own.kind == key.kind),
        }))
    }

    pub(super) async fn look_up(
        &self,
        name: &PlayerName,
        origin: Origin,
    ) -> Result<Option<Account>, Refusal> {
        let name = name.clone();
        self.read(Tenant::of(origin.digest(), None), move |reader| reader.account(&name)).await
    }
}
