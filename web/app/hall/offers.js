// The form in which a game's rules are chosen, for each way of starting one.

/** @import { Format, HallRequest, Level, Visibility } from "protocol" */
/** @import { Values } from "../core/controls.js" */

import { playerForm } from "../account/name-form.js";
import { setup } from "../core/api.js";
import { checkbox, choice, field, select } from "../core/controls.js";
import { closeDialog, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { Failure, causeOf } from "../core/failure.js";
import { redraw } from "../core/redraw.js";
import { go, href } from "../core/router.js";
import { request } from "../core/session.js";
import { lasting } from "../core/storage.js";
import { capital, sentence } from "../core/text.js";
import { termsOf, termsSentence } from "./terms.js";
import { startWaiting } from "./wait.js";

const KINDS = {
  friend: { title: "Play a friend", label: "Get a link", clock: "0" },
  challenge: { title: "Challenge", label: "Send the challenge", clock: "0" },
  anyone: { title: "Play anyone", label: "Find an opponent", clock: "60" },
  computer: { title: "Play the computer", label: "Start", clock: "0" },
  tournament: { title: "Hold a tournament", label: "Create it", clock: "60" },
};
const CLOCKS = [0, 10, 20, 30, 60, 120, 300];
const SERIES = [1, 3, 5, 7, 9];

/** @typedef {keyof typeof KINDS} Kind */

/**
 * @param {Kind} kind
 * @param {Values} values
 * @param {string | null} name
 * @returns {HallRequest}
 */
function requestFor(kind, values, name) {
  const terms = termsOf(values, setup.presets);
  if (kind === "computer") return { bot: { level: /** @type {Level} */ (values.level), terms } };
  if (kind === "anyone") return { seek: { terms, people: values.people === "on", stay: false } };
  const games = Number(values.games);
  if (kind === "tournament") {
    const options = {
      title: values.title?.trim() || null,
      public: values.public === "on",
      games,
      rounds: Number(values.rounds) || null,
    };
    return {
      tournament: { hold: { format: /** @type {Format} */ (values.format), terms, options } },
    };
  }
  return {
    series: { name, terms, games, visibility: /** @type {Visibility} */ (values.visibility) },
  };
}

/** @param {Values} values */
function customView({ size = "10", fleet = "5, 4, 3, 3, 2", touching, turn }) {
  return h(
    "div.pair",
    field("Board size", {
      name: "size",
      type: "number",
      min: 5,
      max: 26,
      required: true,
      value: size,
    }),
    field("Ship lengths", { name: "fleet", required: true, value: fleet }),
    select("A turn is", { name: "turn", value: turn }, [
      ["one", "One shot"],
      ["again", "Until a miss"],
      ["salvo", "A salvo"],
    ]),
    checkbox("Ships may touch", {
      name: "touching",
      checked: touching === "on" || turn === undefined,
    }),
  );
}

/** @param {Values} values */
function tournamentView({ format = "knockout", title, rounds, public: isPublic }) {
  return h(
    "div.stack",
    { key: "tournament" },
    field("Title (optional)", { name: "title", maxlength: 60, value: title }),
    choice("Format", { name: "format", value: format }, [
      ["knockout", "Knockout"],
      ["round_robin", "Round robin"],
      ["swiss", "Swiss"],
    ]),
    format === "swiss" &&
      field("Rounds", {
        name: "rounds",
        type: "number",
        min: 1,
        max: 15,
        value: rounds,
        placeholder: "To suit the number of players",
      }),
    checkbox("List it on the home screen", { name: "public", checked: isPublic === "on" }),
  );
}

/**
 * @param {Kind} kind
 * @param {Values} values
 */
function fieldsView(kind, values) {
  const isOffer = kind === "friend" || kind === "challenge";
  const presets = [...setup.presets.map(([name]) => name), "custom"];
  const clocks = CLOCKS.filter((seconds) => seconds > 0 || kind !== "tournament");
  return [
    kind === "computer" &&
      choice("Level", { name: "level", value: values.level ?? "normal" }, [
        ["easy", "Easy"],
        ["normal", "Normal"],
        ["hard", "Hard"],
      ]),
    kind === "tournament" && tournamentView(values),
    choice(
      "Rules",
      { name: "preset", value: values.preset ?? "" },
      presets.map((name) => [name, capital(name)]),
    ),
    values.preset === "custom" && customView(values),
    h(
      "div.pair",
      { key: "terms" },
      select(
        "Clock",
        { name: "clock", value: values.clock },
        clocks.map((seconds) => [String(seconds), seconds ? `${seconds} s a turn` : "None"]),
      ),
      (isOffer || kind === "computer") &&
        select("First shot", { name: "first", value: values.first }, [
          ["random", "Toss a coin"],
          ["me", "Mine"],
          ["them", "Theirs"],
        ]),
      isOffer &&
        select("Who may watch", { name: "visibility", value: values.visibility }, [
          ["private", "Only if we agree"],
          ["public", "Anyone"],
          ["rated", "Anyone, and rated"],
        ]),
      (isOffer || kind === "tournament") &&
        select(
          "Games",
          { name: "games", value: values.games },
          SERIES.map((games) => [String(games), games > 1 ? `Best of ${games}` : "One"]),
        ),
      kind === "anyone" && checkbox("No bots", { name: "people", checked: values.people === "on" }),
    ),
  ];
}

/** @param {Values} values */
function explain(values) {
  try {
    const visibility = /** @type {Visibility | undefined} */ (values.visibility);
    const terms = termsOf(values, setup.presets);
    return termsSentence(terms, { visibility, games: Number(values.games ?? 1) });
  } catch (error) {
    return sentence(causeOf(error));
  }
}

/**
 * @param {Kind} kind
 * @param {string | null} [name] Whom to challenge.
 */
export function offerGame(kind, name = null) {
  const { title, label, clock } = KINDS[kind];
  /** @type {Values} */
  let values = lasting.get(`offer.${kind}`, { preset: "classic", clock });
  /** @param {Event} event */
  const oninput = ({ target }) => {
    const fields = /** @type {HTMLInputElement} */ (target).form;
    if (!fields) return;
    const clockField = fields.elements.namedItem("clock");
    const now = /** @type {Values} */ (Object.fromEntries(new FormData(fields)));
    // A rated game needs a clock.
    if (now.visibility === "rated" && now.clock === "0" && clockField instanceof HTMLSelectElement)
      clockField.value = now.clock = "60";
    // What the custom fields are about to show.
    const isNewlyCustom = now.preset === "custom" && now.size === undefined;
    values = isNewlyCustom ? { size: "10", fleet: "5, 4, 3, 3, 2", touching: "on", ...now } : now;
    redraw();
  };
  /** @param {Values} submitted */
  const start = async (submitted) => {
    const hall = requestFor(kind, submitted, name);
    await (
      kind === "computer" || kind === "tournament" ? request({ hall }) : startWaiting(hall)
    ).catch((error) => {
      // Rules that make no game are refused as the request is read.
      if (!(error instanceof Failure) || error.code !== "malformed") throw error;
      throw new Error(
        capital(error.message.replace(/^malformed message: | at line \d+ column \d+$/g, "")),
      );
    });
    lasting.set(`offer.${kind}`, { ...submitted, player: undefined, passcode: undefined });
    closeDialog();
    if (kind === "tournament") go(href("tournament"));
  };
  openDialog(name ? `${title} ${name}` : title, () =>
    h(
      "div",
      { oninput },
      playerForm(
        { name: "offer", label },
        start,
        fieldsView(kind, values),
        h("p.faint", { "aria-live": "polite" }, explain(values)),
      ),
    ),
  );
}
