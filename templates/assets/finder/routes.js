// Follows a hostname and a path through the routes of the finder's index.

/** @import { Line, Service } from "./finder.js" */
/**
 * @typedef {object} Route As `site/finder.py` writes it.
 * @property {string} host
 * @property {number} rank
 * @property {Line} why
 * @property {string} [fits] A pattern for the hosts that a variable or a star stands for.
 * @property {number} [distance]
 * @property {string} [pattern] For the path.
 * @property {string[]} [places]
 * @property {number} [priority]
 * @property {string} [rankedBy]
 * @property {string[]} [entryPoints]
 * @property {string} [when]
 * @property {string} [unserved]
 * @property {boolean} [refused]
 * @property {string} [unseen]
 * @property {string} [unread]
 */
/**
 * @template {Service} S
 * @typedef {Route & { service: S, places: string[], isGuess?: boolean }} Way
 */

const GUESS = 1000;
const LONGEST_PATH = 200;
const MOST_LINES = 6;

/**
 * @template K, V
 * @param {Map<K, V[]>} map
 * @param {K} key
 * @param {V} value
 */
export function append(map, key, value) {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/**
 * Returns a function that gives the routes which get a request. Where none takes the path, it gives those of the
 * host's other paths.
 * @template {Service} S
 * @param {S[]} services
 */
export function createRouter(services) {
  /** @type {Map<string, Way<S>[]>} */
  const byHost = new Map();
  /** @type {[RegExp, Way<S>][]} */
  const patterns = [];
  for (const service of services) {
    for (const route of service.routes ?? []) {
      const way = { places: [""], service, ...route };
      append(byHost, route.host.toLowerCase(), way);
      if (route.fits) patterns.push([new RegExp(`^(?:${route.fits})$`), way]);
    }
  }

  /** @param {string} host */
  function groupsFor(host) {
    const byDistance = new Map(host !== "*" && byHost.has(host) ? [[0, byHost.get(host) ?? []]] : []);
    for (const [pattern, way] of patterns) {
      const { distance = 0 } = way;
      if (way.host.toLowerCase() === host || !pattern.test(host)) continue;
      append(byDistance, distance, { ...way, isGuess: distance < GUESS });
    }
    const distances = [...byDistance.keys()].sort((a, b) => a - b);
    const worseGuesses = distances.filter((distance) => distance > 0 && distance < GUESS).slice(1);
    const groups = distances.filter((each) => !worseGuesses.includes(each)).map((each) => byDistance.get(each) ?? []);
    // A rule for any host does not make a host known.
    const forAny = (groups.length ? (byHost.get("*") ?? []) : []).map((way) => {
      const rivals = groups.flat().filter((other) => competes(way, other));
      return { ...way, places: way.places.filter((name) => rivals.some(({ places }) => places.includes(name))) };
    });
    return [...groups, forAny];
  }

  return (/** @type {string} */ host, /** @type {string} */ path) => {
    const groups = groupsFor(host);
    const matching = follow(groups, path);
    return { ways: matching.length ? matching : follow(groups, ""), isMatch: matching.length > 0 };
  };
}

/**
 * @template {Service} S
 * @param {{ ways: Way<S>[], isMatch: boolean }} routed
 */
export function servicesOn({ ways, isMatch }) {
  /** @type {Map<S, Way<S>[]>} */
  const byService = new Map();
  for (const way of ways) append(byService, way.service, way);
  return Array.from(byService, ([service, own]) => ({
    service,
    kind: isMatch ? "route" : "otherPath",
    why: own.slice(0, MOST_LINES).map(lineOf),
    serves: isMatch && own.some((way) => !way.unserved),
  }));
}

/** @param {string[]} places */
export const inPlaces = (places) => (places.join("") ? ` in ${[...new Set(places)].join(", ")}` : "");

/** @type {(way: Way<Service>) => Line} */
const lineOf = ({ why: [before, address, after], places }) => [before, address, inPlaces(places) + after];

/**
 * One entry for each service and outcome, with its places. With no path, those of every path.
 * @template {Service} S
 * @param {Way<S>[][]} groups
 * @param {string} path
 */
function follow(groups, path) {
  /** @type {Map<string, Way<S>>} */
  const merged = new Map();
  for (const place of new Set(groups.flat().flatMap((way) => way.places))) {
    const here = groups.map((group) => group.filter((way) => way.places.includes(place)));
    for (const way of chosen(here, path)) {
      const key = JSON.stringify([way.service.slug, way.why]);
      const same = merged.get(key) ?? way;
      merged.set(key, { ...same, places: [...new Set([...(merged.get(key)?.places ?? []), place])] });
    }
  }
  const doubt = (/** @type {Way<S>} */ way) => (way.unserved ? 4 : 0) + (way.when ? 2 : 0) + (way.isGuess ? 1 : 0);
  return [...merged.values()].sort((a, b) => doubt(a) - doubt(b) || a.rank - b.rank);
}

/**
 * Of one place's routes, those that get a request: the best match, and better ones that have conditions.
 * @template {Service} S
 * @param {Way<S>[][]} groups
 * @param {string} path
 */
function chosen(groups, path) {
  /** @type {Way<S>[]} */
  const found = [];
  let isSettled = false;
  for (const group of groups) {
    const matching = path ? group.filter((way) => takes(way, path)) : group;
    // Only a priority puts a wildcard before a closer host.
    found.push(...matching.filter((way) => !isSettled || found.some((other) => outranks(way, other))));
    isSettled ||= matching.some((way) => isPlain(way) && !way.isGuess);
  }
  const plain = path ? found.filter(isPlain) : [];
  return found.filter((way) => !plain.some((other) => beats(other, way)));
}

/** @type {(route: Route, path: string) => boolean} */
const takes = (route, path) => {
  try {
    return new RegExp(`^(?:${route.pattern ?? ""})`).test(path.slice(0, LONGEST_PATH));
  } catch {
    // An expression that Python reads and this browser does not.
    return false;
  }
};

/** @param {Route} route */
const isPlain = (route) => !route.when && !route.refused;

/**
 * Whether both are at the same entry points, and are ranked by the same rules.
 * @type {(one: Route, other: Route) => boolean}
 */
const competes = ({ rankedBy, entryPoints }, other) =>
  rankedBy === other.rankedBy &&
  (!entryPoints || Boolean(other.entryPoints?.every((name) => entryPoints.includes(name))));

/** @type {(one: Route, other: Route) => boolean} */
const outranks = (one, other) => competes(one, other) && (one.priority ?? 0) > (other.priority ?? 0);

/** @type {(one: Route, other: Route) => boolean} */
const beats = (one, other) =>
  outranks(one, other) ||
  (competes(one, other) && one.priority === other.priority && one.host === other.host && one.rank > other.rank);
