// What is around every page: the bar, and any trouble with the connection.

/** @import { Child } from "app" */

import { forget } from "../account/names.js";
import { button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { href, route } from "../core/router.js";
import { connect, connection, session } from "../core/session.js";
import { sentence } from "../core/text.js";
import { wait } from "../hall/wait.js";
import { messages } from "../messages/mailbox.js";
import { role } from "../moderation/role.js";

/** @param {boolean} hasTurnElsewhere */
export function barView(hasTurnElsewhere) {
  const unread = messages().filter(({ isUnread }) => isUnread).length;
  const note = route().page && (hasTurnElsewhere ? "Your turn" : wait.waiting && "Waiting");
  return h(
    "header",
    h(
      "a.brand",
      { href: href() },
      h("img", {
        src: new URL("../icon.svg", import.meta.url).href,
        alt: "",
        width: 28,
        height: 28,
      }),
      "Portside",
      note && h("span.badge", note),
    ),
    h(
      "nav",
      role.isModerator && h("a", { href: href("reports") }, "Reports"),
      session.name &&
        h(
          "a",
          { href: href("inbox") },
          "Inbox",
          unread > 0 && h("span.badge", unread, h("span.hidden", " unread")),
        ),
      h(
        "a.clipped",
        { href: href("settings"), "aria-label": session.name ? `${session.name}: settings` : null },
        session.name || "Settings",
      ),
    ),
  );
}

/** @returns {Child} */
export function lineTroubleView() {
  const text = {
    slow: "The server is not answering yet…",
    lost: `${connection.cause ? sentence(connection.cause) : "The connection is lost."} Trying again…`,
  }[/** @type {string} */ (connection.status)];
  return text && h("p.trouble", { role: "alert" }, text);
}

/** @returns {Child} */
export function goodbyeView() {
  const { goodbye, name } = session;
  if (!goodbye) return null;
  const isElsewhere = goodbye.code === "name_in_use" || goodbye.code === "replaced";
  const isSignedOut = goodbye.code === "name_taken" || goodbye.code === "malformed";
  const text = isElsewhere
    ? `${name} is playing in another tab, or on another device.`
    : isSignedOut
      ? `This browser no longer holds the name ${name}. A passcode brings it back.`
      : sentence(goodbye.message);
  return h(
    "div.banner",
    { role: "alert" },
    h("p.grow", text),
    isSignedOut
      ? button("Start afresh", () => forget(name), { class: "primary" })
      : button(isElsewhere ? "Play here" : "Connect again", () => connect({ takeOver: true }), {
          class: "primary",
        }),
  );
}
