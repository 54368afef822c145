"""Programs written against release 1 keep working, in both directions."""

import sys

from programs import NEW, OLD, OLD_SOURCE, Scenario
from scenes import (
    create_npc,
    exchange_shots,
    play_rated_game,
    start_battle,
    start_bout,
    win_battle,
)


class MixedReleases(Scenario):
    def play_everything(self, server_release, first_release, second_release):
        server = self.serve(server_release)
        misha, li = self.join(first_release, "Миша"), self.join(second_release, "李雷")
        misha.send("say привет")
        li.expect("<Миша> привет")
        self.admin(server_release, "announce", "Back soon")
        for player in (misha, li):
            player.expect("Announcement: Back soon")

        play_rated_game(misha, li)
        start_battle(misha, li)
        exchange_shots(misha, li)
        server.kill()
        self.serve(server_release)
        for player in (misha, li):
            player.expect("Reconnected.")
        win_battle(misha, li, "Миша")
        misha.send("leave", "history", "top", "who", "games", "arenas")
        misha.expect("To enter one of these")

        li.send("leave", "arena Яма")
        li.expect("You are in the arena Яма")
        misha.send("arena яма", "spawn wizard Мерлин 20", "speak")
        li.expect("Мерлин says I'm Мерлин. Expecto Patronum")

        li.send("village")
        li.expect("You are in the village.")
        misha.send("village")
        create_npc(misha, "Выдра", "Здравствуй.")
        li.expect("Миша created Выдра")
        li.send("talk выдра")
        li.expect("Выдра says: Здравствуй.")

        if first_release == second_release:
            start_bout(misha, li)
            li.send("resign")
            misha.expect("Bout over: Миша wins")
        else:
            # Each release has its own kind of bout, and its own queue.
            for fighter in (misha, li):
                fighter.send("bout wizard bots=1", "wait", "resign")
                fighter.expect("Bout over: ")

        misha.send("leave", "challenge 李雷")
        li.expect("Миша challenges you")
        li.finish()
        misha.expect("李雷 has gone offline.")
        misha.finish()

    def test_old_clients_on_the_new_server(self):
        self.play_everything(NEW, OLD, OLD)

    def test_an_old_client_meets_a_new_one(self):
        self.play_everything(NEW, OLD, NEW)

    def test_an_old_client_hears_of_a_name_that_holds_a_joiner(self):
        self.serve(NEW)
        old, new = self.join(OLD, "li"), self.join(NEW, "علی\u200cرضا")
        new.send("say می\u200cروم")
        old.expect("<علیرضا> می\u200cروم")
        old.send("who")
        old.expect("  علیرضا ")
        play_rated_game(old, new)
        old.send("history")
        self.assertIn("against علیرضا", old.finish())

    def test_new_clients_on_the_old_server(self):
        self.play_everything(OLD, NEW, NEW)

    def test_the_old_example_bot_on_the_new_server(self):
        self.serve(NEW)
        example = OLD_SOURCE / "examples" / "bot.py"
        bot = self.start(sys.executable, example, self.address, "--games", "2")
        opponent = self.start(NEW / "portside", "bot", self.address, "--games", "2")
        self.assertRegex(bot.finish(), r"^Game 1: (won|lost)\.\nGame 2: (won|lost)\.$")
        self.assertEqual(opponent.finish().count("Verified"), 2)

    def test_the_new_bot_on_the_old_server(self):
        self.serve(OLD)
        bots = [
            self.start(release / "portside", "bot", self.address, "--name", name)
            for release, name in ((NEW, "new"), (OLD, "old"))
        ]
        for bot in bots:
            self.assertRegex(bot.finish(), r"Verified(.|\n)*Score: ")
