// The WebSocket: who this browser is, and coming back when the line is lost.

/** @import { Goodbye, Message, Who } from "./types.js" */

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;
/** How long a server gets to answer, when the page has cause to doubt the line. */
const ANSWER_MS = 8000;
/** The goodbyes after which trying again may help. */
const PASSING = ["shutting_down", "timed_out", "limit", "storage", "internal", "too_large"];

/** Stands in for the browser's storage where that is refused. */
const unsaved = /** @type {Map<string, string>} */ (new Map());

/**
 * Reads a stored value, or with `value` writes it.
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 * @param {string} [value]
 * @returns {string | null}
 */
function stored(area, key, value) {
  if (value !== undefined) unsaved.set(key, value);
  try {
    if (value !== undefined) window[area].setItem(`portside.${key}`, value);
    return window[area].getItem(`portside.${key}`);
  } catch {
    return unsaved.get(key) ?? null;
  }
}

/**
 * Random hex digits that are made once, and kept.
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 * @param {number} length In bytes.
 * @returns {string}
 */
function keptRandom(area, key, length) {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return stored(area, key) || stored(area, key, fresh) || fresh;
}

/**
 * Each name has its own secret, and a passcode always gets a new one, so that a secret that has
 * been dropped is never brought back. A new one is saved before it is sent.
 * @param {Who} who
 * @returns {string}
 */
function secretFor(who) {
  const name = "known" in who ? who.known : who.typed;
  return (
    stored("localStorage", `secret.${name.toLowerCase()}`) ??
    keptRandom("localStorage", "unused", 32)
  );
}

/**
 * @param {string} name
 * @param {string} secret
 */
function noteWelcome(name, secret) {
  stored("localStorage", "name", name);
  stored("localStorage", `secret.${name.toLowerCase()}`, secret);
  if (stored("localStorage", "unused") === secret) stored("localStorage", "unused", "");
}

/** @returns {string | null} The name that this browser was last welcomed under. */
export function knownName() {
  return stored("localStorage", "name");
}

/**
 * @typedef {object} Listener
 * @property {(message: Message) => void} hear
 * @property {(cause: string) => void} lose The line is down, and is being tried again.
 * @property {(goodbye: Goodbye) => void} end It will not be tried again.
 */

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Listener} */
  #listener;
  /** @type {Who | null} Whom to come back as, while coming back is wanted. */
  #returning = null;
  #isWelcomed = false;
  #pauseMs = FIRST_PAUSE_MS;
  #quietMs = ANSWER_MS;
  /** For whichever comes next: a try, a ping, or giving up on an answer. */
  #timer = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    // A phone that wakes may hold a line that died long ago.
    const check = () => {
      if (document.hidden) return;
      if (this.#isWelcomed) this.#ping();
      else if (this.#returning && !this.#socket) this.#dial(this.#returning, false);
    };
    document.addEventListener("visibilitychange", check);
    addEventListener("online", check);
  }

  /**
   * @param {Who} who
   * @param {boolean} isAsked Whether the player asked for this, and so takes over from any other
   *   device. They are then told of a failure at once.
   */
  open(who, isAsked) {
    this.#returning = isAsked ? null : who;
    this.#dial(who, isAsked);
  }

  /**
   * @param {{ line: string } | { complete: string } | "ping"} message
   * @returns {boolean} Whether there was a line to send it on.
   */
  send(message) {
    if (this.#isWelcomed) this.#socket?.send(JSON.stringify(message));
    return this.#isWelcomed;
  }

  /**
   * @param {Who} who
   * @param {boolean} takeOver
   */
  #dial(who, takeOver) {
    this.#hangUp();
    const url = new URL("socket", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const [socket, secret] = [new WebSocket(url), secretFor(who)];
    socket.onopen = () => {
      const instance = parseInt(keptRandom("sessionStorage", "instance", 4), 16);
      const utc_offset_seconds = -60 * new Date().getTimezoneOffset();
      const hello = { who, secret, instance, take_over: takeOver, utc_offset_seconds };
      socket.send(JSON.stringify({ hello }));
    };
    socket.onmessage = (/** @type {MessageEvent<string>} */ event) => {
      for (const line of event.data.trimEnd().split("\n")) {
        this.#take(/** @type {Message} */ (JSON.parse(line)), secret);
      }
    };
    socket.onclose = () => this.#lose("the server cannot be reached");
    this.#socket = socket;
    this.#expectAnswer();
  }

  /**
   * @param {Message} message
   * @param {string} secret
   */
  #take(message, secret) {
    if (message.kind === "goodbye") {
      if (PASSING.includes(message.code ?? "")) return this.#lose(message.message);
      this.#hangUp();
      this.#returning = null;
      return this.#listener.end(message);
    }
    if (message.kind === "welcome") {
      noteWelcome(message.name, secret);
      this.#returning = { known: message.name };
      this.#isWelcomed = true;
      this.#pauseMs = FIRST_PAUSE_MS;
      this.#quietMs = (message.silence_seconds * 1000) / 3;
    }
    this.#after(this.#quietMs, () => this.#ping());
    this.#listener.hear(message);
  }

  #ping() {
    this.send("ping");
    this.#expectAnswer();
  }

  #expectAnswer() {
    this.#after(ANSWER_MS, () => this.#lose("the server stopped answering"));
  }

  /** @param {string} cause */
  #lose(cause) {
    this.#hangUp();
    const who = this.#returning;
    if (!who) return this.#listener.end({ kind: "goodbye", code: "lost", message: cause });
    this.#listener.lose(cause);
    // Jitter, so that a server's pages do not all come back in one instant.
    this.#after(this.#pauseMs * (0.5 + Math.random() / 2), () => this.#dial(who, false));
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    this.#isWelcomed = false;
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  /**
   * @param {number} millis
   * @param {() => void} then
   */
  #after(millis, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, millis);
  }
}
