//! Arenas and bouts at the console.

use rand::{SeedableRng, rngs::SmallRng, seq::IndexedRandom};

use crate::{
    offline::lay_out,
    program::{Machine, alice_and_bob},
};

#[tokio::test]
async fn a_sample_that_is_loaded_and_run_reads_the_same_for_everyone() {
    let (_server, machine, mut alice, mut bob) = alice_and_bob().await;
    let expected = lay_out("step2", &machine);
    bob.ask("arena The Pit", "You are in the arena").await;
    alice
        .ask(
            "arena \"the pit\"\nload characterInfo.txt\nrun characterActions.txt",
            "Ran 21 actions.",
        )
        .await;
    assert!(
        bob.ask("run characterActions.txt", "Error: ")
            .await
            .starts_with("characterActions.txt:1: Sue is not yours")
    );
    assert!(
        bob.ask("load characterInfo.txt", "Error: ")
            .await
            .starts_with("characterInfo.txt:1: there is already")
    );
    assert_eq!(
        bob.ask(
            "spawn alien Top Gun 60\nTop Gun,attack,harry potter\nhealth Harry Potter",
            "Harry Potter's health level is "
        )
        .await,
        "40"
    );
    for player in [alice, bob] {
        assert!(player.finish().await.stdout.contains(&expected));
    }
}

#[tokio::test]
async fn whatever_is_done_at_once_all_see_one_order_and_it_replays() {
    const NAMES: [&str; 4] = ["#1 O'Neil", "=Zoë \"Z\"", "name", "李; 雷"];
    let (_server, machine, mut alice, mut bob) = alice_and_bob().await;
    for seed in 0..4 {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let mut scripts = Vec::new();
        for (player, own) in [&mut alice, &mut bob].into_iter().zip(NAMES.chunks(2)) {
            player.ask(&format!("arena seed {seed}"), "You are in the arena").await;
            for name in own {
                player
                    .send(&format!(
                        "spawn {} {name} 30",
                        ["basic", "warrior", "wizard", "alien"].choose(rng).unwrap()
                    ))
                    .await;
            }
            let mut order = || {
                let attack = format!("attack {}", NAMES.choose(rng).unwrap());
                format!(
                    "as {}\n{}\n",
                    own.choose(rng).unwrap(),
                    [&attack, "speak", "health", "find weapon", "find potion", "use potion"]
                        .choose(rng)
                        .unwrap()
                )
            };
            scripts.push((0..40).map(|_| order()).collect::<String>());
            player.ask("status", &format!("  {}", own[1])).await;
        }
        alice.ask("status", "4 characters").await;
        let starts = [alice.seen.len(), bob.seen.len()];
        let (ours, theirs) = (format!("{}arenas", scripts[0]), format!("{}arenas", scripts[1]));
        tokio::join!(alice.ask(&ours, "To enter"), bob.ask(&theirs, "To enter"));
        tokio::join!(alice.ask("export out", "Saved"), bob.ask("stats", "Record"));

        let replayed = machine
            .run("simulate out/characterInfo.txt out/characterActions.txt", "")
            .await
            .clean();
        assert_eq!(replayed.lines().count(), 80);
        for (player, start) in [&alice, &bob].into_iter().zip(starts) {
            let transcript = player.seen[start..]
                .iter()
                .filter(|line| NAMES.iter().any(|name| line.starts_with(name)));
            assert!(transcript.eq(replayed.lines()), "seed {seed}");
        }
    }
}

#[tokio::test]
async fn a_bout_against_a_bot_ends_and_is_counted() {
    let mut alice = Machine::new().start("--name alice");
    alice.send("bout basic bots=1").await;
    while alice.expect_any(&["Your turn", "Bout over: "]).await.starts_with("Your turn") {
        alice.send("attack").await;
    }
    assert!(alice.ask("wait\nstats", "  Bouts: ").await.ends_with(" won of 1"));
}

#[tokio::test]
async fn friends_fight_a_private_bout_and_then_another() {
    let (_server, _machine, mut alice, mut bob) = alice_and_bob().await;
    let code = alice.ask("bout basic private", "Invite code: ").await;
    bob.ask(&format!("bout warrior {code}"), "Your turn").await;
    alice.ask("wait\nguard", "Your turn").await;
    assert_eq!(bob.ask("attack", "  alice blocks bob").await, ", and hits back for 40.");
    bob.ask("resign", "Bout over: alice wins").await;
    bob.send("rematch wizard").await;
    alice.expect("bob asks for a rematch.").await;
    alice.ask("rematch", "A bout of ").await;
    bob.expect("Wizard: strikes for 30").await;
}

#[tokio::test]
async fn an_ignored_players_characters_are_not_shown_and_they_can_be_reported() {
    let (_server, _machine, mut alice, mut bob) = alice_and_bob().await;
    alice.ask("ignore bob\narena\nspawn basic Sue", "alice spawned Sue").await;
    bob.ask("arena\nspawn basic Insult\nspeak\nattack Sue", "Insult attacks Sue").await;
    alice.ask("report bob", "Error: report needs a reason").await;
    alice.ask("report bob rude names", "Reported bob to the operator").await;
    alice.ask("leave\narena\nspeak", "Sue says").await;
    assert!(!alice.seen.concat().contains("Insult"), "{:#?}", alice.seen);
}

#[tokio::test]
async fn whoever_leaves_a_bout_is_not_told_how_the_bots_fight_on() {
    let output = Machine::new().run("", "bout wizard bots=2\nwait\nleave").await.clean();
    let (_, after) = output.split_once(" resigns.\n").unwrap();
    assert!(after.starts_with("You are in the hall."), "{output}");
}
