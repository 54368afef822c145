// Where the console's output goes: the log, the report above the stage, and a passing error.

import { button, byId, html } from "./dom.js";
import { drawBlock } from "./figures.js";

/** @import { Block, Controls } from "./types.js" */

const MAX_ENTRIES = 500;
const TOAST_MS = 5000;

const log = byId("log", HTMLElement);
const report = byId("report", HTMLElement);
const toast = byId("toast", HTMLElement);
const expand = byId("expand", HTMLButtonElement);
let toastTimer = 0;

expand.addEventListener("click", () => {
  expand.setAttribute("aria-expanded", String(expand.getAttribute("aria-expanded") !== "true"));
  log.scrollTop = log.scrollHeight;
});

/**
 * @param {Block[]} blocks
 * @param {Controls} controls
 */
export function addToLog(blocks, controls) {
  // Someone who has scrolled back is left to read.
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  log.append(...blocks.map((block) => drawBlock(block, controls)));
  while (log.childElementCount > MAX_ENTRIES) log.firstElementChild?.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
  for (const block of blocks) if (block.kind === "error") showToast(block.data);
}

/** @param {string} cause */
function showToast(cause) {
  toast.textContent = asSentence(cause);
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, TOAST_MS);
}

export function hideToast() {
  toast.hidden = true;
}

/**
 * The server's causes start in lower case, and have no full stop. One that starts with a
 * player's name must stay as it is, so only the commonest first words are changed.
 * @param {string} cause
 * @returns {string}
 */
export function asSentence(cause) {
  const opening =
    /^(an|only|every|the|that|there|this|you|your|it|no|not|too|another|unknown|files)\b/;
  return `${cause.replace(opening, (word) => word.charAt(0).toUpperCase() + word.slice(1))}${cause.endsWith("?") ? "" : "."}`;
}

/**
 * Shows an answer that is too large for the log, until it is closed or the stage changes.
 * @param {Block[]} blocks
 * @param {Controls} controls
 */
export function showReport(blocks, controls) {
  const opener = document.activeElement;
  const close = () => {
    hideReport();
    (opener instanceof HTMLElement && opener.isConnected
      ? opener
      : byId("headline", HTMLElement)
    ).focus();
  };
  const content = html("div", {}, ...blocks.map((block) => drawBlock(block, controls)));
  report.replaceChildren(button({ class: "close", "aria-label": "Close" }, close, "×"), content);
  report.onkeydown = (event) => {
    if (event.key === "Escape") close();
  };
  report.hidden = false;
  report.scrollIntoView({ block: "start" });
  // Someone at the command line is left there, and a screen reader is told in the log.
  if (opener?.id !== "line") report.focus({ preventScroll: true });
  else log.append(html("p", { class: "unseen" }, "The answer is at the start of the main region."));
}

export function hideReport() {
  report.hidden = true;
  report.replaceChildren();
}
