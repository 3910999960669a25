// The labels of an alert, and the links that carry them. They come from outside, so only known keys count.
import { elementAt, rewriteQuery } from "./dom.js";
import { isPlain } from "./secrets.js";

/** @typedef {Record<string, string>} Labels */

export const KEYS = [
  ...["alertname", "namespace", "pod", "container", "node", "instance", "job", "service", "app", "cluster"],
  ...["environment", "persistentvolumeclaim", "persistentvolume", "horizontalpodautoscaler", "ingress"],
  ...["poddisruptionbudget", "resourcequota", "name", "device", "mountpoint", "queue"],
  ...["deployment", "statefulset", "daemonset", "replicaset", "cronjob", "job_name", "workload"],
];
/** @type {Labels} */
const OTHER_NAMES = {
  ns: "namespace",
  exportednamespace: "namespace",
  kubernetesnamespace: "namespace",
  kubernetespod: "pod",
  exportedpod: "pod",
  exportedcontainer: "container",
  exportedservice: "service",
  pvc: "persistentvolumeclaim",
  hpa: "horizontalpodautoscaler",
  env: "environment",
  deploy: "deployment",
  svc: "service",
};
// In an address, the anchor that its labels led to. The address's own anchor moves on as the reader does.
const OWNER = "for";

/**
 * The key that a label's name stands for, if any.
 * @param {string} name
 */
export function keyOf(name) {
  if (KEYS.includes(name.toLowerCase())) return name.toLowerCase();
  if (name.includes(" ")) return undefined;
  const word = name
    .toLowerCase()
    .replace(/[^a-z]/g, "")
    .replace(/(.)name$/, "$1");
  if (KEYS.includes(word)) return word;
  return Object.hasOwn(OTHER_NAMES, word) ? OTHER_NAMES[word] : undefined;
}

/** @param {string[][]} pairs Of a name and a value. The first of a key counts. */
export function labelsFrom(pairs) {
  /** @type {Labels} */
  const labels = {};
  // Prometheus moves a label aside like this when the exporter's own has the same name.
  for (const [name, value] of [...pairs.filter(([name]) => name.startsWith("exported_")), ...pairs]) {
    const key = keyOf(name);
    if (key && value && value.length <= 253 && !/\p{C}/u.test(value)) labels[key] ??= value;
  }
  return labels;
}

/**
 * In a query, `env` is the triage's.
 * @param {string} name
 */
const isLabel = (name) => name !== "env" && Boolean(keyOf(name));

/** @param {string} search */
export const labelsInQuery = (search) => labelsFrom([...new URLSearchParams(search)].filter(([name]) => isLabel(name)));

/**
 * Those that may go into an address, and so into history and the host's logs.
 * @param {Labels} labels
 */
const shareable = (labels) => Object.fromEntries(Object.entries(labels).filter(([, value]) => isPlain(value)));

/**
 * @param {string} url
 * @param {Labels} labels
 */
export function withLabels(url, labels) {
  const [page, anchor] = url.split("#");
  const query = `${new URLSearchParams(shareable(labels))}`;
  return `${page.split("?")[0]}${query && `?${query}`}${anchor ? `#${anchor}` : ""}`;
}

/**
 * The query without the labels, or what says whose they are.
 * @param {string} search
 */
export function withoutLabels(search) {
  return new URLSearchParams([...new URLSearchParams(search)].filter(([name]) => !isLabel(name) && name !== OWNER));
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
