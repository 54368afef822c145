// The page holds no rules. It sends lines, and shows what the server's console makes of them.

import { forgetAim, showHint } from "./battleships.js";
import { CommandLine } from "./command.js";
import { Connection, knownName } from "./connection.js";
import { byId } from "./dom.js";
import { addToLog, asSentence, hideReport, hideToast, showReport } from "./log.js";
import { drawScene } from "./stage.js";

/** @import { Block, Controls, Goodbye, Message, Output, Scene } from "./types.js" */

const URGENT_SECONDS = 10;
/** The stages on which a few lines together are an answer, and not the game going on. */
const CALM_STAGES = ["hall", "waiting", "invitation", "menu", "npc"];

const welcome = byId("welcome", HTMLElement);
const game = byId("game", HTMLElement);
const nameInput = byId("name", HTMLInputElement);
const offline = byId("offline", HTMLElement);
const clock = byId("clock", HTMLElement);

/** @type {Scene | null} */
let scene = null;
/** Whether the output that comes next is the first on its stage. */
let isNewStage = true;
/** @type {number | null} When the turn runs out, by `performance.now()`. */
let deadline = null;
/** @type {string | null} The invite that the player has tapped to take up. */
let joining = null;

const connection = new Connection({ hear, lose, end });
const commandLine = new CommandLine(send, (complete) => connection.send({ complete }));
/** @type {Controls} */
const controls = {
  send,
  redraw: () => scene && drawScene(scene, controls),
};

/**
 * @param {string} line
 * @returns {boolean} Whether it went.
 */
function send(line) {
  hideToast();
  if (connection.send({ line })) return true;
  addToLog([{ kind: "error", data: "not connected; still trying" }], controls);
  return false;
}

/** @param {Message} message */
function hear(message) {
  if (message.kind === "welcome") {
    showGame();
    offline.textContent = "";
    if (joining) {
      send(`join ${joining}`);
      joining = null;
      // A reload must not ask for the spent code again.
      history.replaceState(null, "", location.pathname);
    } else if (scene?.on_return) {
      send(scene.on_return);
    }
  } else if (message.kind === "scene") {
    isNewStage = message.scene.stage.kind !== scene?.stage.kind;
    scene = message.scene;
    if (isNewStage) hideReport();
    forgetAim();
    drawScene(scene, controls);
    if (isNewStage) byId("play", HTMLElement).scrollTop = 0;
  } else if (message.kind === "output") {
    show(message);
  } else if (message.kind === "completions") {
    const text = commandLine.complete(message).join(" · ");
    if (text)
      addToLog([{ kind: "line", data: [{ text, tone: "faint", is_bold: false }] }], controls);
  }
}

/** @param {Output} output */
function show({ blocks, ring, millis_left, draft }) {
  if (draft !== null) commandLine.offer(draft);
  deadline = millis_left === null ? null : performance.now() + millis_left;
  drawClock();
  if (ring && "vibrate" in navigator && navigator.userActivation.hasBeenActive)
    navigator.vibrate(60);
  const [first, ...rest] = blocks;
  if (first?.kind === "heat_map") {
    showHint(first.data);
    controls.redraw();
    byId("play", HTMLElement).scrollTop = 0;
    addToLog(rest, controls);
  } else if (isReport(blocks)) {
    showReport(blocks, controls);
  } else {
    addToLog(blocks, controls);
  }
  isNewStage = false;
}

/**
 * @param {Block[]} blocks
 * @returns {boolean}
 */
function isReport(blocks) {
  const hasFigure = blocks.some(({ kind }) => !["line", "error", "chat"].includes(kind));
  return (
    hasFigure ||
    (blocks.length >= 3 && !isNewStage && CALM_STAGES.includes(scene?.stage.kind ?? ""))
  );
}

function drawClock() {
  clock.hidden = deadline === null;
  if (deadline === null) return;
  const seconds = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  clock.classList.toggle("urgent", seconds <= URGENT_SECONDS);
}

/** @param {string} cause */
function lose(cause) {
  showGame();
  deadline = null;
  if (!offline.textContent) offline.textContent = `Connection lost: ${cause}. Trying again…`;
}

/** @param {Goodbye} goodbye */
function end({ code, message }) {
  scene = null;
  const isElsewhere = code === "replaced" || code === "name_in_use";
  showWelcome(code === null || isElsewhere ? "" : asSentence(message));
  if (isElsewhere) {
    byId("welcome-text", HTMLElement).textContent =
      "You are playing in another tab, or on another device.";
    byId("enter", HTMLElement).textContent = "Play here";
  } else if (code === "name_taken") {
    byId("welcome-error", HTMLElement).append(
      " If it is yours, type a passcode from your other device.",
    );
  }
}

function showGame() {
  const wasHidden = game.hidden;
  [welcome.hidden, game.hidden] = [true, false];
  if (wasHidden) byId("headline", HTMLElement).focus();
  nameInput.value = "";
}

/** @param {string} error */
function showWelcome(error) {
  [welcome.hidden, game.hidden] = [false, true];
  document.title = "Portside";
  const isInvited = invitedTo() !== null;
  byId("welcome-text", HTMLElement).textContent = isInvited
    ? "A friend has invited you to a game of Battleships."
    : "Battleships, combat arenas and a shared village.";
  byId("enter", HTMLElement).textContent = isInvited ? "Join the game" : "Play";
  byId("welcome-error", HTMLElement).textContent = error;
  nameInput.value ||= knownName() ?? "";
  nameInput.focus();
}

/** @returns {string | null} */
function invitedTo() {
  return location.hash.slice(1, 40) || null;
}

byId("welcome-form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = nameInput.value.trim();
  joining = invitedTo();
  connection.open(typed === knownName() ? { known: typed } : { typed }, true);
});
addEventListener("hashchange", () => invitedTo() && showWelcome(""));
setInterval(drawClock, 250);

// Joining takes a tap, so that a chat app's preview of the link spends no code.
const known = knownName();
if (known && !invitedTo()) connection.open({ known }, false);
else showWelcome("");
