// Keeping the URL and the player's room in step. A game that starts brings its page; leaving the page
// of a room in which the player is only visiting, or has finished, leaves the room.

/** @import { Route } from "app" */

import { go, href, route } from "../core/router.js";
import { ask, listen, placeKey, placeOf, session } from "../core/session.js";
import { tab } from "../core/storage.js";
import { held } from "../core/variants.js";
import { wish } from "../hall/wait.js";

let hasRunningSeat = false;
let hasSeat = false;
/** Whether the page of the present room has been seen, so that its ending is no news. */
let isSeen = false;

listen({
  event(event) {
    const [match, bout] = [held(event, "battleships"), held(event, "melee")];
    const fight =
      held(bout, "snapshot") ?? held(bout, "resolved")?.now ?? held(bout, "withdrew")?.now;
    if (fight) hasRunningSeat = fight.you !== null && !fight.winner;
    if (held(match, "ended")) hasRunningSeat = false;
    const place = placeOf(event);
    if (!place) return;
    const view = held(match, "snapshot");
    hasSeat = Boolean(view?.you) || typeof fight?.you === "number";
    if (!fight) hasRunningSeat = hasSeat && !held(view?.stage, "over");

    const before = tab.get("place", "");
    tab.set("place", placeKey());
    const { page, code } = route();
    if (before !== placeKey()) isSeen = false;
    if (place.kind === "hall" && page === "bout") go(href(), { replace: true });
    if (place.kind === "match" || place.kind === "bout") {
      const isUrgent = hasRunningSeat && Boolean(fight ?? view?.clock_seconds);
      const isCalled = session.isArriving
        ? (!page && !code && isUrgent && !isSeen) ||
          (hasRunningSeat && before !== placeKey() && (before !== "" || wish() !== null) && !code)
        : before !== placeKey();
      const url = place.kind === "match" ? href("game", place.id) : href("bout");
      if (isCalled && !isShown(route())) go(url, { replace: code !== "" });
    }
    noteArrival(route());
  },
});

/** @param {Route} route */
function isShown({ page, id }) {
  const { place } = session;
  return place?.kind === "match" ? page === "game" && id === place.id : page === place?.kind;
}

/** @param {Route} route */
export function noteArrival(route) {
  const { place } = session;
  if (!place || place.kind === "hall") return;
  isSeen ||= isShown(route);
  if (route.page || route.code || hasRunningSeat || (hasSeat && !isSeen)) return;
  // The room may have closed meanwhile, which is as good.
  ask({ hall: "leave" }, { stillWanted: () => session.place === place }).catch(() => {});
}
