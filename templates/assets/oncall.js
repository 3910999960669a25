// Starts the lookup and the triage, on their page and in a pack. Nothing that was pasted stays in the address.
import { find, findAll, isOnPage, rewriteQuery } from "./dom.js";
import { takeAsked } from "./finder/asked.js";
import { labelsInAddress, withoutLabels } from "./labels.js";
import { createLookup } from "./oncall/lookup.js";
import { showReport } from "./oncall/lookup_results.js";
import { keepPasted, recallPasted } from "./oncall/pasted.js";
import { reportOn } from "./oncall/report.js";
import { present } from "./oncall/results.js";
import { startTriage } from "./oncall/triage_form.js";

/** @import { Lookup } from "./oncall/lookup.js" */
/** @import { Catalog } from "./oncall/index.js" */

/** @type {Catalog} */
const catalog = Reflect.get(window, "serviceCatalog");
/** @type {Lookup | undefined} */
let prepared;

function lookup() {
  prepared ??= createLookup(catalog);
  return prepared;
}

/** The theme's search takes `?q=` for its own if the address could not be changed before the theme started. */
function closeThemesSearch() {
  const [toggle] = findAll("#__search:checked", HTMLInputElement);
  if (!toggle) return;
  for (const form of findAll(".md-search__form", HTMLFormElement)) form.reset();
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  if (toggle.checked) toggle.click();
}

/** @param {string | null} asked */
function startLookup(asked) {
  // In a pack, the labels of the address may be those of a runbook.
  const { labels, owner } = labelsInAddress();
  const lines = owner && owner !== document ? [] : Object.entries(labels).map(([key, value]) => `${key} = ${value}`);
  const initial = [...(asked ? [asked] : []), ...lines].join("\n");
  const query = lines.length ? withoutLabels(location.search) : new URLSearchParams(location.search);
  query.delete("q");
  query.delete("text");
  if (asked !== null || lines.length) rewriteQuery(query);
  // On the window, this comes after every listener that a theme has on the document.
  if (asked !== null) addEventListener("DOMContentLoaded", closeThemesSearch, { once: true });

  const field = find("#lookup-text", HTMLTextAreaElement);
  function show() {
    const isFromLink = lines.length > 0 && field.value === initial;
    if (field.value.trim()) showReport(reportOn(lookup(), field.value, isFromLink), catalog);
    else present("lookup-results", "");
    keepPasted(field.value, (word) => lookup().knows(word));
  }
  field.addEventListener("input", show);
  field.value = initial || recallPasted();
  show();
  // Whoever opens this page has something to paste. On a phone, the keyboard would cover the triage.
  const isBare = !field.value && !location.search && !location.hash && !field.closest(".sc-pack");
  if (isBare && matchMedia("(pointer: fine)").matches) field.focus({ preventScroll: true });
  // The index is ready by the time that someone has pasted.
  setTimeout(lookup);
}

/**
 * A shared address opens on its answer, which on a phone is a screen or two down.
 * @param {HTMLElement} answer
 */
function reveal(answer) {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isFresh = !location.hash && entry?.type !== "back_forward" && !history.state?.place;
  if (!isFresh || !answer.firstElementChild?.textContent) return;
  const scroll = () =>
    setTimeout(() => answer.getBoundingClientRect().top > innerHeight * 0.6 && answer.scrollIntoView());
  if (document.readyState === "complete") scroll();
  else addEventListener("load", scroll);
}

// The page of an alert loads this for the data alone.
if (isOnPage() && document.getElementById("lookup-form")) {
  const state = new URLSearchParams(location.search);
  for (const form of findAll("#lookup-form, #triage-form", HTMLFormElement)) {
    form.addEventListener("submit", (event) => event.preventDefault());
    form.hidden = false;
  }
  startLookup(state.get("q") ?? state.get("text") ?? takeAsked());
  startTriage(catalog, state, (text) => lookup().find(text));
  reveal(find(state.has("down") ? "#triage-results" : "#lookup-results", HTMLElement));
}
