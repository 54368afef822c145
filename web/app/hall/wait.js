// What the player is waiting for. The server ends a seek or a challenge with its connection, so this
// tab asks again after a reload, a cut line or a restart.

/** @import { HallRequest, Waiting } from "protocol" */

import { codeOf } from "../core/failure.js";
import { redraw } from "../core/redraw.js";
import { go, href, route } from "../core/router.js";
import { ask, listen, placeKey, request, session } from "../core/session.js";
import { tab } from "../core/storage.js";
import { complain, toast } from "../core/toasts.js";
import { held } from "../core/variants.js";

/** @typedef {{ request: HallRequest, place: string }} Wish */

const RETRY_MS = 1000;
/** How often to look for somebody who was challenged and has gone. */
const TRIES = 30;

export const wait = {
  /** @type {Waiting | null} */
  waiting: null,
  /** When bots will fill the bout. */
  botsAt: 0,
  /** Whom a challenge is waiting to be sent to again. */
  absent: "",
};

/** @type {Wish | null} The one that the server has only just ended. */
let ended = null;
let retry = 0;

/** @returns {Wish | null} */
export const wish = () => tab.get("wish", null);

function dropWish() {
  ended = wish() ?? ended;
  tab.set("wish", null);
  clearTimeout(retry);
  wait.absent = "";
}

/** @param {HallRequest} hall */
export async function startWaiting(hall) {
  await request({ hall });
  dropWish();
  if (!wait.waiting) return;
  tab.set("wish", { request: hall, place: placeKey() });
  if (route().page || route().code) go(href(), { replace: route().code !== "" });
  scrollTo(0, 0);
}

export async function stopWaiting() {
  dropWish();
  if (wait.waiting)
    await request({ hall: "cancel" }).catch(
      (error) => codeOf(error) === "wrong_place" || Promise.reject(error),
    );
}

/** @param {number} tries */
async function renew(tries) {
  // What was being waited for follows the snapshot.
  await ask("sync");
  const own = wish();
  if (!own || wait.waiting) return;
  const isMet = own.place !== placeKey() && ["match", "bout"].includes(session.place?.kind ?? "");
  const [offer, bout] = [held(own.request, "series"), held(own.request, "melee")];
  // An invitation outlasts all of these, so this one has been taken or has expired.
  if (isMet || offer?.name === null) return dropWish();
  try {
    await request({ hall: own.request });
    wait.absent = "";
    if (bout?.private) toast("The bout's link ran out, so it has a new one. Send it again.");
  } catch (error) {
    if (codeOf(error) === "lost") return;
    if (offer?.name && codeOf(error) === "not_found" && tries > 0) {
      wait.absent = offer.name;
      clearTimeout(retry);
      retry = setTimeout(() => renew(tries - 1).catch(() => {}), RETRY_MS);
    } else {
      dropWish();
      complain(error);
    }
  }
  redraw();
}

listen({
  welcome: () => void (wish() && renew(TRIES).catch(() => {})),
  event(event) {
    if (session.isArriving) wait.waiting = null;
    const hall = held(event, "hall");
    const told = held(hall, "snapshot") ?? held(hall, "awaiting");
    if (told) {
      if (wait.waiting && !told.waiting) dropWish();
      wait.waiting = told.waiting;
      const seconds = held(told.waiting, "fighters")?.bots_in_seconds;
      wait.botsAt = typeof seconds === "number" ? Date.now() + 1000 * seconds : 0;
    }
    const [gone, declined] = [held(held(event, "notice"), "went_offline"), held(hall, "declined")];
    if (declined) toast(`${declined.name} has declined.`);
    if (gone && held(ended?.request, "series")?.name) {
      // They may only be reloading.
      tab.set("wish", ended);
      renew(TRIES).catch(() => {});
    } else if (gone) toast(`${gone.name} has gone offline.`);
  },
});
