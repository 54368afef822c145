// Something that a page fetches, and what shows until it has come.

/** @import { Child } from "app" */

import { button } from "./controls.js";
import { h } from "./dom.js";
import { causeOf, codeOf } from "./failure.js";
import { redraw } from "./redraw.js";
import { href } from "./router.js";
import { sentence } from "./text.js";

/** The heading for each refusal that trying again would not change. */
const FINAL_REFUSALS = new Map([
  ["not_found", "Not found"],
  ["not_yours", "Not open to you"],
]);

/** @template T */
export class Remote {
  /** @type {T | undefined} */
  value;
  /** @type {unknown} */
  error;
  #key = "";
  #turn = 0;
  /** @type {() => Promise<void>} */
  #retry = async () => {};

  /**
   * @param {string} key While it stays the same, so does the old value until the new one comes.
   * @param {() => Promise<T>} fetchValue
   */
  async load(key, fetchValue) {
    if (key !== this.#key) this.value = this.error = undefined;
    this.#key = key;
    this.#retry = () => this.load(key, fetchValue);
    const turn = ++this.#turn;
    const outcome = await fetchValue().then(
      (value) => ({ value, error: undefined }),
      (error) => ({ value: codeOf(error) === "not_found" ? undefined : this.value, error }),
    );
    if (turn === this.#turn) Object.assign(this, outcome);
    redraw();
  }

  /**
   * @param {(value: T) => Child} view
   * @returns {Child}
   */
  view(view) {
    if (this.value !== undefined) return view(this.value);
    if (!this.error) return h("h1.loading", "Loading…");
    const title = FINAL_REFUSALS.get(codeOf(this.error) ?? "");
    return problemView(
      title ?? "Something went wrong",
      sentence(causeOf(this.error)),
      !title && button("Try again", this.#retry),
    );
  }
}

/**
 * @param {string} title
 * @param {string} text
 * @param {Child} [action]
 */
export const problemView = (title, text, action) =>
  h(
    "section.card.narrow",
    h("h1", title),
    h("p", text),
    h("div.buttons", action, h("a.button.primary", { href: href() }, "Go to the start")),
  );
