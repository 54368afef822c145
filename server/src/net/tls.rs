//! The server's certificate: its own, or the operator's.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::RwLock;
use rustls::{
    NamedGroup, ServerConfig,
    crypto::{
        CryptoProvider,
        ring::{self, kx_group},
    },
    pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, pem::PemObject},
    server::ClientHello,
};

use crate::{config::Config, store::KeyPair};

/// Why there is no certificate to serve.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TlsError {
    #[error("tls_cert and tls_key go together; set both, or neither")]
    Half,
    #[error("cannot read {path}: {cause}")]
    File { path: PathBuf, cause: String },
    #[error("cannot use the certificate and key: {0}")]
    Unusable(String),
}

fn unusable(cause: impl ToString) -> TlsError {
    TlsError::Unusable(cause.to_string())
}

/// Its lock is held to copy or replace a pointer.
pub(crate) struct Tls(RwLock<Configs>);

/// One certificate, with two choices of key exchange. rustls prefers P-384 whenever it may, which
/// costs a second round trip and eight times the work, so that is kept for callers with no other.
struct Configs {
    usual: Arc<ServerConfig>,
    p384: Arc<ServerConfig>,
}

impl Tls {
    /// Clients pin the key, so the name and dates in the certificate do not matter.
    pub(crate) fn generate() -> Result<KeyPair, TlsError> {
        // rcgen's default is P-384, which makes each handshake several times dearer.
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).map_err(unusable)?;
        let certificate = rcgen::CertificateParams::new(["portside".to_owned()])
            .and_then(|params| params.self_signed(&key))
            .map_err(unusable)?;
        Ok(KeyPair { certificate: certificate.der().to_vec(), private_key: key.serialize_der() })
    }

    pub(crate) fn from_key_pair(pair: KeyPair) -> Result<Self, TlsError> {
        Self::new(vec![pair.certificate.into()], PrivatePkcs8KeyDer::from(pair.private_key).into())
    }

    /// The operator's certificate, if the config names one.
    pub(crate) fn from_files(config: &Config) -> Result<Option<Self>, TlsError> {
        let (cert, key) = match (&config.tls_cert, &config.tls_key) {
            (Some(cert), Some(key)) => (cert, key),
            (None, None) => return Ok(None),
            _ => return Err(TlsError::Half),
        };
        let unreadable = |path: &Path, cause: &dyn ToString| TlsError::File {
            path: path.into(),
            cause: cause.to_string(),
        };
        let chain: Vec<_> = CertificateDer::pem_file_iter(cert)
            .and_then(Iterator::collect)
            .map_err(|error| unreadable(cert, &error))?;
        if chain.is_empty() {
            return Err(unreadable(cert, &"it holds no PEM certificate"));
        }
        Self::new(
            chain,
            PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, &error))?,
        )
        .map(Some)
    }

    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    fn new(
        chain: Vec<CertificateDer<'static>>,
        key: PrivateKeyDer<'static>,
    ) -> Result<Self, TlsError> {
        use kx_group::{SECP256R1, SECP384R1, X25519};
        let config = |kx_groups| {
            let provider = CryptoProvider { kx_groups, ..ring::default_provider() };
            let mut config = ServerConfig::builder_with_provider(Arc::new(provider))
                .with_safe_default_protocol_versions()
                .and_then(|builder| {
                    builder.with_no_client_auth().with_single_cert(chain.clone(), key.clone_key())
                })
                .map_err(|error| match error {
                    rustls::Error::InconsistentKeys(_) => unusable("they do not belong together"),
                    error => unusable(error),
                })?;
            // A client must see the key each time to know whose secret to send.
            config.send_tls13_tickets = 0;
            Ok::<_, TlsError>(Arc::new(config))
        };
        let (usual, p384) = (config(vec![X25519, SECP256R1])?, config(vec![SECP384R1])?);
        Ok(Self(RwLock::new(Configs { usual, p384 })))
    }

    /// Serves another certificate from the next connection on.
    pub(crate) fn replace(&self, with: Self) {
        *self.0.write() = with.0.into_inner();
    }

    pub(super) fn config_for(&self, hello: &ClientHello<'_>) -> Arc<ServerConfig> {
        let is_usual =
            |group: &NamedGroup| matches!(group, NamedGroup::X25519 | NamedGroup::secp256r1);
        let Configs { usual, p384 } = &*self.0.read();
        let has_usual = hello.named_groups().is_none_or(|groups| groups.iter().any(is_usual));
        if has_usual { usual.clone() } else { p384.clone() }
    }
}
