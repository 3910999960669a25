// What runbooks and the lookup both show: names of risks, buttons that answer, and notes. Also the clipboard.
import { make } from "./dom.js";

/** @type {Record<string, string>} */
export const RISK_NAMES = {
  read: "Read-only",
  unknown: "Unclassified steps",
  change: "Makes changes",
  destructive: "Destructive",
};
const ANSWER_TIME = 2500;

/**
 * The style sheet keeps room for `data-label`, so that an answer moves no button under a second tap.
 * @param {HTMLElement} element
 * @param {string} label
 */
export function relabel(element, label) {
  if (element.dataset.label === label) return;
  element.dataset.label = label;
  element.children[0].textContent = label;
}

/**
 * @param {string} label
 * @param {() => unknown} action It may return a short answer, which the button shows for a moment.
 */
export function button(label, action) {
  const text = make("span");
  const element = make("button", { type: "button", className: "sc-button sc-answering", ariaLive: "polite" }, text);
  /** @param {unknown} [answer] */
  function show(answer) {
    text.textContent = typeof answer === "string" ? answer : (element.dataset.label ?? "");
  }
  let timer = 0;
  relabel(element, label);
  element.addEventListener("click", async () => {
    show(await action());
    clearTimeout(timer);
    timer = setTimeout(show, ANSWER_TIME);
  });
  return element;
}

/**
 * @param {Element} after
 * @param {string[]} sentences
 */
export function say(after, sentences) {
  const text = sentences.join(" ");
  const old = after.nextElementSibling?.matches(".sc-step-note") ? after.nextElementSibling : null;
  if (old?.textContent === text) return;
  old?.remove();
  if (text) after.after(make("div", { className: "sc-step-note", role: "status" }, text));
}

/**
 * Returns whether the text is in the clipboard.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain HTTP has no clipboard API.
    const focused = document.activeElement;
    const area = document.body.appendChild(make("textarea", { value: text }));
    area.style.cssText = "position:fixed;top:0;opacity:0";
    area.select();
    const done = document.execCommand("copy");
    area.remove();
    if (focused instanceof HTMLElement) focused.focus();
    return done;
  }
}
