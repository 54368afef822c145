// What the player is waiting for, as the home page shows it.

/** @import { Child } from "app" */

import { setup } from "../core/api.js";
import { button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { secondsUntil } from "../core/redraw.js";
import { request } from "../core/session.js";
import { counted } from "../core/text.js";
import { variant } from "../core/variants.js";
import { shareView } from "./sharing.js";
import { termsSentence } from "./terms.js";
import { stopWaiting, wait } from "./wait.js";

/** @returns {[title: string, body: Child] | null} */
function describe() {
  if (!wait.waiting) return wait.absent ? [`Waiting for ${wait.absent} to come back`, null] : null;
  const { type, value } = variant(wait.waiting);
  switch (type) {
    case "guest":
      return [
        "Send this link to a friend",
        [shareView(value.code), h("p.faint", termsSentence(value.terms))],
      ];
    case "friends":
      return [
        `Send this link to ${value.missing === 1 ? "a friend" : `${value.missing} friends`}`,
        [shareView(value.code), h("p.faint", "The bout starts when everybody is here.")],
      ];
    case "opponent": {
      const terms = {
        rules: setup.presets[0]?.[1] ?? value.terms.rules,
        clock: null,
        first: value.terms.first,
      };
      const passTime = () => request({ hall: { bot: { level: "normal", terms } } });
      return [
        "Looking for an opponent",
        [h("p.faint", termsSentence(value.terms)), button("Play the computer meanwhile", passTime)],
      ];
    }
    case "answer":
      return [`Waiting for ${value.name} to answer`, null];
    case "permission":
      return [`Asking to watch ${value.name}'s game`, null];
    case "fighters":
      return [
        `Waiting for ${counted(value.missing, "more fighter")}`,
        wait.botsAt > 0 &&
          h(
            "p.faint",
            `Bots take the empty seats in ${counted(secondsUntil(wait.botsAt), "second")}.`,
          ),
      ];
    default:
      return ["Waiting", null];
  }
}

/** @returns {Child} */
export function waitingCard() {
  const described = describe();
  return (
    described &&
    h(
      "section.card.waiting",
      h("div.heading", h("h1", described[0]), button("Cancel", stopWaiting)),
      described[1],
    )
  );
}
