// The page of conversations, and each one of them.

/** @import { Route } from "app" */

import { nameCard } from "../account/name-form.js";
import { button, field, form } from "../core/controls.js";
import { h } from "../core/dom.js";
import { go, href } from "../core/router.js";
import { session } from "../core/session.js";
import { dateOf, folded } from "../core/text.js";
import { offerGame } from "../hall/offers.js";
import { logView, messageForm } from "./chat.js";
import { conversationsOf } from "./conversations.js";
import { markRead, messages, tell } from "./mailbox.js";

/** @param {string} other */
function conversationView(other) {
  const own = messages().filter((message) => folded(message.other) === folded(other));
  const bubbles = own.map(({ id, text, at }) =>
    h(
      "p.bubble",
      { class: id === null && "own" },
      h("span.hidden", id === null ? "You: " : `${other}: `),
      h("bdi", text),
      h("small", dateOf(at)),
    ),
  );
  return h(
    "section.card.narrow.conversation",
    { key: other, drawn: () => markRead(other) },
    h(
      "div.heading",
      h("h1", h("a", { href: href("player", other) }, other)),
      button("Challenge", () => offerGame("challenge", other)),
    ),
    logView(`Messages with ${other}`, bubbles),
    messageForm(`tell ${folded(other)}`, own.length > 0 ? "Reply" : "Message", (text) =>
      tell(other, text),
    ),
  );
}

/** @param {Route} route */
export function view({ id }) {
  if (!session.name) return nameCard("Messages", "Go on");
  if (id) return conversationView(id);
  const rows = conversationsOf(messages()).map(({ last, unread }) =>
    h(
      "li",
      { key: last.other },
      h(
        "a.row",
        { href: href("inbox", last.other) },
        h("span.grow", h("strong", last.other), h("small.clipped", last.text)),
        unread > 0 && h("span.badge", `${unread} new`),
      ),
    ),
  );
  return h(
    "section.card.narrow",
    h("h1", "Messages"),
    rows.length > 0 ? h("ul.rows", rows) : h("p.faint", "You have no messages yet."),
    form(
      { name: "write", label: "Write", class: "inline" },
      ({ name = "" }) => go(href("inbox", name.trim())),
      field("Write to", { name: "name", required: true, autocapitalize: "none" }),
    ),
  );
}
