// The services that an alert's labels point to.

/** @import { Service } from "../finder/finder.js" */

const KEYS = "deployment statefulset daemonset cronjob workload job_name pod service app job".split(" ");
// These report on other things, which their own name says nothing of.
const REPORTER = /state-metrics|exporter|kubelet/;

/** @param {Service} service */
export const workloadsOf = (service) => [service.slug, ...(service.keys.workload ?? [])];

/**
 * A namespace rules out, and decides only if it has one service.
 * @template {Service} S
 * @param {S[]} services
 * @param {Record<string, string>} labels
 */
export function servicesNamedBy(services, labels) {
  const { namespace, alertname = "" } = labels;
  const here = services.filter(({ keys }) => !namespace || !keys.namespace || keys.namespace.includes(namespace));
  for (const key of KEYS) {
    const value = labels[key]?.split("/").pop();
    if (!value || (REPORTER.test(value) && !/state.?metrics|exporter/i.test(alertname))) continue;
    const isMade = key === "pod" || key === "job_name";
    const fits = (/** @type {string} */ name) => value === name || (isMade && value.startsWith(`${name}-`));
    const lengths = here.map((service) => Math.max(0, ...workloadsOf(service).map((n) => (fits(n) ? n.length : 0))));
    const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
    if (longest) return here.filter((_, at) => lengths[at] === longest);
    if (isMade) return [];
  }
  const residents = here.filter(({ keys }) => namespace && keys.namespace);
  return residents.length === 1 ? residents : [];
}
