//! Penalties and reports.

use serde_json::json;

use crate::{caller::assert_holds, release::THREE, world::World};

pub(crate) async fn a_ban_and_a_mute_hold(world: &World) {
    let banned = world.release.machine("home");
    let ran = banned.run(&format!("join {} --name mallory", world.daemon.address), "").await;
    ran.assert_failed(1, "the operator has banned mallory");
    let (_machine, mut muted) = world.console("דנה").await;
    muted.ask("say hello", "Error: the operator has muted you").await;

    world.site.order("unban mallory").await;
    world.caller("mallory").await.must(json!({"say": "Thank you"})).await;
}

pub(crate) async fn penalties_keep_their_reasons_and_their_ends(world: &World) {
    let penalties = world.site.json("bans").await;
    let mut expected = json!({ "bans": [{"name": "mallory", "until": null}, {"name": "rude", "reason": "Cheating"}],
        "mutes": [{"name": "דנה", "until": null}, {"name": "loud", "reason": "Insults"}],
        "addresses": [
            {"range": "192.0.2.0/24", "reason": "Flooding"},
            {"range": "2001:db8::/64", "until": null},
        ],
    });
    if world.release == THREE {
        expected["mutes"].as_array_mut().unwrap().push(json!({"name": "pest", "reason": "Noise"}));
    }
    assert_holds(&penalties, &expected);
    for timed in ["/bans/1/until", "/mutes/1/until", "/addresses/0/until"] {
        assert!(penalties.pointer(timed).unwrap().is_string(), "{timed} in {penalties}");
    }

    let goodbye = world.turns_away("rude", &world.release.secret_of("rude")).await;
    assert_eq!(goodbye["code"], "banned");
    assert!(goodbye["message"].as_str().unwrap().contains("Cheating"), "{goodbye}");
    let refusal = world.caller("loud").await.ask(json!({"say": "Hello?"})).await.unwrap_err();
    assert_eq!(refusal["code"], "muted");
    // This name was banned and then erased, so only its hash keeps it closed.
    let goodbye = world.turns_away("troll", &world.release.secret_of("troll")).await;
    assert_eq!(goodbye["code"], "name_taken");
}

pub(crate) async fn a_report_keeps_its_evidence(world: &World) {
    let lines = json!([{"player": "loud", "text": "tells: You all smell"}]);
    let report = json!({"by": "wes", "about": "loud", "reason": "Insults", "lines": lines});
    let mut reports = vec![report];
    if world.release == THREE {
        reports.push(json!({"by": "ada", "about": "pest", "resolved": true}));
    }
    assert_holds(
        &world.site.json("reports").await,
        &json!({"total": reports.len(), "reports": reports}),
    );
}

pub(crate) async fn a_moderator_lifts_only_a_moderators_mute(world: &World) {
    let mut moderator = world.caller("moe").await;
    let unmute = |name| json!({"moderation": {"unmute": {"name": name}}});
    assert_eq!(moderator.ask(unmute("loud")).await.unwrap_err()["code"], "not_yours");
    moderator.must(unmute("pest")).await;
    world.caller("pest").await.must(json!({"say": "Sorry"})).await;
}
