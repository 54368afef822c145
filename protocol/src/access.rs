//! Ways into a server, and taking a name from one to another.

use std::net::IpAddr;

use portside_rules::Bytes32;
use serde::{Deserialize, Serialize};

use crate::{Address, Passcode};

/// The most secrets that one name holds, counting every device, SSH key and lasting passcode.
pub const MAX_SECRETS: usize = 16;
/// Of those, the most that can be added by way of a secret that may have been overheard.
pub const MAX_WEAK_SECRETS: usize = MAX_SECRETS / 2;

/// A request about reaching the server. It works anywhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AccessRequest"))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Asks how people with nothing installed can play here.
    Gateways,
    /// Makes a passcode for one use, in place of any that is still open.
    Passcode,
    /// Cancels any unused passcode, and drops every secret except the one in this connection's
    /// hello. It needs TLS, even on the server's own machine, and a secret that is not weak.
    Reset,
}

/// The answers to a [`Request`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AccessReply"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// The ways in that are open.
    Gateways(Box<Gateways>),
    /// It is good for that many seconds.
    Passcode { code: Passcode, seconds: u32 },
    /// How many secrets were dropped.
    Reset { dropped: u32 },
}

/// How people with nothing installed can play on a server.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gateways {
    pub ssh: bool,
    pub plain_access: PlainAccess,
    /// The page's link, if the operator has published one.
    pub public_url: Option<String>,
    /// The `HOST:PORT` that goes with it, for every other way in.
    pub public_address: Option<String>,
}

/// Who may use telnet, and the page over plain HTTP.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PlainAccess {
    /// Nobody.
    #[default]
    Off,
    /// Callers from loopback, private, link-local and shared (100.64/10) addresses.
    Local,
    /// Everybody.
    Anywhere,
}

impl PlainAccess {
    /// Whether a caller at this address may come in.
    pub fn admits(self, caller: IpAddr) -> bool {
        self == Self::Anywhere || self == Self::Local && is_local(caller)
    }

    /// Whether a friend who can reach this address is likely to be admitted.
    pub fn works_at(self, server: &Address) -> bool {
        match server.host().parse() {
            Ok(ip) => self.admits(ip),
            Err(_) => self == Self::Anywhere || self == Self::Local && is_local_name(server.host()),
        }
    }
}

fn is_local(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_shared
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// Whether a lower-case host name is one that nobody can register on the internet.
pub fn is_local_name(host: &str) -> bool {
    const SUFFIXES: [&str; 5] = [".local", ".localhost", ".lan", ".internal", ".home.arpa"];
    let host = host.trim_end_matches('.');
    !host.contains('.') || SUFFIXES.iter().any(|suffix| host.ends_with(suffix))
}

/// Sent before a hello, to make `secret` good for the name that `passcode` belongs to. The
/// answer is [`crate::ServerMessage::Redeemed`] or a goodbye.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Redeem {
    /// Always 0, which tells it from a hello.
    version: u32,
    pub passcode: Passcode,
    pub secret: Bytes32,
}

impl Redeem {
    /// An exchange of `passcode` for `secret`.
    pub fn new(passcode: Passcode, secret: Bytes32) -> Self {
        Self { version: 0, passcode, secret }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn local_means_what_the_internet_cannot_reach() {
        let works = |host| PlainAccess::Local.works_at(&Address::parse(host, 1).unwrap());
        for host in ["10.1.2.3", "100.127.0.1", "::ffff:192.168.0.9", "fd00::1", "pi", "pi.local"] {
            assert!(works(host), "{host}");
        }
        for host in ["192.0.2.1", "100.128.0.1", "2001:db8::1", "example.org", "local.example"] {
            assert!(!works(host), "{host}");
        }
    }
}
