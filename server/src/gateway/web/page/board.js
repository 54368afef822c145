// Drawing one board: its water, ships and shots.

import { button, classes, html, svg } from "./dom.js";

/** @import { Cell, Grid, Hull } from "./types.js" */
/** @typedef {{ row: number, column: number }} Square */
/** @typedef {Square & { length: number, isDown: boolean }} Berth */

/**
 * @typedef {object} Interaction
 * @property {(square: Square) => void} press
 * @property {(square: Square) => Berth | null} [preview] What a press would bring about.
 * @property {string[]} [chosen] Squares that have been picked, but not sent.
 * @property {string} [selectedShip]
 */

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Where Tab lands on a board. The arrow keys move it. */
let tabStop = "A1";

/**
 * @param {Square} square
 * @returns {string}
 */
export function nameOf({ row, column }) {
  return `${LETTERS.charAt(row)}${column + 1}`;
}

/**
 * @param {string} name
 * @returns {Square}
 */
function squareOf(name) {
  return { row: LETTERS.indexOf(name.charAt(0)), column: Number(name.slice(1)) - 1 };
}

/**
 * @param {Hull} ship
 * @returns {Berth | null}
 */
export function berthOf({ at, length }) {
  const [first, last] = at?.split("-").map(squareOf) ?? [];
  return first && last ? { ...first, length, isDown: first.row !== last.row } : null;
}

/**
 * @param {Grid} grid
 * @param {Square} square
 * @returns {Hull | undefined}
 */
export function shipAt(grid, { row, column }) {
  return grid.ships.find((ship) => {
    const berth = berthOf(ship);
    if (!berth) return false;
    const [down, across] = [row - berth.row, column - berth.column];
    const [along, aside] = berth.isDown ? [down, across] : [across, down];
    return aside === 0 && along >= 0 && along < berth.length;
  });
}

/**
 * A ship from above, ten units to the square, with its bow to the right or down.
 * @param {number} length
 * @param {boolean} isDown
 * @returns {SVGElement}
 */
export function drawShip(length, isDown = false) {
  const long = 10 * length;
  const bow = Math.min(9, long / 2);
  const side = `H${long - bow}Q${long - bow / 3} 1.7 ${long - 0.6} 5Q${long - bow / 3} 8.3 ${long - bow} 8.5`;
  const parts = [svg("path", { class: "hull", d: `M3.5 1.5${side}H3.5Q1 8.5 1 5T3.5 1.5Z` })];
  for (let at = 0; at < length; at++) {
    const x = 10 * at + (at === length - 1 ? 3.6 : 5);
    if (length > 2 && at === Math.floor((length - 1) / 2)) {
      parts.push(svg("rect", { class: "deck", x: x - 3.5, y: 3.1, width: 7, height: 3.8, rx: 1 }));
    } else {
      parts.push(svg("circle", { class: "deck", cx: x, cy: 5, r: 1.6 }));
      parts.push(
        svg("rect", {
          class: "deck",
          x: at < (length - 1) / 2 ? x - 3 : x,
          y: 4.6,
          width: 3,
          height: 0.8,
        }),
      );
    }
  }
  const viewBox = isDown ? `0 0 10 ${long}` : `0 0 ${long} 10`;
  const turned = svg("g", { transform: isDown ? "matrix(0 1 1 0 0 0)" : null }, ...parts);
  return svg("svg", { viewBox, "aria-hidden": true }, turned);
}

/**
 * @param {Berth} berth
 * @param {string} look
 * @returns {HTMLElement}
 */
function drawBerth({ row, column, length, isDown }, look) {
  const [rows, columns] = isDown ? [length, 1] : [1, length];
  const place = { "--row": row, "--column": column, "--rows": rows, "--columns": columns };
  return html("div", { class: `ship ${look}`, ...place }, drawShip(length, isDown));
}

/**
 * @param {Cell | undefined} cell
 * @returns {string | undefined}
 */
function wordsFor(cell) {
  if (cell?.mark === "chance") return `${cell.percent}% chance`;
  if (cell?.mark === "clear") return "can hold no ship";
  return cell?.mark === "sunk" ? "hit and sunk" : cell?.mark;
}

/**
 * @param {Grid} grid
 * @param {Square} square
 * @param {Interaction} [interaction]
 * @returns {HTMLElement}
 */
function drawSquare(grid, square, interaction) {
  const name = nameOf(square);
  const cell = grid.cells[name];
  const isChosen = interaction?.chosen?.includes(name) ?? false;
  const words = [name, shipAt(grid, square)?.name, wordsFor(cell), isChosen && "chosen"];
  const chance = cell?.mark === "chance" ? cell : null;
  const attributes = {
    class: `square ${cell?.mark ?? "water"} ${classes({ latest: cell?.is_latest ?? false, chosen: isChosen })}`,
    role: interaction ? "gridcell" : "cell",
    "aria-label": words.filter(Boolean).join(", "),
    "--heat": chance?.heat ?? null,
  };
  const text = chance ? String(chance.percent) : null;
  if (!interaction) return html("div", attributes, text);
  const focus = { "data-key": `square/${name}`, tabindex: name === tabStop ? 0 : -1 };
  return button({ ...attributes, ...focus }, () => interaction.press(square), text);
}

/**
 * Lets the arrow keys move about a board, and shows what a press would do.
 * @param {HTMLElement} sea
 * @param {number} size
 * @param {Interaction} interaction
 */
function listen(sea, size, { preview }) {
  /** @type {(name: string) => HTMLElement | null} */
  const find = (name) => sea.querySelector(`[data-key="square/${name}"]`);
  /** @type {(event: Event) => string | undefined} */
  const targetOf = ({ target }) =>
    target instanceof HTMLElement ? target.dataset["key"]?.split("/")[1] : undefined;
  /** @type {(name?: string) => void} */
  const showPreview = (name) => {
    sea.querySelector(".preview")?.remove();
    const berth = name && preview?.(squareOf(name));
    if (berth) sea.append(drawBerth(berth, "preview"));
  };
  sea.addEventListener("focusin", (event) => {
    find(tabStop)?.setAttribute("tabindex", "-1");
    tabStop = targetOf(event) ?? tabStop;
    find(tabStop)?.setAttribute("tabindex", "0");
    if (find(tabStop)?.matches(":focus-visible")) showPreview(tabStop);
  });
  sea.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const { row, column } = squareOf(tabStop);
    /** @type {(index: number) => number} */
    const within = (index) => Math.max(0, Math.min(index, size - 1));
    find(nameOf({ row: within(row + step[0]), column: within(column + step[1]) }))?.focus();
  });
  sea.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse") showPreview(targetOf(event));
  });
  sea.addEventListener("pointerleave", () => showPreview());
  sea.addEventListener("focusout", () => showPreview());
}

/**
 * @param {Grid} grid
 * @param {Interaction} [interaction] Without it, the board is only to be looked at.
 * @returns {HTMLElement}
 */
export function drawBoard(grid, interaction) {
  const { size } = grid;
  if (interaction && Math.max(...Object.values(squareOf(tabStop))) >= size) tabStop = "A1";
  const indexes = Array.from({ length: size }, (_, index) => index);
  const ships = grid.ships.map((ship) => {
    const berth = berthOf(ship);
    const look = classes({
      wrecked: ship.is_sunk,
      selected: ship.name === interaction?.selectedShip,
    });
    return berth && drawBerth(berth, look);
  });
  const rows = indexes.map((row) =>
    html(
      "div",
      { role: "row" },
      ...indexes.map((column) => drawSquare(grid, { row, column }, interaction)),
    ),
  );
  const role = interaction ? "grid" : "table";
  const sea = html(
    "div",
    { class: "sea" },
    ...ships,
    html("div", { role, "aria-label": grid.title }, ...rows),
  );
  if (interaction) listen(sea, size, interaction);
  /** @type {(side: string, label: (index: number) => string) => HTMLElement} */
  const labels = (side, label) =>
    html(
      "div",
      { class: side, "aria-hidden": true },
      ...indexes.map((at) => html("span", {}, label(at))),
    );
  return html(
    "div",
    { class: classes({ board: true, playable: Boolean(interaction) }), "--size": size },
    labels("numbers", (index) => String(index + 1)),
    labels("letters", (index) => LETTERS.charAt(index)),
    sea,
  );
}
