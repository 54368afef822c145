//! The village at the console.

use portside_tests::TestServer;

use crate::program::{Machine, alice_and_bob};

pub(crate) fn creation(name: &str) -> String {
    format!("create\n{name}\nElf\n1\n2\nsequential\n1\nHello")
}

#[tokio::test]
async fn the_menus_read_as_specified() {
    let input = format!(
        "village\n4\nHarry Potter\nWizard\n20\n10\nsequential\n2\nquit\n7\n4\n3\n6\n1\n2\n2\n2\n7\n{}\n9",
        ["A", "B", "C"].map(creation).join("\n")
    );
    let output = Machine::new().run("", &input).await.clean();
    let parts = [
        "Choose an NPC\n1. Mira\n2. Old Tobin\n3. Quill\n4. Create new NPC.\n5. Exit Program\n\nEnter the number choice (1-5):\n",
        "Created Harry Potter.\nChoose an NPC\n",
        "5. Create new NPC.\n6. Exit Program\n\nEnter the number choice (1-6):\n",
        "Harry Potter\n1. Display NPC Information.\n2. Talk to NPC.\n3. Make NPC Walk up.\n4. Make NPC Walk down.\n5. Make NPC Walk left.\n6. Make NPC Walk right.\n7. Go back to the previous menu.\n\nEnter the number choice (1-7):\n",
        "Name: Harry Potter\nRace: Wizard\nLocation: (21, 11)\nSequential: true\nTotal Number of NPCs: 4\nDialogue:\n  quit\n  7\n",
        "Harry Potter says: quit\n",
        "Harry Potter says: 7\n",
        "Harry Potter says: quit\n",
        "8. Create new NPC.\n9. Exit Program\n\nEnter the number choice (1-9):\nYou are in the hall.",
    ];
    parts.into_iter().fold(&output[..], |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in {rest}")).1
    });
}

#[tokio::test]
async fn a_bad_answer_repeats_that_question_only() {
    let mut alice = Machine::new().start("");
    alice.ask("village\ncreate", "What is the NPC's name?").await;
    for (bad, good, question) in [
        ("MIRA", "Pip", "What is the NPC's name?"),
        ("", "Otter", "What race?"),
        ("1000", "5", "What x"),
        ("x", "5", "What y"),
        ("no", "random", "Is the dialogue"),
        ("51", "1", "How many"),
        ("a\u{202e}b", "Hi", "What is line 1"),
    ] {
        alice.ask(bad, "Error: ").await;
        alice.expect(question).await;
        alice.send(good).await;
    }
    alice.expect("Created Pip.").await;
    alice.ask("edit pip\n\nSeal\n\n\n\n\n", "Updated Pip.").await;
    alice.ask("create\nGhost\n/cancel\ninfo Pip", "Race: Seal").await;
    alice.expect("Total Number of NPCs: 4").await;
}

#[tokio::test]
async fn what_others_do_never_changes_what_my_next_line_means() {
    let (mut server, _machine, mut alice, mut bob) = alice_and_bob().await;
    bob.ask(&format!("village\n{}\n{}", creation("Ann"), creation("Ben")), "Created Ben").await;
    alice.ask("village", "Enter the number choice (1-7):").await;
    bob.send(&format!("remove Ann\n{}\n{}", creation("Cy"), creation("Di"))).await;
    alice.expect("bob created Di").await;
    assert_eq!(alice.ask("4", "Error: ").await, "that NPC has been removed");
    alice.ask("6\nEve\nOrc\n3", "What y").await;

    bob.ask(&creation("Eve"), "Created Eve").await;
    server.restart().await;
    alice.expect("Reconnected.").await;
    assert_eq!(
        alice.ask("4\nrandom\n1\nMine", "Error: ").await,
        "there is already an NPC named Eve"
    );
    alice.ask("Eva", "Created Eva").await;
    assert_eq!(alice.ask("info Eva", "Location: ").await, "(3, 4)");
    assert!(alice.ask("remove Ben", "Error: ").await.starts_with("only bob"));
}

#[tokio::test]
async fn an_import_is_whole_or_nothing_and_a_large_village_stays_readable() {
    let (server, machine) =
        (TestServer::with(|config| config.max_npcs_per_player = 1_500).await, Machine::new());
    let rows = |count: u32| {
        (1..=count)
            .map(|n| format!("Extra {n},Elf,{},{},random,Hello\n", n % 1000, n * 7 % 1000))
            .collect::<String>()
    };
    machine.write("many.csv", &rows(1_500));
    machine.write("too-many.csv", &rows(1_501));
    machine.write("bad.csv", &format!("{}Odd,Elf,1,1,sideways,Hello", rows(2)));
    let mut alice = machine.join(server.address(), "alice").await;
    assert!(alice.ask("village\nimport bad.csv", "Error: ").await.starts_with("bad.csv:3: "));
    assert!(alice.ask("import too-many.csv", "Error: ").await.contains("max_npcs_per_player"));
    alice.ask("menu", "Enter the number choice (1-5):").await;
    alice.ask("import many.csv", "Importing").await;
    alice.expect("Imported 1500 NPCs").await;
    alice.ask("export all.json\nimport all.json", "Imported 0 NPCs; skipped 1503").await;

    let start = alice.seen.len();
    alice.ask("menu\nnext", "21. Extra 18").await;
    alice.ask("1000\n1", "Name: Extra 997").await;
    alice.ask("map", "Each cell").await;
    assert!(
        alice.seen.len() - start < 110 && alice.seen[start..].iter().all(|line| line.len() <= 80),
        "{:#?}",
        &alice.seen[start..]
    );
}

#[tokio::test]
async fn an_ignored_players_npc_is_not_overheard_whoever_talks_to_it() {
    let (server, machine, mut alice, mut bob) = alice_and_bob().await;
    alice.ask("ignore bob\nvillage", "You are in the village.").await;
    bob.ask(&format!("village\n{}", creation("Insult")), "Created Insult.").await;
    let mut carol = machine.join(server.address(), "carol").await;
    carol.ask("village\ntalk Insult\ntalk Mira", "Mira says").await;
    alice.expect("(to carol) Mira says").await;
    assert!(!alice.seen.concat().contains("Insult"), "{:#?}", alice.seen);
}
