-- Times are milliseconds since 1970. A `format` is the version of the blobs beside it.

CREATE TABLE server_key (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    certificate BLOB NOT NULL,
    private_key BLOB NOT NULL
) STRICT;

-- A released name keeps its row, for the sake of past games, but loses its keys and secret.
CREATE TABLE players (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    key_by_case TEXT UNIQUE,
    key_by_look TEXT UNIQUE,
    secret_hash BLOB,
    bot         INTEGER NOT NULL DEFAULT 0,
    banned      INTEGER NOT NULL DEFAULT 0,
    muted       INTEGER NOT NULL DEFAULT 0,
    visiting    INTEGER,
    wins        INTEGER NOT NULL DEFAULT 0,
    losses      INTEGER NOT NULL DEFAULT 0,
    rated_games INTEGER NOT NULL DEFAULT 0,
    rating      REAL NOT NULL DEFAULT 1500,
    deviation   REAL NOT NULL DEFAULT 350,
    volatility  REAL NOT NULL DEFAULT 0.06,
    bouts       INTEGER NOT NULL DEFAULT 0,
    bouts_won   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX leaderboard ON players (rating DESC)
    WHERE rated_games > 0 AND NOT bot AND NOT banned AND secret_hash IS NOT NULL;

-- Live rooms. A checkpoint covers the room's facts up to and including `sequence`.
CREATE TABLE rooms (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL,
    format     INTEGER NOT NULL,
    sequence   INTEGER NOT NULL,
    touched    INTEGER NOT NULL,
    checkpoint BLOB NOT NULL
) STRICT;

-- One row a commit, holding every room's new facts. Its number makes a retry harmless.
CREATE TABLE journal (
    batch  INTEGER PRIMARY KEY,
    at     INTEGER NOT NULL,
    format INTEGER NOT NULL,
    facts  BLOB NOT NULL
) STRICT;

-- Rooms that could not be rebuilt, kept for repair.
CREATE TABLE quarantine (
    id         INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL,
    format     INTEGER NOT NULL,
    checkpoint BLOB NOT NULL,
    facts      BLOB NOT NULL
) STRICT;

CREATE TABLE invites (
    player INTEGER PRIMARY KEY,
    made   INTEGER NOT NULL,
    format INTEGER NOT NULL,
    invite BLOB NOT NULL
) STRICT;

CREATE TABLE games (
    serial   INTEGER PRIMARY KEY,
    room     INTEGER NOT NULL,
    number   INTEGER NOT NULL,
    ended    INTEGER NOT NULL,
    player_a INTEGER NOT NULL,
    player_b INTEGER NOT NULL,
    change_a INTEGER,
    change_b INTEGER,
    format   INTEGER NOT NULL,
    record   BLOB NOT NULL,
    UNIQUE (room, number)
) STRICT;
CREATE INDEX games_of_a ON games (player_a);
CREATE INDEX games_of_b ON games (player_b);

CREATE TABLE scores (
    winner INTEGER NOT NULL,
    loser  INTEGER NOT NULL,
    wins   INTEGER NOT NULL,
    PRIMARY KEY (winner, loser)
) STRICT, WITHOUT ROWID;
