-- A digest of the address that a room or an invite came from, so that one address's share of
-- them can be counted. It is null for a trusted caller.
ALTER TABLE rooms ADD COLUMN opened_from INTEGER;
ALTER TABLE invites ADD COLUMN made_from INTEGER;

-- A large checkpoint is written over many commits. It is the first `rooms.parts` rows here
-- with the room's `sequence`, in order, and then `rooms.checkpoint`.
ALTER TABLE rooms ADD COLUMN parts INTEGER NOT NULL DEFAULT 0;
CREATE TABLE checkpoint_parts (
    room     INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    part     INTEGER NOT NULL,
    bytes    BLOB NOT NULL,
    PRIMARY KEY (room, sequence, part)
) STRICT;

-- Nobody could answer these.
DELETE FROM invites WHERE player IN (SELECT id FROM players WHERE banned OR secret_hash IS NULL);

-- A name's secrets, as hashes. `kind` is 0 for a client's secret, 1 for an SSH key and 2 for a
-- lasting passcode.
CREATE TABLE credentials (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    player INTEGER NOT NULL,
    kind   INTEGER NOT NULL,
    hash   BLOB NOT NULL,
    UNIQUE (player, kind, hash)
) STRICT;
CREATE INDEX holders ON credentials (kind, hash);
INSERT INTO credentials (player, kind, hash)
    SELECT id, 0, secret_hash FROM players WHERE secret_hash IS NOT NULL;
DROP INDEX leaderboard;
ALTER TABLE players DROP COLUMN secret_hash;

-- When somebody else may claim a name that has only passcodes, and has made and played nothing.
ALTER TABLE players ADD COLUMN lapses INTEGER;

-- Passcodes for one use.
CREATE TABLE passcodes (
    player  INTEGER PRIMARY KEY,
    hash    BLOB NOT NULL UNIQUE,
    expires INTEGER NOT NULL
) STRICT;

-- In OpenSSH's format.
CREATE TABLE ssh_host_keys (
    id          INTEGER PRIMARY KEY,
    private_key BLOB NOT NULL
) STRICT;

-- Release 1 did not note it, so one of its games is public only if it was rated.
ALTER TABLE games ADD COLUMN public INTEGER;
CREATE INDEX scores_by_loser ON scores (loser);

-- A rating's deviation grows from `rated_at`, which is when its last rated game ended.
ALTER TABLE players ADD COLUMN rated_at INTEGER NOT NULL DEFAULT 0;
UPDATE players SET
    rating = min(max(rating, 400), 4000),
    deviation = min(max(deviation, 45), 350),
    volatility = min(max(volatility, 0.01), 0.1),
    rated_at = max(
        (SELECT coalesce(max(ended), 0) FROM games WHERE player_a = id AND change_a IS NOT NULL),
        (SELECT coalesce(max(ended), 0) FROM games WHERE player_b = id AND change_b IS NOT NULL))
    WHERE rated_games > 0;
CREATE INDEX leaderboard ON players (rating DESC)
    WHERE deviation <= 110 AND NOT bot AND NOT banned AND key_by_case IS NOT NULL;

-- Messages for players who are away.
CREATE TABLE letters (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    recipient INTEGER NOT NULL,
    sender    TEXT NOT NULL,
    text      TEXT NOT NULL,
    in_game   INTEGER NOT NULL,
    sent      INTEGER NOT NULL
) STRICT;
CREATE INDEX letters_by_recipient ON letters (recipient, sender);

-- `name` is folded, and need not be anybody's.
CREATE TABLE ignores (
    player INTEGER NOT NULL,
    name   TEXT NOT NULL,
    PRIMARY KEY (player, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE tournaments (
    code       TEXT PRIMARY KEY,
    format     INTEGER NOT NULL,
    tournament BLOB NOT NULL
) STRICT;

-- Provisional ratings come last. The deviation is the stored one, as of the last game.
CREATE INDEX bot_leaderboard ON players (deviation > 110, rating DESC)
    WHERE bot AND rated_games > 0 AND NOT banned AND key_by_case IS NOT NULL;

-- A ban or a mute with no `_until` lasts until it is lifted.
ALTER TABLE players ADD COLUMN banned_until INTEGER;
ALTER TABLE players ADD COLUMN ban_reason TEXT;
ALTER TABLE players ADD COLUMN muted_until INTEGER;
ALTER TABLE players ADD COLUMN mute_reason TEXT;
CREATE INDEX penalised ON players (id) WHERE banned OR muted;

CREATE TABLE address_bans (
    network TEXT PRIMARY KEY,
    until   INTEGER,
    reason  TEXT
) STRICT;

-- Where each name has lately connected from.
CREATE TABLE sightings (
    player  INTEGER NOT NULL,
    address TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (player, address)
) STRICT, WITHOUT ROWID;
CREATE INDEX sightings_by_address ON sightings (address, at);

-- Hashes of the keys of names that were banned and then erased.
CREATE TABLE retired_names (hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE reports (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    made     INTEGER NOT NULL,
    reporter TEXT NOT NULL,
    about    TEXT NOT NULL,
    reason   TEXT NOT NULL
) STRICT;
CREATE TABLE quotes (
    id     INTEGER PRIMARY KEY,
    report INTEGER NOT NULL,
    player TEXT NOT NULL,
    text   TEXT NOT NULL
) STRICT;
CREATE INDEX quotes_by_report ON quotes (report);
CREATE TRIGGER drop_quotes AFTER DELETE ON reports BEGIN DELETE FROM quotes WHERE report = old.id; END;

-- The Unicode tables that the players' keys were made with. After a change of tables two names
-- can come to share a key; then only one keeps it, and the other is found by its exact spelling.
CREATE TABLE name_keys (version TEXT NOT NULL) STRICT;
CREATE INDEX players_by_name ON players (name) WHERE key_by_case IS NOT NULL;
