// The address of the page, and the labels of an alert in it.
import { labelsInQuery, OWNER } from "./labels.js";

/** @import { Labels } from "./labels.js" */

/** @param {URLSearchParams} query */
export function rewriteQuery(query) {
  const search = `${query}`.replaceAll("%2C", ",");
  try {
    history.replaceState(history.state, "", location.pathname + (search && `?${search}`) + location.hash);
  } catch {
    // Some browsers refuse this for a file. What the page shows does not depend on it.
  }
}

/** @param {string} anchor */
export function elementAt(anchor) {
  try {
    return document.getElementById(anchor) ?? document.getElementById(decodeURIComponent(anchor));
  } catch {
    return null;
  }
}

/** @type {{ search: string, labels: Labels, owner: Element | Document | null } | undefined} */
let last;

/** The labels of the address, and the part of the page that they belong to. In a pack, that may be none. */
export function labelsInAddress() {
  if (last?.search === location.search) return last;
  const query = new URLSearchParams(location.search);
  const labels = labelsInQuery(location.search);
  const anchor = query.get(OWNER) ?? location.hash.slice(1);
  const part = elementAt(anchor)?.closest(".sc-runbook, .sc-pack-service");
  if (part && !query.has(OWNER) && Object.keys(labels).length) {
    query.append(OWNER, anchor);
    rewriteQuery(query);
  }
  last = { search: location.search, labels, owner: part ?? (document.querySelector(".sc-pack") ? null : document) };
  return last;
}
