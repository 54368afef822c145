//! Which server is at which address.

use std::{io, path::PathBuf};

use portside_protocol::Address;
use portside_rules::text::PlayerName;

use super::{
    Dialled, Home, LinkError,
    home::{self, file_error},
    keyring::{Keyring, ServerId},
};
use crate::save::Access;

fn pin_file(home: &Home, address: &Address) -> PathBuf {
    home.known_servers().join(format!("{}@{}", address.host().replace(':', "~"), address.port()))
}

pub(super) fn pinned(home: &Home, address: &Address) -> Result<Option<ServerId>, LinkError> {
    let path = pin_file(home, address);
    home::read(&path)?
        .map(|text| text.parse().map_err(|cause| file_error(&path)(io::Error::other(cause))))
        .transpose()
}

pub(super) fn pin(home: &Home, address: &Address, server: &ServerId) -> Result<(), LinkError> {
    let path = pin_file(home, address);
    home::write(&path, &server.to_string(), Access::Private).map_err(file_error(&path))
}

pub(super) fn known_addresses(home: &Home) -> Result<Vec<Address>, LinkError> {
    let address = |file: String| {
        let (host, port) = file.rsplit_once('@')?;
        Address::parse(&host.replace('~', ":"), port.parse().ok()?).ok()
    };
    Ok(home::list(&home.known_servers())?.into_iter().filter_map(address).collect())
}

fn identify(address: &Address, dialled: &Dialled) -> ServerId {
    if dialled.proof().is_vouched_for {
        ServerId::host(address)
    } else {
        ServerId::Key(dialled.proof().key)
    }
}

/// Whose secrets may be sent down this line.
pub(super) fn judge(
    home: &Home,
    address: &Address,
    dialled: &Dialled,
) -> Result<ServerId, LinkError> {
    let (server, proven_key) = (identify(address, dialled), ServerId::Key(dialled.proof().key));
    if dialled.proof().is_vouched_for {
        Keyring::new(home, &server).adopt(&Keyring::new(home, &proven_key))?;
    }
    if dialled.is_loopback() {
        return Ok(server);
    }
    match pinned(home, address)? {
        Some(known) if known == server => return Ok(server),
        None => {}
        Some(known) if known == proven_key => {}
        // An authority vouches for the host, but not that it is the server whose key it once
        // showed: it may have been relaying another's. So only the user can move names to it.
        Some(known)
            if dialled.proof().is_vouched_for && Keyring::new(home, &known).all()?.is_empty() => {}
        Some(_) => return Err(LinkError::KeyChanged(address.clone())),
    }
    pin(home, address, &server).map(|()| server)
}

/// Notes where a server welcomed `name`. On loopback this is never enforced, and only lets
/// [`trust`] find the names, so an older note stays while its names may be locked out.
pub(super) fn remember(
    home: &Home,
    address: &Address,
    server: &ServerId,
    name: &PlayerName,
) -> Result<(), LinkError> {
    match pinned(home, address)? {
        Some(known) if Keyring::new(home, &known).get(name)?.is_none() => Ok(()),
        _ => pin(home, address, server),
    }
}

/// An address where `server` still proves its key.
async fn find_elsewhere(home: &Home, server: &ServerId) -> Result<Option<Address>, LinkError> {
    for address in known_addresses(home)? {
        if pinned(home, &address)?.as_ref() == Some(server)
            && Dialled::new(&address).await.is_ok_and(|line| identify(&address, &line) == *server)
        {
            return Ok(Some(address));
        }
    }
    Ok(None)
}

/// Accepts the key that a server shows now, and gives it the names held under its old one.
pub(crate) async fn trust(home: &Home, address: &Address) -> Result<String, LinkError> {
    let dialled = Dialled::new(address).await?;
    let server = identify(address, &dialled);
    let kept = match pinned(home, address)? {
        Some(known) if known == server => {
            return Ok(format!("The key of {address} is trusted already."));
        }
        // Whoever is here may only have been relaying that server, and is not owed its secrets.
        Some(known) if let Some(elsewhere) = find_elsewhere(home, &known).await? => {
            format!("none, as the old key still answers at {elsewhere}")
        }
        Some(known) => {
            let (old, new) = (Keyring::new(home, &known), Keyring::new(home, &server));
            let kept = new.adopt(&old)?;
            if let Some(name) = old.last_used()? {
                new.note_used(&name)?;
            }
            kept.to_string()
        }
        None => "0".into(),
    };
    pin(home, address, &server)?;
    Ok(format!(
        "Now trusting {address}, with the key\n{}\nNames kept: {kept}.",
        dialled.proof().key
    ))
}
