// Keeps the lookup's text for Back and reload: for this tab alone, never in the address, and without what looks secret.
import { blanked } from "./secrets.js";

const KEY = "service-catalog.lookups";
const MOST = 10;
const page = location.pathname;
// Where the browser does not name the entries of its history, they share the latest text.
const entry = () => `${page} ${window.navigation?.currentEntry?.key ?? ""}`;
const script = document.currentScript;
let kept = "";

function stored() {
  try {
    return new Map(JSON.parse(sessionStorage.getItem(KEY)));
  } catch {
    return new Map();
  }
}

function store() {
  const others = [...stored()].filter(([key]) => key !== entry()).slice(1 - MOST);
  const own = kept ? [[entry(), kept]] : [];
  // If there is no room for this text, an earlier one must not come back in its place.
  for (const texts of [[...others, ...own], own, []]) {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(texts));
      return;
    } catch {}
  }
}

export function keepPasted(text, isKnown) {
  kept = blanked(text, isKnown);
  store();
}

// A link within the page makes a new entry, which shows the same text.
window.navigation?.addEventListener("currententrychange", ({ navigationType }) => {
  if (navigationType === "push" && kept && script.isConnected && location.pathname === page) store();
});

export const recallPasted = () => stored().get(entry()) ?? "";
