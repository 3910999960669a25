// What the header's search, the home page's box and the tables share: the finder, behind a field.
import { make } from "../dom.js";
import { createFinder } from "./finder.js";

/** @import { Found, Index, Service } from "./finder.js" */

const script = /** @type {HTMLScriptElement} */ (document.currentScript);
const INDEX = new URL("finder-index.js", script.src).href;
const globals = /** @type {{ serviceFinder?: Index }} */ (window);

/** @type {Promise<ReturnType<typeof createFinder<Service>>> | undefined} */
let loading;

/** The index is fetched when it is first wanted, as a script: a page opened from `file://` may fetch nothing else. */
export function loadFinder() {
  loading ??= new Promise((resolve, reject) => {
    const onload = () => globals.serviceFinder && resolve(createFinder(globals.serviceFinder));
    const onerror = () => {
      loading = undefined;
      reject(new Error(`${INDEX} could not be loaded.`));
    };
    if (globals.serviceFinder) onload();
    else document.head.append(make("script", { src: INDEX, onload, onerror }));
  });
  return loading;
}

/**
 * Calls back with what the field finds, now and whenever its text changes.
 * @param {HTMLInputElement} field
 * @param {(found: Found[]) => void} show
 */
export function follow(field, show) {
  /** @type {string | undefined} */
  let shown;
  async function update() {
    const finder = field.value || field === document.activeElement ? await loadFinder() : undefined;
    if (shown === field.value) return;
    shown = field.value;
    show(finder?.find(shown) ?? []);
  }
  // Material fills its field from the address, and then only focuses it.
  for (const type of ["input", "focus", "keyup"]) field.addEventListener(type, update);
  field.form?.addEventListener("reset", () => setTimeout(update));
  update();
  return update;
}

/**
 * Lets the arrow keys go through a field and its results.
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} stops
 */
export function moveFocus(event, stops) {
  const at = stops.findIndex((stop) => stop.matches(":focus"));
  if (at < 0 || event.isComposing || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
  event.preventDefault();
  stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}

/** @param {Service} service */
export const urlOf = (service) => new URL(service.url, INDEX).href;
