//! The PROXY protocol, by which a TCP proxy says whom it is passing on.

use std::{io, net::SocketAddr};

use ppp::{v1, v2};
use tokio::io::{AsyncRead, AsyncReadExt};

const MAX_V1_BYTES: usize = 107;
const V2_FIXED_BYTES: usize = 16;
/// Room for any extensions that a proxy adds.
const MAX_V2_BYTES: usize = 4096;

/// The two ends of the connection that the proxy took.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Ends {
    pub(super) caller: SocketAddr,
    pub(super) reached: SocketAddr,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum HeaderError {
    #[error("no PROXY header came, and one is required from this address (proxy_protocol)")]
    Missing,
    #[error("the PROXY header is malformed")]
    Malformed,
    #[error("the connection ended before a whole PROXY header")]
    Ended(#[from] io::Error),
}

/// Reads a header of either version, and not a byte more. A proxy's own call names no ends.
pub(super) async fn read_header(
    stream: &mut (impl AsyncRead + Unpin),
) -> Result<Option<Ends>, HeaderError> {
    let mut bytes = Vec::new();
    while !bytes.starts_with(b"PROXY ") && !bytes.starts_with(v2::PROTOCOL_PREFIX) {
        bytes.push(stream.read_u8().await?);
        if !b"PROXY ".starts_with(&bytes) && !v2::PROTOCOL_PREFIX.starts_with(&bytes) {
            return Err(HeaderError::Missing);
        }
    }
    if bytes.starts_with(v2::PROTOCOL_PREFIX) {
        read_v2(stream, bytes).await
    } else {
        read_v1(stream, bytes).await
    }
}

async fn read_v1(
    stream: &mut (impl AsyncRead + Unpin),
    mut bytes: Vec<u8>,
) -> Result<Option<Ends>, HeaderError> {
    while !bytes.ends_with(b"\n") && bytes.len() < MAX_V1_BYTES {
        bytes.push(stream.read_u8().await?);
    }
    Ok(match v1::Header::try_from(&bytes[..]).map_err(|_| HeaderError::Malformed)?.addresses {
        v1::Addresses::Tcp4(addresses) => Some(addresses.into()),
        v1::Addresses::Tcp6(addresses) => Some(addresses.into()),
        v1::Addresses::Unknown => None,
    })
}

async fn read_v2(
    stream: &mut (impl AsyncRead + Unpin),
    mut bytes: Vec<u8>,
) -> Result<Option<Ends>, HeaderError> {
    bytes.resize(V2_FIXED_BYTES, 0);
    stream.read_exact(&mut bytes[v2::PROTOCOL_PREFIX.len()..]).await?;
    let length = V2_FIXED_BYTES + usize::from(u16::from_be_bytes([bytes[14], bytes[15]]));
    if length > MAX_V2_BYTES {
        return Err(HeaderError::Malformed);
    }
    bytes.resize(length, 0);
    stream.read_exact(&mut bytes[V2_FIXED_BYTES..]).await?;
    let header = v2::Header::try_from(&bytes[..]).map_err(|_| HeaderError::Malformed)?;
    Ok(match (header.command, header.addresses) {
        (v2::Command::Proxy, v2::Addresses::IPv4(addresses)) => Some(addresses.into()),
        (v2::Command::Proxy, v2::Addresses::IPv6(addresses)) => Some(addresses.into()),
        _ => None,
    })
}

impl From<v2::IPv4> for Ends {
    fn from(ends: v2::IPv4) -> Self {
        Self {
            caller: (ends.source_address, ends.source_port).into(),
            reached: (ends.destination_address, ends.destination_port).into(),
        }
    }
}

impl From<v2::IPv6> for Ends {
    fn from(ends: v2::IPv6) -> Self {
        Self {
            caller: (ends.source_address, ends.source_port).into(),
            reached: (ends.destination_address, ends.destination_port).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_header_is_read_to_its_last_byte_and_no_further() {
        let binary = |rest: &[u8]| [v2::PROTOCOL_PREFIX, rest].concat();
        for (header, caller) in [
            (b"PROXY TCP4 192.0.2.7 192.0.2.1 5 7623\r\n".to_vec(), Some("192.0.2.7:5")),
            (b"PROXY TCP6 2001:db8::7 ::1 5 7623\r\n".to_vec(), Some("[2001:db8::7]:5")),
            (b"PROXY UNKNOWN\r\n".to_vec(), None),
            (
                binary(&[0x21, 0x11, 0, 12, 192, 0, 2, 7, 192, 0, 2, 1, 0, 5, 0, 9]),
                Some("192.0.2.7:5"),
            ),
            (binary(&[0x20, 0, 0, 0]), None),
        ] {
            let mut stream = &[&header[..], b"SSH-"].concat()[..];
            let ends = read_header(&mut stream).await.unwrap();
            assert_eq!(
                (ends.map(|ends| ends.caller.to_string()).as_deref(), stream),
                (caller, &b"SSH-"[..])
            );
        }
        let endless = [&b"PROXY "[..], &[b'x'; 200]].concat();
        for bad in
            [&b"{"[..], b"PROXY TCP4 me you 1 2\r\n", &endless, &binary(&[0x21, 0x11, 255, 255])]
        {
            let outcome = read_header(&mut &bad[..]).await;
            assert!(
                matches!(outcome, Err(HeaderError::Missing | HeaderError::Malformed)),
                "{outcome:?}"
            );
        }
    }
}
