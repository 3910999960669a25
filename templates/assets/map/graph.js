// What the map shows for a choice of groups, filters and service. It does not touch the page.
globalThis.createMapGraph = ({ services: rows, edges: links, environments, places }) => {
  const MOST_UNGROUPED = 60;
  const MOST_GROUPS = 30;
  const MOST_NEIGHBOURS = 24;
  const services = rows.map(([slug, name, layer, team, at, enabled], index) => {
    const letter = name[0].toUpperCase();
    return { index, slug, name, layer, team, letter, enabled, in: places[at], needs: [], users: [] };
  });
  const bySlug = new Map(services.map((service) => [service.slug, service]));
  const edges = links.map(([user, needed, kind, at]) => ({ user: services[user], needed: services[needed], kind, in: places[at] }));
  for (const edge of edges) {
    edge.user.needs.push(edge);
    edge.needed.users.push(edge);
  }
  const countOf = (key) => new Set(services.map((service) => service[key])).size;
  const groupings = ["layer", "team"].filter((key) => countOf(key) > 1);
  const isLarge = services.length > MOST_UNGROUPED;
  if (isLarge && !groupings.length) groupings.push("letter");

  const isStart = (edge) => edge.kind === "start";
  const passes = (edge, state) =>
    (!state.env || edge.in.includes(state.env)) && (!state.edges || isStart(edge) === (state.edges === "start-up"));

  // A path keeps to one environment and one relation, as on the service's own page.
  function beyond(start, isUpward, state) {
    const [first, last] = isUpward ? ["entrance", "report"] : ["report", "entrance"];
    const reached = new Set();
    const used = new Set();
    function walk(fits) {
      const passed = new Set([start]);
      for (const at of passed) {
        for (const edge of isUpward ? at.needs : at.users) {
          if (!fits(edge) || !passes(edge, state) || (edge.kind === first && at !== start)) continue;
          const next = isUpward ? edge.needed : edge.user;
          used.add(edge);
          reached.add(next);
          if (edge.kind !== last) passed.add(next);
        }
      }
    }
    for (const name of state.env ? [state.env] : environments) {
      for (const kind of [true, false]) walk((edge) => edge.in.includes(name) && isStart(edge) === kind);
    }
    reached.delete(start);
    const own = (isUpward ? start.needs : start.users).filter((edge) => used.has(edge));
    return { reached, used, direct: new Set(own.map((edge) => (isUpward ? edge.needed : edge.user))) };
  }

  function view(state) {
    const chosen = bySlug.get(state.service);
    const needs = chosen && beyond(chosen, true, state);
    const breaks = chosen && beyond(chosen, false, state);
    const sides = chosen ? [needs, breaks] : [];
    const apart = new Set([chosen, ...sides.flatMap(({ direct }) => (direct.size > MOST_NEIGHBOURS ? [] : [...direct]))]);
    const nodes = new Map();
    const nodeOf = new Map();
    for (const service of services.filter((each) => !state.env || each.in.includes(state.env))) {
      const group = state.group === "none" ? null : service[state.group] || `No ${state.group}`;
      const isAlone = group === null || state.open.includes(group) || apart.has(service);
      const key = isAlone ? `service ${service.slug}` : `group ${group}`;
      if (!nodes.has(key)) nodes.set(key, { key, group, service: isAlone && service, members: [], needs: 0, breaks: 0 });
      const node = nodes.get(key);
      node.members.push(service);
      node.needs += needs?.reached.has(service) ? 1 : 0;
      node.breaks += breaks?.reached.has(service) ? 1 : 0;
      nodeOf.set(service, node);
    }
    const arrows = new Map();
    for (const edge of edges.filter((each) => passes(each, state))) {
      const [from, to] = [nodeOf.get(edge.needed), nodeOf.get(edge.user)];
      if (!from || !to || from === to) continue;
      const key = `${from.key}\n${to.key}`;
      if (!arrows.has(key)) arrows.set(key, { from, to, isStart: false, in: new Set() });
      const arrow = arrows.get(key);
      arrow.isStart ||= isStart(edge);
      for (const name of edge.in) arrow.in.add(name);
      arrow.side ||= needs?.used.has(edge) ? "needs" : breaks?.used.has(edge) ? "breaks" : "";
    }
    return { chosen, needs, breaks, nodes: [...nodes.values()], arrows: [...arrows.values()] };
  }

  const clearest = groupings.find((key) => countOf(key) <= MOST_GROUPS) ?? [...groupings].sort((a, b) => countOf(a) - countOf(b))[0];
  return { services, groupings, firstGrouping: isLarge ? clearest : "none", view };
};
