//! A mock server: a real one behind a TLS front that can lie, cut the line, or fall silent.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use futures::StreamExt;
use portside_protocol::{Encoding, Framing, ServerMessage};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
};
use tokio_rustls::TlsAcceptor;

/// What becomes of a message on its way to the client.
pub(crate) enum Fate {
    Pass,
    Cut,
    /// Nothing more is forwarded on this connection, and nothing is closed.
    Freeze,
}

type Meddling = Arc<Mutex<dyn FnMut(&mut ServerMessage) -> Fate + Send>>;

pub(crate) async fn meddler(
    server: SocketAddr,
    meddle: impl FnMut(&mut ServerMessage) -> Fate + Send + 'static,
) -> SocketAddr {
    let made = rcgen::generate_simple_self_signed(["mock".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated, reason = "the real server uses ring too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let meddle: Meddling = Arc::new(Mutex::new(meddle));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(relay(acceptor.clone(), stream, server, meddle.clone()));
        }
    });
    address
}

async fn relay(
    acceptor: TlsAcceptor,
    client: TcpStream,
    server: SocketAddr,
    meddle: Meddling,
) -> std::io::Result<()> {
    let (mut from_client, mut to_client) = tokio::io::split(acceptor.accept(client).await?);
    let (from_server, mut to_server) = TcpStream::connect(server).await?.into_split();
    let mut frames = Framing::read(from_server, Encoding::Bincode);
    let downstream = async {
        while let Some(Ok(payload)) = frames.next().await {
            let (mut message, mut bytes) =
                (Encoding::Bincode.decode(&payload).unwrap(), Vec::new());
            let fate = meddle.lock().unwrap()(&mut message);
            let Fate::Pass = fate else { return Ok(fate) };
            Encoding::Bincode.encode(&message, &mut bytes);
            to_client.write_all(&bytes).await?;
            to_client.flush().await?;
        }
        Ok::<_, std::io::Error>(Fate::Cut)
    };
    let fate = tokio::select! {
        fate = downstream => fate?,
        _ = tokio::io::copy(&mut from_client, &mut to_server) => Fate::Cut,
    };
    if let Fate::Freeze = fate {
        std::future::pending::<()>().await;
    }
    Ok(())
}
