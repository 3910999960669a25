// What the results of the lookup and of the triage are made of.
import { RISK_NAMES } from "../controls.js";
import { find, make } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @import { Runbook, Service } from "./index.js" */
/** @typedef {(Child | Child[])[]} Children */

const MORE = 25;

/** @type {(href: string, ...children: Children) => HTMLElement} */
export const link = (href, ...children) => make("a", { href }, ...children);

/** @type {(kind: string, text: string) => Child[]} */
export const badge = (kind, text) => [" ", make("span", { className: `sc-badge sc-${kind}` }, text)];

/** @type {(text: string, onclick: () => void) => HTMLElement} */
export const button = (text, onclick) => make("button", { type: "button", className: "sc-button", onclick }, text);

/** @type {(...children: Children) => HTMLElement} */
export const quiet = (...children) => make("p", { className: "sc-quiet" }, ...children);

/** @type {(...children: Children) => HTMLElement} */
export const title = (...children) => make("p", { className: "sc-result-title" }, ...children);

/** @param {Service} service */
export const disabledBadge = (service) => !service.enabled && badge("off", "Disabled");

/** @param {Runbook} runbook */
export const runbookBadges = ({ risk, generated, ofType }) => [
  ...(risk ? badge(risk, RISK_NAMES[risk]) : []),
  ...(generated || ofType ? badge("generated", "Generated") : []),
];

/** @param {Service} service */
export const ownership = ({ owner, contact }) => [
  owner ? `Owner: ${owner}` : "No owner recorded",
  contact && ` \u00b7 ${contact}`,
];

/**
 * Fills a container with the first few items. The rest come on request, which keeps a large answer fast.
 * @template T
 * @param {HTMLElement} container
 * @param {T[]} items
 * @param {number} first
 * @param {string} noun
 * @param {(item: T) => HTMLElement} render
 */
export function paged(container, items, first, noun, render) {
  let shown = 0;
  const more = button("", () => {
    const [added] = show(MORE);
    added.tabIndex = -1;
    added.focus();
  });

  /** @param {number} count */
  function show(count) {
    const added = items.slice(shown, shown + count).map(render);
    shown += count;
    container.append(...added);
    more.textContent = `Show more ${noun} (${items.length - shown})`;
    if (shown >= items.length) more.remove();
    return added;
  }
  show(first);
  return items.length ? [container, shown < items.length && more] : [];
}

/** @type {<T>(items: T[], first: number, noun: string, render: (item: T) => HTMLElement) => Child[]} */
export const results = (...rest) => paged(make("ol", { className: "sc-results" }), ...rest);

/**
 * @param {string} id
 * @param {string} status
 * @param {Children} content
 */
export function present(id, status, ...content) {
  const [line, body] = find(`#${id}`, HTMLElement).children;
  line.textContent = status;
  body.replaceWith(make("div", {}, ...content));
}
