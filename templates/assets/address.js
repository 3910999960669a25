// The address of the page, and the labels in it.
import { labelsInQuery, OWNER } from "./labels.js";

export function rewriteQuery(query) {
  const search = `${query}`.replaceAll("%2C", ",");
  try {
    history.replaceState(history.state, "", location.pathname + (search && `?${search}`) + location.hash);
  } catch {
    // Some browsers refuse this for a file. What the page shows does not depend on it.
  }
}

function elementAt(anchor) {
  try {
    return document.getElementById(anchor) ?? document.getElementById(decodeURIComponent(anchor));
  } catch {
    return null;
  }
}

let last;
/** The labels of the address, and the part of the page that they belong to. In a pack, that may be none. */
export function labelsInAddress() {
  if (last?.search !== location.search) {
    const query = new URLSearchParams(location.search);
    const labels = labelsInQuery(location.search);
    const anchor = query.get(OWNER) ?? location.hash.slice(1);
    const part = elementAt(anchor)?.closest(".sc-runbook, .sc-pack-service");
    if (part && !query.has(OWNER) && Object.keys(labels).length) rewriteQuery(new URLSearchParams([...query, [OWNER, anchor]]));
    last = { search: location.search, labels, owner: part ?? (document.querySelector(".sc-pack") ? null : document) };
  }
  return last;
}
