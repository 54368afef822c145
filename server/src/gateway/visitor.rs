//! Somebody at a gateway: letting them in, and running a console for them.

use std::{
    io::{self, Cursor},
    net::IpAddr,
    path::PathBuf,
    pin::{Pin, pin},
    sync::Arc,
    time::Duration,
};

use portside_console::{
    Arrival, CommandError, Display, Ended, Files, InputLine, Memory, MemoryKey, Session,
    SharedInteractive, Style, Verdict, Workspace,
};
use portside_engine::{
    common::origin::{Origin, Tenant},
    peer::{Gateway, Security},
};
use portside_protocol::{Address, Code, Passcode, Refusal, hall::InviteCode};
use portside_rules::text::PlayerName;
use tokio::{
    io::{Chain, Join},
    sync::mpsc,
    time::{Instant, timeout},
};

use super::{
    link::{Connected, HostedLink},
    output_queue::OutputQueue,
};
use crate::{
    config::Config,
    net::{self, ListenerState, PARTING_TIME, Permit, Port, Sink, Source},
    runtime::{Node, login::LoginRequest},
    store::Credential,
};

/// A caller's stream, with its opening put back.
pub(super) type CallerStream = Join<Chain<Cursor<Vec<u8>>, Source>, Sink>;

pub(super) struct Visitor {
    pub(super) state: Arc<ListenerState>,
    /// The settings that they arrived under.
    pub(super) config: Arc<Config>,
    pub(super) port: Port,
    /// Whether a PROXY header gave their address.
    pub(super) is_proxied: bool,
    /// Their real address, which is the one that every limit counts.
    pub(super) caller: IpAddr,
    pub(super) origin: Origin,
    pub(super) security: Security,
    /// What they know the server as.
    pub(super) reached: Address,
    pub(super) permit: Permit,
    /// For reaching a console under a name.
    pub(super) deadline: Instant,
}

pub(super) fn time_to_console(config: &Config) -> Duration {
    6 * config.hello_time()
}

/// What somebody answers when asked who they are.
pub(super) enum Answer {
    Name(PlayerName),
    Passcode(Passcode),
}

/// How a visitor asks to be let in.
pub(super) struct Entry {
    pub(super) answer: Answer,
    /// What their device can prove next time.
    pub(super) device: Credential,
    pub(super) instance: u32,
    pub(super) take_over: bool,
}

/// What a console is shown on, and where its lines come from.
pub(super) struct ConsoleIo<'a> {
    pub(super) display: Box<dyn Display>,
    pub(super) style: Style,
    pub(super) lines: &'a mut mpsc::Receiver<Box<InputLine>>,
    /// Is given the console, once that runs.
    pub(super) attach: &'a (dyn Fn(SharedInteractive) + Sync),
}

impl Answer {
    pub(super) fn read(typed: &str) -> Result<Self, Refusal> {
        let illegal = |cause: String| Code::Illegal.because(cause);
        if Passcode::resembles(typed) {
            return typed.parse().map(Self::Passcode).map_err(|error| illegal(error.to_string()));
        }
        let name: PlayerName =
            typed.parse().map_err(|error| illegal(format!("the name {error}")))?;
        if portside_console::is_command(name.as_str()) {
            return Err(illegal(format!("{name} is a command, and a name must come first")));
        }
        Ok(Self::Name(name))
    }
}

impl Visitor {
    pub(super) fn node(&self) -> &Arc<Node> {
        &self.state.node
    }

    /// Whether they pass others on by HTTP, and are believed about who those are.
    pub(super) fn is_proxy(&self) -> bool {
        !self.is_proxied && self.port.has_proxy(self.caller, &self.config)
    }

    /// The refusal for one who has passed their deadline.
    pub(super) fn late(&self, what: &str) -> Refusal {
        let seconds = time_to_console(&self.config).as_secs();
        Code::TimedOut.because(format_args!("{what} within {seconds} seconds"))
    }

    /// Gives the visit a task of its own, which outlasts a stop long enough to say goodbye.
    pub(super) fn spawn<F>(self, visit: impl FnOnce(Self) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (state, tenant) = (self.state.clone(), Tenant::of(self.origin.digest(), None));
        let (node, visit) = (state.node.clone(), Box::pin(visit(self)));
        if tenant == Tenant::Server {
            state.tasks.spawn(visit);
        } else {
            state.tasks.spawn(async move { node.throttle(tenant, visit).await });
        }
    }

    /// Returns the connection, and the credential that proved its name.
    pub(super) async fn enter(
        &self,
        gateway: Gateway,
        entry: Entry,
    ) -> Result<(Box<Connected>, Credential), Refusal> {
        let (origin, security, address) = (self.origin, self.security, self.caller);
        let Entry { answer, device, instance, take_over } = entry;
        let connect = async {
            let (name, credential) = match answer {
                Answer::Name(name) => (name, device),
                Answer::Passcode(passcode) => {
                    let redeemed =
                        self.state.backend.redeem(passcode, device, origin, security).await?;
                    (redeemed.name, redeemed.credential)
                }
            };
            let request = LoginRequest {
                version: portside_protocol::VERSION,
                name,
                credential,
                bot: false,
                instance,
                take_over,
                origin,
                security,
                gateway,
            };
            let stream = net::connect_in_memory(&self.state, &request).await?;
            Ok::<_, Refusal>((Connected::new(stream).await?, credential))
        };
        let entered = Box::pin(connect).await;
        match &entered {
            Ok((connected, _)) => {
                tracing::info!(player = %connected.welcome.you.name, %address, gateway = gateway.name(), "connected");
            }
            Err(refusal) => self.node().note_refusal(address, Some(gateway), refusal.code),
        }
        entered
    }

    /// Runs the console until the player leaves. An error says why they had to.
    pub(super) async fn play(
        &self,
        connected: Box<Connected>,
        io: ConsoleIo<'_>,
        code: Option<InviteCode>,
        introduce: impl FnOnce(&mut portside_console::Console),
    ) -> Result<(), Refusal> {
        let Connected { link, relay, welcome, snapshot } = *connected;
        let memory = MemoryKey(PathBuf::new());
        let address = self.reached.clone();
        let arrival = Arrival {
            address,
            welcome,
            snapshot,
            note: None,
            is_serving: false,
            is_other_server: false,
            memory,
        };
        let tenant = Tenant::of(self.origin.digest(), None);
        let workspace = Hosted { node: self.node().clone(), tenant };
        let mut session =
            Box::new(Session::new(link, io.display, workspace, io.style, arrival, |console| {
                console.set_gateways(self.config.gateways());
                introduce(console);
            }));
        (io.attach)(session.shared_console());
        let mut console = pin!(async {
            let outcome = converse(&mut session, code, io.lines).await;
            if outcome.is_ok() {
                Box::pin(session.finish()).await;
            }
            outcome
        });
        tokio::select! {
            outcome = &mut console => outcome,
            () = relay.run() => console.await,
        }
    }
}

async fn converse(
    session: &mut Session<HostedLink, Hosted>,
    code: Option<InviteCode>,
    lines: &mut mpsc::Receiver<Box<InputLine>>,
) -> Result<(), Refusal> {
    if let Some(code) = code
        && Box::pin(session.join_on_arrival(&code)).await.map_err(goodbye)? == Verdict::Refused
    {
        let cause = format!("cannot join the match {code}; ask its host for a new code");
        return Err(Code::NotFound.because(cause));
    }
    session.converse(lines).await.map_err(goodbye)
}

fn goodbye(ended: Ended) -> Refusal {
    match ended {
        Ended::Link(error) => match error.downcast::<Refusal>() {
            Ok(refusal) => *refusal,
            Err(other) => Code::Internal.because(other),
        },
        Ended::Output(error) => Code::Limit.because(error),
    }
}

/// Runs the three parts of a visit together. `read` and `write` return when the caller has
/// gone, and `write` also once `output_queue` is closed and empty.
///
/// Returns what `play` did, unless the caller went first. They are borrowed, since a future that is
/// moved into another takes up its room twice.
pub(super) async fn attend<T, E>(
    output_queue: &OutputQueue,
    play: Pin<&mut impl Future<Output = Result<T, E>>>,
    mut read: Pin<&mut impl Future<Output = ()>>,
    mut write: Pin<&mut impl Future<Output = ()>>,
) -> Option<Result<T, E>> {
    let outcome = tokio::select! {
        biased;
        () = &mut read => return None,
        outcome = play => outcome,
        () = &mut write => return None,
    };
    output_queue.close();
    let last_words = async {
        tokio::select! {
            () = write => {}
            () = read => {}
        }
    };
    // A script's output is worth waiting for. Someone who is sent away may not be reading.
    let time_limit = if outcome.is_ok() { Duration::MAX } else { PARTING_TIME };
    let _ = timeout(time_limit, last_words).await;
    Some(outcome)
}

/// A workspace with no files, and no memory beyond the connection.
struct Hosted {
    node: Arc<Node>,
    tenant: Tenant,
}

impl Workspace for Hosted {
    fn recall(&self, _: &MemoryKey) -> Memory {
        Memory::default()
    }

    fn remember(&self, _: &MemoryKey, _: &Memory) -> io::Result<()> {
        Ok(())
    }

    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, CommandError> {
        Ok(Box::pin(self.node.compute(self.tenant, work)).await?)
    }

    fn files(&self) -> Result<&dyn Files, CommandError> {
        Err(CommandError::no_files())
    }
}
