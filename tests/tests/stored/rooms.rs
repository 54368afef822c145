//! Playing on in each kind of room, which shows the state that no snapshot holds.

use portside_tests::web::Browser;
use serde_json::{Value, json};

use crate::{
    caller::{Caller, assert_holds},
    world::World,
};

fn sunk_by(winner: u8) -> Value {
    json!({"won": {"winner": winner, "by": "fleet_sunk"}})
}

pub(crate) async fn matches_go_on_under_their_own_rules(world: &World) {
    // In a salvo, cat has two shots, and dan has one for his last ship.
    let (mut cat, mut dan) = (world.caller("cat").await, world.caller("dan").await);
    cat.fire(3, &["A1", "A2"]).await;
    dan.fire(4, &["F6"]).await;
    cat.fire(5, &["A3", "F6"]).await;
    assert_eq!(dan.event("/battleships/ended/ending").await, sunk_by(0));

    let (mut eve, mut fay) = (world.caller("eve").await, world.caller("fay").await);
    fay.must(json!({"battleships": {"place": {"at": "E1-E2"}}})).await;
    assert_eq!(fay.event("/battleships/arranged/ships").await, json!(["A1-A3", "E1-E2"]));
    fay.must(json!({"battleships": "ready"})).await;
    assert_eq!(eve.event("/battleships/started/due/number").await, 1);

    let (mut gus, mut hal) = (world.caller("gus").await, world.caller("hal").await);
    gus.must(json!({"battleships": "rematch"})).await;
    hal.must(json!({"battleships": "rematch"})).await;
    let rematch = json!({"game": {"number": 2}, "first": 1, "turns": []});
    assert_holds(&hal.event("/battleships/snapshot").await, &rematch);
}

pub(crate) async fn a_rated_game_moves_the_ratings(world: &World) {
    let (mut ann, mut bob) = (world.caller("ann").await, world.caller("bob").await);
    bob.must(json!({"battleships": "resign"})).await;
    for (player, rating, change) in [(&mut ann, 1662, 162), (&mut bob, 1338, -162)] {
        let expected = json!({"rating": rating, "change": change});
        assert_eq!(player.event("/battleships/scored/rating").await, expected);
    }
}

pub(crate) async fn a_bot_plays_on(world: &World) {
    let (_machine, mut zoe) = world.console("Zoë").await;
    zoe.ask("E5", "hard-bot fires at ").await;
}

pub(crate) async fn an_invite_is_still_open(world: &World) {
    let (_machine, mut dana) = world.console("דנה").await;
    let join = json!({"hall": {"join": {"code": world.release.note("invite")}}});
    world.caller("Ελένη").await.must(join).await;
    dana.expect("Game 1 against Ελένη: russian").await;
}

async fn act(player: &mut Caller, actor: &str, action: Value) -> Result<Value, Value> {
    player.ask(json!({"combat": {"act": {"orders": [{"actor": actor, "action": action}]}}})).await
}

pub(crate) async fn arenas_go_on(world: &World) {
    let (_machine, mut console) = world.console("Ελένη").await;
    let row = console.ask("status", "  Ηρακλής").await;
    assert!(row.contains("1 weapon"), "{row}");
    console.finish().await.clean();

    let mut eleni = world.caller("Ελένη").await;
    act(&mut eleni, "Ηρακλής", json!({"attack": "Ύδρα"})).await.unwrap();
    let arena = json!({"length": 3, "fighters": [{"health": 0}, {"health": 100}]});
    assert_holds(&eleni.must(json!({"combat": "status"})).await["combat"]["status"], &arena);

    let mut thor = world.caller("Þór").await;
    act(&mut thor, "Óðinn", json!("use_potion")).await.unwrap();
    assert_eq!(thor.event("/arena/acted/deed").await, "uses_potion");
    eleni.must(json!({"hall": {"arena": {}}})).await;
    assert_eq!(act(&mut eleni, "Loki", json!("speak")).await.unwrap_err()["code"], "not_yours");
}

pub(crate) async fn an_npc_remembers_its_listener(world: &World) {
    let (_machine, mut sakura) = world.console("さくら").await;
    assert_eq!(sakura.ask("talk かわうそ", "かわうそ says: ").await, "二");
    let mut stranger = world.caller("ned").await;
    stranger.must(json!({"hall": "village"})).await;
    stranger.must(json!({"village": {"talk": {"id": 4}}})).await;
    assert_eq!(stranger.event("/village/spoke/line").await, "一");
}

pub(crate) async fn a_secret_choice_in_a_bout_is_kept(world: &World) {
    let (mut kim, mut lee) = (world.caller("kim").await, world.caller("lee").await);
    lee.must(json!({"melee": {"choose": {"round": 2, "choice": "speak"}}})).await;
    let round =
        json!({"report": {"moves": [{"attack": 1}, "speak"]}, "late": [], "now": {"round": 3}});
    assert_holds(&kim.event("/melee/resolved").await, &round);
}

pub(crate) async fn a_parked_game_resumes(world: &World) {
    let mut oda = world.caller("oda").await;
    oda.must(json!({"hall": {"resume": {"name": "pia"}}})).await;
    oda.fire(3, &["A2"]).await;
    assert_eq!(oda.event("/battleships/ended/ending").await, sunk_by(0));
}

pub(crate) async fn a_named_village_keeps_its_colleagues_and_its_undo(world: &World) {
    let mut oda = world.caller("oda").await;
    let restored = oda.must(json!({"village": "restore"})).await;
    let pip = json!({"id": 2, "maker": "oda", "npc": {"name": "Pip", "dialogue": ["Gone"]}});
    assert_holds(&restored["village"]["npc"], &pip);

    let amend = json!({"village": {"amend": {"id": 1, "edits": [{"race": "Beaver"}]}}});
    let mut stranger = world.caller("ned").await;
    stranger.must(json!({"hall": {"named_village": {"name": "болото"}}})).await;
    assert_eq!(stranger.ask(amend.clone()).await.unwrap_err()["code"], "not_yours");
    world.caller("pia").await.must(amend).await;
    assert_eq!(oda.event("/village/edited/by").await, "pia");
}

pub(crate) async fn tournaments_go_on(world: &World) {
    let mut organiser = world.caller("org").await;
    let (mut quin, mut ray) = (world.caller("quin").await, world.caller("ray").await);
    quin.fire(1, &["A1"]).await;
    ray.fire(2, &["E5"]).await;
    quin.fire(3, &["A2"]).await;
    let players = json!([{"who": {"name": "quin"}, "beaten": [1]}, {"who": {"name": "ray"}}]);
    let over = json!({"code": world.release.note("running_tournament"), "players": players});
    assert_holds(&organiser.event("/hall/tournament/over").await, &over);

    let (mut uma, mut ned) = (world.caller("uma").await, world.caller("ned").await);
    ned.must(json!({"hall": {"join": {"code": world.release.note("open_tournament")}}})).await;
    uma.must(json!({"hall": {"tournament": "start"}})).await;
    assert_eq!(ned.event("/hall/tournament/started/players").await, 2);
}

pub(crate) async fn private_rooms_stay_private_and_a_change_can_be_reverted(world: &World) {
    let (mut bea, mut stranger) = (world.caller("bea").await, world.caller("ned").await);
    for room in [json!({"arena": {"name": "Cellar"}}), json!({"named_village": {"name": "Vault"}})]
    {
        assert_eq!(stranger.ask(json!({"hall": room})).await.unwrap_err()["code"], "name_taken");
        bea.must(json!({"hall": room})).await;
    }
    bea.must(json!({"village": {"revert": {"number": 2}}})).await;
    let keeper = bea.must(json!({"village": {"info": {"id": 1}}})).await;
    assert_eq!(keeper["village"]["npc"]["npc"]["dialogue"], json!(["Hush"]));
}

pub(crate) async fn a_series_keeps_its_score(world: &World) {
    let (mut sid, mut tao) = (world.caller("sid").await, world.caller("tao").await);
    assert_holds(&sid.event("/battleships/series").await, &json!({"games": 3, "wins": [1, 0]}));
    tao.must(json!({"battleships": "resign"})).await;
    assert_eq!(sid.event("/battleships/series/wins").await, json!([2, 0]));
}

pub(crate) async fn a_swiss_goes_on_to_its_next_round(world: &World) {
    let mut organiser = world.caller("sal").await;
    let mut trailer = world.caller(&world.release.note("swiss_trailer")).await;
    trailer.must(json!({"battleships": "resign"})).await;
    assert_eq!(organiser.event("/hall/tournament/score/wins").await, json!([2, 0]));
    assert_eq!(organiser.event("/hall/tournament/round").await, json!({"round": 2, "rounds": 2}));
    let results = organiser.must(json!({"hall": {"tournament": {"results": {"from": 0}}}})).await;
    let games = results["hall"]["results"]["tournament"]["games"].as_array().unwrap();
    let second = games.iter().filter(|game| game["pairing"]["round"] == 2);
    let paired: Vec<_> =
        second.flat_map(|game| game["pairing"]["players"].as_array().unwrap()).collect();
    assert!(
        paired.len() == 4 && !paired.contains(&&json!(world.release.note("swiss_resting"))),
        "{paired:?}"
    );
}

pub(crate) async fn a_tournament_with_no_members_is_still_at_its_url(world: &World) {
    let path = format!("/api/tournaments/{}", world.release.note("idle_tournament"));
    let found = Browser::new(world.daemon.address).get(&path).await.json();
    assert_holds(&found, &json!({"champion": "gwen", "games": [{"awarded": true}]}));
}
