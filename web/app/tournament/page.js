// A tournament's page: its entrants, its table or bracket, and what its members can do.

/** @import { Route } from "app" */
/** @import { Invitation, Tournament, TournamentRequest } from "protocol" */

import { api } from "../core/api.js";
import { button } from "../core/controls.js";
import { confirm } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { coalesced } from "../core/redraw.js";
import { Remote, problemView } from "../core/remote.js";
import { go, href, route } from "../core/router.js";
import { listen, request, session } from "../core/session.js";
import { held } from "../core/variants.js";
import { offerGame } from "../hall/offers.js";
import { shareView } from "../hall/sharing.js";
import { termsSentence } from "../hall/terms.js";
import { logView, messageForm } from "../messages/chat.js";
import { formatName, membership, titleOf } from "./membership.js";
import { roundsView } from "./rounds.js";
import { standingsView } from "./standings.js";

/** For a reader who is no member, and so hears no events. */
const POLL_MS = 5000;

/** @type {Remote<Tournament>} */
const shown = new Remote();
/** The ID of the player's own tournament, which only its code leads to. */
let own = { code: "", id: "" };

const isMember = () => own.code === membership.view?.code && own.id === shown.value?.id;

const refresh = coalesced(async () => {
  const code = membership.view?.code;
  if (code && code !== own.code) {
    const found = held(/** @type {Invitation} */ (await api("invitation", { code })), "tournament");
    own = { code, id: found?.id ?? "" };
  }
  const { page, id } = route();
  if (page !== "tournament") return;
  if (id) await shown.load(id, () => api(`tournaments/${encodeURIComponent(id)}`));
  else if (code) go(href("tournament", own.id), { replace: true });
}, 300);

listen({
  event: (event) =>
    held(held(event, "hall"), "tournament") && route().page === "tournament" && refresh(),
});
setInterval(
  () =>
    route().page === "tournament" && !document.hidden && shown.value?.stage !== "over" && refresh(),
  POLL_MS,
);

export const enter = refresh;

/** @param {TournamentRequest} tournament */
const send = (tournament) => request({ hall: { tournament } });

/** @param {Tournament} tournament */
function actionsView({ stage, format, players, organiser, details }) {
  const isResting =
    details.rows[players.findIndex(({ who }) => who.name === session.name)]?.resting;
  const isOrganiser = organiser === session.name;
  const isPlaying = players.some(({ who, withdrawn }) => who.name === session.name && !withdrawn);
  const leave = async () => {
    if (stage === "running" && isPlaying)
      await confirm("Withdraw?", "You forfeit the rest of your games.", "Withdraw");
    await send("leave");
  };
  const finish = async () => {
    await confirm(
      "Finish early?",
      `Round ${details.round} is then the last, and the results stand.`,
      "Finish",
    );
    await send("finish");
  };
  const cancel = async () => {
    await confirm(
      "Cancel the tournament?",
      "Its standings and this page go for good.",
      "Cancel it",
    );
    await send("cancel");
    go(href());
  };
  return h(
    "div.buttons",
    stage === "open" &&
      isOrganiser &&
      players.length > 1 &&
      button("Start", () => send("start"), { class: "primary" }),
    format === "swiss" &&
      stage === "running" &&
      isPlaying &&
      button(isResting ? "Come back" : "Sit out", () => send({ rest: { resting: !isResting } }), {
        class: isResting && "primary",
      }),
    details.open &&
      !isPlaying &&
      button("Enter", () => request({ hall: { join: { code: own.code } } })),
    (isPlaying || !isOrganiser || stage === "over") &&
      button(isPlaying && stage !== "over" ? "Withdraw" : "Stop following", leave),
    isOrganiser &&
      stage === "running" &&
      details.round < (details.options.rounds ?? 0) &&
      button("Finish early", finish),
    isOrganiser && stage !== "over" && button("Cancel the tournament", cancel),
  );
}

/** @param {Tournament} tournament */
function resultsView({ id }) {
  /** @param {string} format */
  const link = (format) =>
    h(
      "a.button",
      { href: `${href("api")}/tournaments/${id}/results.${format}`, download: `results.${format}` },
      `Results as ${format.toUpperCase()}`,
    );
  return h("div.buttons.small", link("csv"), link("json"));
}

function talkView() {
  const lines = membership.said.map(({ name, text }) =>
    h("p", h("strong", name), " ", h("bdi", text)),
  );
  return h(
    "section.card.chat",
    h("h2", "Chat with the tournament"),
    logView("The tournament's chat", lines),
    messageForm("announce", "Tell everybody", (text) => send({ say: { text } })),
  );
}

/** @param {Route} route */
export function view({ id }) {
  if (!id && !membership.view)
    return problemView(
      "You are in no tournament",
      "Open a friend's link, or hold your own.",
      button("Hold one", () => offerGame("tournament")),
    );
  if (!id || (shown.value && shown.value.id !== id.toLowerCase()))
    return h("h1.loading", "Loading…");
  return shown.view((tournament) => {
    const { organiser, format, terms, stage, champion, details } = tournament;
    const { title, games, rounds } = details.options;
    const isOrganiser = isMember() && organiser === session.name;
    const talk = isMember() && talkView();
    const [table, pairings] = [
      standingsView(tournament, isOrganiser),
      roundsView(tournament, isMember()),
    ];
    // A Swiss has so many games that on a phone they would bury its table.
    const [main, aside] =
      format === "swiss" ? [table, [talk, pairings]] : [pairings, [table, talk]];
    const state = {
      open: "It has not started.",
      running:
        details.round > 0 ? `It is in round ${details.round} of ${rounds}.` : "It is under way.",
      over: champion ? `${champion} is the champion.` : "It ended with no champion.",
    }[stage];
    return h(
      "div.columns",
      h(
        "div.stack",
        h(
          "section.card",
          h("h1", h("bdi", titleOf({ title, organiser, format }))),
          h("p", { role: "status" }, h("strong", state)),
          isMember() && details.open && (stage === "open" || isOrganiser) && shareView(own.code),
          isMember() && actionsView(tournament),
          h(
            "p.faint",
            title && `${organiser} holds this ${formatName(format)} tournament. `,
            termsSentence(terms, { games }),
          ),
          stage !== "open" && resultsView(tournament),
        ),
        main,
      ),
      h("div.stack", aside),
    );
  });
}
