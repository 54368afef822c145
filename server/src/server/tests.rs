//! A whole server on real sockets, with a store that hangs, fails or panics on cue.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use futures::StreamExt;
use parking_lot::Mutex;
use portside_engine::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    store::{RecordId, RoomListing, StoredTournament},
};
use portside_protocol::{
    Call, Code, Encoding, Event, Framing, Hello, Notice, Refusal, Reply, Request, ServerMessage,
    api::TournamentId,
    battleships::GameId,
    hall::{self, InviteCode, Query, Stats},
};
use portside_rules::{Bytes32, text::PlayerName};
use tempfile::TempDir;
use tokio::{io::AsyncWriteExt, net::TcpStream, sync::oneshot, task::JoinHandle, time::timeout};
use tokio_util::codec::FramedRead;

use super::{Server, Stopped, start::Parts};
use crate::{
    config::Config,
    runtime::Runtime,
    store::{
        Account, Changes, Committed, Credential, DbError, KeyPair, KeyStore, Perspective, Reader,
        Recovered, Sanction, Store, StoreError, StoredGame, StoredMessage, StoredReport,
        StoredRoom, sqlite::SqliteStore,
    },
};

/// Something to run once, on the store's thread or a reader's.
#[derive(Clone, Default)]
struct Hook(Arc<Mutex<Option<Action>>>);

type Action = Box<dyn FnOnce() -> Result<(), DbError> + Send>;

impl Hook {
    fn set(&self, action: impl FnOnce() -> Result<(), DbError> + Send + 'static) {
        *self.0.lock() = Some(Box::new(action));
    }

    /// Returns word that the thread has got there, and something to drop to let it go on.
    fn block(&self) -> (oneshot::Receiver<()>, mpsc::Sender<()>) {
        let ((arrive, arrived), (release, released)) = (oneshot::channel(), mpsc::channel());
        self.set(move || {
            let _ = arrive.send(());
            let _ = released.recv();
            Ok(())
        });
        (arrived, release)
    }

    fn run(&self) -> Result<(), DbError> {
        let action = self.0.lock().take();
        action.map_or(Ok(()), |action| action())
    }
}

#[derive(Clone, Default)]
struct Hooks {
    before_commit: Hook,
    before_upkeep: Hook,
    after_account: Hook,
}

struct Hooked<T>(T, Hooks);

impl Store for Hooked<SqliteStore> {
    fn recover(&mut self) -> Result<Recovered, StoreError> {
        self.0.recover()
    }

    fn commit(&mut self, number: i64, at: Moment, changes: &Changes) -> Result<Committed, DbError> {
        self.1.before_commit.run()?;
        self.0.commit(number, at, changes)
    }

    fn check_fence(&mut self) -> Result<(), DbError> {
        self.0.check_fence()
    }

    fn maintain(&mut self) -> Result<(), DbError> {
        self.1.before_upkeep.run()?;
        self.0.maintain()
    }

    fn reserve(&mut self, players: &[Player]) -> Result<(), StoreError> {
        self.0.reserve(players)
    }

    fn reader(&self) -> Result<Box<dyn Reader>, StoreError> {
        Ok(Box::new(Hooked(self.0.reader()?, self.1.clone())))
    }
}

impl KeyStore for Hooked<SqliteStore> {
    fn key_pair(&mut self) -> Result<Option<KeyPair>, StoreError> {
        self.0.key_pair()
    }

    fn set_key_pair(&mut self, pair: &KeyPair) -> Result<(), StoreError> {
        self.0.set_key_pair(pair)
    }

    fn ssh_host_keys(&mut self) -> Result<Vec<Vec<u8>>, StoreError> {
        self.0.ssh_host_keys()
    }

    fn add_ssh_host_key(&mut self, key: &[u8]) -> Result<(), StoreError> {
        self.0.add_ssh_host_key(key)
    }
}

impl Reader for Hooked<Box<dyn Reader>> {
    fn account(&self, name: &PlayerName) -> Result<Option<Account>, DbError> {
        let account = self.0.account(name);
        self.1.after_account.run()?;
        account
    }

    fn accounts(&self, players: &[PlayerId]) -> Result<Vec<Account>, DbError> {
        self.0.accounts(players)
    }

    fn holder(&self, credential: &Credential, now: Moment) -> Result<Option<PlayerName>, DbError> {
        self.0.holder(credential, now)
    }

    fn open_reports(&self) -> Result<u64, DbError> {
        self.0.open_reports()
    }

    fn messages(&self, player: PlayerId) -> Result<Vec<StoredMessage>, DbError> {
        self.0.messages(player)
    }

    fn idle_rooms(&self) -> Result<Vec<(RoomId, Option<RoomListing>)>, DbError> {
        self.0.idle_rooms()
    }

    fn checkpoint(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError> {
        self.0.checkpoint(room)
    }

    fn tournament(&self, code: &InviteCode) -> Result<Option<StoredTournament>, DbError> {
        self.0.tournament(code)
    }

    fn tournament_with_id(&self, id: &TournamentId) -> Result<Option<StoredTournament>, DbError> {
        self.0.tournament_with_id(id)
    }

    fn players_of(&self, game: GameId) -> Result<Option<[Player; 2]>, DbError> {
        self.0.players_of(game)
    }

    fn take_damaged(&self) -> Vec<RecordId> {
        self.0.take_damaged()
    }

    fn stats(&self, player: PlayerId, now: Moment) -> Result<Stats, DbError> {
        self.0.stats(player, now)
    }

    fn against_bots(&self, player: PlayerId) -> Result<[u32; 2], DbError> {
        self.0.against_bots(player)
    }

    fn top(&self, now: Moment) -> Result<Vec<Stats>, DbError> {
        self.0.top(now)
    }

    fn top_bots(&self, now: Moment) -> Result<Vec<Stats>, DbError> {
        self.0.top_bots(now)
    }

    fn head_to_head(&self, a: PlayerId, b: PlayerId) -> Result<[u32; 2], DbError> {
        self.0.head_to_head(a, b)
    }

    fn history(
        &self,
        whose: Perspective,
        before: Option<u64>,
        count: u32,
    ) -> Result<Vec<StoredGame>, DbError> {
        self.0.history(whose, before, count)
    }

    fn game(&self, whose: Perspective, game: GameId) -> Result<Option<StoredGame>, DbError> {
        self.0.game(whose, game)
    }

    fn names_from(
        &self,
        address: std::net::IpAddr,
        now: Moment,
    ) -> Result<Vec<PlayerName>, DbError> {
        self.0.names_from(address, now)
    }

    fn penalised(&self) -> Result<Vec<Account>, DbError> {
        self.0.penalised()
    }

    fn reports(&self) -> Result<Vec<StoredReport>, DbError> {
        self.0.reports()
    }

    fn room(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError> {
        self.0.room(room)
    }
}

struct Running {
    address: std::net::SocketAddr,
    runtime: Arc<Runtime>,
    hooks: Hooks,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Stopped>,
    _folder: TempDir,
}

impl Running {
    async fn start() -> Self {
        let (folder, hooks) = (tempfile::tempdir().unwrap(), Hooks::default());
        let config = Config { listen: ([127, 0, 0, 1], 0).into(), ..Config::new(folder.path()) };
        let store = Hooked(SqliteStore::open(folder.path()).unwrap(), hooks.clone());
        let server = Server::assemble(Parts::alone(store, config).unwrap(), None).await.unwrap();
        let (address, runtime) = (server.address(), server.core.backend().runtime().unwrap());
        let (stop, stopping) = oneshot::channel();
        let task = tokio::spawn(server.run(async { stopping.await.unwrap_or(()) }));
        Self { address, runtime, hooks, stop, task, _folder: folder }
    }

    async fn dial(&self, name: &str) -> Client {
        let stream = TcpStream::connect(self.address).await.unwrap();
        let mut client = Client(Framing::read(stream, Encoding::Bincode));
        let (name, secret) = (name.parse().unwrap(), Bytes32::sha256(name));
        client
            .write(&Hello { version: 2, name, secret, bot: false, instance: 0, take_over: true })
            .await;
        client
    }

    async fn enter(&self, name: &str) -> Client {
        let mut client = self.dial(name).await;
        client.until(|message| matches!(message, ServerMessage::Event(_)).then_some(())).await;
        client
    }

    /// What `/healthz` goes by.
    fn health(&self) -> Result<(), Refusal> {
        self.runtime.services().stall.check()
    }
}

struct Client(FramedRead<TcpStream, Framing>);

impl Client {
    async fn write(&mut self, message: &impl serde::Serialize) {
        let mut frame = Vec::new();
        Encoding::Bincode.encode(message, &mut frame);
        self.0.get_mut().write_all(&frame).await.unwrap();
    }

    async fn send(&mut self, id: u64, request: impl Into<Request>) {
        self.write(&Call { id, request: request.into() }).await;
    }

    async fn until<T>(&mut self, pick: impl Fn(ServerMessage) -> Option<T>) -> T {
        loop {
            let frame = timeout(Duration::from_secs(60), self.0.next()).await.unwrap();
            if let Some(picked) = pick(Encoding::Bincode.decode(&frame.unwrap().unwrap()).unwrap())
            {
                return picked;
            }
        }
    }

    async fn answer(&mut self) -> (u64, Result<Reply, Code>) {
        self.until(|message| match message {
            ServerMessage::Reply { id, reply } => Some((id, Ok(reply))),
            ServerMessage::Refused { id, refusal } => Some((id, Err(refusal.code))),
            _ => None,
        })
        .await
    }

    async fn notice(&mut self) -> Notice {
        self.until(|message| match message {
            ServerMessage::Event(Event::Notice(notice)) => Some(notice),
            _ => None,
        })
        .await
    }

    /// Fails if it is welcomed or answered first.
    async fn goodbye(&mut self) -> Code {
        self.until(|message| match message {
            ServerMessage::Goodbye(refusal) => Some(refusal.code),
            ServerMessage::Welcome(_) | ServerMessage::Reply { .. } => panic!("{message:?} came"),
            _ => None,
        })
        .await
    }
}

fn invite() -> hall::Request {
    hall::Request::Invite { terms: Default::default() }
}

#[tokio::test]
async fn a_hung_commit_is_a_stall_and_loses_nothing() {
    let server = Running::start().await;
    let (mut ann, mut bob) = (server.enter("ann").await, server.enter("bob").await);
    let (_, release) = server.hooks.before_commit.block();
    ann.send(1, invite()).await;
    ann.send(2, Query::Top).await;
    assert_eq!(bob.notice().await, Notice::Paused { cause: "the disk is not answering".into() });
    assert!(server.health().is_err());
    // Her query could not see her own change. His has none to wait for.
    assert_eq!(ann.answer().await, (2, Err(Code::Storage)));
    bob.send(1, Query::Top).await;
    assert!(bob.answer().await.1.is_ok());
    bob.send(2, invite()).await;
    assert_eq!(bob.answer().await, (2, Err(Code::Storage)));

    drop(release);
    assert!(matches!(ann.answer().await, (1, Ok(_))));
    assert_eq!(bob.notice().await, Notice::Resumed);
    assert_eq!(server.health(), Ok(()));
}

#[tokio::test]
async fn stopping_does_not_wait_for_a_hung_commit_or_confirm_it() {
    let server = Running::start().await;
    let mut ann = server.enter("ann").await;
    let (hung, _release) = server.hooks.before_commit.block();
    ann.send(1, invite()).await;
    hung.await.unwrap();
    drop(server.stop);
    assert_eq!(ann.goodbye().await, Code::ShuttingDown);
    assert_eq!(server.task.await.unwrap().failure, None);
}

#[tokio::test]
async fn a_panic_in_a_commit_fails_health_and_stops_the_server() {
    let mut server = Running::start().await;
    let mut ann = server.enter("ann").await;
    server.hooks.before_commit.set(|| panic!("on cue"));
    ann.send(1, invite()).await;
    assert_eq!(ann.goodbye().await, Code::ShuttingDown);
    let failure = (&mut server.task).await.unwrap().failure.unwrap();
    assert!(failure.to_string().starts_with("the committer stopped"), "{failure}");
    assert!(server.health().is_err());
}

#[tokio::test]
async fn a_failed_checkpoint_is_counted_and_play_goes_on() {
    let server = Running::start().await;
    let mut ann = server.enter("ann").await;
    server.hooks.before_upkeep.set(|| Err(DbError::Unavailable("disk I/O error".into())));
    for (id, request) in [(1, invite()), (2, hall::Request::Leave), (3, invite())] {
        ann.send(id, request).await;
        assert!(ann.answer().await.1.is_ok());
    }
    assert_eq!(server.runtime.services().metrics.maintenance_failures.get(), 1);
}

#[tokio::test]
async fn a_ban_that_commits_during_a_login_refuses_it() {
    let server = Running::start().await;
    drop(server.enter("ann").await);
    let ann = server.runtime.account("ann".parse().unwrap()).await.unwrap().player.id;
    let (looked_up, release) = server.hooks.after_account.block();
    let mut again = server.dial("ann").await;
    looked_up.await.unwrap();
    server.runtime.with_hall(|hall, cx| {
        hall.moderation().sanction(ann, Sanction::Ban(Default::default()), cx)
    });
    server.runtime.stored().await.unwrap();
    drop(release);
    assert_eq!(again.goodbye().await, Code::Banned);
}
