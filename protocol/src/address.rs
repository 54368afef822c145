use std::{fmt, net::IpAddr};

use portside_rules::text::excerpt;

/// The port that a server uses unless told otherwise.
pub const DEFAULT_PORT: u16 = 7623;

/// A host and a port, as people write them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

/// Text that is not an [`Address`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AddressError {
    #[error("{0} is not a port; use a number from 0 to 65535")]
    Port(String),
    #[error("{0} is not an address; write HOST, HOST:PORT or [IPv6]:PORT")]
    Host(String),
}

impl Address {
    /// Reads `name`, `name:port`, `1.2.3.4:port`, `::1` or `[::1]:port`.
    pub fn parse(text: &str, default_port: u16) -> Result<Self, AddressError> {
        let text = text.trim();
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if host.ends_with(']') || !host.contains(':') => {
                (host, port.parse().map_err(|_| AddressError::Port(excerpt(port)))?)
            }
            _ => (text, default_port),
        };
        let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
        let is_name = (1..=253).contains(&host.len())
            && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        match host.parse::<IpAddr>() {
            Ok(ip) => Ok(Self { host: ip.to_string(), port }),
            Err(_) if is_name => Ok(Self { host: host.to_ascii_lowercase(), port }),
            Err(_) => Err(AddressError::Host(excerpt(text))),
        }
    }

    /// The name or IP address, without brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port.
    pub fn port(&self) -> u16 {
        self.port
    }
}

impl From<std::net::SocketAddr> for Address {
    fn from(address: std::net::SocketAddr) -> Self {
        Self { host: address.ip().to_string(), port: address.port() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read() {
        let read = |text| Address::parse(text, 7).map(|address| address.to_string());
        for (text, full) in [
            ("Example.org", "example.org:7"),
            ("127.0.0.1:9", "127.0.0.1:9"),
            ("::1", "[::1]:7"),
            ("[::1]", "[::1]:7"),
            ("[::1]:9", "[::1]:9"),
        ] {
            assert_eq!(read(text).unwrap(), full);
        }
        for text in ["", "a b", "host:", "host:65536", "http://host", "[::1"] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
