//! Sending each caller on. The server never speaks first,
//! since that would break a native client on a slow link.

use std::{io::Cursor, net::SocketAddr, sync::Arc};

use portside_engine::peer::Gateway;
use portside_protocol::{Code, Encoding, Refusal};
use tokio::{
    io::AsyncReadExt,
    time::{Instant, timeout_at},
};

use super::{
    directions::Directions,
    opening::Opening,
    ssh::{self, SshGateway},
    telnet,
    visitor::{CallerStream, Visitor, time_to_console},
    web::{self, WebGateway},
};
use crate::{
    config::Config,
    net::{self, Accepted, Greeting, ListenerState, Opened, Port},
    store::{KeyStore, StoreError},
};

const READ_BYTES: usize = 512;
/// Enough for a passcode that is sent a key at a time. Each read looks through all that has come.
const MAX_READS: usize = 64;

pub(crate) struct Router {
    ssh: SshGateway,
    web: WebGateway,
}

impl Router {
    /// Makes the SSH host keys on first use.
    pub(crate) fn new(store: &mut dyn KeyStore) -> Result<Self, StoreError> {
        Ok(Self { ssh: SshGateway::new(store)?, web: WebGateway::new(store)? })
    }

    pub(crate) fn ssh_fingerprints(&self) -> Vec<String> {
        self.ssh.fingerprints()
    }

    /// Returns once the caller has a task of their own, or has been turned away.
    pub(crate) async fn route(self: Arc<Self>, state: Arc<ListenerState>, accepted: Accepted) {
        let Some(opened) = net::open(&state, accepted).await else { return };
        let first_byte = opened.first_byte.filter(|_| opened.port == Port::Game);
        let Some(encoding) = first_byte.and_then(Encoding::of_first_byte) else {
            return Box::pin(self.route_to_gateway(&state, opened)).await;
        };
        net::greet(&state, Greeting::native(opened, encoding)).await;
    }

    async fn route_to_gateway(&self, state: &Arc<ListenerState>, mut opened: Opened) {
        let (opening, seen) = read_opening(&mut opened).await;
        let is_open = opening.is_some_and(|opening| is_open(opening, &opened));
        let Opened {
            source,
            sink,
            port,
            security,
            address,
            local_address,
            origin,
            config,
            is_proxied,
            ..
        } = opened;
        let stream = tokio::io::join(Cursor::new(seen).chain(source), sink);
        let game_port =
            if port == Port::Game { local_address.port() } else { config.listen.port() };
        let reached = SocketAddr::new(local_address.ip().to_canonical(), game_port);
        let reached = config.public_address().unwrap_or(reached.into());
        // Only a request says whom a proxy is passing on.
        let permit = match opening {
            Some(Opening::Http) => opened.permit,
            _ => opened.permit.and_then(|permit| permit.assigned(origin)),
        };
        let permit = match permit {
            Ok(permit) if is_open => permit,
            permit => {
                let refusal = permit
                    .as_ref()
                    .err()
                    .cloned()
                    .unwrap_or_else(|| closed(opening, port, &config));
                state.node.note_refusal(address.ip(), opening.and_then(gateway_of), refusal.code);
                let text = Directions::new(&config, &reached, Some(address.ip())).after(&refusal);
                let has_page = config.has_plain_access() || config.has_certificate();
                return turn_away(stream, opening, refusal.code, &text, has_page).await;
            }
        };

        let caller = address.ip().to_canonical();
        let (state, deadline) = (state.clone(), Instant::now() + time_to_console(&config));
        let visitor = Visitor {
            state,
            config,
            port,
            caller,
            is_proxied,
            origin,
            security,
            reached,
            permit,
            deadline,
        };
        match opening {
            Some(Opening::Http) => Box::pin(self.web.serve(visitor, stream)).await,
            Some(Opening::Ssh) => self.ssh.serve(visitor, stream),
            opening => telnet::serve(visitor, stream, opening == Some(Opening::Telnet)),
        }
    }
}

fn gateway_of(opening: Opening) -> Option<Gateway> {
    match opening {
        Opening::Ssh => Some(Gateway::Ssh),
        Opening::Http => Some(Gateway::Web),
        Opening::Telnet | Opening::Text => Some(Gateway::Telnet),
        Opening::Endless => None,
    }
}

/// With all that was read, to be read again by the gateway.
async fn read_opening(opened: &mut Opened) -> (Option<Opening>, Vec<u8>) {
    let mut seen = Vec::new();
    for _ in 0..MAX_READS {
        if opened.first_byte.is_none() || Opening::of(&seen).is_some() {
            break;
        }
        seen.reserve(READ_BYTES);
        let read = timeout_at(opened.deadline, opened.source.read_buf(&mut seen)).await;
        if !matches!(read, Ok(Ok(1..))) {
            break;
        }
    }
    // The gateway keeps it for as long as the visit lasts.
    seen.shrink_to_fit();
    (Opening::of(&seen), seen)
}

fn is_open(opening: Opening, opened: &Opened) -> bool {
    let (caller, config) = (opened.address.ip(), &opened.config);
    match opening {
        // Whether the app is open is for its gateway to say, which can read the request.
        Opening::Http => true,
        _ if opened.port != Port::Game => false,
        Opening::Ssh => config.ssh,
        Opening::Telnet | Opening::Text => config.plain_access.admits(caller),
        Opening::Endless => false,
    }
}

/// Why an opening leads nowhere.
fn closed(opening: Option<Opening>, port: Port, config: &Config) -> Refusal {
    match opening {
        Some(Opening::Ssh | Opening::Telnet | Opening::Text) if port != Port::Game => {
            Code::WrongPlace.because("this port is only for browsers")
        }
        Some(Opening::Ssh) => Code::WrongPlace.because("SSH is closed here"),
        Some(Opening::Http | Opening::Telnet | Opening::Text) => {
            let whom = if config.has_plain_access() { "to other networks" } else { "here" };
            Code::WrongPlace.because(format_args!("telnet is closed {whom}"))
        }
        Some(Opening::Endless) => Code::TooLarge.because("the limit is 8 KiB for a first line"),
        None => {
            let advice = if config.has_plain_access() { "; in telnet, press Enter" } else { "" };
            let seconds = config.hello_seconds;
            Code::TimedOut.because(format_args!("no line came within {seconds} seconds{advice}"))
        }
    }
}

/// Says `text` in a form that the caller's program will show.
async fn turn_away(
    stream: CallerStream,
    opening: Option<Opening>,
    code: Code,
    text: &str,
    has_page: bool,
) {
    let bytes = match opening {
        Some(Opening::Ssh) => ssh::parting(text),
        Some(Opening::Http) => web::parting(code, text),
        // A browser's spare connection would show anything else as a broken page.
        None | Some(Opening::Endless) if has_page => web::parting(code, text),
        _ => text.into(),
    };
    let (source, sink) = stream.into_inner();
    net::say_last(source, sink, &bytes).await;
}
