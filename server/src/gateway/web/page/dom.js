// Making elements. Text only ever goes in as text nodes, so it can never become markup.

/** @import { Action, Controls } from "./types.js" */
/** @typedef {Record<string, string | number | boolean | null>} Attributes */
/** @typedef {Node | string | null} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A name that starts with `--` is a style property.
 * @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) continue;
    if (name.startsWith("--") && element instanceof HTMLElement) {
      element.style.setProperty(name, String(value));
    } else {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...children.filter((child) => child !== null));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 * @returns {E}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new TypeError(`the page has no #${id}`);
}

/**
 * The names whose conditions hold, as a class list.
 * @param {Record<string, boolean>} conditions
 * @returns {string}
 */
export function classes(conditions) {
  return Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");
}

/**
 * @param {Attributes} attributes `data-key` lets it keep the focus when it is drawn again.
 * @param {() => void} press
 * @param {...Child} children
 * @returns {HTMLButtonElement}
 */
export function button(attributes, press, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", press);
  return element;
}

/**
 * @param {Action} action
 * @param {Controls} controls
 * @returns {HTMLButtonElement}
 */
export function actionButton({ label, line, role, question }, controls) {
  const press = () => {
    const rest = question === null ? "" : prompt(question);
    if (rest !== null && (role !== "grave" || confirm(`${label}?`))) controls.send(line + rest);
  };
  return button({ class: role, "data-key": label }, press, label);
}

/**
 * @param {Action[]} actions
 * @param {Controls} controls
 * @returns {HTMLElement}
 */
export function actionButtons(actions, controls) {
  return html("div", { class: "buttons" }, ...actions.map((each) => actionButton(each, controls)));
}
