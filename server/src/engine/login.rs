//! Proving a name, or claiming it.

use portside_protocol::{Code, Hello, Refusal};
use portside_rules::Bytes32;

use super::Live;
use crate::{
    ids::Origin,
    rooms::check_phrase,
    store::{Account, Write},
};

impl Live {
    /// The account that a hello has the right to.
    pub(crate) async fn authenticate(
        &self,
        hello: &Hello,
        origin: Origin,
    ) -> Result<Account, Refusal> {
        let journal = &self.engine.services.journal;
        journal.check()?;
        // A secret is 256 random bits, so a plain hash protects it, and comparing hashes
        // gives away nothing by its timing.
        let secret_hash = Bytes32::sha256(hello.secret);
        let look_up = || {
            let name = hello.name.clone();
            self.read(move |reader| reader.account(&name))
        };
        let mut account = look_up().await?;
        if account.is_none() {
            check_phrase(&hello.name.clone().into())?;
            self.check_new_name(origin)?;
            // Of two who claim a name at once the store takes one, so look again to see which.
            journal.queue(|step| {
                step.changes.write(Write::Claim { name: hello.name.clone(), secret_hash })
            });
            self.stored().await?;
            account = look_up().await?;
        }
        let taken = || {
            Code::NameTaken
                .because(format_args!("the name {} is taken; choose another", hello.name))
        };
        let mut account =
            account.filter(|account| account.secret_hash == Some(secret_hash)).ok_or_else(taken)?;
        if account.banned {
            return Err(Code::Banned
                .because(format_args!("the operator has banned {}", account.player.name)));
        }
        if hello.bot && !account.player.bot {
            account.player.bot = true;
            journal.queue(|step| step.changes.write(Write::DeclareBot(account.player.id)));
        }
        Ok(account)
    }

    fn check_new_name(&self, origin: Origin) -> Result<(), Refusal> {
        if origin.is_loopback() || self.new_names.lock().take(origin, self.clock.now()) {
            return Ok(());
        }
        let limit = self.engine.services.config.new_names_per_hour;
        Err(Code::Limit.because(format_args!(
            "the limit is {limit} new names an hour from one address (new_names_per_hour)"
        )))
    }
}
