// A game that is being played, or has just ended.

/** @import { Child } from "app" */
/** @import { Charts, MatchView } from "protocol" */

import { setup } from "../core/api.js";
import { h } from "../core/dom.js";
import { secondsUntil } from "../core/redraw.js";
import { href } from "../core/router.js";
import { counted, minutes, nameOf, signed } from "../core/text.js";
import { gameKey, held } from "../core/variants.js";
import { rulesName, termsSentence } from "../hall/terms.js";
import { chatView } from "../messages/chat.js";
import { absenceView, endedActions, runningActions } from "./actions.js";
import { aimAt, aimed, openWater } from "./aiming.js";
import { boardView, fleetView } from "./board.js";
import { verdictView } from "./fair-play.js";
import { captioned, gameLayout } from "./layout.js";
import { match } from "./match.js";
import { placingBoard, placingControls } from "./placing.js";
import { dueShot, mustPlace, of, recordOf, shotsBy } from "./view.js";
import { endingWords, turnSentence } from "./wording.js";

const HURRY_SECONDS = 10;

/**
 * @param {MatchView} view
 * @param {Charts | null} charts
 * @returns {{ headline: string, detail: string }}
 */
function statusOf(view, charts) {
  const { stage, players, you, turns } = view;
  /** @param {number} side */
  const who = (side) => (side === you?.side ? "You" : of(players, side).name);
  if ("over" in stage) {
    const { title, detail } = endingWords(
      stage.over,
      [players[0].name, players[1].name],
      you?.side ?? null,
    );
    return { headline: title, detail };
  }
  if (mustPlace(view))
    return {
      headline: "Place your ships",
      detail: "Drag a ship to move it. Tap it again to turn it.",
    };
  if ("placing" in stage) {
    return you
      ? { headline: `Waiting for ${who(1 - you.side)}`, detail: "Your fleet is ready." }
      : { headline: "Placing ships", detail: "The battle has not begun." };
  }
  const [due, last] = [dueShot(view), turns.at(-1)];
  // A quick opponent must not hide what the player's own shot did.
  const told = turns.slice(
    last && turns.at(-2)?.side !== last.side && last.side !== you?.side && you ? -2 : -1,
  );
  const news = told
    .map((turn) => turnSentence(turn, who(turn.side), charts?.ship_names ?? []))
    .join(" ");
  if (!due)
    return {
      headline: `${of(players, stage.battle.side).name}'s turn`,
      detail: news || "The battle has begun.",
    };
  const left = due.shots - aimed(view).length;
  return {
    headline:
      due.shots > 1 && left > 0 ? `Your turn: pick ${counted(left, "square")}` : "Your turn",
    detail: news || "Tap a square to fire.",
  };
}

/**
 * The waters of one side.
 * @param {MatchView} view
 * @param {Charts | null} charts
 * @param {number} side
 * @returns {Child}
 */
function watersView(view, charts, side) {
  const { you, turns, rules, players, stage } = view;
  const [isOwn, shots] = [side === you?.side, shotsBy(turns, 1 - side)];
  const isTarget = you !== null && !isOwn && !("over" in stage);
  const label = isOwn ? "Your fleet" : `${of(players, side).name}'s fleet`;
  const board = boardView({
    label,
    size: rules.size,
    shots,
    ships: isOwn ? you?.ships : you?.revealed ? of(you.revealed, side).ships : [],
    latest: turns.findLast((turn) => turn.side !== side)?.shots.map(({ square }) => square),
    wrecks: charts ? of(charts.wrecks, 1 - side) : [],
    ...(isTarget && {
      openWater: openWater(view, 1 - side),
      aimed: aimed(view),
      chances: match.hint,
      isOpen: dueShot(view) !== undefined,
      onPick: (/** @type {string} */ square) => aimAt(view, square),
    }),
  });
  const name = isOwn
    ? "You"
    : h("a", { href: href("player", of(players, side).name) }, nameOf(of(players, side)));
  return captioned(name, fleetView(label, rules.fleet, shots), board);
}

/** @param {number} deadline */
function clockView(deadline) {
  const left = secondsUntil(deadline);
  return (
    deadline > 0 &&
    h(
      "span.clock",
      { role: "timer", "aria-label": "Time left", class: left <= HURRY_SECONDS && "hurry" },
      minutes(left),
    )
  );
}

/** @param {MatchView} view */
function seriesView({ players: [a, b] }) {
  if (!match.series) return null;
  const { games, wins } = match.series;
  const winner = [a, b].find((_, side) => 2 * of(wins, side) > games);
  return h(
    "p",
    { key: "series" },
    h("strong", winner ? `${winner.name} wins the best of ${games}: ` : `Best of ${games}: `),
    `${a.name} ${wins[0]} – ${wins[1]} ${b.name}.`,
  );
}

function scoreView() {
  if (!match.scored) return null;
  const { score, rating } = match.scored;
  return h(
    "p",
    match.series && "In all your games: ",
    `${score.names[0]} ${score.wins[0]} – ${score.wins[1]} ${score.names[1]}.`,
    rating && ` Your rating is ${rating.rating} (${signed(rating.change)}).`,
  );
}

/**
 * @param {MatchView} view
 * @returns {Child}
 */
function controlsView(view) {
  const [side, ending] = [view.you?.side ?? null, held(view.stage, "over")];
  if (ending)
    return [
      side !== null && verdictView(gameKey(view.game), recordOf(view, ending)),
      endedActions(view, side),
      scoreView(),
    ];
  if (side === null) return endedActions(view, null);
  return [
    mustPlace(view) && placingControls(),
    absenceView(view, side),
    runningActions(view, side),
  ];
}

/**
 * @param {MatchView} view
 * @param {Charts | null} charts
 * @param {Child} [readersControls] For somebody who is only reading its URL.
 */
export function liveView(view, charts, readersControls) {
  const { you, players, rules, clock_seconds: seconds, rated } = view;
  const near = you?.side ?? 0;
  const isPlacing = you !== null && "placing" in view.stage;
  const opponent = h(
    "a",
    { href: href("player", of(players, 1 - near).name) },
    nameOf(of(players, 1 - near)),
  );
  const terms = termsSentence(
    { rules, clock: seconds ? { seconds } : "off", first: "random" },
    { visibility: rated ? "rated" : undefined },
  );
  return gameLayout({
    ...statusOf(view, charts),
    title: you
      ? `Against ${of(players, 1 - near).name}`
      : `${players[0].name} against ${players[1].name}`,
    tone: dueShot(view) && "due",
    clock: !readersControls && clockView(match.deadline),
    main: mustPlace(view)
      ? captioned(["Against ", opponent], null, placingBoard(view))
      : watersView(view, charts, isPlacing ? near : 1 - near),
    other: !isPlacing && watersView(view, charts, near),
    controls: readersControls ?? [controlsView(view), seriesView(view)],
    aside: [
      !readersControls && chatView(),
      h("section.card", h("h2", `${rulesName(rules, setup.presets)} rules`), h("p.faint", terms)),
    ],
  });
}
