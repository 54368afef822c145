// The first page: three ways to play, and then what is going on.

/** @import { Child, Route } from "app" */
/** @import { ListingOfLiveGame, ListingOfOpenTournament, Overview } from "protocol" */

import { askForPasscode } from "../account/name-form.js";
import { watchGame } from "../battleships/match.js";
import { offerBout } from "../bout/kinds.js";
import { api, setup } from "../core/api.js";
import { act, button, field, form } from "../core/controls.js";
import { confirm, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { coalesced } from "../core/redraw.js";
import { go, href, route } from "../core/router.js";
import { ask, listen, session } from "../core/session.js";
import { capital, counted, nameOf, ratingOf } from "../core/text.js";
import { gameKey, held, unwrap } from "../core/variants.js";
import { chatView } from "../messages/chat.js";
import { formatName, membership, titleOf } from "../tournament/membership.js";
import { invitationView, loadInvitation } from "./invitation.js";
import { offerGame } from "./offers.js";
import { ownGamesView, refreshOwnGames } from "./own-games.js";
import { rulesName, shortTerms, termsSentence } from "./terms.js";
import { startWaiting } from "./wait.js";
import { waitingCard } from "./waiting-card.js";

/** The server announces new seeks, but not who comes and goes. */
const REFRESH_MS = 10_000;
const MAX_LIVE_GAMES = 8;

/** @type {Overview | undefined} */
let overview;
/** @type {ListingOfLiveGame["items"]} */
let liveGames = [];
/** @type {ListingOfOpenTournament["items"]} */
let tournaments = [];

const isShown = () => !route().page && !route().code && !document.hidden;
const refreshOverview = coalesced(async () => {
  overview = unwrap(await ask({ hall: "overview" }), "hall", "overview");
}, 500);
const refreshLiveGames = coalesced(async () => {
  liveGames = /** @type {ListingOfLiveGame} */ (await api("games")).items;
});

const refreshTournaments = coalesced(async () => {
  tournaments = /** @type {ListingOfOpenTournament} */ (await api("tournaments")).items;
});

function refresh() {
  refreshTournaments();
  refreshOverview();
  refreshLiveGames();
  refreshOwnGames();
}

setInterval(() => isShown() && refresh(), REFRESH_MS);
listen({
  event(event) {
    const hall = held(event, "hall");
    if (isShown() && (held(hall, "seeking") ?? held(hall, "sought") ?? held(hall, "gathering")))
      refreshOverview();
    if (isShown() && held(event, "battleships")) refreshOwnGames();
  },
});

/** @param {Route} route */
export function enter({ code }) {
  if (code) loadInvitation(code);
  else refresh();
}

function waysView() {
  /** @type {(kind: "friend" | "anyone" | "computer", title: string, detail: string) => Child} */
  const way = (kind, title, detail) =>
    h(
      "button.way",
      { class: kind, type: "button", onclick: () => offerGame(kind) },
      h("strong", title),
      " ",
      h("small", detail),
    );
  return h(
    "section.ways",
    h("h1", "Battleships"),
    way("friend", "Play a friend", "Send them a link"),
    way("anyone", "Play anyone", "Meet the next who is waiting"),
    way("computer", "Play the computer", "Easy, normal or hard"),
  );
}

function waitingPeopleView() {
  const seeks = (overview?.seeks.items ?? []).map(({ who, rating, terms }) =>
    h(
      "li",
      { key: who.name },
      h(
        "span.grow",
        h("a", { href: href("player", who.name) }, nameOf(who)),
        ` ${ratingOf(rating)}`,
        h("small", shortTerms(terms, setup.presets)),
      ),
      button("Play", () => offerSeek(terms), {
        name: `play ${who.name}`,
        "aria-label": `Play ${who.name}`,
      }),
    ),
  );
  const bouts = (overview?.bouts ?? []).filter(({ fighters }) =>
    fighters.every(({ name }) => name !== session.name),
  );
  const rows = bouts.map((bout, index) =>
    h(
      "li",
      h("span.grow", bout.fighters.map(nameOf).join(", "), h("small", `A bout of ${bout.seats}`)),
      button("Join", () => offerBout(bout), { name: `bout ${index}` }),
    ),
  );
  return (
    seeks.length + rows.length > 0 &&
    h("section.card", h("h2", "Waiting for a game"), h("ul.rows", seeks, rows))
  );
}

/** @param {import("protocol").Terms} terms */
async function offerSeek(terms) {
  await confirm("Play on these rules?", termsSentence(terms), "Play");
  await startWaiting({ seek: { terms, people: false, stay: false } });
}

function tournamentsView() {
  const rows = tournaments
    .filter(({ code }) => code !== membership.view?.code)
    .map((one) =>
      h(
        "li",
        { key: one.code },
        h(
          "a.row",
          { href: `${href()}#${one.code}` },
          h(
            "span.grow",
            h("strong", h("bdi", titleOf(one))),
            h(
              "small",
              `${capital(formatName(one.format))} · ${counted(one.players, "player")} · ${shortTerms(one.terms, setup.presets)}`,
            ),
          ),
          h("span.faint", one.open ? "Enter" : "Follow"),
        ),
      ),
    );
  return rows.length > 0 && h("section.card", h("h2", "Tournaments"), h("ul.rows", rows));
}

function liveGamesView() {
  const others = liveGames.filter(({ summary }) =>
    summary.players.every(({ name }) => name !== session.name),
  );
  const rows = others.slice(0, MAX_LIVE_GAMES).map(({ game, summary: { players, rules, turns } }) =>
    h(
      "li",
      { key: gameKey(game) },
      h(
        "span.grow",
        players.map(nameOf).join(" v "),
        h("small", `${rulesName(rules, setup.presets)} · ${counted(turns, "turn")}`),
      ),
      button("Watch", () => watchGame(game), { name: `watch ${gameKey(game)}` }),
    ),
  );
  return rows.length > 0 && h("section.card", h("h2", "Being played now"), h("ul.rows", rows));
}

/** @param {Record<string, string>} values */
function openCode({ code = "" }) {
  const typed = code.trim();
  const link = /https?:\/\/[^\s<>]+/i.exec(typed)?.[0];
  if (link && !link.includes("#")) throw new Error("that link has no code after a #");
  go(`${href()}#${encodeURIComponent((link?.split("#")[1] ?? typed).replace(/[\s.,)#-]/g, ""))}`);
}

function moreView() {
  /** @type {(title: string, detail: string, target: string | (() => void)) => Child} */
  const tile = (title, detail, target) =>
    h(
      typeof target === "string" ? "a.tile" : "button.tile",
      typeof target === "string" ? { href: target } : { type: "button", onclick: target },
      h("strong", title),
      " ",
      h("small", detail),
    );
  return h(
    "section.card",
    h("h2", "More to do"),
    h(
      "div.tiles",
      tile("Tournament", "Hold your own", () => offerGame("tournament")),
      tile("Bout", "Outguess a foe", () => offerBout()),
      tile("Arenas", "Stage a fight", href("arena")),
      tile("Villages", "Write NPCs", href("village")),
      tile("Leaderboard", "Best players", href("top")),
      session.name
        ? tile("Your record", "Past games", href("player", session.name))
        : tile("I have a passcode", "Get your name back", () => act("passcode", askForPasscode)),
    ),
    form(
      { name: "code", label: "Open", class: "inline" },
      openCode,
      field("Have a code or a link?", {
        name: "code",
        required: true,
        autocapitalize: "none",
        spellcheck: "false",
      }),
    ),
  );
}

function onlineView() {
  if (!overview || overview.online.total === 0) return null;
  const { items, total } = overview.online;
  const names = items.map((who) =>
    h("li", { key: who.name }, h("a", { href: href("player", who.name) }, nameOf(who))),
  );
  return h(
    "section.card",
    h("h2", "Online"),
    h("ul.chips", names, total > items.length && h("li", button(`All ${total}`, showEverybody))),
  );
}

async function showEverybody() {
  const { items, total } = unwrap(await ask({ hall: "who" }), "hall", "who");
  const rows = items.map(({ who, place }) =>
    h("li", h("a.grow", { href: href("player", who.name) }, nameOf(who)), h("span.faint", place)),
  );
  openDialog(total > items.length ? `${items.length} of the ${total} online` : "Online", () =>
    h("ul.rows", rows),
  );
}

/** @param {Route} route */
export function view({ code }) {
  if (code) return invitationView(code);
  const { view: tournament } = membership;
  return h(
    "div.columns",
    h(
      "div.stack",
      waitingCard() ?? waysView(),
      tournament &&
        h(
          "a.card.row",
          { href: href("tournament") },
          h("strong.grow", membership.title ?? `${tournament.organiser}'s tournament`),
          h("span.faint", "Open"),
        ),
      ownGamesView(),
      waitingPeopleView(),
      tournamentsView(),
      liveGamesView(),
    ),
    h(
      "div.stack",
      moreView(),
      onlineView(),
      session.place?.kind === "hall" && chatView("Chat with the hall"),
    ),
  );
}
