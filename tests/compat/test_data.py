"""What the programs of release 1 stored opens whole, and is played on."""

import filecmp

from programs import NEW, OLD, Scenario
from scenes import (
    SKIRMISH,
    create_npc,
    exchange_shots,
    play_rated_game,
    start_battle,
    start_bout,
    win_battle,
)

NAMES = ["Миша", "李雷", "Zoë", "हिन्दी", "سارا", "Ελένη", "さくら", "דנה"]


class OldData(Scenario):
    def fill_both_folders(self):
        """Leaves every kind of room running, and returns the server and an open invite."""
        server = self.serve(OLD)
        players = [self.join(OLD, name) for name in NAMES]
        misha, li, zoe, hindi, sara, eleni, sakura, dana = players
        play_rated_game(misha, li)
        misha.send("export game.json", "ignore Zoë")
        misha.expect("Ignoring Zoë.")
        start_battle(misha, li, "clock=600")
        exchange_shots(misha, li)
        zoe.send(f"bot hard {SKIRMISH} first=me", "place A1-A2", "ready")
        zoe.expect("Your turn")
        start_bout(hindi, sara)
        eleni.send("arena Αρένα", "spawn warrior Ηρακλής 35", "find weapon")
        eleni.expect("Ηρακλής collects")
        sakura.send("village")
        create_npc(sakura, "かわうそ", "一", "二")
        sakura.send("talk かわうそ", "export npcs.csv", "export npcs.json")
        sakura.expect("Exported 4 NPCs to npcs.json")
        dana.send("invite russian")
        code = dana.expect("Invite code: ")
        self.join(OLD, "mallory").finish()
        self.admin(OLD, "ban", "mallory")
        self.admin(OLD, "mute", "דנה")
        self.start(OLD / "portside", "identity", "export", "names.json").finish()
        for player in players:
            player.kill()
        return server, code

    def play_on(self, code):
        self.serve(NEW)
        misha, li, zoe, hindi, sara, eleni, sakura, dana = (self.join(NEW, n) for n in NAMES)
        # "Verified" needs the copy of the game that the old client kept in its home.
        win_battle(misha, li, "Миша")
        misha.send("unignore Zoë", "stats")
        misha.expect("No longer ignoring Zoë.")
        misha.expect("  Battleships: 2 won, 0 lost")
        misha.expect("  Rating: 1662 ")
        zoe.send("E5")
        zoe.expect("hard-bot fires at ")
        sara.send("resign")
        hindi.expect("Bout over: हिन्दी wins")
        eleni.send("status")
        self.assertIn("1 weapon", eleni.expect("  Ηρακλής"))
        sakura.send("talk かわうそ", "import npcs.csv", "import npcs.json")
        sakura.expect("かわうそ says: 二")
        for _ in range(2):
            sakura.expect("Imported 0 NPCs; skipped 4 already here.")
        eleni.send(f"join {code}")
        dana.expect("Game 1 against Ελένη: russian")
        dana.send("say hello")
        dana.expect("Error: the operator has muted you")
        banned = self.start(NEW / "portside", "join", self.address, "--name", "mallory")
        banned.expect("portside: the operator has banned mallory")

    def test_folders_left_by_a_clean_stop(self):
        server, code = self.fill_both_folders()
        server.process.terminate()
        server.finish()
        self.play_on(code)

    def test_an_old_server_is_given_no_option_that_it_would_ignore(self):
        self.serve(OLD)
        self.join(OLD, "fay").finish()
        for words in ("ban fay --for 1h", "remove-npc Otter --village Bog", "bans"):
            admin = (NEW / "portside-server", "admin", "--data-dir", "data", *words.split())
            self.start(*admin).expect("portside-server: the running server does not know")
        self.assertEqual(self.admin(NEW, "ban", "fay"), "Banned fay.")

    def test_folders_left_by_a_crash(self):
        server, code = self.fill_both_folders()
        server.kill()
        self.play_on(code)

    def test_exported_games_and_identities(self):
        self.fill_both_folders()
        self.assertIn("Verified", self.start(NEW / "portside", "replay", "game.json").finish())
        elsewhere = (NEW / "portside", "--home", "elsewhere")
        self.start(*elsewhere, "identity", "import", "names.json").finish()
        self.start(*elsewhere, "join", self.address, "--name", "Zoë").expect("Game 1 against")

    def test_the_server_that_a_client_hosted_from_its_home(self):
        host = self.start(OLD / "portside", "--name", "Zoë")
        host.send(f"bot easy {SKIRMISH} first=me", "place A1-A2", "ready")
        host.expect("Your turn")
        self.assertIn("The game between Zoë and easy-bot is paused.", host.finish())
        host = self.start(NEW / "portside", "--name", "Zoë")
        host.send("resign")
        host.expect("Game over: easy-bot wins (resignation).")
        host.expect("Verified")

    def test_a_maker_with_more_text_than_one_address_may_have(self):
        # The fewest NPCs with the longest dialogue that pass 12 MiB.
        count, dialogue = 210, ",".join(["🦦" * 300] * 50)
        header = "name,race,x,y,order," + ",".join(f"line {n}" for n in range(1, 51))
        rows = [f"Otter {n},Otter,3,4,sequential,{dialogue}" for n in range(count)]
        (self.folder / "otters.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        (self.folder / "pip.csv").write_text("name,race,x,y,order,line 1\nPip,Otter,1,2,random,Hi")
        roomy = "max_npcs_per_player = 300\n"
        (self.folder / "old.toml").write_text(roomy)
        # Trusted loopback has no share to exceed.
        (self.folder / "new.toml").write_text(roomy + "trust_loopback = false\n")

        server = self.serve(OLD, "--config", "old.toml")
        zoe = self.join(OLD, "Zoë")
        zoe.send("village", "import otters.csv", "export before.csv")
        zoe.expect(f"Exported {count + 3} NPCs")
        zoe.kill()
        server.kill()

        self.serve(NEW, "--config", "new.toml")
        zoe = self.join(NEW, "Zoë")
        zoe.send("export after.csv")
        zoe.expect(f"Exported {count + 3} NPCs")
        self.assertTrue(filecmp.cmp(self.folder / "before.csv", self.folder / "after.csv", False))
        zoe.send("import pip.csv")
        self.assertIn("the limit is 12 MiB of NPCs' text from one address", zoe.expect("Error: "))
        zoe.send("remove Otter 0")
        zoe.expect("Removed Otter 0.")
        self.admin(NEW, "remove-npc", "Otter 1")
        zoe.expect("The operator removed Otter 1.")
        zoe.send("import pip.csv")
        zoe.expect("Imported 1 NPC;")
