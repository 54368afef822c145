use std::{net::SocketAddr, path::Path};

use portside_protocol::Address;

use super::{Dialled, Home, LinkError, Options, login::log_in, trust};
use crate::host::Host;

struct Hosted {
    address: SocketAddr,
    host: Host,
}

/// Logs in as alice, as if from another machine.
async fn greet(server: &Hosted, home: &Home) -> Result<(), LinkError> {
    let options =
        Options { name: "alice".parse().ok(), ..Options::new(server.address.into(), home.clone()) };
    let dialled = Dialled::new(&options.address).await?.pretend_remote();
    log_in(&options, dialled, &mut None).await.map(drop)
}

async fn start(data: &Path, port: u16) -> Hosted {
    let host = Host::new(&Home::at(data), ([127, 0, 0, 1], port).into());
    Hosted { address: host.start().await.unwrap(), host }
}

#[tokio::test]
async fn a_changed_key_is_refused_before_any_secret_is_sent() {
    let folder = tempfile::tempdir().unwrap();
    let [home, other_home] = ["home", "other"].map(|name| Home::at(folder.path().join(name)));
    let real = start(&folder.path().join("real"), 0).await;
    greet(&real, &home).await.unwrap();
    let address = real.address;
    real.host.stop().await;

    let impostor = start(&folder.path().join("impostor"), address.port()).await;
    let error = greet(&impostor, &home).await.unwrap_err();
    assert!(error.to_string().ends_with(&format!("portside trust {address}")), "{error}");
    // Had a hello gone out, the name would now be taken there.
    greet(&impostor, &other_home).await.unwrap();
}

#[tokio::test]
async fn trust_carries_names_over_to_a_new_key() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path().join("home"));
    let secrets = || {
        let export = serde_json::json!(super::export_identities(&home, None).unwrap());
        export["servers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|server| server["names"][0]["secret"].clone())
            .collect::<Vec<_>>()
    };
    let old = start(&folder.path().join("old"), 0).await;
    greet(&old, &home).await.unwrap();
    let (address, secret) = (old.address, secrets().remove(0));
    old.host.stop().await;

    let new = start(&folder.path().join("new"), address.port()).await;
    assert!(trust(&home, &Address::from(address)).await.unwrap().ends_with("Names kept: 1."));
    greet(&new, &home).await.unwrap();
    assert_eq!(secrets(), [secret.clone(), secret]);
}

#[tokio::test]
async fn trust_gives_no_secret_to_an_address_that_only_relayed_a_server() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path().join("home"));
    let real = start(&folder.path().join("real"), 0).await;
    let relay = start(&folder.path().join("relay"), 0).await;
    greet(&real, &home).await.unwrap();
    let real_key = trust::pinned(&home, &real.address.into()).unwrap().unwrap();
    trust::pin(&home, &relay.address.into(), &real_key).unwrap();

    let report = trust(&home, &relay.address.into()).await.unwrap();
    assert!(report.ends_with(&format!("still answers at {}.", real.address)), "{report}");
    let export = serde_json::json!(super::export_identities(&home, None).unwrap());
    assert_eq!(export["servers"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_handshake_takes_one_round_trip_and_the_cheapest_key_exchange() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), 0).await;
    let stream = tokio::net::TcpStream::connect(server.address).await.unwrap();
    let (stream, _) = super::tls::secure(stream, &server.address.into()).await.unwrap();
    let tls = stream.get_ref().1;
    assert_eq!(tls.handshake_kind(), Some(rustls::HandshakeKind::Full));
    assert_eq!(tls.negotiated_key_exchange_group().unwrap().name(), rustls::NamedGroup::X25519);
}

#[tokio::test]
#[allow(deprecated, reason = "the client uses ring too")]
async fn a_caller_with_only_p384_is_still_served() {
    use rustls::crypto::{CryptoProvider, ring};
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), 0).await;
    let kx_groups = vec![ring::kx_group::SECP384R1];
    let config =
        super::tls::config_with(CryptoProvider { kx_groups, ..ring::default_provider() }.into());
    let stream = tokio::net::TcpStream::connect(server.address).await.unwrap();
    let connector = tokio_rustls::TlsConnector::from(config.unwrap());
    let stream = connector.connect("portside".try_into().unwrap(), stream).await.unwrap();
    let group = stream.get_ref().1.negotiated_key_exchange_group().unwrap();
    assert_eq!(group.name(), rustls::NamedGroup::secp384r1);
}
