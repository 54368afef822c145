// The command line: typing, chat, history and Tab.

import { byId } from "./dom.js";

/** @import { Completions } from "./types.js" */

const MAX_HISTORY = 100;

export class CommandLine {
  #input = byId("line", HTMLInputElement);
  #chat = byId("chat", HTMLButtonElement);
  /** @type {string[]} The newest first. */
  #history = [];
  /** The entry on show, or -1. */
  #recalled = -1;
  /** What Tab was last pressed on. A second Tab there moves the focus, as it would anywhere. */
  #completed = "";

  /**
   * @param {(line: string) => boolean} send Returns whether the line went.
   * @param {(start: string) => void} complete
   */
  constructor(send, complete) {
    const input = this.#input;
    byId("command", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      const typed = input.value.trim();
      if (!typed || !send(this.#isChat() ? `say ${typed}` : typed)) return;
      if (typed !== this.#history[0])
        this.#history = [typed, ...this.#history].slice(0, MAX_HISTORY);
      this.#recall(-1);
    });
    input.addEventListener("keydown", (event) => {
      if (event.key === "ArrowUp")
        this.#recall(Math.min(this.#recalled + 1, this.#history.length - 1));
      else if (event.key === "ArrowDown" && this.#recalled >= 0) this.#recall(this.#recalled - 1);
      else if (event.key === "Tab" && !event.shiftKey && this.#canComplete())
        complete((this.#completed = input.value));
      else return;
      event.preventDefault();
    });
    this.#chat.addEventListener("click", () => {
      this.#setChat(!this.#isChat());
      input.focus();
    });
  }

  /**
   * @param {Completions} completions
   * @returns {string[]} The choices, if they should be shown.
   */
  complete({ line, head, choices }) {
    const [first, ...others] = choices;
    if (first === undefined || line !== this.#input.value) return [];
    let common = Array.from(first);
    while (!others.every((other) => other.startsWith(common.join(""))))
      common = common.slice(0, -1);
    const longer =
      head + common.join("") + (others.length === 0 && !first.endsWith("=") ? " " : "");
    if (longer.length <= line.length) return others.length > 0 ? choices : [];
    this.#input.value = longer;
    return [];
  }

  /** @param {string} line For the player to change, and send. */
  offer(line) {
    this.#setChat(false);
    this.#input.value = line;
    this.#input.focus();
  }

  /** @returns {boolean} */
  #canComplete() {
    return !this.#isChat() && this.#input.value !== "" && this.#input.value !== this.#completed;
  }

  /** @returns {boolean} */
  #isChat() {
    return this.#chat.getAttribute("aria-pressed") === "true";
  }

  /** @param {boolean} isChat */
  #setChat(isChat) {
    this.#chat.setAttribute("aria-pressed", String(isChat));
    this.#input.setAttribute("aria-label", isChat ? "Chat message" : "Command");
    this.#input.placeholder = isChat ? "Say something" : "Command or help";
  }

  /** @param {number} index */
  #recall(index) {
    this.#recalled = index;
    this.#input.value = this.#history[index] ?? "";
    this.#completed = "";
  }
}
