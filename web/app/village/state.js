// The village that the player is in. Whatever happens there, the server is asked how things now stand.

/** @import { Details, Finding, Page, VillageMap, VillageRequest } from "protocol" */

import { codeOf } from "../core/failure.js";
import { coalesced } from "../core/redraw.js";
import { ask, listen, placeOf, session } from "../core/session.js";
import { tab } from "../core/storage.js";
import { counted } from "../core/text.js";
import { held, unwrap, variant } from "../core/variants.js";
import { addLine } from "../messages/chat.js";
import { ignores } from "../messages/ignoring.js";

export const PAGE = 20;
/** How far the close view reaches. */
const NEAR_STEPS = 7;

const fresh = () => ({
  /** Empty in the public village. */
  maker: "",
  page: /** @type {Page | null} */ (null),
  from: 0,
  search: "",
  found: /** @type {{ total: number, items: Finding[] } | null} */ (null),
  map: /** @type {VillageMap | null} */ (null),
  isClose: false,
  chosen: /** @type {Details | null} */ (null),
  /** What the chosen NPC last said. */
  heard: "",
});

export const village = fresh();
let shownId = "";

/** @returns {number} 0 for nobody. */
const chosenId = () => tab.get(`npc.${session.place?.id}`, 0);

/** @param {VillageRequest} request */
const read = (request) =>
  ask({ village: request }, { stillWanted: () => session.place?.kind === "village" });

export const refresh = coalesced(async () => {
  const [id, place] = [chosenId(), session.place];
  const gone = (/** @type {unknown} */ error) =>
    codeOf(error) === "not_found" ? null : Promise.reject(error);
  const chosen = id
    ? await read({ info: { id } }).then((reply) => unwrap(reply, "village", "npc"), gone)
    : null;
  const [map, page, found] = await Promise.all([
    read(chosen && village.isClose ? { around: { id, steps: NEAR_STEPS } } : "map"),
    read({ list: { from: village.from, count: PAGE } }),
    village.search ? read({ search: { text: village.search } }) : null,
  ]);
  if (place !== session.place || id !== chosenId()) return;
  Object.assign(village, {
    chosen,
    map: unwrap(map, "village", "map"),
    page: unwrap(page, "village", "page"),
    found: found && unwrap(found, "village", "found"),
  });
  if (village.from > 0 && village.page?.entries.length === 0) show({ from: 0 });
});

/** @param {Partial<typeof village>} change */
export function show(change) {
  Object.assign(village, change);
  refresh();
}

/** @param {Details | null} details */
export function choose(details) {
  tab.set(`npc.${session.place?.id}`, details?.id ?? null);
  show({ chosen: details, heard: "", isClose: village.isClose && details !== null });
}

listen({
  event(event) {
    const [place, own] = [placeOf(event), held(event, "village")];
    if (place && place.id !== shownId) Object.assign(village, fresh());
    if (place) shownId = place.id;
    if (!own) return;
    const { type, value } = variant(own);
    if (type === "named_snapshot") village.maker = value.maker;
    if (type === "spoke") {
      if (value.npc.id === village.chosen?.id && value.to === session.name)
        village.heard = value.line;
      if (!ignores(value.to)) addLine(`${value.npc.name} says to ${value.to}: ${value.line}`);
      return;
    }
    if (type === "created")
      addLine(
        `${value.by} made ${value.npcs.length === 1 ? value.npcs[0]?.name : counted(value.npcs.length, "NPC")}.`,
      );
    if (type === "removed") addLine(`${value.by ?? "The operator"} removed ${value.npc.name}.`);
    if (type === "edited") addLine(`${value.by} edited ${value.npc.name}.`);
    refresh();
  },
});
