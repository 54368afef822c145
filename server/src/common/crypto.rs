//! The cryptography behind every kind of TLS.

use rustls::crypto::{CryptoProvider, ring};

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
pub(crate) fn provider() -> CryptoProvider {
    ring::default_provider()
}
