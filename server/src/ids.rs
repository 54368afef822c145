//! Who and where.

use std::net::{IpAddr, Ipv6Addr};

use portside_protocol::Identity;
use portside_rules::{battleships::Level, text::PlayerName};
use serde::{Deserialize, Serialize};

/// A row of the `players` table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PlayerId(pub(crate) i64);

/// A room. Ids start at 1 and are never given twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct RoomId(pub(crate) i64);

/// A person or a bot. Stored in facts, so its layout is fixed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Player {
    pub(crate) id: PlayerId,
    pub(crate) name: PlayerName,
    pub(crate) bot: bool,
}

impl Player {
    /// A built-in bot. Each has a row of its own, which also keeps its name from being claimed.
    pub(crate) fn built_in(level: Level) -> Self {
        let name = format!("{level}-bot").parse().expect("a level is one word");
        Self { id: PlayerId(1 + level as i64), name, bot: true }
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity { name: self.name.clone(), bot: self.bot }
    }
}

/// Where a caller is, for limits: an IPv4 address or an IPv6 /64.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Origin(IpAddr);

impl Origin {
    pub(crate) fn of(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()
            }
            ip => ip,
        })
    }

    pub(crate) fn is_loopback(self) -> bool {
        self.0.is_loopback()
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_network_is_one_origin() {
        let origin = |text: &str| Origin::of(text.parse().unwrap());
        assert_eq!(origin("2001:db8::1"), origin("2001:db8::ffff:2"));
        assert_ne!(origin("2001:db8::1"), origin("2001:db8:0:1::1"));
        assert_ne!(origin("::ffff:192.0.2.1"), origin("::ffff:192.0.2.2"));
        assert!(origin("::ffff:127.0.0.1").is_loopback() && origin("::1").is_loopback());
    }
}
