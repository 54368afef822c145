// A game's URL: the game itself while it runs, and afterwards its replay.

/** @import { Child, Route } from "app" */
/** @import { Game } from "protocol" */

import { api } from "../core/api.js";
import { button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { codeOf } from "../core/failure.js";
import { redraw } from "../core/redraw.js";
import { Remote } from "../core/remote.js";
import { route as currentRoute } from "../core/router.js";
import { ask, connect, listen, placeOf, request, session } from "../core/session.js";
import { complain } from "../core/toasts.js";
import { gameKey, held } from "../core/variants.js";
import { hasSeatIn } from "../hall/own-games.js";
import { liveView } from "./live.js";
import { match, watchGame } from "./match.js";

const POLL_MS = 2000;

/** @type {Remote<Game>} */
const fetched = new Remote();
/** @type {typeof import("../replay/replay.js") | undefined} A first game does not need it. */
let replay;

/** @param {Route} route */
function isLive({ id, query }) {
  return (
    session.place?.id === id &&
    match.view !== null &&
    gameKey(match.view.game) === id &&
    !query.has("turn")
  );
}

/** @param {Route} route */
function load({ id, query }) {
  const tournament = query.get("tournament");
  return fetched.load(id, async () => {
    /** @type {Game} */
    const game = await api(
      `games/${encodeURIComponent(id)}${tournament ? `?${new URLSearchParams({ tournament })}` : ""}`,
    );
    if ("finished" in game) replay ??= await import("../replay/replay.js");
    return game;
  });
}

/** @param {Route} route */
export async function enter(route) {
  if (isLive(route)) return;
  await load(route);
  const [running, finished] = [
    held(fetched.value, "running")?.view,
    held(fetched.value, "finished"),
  ];
  // A parked game that has ended keeps its seat until the player has seen that.
  const isOwn = running
    ? running.players.some(({ name }) => name === session.name)
    : hasSeatIn(route.id) && !route.query.has("turn");
  const game = running?.game ?? finished?.game;
  if (!game || !isOwn || currentRoute().id !== route.id || isLive(route) || session.goodbye) return;
  connect();
  await ask({ hall: { resume_game: { game } } }).catch(
    (error) => ["wrong_place", "limit"].includes(codeOf(error)) && complain(error),
  );
  redraw();
}

setInterval(() => {
  const route = currentRoute();
  if (route.page === "game" && !document.hidden && !isLive(route) && held(fetched.value, "running"))
    load(route);
}, POLL_MS);

listen({
  event(event) {
    const route = currentRoute();
    if (placeOf(event)?.kind === "hall" && route.page === "game") load(route);
  },
});

/**
 * @param {Route} route
 * @returns {Child}
 */
export function view(route) {
  if (isLive(route) && match.view) return liveView(match.view, match.charts);
  return fetched.view((game) => {
    if ("finished" in game) return replay?.replayView(game.finished, route);
    const { view: running, charts } = game.running;
    const isOwn = running.players.some(({ name }) => name === session.name);
    const resume = () =>
      request({ hall: { resume_game: { game: running.game } } }, { repeat: true });
    const join = button(
      isOwn ? "Play" : "Join the spectators",
      isOwn ? resume : () => watchGame(running.game),
      { class: "primary" },
    );
    return liveView(running, charts, h("div.buttons", !("over" in running.stage) && join));
  });
}
