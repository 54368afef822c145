//! Moving names to another machine.

use std::{collections::BTreeSet, io};

use portside_files::Document;
use portside_protocol::{Address, DEFAULT_PORT};
use portside_rules::text::{PlayerName, fold};
use serde::{Deserialize, Serialize};

use super::{
    Home, LinkError,
    home::{self, file_error},
    keyring::{Credential, Keyring, ServerId},
    trust,
};

/// The content of an identity export.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Identities {
    servers: Vec<Server>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Server {
    server: ServerId,
    /// Where it was last seen, so that the new machine need not trust on first use.
    addresses: Vec<String>,
    last_used: Option<PlayerName>,
    names: Vec<Credential>,
}

impl Document for Identities {
    const FORMAT: &'static str = "portside-identities";
}

impl Identities {
    /// Each name once, however many servers it is held on.
    pub(crate) fn names(&self) -> Vec<&str> {
        let credentials = self.servers.iter().flat_map(|server| &server.names);
        let names: BTreeSet<_> = credentials.map(|credential| credential.name.as_str()).collect();
        names.into_iter().collect()
    }
}

/// Every name in the home, or only `only`.
pub(crate) fn export_identities(
    home: &Home,
    only: Option<&PlayerName>,
) -> Result<Identities, LinkError> {
    let is_wanted =
        |name: &PlayerName| only.is_none_or(|only| fold(only.as_str()) == fold(name.as_str()));
    let pins = trust::known_addresses(home)?
        .into_iter()
        .map(|address| Ok((trust::pinned(home, &address)?, address)));
    let pins = pins.collect::<Result<Vec<_>, LinkError>>()?;
    let mut servers = Vec::new();
    for server in
        home::list(&home.identities())?.iter().filter_map(|folder| folder.parse::<ServerId>().ok())
    {
        let keyring = Keyring::new(home, &server);
        let names: Vec<_> =
            keyring.all()?.into_iter().filter(|credential| is_wanted(&credential.name)).collect();
        let Some(first) = names.first() else { continue };
        let last_used = keyring.last_used()?.filter(is_wanted).or_else(|| Some(first.name.clone()));
        let addresses = pins
            .iter()
            .filter(|(pinned, _)| pinned.as_ref() == Some(&server))
            .map(|(_, address)| address.to_string())
            .collect();
        servers.push(Server { server, addresses, last_used, names });
    }
    Ok(Identities { servers })
}

/// Adds the names to the home. If any would replace a different secret, none is added.
pub(crate) fn import_identities(home: &Home, identities: &Identities) -> Result<(), LinkError> {
    for Server { server, names, .. } in &identities.servers {
        let keyring = Keyring::new(home, server);
        for credential in names {
            if keyring.get(&credential.name)?.is_some_and(|kept| kept.secret != credential.secret) {
                let cause = io::Error::other(
                    "it holds another secret for that name; move it away to import this one",
                );
                return Err(file_error(&keyring.files(&credential.name).path("json"))(cause));
            }
        }
    }
    for Server { server, addresses, last_used, names } in &identities.servers {
        let keyring = Keyring::new(home, server);
        for credential in names {
            keyring.add(credential.clone())?;
        }
        if let Some(name) = last_used {
            keyring.note_used(name)?;
        }
        for address in
            addresses.iter().filter_map(|address| Address::parse(address, DEFAULT_PORT).ok())
        {
            if trust::pinned(home, &address)?.is_none() {
                trust::pin(home, &address, server)?;
            }
        }
    }
    Ok(())
}
