//! What a client exported.

use crate::{
    release::{RELEASES, THREE},
    world::World,
};

/// An export as releases 1 and 2 wrote it.
pub(crate) fn without_revisions(export: &str) -> String {
    if !export.starts_with('{') {
        return export
            .lines()
            .map(|row| row.rsplit_once(',').unwrap().0.trim_end_matches(',').to_owned() + "\n")
            .collect();
    }
    let mut pieces = export.split(",\n      \"revision\": ");
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| text + &piece[piece.find('\n').unwrap()..])
}

pub(crate) async fn exported_identities_open_their_names(world: &World) {
    let elsewhere = world.release.machine_without_home();
    elsewhere.run("identity import identities.json", "").await.clean();
    elsewhere.join(world.daemon.address, "Zoë").await.expect("Game 1 against hard-bot").await;
}

pub(crate) async fn exported_npcs_are_those_in_the_village(world: &World) {
    let (machine, mut sakura) = world.console("さくら").await;
    for file in ["npcs.csv", "npcs.json"] {
        sakura.ask(&format!("import {file}"), "Imported 0 NPCs; skipped 4 already here.").await;
        sakura.ask(&format!("export new-{file}"), "Exported 4 NPCs").await;
        let new = machine.read(&format!("new-{file}"));
        assert_eq!(
            if world.release == THREE { new } else { without_revisions(&new) },
            machine.read(file)
        );
    }
}

#[tokio::test]
async fn exported_npcs_import_into_a_new_server() {
    for release in RELEASES {
        for file in ["npcs.csv", "npcs.json"] {
            let machine = release.machine_without_home();
            let script = format!("village\nimport {file}\nexport new.csv");
            let shown = machine.run("", &script).await.clean();
            assert!(shown.contains("Imported 1 NPC; skipped 3"), "{shown}");
            // Revisions belong to one village.
            let old = machine.read("npcs.csv");
            let old = if release == THREE { without_revisions(&old) } else { old };
            assert_eq!(without_revisions(&machine.read("new.csv")), old);
        }
    }
}

#[tokio::test]
async fn an_exported_game_is_verified() {
    for release in RELEASES {
        let shown = release.machine_without_home().run("replay game.json", "").await.clean();
        assert!(shown.contains("Миша wins (resignation)") && shown.contains("Verified"), "{shown}");
    }
}

#[tokio::test]
async fn an_exported_fight_replays() {
    for release in RELEASES {
        let simulate = "simulate fight/characterInfo.txt fight/characterActions.txt";
        let shown = release.machine_without_home().run(simulate, "").await.clean();
        assert_eq!(shown, "Ηρακλής collects a weapon\nΗρακλής attacks Ύδρα\n");
    }
}
