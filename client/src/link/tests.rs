use std::{net::SocketAddr, path::Path};

use portside_protocol::Address;
use portside_server::{Config, Server};
use tokio::{sync::oneshot, task::JoinHandle};

use super::{Dialled, Home, LinkError, Options, login::log_in, trust};

struct Running(SocketAddr, oneshot::Sender<()>, JoinHandle<portside_server::Stopped>);

impl Running {
    async fn start(data: &Path, port: u16) -> Self {
        let mut config = Config::new(data);
        config.listen = ([127, 0, 0, 1], port).into();
        let server = Server::start(config).await.unwrap();
        let (stop, stopping) = oneshot::channel();
        Self(server.address(), stop, tokio::spawn(server.run(async { drop(stopping.await) })))
    }

    async fn stop(self) {
        drop(self.1);
        self.2.await.unwrap();
    }

    /// Logs in as alice, as if from another machine.
    async fn greet(&self, home: &Home) -> Result<(), LinkError> {
        let options =
            Options { name: "alice".parse().ok(), ..Options::new(self.0.into(), home.clone()) };
        let dialled = Dialled::new(&options.address).await?.pretend_remote();
        log_in(&options, dialled, &mut None).await.map(drop)
    }
}

#[tokio::test]
async fn a_changed_key_is_refused_before_any_secret_is_sent() {
    let folder = tempfile::tempdir().unwrap();
    let [home, other_home] = ["home", "other"].map(|name| Home::at(folder.path().join(name)));
    let real = Running::start(&folder.path().join("real"), 0).await;
    real.greet(&home).await.unwrap();
    let address = real.0;
    real.stop().await;

    let impostor = Running::start(&folder.path().join("impostor"), address.port()).await;
    let error = impostor.greet(&home).await.unwrap_err();
    assert!(error.to_string().ends_with(&format!("portside trust {address}")), "{error}");
    // Had a hello gone out, the name would now be taken there.
    impostor.greet(&other_home).await.unwrap();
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
    let old = Running::start(&folder.path().join("old"), 0).await;
    old.greet(&home).await.unwrap();
    let (address, secret) = (old.0, secrets().remove(0));
    old.stop().await;

    let new = Running::start(&folder.path().join("new"), address.port()).await;
    assert!(trust(&home, &Address::from(address)).await.unwrap().ends_with("Names kept: 1."));
    new.greet(&home).await.unwrap();
    assert_eq!(secrets(), [secret.clone(), secret]);
}
