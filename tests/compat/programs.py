"""Running the real programs of release 1 and of this tree."""

import os
import queue
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

OLD = Path(os.environ["OLD_PROGRAMS"])
NEW = Path(os.environ["NEW_PROGRAMS"])
OLD_SOURCE = Path(os.environ["OLD_SOURCE"])
TIMEOUT_SECONDS = 60


class Program:
    """A running program whose output is read a line at a time."""

    def __init__(self, command, folder):
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env={"PORTSIDE_HOME": str(folder / "home"), "PORTSIDE_PORT": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.seen = []
        self.lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout:
            for line in self.process.stdout:
                self.lines.put(line.rstrip("\n"))
        self.lines.put(None)

    def _next_line(self):
        try:
            line = self.lines.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty:
            raise AssertionError(f"it fell silent after {self.seen}") from None
        if line is not None:
            self.seen.append(line)
        return line

    def send(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def expect(self, start):
        """Reads up to a line that begins with `start`, and returns the rest of it."""
        while (line := self._next_line()) is not None:
            if line.startswith(start):
                return line.removeprefix(start)
            assert not line.startswith("Error: "), f"while waiting for {start!r}: {self.seen}"
        raise AssertionError(f"it ended without {start!r}, after {self.seen}")

    def finish(self):
        """Ends the input, and returns all that the program printed. It must exit 0."""
        self.process.stdin.close()
        while self._next_line() is not None:
            pass
        assert self.process.wait(TIMEOUT_SECONDS) == 0, self.seen
        return "\n".join(self.seen)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()


class Scenario(unittest.TestCase):
    """A test with one data folder and one home, which programs of either release may use."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.address = "127.0.0.1:0"

    def start(self, *command):
        program = Program([str(word) for word in command], self.folder)
        self.addCleanup(program.kill)
        return program

    def serve(self, release, *options):
        """Starts a server. Each after the first takes the same port."""
        server = self.start(
            release / "portside-server", "--listen", self.address, "--data-dir", "data", *options
        )
        self.address = server.expect("Listening on ")
        return server

    def admin(self, release, *words):
        command = (release / "portside-server", "admin", "--data-dir", "data", *words)
        return self.start(*command).finish()

    def join(self, release, name):
        player = self.start(release / "portside", "join", self.address, "--name", name)
        player.expect(f"Connected to {self.address} as {name}.")
        return player
