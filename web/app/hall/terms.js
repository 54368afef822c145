// A match's terms: in a sentence, and from the fields of a form.

/** @import { Ruleset, Setup, Terms, Visibility } from "protocol" */

import { Failure } from "../core/failure.js";
import { capital, counted } from "../core/text.js";

/** @typedef {Setup["presets"]} Presets */

/**
 * @param {Ruleset} rules
 * @param {Presets} presets
 */
export function rulesName(rules, presets) {
  /** @param {Ruleset} one */
  const key = ({ size, fleet, touching, again, salvo }) =>
    [size, fleet, touching, again, salvo].join();
  return capital(presets.find(([, preset]) => key(preset) === key(rules))?.[0] ?? "custom");
}

/** @param {Terms["clock"]} clock */
const secondsOf = (clock) => (clock && clock !== "off" ? clock.seconds : null);

/**
 * @param {Terms} terms
 * @param {Presets} presets
 */
export function shortTerms({ rules, clock }, presets) {
  const seconds = secondsOf(clock);
  return `${rulesName(rules, presets)} · ${seconds ? `${seconds} s a turn` : "no clock"}`;
}

/**
 * @param {Terms} terms
 * @param {{ host?: string, visibility?: Visibility, games?: number }} [options] `host` set the terms, if the player did not.
 */
export function termsSentence({ rules, clock, first }, { host, visibility, games = 1 } = {}) {
  const seconds = secondsOf(clock);
  const isHostFirst = first === "me";
  const starter = isHostFirst === !host ? "You fire" : `${host ?? "Your opponent"} fires`;
  return [
    `Each side hides ${counted(rules.fleet.length, "ship")} (${rules.fleet.join(", ")}) on a board of ${rules.size} by ${rules.size}${rules.touching ? "" : ", with no two touching"}.`,
    rules.salvo
      ? "A turn is one shot for each of your ships that is afloat."
      : rules.again
        ? "A hit earns another shot."
        : "A turn is one shot.",
    seconds ? `You have ${counted(seconds, "second")} for each.` : "There is no clock.",
    first !== "random" && `${starter} first.`,
    games > 1 && `It is a best of ${games}, and the first shot alternates.`,
    visibility === "rated" && "It is rated, and anyone may watch.",
    visibility === "public" && "Anyone may watch.",
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {string} typed
 * @returns {number[]}
 */
function fleetOf(typed) {
  const lengths = typed
    .normalize("NFKC")
    .split(/[\s,;、]+/)
    .filter(Boolean);
  const wrong = lengths.find((length) => !/^\d{1,2}$/.test(length));
  if (wrong !== undefined) {
    throw new Failure({
      code: "illegal",
      message: `“${wrong}” is not a ship's length; give whole numbers, as in 5, 4, 3`,
    });
  }
  return lengths.map(Number);
}

/**
 * The server judges whether they make a game.
 * @param {Record<string, string>} values
 * @param {Presets} presets
 * @returns {Terms}
 */
export function termsOf({ preset, size, fleet = "", touching, turn, clock, first }, presets) {
  const rules = presets.find(([name]) => name === preset)?.[1] ?? {
    size: Number(size),
    fleet: fleetOf(fleet),
    touching: touching === "on",
    again: turn === "again",
    salvo: turn === "salvo",
  };
  return {
    rules,
    clock: Number(clock) ? { seconds: Number(clock) } : "off",
    first: first === "me" || first === "them" ? first : "random",
  };
}
