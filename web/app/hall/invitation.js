// What a link with a code leads to, shown before it is accepted.

/** @import { Child } from "app" */
/** @import { Invitation, Kind } from "protocol" */

import { nameCard, playerForm } from "../account/name-form.js";
import { kindField } from "../bout/kinds.js";
import { api } from "../core/api.js";
import { button } from "../core/controls.js";
import { h } from "../core/dom.js";
import { causeOf } from "../core/failure.js";
import { Remote, problemView } from "../core/remote.js";
import { go, href } from "../core/router.js";
import { request, session } from "../core/session.js";
import { counted, nameOf } from "../core/text.js";
import { held, variant } from "../core/variants.js";
import { titleOf } from "../tournament/membership.js";
import { termsSentence } from "./terms.js";
import { startWaiting, wait } from "./wait.js";
import { waitingCard } from "./waiting-card.js";

/** @type {Remote<Invitation>} */
const invitation = new Remote();

/** @param {string} code */
export const loadInvitation = (code) => invitation.load(code, () => api("invitation", { code }));

/**
 * @param {string} code
 * @param {Invitation} offer
 * @returns {Child}
 */
function offerView(code, offer) {
  const { type, value } = variant(offer);
  if (type === "match") {
    const detail = termsSentence(value.terms, {
      host: value.host.name,
      visibility: value.visibility,
      games: value.games,
    });
    return [
      h("h1", `${nameOf(value.host)} invites you to Battleships`),
      h("p", detail),
      playerForm({ name: "accept", label: "Accept and play" }, () =>
        request({ hall: { join: { code } } }),
      ),
    ];
  }
  if (type === "bout") {
    /** @param {Record<string, string>} values */
    const join = ({ kind }) =>
      startWaiting({ join_melee: { code, kind: /** @type {Kind} */ (kind) } });
    return [
      h(
        "h1",
        `${value.fighters.map(nameOf).join(", ")} invite${value.fighters.length === 1 ? "s" : ""} you to a bout`,
      ),
      h("p", `It is a fight between ${value.seats}, in which everybody chooses a move in secret.`),
      playerForm({ name: "accept", label: "Join the bout" }, join, kindField()),
    ];
  }
  const show = () => go(href("tournament", value.id), { replace: true });
  const enter = () => request({ hall: { join: { code } } }, { repeat: true }).then(show);
  const follow = () =>
    request({ hall: { tournament: { watch: { code } } } }, { repeat: true }).then(show);
  const isOpen = value.details.open;
  return [
    h("h1", titleOf({ ...value, ...value.details.options })),
    h("p", termsSentence(value.terms, { games: value.details.options.games })),
    h(
      "p.faint",
      isOpen
        ? `${counted(value.players.length, "player")} so far.${value.stage === "running" ? " It has started, and you would play from the next round." : ""}`
        : "It has started, but you can follow it.",
    ),
    playerForm(
      {
        name: "accept",
        label: isOpen ? "Enter" : "Follow it",
        others: isOpen && button("Only watch", follow),
      },
      isOpen ? enter : follow,
    ),
  ];
}

/**
 * @param {string} code
 * @returns {Child}
 */
export function invitationView(code) {
  const own = held(wait.waiting, "guest") ?? held(wait.waiting, "friends");
  if (own?.code === code.toUpperCase()) return h("div.narrow", waitingCard());
  const cause = invitation.error && !invitation.value ? causeOf(invitation.error) : "";
  if (cause.includes("private") && !session.name)
    return nameCard("This server is private, so you need a passcode", "Go on");
  if (/that code|invite code/.test(cause)) {
    return problemView(
      "This invitation is not open",
      "It may have been used, cancelled or mistyped. Ask your friend for a new link.",
    );
  }
  return invitation.view((offer) =>
    h(
      "section.card.narrow.invitation",
      h("img", {
        src: new URL("../icon.svg", import.meta.url).href,
        alt: "",
        width: 56,
        height: 56,
      }),
      offerView(code, offer),
    ),
  );
}
