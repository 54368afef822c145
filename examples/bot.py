#!/usr/bin/env python3
"""A Battleships bot for Portside, in JSON Lines over TLS. See docs/protocol.md.

To make it your own, start with aim().
"""

import argparse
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
    path = Path(os.environ.get("PORTSIDE_HOME", Path.home())) / ".portside-bot-seed"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    if not path.read_bytes():
        path.write_bytes(os.urandom(32))
    return path.read_bytes()


def connect(host: str, port: int) -> tuple[ssl.SSLSocket, bytes]:
    """A connection, and what the server has proved: its name, or else its key."""
    context = ssl.create_default_context()

    def dial() -> ssl.SSLSocket:
        plain = socket.create_connection((host, port), timeout=10)
        return context.wrap_socket(plain, server_hostname=host)

    try:
        return dial(), b"host " + host.encode()
    except ssl.SSLCertVerificationError:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        stream = dial()
        return stream, b"certificate " + (stream.getpeercert(binary_form=True) or b"")


class Server:
    """A welcomed connection with one request in flight."""

    def __init__(self, address: str, name: str) -> None:
        parts = urlsplit(f"//{address}")
        self.stream, proof = connect(parts.hostname or "", parts.port or 7623)
        self.lines = self.stream.makefile("rb")
        self.events: deque[Json] = deque()
        self.last_id = 0
        # A secret for each server, so that none can pose as this bot on another.
        secret = hmac.new(seed(), proof, "sha256").hexdigest()
        self.send({"version": 1, "name": name, "secret": secret, "bot": True})
        self.stream.settimeout(self.read()["welcome"]["limits"]["silence_seconds"])

    def send(self, message: Json) -> None:
        self.stream.sendall(json.dumps(message).encode() + b"\n")

    def read(self) -> Json:
        line = self.lines.readline()
        if not line:
            raise ConnectionError("the server hung up")
        message = json.loads(line)
        if "goodbye" in message:
            raise ConnectionError(message["goodbye"]["message"])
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
        if refusal and refusal["code"] == "rate_limited":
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
        if "snapshot" in event:
            return event["snapshot"]
        if "left" in event and is_rematch:
            sys.exit("Error: the opponent has left")


def play(server: Server, view: Json) -> str:
    """Play a game from wherever its snapshot stands, and say how it ended."""
    me, stage, turns = view["you"]["side"], view["stage"], view["turns"]
    if "placing" in stage and not stage["placing"]["ready"][me]:
        server.move("random")
        server.move("ready")
    due = stage.get("battle")
    while True:
        if due and due["side"] == me:
            shots = [s for turn in turns if turn["side"] == me for s in turn["shots"]]
            outcomes = {shot["square"]: shot["outcome"] for shot in shots}
            squares = aim(view["rules"]["size"], outcomes, due["shots"])
            server.move({"fire": {"number": due["number"], "squares": squares}})
        event = server.event().get("battleships", {})
        due = (event.get("started") or event.get("fired") or {}).get("due")
        if "fired" in event:
            turns.append(event["fired"]["turn"])
        if "ended" in event:
            won = event["ended"]["ending"].get("won")
            return ("won" if won["winner"] == me else "lost") if won else "aborted"


def main() -> None:
    parser = argparse.ArgumentParser(description="Play Battleships on Portside.")
    parser.add_argument("address", metavar="HOST[:PORT]")
    parser.add_argument("code", nargs="?", help="an invite; without one, play anyone")
    parser.add_argument("--name", default="python-bot")
    parser.add_argument("--games", type=int, default=1, metavar="N")
    args = parser.parse_args()

    server = Server(args.address, args.name)
    # The first event says where we are, which may be in a game left unfinished.
    view = server.event().get("battleships", {}).get("snapshot")
    if view and view["you"] and "over" not in view["stage"]:
        print(f"Earlier game: {play(server, view)}.", flush=True)
    for number in range(1, args.games + 1):
        if not args.code:
            server.ask({"hall": {"play": {}}})
        elif number == 1:
            server.ask({"hall": {"join": {"code": args.code}}})
        else:
            server.ask({"battleships": "rematch"})
        view = next_game(server, is_rematch=bool(args.code) and number > 1)
        print(f"Game {number}: {play(server, view)}.", flush=True)
    server.ask({"hall": "leave"}, forgiving="wrong_place")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
