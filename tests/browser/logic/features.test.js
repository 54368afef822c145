import assert from "node:assert/strict";
import { test } from "node:test";

import { follow, mustChoose } from "../../../web/app/bout/view.js";
import { sentence } from "../../../web/app/core/text.js";
import { termsOf, termsSentence } from "../../../web/app/hall/terms.js";
import { receiptFor, withMessage } from "../../../web/app/messages/conversations.js";
import { ratingLine } from "../../../web/app/records/ratings.js";
import { inPages, inPieces } from "../../../web/app/village/differences.js";
import { frameFor } from "../../../web/app/village/frame.js";

test("a refusal loses its advice on what to type, and keeps a name's case", () => {
  assert.equal(
    sentence("the game is over; type rematch for another, or leave"),
    "The game is over.",
  );
  assert.equal(
    sentence("that tournament has started; to follow it, type tournament watch A"),
    "That tournament has started.",
  );
  assert.equal(sentence("bob is not away"), "bob is not away.");
  assert.equal(
    sentence('a.txt:2: unknown type "Ogre"; use Basic'),
    'a.txt:2: unknown type "Ogre"; use Basic.',
  );
});

test("ship lengths are read however they are separated, and terms are told to each side", () => {
  const values = { preset: "custom", size: "8", turn: "again", clock: "30", first: "me" };
  for (const fleet of ["4,3", " 4 ; 3 ", "４，３"])
    assert.deepEqual(termsOf({ ...values, fleet }, []).rules.fleet, [4, 3]);
  assert.throws(() => termsOf({ ...values, fleet: "4.5" }, []), /4.5/);
  const terms = termsOf({ ...values, fleet: "4" }, []);
  assert.match(
    termsSentence(terms),
    /no two touching. A hit earns another shot. You have 30 seconds for each. You fire first.$/,
  );
  assert.match(termsSentence(terms, { host: "bob" }), /bob fires first.$/);
  assert.match(termsSentence({ ...terms, first: "them" }, { host: "bob" }), /You fire first.$/);
});

test("a message is kept once, and no receipt covers one that only the server has", () => {
  const messages = [
    { id: 1, isUnread: false },
    { id: 2, isUnread: true },
    { id: 3, isUnread: false },
    { id: null, isUnread: false },
  ];
  assert.equal(withMessage(messages, { id: 2 }), messages);
  assert.deepEqual([receiptFor(messages, false), receiptFor(messages, true)], [1, 3]);
  const many = Array.from({ length: 600 }, (_, id) => ({ id, isUnread: id === 0 })).reduce(
    withMessage,
    [],
  );
  assert.deepEqual([many.length, many[0].id, many[1].id], [501, 0, 100]);
});

test("a fighter chooses once a round", () => {
  const view = { you: 1, winner: null, fighters: [{ health: 9 }, { health: 9 }], seats: [{}, {}] };
  assert.deepEqual(
    [0, 1].map((seat) => mustChoose(follow(view, { chosen: { seat } }))),
    [true, false],
  );
});

test("a rating's line stops where it was reset", () => {
  const games = [10, null, -4, 99].map((change) => ({ rating_change: change }));
  assert.deepEqual(ratingLine(1506, 2, games), [1500, 1496, 1506]);
});

test("pieces are counted in bytes, and the map holds still for a step", () => {
  assert.deepEqual(inPieces(["é", "é", "long enough alone", "a", "b", "c"], 10), [
    ["é", "é"],
    ["long enough alone"],
    ["a", "b"],
    ["c"],
  ]);
  const frame = frameFor([{ x: 10, y: 10 }]);
  assert.equal(frameFor([{ x: 11, y: 10 }], frame), frame);
  assert.notEqual(frameFor([{ x: 30, y: 10 }], frame), frame);
});

test("a file's pages end only once the server would call them full", () => {
  const copies = (count, line) =>
    Array(count).fill({ npc: { name: "Pip", race: "Imp", dialogue: [line] } });
  const lengths = (all) => inPages(all).map((page) => page.length);
  assert.deepEqual(lengths(copies(501, "Hi")), [500, 1]);
  // Each of these counts as 750 bytes.
  assert.deepEqual(lengths(copies(200, 'é"'.repeat(150))), [175, 25]);
});
