// Challenges, and requests to watch, which are shown on every page until they are answered.

import { notify } from "../account/preferences.js";
import { button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { listen, request } from "../core/session.js";
import { nameOf } from "../core/text.js";
import { held } from "../core/variants.js";
import { termsSentence } from "./terms.js";

/** @type {Map<string, { title: string, detail: string }>} By who is asking. */
const questions = new Map();

/** What has been said of the challenge that comes next. */
let games = 1;

listen({
  // The server asks again whatever still stands.
  welcome: () => questions.clear(),
  event(event) {
    const hall = held(event, "hall");
    const [offered, knocked] = [held(hall, "offered"), held(hall, "knocked")];
    const challenge = offered ?? held(hall, "challenged");
    if (challenge) {
      const detail = termsSentence(challenge.terms, {
        host: challenge.by.name,
        visibility: offered?.visibility,
        games,
      });
      questions.set(challenge.by.name, { title: `${nameOf(challenge.by)} challenges you`, detail });
      notify(`${challenge.by.name} challenges you.`);
    }
    games = held(hall, "series")?.games ?? (challenge ? 1 : games);
    if (knocked)
      questions.set(knocked.by.name, { title: `${nameOf(knocked.by)} asks to watch`, detail: "" });
    questions.delete(held(hall, "withdrawn")?.name ?? "");
  },
});

export function questionsView() {
  return [...questions].map(([name, { title, detail }]) => {
    /** @param {boolean} isYes */
    const answer = async (isYes) => {
      await request({ hall: isYes ? { accept: { name } } : { decline: { name } } });
      questions.delete(name);
    };
    return h(
      "div.banner.question",
      { key: name, role: "alert" },
      h("p.grow", h("strong", title), detail && h("small", detail)),
      button("Accept", () => answer(true), { name: `accept ${name}`, class: "primary" }),
      button("Decline", () => answer(false), { name: `decline ${name}` }),
    );
  });
}
