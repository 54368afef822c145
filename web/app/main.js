// Starts the app, and draws whichever page the URL names.

/** @import { Route, Screen } from "app" */

import { askForName } from "./account/name-form.js";
import { carryOverSecrets } from "./account/names.js";
import { applyPreferences } from "./account/preferences.js";
import * as game from "./battleships/page.js";
import { match } from "./battleships/match.js";
import { mustAct } from "./battleships/view.js";
import { button, dropDoubleTap } from "./core/controls.js";
import { closeDialog, dialogView } from "./core/dialog.js";
import { h, keepDraft, patch } from "./core/dom.js";
import { drawWith, redraw } from "./core/redraw.js";
import { problemView } from "./core/remote.js";
import { route, startRouter } from "./core/router.js";
import { connect, connection, listen, session } from "./core/session.js";
import { dropToastFor } from "./core/toasts.js";
import * as home from "./hall/home.js";
import { hasTurnInParkedGame } from "./hall/own-games.js";
import { questionsView } from "./hall/questions.js";
import { noteArrival } from "./shell/following.js";
import { barView, goodbyeView, lineTroubleView } from "./shell/frame.js";
import { noticesView } from "./shell/notices.js";

/** @type {Map<string, () => Screen | Promise<Screen>>} All that a first game needs comes at once. */
const SCREENS = new Map(
  Object.entries({
    "": () => home,
    game: () => game,
    player: () => import("./records/player.js"),
    top: () => import("./records/top.js"),
    tournament: () => import("./tournament/page.js"),
    bout: () => import("./bout/page.js"),
    arena: () => import("./arena/page.js"),
    village: () => import("./village/page.js"),
    inbox: () => import("./messages/inbox.js"),
    reports: () => import("./moderation/reports.js"),
    settings: () => import("./account/settings.js"),
  }),
);
/** Reading one of these in a fresh tab must not take the place of a tab that is playing. */
const RECORDS = ["game", "player", "top", "tournament"];

/** @type {Screen} */
const loading = { view: () => h("h1.loading", "Loading…") };
/** @type {Screen} */
const missing = { view: () => problemView("Not found", "There is no such page.") };
/** @type {Screen} The server may have been upgraded, and then only a reload finds its files. */
const unloaded = {
  view: () =>
    problemView(
      "This page could not be loaded",
      "The connection may be down.",
      button("Reload", () => location.reload()),
    ),
};

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
let screen = loading;
let shown = route();
let visits = 0;

function draw() {
  const hasTurnHere = match.view !== null && mustAct(match.view);
  const isGameShown = shown.page === "game" && shown.id === session.place?.id;
  patch(root, [
    barView(hasTurnInParkedGame() || (hasTurnHere && !isGameShown)),
    h(
      "main",
      { tabindex: -1, class: `page-${shown.page || "home"}` },
      h("div.banners", lineTroubleView(), goodbyeView(), noticesView(), questionsView()),
      h("div.page", { key: shown.page }, screen.view(shown)),
    ),
    dialogView(lineTroubleView()),
  ]);
  const heading =
    root.querySelector("[data-title]")?.getAttribute("data-title") ??
    (shown.page && root.querySelector("h1")?.textContent);
  const isDue = hasTurnHere || hasTurnInParkedGame() || root.querySelector("[data-due]");
  document.title = [isDue && "● Your turn", heading, "Portside"].filter(Boolean).join(" · ");
  // Whatever had the focus may have gone, and the keyboard would start again from the top.
  if (document.activeElement === document.body) {
    /** @type {HTMLElement | null} */ (root.querySelector("[data-focus]"))?.focus({
      preventScroll: true,
    });
  }
}

/** @param {Route} next */
async function arrive(next) {
  const visit = ++visits;
  closeDialog();
  dropToastFor(location.pathname);
  if (!session.goodbye && (session.hasPlayed || !RECORDS.includes(next.page))) connect();
  const found = SCREENS.get(next.page)?.() ?? missing;
  if (found instanceof Promise && next.page !== shown.page) [screen, shown] = [loading, next];
  const loaded = found instanceof Promise ? await found.catch(() => unloaded) : found;
  if (visit !== visits) return;
  [screen, shown] = [loaded, next];
  noteArrival(next);
  screen.enter?.(next);
  redraw();
}

// These are relative to the first URL, and a browser reads them again whenever that changes.
for (const link of document.getElementsByTagName("link"))
  if (link.rel !== "stylesheet") link.setAttribute("href", link.href);
applyPreferences();
session.askForName = askForName;
drawWith(draw);
addEventListener("click", dropDoubleTap, { capture: true });
addEventListener("input", keepDraft);
addEventListener("online", () => connection.check());
addEventListener("storage", redraw);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) connection.check();
  redraw();
});
listen({ welcome: () => screen.enter?.(shown) });
carryOverSecrets().then(() => startRouter(arrive));
