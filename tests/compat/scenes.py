"""Things that players do, which must work the same in every release."""

# One short ship each, so that two shots win.
SKIRMISH = "size=5 fleet=2"


def start_battle(first, second, options=""):
    """Seats two players, each with a ship at A1-A2. `first` is to fire."""
    first.send(f"invite {SKIRMISH} first=me {options}")
    second.send(f"join {first.expect('Invite code: ')}", "place A1-A2", "ready")
    first.send("wait", "place A1-A2", "ready")
    first.expect("Your turn")
    second.expect("The battle begins")


def exchange_shots(first, second):
    """`first` hits A1, and `second` misses."""
    first.send("A1")
    second.expect("Your turn")
    second.send("E5")
    first.expect("Your turn")


def win_battle(first, second, winner):
    """`first` sinks the ship that was hit in `exchange_shots`."""
    first.send("A2")
    for player in (first, second):
        player.expect(f"Game over: {winner} wins (fleet sunk).")
        player.expect("Verified")
        player.expect("Score: ")


def play_rated_game(winner, loser):
    for player in (winner, loser):
        player.send("play")
    for player in (winner, loser):
        player.expect("Place your ships")
        player.send("random", "ready")
    for player in (winner, loser):
        player.send("wait", "A1")
    # A game is rated once each side has fired, and either may be first.
    winner.send("say fired")
    while not loser.expect("<").endswith("> fired"):
        pass
    loser.send("resign")
    winner.expect("Your rating: 1662 (+162).")
    loser.expect("Your rating: 1338 (-162).")
    for player in (winner, loser):
        player.send("leave")
        player.expect("You are in the hall.")


def start_bout(one, other):
    for fighter in (one, other):
        fighter.send("bout wizard bots=0")
    for fighter in (one, other):
        fighter.expect("A bout of ")


def create_npc(writer, name, *dialogue):
    writer.send("create", name, "Otter", "3", "4", "sequential", str(len(dialogue)), *dialogue)
    writer.expect(f"Created {name}")
