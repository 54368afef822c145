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
