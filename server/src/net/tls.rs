//! The server's certificate: its own, an authority's, or the operator's.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    NamedGroup, ServerConfig,
    crypto::{CryptoProvider, ring::kx_group},
    pki_types::{
        CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer,
        pem::{self, PemObject},
    },
    server::ClientHello,
};

use super::certificate::Certificate;
use crate::{config::Config, crypto, store::KeyPair};

/// Why there is no certificate to serve.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TlsError {
    #[error("tls_cert and tls_key go together; set both, or neither")]
    Half,
    #[error(
        "domain has an authority certify the server's own key, so it cannot go with tls_cert and tls_key; set one or the other"
    )]
    TwoSources,
    #[error("cannot read {path}: {cause}")]
    File { path: PathBuf, cause: String },
    #[error("cannot use the certificate and key: {0}")]
    Unusable(String),
}

fn unusable(cause: impl ToString) -> TlsError {
    TlsError::Unusable(cause.to_string())
}

fn unreadable(path: &Path, cause: &dyn ToString) -> TlsError {
    TlsError::File { path: path.into(), cause: cause.to_string() }
}

/// There is at least one.
pub(crate) fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let all: Vec<_> = CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .map_err(|error| unreadable(file, &error))?;
    if all.is_empty() { Err(unreadable(file, &"it holds no PEM certificate")) } else { Ok(all) }
}

/// One certificate, with two choices of key exchange. rustls prefers P-384 whenever it may, which
/// costs a second round trip and eight times the work, so that is kept for callers with no other.
pub(crate) struct Tls {
    pub(crate) certificate: Certificate,
    usual: Arc<ServerConfig>,
    p384: Arc<ServerConfig>,
}

impl Tls {
    /// Clients pin the key, so the name and dates in the certificate do not matter.
    pub(crate) fn generate() -> Result<KeyPair, TlsError> {
        // rcgen's default is P-384, which makes each handshake several times dearer.
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).map_err(unusable)?;
        let certificate = rcgen::CertificateParams::new([crypto::CERTIFICATE_NAME.to_owned()])
            .and_then(|params| params.self_signed(&key))
            .map_err(unusable)?;
        Ok(KeyPair { certificate: certificate.der().to_vec(), private_key: key.serialize_der() })
    }

    pub(crate) fn from_key_pair(pair: KeyPair) -> Result<Self, TlsError> {
        Self::new(vec![pair.certificate.into()], PrivatePkcs8KeyDer::from(pair.private_key).into())
    }

    /// The generated key, under an authority's chain in PEM.
    pub(crate) fn certified(chain: &str, private_key: &[u8]) -> Result<Self, TlsError> {
        let chain = CertificateDer::pem_slice_iter(chain.as_bytes()).collect::<Result<_, _>>();
        Self::new(chain.map_err(unusable)?, PrivatePkcs8KeyDer::from(private_key.to_vec()).into())
    }

    /// The operator's certificate, if the config names one.
    pub(crate) fn from_files(config: &Config) -> Result<Option<Self>, TlsError> {
        let (cert, key) = match (&config.tls_cert, &config.tls_key) {
            (Some(_), Some(_)) if config.domain.is_some() => return Err(TlsError::TwoSources),
            (Some(cert), Some(key)) => (cert, key),
            (None, None) => return Ok(None),
            _ => return Err(TlsError::Half),
        };
        let chain = read_certificates(cert)?;
        let pem = fs::read(key).map_err(|error| unreadable(key, &error))?;
        if String::from_utf8_lossy(&pem).contains("ENCRYPTED") {
            return Err(unreadable(
                key,
                &"the key is encrypted; take off its passphrase with openssl pkey",
            ));
        }
        let key = PrivateKeyDer::from_pem_slice(&pem).map_err(|error| match error {
            pem::Error::NoItemsFound => unreadable(key, &"it holds no PEM private key"),
            error => unreadable(key, &error),
        })?;
        Self::new(chain, key).map(Some)
    }

    /// The generated key in PEM, for an authority to certify.
    pub(crate) fn export(private_key: &[u8]) -> Result<String, TlsError> {
        Ok(rcgen::KeyPair::try_from(private_key).map_err(unusable)?.serialize_pem())
    }

    fn new(
        chain: Vec<CertificateDer<'static>>,
        key: PrivateKeyDer<'static>,
    ) -> Result<Self, TlsError> {
        use kx_group::{SECP256R1, SECP384R1, X25519};
        crypto::provider().key_provider.load_private_key(key.clone_key()).map_err(|_| {
            unusable("the key is damaged, or of a kind that is not supported, such as P-521; use P-256, P-384, Ed25519, or RSA of 2048 to 4096 bits")
        })?;
        let own = chain.first().ok_or_else(|| unusable("there is no certificate"))?;
        let certificate = Certificate::read(own, chain.len() > 1).map_err(unusable)?;
        let config = |kx_groups| {
            let provider = CryptoProvider { kx_groups, ..crypto::provider() };
            let mut config = ServerConfig::builder_with_provider(Arc::new(provider))
                .with_protocol_versions(&[&rustls::version::TLS13])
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
        Ok(Self { certificate, usual, p384 })
    }

    pub(super) fn config_for(&self, hello: Option<&ClientHello<'_>>) -> Arc<ServerConfig> {
        let is_usual =
            |group: &NamedGroup| matches!(group, NamedGroup::X25519 | NamedGroup::secp256r1);
        let Self { usual, p384, .. } = self;
        let has_usual = hello
            .and_then(ClientHello::named_groups)
            .is_none_or(|groups| groups.iter().any(is_usual));
        if has_usual { usual.clone() } else { p384.clone() }
    }
}
