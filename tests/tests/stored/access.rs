//! Keys, secrets and passcodes.

use std::sync::Arc;

use portside_tests::{process::in_time, web::Browser};
use russh::{
    ChannelMsg, client,
    keys::{HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate},
};
use serde_json::json;

use crate::{caller::Caller, world::World};

pub(crate) async fn the_key_and_the_names_are_kept(world: &World) {
    assert_eq!(world.daemon.key().await.to_string(), world.release.note("key"));
    // The last differs from a stored name only by a Cyrillic letter.
    for name in ["Миша", "МИША", "zoë", "李雷", "\u{441}at"] {
        assert_eq!(world.turns_away(name, &"7".repeat(64)).await["code"], "name_taken", "{name}");
    }
}

pub(crate) async fn passcodes_are_still_good(world: &World) {
    let (address, secret) = (world.daemon.address, "7".repeat(64));
    for (note, name) in [("passcode", "wes"), ("admission", "newcomer")] {
        let passcode = world.release.note(note);
        let answer = Caller::redeem(address, &passcode, &secret).await;
        assert_eq!(answer, json!({"redeemed": {"name": name}}));
        Caller::enter(address, name, &secret).await.unwrap();
        let again = Caller::redeem(address, &passcode, &"8".repeat(64)).await;
        assert_eq!(again["goodbye"]["code"], "not_found");
    }
    let lasting = world.release.note("lasting_passcode");
    assert_eq!(Browser::new(address).claim("passcode", &lasting, "phone").await, "tess");
}

pub(crate) async fn a_browser_is_known_by_its_stored_secret(world: &World) {
    let storage = world.release.json("local-storage.json");
    let (name, mut browser) = (&storage["portside.name"], Browser::new(world.daemon.address));
    let stranger =
        browser.post("/api/names", json!({"name": name, "secret": "7".repeat(64)})).await;
    assert_eq!(stranger.json()["code"], "name_taken", "{stranger:?}");
    browser
        .post("/api/names", json!({"name": "renée", "secret": storage["portside.secret.renée"]}))
        .await;
    browser.enter("Renée").await;
}

pub(crate) async fn a_browser_is_known_by_its_cookie(world: &World) {
    let cookies = vec![world.release.note("cookie")];
    Browser { cookies, ..Browser::new(world.daemon.address) }.enter("Søren").await;
}

/// Accepts only a host key that is among these fingerprints.
struct KnownHosts(String);

impl client::Handler for KnownHosts {
    type Error = russh::Error;

    async fn check_server_key(
        &mut self,
        key: &PublicKeyOrCertificate,
    ) -> Result<bool, russh::Error> {
        Ok(self.0.contains(&key.public_key().fingerprint(HashAlg::Sha256).to_string()))
    }
}

pub(crate) async fn ssh_keys_are_kept_on_both_sides(world: &World) {
    let known = world.release.json("notes.json")["ssh_fingerprints"].take();
    assert_eq!(world.site.json("status").await["ssh_fingerprints"], known);
    let hosts = KnownHosts(known.to_string());
    let mut ssh = client::connect(Arc::default(), world.daemon.address, hosts).await.unwrap();
    let key = PrivateKey::from_openssh(world.release.text("ssh-key")).unwrap();
    let key = PrivateKeyWithHashAlg::new(key.into(), None);
    // With a generic user name, only the key can say who this is.
    assert!(ssh.authenticate_publickey("root", key).await.unwrap().success());
    let mut channel = ssh.channel_open_session().await.unwrap();
    channel.request_shell(true).await.unwrap();
    channel.eof().await.unwrap();
    let mut shown = Vec::new();
    while let Some(message) = in_time(channel.wait()).await {
        if let ChannelMsg::Data { data } = message {
            shown.extend(data);
        }
    }
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.contains(" as shelly."), "{shown}");
}
