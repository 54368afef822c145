// Stepping through a finished game, with its review. The URL holds the step, so a reload keeps it.

/** @import { Child, Route } from "app" */
/** @import { FinishedGame, HeatMap, Review } from "protocol" */

import { boardView, fleetView } from "../battleships/board.js";
import { verdictView } from "../battleships/fair-play.js";
import { captioned, gameLayout } from "../battleships/layout.js";
import { of, shotsBy } from "../battleships/view.js";
import { endingWords, turnSentence } from "../battleships/wording.js";
import { api, setup } from "../core/api.js";
import { button, checkbox, choice, inputOf } from "../core/controls.js";
import { h } from "../core/dom.js";
import { causeOf } from "../core/failure.js";
import { coalesced, redraw } from "../core/redraw.js";
import { Remote } from "../core/remote.js";
import { href } from "../core/router.js";
import { session } from "../core/session.js";
import { dateOf, nameOf, sentence, signed } from "../core/text.js";
import { gameKey } from "../core/variants.js";
import { rulesName, termsSentence } from "../hall/terms.js";

/** Browsers refuse to rewrite a URL many times a second. */
const URL_PAUSE_MS = 400;

/** @type {Remote<{ review: Review }>} */
const review = new Remote();
/** @type {Remote<{ heat_map: HeatMap }>} */
const heatMap = new Remote();
let loaded = { review: "", heatMap: "" };
let hasHeatMap = false;
/** @type {Route | undefined} */
let current;

const saveUrl = coalesced(async () => {
  const url = current && href("game", current.id, Object.fromEntries(current.query));
  if (url?.startsWith(`${location.pathname}?`)) history.replaceState(null, "", url);
}, URL_PAUSE_MS);

/**
 * @param {string} key
 * @param {number} value
 */
function change(key, value) {
  current?.query.set(key, String(value));
  saveUrl();
  redraw();
}

/**
 * @param {string} part
 * @param {Record<string, number>} options
 */
function pathOf(part, options) {
  const query = new URLSearchParams(
    Object.entries(options).map(([key, value]) => [key, String(value)]),
  );
  const tournament = current?.query.get("tournament");
  if (tournament) query.set("tournament", tournament);
  return `games/${current?.id}/${part}?${query}`;
}

/** Only the last of many quick steps is asked for. */
const loadHeatMap = coalesced(() => heatMap.load(loaded.heatMap, () => api(loaded.heatMap)));

/**
 * @param {FinishedGame} game
 * @param {number} side
 * @returns {Child}
 */
function reviewView({ record }, side) {
  if (!review.value) {
    return review.error
      ? [
          h("p.error", sentence(causeOf(review.error))),
          button("Try again", () => (loaded.review = "")),
        ]
      : h("p.faint", "Judging the shots…");
  }
  const { shots, accuracy, luck_tenths: luck, costliest } = review.value.review;
  if (shots.length === 0) return h("p.faint", "No shot was fired.");
  const worst = costliest
    .flatMap((index) => shots[index] ?? [])
    .map(({ shot, chance, best, best_chance: bestChance }) => {
      const show = () => {
        hasHeatMap = true;
        change(
          "turn",
          record.turns.findIndex(
            (turn) => turn.side === side && turn.shots.some(({ square }) => square === shot.square),
          ),
        );
        scrollTo(0, 0);
      };
      return h(
        "li",
        h("span.grow", `${shot.square} had ${chance}%, when ${best} had ${bestChance}%.`),
        button("Show", show, { name: `show ${shot.square}`, "aria-label": `Show ${shot.square}` }),
      );
    });
  const bars = shots.map(({ shot, chance, best_chance: best }) =>
    h("span", { class: shot.outcome !== "miss" && "struck", vars: { chance, best } }),
  );
  return [
    h(
      "dl.figures",
      h("div", h("dt", "Accuracy"), h("dd", `${accuracy}%`)),
      h("div", h("dt", "Luck, in hits"), h("dd", signed(luck / 10))),
    ),
    h(
      "div.bars",
      { role: "img", "aria-label": "The chance of each shot, against the best on offer" },
      bars,
    ),
    h("p.faint", "Each bar is a shot's chance, in front of the best on offer. Hits are red."),
    worst.length > 0
      ? [h("h3", "Costliest shots"), h("ul.rows", worst)]
      : h("p", "Each shot was as good as any."),
  ];
}

/**
 * @param {FinishedGame} game
 * @param {Route} route
 */
export function replayView(game, route) {
  current = route;
  const { record, players, you, ship_names: shipNames, rating_changes: changes } = game;
  const total = record.turns.length;
  const side = route.query.has("side") ? Number(route.query.get("side") === "1") : (you ?? 0);
  const step = Math.max(
    0,
    Math.min(total, Math.trunc(Number(route.query.get("turn") ?? total)) || 0),
  );
  const turns = record.turns.slice(0, step);
  const wanted = {
    review: pathOf("review", { side }),
    heatMap: hasHeatMap ? pathOf("heat-map", { side, turns: step }) : "",
  };
  const before = loaded;
  loaded = wanted;
  if (wanted.review !== before.review) review.load(wanted.review, () => api(wanted.review));
  if (wanted.heatMap && wanted.heatMap !== before.heatMap) loadHeatMap();

  /** @param {number} owner */
  function watersView(owner) {
    const [shots, label] = [shotsBy(turns, 1 - owner), `${of(record.players, owner)}'s fleet`];
    const hasChances = hasHeatMap && owner !== side;
    const board = boardView({
      label,
      size: record.rules.size,
      shots,
      ships: record.fleets && !hasChances ? of(record.fleets, owner).ships : [],
      latest: turns.at(-1)?.side === owner ? [] : turns.at(-1)?.shots.map(({ square }) => square),
      chances: hasChances ? heatMap.value?.heat_map.chances : [],
    });
    const change = of(changes, owner);
    const name = [
      h("a", { href: href("player", of(record.players, owner)) }, nameOf(of(players, owner))),
      change !== null && ` ${signed(change)}`,
    ];
    return captioned(name, fleetView(label, record.rules.fleet, shots), board);
  }

  /** @type {(label: string, glyph: string, to: number) => Child} */
  const stepper = (label, glyph, to) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": label,
        onclick: () => change("turn", Math.max(0, Math.min(total, to))),
      },
      glyph,
    );
  const [ending, last] = [endingWords(record.ending, record.players, you), turns.at(-1)];
  const key = gameKey(game.game);
  const terms = termsSentence({ rules: record.rules, clock: null, first: "random" }).replace(
    " There is no clock.",
    "",
  );
  return gameLayout({
    title: record.players.join(" against "),
    headline: step === total ? ending.title : `Turn ${step} of ${total}`,
    detail:
      step === total
        ? ending.detail
        : last
          ? turnSentence(last, of(record.players, last.side), shipNames)
          : "The fleets are placed.",
    main: watersView(1 - side),
    other: watersView(side),
    controls: [
      h(
        "div.tools.repeats",
        stepper("To the start", "«", 0),
        stepper("Back a turn", "‹", step - 1),
        stepper("On a turn", "›", step + 1),
        stepper("To the end", "»", total),
      ),
      h("input", {
        type: "range",
        min: 0,
        max: total,
        "aria-label": "Turn",
        drawn: (slider) => Object.assign(slider, { value: step }),
        oninput: (event) => change("turn", inputOf(event).valueAsNumber),
      }),
      checkbox("Heat map", {
        drawn: (box) => Object.assign(box, { checked: hasHeatMap }),
        onchange(event) {
          hasHeatMap = inputOf(event).checked;
          redraw();
        },
      }),
    ],
    aside: [
      h(
        "section.card",
        h("h2", "Review"),
        choice(
          "Whose shots",
          {
            name: "side",
            value: String(side),
            onchange: (event) => change("side", Number(inputOf(event).value)),
          },
          [
            ["0", record.players[0]],
            ["1", record.players[1]],
          ],
        ),
        reviewView(game, side),
      ),
      h(
        "section.card",
        h("h2", `${rulesName(record.rules, setup.presets)} rules`),
        h("p.faint", `${terms} It ended on ${dateOf(game.ended_unix_seconds)}.`),
        you !== null && of(record.players, you) === session.name && verdictView(key, record),
        h(
          "div.buttons",
          session.place?.id === key &&
            h("a.button", { href: href("game", key) }, "Back to the match"),
          h(
            "a.button",
            { href: `${href("api")}/${pathOf("file", { side })}`, download: `game-${key}.json` },
            "Download",
          ),
        ),
      ),
    ],
  });
}
