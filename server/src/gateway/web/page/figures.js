// Drawing each kind of the console's output.

import { drawWaters } from "./battleships.js";
import { drawBoard } from "./board.js";
import { button, classes, html, svg } from "./dom.js";

/** @import { Block, Bracket, Choice, Controls, Fighter, QrCode, ShotReview, VillageMap } from "./types.js" */

/** With more places than this, a map has no room for names. */
const MAX_NAMED = 16;

/** @type {Record<string, string | undefined>} Each is drawn in a box of 24 by 24. */
const EMBLEMS = {
  basic: "M12 3a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21a8 8 0 0 1 16 0z",
  warrior: "M21 3h-5l-8 9-2-2-2 2 3 3-4 4 2 2 4-4 3 3 2-2-2-2 9-8z",
  wizard: "M14 2 7 16H5l-3 4h20l-3-4h-2L15 8l3-1z",
  alien:
    "M12 2C7 2 4 6 4 10c0 5 5 12 8 12s8-7 8-12c0-4-3-8-8-8zM6 10q5 0 5 5-5 0-5-5zm12 0q0 5-5 5 0-5 5-5z",
};

/**
 * @param {Fighter} fighter
 * @param {string} look
 * @param {HTMLElement | null} actions
 * @returns {HTMLElement}
 */
export function drawFighter({ kind, name, strength, health, details }, look = "", actions = null) {
  const path = svg("path", { d: EMBLEMS[kind.toLowerCase()] ?? "", "fill-rule": "evenodd" });
  const meter = {
    role: "meter",
    "aria-label": `${name}'s health`,
    "aria-valuenow": health,
    "aria-valuemin": 0,
    "aria-valuemax": 100,
  };
  return html(
    "li",
    { class: `card fighter ${kind.toLowerCase()} ${look}` },
    svg("svg", { viewBox: "-4 -4 32 32", "aria-hidden": true }, path),
    html("h2", {}, name),
    html("p", {}, [`${kind} of strength ${strength}`, details].filter(Boolean).join(" · ")),
    html(
      "div",
      { class: classes({ health: true, low: health <= 50 }), ...meter, "--health": health },
      html("span", {}, String(health)),
    ),
    actions,
  );
}

/**
 * @param {QrCode} code
 * @returns {SVGElement}
 */
export function drawQrCode({ rows }) {
  const squares = rows.flatMap((row, y) =>
    Array.from(row, (module, x) => (module === "#" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const attributes = {
    class: "qr",
    viewBox: `0 0 ${rows.length} ${rows.length}`,
    role: "img",
    "aria-label": "The link as a QR code",
  };
  return svg("svg", attributes, svg("path", { d: squares.join("") }));
}

/**
 * @param {string[][]} rows
 * @returns {HTMLElement}
 */
function drawTable(rows) {
  /** @type {(row: string[]) => HTMLElement} */
  const drawRow = (row) => html("tr", {}, ...row.map((cell) => html("td", {}, cell.trim())));
  return html("div", { class: "scroll" }, html("table", {}, ...rows.map(drawRow)));
}

/**
 * @param {string[][]} rows The first is the heading.
 * @returns {HTMLElement}
 */
function drawStandings([heading = [], ...rows]) {
  /** @type {Record<string, string | undefined>} */
  const tones = { W: "tone-good", L: "tone-bad" };
  const head = html("tr", {}, ...heading.map((cell) => html("th", { scope: "col" }, cell)));
  const body = rows.map((row) =>
    html("tr", {}, ...row.map((cell) => html("td", { class: tones[cell] ?? null }, cell))),
  );
  const attributes = {
    class: "scroll standings",
    tabindex: 0,
    role: "group",
    "aria-label": "Standings",
  };
  return html("div", attributes, html("table", {}, head, ...body));
}

/**
 * @param {Bracket} bracket
 * @returns {HTMLElement}
 */
function drawBracket({ columns }) {
  const lists = columns.map((slots, index) => {
    const title = ["Winner", "Final"][columns.length - 1 - index] ?? `Round ${index + 1}`;
    const items = slots.map(({ label, is_out }) =>
      html(
        "li",
        { class: classes({ out: is_out }) },
        html("span", {}, label || "?", is_out ? html("span", { class: "unseen" }, ", out") : null),
      ),
    );
    return html("div", {}, html("h2", {}, title), html("ol", {}, ...items));
  });
  const attributes = {
    class: "scroll bracket",
    tabindex: 0,
    role: "group",
    "aria-label": "Bracket",
  };
  return html("div", attributes, ...lists);
}

/**
 * The button comes first, so that a narrow screen does not hide it.
 * @param {Choice[]} choices
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
function drawChoices(choices, controls) {
  const rows = choices.map(({ cells, label, line }) => {
    const name = `${label}: ${cells.join(" ").trim()}`;
    const act = button({ "aria-label": name }, () => controls.send(line), label);
    return html("tr", {}, ...[act, ...cells].map((cell) => html("td", {}, cell)));
  });
  return html("div", { class: "scroll choices" }, html("table", {}, ...rows));
}

/**
 * A bar for each shot's chance, before a paler one for the best on offer.
 * @param {ShotReview[]} shots
 * @returns {HTMLElement}
 */
function drawReview(shots) {
  const bars = shots.map(({ is_hit, chance, best_chance }) =>
    html("span", { class: classes({ hit: is_hit }), "--chance": chance, "--best": best_chance }),
  );
  const rows = shots.map((shot) => [
    String(shot.number),
    shot.square,
    shot.is_hit ? "hit" : "miss",
    `${shot.chance}%`,
    `best ${shot.best}`,
    `${shot.best_chance}%`,
  ]);
  return html(
    "div",
    { class: "review" },
    html("div", { class: "bars", "aria-hidden": true }, ...bars),
    html(
      "p",
      { class: "advice" },
      "A bar is a shot's chance, red if it hit. The pale bar behind is the best on offer.",
    ),
    html("details", {}, html("summary", {}, "Every shot"), drawTable(rows)),
  );
}

/**
 * @param {VillageMap} map
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
function drawMap({ marks }, controls) {
  const columns = 1 + Math.max(...marks.map((mark) => mark.column));
  const rows = 1 + Math.max(...marks.map((mark) => mark.row));
  const isNamed = marks.length <= MAX_NAMED;
  const pins = marks.map(({ column, row, count, name, position }) => {
    const others = count > 1 ? `, with ${count - 1} more` : "";
    const label = `${name} at ${position.x}, ${position.y}${others}`;
    const place = { "--x": (column + 0.5) / columns, "--y": (row + 0.5) / rows };
    const pin = html("span", { class: "pin" }, count > 1 ? String(count) : "");
    const attributes = { ...place, title: label, "aria-label": `Talk to ${label}` };
    return button(
      attributes,
      () => controls.send(`talk to ${name}`),
      pin,
      isNamed ? html("span", {}, name) : null,
    );
  });
  return html("div", { class: "map", role: "group", "aria-label": "Map" }, ...pins);
}

/**
 * @param {Block} block
 * @param {Controls} controls
 * @returns {Element}
 */
export function drawBlock(block, controls) {
  switch (block.kind) {
    case "line": {
      const spans = block.data.map(({ text, tone, is_bold }) =>
        html(is_bold ? "strong" : "span", { class: `tone-${tone}` }, text),
      );
      return html("p", {}, ...spans);
    }
    case "error":
      return html("p", { class: "tone-bad" }, `Error: ${block.data}`);
    case "chat":
      return html(
        "p",
        { class: "said" },
        html("strong", {}, `${block.data.name}: `),
        html("bdi", {}, block.data.text),
      );
    case "passcode":
      return html("p", { class: "passcode" }, "Passcode: ", html("strong", {}, block.data));
    case "table":
      return drawTable(block.data);
    case "standings":
      return drawStandings(block.data);
    case "bracket":
      return drawBracket(block.data);
    case "choices":
      return drawChoices(block.data, controls);
    case "boards":
      return html(
        "div",
        { class: "battle even" },
        ...block.data.map((grid) => drawWaters(grid, "")),
      );
    case "placing":
      return drawWaters(block.data.grid, "");
    case "heat_map":
      return html("div", { class: "heat-map scroll" }, drawBoard(block.data));
    case "review":
      return drawReview(block.data);
    case "fighters":
      return html(
        "ul",
        { class: "fighters" },
        ...block.data.map((fighter) => drawFighter(fighter)),
      );
    case "map":
      return drawMap(block.data, controls);
    case "qr_code":
      return drawQrCode(block.data);
  }
}
