// Shows the causes that the triage finds.
import { make } from "../dom.js";
import { runbooksOf } from "./lookup.js";
import {
  badge,
  disabledBadge,
  link,
  ownership,
  paged,
  present,
  quiet,
  results,
  runbookBadges,
  title,
} from "./results.js";

/** @import { Catalog, Runbook } from "./index.js" */
/** @import { Link, Triage } from "./triage.js" */

const MOST_LINKS = 6;

/** @param {string[]} names */
const listed = (names) => names.slice(0, 8).join(", ") + (names.length > 8 ? ` and ${names.length - 8} more` : "");

/** @param {Link[]} links */
function kindOf(links) {
  const kinds = [
    links.some(({ startUp }) => startUp) && "start-up",
    links.some(({ runTime }) => runTime) && "run-time",
    links.some(({ entrance }) => entrance) && "way in from outside",
  ];
  return make("small", {}, `(${kinds.filter(Boolean).join(" and ")})`);
}

/**
 * @param {Catalog} catalog
 * @param {number} from
 * @param {Link[]} links
 */
function pathItem({ services }, from, links) {
  const steps = (/** @type {Link[]} */ some) =>
    some.flatMap((one) => [` \u2192 ${services[one.to].slug} `, kindOf([one])]);
  if (links.length <= MOST_LINKS) return make("li", {}, services[from].slug, steps(links));
  const skipped = links.slice(2, -2);
  const gap = [` \u2192 ${skipped.length.toLocaleString("en")} more `, kindOf(skipped)];
  return make("li", {}, services[from].slug, steps(links.slice(0, 2)), gap, steps(links.slice(-2)));
}

/** @param {Runbook} runbook */
const runbookItem = (runbook) => make("li", {}, link(runbook.url, runbook.title), runbookBadges(runbook));

/**
 * @param {Catalog} catalog
 * @param {Triage} triage
 * @param {number[]} red
 * @param {string[]} unknown
 * @param {string | undefined} environment
 */
export function showDiagnosis(catalog, triage, red, unknown, environment) {
  const { services } = catalog;
  const slugsOf = (/** @type {number[]} */ some) => listed(some.map((at) => services[at].slug));

  /**
   * @param {number} cause
   * @param {number[]} among
   */
  function causeItem(cause, among) {
    const service = services[cause];
    const explained = triage.explained(cause, among);
    const needers = explained.filter((at) => at !== cause);
    const runbooks = runbooksOf(catalog, service);
    const share = explained.length > 1 && badge("share", `Explains ${explained.length} of ${red.length}`);
    return make(
      "li",
      {},
      title(
        link(service.url, service.name),
        red.includes(cause) && badge("bad", "Red itself"),
        disabledBadge(service),
        share,
      ),
      quiet(ownership(service)),
      needers.length > 0 && quiet("Needed by"),
      paged(make("ul"), needers, 6, "paths", (at) => pathItem(catalog, at, triage.path(at, cause))),
      quiet(runbooks.length ? "Runbooks" : "It has no runbooks."),
      paged(make("ul"), runbooks, 8, "runbooks", runbookItem),
    );
  }

  let note = unknown.length ? `Not in the catalog: ${listed(unknown)}. ` : "";
  if (!red.length) return present("triage-results", note);
  const absent = red.filter((at) => environment && services[at].absent?.includes(environment));
  if (absent.length) note += `Not deployed in ${environment}: ${slugsOf(absent)}. `;
  else if (environment) note += `Following the links of ${environment}. `;

  const { groups, alone } = triage.diagnose(red);
  if (groups[0]?.red.length === red.length) {
    const { ranked, tied } = groups[0].causes();
    const names = tied.map((at) => services[at].name);
    let verdict = `The likely common cause is ${names[0]}.`;
    if (red.length === 1) verdict = `Only ${names[0]} is red. Start there, then go upstream.`;
    else if (tied.length > 1) verdict = `${tied.length} causes tie, and are equally likely: ${listed(names)}.`;
    return present(
      "triage-results",
      note + verdict,
      results(ranked, 5, "causes", (at) => causeItem(at, red)),
    );
  }

  const unsure = red.filter((at) => services[at].mayNeedMore);
  let verdict = "No shared cause was found. Treat them as separate problems.";
  if (groups.length) verdict = `No shared cause explains all ${red.length}, so they are grouped.`;
  else if (unsure.length) {
    verdict = `No shared cause is known, but there may be one: Git shows only part of the dependencies of ${slugsOf(unsure)}. Their pages say what would reveal more.`;
  }
  /** @param {(typeof groups)[number]} group */
  function groupItem(group) {
    const causes = results(group.causes().ranked, 3, "causes", (at) => causeItem(at, group.red));
    return make("div", {}, make("h3", {}, `Shared by ${slugsOf(group.red)}`), causes);
  }
  present(
    "triage-results",
    note + verdict,
    paged(make("div"), groups, 5, "groups", groupItem),
    alone.length > 0 && make("h3", {}, unsure.length ? "With no known link to the others" : "On their own"),
    results(alone, 10, "services", (at) => causeItem(at, [at])),
  );
}
