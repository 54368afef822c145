//! SSH, with a key or with none, and never a password.

mod channel;
mod handler;
mod request;

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, channel::mpsc};
use portside_engine::peer::Security;
use russh::{
    Disconnect, MethodKind, SshId, kex,
    keys::{Algorithm, EcdsaCurve, HashAlg, PrivateKey},
    server::Handle,
};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use self::{
    channel::{Exit, Started},
    handler::{Authenticated, Handler},
};
use super::{
    output_queue::written_within,
    visitor::{CallerStream, Visitor, time_to_console},
};
use crate::{
    config::Config,
    net::PARTING_TIME,
    store::{KeyStore, StoreError},
};

const IDENTIFICATION: &str = "SSH-2.0-Portside";
/// P-256 is for clients that are too old or too strict for Ed25519.
const HOST_KEYS: [Algorithm; 2] =
    [Algorithm::Ed25519, Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 }];
/// Beside the library's own choices, for the same clients.
const NIST_KEY_EXCHANGES: [kex::Name; 3] =
    [kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384, kex::ECDH_SHA2_NISTP521];
/// An agent may hold many keys, and offers each in turn.
const MAX_AUTH_ATTEMPTS: usize = 32;
/// What a caller may send ahead of the console.
const WINDOW_BYTES: u32 = 2 * 1024;
/// The session stops if this many messages wait for the console. It is more than can come while
/// a window's worth of commands is answered.
const WAITING_MESSAGES: usize = 256;
/// How long a client gets to pass on the last of the output, as to a pager, and hang up or
/// start another console.
const CLOSING_TIME: Duration = Duration::from_secs(10 * 60);

pub(super) struct SshGateway(Arc<russh::server::Config>);

impl SshGateway {
    pub(super) fn new(store: &mut dyn KeyStore) -> Result<Self, StoreError> {
        let mut ssh = russh::server::Config::default();
        ssh.server_id = SshId::Standard(IDENTIFICATION.into());
        // A password prompt would collect real passwords, and let in every scanner.
        ssh.methods = [MethodKind::PublicKey, MethodKind::KeyboardInteractive][..].into();
        ssh.auth_rejection_time = Duration::ZERO;
        ssh.max_auth_attempts = MAX_AUTH_ATTEMPTS;
        ssh.keys = host_keys(store)?;
        ssh.preferred.kex.to_mut().extend(NIST_KEY_EXCHANGES);
        (ssh.window_size, ssh.maximum_packet_size) = (WINDOW_BYTES, WINDOW_BYTES);
        (ssh.max_channels, ssh.channel_buffer_size, ssh.event_buffer_size) =
            (1, WAITING_MESSAGES, 4);
        // It would hold a pause of the server against the caller.
        ssh.inactivity_timeout = None;
        Ok(Self(Arc::new(ssh)))
    }

    /// Each as `ssh` shows it, with the kind of key.
    pub(super) fn fingerprints(&self) -> Vec<String> {
        let describe = |key: &PrivateKey| {
            format!("{} ({})", key.fingerprint(HashAlg::Sha256), key.algorithm())
        };
        self.0.keys.iter().map(describe).collect()
    }

    pub(super) fn serve(&self, visitor: Visitor, stream: CallerStream) {
        let (ssh, visitor) = (self.0.clone(), Visitor { security: Security::Encrypted, ..visitor });
        visitor.spawn(|mut visitor| async move {
            visit(ssh, &mut visitor, stream).await;
        });
    }
}

async fn visit(
    ssh: Arc<russh::server::Config>,
    visitor: &mut Visitor,
    stream: CallerStream,
) -> Option<()> {
    let (opened, channels) = mpsc::channel(0);
    let handler = Handler::new(visitor.state.backend.clone(), visitor.origin, opened);
    // Not `run_stream`, whose task no time limit could end.
    // With the stream boxed, the session fits the allocator's size class of 12 KiB.
    let starting = Box::pin(async {
        let (handle, session) =
            russh::server::start_stream(ssh, Box::new(stream), handler).await.ok()?;
        Some((handle, Box::pin(session)))
    });
    let starting = timeout(visitor.config.hello_time(), starting);
    let (handle, session) = visitor.state.stopping.run_until_cancelled(starting).await?.ok()??;
    tokio::select! {
        biased;
        ended = run_consoles(visitor, &handle, channels) => ended,
        ended = session => ended.ok(),
    }
}

/// One after another, since OpenSSH may keep a connection for its next command.
async fn run_consoles(
    visitor: &mut Visitor,
    handle: &Handle,
    mut channels: mpsc::Receiver<Box<Authenticated>>,
) -> Option<()> {
    let mut next = None;
    loop {
        let started = async {
            let channel = if next.is_some() { next.take() } else { channels.next().await };
            Box::pin(Started::wait_for(*channel?)).await
        };
        let started = timeout_at(visitor.deadline, started);
        let exit = match visitor.state.stopping.run_until_cancelled(started).await {
            Some(Ok(Some(started))) => tokio::select! {
                exit = Box::pin(started.run(visitor)) => exit,
                () = until_silent(handle, &visitor.config) => return None,
            },
            Some(Ok(None)) => Exit::Failed,
            Some(Err(_)) => send_away(handle, visitor.late("no console was started").message).await,
            None => send_away(handle, "the server is stopping".into()).await,
        };
        // Someone who was sent away may not be reading.
        let time_limit = if exit == Exit::Done { CLOSING_TIME } else { PARTING_TIME };
        next = Some(timeout(time_limit, channels.next()).await.ok()??);
        // It costs what a new connection would, and with that more tries at a passcode.
        let node = visitor.node();
        sleep(node.budgets.count_connection(visitor.origin, node.now())).await;
        visitor.deadline = Instant::now() + time_to_console(&visitor.config);
    }
}

async fn send_away(handle: &Handle, cause: String) -> Exit {
    let goodbye = Box::pin(handle.disconnect(Disconnect::ByApplication, cause, String::new()));
    let _ = timeout(PARTING_TIME, goodbye).await;
    Exit::Failed
}

/// Returns once the caller no longer answers. The library's own pings start before the login, where
/// OpenSSH takes one for an error. Any request will do for a ping, since a client must refuse it
/// aloud (RFC 4254, sections 4 and 7.1).
async fn until_silent(handle: &Handle, config: &Config) {
    loop {
        sleep(config.silence() / 3).await;
        let ping =
            async { handle.cancel_forward_tcpip(String::new(), 0).await.or(Ok::<_, ()>(())) };
        let seconds = config.silence_seconds - config.silence_seconds / 3;
        if !written_within(seconds, Box::pin(ping)).await {
            return;
        }
    }
}

fn host_keys(store: &mut dyn KeyStore) -> Result<Vec<PrivateKey>, StoreError> {
    let unusable = |error| StoreError::Database(format!("cannot use an SSH host key: {error}"));
    let stored = store.ssh_host_keys()?;
    let read = stored.iter().map(|bytes| PrivateKey::from_bytes(bytes).map_err(unusable));
    let mut keys = read.collect::<Result<Vec<_>, _>>()?;
    for algorithm in HOST_KEYS {
        if keys.iter().all(|key| key.algorithm() != algorithm) {
            let key = PrivateKey::random(&mut rand::rng(), algorithm).map_err(unusable)?;
            store.add_ssh_host_key(&key.to_bytes().map_err(unusable)?)?;
            keys.push(key);
        }
    }
    Ok(keys)
}

/// Refuses a caller before any key exchange. OpenSSH hides the lines before the identification,
/// so the text is also sent as a disconnection's reason.
pub(super) fn parting(text: &str) -> Vec<u8> {
    const DISCONNECT: u8 = 1;
    const BLOCK: usize = 8;
    let reason = text.trim_end();
    let payload = [
        &[DISCONNECT][..],
        &(Disconnect::ServiceNotAvailable as u32).to_be_bytes(),
        &(reason.len() as u32).to_be_bytes(),
        reason.as_bytes(),
        // No language tag.
        &0_u32.to_be_bytes(),
    ]
    .concat();
    // The length and the padding's own count take five bytes, and four is the least padding.
    let padding = 2 * BLOCK - (5 + payload.len()) % BLOCK;
    let length = (1 + payload.len() + padding) as u32;
    let lines = format!("{}{IDENTIFICATION}\r\n", text.replace('\n', "\r\n"));
    [lines.as_bytes(), &length.to_be_bytes(), &[padding as u8], &payload, &vec![0; padding]]
        .concat()
}
