// Keeps the lookup's text for Back and reload: for this tab alone, never in the address, and without what looks secret.
import { isOnPage } from "../dom.js";
import { blanked } from "../secrets.js";
import { stored } from "../storage.js";

const MOST = 10;
const storage = stored("session", "service-catalog.lookups");
const page = location.pathname;
// Where the browser does not name the entries of its history, they share the latest text.
const entry = () => `${page} ${window.navigation?.currentEntry?.key ?? ""}`;
let kept = "";

/** @returns {Map<string, string>} */
function texts() {
  try {
    return new Map(JSON.parse(storage.read() ?? "[]"));
  } catch {
    return new Map();
  }
}

function store() {
  const others = [...texts()].filter(([key]) => key !== entry()).slice(1 - MOST);
  const own = kept ? [[entry(), kept]] : [];
  // If there is no room for this text, an earlier one must not come back in its place.
  for (const choice of [[...others, ...own], own, []]) if (storage.write(JSON.stringify(choice))) return;
}

/**
 * @param {string} text
 * @param {(word: string) => unknown} isKnown
 */
export function keepPasted(text, isKnown) {
  kept = blanked(text, isKnown);
  store();
}

export const recallPasted = () => texts().get(entry()) ?? "";

// A link within the page makes a new entry, which shows the same text.
window.navigation?.addEventListener("currententrychange", ({ navigationType }) => {
  if (navigationType === "push" && kept && isOnPage() && location.pathname === page) store();
});
