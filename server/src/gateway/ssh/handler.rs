//! Answering an SSH client up to the point where it has a channel.

use std::sync::Arc;

use portside_rules::text::PlayerName;
use russh::{
    Channel, ChannelId, ChannelOpenFailure, Error, Pty,
    keys::PublicKey,
    server::{Auth, ChannelOpenHandle, Msg, PublicKeyOffer, Response, Session, VerifiedPublicKey},
};
use tokio::sync::oneshot;

use crate::{common::origin::Origin, runtime::Runtime, store::Credential};

/// Users that say which machine somebody is on, and not who they are.
const GENERIC_USERS: [&str; 12] = [
    "admin",
    "administrator",
    "anonymous",
    "debian",
    "ec2-user",
    "guest",
    "nobody",
    "pi",
    "portside",
    "root",
    "ubuntu",
    "user",
];

/// A caller whom SSH has let through. Their name is settled later.
pub(super) struct Authenticated {
    pub(super) name: Option<PlayerName>,
    pub(super) key: Option<Credential>,
    pub(super) channel: Channel<Msg>,
}

pub(super) struct Handler {
    runtime: Arc<Runtime>,
    origin: Origin,
    name: Option<PlayerName>,
    key: Option<Credential>,
    /// Taken by the one channel that is allowed.
    opened: Option<oneshot::Sender<Authenticated>>,
    has_started: bool,
}

fn name_of(user: &str) -> Option<PlayerName> {
    let is_generic = GENERIC_USERS.iter().any(|generic| generic.eq_ignore_ascii_case(user));
    user.parse().ok().filter(|_| !is_generic && !portside_protocol::Passcode::resembles(user))
}

fn credential_of(key: &PublicKey) -> Result<Credential, Error> {
    Ok(Credential::ssh_key(&key.to_bytes()?))
}

impl Handler {
    pub(super) fn new(
        runtime: Arc<Runtime>,
        origin: Origin,
        opened: oneshot::Sender<Authenticated>,
    ) -> Self {
        Self { runtime, origin, name: None, key: None, opened: Some(opened), has_started: false }
    }

    /// A name that is held takes only its own keys, so that a client with several goes on to the
    /// right one. While it has a passcode open it takes any, for that passcode to add.
    async fn judge(&self, user: &str, key: &Credential) -> Auth {
        let Some(name) = name_of(user) else { return Auth::Accept };
        // Accepting proves nothing by itself, and logging in will tell of any fault.
        let Ok(Some(account)) = self.runtime.look_up(&name, self.origin).await else {
            return Auth::Accept;
        };
        let now = self.runtime.now();
        let has_passcode = account.passcode_expires.is_some_and(|expires| now < expires);
        if account.find(key).is_some() || has_passcode || account.has_lapsed(now) {
            Auth::Accept
        } else {
            Auth::reject()
        }
    }

    /// What a request says is read from the channel. It must be answered here, or the client hangs.
    fn allow_before_start(&self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        if self.has_started {
            session.channel_failure(channel)
        } else {
            session.channel_success(channel)
        }
    }

    fn start(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.allow_before_start(channel, session)?;
        self.has_started = true;
        Ok(())
    }
}

impl russh::server::Handler for Handler {
    type Error = Error;

    async fn auth_publickey_offered(
        &mut self,
        user: &str,
        offer: PublicKeyOffer<'_>,
    ) -> Result<Auth, Error> {
        Ok(self.judge(user, &credential_of(offer.public_key)?).await)
    }

    /// Only here has the caller shown that the key is theirs.
    async fn auth_publickey(
        &mut self,
        user: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Error> {
        (self.name, self.key) = (name_of(user), Some(credential_of(key.public_key)?));
        Ok(Auth::Accept)
    }

    /// With no question: it is how a caller without a key gets in, and is asked for no password.
    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Error> {
        (self.name, self.key) = (name_of(user), None);
        Ok(Auth::Accept)
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        let Some(opened) = self.opened.take() else {
            reply.reject(ChannelOpenFailure::AdministrativelyProhibited).await;
            return Ok(());
        };
        reply.accept().await;
        let caller = Authenticated { name: self.name.take(), key: self.key, channel };
        opened.send(caller).map_err(|_| Error::Disconnect)
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: u32,
        _: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.allow_before_start(channel, session)
    }

    async fn env_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.allow_before_start(channel, session)
    }

    async fn shell_request(
        &mut self,
        channel: ChannelId,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.start(channel, session)
    }

    async fn exec_request(
        &mut self,
        channel: ChannelId,
        _: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.start(channel, session)
    }

    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }
}
