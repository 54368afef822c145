// Drawing where the player is, and keeping the focus while that changes.

import { drawBattle, drawPlacing, drawReplay } from "./battleships.js";
import { drawShip } from "./board.js";
import { actionButton, actionButtons, button, byId, classes, html } from "./dom.js";
import { drawBlock, drawFighter, drawQrCode } from "./figures.js";

/** @import { Controls, Form, Group, Invitation, Scene } from "./types.js" */

const play = byId("play", HTMLElement);
const headline = byId("headline", HTMLElement);

/**
 * @param {Group} group
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
function drawGroup({ title, about, actions }, controls) {
  const text = about ? html("p", {}, about) : null;
  return html(
    "section",
    { class: "card" },
    html("h2", {}, title),
    text,
    actionButtons(actions, controls),
  );
}

/**
 * @param {string} label
 * @param {string} line
 * @returns {HTMLElement}
 */
function drawCopyable(label, line) {
  const input = html("input", { readonly: "", value: line, "aria-label": label });
  const copy = button(
    { "data-key": `copy/${label}`, "aria-label": `Copy: ${label}` },
    () => {
      input.select();
      // On plain http there is no clipboard API, and this older way still works.
      if (document.execCommand("copy")) copy.textContent = "Copied";
    },
    "Copy",
  );
  return html("div", { class: "copyable" }, html("span", {}, label), input, copy);
}

/**
 * @param {Invitation} invitation
 * @returns {HTMLElement}
 */
function drawInvitation({ code, link, qr_code, ways }) {
  return html(
    "section",
    { class: "card invitation" },
    html("p", {}, "The game begins when your friend joins with this code."),
    html("p", { class: "code" }, code),
    qr_code && drawQrCode(qr_code),
    link === null ? null : drawCopyable("Link", link),
    ...ways.map(({ label, line }) => drawCopyable(label, line)),
  );
}

/**
 * @param {Form} form
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
function drawForm({ question, present, choices }, controls) {
  if (choices.length > 0) {
    const text = html(
      "p",
      { id: "question" },
      present ? `${question} It is ${present} now.` : question,
    );
    const attributes = {
      class: "card question",
      role: "group",
      "aria-labelledby": "question",
      tabindex: -1,
      "data-key": "answer",
    };
    return html("div", attributes, text, actionButtons(choices, controls));
  }
  const input = html("input", {
    "data-key": "answer",
    value: present,
    maxlength: 1000,
    autocomplete: "off",
  });
  const next = html("button", { class: "primary" }, "Next");
  const form = html("form", { class: "card question" }, html("label", {}, question, input), next);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    controls.send(input.value);
  });
  return form;
}

/**
 * @param {Scene} scene
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
function drawStage({ stage }, controls) {
  switch (stage.kind) {
    case "hall": {
      const cards = stage.groups.map((group) => drawGroup(group, controls));
      cards[0]?.append(drawShip(4));
      return html("div", { class: "hall" }, ...cards);
    }
    case "waiting":
      return html("div", { class: "sonar", "aria-hidden": true });
    case "invitation":
      return drawInvitation(stage);
    case "tournament":
      return html(
        "section",
        { class: classes({ card: true, tournament: true, invitation: stage.code !== null }) },
        stage.code === null ? null : html("p", {}, "Players enter with this code."),
        stage.code === null ? null : html("p", { class: "code" }, stage.code),
        stage.link === null ? null : drawCopyable("Link", stage.link),
        ...stage.blocks.map((block) => drawBlock(block, controls)),
      );
    case "placing":
      return drawPlacing(stage.grid, controls);
    case "battle":
      return drawBattle(stage, controls);
    case "replay":
      return drawReplay(stage, controls);
    case "combat": {
      const cards = stage.fighters.map((fighter) => {
        const look = classes({
          mine: fighter.is_mine,
          active: fighter.is_active,
          out: fighter.is_out,
        });
        return drawFighter(
          fighter,
          look,
          fighter.actions.length > 0 ? actionButtons(fighter.actions, controls) : null,
        );
      });
      const note =
        cards.length === 0
          ? "Nobody is here yet."
          : `And ${stage.unlisted} more. Type status to see everyone.`;
      const advice =
        cards.length === 0 || stage.unlisted > 0 ? html("p", { class: "advice" }, note) : null;
      const reminder = stage.advice === null ? null : html("p", { class: "advice" }, stage.advice);
      return html("div", {}, reminder, html("ul", { class: "fighters" }, ...cards), advice);
    }
    case "menu":
      return html(
        "div",
        { class: "menu" },
        ...stage.choices.map((choice) => actionButton(choice, controls)),
      );
    case "npc": {
      const speech = html(
        "p",
        { class: "speech" },
        html("bdi", {}, stage.speech ?? "Press Talk to hear them."),
      );
      const walks = html(
        "div",
        { class: "walks" },
        ...stage.walks.map((walk) => actionButton(walk, controls)),
      );
      return html(
        "section",
        { class: "card npc" },
        speech,
        actionButtons(stage.actions, controls),
        walks,
      );
    }
    case "form":
      return drawForm(stage, controls);
  }
}

/**
 * @param {Scene} scene
 * @param {Controls} controls
 */
export function drawScene(scene, controls) {
  const focused = document.activeElement;
  const hadFocus =
    focused instanceof HTMLElement && (play.contains(focused) || focused === headline);
  const scrolled = Array.from(play.querySelectorAll("#stage .scroll"), (box) => box.scrollLeft);

  document.title = scene.is_my_turn ? "● Your turn · Portside" : "Portside";
  document.body.dataset["stage"] = scene.stage.kind;
  document.body.dataset["mood"] = scene.is_my_turn
    ? "due"
    : (scene.stage.kind === "battle" && scene.stage.outcome) || "";
  // Setting it again would make a screen reader say it again.
  if (headline.textContent !== scene.headline) headline.textContent = scene.headline;
  byId("detail", HTMLElement).textContent = scene.detail;
  byId("me", HTMLElement).textContent = scene.me;
  for (const id of /** @type {const} */ (["questions", "notices"])) {
    byId(id, HTMLElement).replaceChildren(...scene[id].map((group) => drawGroup(group, controls)));
  }
  byId("stage", HTMLElement).replaceChildren(drawStage(scene, controls));
  byId("actions", HTMLElement).replaceChildren(
    ...scene.actions.map((action) => actionButton(action, controls)),
  );

  play
    .querySelectorAll("#stage .scroll")
    .forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
  if (hadFocus && !focused.isConnected) restoreFocus(focused.dataset["key"] ?? "");
}

/**
 * Goes to the same control if it is still there. Otherwise it goes to one that a second press of
 * Enter cannot do harm with.
 * @param {string} key
 */
function restoreFocus(key) {
  /** @type {(key: string) => HTMLElement | null} */
  const find = (key) => play.querySelector(`[data-key="${CSS.escape(key)}"]`);
  (find("answer") ?? find(key) ?? headline).focus({ preventScroll: true });
}
