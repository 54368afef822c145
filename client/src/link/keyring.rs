//! The names that this home holds on one server.

use std::{
    fmt,
    fs::{self, File, TryLockError},
    io,
    path::PathBuf,
    str::FromStr,
};

use portside_protocol::Address;
use portside_rules::{
    Bytes32,
    text::{PlayerName, fold},
};
use rand::{TryRng, rngs::SysRng};
use serde::{Deserialize, Serialize};

use super::{
    Home, LinkError,
    home::{self, file_error},
};
use crate::save::Access;

/// What a server proved: `key-HASH`, or `host-NAME` when a certificate authority vouched.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) enum ServerId {
    Key(Bytes32),
    Host(String),
}

impl ServerId {
    pub(super) fn host(address: &Address) -> Self {
        Self::Host(address.host().replace([':', '%'], "_"))
    }
}

impl FromStr for ServerId {
    type Err = &'static str;

    /// Strict, because the id becomes a folder's name.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = match text.split_once('-') {
            Some(("key", hash)) => hash.parse().ok().map(Self::Key),
            Some(("host", name)) => {
                Address::parse(name, 0).ok().map(|address| Self::host(&address))
            }
            _ => None,
        };
        id.ok_or("a server is key-HASH or host-NAME")
    }
}

impl fmt::Display for ServerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(hash) => write!(f, "key-{hash}"),
            Self::Host(name) => write!(f, "host-{name}"),
        }
    }
}

impl TryFrom<String> for ServerId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<ServerId> for String {
    fn from(id: ServerId) -> Self {
        id.to_string()
    }
}

/// A name and its secret: the content of an identity file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Credential {
    pub(super) name: PlayerName,
    pub(super) secret: Bytes32,
}

pub(super) struct Keyring {
    folder: PathBuf,
}

/// Where one name's own files are kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlayerFiles {
    stem: PathBuf,
}

impl PlayerFiles {
    pub(crate) fn path(&self, extension: &str) -> PathBuf {
        self.stem.with_extension(extension)
    }

    /// The console's list of ignored names, and its copy of the game for checking fair play.
    pub(crate) fn memory(&self) -> PathBuf {
        self.path("memory")
    }
}

/// Marks a name as in use by this process, until it is dropped.
pub(super) struct NameLock {
    /// Absent in a home that cannot be written to.
    _file: Option<File>,
    /// Whether no other running client had the name.
    pub(super) is_alone: bool,
    /// The same for each client that has the name alone, so that a restarted client can
    /// replace its own dead connection before the server has noticed it.
    pub(super) instance: u32,
}

impl Keyring {
    pub(super) fn new(home: &Home, server: &ServerId) -> Self {
        Self { folder: home.identities().join(server.to_string()) }
    }

    pub(super) fn files(&self, name: &PlayerName) -> PlayerFiles {
        PlayerFiles {
            stem: self.folder.join(fold(name.as_str()).replace(['.', '/', '\\', ':'], "_")),
        }
    }

    pub(super) fn get(&self, name: &PlayerName) -> Result<Option<Credential>, LinkError> {
        read_credential(&self.files(name).path("json"))
    }

    pub(super) fn all(&self) -> Result<Vec<Credential>, LinkError> {
        let files = home::list(&self.folder)?.into_iter().filter(|file| file.ends_with(".json"));
        files.filter_map(|file| read_credential(&self.folder.join(file)).transpose()).collect()
    }

    /// Saves a credential, unless there is one for that name. Returns whichever is now kept.
    pub(super) fn add(&self, credential: Credential) -> Result<Credential, LinkError> {
        if let Some(kept) = self.get(&credential.name)? {
            return Ok(kept);
        }
        let path = self.files(&credential.name).path("json");
        match home::write(&path, &serde_json::json!(credential).to_string(), Access::NewSecret) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Ok(self.get(&credential.name)?.unwrap_or(credential))
            }
            outcome => outcome.map(|()| credential).map_err(file_error(&path)),
        }
    }

    /// The secret for a name, made and saved if there is none, and whether it is new.
    pub(super) fn secret(&self, name: &PlayerName) -> Result<(Bytes32, bool), LinkError> {
        let fresh = self.fresh_secret()?;
        let kept = self.add(Credential { name: name.clone(), secret: fresh })?.secret;
        Ok((kept, kept == fresh))
    }

    pub(super) fn fresh_secret(&self) -> Result<Bytes32, LinkError> {
        let mut fresh = [0; 32];
        SysRng
            .try_fill_bytes(&mut fresh)
            .map_err(|error| file_error(&self.folder)(io::Error::other(error)))?;
        Ok(fresh.into())
    }

    /// Saves a credential that the server has just accepted, in place of any for that name.
    pub(super) fn replace(&self, credential: &Credential) -> Result<(), LinkError> {
        let path = self.files(&credential.name).path("json");
        home::write(&path, &serde_json::json!(credential).to_string(), Access::Private)
            .map_err(file_error(&path))
    }

    /// Drops a secret that claimed nothing, so that it cannot stand in the way of an import.
    pub(super) fn forget(&self, name: &PlayerName) {
        for extension in ["json", "lock"] {
            let _ = fs::remove_file(self.files(name).path(extension));
        }
    }

    /// If the home allows no lock, the server alone decides whether the name is in use.
    pub(super) fn lock(&self, name: &PlayerName) -> NameLock {
        let path = self.files(name).path("lock");
        let lock = || {
            match home::write(&path, &rand::random::<u32>().to_string(), Access::NewSecret) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
            // One client at a time, or two could both find the name free between these locks.
            let turn = File::create(self.folder.join("choosing"))?;
            turn.lock()?;
            // NFS gives an exclusive lock only on a file that is open for writing.
            let file = File::options().read(true).write(true).open(&path)?;
            let is_alone = match file.try_lock() {
                Err(TryLockError::Error(error)) => return Err(error),
                outcome => outcome.is_ok(),
            };
            if is_alone {
                file.unlock()?;
            }
            // Shared, so that a client that takes the name over still holds it when this one exits.
            file.lock_shared()?;
            let own = io::read_to_string(&file)?.trim().parse().ok().filter(|_| is_alone);
            Ok(NameLock { _file: Some(file), is_alone, instance: own.unwrap_or_else(rand::random) })
        };
        lock().unwrap_or_else(|_| NameLock {
            _file: None,
            is_alone: true,
            instance: rand::random(),
        })
    }

    pub(super) fn last_used(&self) -> Result<Option<PlayerName>, LinkError> {
        Ok(home::read(&self.folder.join("last-name"))?.and_then(|name| name.parse().ok()))
    }

    pub(super) fn note_used(&self, name: &PlayerName) -> Result<(), LinkError> {
        let path = self.folder.join("last-name");
        home::write(&path, name.as_str(), Access::Private).map_err(file_error(&path))
    }

    /// Whether this has every name of `other`, with the same secret.
    pub(super) fn has_all_of(&self, other: &Self) -> Result<bool, LinkError> {
        let own = self.all()?;
        Ok(other.all()?.iter().all(|credential| own.contains(credential)))
    }

    /// Copies in the names of `other` that this lacks, each with what its console remembers.
    /// Returns how many `other` has.
    pub(super) fn adopt(&self, other: &Self) -> Result<usize, LinkError> {
        let credentials = other.all()?;
        for credential in &credentials {
            self.add(credential.clone())?;
            let [from, to] = [other, self].map(|keyring| keyring.files(&credential.name).memory());
            let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
            if modified(&from) > modified(&to)
                && let Some(memory) = home::read(&from)?
            {
                home::write(&to, &memory, Access::Private).map_err(file_error(&to))?;
            }
        }
        if let (None, Some(name)) = (self.last_used()?, other.last_used()?) {
            self.note_used(&name)?;
        }
        Ok(credentials.len())
    }
}

fn read_credential(path: &std::path::Path) -> Result<Option<Credential>, LinkError> {
    // The parser's own words could quote the secret.
    let damaged = |_| {
        file_error(path)(io::Error::other(
            "it is damaged; restore it, or move it away to give up that name",
        ))
    };
    home::read(path)?.map(|text| serde_json::from_str(&text).map_err(damaged)).transpose()
}
