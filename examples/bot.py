#!/usr/bin/env python3
"""A Battleships bot for Portside, in JSON Lines over TLS. See docs/protocol.md.

To make it your own, start with aim().
"""

import argparse
import hashlib
import hmac
import json
import os
import random
import socket
import ssl
import sys
import time
from collections import deque
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = Any
Square = tuple[int, int]

HOME = Path(os.environ.get("PORTSIDE_HOME", Path.home()))
# Tells the server that a new connection is this same program, back after a drop.
INSTANCE = random.getrandbits(32)
RECONNECT_SECONDS = 15 * 60
PASSING_TROUBLES = {"shutting_down", "timed_out", "storage", "internal"}


def aim(size: int, outcomes: dict[str, Json], count: int) -> list[str]:
    """Fire beside a hit if possible, and otherwise on a chessboard's dark squares."""

    def name(row: int, column: int) -> str:
        return f"{chr(ord('A') + row)}{column + 1}"

    def promise(square: Square) -> tuple[bool, bool, float]:
        r, c = square
        around = [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]
        is_near_hit = any(outcomes.get(name(*near)) == "hit" for near in around)
        return is_near_hit, (r + c) % 2 == 0, random.random()

    board = [(row, column) for row in range(size) for column in range(size)]
    untried = [square for square in board if name(*square) not in outcomes]
    return [name(*square) for square in sorted(untried, key=promise)[-count:]]


def seed() -> bytes:
    """The random bytes behind all of this user's secrets, made on first use."""
    path = HOME / ".portside-bot-seed"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    if not path.read_bytes():
        path.write_bytes(os.urandom(32))
    return path.read_bytes()


def public_key(certificate: bytes) -> bytes:
    """The key in a DER certificate. Python's standard library has no call for this."""

    def fields(der: bytes) -> list[bytes]:
        found = []
        while der:
            extra = der[1] - 128 if der[1] > 127 else 0
            length = int.from_bytes(der[2 : 2 + extra], "big") if extra else der[1]
            found.append(der[2 + extra : 2 + extra + length])
            der = der[2 + extra + length :]
        return found

    return fields(fields(fields(certificate)[0])[0])[6]


def connect(host: str, port: int) -> tuple[ssl.SSLSocket, str, bytes]:
    """A connection, who the server has proved to be, and what a new secret is made from."""
    context = ssl.create_default_context()

    def dial() -> ssl.SSLSocket:
        plain = socket.create_connection((host, port), timeout=10)
        return context.wrap_socket(plain, server_hostname=host)

    try:
        return dial(), f"host {host}", b"host " + host.encode()
    except ssl.SSLCertVerificationError:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        stream = dial()
        certificate = stream.getpeercert(binary_form=True) or b""
        key = hashlib.sha256(public_key(certificate)).hexdigest()
        return stream, f"key {key}", b"certificate " + certificate


class Server:
    """A welcomed connection with one request in flight."""

    def __init__(self, address: str, name: str, trust: bool) -> None:
        parts = urlsplit(f"//{address}")
        self.stream, identity, proof = connect(parts.hostname or "", parts.port or 7623)
        self.lines = self.stream.makefile("rb")
        self.events: deque[Json] = deque()
        self.last_id = 0
        # A secret for each server, so that none can pose as this bot on another. It is filed
        # under the server's key, which outlasts a certificate.
        secret = hmac.new(seed(), proof, "sha256").hexdigest()
        path = HOME / ".portside-bot-secrets"
        known = json.loads(path.read_text()) if path.exists() else {}
        secret = known.get(identity) or (trust and known.get(address)) or secret
        hello = {"version": 1, "name": name, "secret": secret, "bot": True, "instance": INSTANCE}
        self.send(hello)
        self.stream.settimeout(self.read()["welcome"]["limits"]["silence_seconds"])
        draft = path.with_suffix(f".{INSTANCE}")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({**known, identity: secret, address: secret}))
        draft.replace(path)

    def send(self, message: Json) -> None:
        self.stream.sendall(json.dumps(message).encode() + b"\n")

    def read(self) -> Json:
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server hung up")
        message = json.loads(line)
        if "goodbye" in message:
            code, cause = message["goodbye"]["code"], message["goodbye"]["message"]
            if code in PASSING_TROUBLES:
                raise ConnectionError(cause)
            advice = "; if the server's key has changed, add --trust" * (code == "name_taken")
            sys.exit(f"Error: {cause}{advice}")
        if "ping" in message:
            self.send({"id": 0, "request": "ping"})
        if "event" in message:
            self.events.append(message["event"])
        return message

    def ask(self, request: Json, forgiving: str = "") -> None:
        """Carry out a request. Any refusal but the one to forgive ends the program."""
        self.last_id += 1
        self.send({"id": self.last_id, "request": request})
        answer: Json = {}
        while answer.get("id") != self.last_id:
            message = self.read()
            answer = message.get("reply") or message.get("refused") or {}
        refusal = answer.get("refusal")
        if refusal and refusal["code"] in ("rate_limited", "storage"):
            time.sleep(0.5)
            self.ask(request, forgiving)
        elif refusal and refusal["code"] != forgiving:
            sys.exit(f"Error: {refusal['message']}")

    def move(self, request: Json) -> None:
        # The game may have ended while the request was on its way.
        self.ask({"battleships": request}, forgiving="wrong_place")

    def event(self) -> Json:
        while not self.events:
            self.read()
        return self.events.popleft()


def next_game(server: Server, is_rematch: bool) -> Json:
    """The snapshot that starts the next game."""
    while True:
        event = server.event().get("battleships", {})
        if "snapshot" in event and "over" not in event["snapshot"]["stage"]:
            return event["snapshot"]
        if "left" in event and is_rematch:
            sys.exit("Error: the opponent has left")


def play(server: Server, view: Json) -> str:
    """Play a game from wherever its snapshot stands, and say how it ended."""
    me, stage, turns = view["you"]["side"], view["stage"], view["turns"]
    if "placing" in stage and not stage["placing"]["ready"][me]:
        server.move("random")
        server.move("ready")
    due, ending = stage.get("battle"), stage.get("over")
    while not ending:
        if due and due["side"] == me:
            shots = [s for turn in turns if turn["side"] == me for s in turn["shots"]]
            outcomes = {shot["square"]: shot["outcome"] for shot in shots}
            squares = aim(view["rules"]["size"], outcomes, due["shots"])
            server.move({"fire": {"number": due["number"], "squares": squares}})
        event = server.event().get("battleships", {})
        due = (event.get("started") or event.get("fired") or {}).get("due")
        if "fired" in event:
            turns.append(event["fired"]["turn"])
        ending = event.get("ended", {}).get("ending")
    won = ending.get("won")
    return ("won" if won["winner"] == me else "lost") if won else "aborted"


class Series:
    """The games to play. It outlasts any one connection."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.played, self.has_asked = args, 0, False
        self.game: Json = None

    def finish(self, server: Server, view: Json) -> None:
        self.game = view["game"]
        result = play(server, view)
        self.game = None
        self.played += self.has_asked
        title = f"Game {self.played}" if self.has_asked else "Earlier game"
        print(f"{title}: {result}.", flush=True)

    def go_on(self, server: Server) -> None:
        # The first event says where we are, which may be in a game left unfinished.
        view = server.event().get("battleships", {}).get("snapshot")
        if view and view["you"] and ("over" not in view["stage"] or view["game"] == self.game):
            self.finish(server, view)
        while self.played < self.args.games:
            self.has_asked, is_rematch = True, bool(self.args.code) and self.played > 0
            if is_rematch:
                server.ask({"battleships": "rematch"})
            elif self.args.code:
                server.ask({"hall": {"join": {"code": self.args.code}}})
            else:
                server.ask({"hall": {"play": {}}})
            self.finish(server, next_game(server, is_rematch))
        server.ask({"hall": "leave"}, forgiving="wrong_place")


def main() -> None:
    parser = argparse.ArgumentParser(description="Play Battleships on Portside.")
    parser.add_argument("address", metavar="HOST[:PORT]")
    parser.add_argument("code", nargs="?", help="an invite; without one, play anyone")
    parser.add_argument("--name", default="python-bot")
    parser.add_argument("--games", type=int, default=1, metavar="N")
    parser.add_argument("--trust", action="store_true", help="accept the server's new key")
    args = parser.parse_args()
    if not ssl.HAS_TLSv1_3:
        sys.exit(
            f"Error: this Python has {ssl.OPENSSL_VERSION}, without TLS 1.3; "
            "install one from python.org, or write a strategy for portside bot --exec"
        )

    series, give_up_at = Series(args), 0.0
    while True:
        server = None
        try:
            server = Server(args.address, args.name, args.trust)
            return series.go_on(server)
        except OSError as error:
            if server:
                server.stream.close()
                give_up_at = time.monotonic() + RECONNECT_SECONDS
                print(f"Connection lost: {error}. Trying again.", file=sys.stderr)
            elif time.monotonic() > give_up_at:
                raise
            time.sleep(1)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
