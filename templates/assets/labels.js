// The labels of an alert, and the links that carry them. They come from outside, so only known keys count.
import { isPlain } from "./secrets.js";

export const WORKLOAD_KEYS = ["deployment", "statefulset", "daemonset", "replicaset", "cronjob", "job_name", "workload"];
export const KEYS = [
  ...["alertname", "namespace", "pod", "container", "node", "instance", "job", "service", "app", "cluster"],
  ...["environment", "persistentvolumeclaim", "persistentvolume", "horizontalpodautoscaler", "ingress"],
  ...["poddisruptionbudget", "resourcequota", "name", "device", "mountpoint", "queue"],
  ...WORKLOAD_KEYS,
];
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
export const OWNER = "for";

export function keyOf(name) {
  if (KEYS.includes(name.toLowerCase())) return name.toLowerCase();
  if (name.includes(" ")) return undefined;
  const word = name.toLowerCase().replace(/[^a-z]/g, "").replace(/(.)name$/, "$1");
  return KEYS.includes(word) ? word : Object.hasOwn(OTHER_NAMES, word) ? OTHER_NAMES[word] : undefined;
}

export function labelsFrom(pairs) {
  const fit = pairs.filter(([name, value]) => keyOf(name) && value && value.length <= 253 && !/\p{C}/u.test(value));
  // Prometheus moves a label aside like this when the exporter's own has the same name.
  const rank = ([name]) => (name.startsWith("exported_") ? 0 : 1);
  const labels = {};
  for (const [name, value] of fit.sort((a, b) => rank(a) - rank(b))) labels[keyOf(name)] ??= value;
  return labels;
}

// `env` is the triage's.
const isLabel = (name) => name !== "env" && Boolean(keyOf(name));
export const labelsInQuery = (search) => labelsFrom([...new URLSearchParams(search)].filter(([name]) => isLabel(name)));

/** Those that may go into an address, and so into history and the host's logs. */
export const shareable = (labels) => Object.fromEntries(Object.entries(labels).filter(([, value]) => isPlain(value)));

export function withLabels(url, labels) {
  const [page, anchor] = url.split("#");
  const query = `${new URLSearchParams(shareable(labels))}`;
  return `${page.split("?")[0]}${query && `?${query}`}${anchor ? `#${anchor}` : ""}`;
}

/** The query without the labels, or what says whose they are. */
export const withoutLabels = (search) => new URLSearchParams([...new URLSearchParams(search)].filter(([name]) => !isLabel(name) && name !== OWNER));
