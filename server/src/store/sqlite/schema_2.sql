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
CREATE INDEX leaderboard ON players (rating DESC)
    WHERE rated_games > 0 AND NOT bot AND NOT banned AND key_by_case IS NOT NULL;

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
