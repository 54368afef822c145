// Every game in which the player has a seat.

/** @import { GameState, OwnGame } from "protocol" */

import { notify } from "../account/preferences.js";
import { setup } from "../core/api.js";
import { h } from "../core/dom.js";
import { coalesced } from "../core/redraw.js";
import { href } from "../core/router.js";
import { ask, listen, placeOf, session } from "../core/session.js";
import { counted, nameOf } from "../core/text.js";
import { toast } from "../core/toasts.js";
import { gameKey, held, unwrap } from "../core/variants.js";
import { rulesName } from "./terms.js";

/** @type {Record<GameState, string>} */
const STATES = {
  your_turn: "Your turn",
  their_turn: "Their turn",
  won: "You won",
  lost: "You lost",
  aborted: "Aborted",
};

/** @type {OwnGame[]} */
let games = [];

export const refreshOwnGames = coalesced(async () => {
  games = unwrap(await ask({ hall: "own_games" }, { yields: true }), "hall", "own_games");
});

export const hasTurnInParkedGame = () =>
  games.some(({ parked, state }) => parked && state === "your_turn");

/** @param {string} key */
export const hasSeatIn = (key) => games.some(({ game }) => gameKey(game) === key);

listen({
  event(event) {
    const called = held(held(event, "hall"), "called");
    if (called || placeOf(event)) refreshOwnGames();
    if (!called || called.state === "their_turn") return;
    const text = `${STATES[called.state]} against ${called.opponent.name}.`;
    toast(text, { link: href("game", gameKey(called.game)) });
    notify(text);
  },
});

export function ownGamesView() {
  const rows = games.map(({ game, opponent, rules, turns, state }) =>
    h(
      "li",
      { key: gameKey(game) },
      h(
        "a.row",
        { href: href("game", gameKey(game)) },
        h(
          "span.grow",
          h("strong", nameOf(opponent)),
          h("small", `${rulesName(rules, setup.presets)} · ${counted(turns, "turn")}`),
        ),
        h(state === "your_turn" ? "span.badge" : "span.faint", STATES[state]),
      ),
    ),
  );
  if (session.place?.kind === "bout")
    rows.unshift(h("li", h("a.row", { href: href("bout") }, h("strong.grow", "Your bout"))));
  return rows.length > 0 && h("section.card", h("h2", "Your games"), h("ul.rows", rows));
}
