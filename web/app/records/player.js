// A player's page: their record, their rating's line and their games.

/** @import { Child, Route } from "app" */
/** @import { PastGame, Player } from "protocol" */

import { api, setup } from "../core/api.js";
import { button, field, form } from "../core/controls.js";
import { closeDialog, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { go, href } from "../core/router.js";
import { request, session } from "../core/session.js";
import { dateOf, nameOf, ratingOf, signed } from "../core/text.js";
import { toast } from "../core/toasts.js";
import { gameKey, held } from "../core/variants.js";
import { offerGame } from "../hall/offers.js";
import { rulesName } from "../hall/terms.js";
import { wait } from "../hall/wait.js";
import { ignores, setIgnored } from "../messages/ignoring.js";
import { offerPenalty } from "../moderation/penalties.js";
import { role } from "../moderation/role.js";
import { ratingLine } from "./ratings.js";

/** @type {Remote<Player>} */
const shown = new Remote();

/** @param {Route} route */
export const enter = ({ id }) => shown.load(id, () => api(`players/${encodeURIComponent(id)}`));

/** @param {Player} player */
async function loadOlder(player) {
  /** @type {Player} */
  const { games, next } = await api(
    `players/${encodeURIComponent(player.stats.who.name)}?before=${player.next}`,
  );
  Object.assign(player, { games: [...player.games, ...games], next });
}

/** @param {string} name */
function report(name) {
  /** @param {Record<string, string>} values */
  const send = async ({ reason = "" }) => {
    await request({ hall: { report: { name, reason } } });
    closeDialog();
    toast(`You have reported ${name} to the operator.`);
  };
  openDialog(`Report ${name}`, () =>
    form(
      { name: "report", label: "Report" },
      send,
      field("What happened?", { name: "reason", required: true, maxlength: 500 }),
      h("p.faint", "The operator also sees the last lines that you were sent."),
    ),
  );
}

/** @param {string} name */
async function watch(name) {
  await request({ hall: { watch: { name } } });
  if (held(wait.waiting, "permission")) go(href());
}

/** @param {number[]} line */
function lineView(line) {
  if (line.length < 2) return null;
  const [low, high] = [Math.min(...line), Math.max(...line)];
  const points = line.map(
    (rating, index) =>
      `${(100 * index) / (line.length - 1)},${2 + (36 * (high - rating)) / Math.max(1, high - low)}`,
  );
  const label = `The rating has gone from ${line[0]} to ${line.at(-1)}, between ${low} and ${high}.`;
  return [
    h(
      "svg.line",
      { viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": true },
      h("polyline", { points: points.join(" ") }),
    ),
    h("p.faint", label),
  ];
}

/** @param {PastGame} past */
function gameRow({
  game,
  you,
  opponent,
  rules,
  ending,
  rating_change: change,
  ended_unix_seconds: ended,
}) {
  const winner = held(ending, "won")?.winner;
  const result = winner === undefined ? "Aborted" : winner === you ? "Won" : "Lost";
  return h(
    "li",
    { key: gameKey(game) },
    h(
      "a.row",
      { href: href("game", gameKey(game), { side: String(you) }) },
      h(
        "span.grow",
        h("strong", { class: result.toLowerCase() }, result),
        ` against ${nameOf(opponent)}`,
        h("small", `${rulesName(rules, setup.presets)} · ${dateOf(ended)}`),
      ),
      change !== null && h("span.faint", signed(change)),
    ),
  );
}

/**
 * @param {string} name
 * @returns {Child}
 */
function actionsView(name) {
  return h(
    "div.buttons",
    button("Challenge", () => offerGame("challenge", name), { class: "primary" }),
    h("a.button", { href: href("inbox", name) }, "Message"),
    button("Watch", () => watch(name)),
    button(ignores(name) ? "Stop ignoring" : "Ignore", () => setIgnored(name, !ignores(name))),
    button("Report", () => report(name)),
    role.isModerator && button("Moderate", () => offerPenalty(name)),
  );
}

export function view() {
  return shown.view((player) => {
    const { stats, rating, against_bots: bots, score, games, next } = player;
    /** @type {(label: string, value: string) => Child} */
    const figure = (label, value) => h("div", h("dt", label), h("dd", value));
    return h(
      "div.stack.narrow",
      h(
        "section.card",
        h("h1", nameOf(stats.who)),
        h(
          "dl.figures",
          figure(rating.provisional ? "Provisional rating" : "Rating", ratingOf(rating)),
          figure("Against people", `${stats.wins - bots[0]} – ${stats.losses - bots[1]}`),
          figure("Against bots", bots.join(" – ")),
          figure("Bouts won", `${stats.bouts_won} of ${stats.bouts}`),
          score && figure("You against them", score.wins.join(" – ")),
        ),
        lineView(ratingLine(rating.value, stats.rated_games, games)),
        stats.who.name !== session.name && actionsView(stats.who.name),
      ),
      h(
        "section.card",
        h("h2", "Games"),
        games.length > 0
          ? h("ul.rows", games.map(gameRow))
          : h("p.faint", "There are none to show."),
        next !== null && button("Older games", () => loadOlder(player)),
      ),
    );
  });
}
