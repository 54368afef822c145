// The names that this browser holds. Their secrets are in cookies, which no script can read.

import { api, setup } from "../core/api.js";
import { Failure, codeOf } from "../core/failure.js";
import { href } from "../core/router.js";
import { connect, session } from "../core/session.js";
import { lasting, tab } from "../core/storage.js";

/** One for each thing asked for, so that asking again after a lost answer proves the same name. */
const offered = /** @type {Map<string, string>} */ (new Map());

/** @param {string} purpose */
function secretFor(purpose) {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  const secret =
    offered.get(purpose) ??
    Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  offered.set(purpose, secret);
  return secret;
}

/**
 * Whether some text is the start of a passcode. It must never become a name, for all to see.
 * @param {string} text
 */
const isPartOfPasscode = (text) =>
  /^[0-9A-HJKMNP-TV-Z]{5}([- ][0-9A-HJKMNP-TV-Z]{5}){1,3}([- ].*)?$/i.test(text) && /\d/.test(text);

/**
 * Claims a name or redeems a passcode, and plays under that name from now on.
 * @param {{ name: string } | { passcode: string }} claim
 */
export async function adopt(claim) {
  const secret = secretFor(JSON.stringify(claim));
  /** @type {string} */
  const name = await api("names", { ...claim, secret });
  if (session.name) return switchTab(name);
  session.secrets.set(name, secret);
  setup.names.unshift(name);
  session.name = name;
  connect({ takeOver: true });
}

/**
 * Every feature's state belongs to one name, so the page starts afresh.
 * @param {string} name
 */
function switchTab(name) {
  for (const key of tab.keys()) if (key !== "instance") tab.set(key, null);
  tab.set("name", name);
  location.assign(href());
}

/** @param {string} name */
export async function forget(name) {
  await api("names/forget", { name });
  if (name === session.name) switchTab("");
  else setup.names = setup.names.filter((other) => other !== name);
}

/**
 * Release 2 kept a secret for each name in the browser's storage. Each becomes a cookie, and leaves
 * storage only once that cookie has come back from the server.
 */
export async function carryOverSecrets() {
  const last = lasting.text("name")?.toLowerCase();
  const names = lasting
    .keys()
    .flatMap((key) => (key.startsWith("secret.") ? [key.slice("secret.".length)] : []));
  // The one that was in use goes last, and so stays the one in use.
  names.sort((a, b) => Number(a === last) - Number(b === last));
  const hadName = session.name !== "";
  for (const stored of names) {
    const secret = lasting.text(`secret.${stored}`) ?? "";
    try {
      if (setup.names.some((name) => name.toLowerCase() === stored)) {
        lasting.set(`secret.${stored}`, null);
        continue;
      }
      /** @type {string} */
      const name = await api("names", { name: stored, secret });
      session.secrets.set(name, secret);
      setup.names.unshift(name);
      if (!hadName) session.name = name;
    } catch (error) {
      // After any other refusal, it is tried again at the next visit.
      if (codeOf(error) === "name_taken") lasting.set(`secret.${stored}`, null);
    }
  }
}

/** @param {import("../core/controls.js").Values} values */
export async function adoptFrom({ player, passcode }) {
  if (passcode !== undefined) return adopt({ passcode });
  if (player === undefined) return;
  if (isPartOfPasscode(player.trim())) {
    throw new Failure({
      code: "illegal",
      message: "that looks like a passcode; choose “I have a passcode”",
    });
  }
  await adopt({ name: player });
}
