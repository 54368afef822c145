//! Proving a name or claiming it, and coming in under it.

use std::sync::Arc;

use portside_protocol::{Code, Dialect, Hello, Refusal};
use portside_rules::{Bytes32, text::PlayerName};

use super::{Runtime, caller::Caller};
use crate::{
    common::{
        ids::ConnectionId,
        origin::{Origin, Tenant},
    },
    engine::{
        hall::{Hall, Login, LoginError},
        peer::Peer,
        rooms::check_phrase,
    },
    store::{Account, Write},
};

impl Runtime {
    /// Lets a connection in, if its hello has the right to its name. The welcome is queued.
    pub(crate) async fn log_in(
        self: &Arc<Self>,
        connection: ConnectionId,
        hello: &Hello,
        dialect: Dialect,
        origin: Origin,
    ) -> Result<Caller, Refusal> {
        loop {
            // Every sanction so far is then in what the store answers, and the hall knows of any
            // that come later.
            let sanctions = self.engine.read_hall(Hall::sanctions);
            self.stored().await?;
            let Account { player, muted, visiting, .. } = self.authenticate(hello, origin).await?;
            let peer = Arc::new(Peer::new(connection, player, origin, hello.instance));
            let (version, take_over) = (dialect.version, hello.take_over);
            let login = Login { version, take_over, muted, visiting, sanctions };
            match self.with_engine(|engine, cx| engine.connect(&peer, login, cx)) {
                Ok(()) => return Ok(Caller::new(self.clone(), peer, dialect)),
                Err(LoginError::Refused(refusal)) => return Err(refusal),
                Err(LoginError::Outdated) => {}
            }
        }
    }

    async fn authenticate(&self, hello: &Hello, origin: Origin) -> Result<Account, Refusal> {
        // A secret is 256 random bits, so a plain hash protects it, and comparing hashes
        // gives away nothing by its timing.
        let (name, secret_hash) = (&hello.name, Bytes32::sha256(hello.secret));
        let mut account = self.look_up(name, origin).await?;
        if account.is_none() {
            check_phrase(&name.clone().into())?;
            self.budgets.take_name(origin, self.now())?;
            self.write(Write::Claim { name: name.clone(), secret_hash });
            self.stored().await?;
            // Of two who claim a name at once the store takes one, so look again to see which.
            account = self.look_up(name, origin).await?;
        }
        let Some(mut account) = account.filter(|found| found.secret_hash == Some(secret_hash))
        else {
            let cause = format!("the name {name} is taken; choose another");
            return Err(Code::NameTaken.because(cause));
        };
        if account.banned {
            let cause = format!("the operator has banned {}", account.player.name);
            return Err(Code::Banned.because(cause));
        }
        if hello.bot && !account.player.bot {
            account.player.bot = true;
            self.write(Write::DeclareBot(account.player.id));
        }
        Ok(account)
    }

    async fn look_up(&self, name: &PlayerName, origin: Origin) -> Result<Option<Account>, Refusal> {
        let name = name.clone();
        self.read(Tenant::of(origin.digest(), None), move |reader| reader.account(&name)).await
    }

    fn write(&self, write: Write) {
        self.with_engine(|_, cx| cx.transaction.changes.write(write));
    }
}
