// Finds the upstreams that red services share. Services are their positions in the list. It does not touch the page.

/** @typedef {{ dependsOn: number[], uses: number[], entrances?: number[] }} Links */
/** @typedef {Links & { enabled: boolean, absent?: string[], linksIn?: Record<string, Links> }} Linked */
/** @typedef {{ to: number, startUp: boolean, runTime: boolean, entrance: boolean }} Link */
/** @typedef {Record<"count" | "total" | "farthest", Int32Array>} Tally */
/** @typedef {ReturnType<typeof createTriage>} Triage */

/**
 * Breadth first and without recursion, so neither a cycle nor a long chain does harm.
 * @param {number[][]} edges
 * @param {number} start
 * @param {Record<"queue" | "distance" | "cameFrom", Int32Array>} scratch
 * @param {number[]} first
 */
function walk(edges, start, { queue, distance, cameFrom }, first = edges[start]) {
  distance.fill(-1);
  distance[start] = 0;
  queue[0] = start;
  let size = 1;
  for (let at = 0; at < size; at++) {
    const from = queue[at];
    const next = at ? edges[from] : first;
    for (let edge = 0; edge < next.length; edge++) {
      const to = next[edge];
      if (distance[to] >= 0) continue;
      distance[to] = distance[from] + 1;
      cameFrom[to] = from;
      queue[size++] = to;
    }
  }
  return queue.subarray(0, size);
}

/**
 * @param {Linked} service
 * @param {string} environment
 * @returns {Links}
 */
function linksOf(service, environment) {
  if (service.absent?.includes(environment)) return { dependsOn: [], uses: [] };
  return service.linksIn && Object.hasOwn(service.linksIn, environment) ? service.linksIn[environment] : service;
}

/**
 * Follows only the links of one environment, where one is given.
 * @param {Linked[]} services
 */
export function createTriage(services, environment = "") {
  const numbers = () => new Int32Array(services.length);
  const scratch = { queue: numbers(), distance: numbers(), cameFrom: numbers() };
  const { distance, cameFrom } = scratch;
  const links = services.map((service) => linksOf(service, environment));
  /** @type {(from: number, to: number) => boolean} */
  const isEntrance = (from, to) => Boolean(links[from].entrances?.includes(to));
  /**
   * A service whose gateway is down still answers inside the cluster, so that link can only be a path's first.
   * @type {(from: number, to: number) => boolean}
   */
  const passes = (from, to) => !isEntrance(from, to) || links[from].dependsOn.includes(to);
  const direct = links.map(({ dependsOn, uses }) => [...new Set([...dependsOn, ...uses])]);
  const upstreams = direct.map((list, from) => list.filter((to) => passes(from, to)));
  /** @type {number[][][]} */
  const [downstreams, entrants] = [services.map(() => []), services.map(() => [])];
  for (const [from, list] of direct.entries()) {
    for (const to of list) (passes(from, to) ? downstreams : entrants)[to].push(from);
  }
  const users = (/** @type {number} */ at) => downstreams[at].length + entrants[at].length;
  const walkUp = (/** @type {number} */ start) => walk(upstreams, start, scratch, direct[start]);

  /** @param {number} cause */
  function walkDown(cause) {
    for (const at of walk(downstreams, cause, scratch)) {
      for (const other of entrants[at]) {
        if (distance[other] >= 0) continue;
        distance[other] = distance[at] + 1;
        cameFrom[other] = at;
      }
    }
  }

  /**
   * For every service, how many of `red` need it and how far away they are.
   * @param {number[]} red
   * @returns {Tally}
   */
  function tally(red) {
    const [count, total, farthest] = [numbers(), numbers(), numbers()];
    for (const start of red) {
      const reached = walkUp(start);
      for (let step = 0; step < reached.length; step++) {
        const at = reached[step];
        count[at]++;
        total[at] += distance[at];
        if (distance[at] > farthest[at]) farthest[at] = distance[at];
      }
    }
    return { count, total, farthest };
  }

  /**
   * The causes, likeliest first, of which `tied` share the lead.
   * @param {Tally} tallied
   * @param {Set<number>} red
   * @param {number} minimum
   */
  function rank({ count, total, farthest }, red, minimum) {
    const ranked = [...count.keys()].filter((at) => count[at] >= minimum);
    const isBehind = new Uint8Array(services.length);
    for (const at of ranked) isBehind[at] = Number(downstreams[at].some((other) => count[other] === count[at]));
    /** @type {(a: number, b: number) => number} */
    const evidence = (a, b) =>
      count[b] - count[a] ||
      // A red service is known to be failing, where any other is only a suspect.
      Number(red.has(b)) - Number(red.has(a)) ||
      total[a] - total[b] ||
      farthest[a] - farthest[b] ||
      isBehind[a] - isBehind[b] ||
      Number(services[b].enabled) - Number(services[a].enabled);
    ranked.sort((a, b) => evidence(a, b) || users(a) - users(b) || a - b);
    return { ranked, tied: ranked.filter((at) => !evidence(at, ranked[0])) };
  }

  /**
   * Those of `red` that are the cause or need it.
   * @param {number} cause
   * @param {number[]} red
   */
  function explained(cause, red) {
    walkDown(cause);
    return red.filter((at) => distance[at] >= 0);
  }

  /**
   * Splits the red services into groups, largest first. `alone` are those that no group's cause explains.
   * @param {number[]} red
   */
  function diagnose(red) {
    const isRed = new Set(red);
    const all = tally(red);
    if (red.length === 1) return { groups: [{ red, causes: () => rank(all, isRed, 1) }], alone: [] };
    const groups = [];
    let [count, total, rest] = [all.count.slice(), all.total.slice(), red];
    while (rest.length > 1) {
      let best = 0;
      for (let at = 1; at < count.length; at++) {
        if (count[at] > count[best] || (count[at] === count[best] && total[at] < total[best])) best = at;
      }
      if (count[best] < 2) break;
      const members = explained(best, rest);
      rest = rest.filter((at) => distance[at] < 0);
      // Only the groups on show need their causes ranked.
      groups.push({ red: members, causes: () => rank(members.length === red.length ? all : tally(members), isRed, 2) });
      if (members.length > rest.length) {
        const left = tally(rest);
        count.set(left.count);
        total.set(left.total);
        continue;
      }
      for (const member of members) {
        for (const at of walkUp(member)) {
          count[at]--;
          total[at] -= distance[at];
        }
      }
    }
    return { groups, alone: rest };
  }

  /**
   * A shortest way from a service to an upstream.
   * @param {number} from
   * @param {number} cause
   * @returns {Link[]}
   */
  function path(from, cause) {
    walkDown(cause);
    const found = [];
    for (let at = from; at !== cause; at = cameFrom[at]) {
      const to = cameFrom[at];
      const entrance = isEntrance(at, to);
      const [startUp, runTime] = [links[at].dependsOn.includes(to), links[at].uses.includes(to) && !entrance];
      // Further along a path, it is only the wait at start-up that counts.
      found.push({ to, startUp, runTime, entrance: entrance && at === from });
    }
    return found;
  }

  return { explained, diagnose, path };
}
