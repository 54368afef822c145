"""The Debian package installs, and its units' own commands work."""

import gzip
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Package(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.root = self.folder / "root"
        (self.root / "var/lib/dpkg").mkdir(parents=True)
        made = run(REPOSITORY / ".ci/package", os.environ["PROGRAMS"], self.folder)
        self.dpkg("--install", made.split()[-1])

    def dpkg(self, *arguments):
        # The empty root has no record of the system's libraries.
        forced = ["--force-script-chrootless", "--force-not-root", "--force-depends"]
        run("dpkg", f"--root={self.root}", f"--log={self.folder}/log", *forced, *arguments)

    def commands_of(self, unit):
        """Each ExecStart as systemd would read it, with its paths moved under the root."""
        text = (self.root / "usr/lib/systemd/system" / unit).read_text()
        text = text.replace("%%", "\0").replace("%S", "/var/lib").replace("\0", "%")
        text = re.sub(r"/(usr/bin/portside|etc/|var/lib/)", rf"{self.root}\g<0>", text)
        lines = re.findall(r"^ExecStart=(.*)", text.replace("$$", "$"), re.MULTILINE)
        return [shlex.split(line) for line in lines]

    def test_every_man_page_that_is_named_exists(self):
        pages = list((self.root / "usr/share/man/man1").iterdir())
        text = "".join(gzip.decompress(page.read_bytes()).decode() for page in pages)
        for program in ("portside", "portside-server"):
            text += run(self.root / "usr/bin" / program, "man")
        named = set(re.findall(r"(portside[a-z-]*)\(1\)", text.replace("\\-", "-")))
        self.assertLessEqual({"portside-join", "portside-server-admin-ban"}, named)
        self.assertLessEqual(named, {page.name.removesuffix(".1.gz") for page in pages})

    def test_it_serves_a_game_makes_a_backup_and_is_removed(self):
        data = self.root / "var/lib/portside"
        [serve] = self.commands_of("portside-server.service")
        settings = {"STATE_DIRECTORY": str(data), "PORTSIDE_LISTEN": "127.0.0.1:0"}
        server = self.enterContext(
            subprocess.Popen(serve, env=settings, stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(server.terminate)
        address = server.stdout.readline().split()[-1]
        client = [self.root / "usr/bin/portside", "--home", self.folder / "home"]
        played = run(*client, "bot", address, "--against", "easy", timeout=60)
        self.assertIn("Game over: ", played)

        backups = self.root / "var/lib/portside-backups"
        backups.mkdir()
        (backups / "portside-old.db").touch()
        os.utime(backups / "portside-old.db", (0, 0))
        for command in self.commands_of("portside-backup.service"):
            run(*command)
        [backup] = backups.iterdir()
        self.assertRegex(backup.name, r"^portside-\d{4}-\d\d-\d\dT\d{6}\.db$")

        self.dpkg("--remove", "portside")
        self.assertFalse((self.root / "usr/bin/portside").exists())
        self.assertTrue((self.root / "etc/portside-server.toml").exists())
        self.assertTrue((data / "portside.db").exists())
