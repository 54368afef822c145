//! Answering an SSH client up to the point where it has a channel.

use std::future::poll_fn;

use futures::{FutureExt, channel::mpsc};
use portside_engine::common::origin::Origin;
use portside_rules::text::PlayerName;
use russh::{
    Channel, ChannelId, ChannelOpenFailure, Error, Pty, Sig,
    keys::PublicKey,
    server::{Auth, ChannelOpenHandle, Msg, PublicKeyOffer, Response, Session, VerifiedPublicKey},
};

use crate::{net::Backend, store::Credential};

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

/// Key offers from one caller, or requests on one channel. An agent's keys and a shell's variables fit.
const MAX_REQUESTS: u32 = 128;
/// Each that comes after the console has started may wait in memory.
const MAX_LATE_REQUESTS: u32 = 4;

/// A caller whom SSH has let through. Their name is settled later.
pub(super) struct Authenticated {
    pub(super) name: Option<PlayerName>,
    pub(super) key: Option<Credential>,
    pub(super) channel: Channel<Msg>,
}

pub(super) struct Handler {
    backend: Backend,
    origin: Origin,
    name: Option<PlayerName>,
    key: Option<Credential>,
    opened: mpsc::Sender<Box<Authenticated>>,
    has_started: bool,
    requests_left: u32,
}

/// What a key is to the name that it is offered for.
#[derive(PartialEq)]
enum Standing {
    Welcome,
    /// The name has a passcode open, which could add it, but has keys of its own too.
    Candidate,
    Foreign,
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
        backend: Backend,
        origin: Origin,
        opened: mpsc::Sender<Box<Authenticated>>,
    ) -> Self {
        Self {
            backend,
            origin,
            name: None,
            key: None,
            opened,
            has_started: false,
            requests_left: MAX_REQUESTS,
        }
    }

    fn count_request(&mut self) -> Result<(), Error> {
        self.requests_left = self.requests_left.checked_sub(1).ok_or(Error::Disconnect)?;
        Ok(())
    }

    /// A name that is held takes only its own keys, so that a client with several goes on to the
    /// right one. A key that is welcome proves nothing by that: logging in decides.
    async fn judge(&mut self, user: &str, key: &Credential) -> Result<Standing, Error> {
        self.count_request()?;
        let Some(name) = name_of(user) else { return Ok(Standing::Welcome) };
        let Ok(Some(standing)) = Box::pin(self.backend.key_status(name, *key, self.origin)).await
        else {
            return Ok(Standing::Welcome);
        };
        Ok(match (standing.has_passcode, standing.has_keys) {
            _ if standing.may_log_in => Standing::Welcome,
            (true, false) => Standing::Welcome,
            (true, true) if self.key.is_none() => Standing::Candidate,
            _ => Standing::Foreign,
        })
    }

    /// What a request says is read from the channel. It must be answered here, or the client hangs.
    fn allow_before_start(
        &mut self,
        channel: ChannelId,
        session: &mut Session,
    ) -> Result<(), Error> {
        if self.has_started {
            return self.refuse(channel, session);
        }
        self.count_request()?;
        session.channel_success(channel)
    }

    fn refuse(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.count_request()?;
        session.channel_failure(channel)
    }

    fn start(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.allow_before_start(channel, session)?;
        (self.has_started, self.requests_left) = (true, self.requests_left.min(MAX_LATE_REQUESTS));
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
        let standing = self.judge(user, &credential_of(offer.public_key)?).await?;
        Ok(if standing == Standing::Foreign { Auth::reject() } else { Auth::Accept })
    }

    /// Only here has the caller shown that the key is theirs. A candidate is noted and then
    /// refused, so that the client still tries its other keys.
    async fn auth_publickey(
        &mut self,
        user: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Error> {
        let key = credential_of(key.public_key)?;
        let standing = self.judge(user, &key).await?;
        (self.name, self.key) = (name_of(user), Some(key));
        Ok(if standing == Standing::Welcome { Auth::Accept } else { Auth::reject() })
    }

    /// With no question: it is how a caller without a key gets in, and is asked for no password.
    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Error> {
        self.name = name_of(user);
        Ok(Auth::Accept)
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        let Some(Ok(())) = poll_fn(|cx| self.opened.poll_ready(cx)).now_or_never() else {
            reply.reject(ChannelOpenFailure::AdministrativelyProhibited).await;
            return Ok(());
        };
        reply.accept().await;
        let caller = Box::new(Authenticated { name: self.name.clone(), key: self.key, channel });
        self.opened.start_send(caller).map_err(|_| Error::Disconnect)?;
        (self.has_started, self.requests_left) = (false, MAX_REQUESTS);
        Ok(())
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
        self.refuse(channel, session)
    }

    async fn signal(&mut self, _: ChannelId, _: Sig, _: &mut Session) -> Result<(), Error> {
        self.count_request()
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
        self.refuse(channel, session)
    }
}
