//! The turn-based bouts of releases 1 and 2. A running one starts again as a bout of today's kind.

use portside_rules::Bytes32;
use serde_json::{Value, json};

use crate::{
    caller::{Caller, assert_holds},
    release::{ONE, Release, TWO},
    world::World,
};

const RELEASES: [Release; 2] = [ONE, TWO];

async fn assert_record(player: &mut Caller, bouts: u32, won: u32) {
    assert_holds(&player.stats().await, &json!({"bouts": bouts, "bouts_won": won}));
}

/// Asserts that a player is in a new bout with these names and kinds, and holds their own seat.
#[track_caller]
fn assert_seated(player: &Caller, name: &str, seats: &[(&str, &str)]) {
    let fighter = |&(name, kind): &(&str, &str)| {
        let owner = (!name.ends_with("(bot)")).then_some(name);
        json!({"profile": {"name": name, "kind": kind}, "owner": owner})
    };
    let fighters: Vec<_> = seats.iter().map(fighter).collect();
    let you = seats.iter().position(|seat| seat.0 == name).unwrap();
    let view = json!({"fighters": fighters, "you": you, "round": 1, "winner": null});
    assert_holds(&player.place, &json!({"melee": {"snapshot": view}}));
}

fn guard() -> Value {
    json!({"melee": {"choose": {"round": 1, "choice": "guard"}}})
}

pub(crate) async fn a_finished_bout_keeps_its_result(world: &World) {
    assert_record(&mut world.caller("ivy").await, 1, 1).await;
    assert_record(&mut world.caller("jon").await, 1, 0).await;
}

pub(crate) async fn a_running_bout_reopens_with_the_same_seats(world: &World) {
    let mut seats = [("हिन्दी", "wizard"), ("سارا", "warrior")];
    if world.release != ONE {
        seats.reverse();
    }
    let (mut hindi, mut sara) = (world.caller("हिन्दी").await, world.caller("سارا").await);
    assert_seated(&hindi, "हिन्दी", &seats);
    assert_seated(&sara, "سارا", &seats);
    sara.must(json!({"melee": "resign"})).await;
    let winner = hindi.event("/melee/withdrew/now/winner").await;
    assert_eq!(winner, json!([hindi.place["melee"]["snapshot"]["you"], "last_standing"]));
    assert_record(&mut hindi, 1, 1).await;
    assert_record(&mut sara, 1, 0).await;
}

async fn bouts_of(release: Release) -> World {
    World::start(release, release.site("bouts"), None).await
}

async fn fighter(world: &World, name: &str) -> Caller {
    Caller::enter(world.daemon.address, name, &Bytes32::sha256(name).to_string()).await.unwrap()
}

#[tokio::test]
async fn a_knockout_and_a_win_on_points_count_once_and_are_not_fought_again() {
    for release in RELEASES {
        let world = bouts_of(release).await.restart().await;
        for (name, won) in [("kay", 1), ("lou", 0), ("max", 1), ("nia", 0)] {
            let mut player = fighter(&world, name).await;
            assert_record(&mut player, 1, won).await;
            assert_eq!(player.ask(guard()).await.unwrap_err()["code"], "wrong_place", "{name}");
        }
    }
}

#[tokio::test]
async fn a_bout_in_its_last_turn_reopens_and_its_new_moves_survive_a_crash() {
    for release in RELEASES {
        let mut seats = [("pam", "alien"), ("oli", "basic")];
        if release != ONE {
            seats.reverse();
        }
        let world = bouts_of(release).await;
        let mut oli = fighter(&world, "oli").await;
        assert_seated(&oli, "oli", &seats);
        oli.must(guard()).await;

        let world = world.restart().await;
        let mut pam = fighter(&world, "pam").await;
        assert_seated(&pam, "pam", &seats);
        pam.must(guard()).await;
        assert_eq!(pam.event("/melee/resolved/report/moves").await, json!(["guard", "guard"]));
    }
}

#[tokio::test]
async fn a_bout_against_a_bot_reopens_and_the_bot_fights() {
    for release in RELEASES {
        let mut seats = [("flo", "warrior"), ("Ajax (bot)", "basic")];
        if release != ONE {
            seats.reverse();
        }
        let world = bouts_of(release).await;
        let mut flo = fighter(&world, "flo").await;
        assert_seated(&flo, "flo", &seats);
        flo.must(guard()).await;
        assert_holds(
            &flo.event("/melee/resolved").await,
            &json!({"late": [], "now": {"round": 2}}),
        );
    }
}

#[tokio::test]
async fn a_bout_of_five_reopens_and_whoever_was_out_stays_out() {
    let (abe, bea) = (("abe", "wizard"), ("bea", "alien"));
    let (cy, di, ed) = (("cy", "warrior"), ("di", "basic"), ("ed", "basic"));
    for (release, seats) in
        RELEASES.into_iter().zip([[bea, abe, di, cy, ed], [di, cy, bea, abe, ed]])
    {
        let world = bouts_of(release).await;
        // cy was dead and di had resigned.
        for name in ["cy", "di"] {
            let mut player = fighter(&world, name).await;
            assert_seated(&player, name, &seats);
            player.ask(guard()).await.unwrap_err();
        }
        // ed had resigned and left.
        assert_holds(&fighter(&world, "ed").await.place, &json!({"hall": {"snapshot": {}}}));

        let (mut winner, mut loser) = (fighter(&world, "abe").await, fighter(&world, "bea").await);
        assert_seated(&winner, "abe", &seats);
        loser.must(json!({"melee": "resign"})).await;
        assert_record(&mut winner, 1, 1).await;
        assert_record(&mut loser, 1, 0).await;
    }
}
