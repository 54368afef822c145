// Placing ships and firing. Each tap becomes a line that could have been typed.

import { berthOf, drawBoard, drawShip, nameOf, shipAt } from "./board.js";
import { actionButtons, button, classes, html } from "./dom.js";

/** @import { Berth, Interaction, Square } from "./board.js" */
/** @import { Battle, Controls, Grid, Hull, Replay } from "./types.js" */

/** What the player has begun, and the server does not know of yet. */
const intent = {
  /** @type {string | null} */
  ship: null,
  isDown: false,
  /** @type {string[]} The squares of a salvo so far. */
  squares: [],
  /** @type {Grid | null} */
  hint: null,
};

/** For when the server has moved the game on. */
export function forgetAim() {
  intent.squares = [];
  intent.hint = null;
}

/** @param {Grid} heatMap To lay over the opponent's waters until the next shot. */
export function showHint(heatMap) {
  intent.hint = heatMap;
}

/**
 * @param {Grid} grid
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
export function drawPlacing(grid, controls) {
  const selected =
    grid.ships.find((ship) => ship.name === intent.ship) ?? grid.ships.find((ship) => !ship.at);
  /** @type {(ship: Hull, square: Square, isDown: boolean) => Berth} Slid back from the edge. */
  const fitted = ({ length }, { row, column }, isDown) => ({
    row: Math.min(row, grid.size - (isDown ? length : 1)),
    column: Math.min(column, grid.size - (isDown ? 1 : length)),
    length,
    isDown,
  });
  /** @type {(square: Square) => [Hull, Berth] | null} A ship is turned, and water is moved to. */
  const moveFor = (square) => {
    const ship = shipAt(grid, square) ?? selected;
    if (!ship) return null;
    const berth = berthOf(ship);
    if (berth && shipAt(grid, square)) return [ship, fitted(ship, berth, !berth.isDown)];
    return [ship, fitted(ship, square, berth?.isDown ?? intent.isDown)];
  };
  /** @type {(ship: Hull, berth: Berth) => void} */
  const place = (ship, berth) => {
    // With ships still in the dock, the next of them is wanted next.
    intent.ship = grid.ships.some((other) => other !== ship && !other.at) ? null : ship.name;
    controls.send(`place ${ship.name} ${nameOf(berth)} ${berth.isDown ? "down" : "across"}`);
    controls.redraw();
  };
  /** @type {Interaction} */
  const interaction = {
    press: (square) => {
      const move = moveFor(square);
      if (move) place(...move);
    },
    preview: (square) => moveFor(square)?.[1] ?? null,
    selectedShip: selected?.name ?? "",
  };
  const turn = () => {
    const berth = selected && berthOf(selected);
    if (berth) return place(selected, fitted(selected, berth, !berth.isDown));
    intent.isDown = !intent.isDown;
    controls.redraw();
  };
  const dock = grid.ships.map((ship) => {
    const attributes = {
      class: classes({ docked: true, placed: Boolean(ship.at) }),
      "aria-pressed": ship === selected,
      "aria-label": `${ship.name}, length ${ship.length}, ${ship.at ?? "not placed"}`,
      "data-key": `ship/${ship.name}`,
      "--length": ship.length,
    };
    const select = () => {
      intent.ship = ship.name;
      controls.redraw();
    };
    return button(attributes, select, drawShip(ship.length), html("span", {}, ship.name));
  });
  const turnLabel = selected?.at ? "Turn it" : intent.isDown ? "Down ↓" : "Across →";
  const advice = selected
    ? `Tap the water to ${selected.at ? "move" : "place"} the ${selected.name}. Tap a ship to turn it.`
    : "Tap a ship to turn it, and then the water to move it.";
  return html(
    "div",
    { class: "placing" },
    html("div", { class: "scroll" }, drawBoard(grid, interaction)),
    html(
      "div",
      { class: "dock", role: "group", "aria-label": "Your ships" },
      html("p", { class: "advice" }, advice),
      html("div", { class: "ships" }, ...dock),
      selected ? button({ "data-key": "turn" }, turn, turnLabel) : null,
    ),
  );
}

/**
 * @param {Grid} grid
 * @returns {HTMLElement}
 */
function drawFleet(grid) {
  const ships = grid.ships.map(({ name, length, is_sunk }) => {
    const label = `${name}, length ${length}, ${is_sunk ? "sunk" : "afloat"}`;
    const attributes = { class: classes({ wrecked: is_sunk }), title: label, "--length": length };
    return html("li", attributes, drawShip(length), html("span", { class: "unseen" }, label));
  });
  return html("ul", { class: "fleet" }, ...ships);
}

/**
 * @param {Grid} grid
 * @param {string} look
 * @param {Interaction} [interaction]
 * @returns {HTMLElement}
 */
export function drawWaters(grid, look, interaction) {
  const board = html("div", { class: "scroll" }, drawBoard(grid, interaction));
  return html(
    "section",
    { class: `waters ${look}` },
    html("h2", {}, grid.title),
    board,
    drawFleet(grid),
  );
}

/**
 * @param {Battle} battle
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
export function drawBattle({ grids: [own, other], shots, is_watching, outcome }, controls) {
  if (is_watching || outcome) {
    return html(
      "div",
      { class: "battle even" },
      drawWaters(other, "other"),
      drawWaters(own, "own"),
    );
  }
  /** @param {Square} square */
  const press = (square) => {
    const name = nameOf(square);
    if (shots === 0 || (other.cells[name]?.mark ?? "clear") !== "clear") return;
    const others = intent.squares.filter((chosen) => chosen !== name);
    intent.squares = others.length < intent.squares.length ? others : [...others, name];
    if (intent.squares.length === shots) {
      controls.send(`fire ${intent.squares.join(" ")}`);
      intent.squares = [];
    }
    controls.redraw();
  };
  const target = { ...other, cells: { ...intent.hint?.cells, ...other.cells } };
  const look = classes({ other: true, aiming: shots > 0 });
  const waters = drawWaters(target, look, { press, chosen: intent.squares });
  return html("div", { class: "battle" }, waters, drawWaters(own, "own"));
}

/**
 * @param {Replay} replay
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
export function drawReplay({ grids: [own, heat], verdict, steps }, controls) {
  return html(
    "div",
    { class: "replay" },
    html("p", { role: "status" }, verdict),
    actionButtons(steps, controls),
    html("div", { class: "battle" }, drawWaters(heat, "other"), drawWaters(own, "own")),
  );
}
