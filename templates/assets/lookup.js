// Finds the runbooks for a pasted error, alert, hostname or service name. It does not touch the page.
(() => {
  const setOf = (text) => new Set(text.trim().split(/\s+/));
  // Dropped on both sides, so that a quoted error is still whole in another log format.
  const IGNORED = setOf(`a an the and or but of to in on at by for from with as is are was were be been being it its
    this that these those has have had do does did i we our my you your they their there so if when while than then
    any some may will would what why how s t ts time timestamp level lvl severity msg message caller logger info warn
    warning debug trace stdout stderr utc www`);
  // Part of a phrase, but no evidence by themselves.
  const COMMON = `error err fail fatal no not pod log show get keep down up out after all new still again just red broken
    service namespace container name status true false default http https com io go unable says returns work problem
    issue help alert firing runbook very too`;
  // The first of each line stands for the rest.
  const SYNONYMS = [
    "not cannot cant couldn doesn don didn isn aren won wasn unable never",
    "fail failure",
    "timeout timed deadline",
    "connect connection conn connectivity",
    "refuse reject deny denied econnrefused",
    "certificate cert",
    "database db",
    "postgres postgresql",
    "memory mem oom ram",
    "disk volume",
    "authentication auth authenticate",
    "configuration config",
    "replica replication standby",
    "migrate migration",
    "reconcile reconciliation",
    "stuck hang hung",
  ];
  const WORD = /[\p{L}\p{N}]+/gu;
  const HUMP = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu;
  const TIME = /\b\d{4}-\d\d-\d\d(?:T|\b)|\d\d:\d\d:\d\d(?:[.,]\d+)?Z?|\b\d{1,3}(?:\.\d{1,3}){3}\b/g;
  const PLACEHOLDER = /<[^<>]*>|\$?\{[^{}"]*\}|\.{3}|\u2026|\*|%[sdvq]/;
  const POD_SUFFIX = /(?:-[a-z]+){0,2}-(?:[a-z]*\d|[b-df-hj-np-tv-xz]{5})/iy;
  const MISSING_TYPE = /(?:matches for kind|have a resource type)\W+([\w-]+)/gi;
  // A host, which may hold `${VARIABLE}`, then its port and its path.
  const ADDRESS = /(:\/\/(?:[^\s/@]{1,200}@)?)?((?:[\p{L}\p{N}*]|\$\{\w+\})(?:[\p{L}\p{N}_.-]|\$\{\w+\}){0,252})(?::\d+)?(\/[^\s?#"'<>]*)?/gu;
  const LONE_ADDRESS = /^([a-z]+:\/\/(?:[^\s/@]{1,200}@)?)?([\w-][\w.-]{0,252})(?::\d+)?(?:[/?#]\S*)?$/i;
  const VARIABLE = /\$\{\w+\}/;
  const MAX_PATH = 200;
  const MAX_ADDRESSES = 20;
  const MAX_LINES = 6;
  const MAX_TEXT = 200_000;
  const MAX_RESULTS = 50;

  // A word weighs between 0 and 1, by its rarity. These are on the same scale.
  const COMMON_WEIGHT = 0.1;
  const UNKNOWN_WEIGHT = 0.8;
  const BONUS = { alert: 100, quote: 3, verbatim: 2, host: 0.5, service: 2.5, pod: 5, type: 10 };
  // How much of a query a runbook must account for, when it shares neither a quote nor a phrase with it.
  const MIN_COVERAGE = 0.45;

  const stem = (word) => word.length < 4 ? word
    : word.replace(/ie[sd]$/, "y").replace(/([^su])s$/, "$1").replace(/(...)(?:ing|ed)$/, "$1").replace(/(...)e$/, "$1");
  const synonyms = new Map(SYNONYMS.flatMap((line) => line.split(" ").map((word, _, all) => [stem(word), stem(all[0])])));
  const termOf = (word) => {
    const lower = word.toLowerCase();
    return IGNORED.has(lower) ? "" : synonyms.get(stem(lower)) ?? stem(lower);
  };
  const common = new Set([...setOf(COMMON)].map(termOf));
  const isCommon = (term) => common.has(term) || term.length < 2 || (/^\d/.test(term) && !/^[45]\d\d$/.test(term));
  const isIdentifier = (term) => /\d|^[b-df-hj-np-tv-xz]{5,}$/.test(term);
  const wordsOf = (text) => text.match(WORD) ?? [];
  const humpsOf = (word) => /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}/u.test(word) ? word.match(HUMP) : [];
  const missingTypesIn = (text) => Array.from(text.matchAll(MISSING_TYPE), (match) => match[1].toLowerCase());
  const pairOf = (first, second) => first * 2 ** 24 + second;
  const append = (map, key, value) => map.get(key)?.push(value) ?? map.set(key, [value]);

  // Symptoms also quote names and paths, which turn up in the log lines of a healthy system.
  const isMessage = (quote) => /\S\s+\S|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}|^E[A-Z]{4,}$|err|fail|denied|invalid|timeout|exce/u.test(quote)
    || /^(?:Pending|Evicted|Terminating|Forbidden|Unauthorized|Init:.*|[A-Z]{6,}|(?:ERR|NO)[A-Z_]+)$/.test(quote);
  // Any program may say these, so they tell nothing of a service that the text does not name.
  const isGeneric = (quote) => /^(?:Init:)?(?:CrashLoopBackOff|ImagePullBackOff|ErrImagePull|OOMKilled|Pending|Evicted|Terminating|Error)$|^(?:connect: )?connection re(?:fused|set)|deadline exceeded$|^i\/o timeout|^no space left|^permission denied|^\d{3} [\w ]+$|^Client\.Timeout|^no such host|^Helm upgrade failed/i.test(quote);
  const isCommand = (quote) => /^(?:kubectl|flux|helm|curl|docker|aws) /.test(quote);

  /** Names that are found as whole words, whatever their case and punctuation. */
  class Names {
    #values = new Map();
    #prefixes = new Set();

    add(name, value) {
      let key = "";
      for (const word of wordsOf(name.toLowerCase())) this.#prefixes.add(key += ` ${word}`);
      if (key) append(this.#values, key, value);
    }

    /** The longest name wins, so "gateway-api-crds" does not also name "gateway". */
    *find(words) {
      for (let from = 0; from < words.length; from++) {
        let found;
        for (let to = from, key = ""; to < words.length && this.#prefixes.has(key += ` ${words[to].lower}`); to++) {
          if (this.#values.has(key)) found = { values: this.#values.get(key), from, to };
        }
        if (!found) continue;
        yield found;
        from = found.to;
      }
    }
  }

  /** Numbers every word, so that an answer is one pass over arrays of integers. */
  function buildIndex(services, files, alerts) {
    const ids = new Map();
    const spellings = new Map();
    const idOf = (term) => ids.get(term) ?? ids.set(term, ids.size).get(term);
    function encode(text, humps) {
      const sequence = [];
      for (const word of wordsOf(text)) {
        let known = spellings.get(word);
        if (!known) {
          const term = termOf(word);
          known = { id: term ? idOf(term) : -1, parts: humpsOf(word).map(termOf).filter(Boolean).map(idOf) };
          spellings.set(word, known);
        }
        if (known.id >= 0) sequence.push(known.id);
        if (humps && known.parts.length) humps.push(...known.parts);
      }
      return sequence;
    }

    const index = { ids, services, entries: [], names: new Names(), pods: new Names(), alerts: new Names(), hosts: new Map(), templates: [], globs: [], types: new Set(), files: new Map() };
    function add(runbook, owners, more = {}) {
      const humps = [];
      const title = encode(runbook.title, humps);
      const sequence = title.concat(encode(`${runbook.text} ${runbook.alerts.join(" ")}`, humps));
      const quotes = runbook.quoted.map((text) => ({
        text,
        pieces: text.replace(TIME, " ").split(PLACEHOLDER).map((piece) => encode(piece)).filter((piece) => piece.length),
      }));
      const entry = { owners, runbook, words: sequence.concat(humps), titleEnd: title.length, end: sequence.length, quotes, ...more };
      entry.types = runbook.quoted.flatMap(missingTypesIn);
      index.entries.push(entry);
      const kind = runbook.ofType ? runbook.title.split(" ")[0].toLowerCase() : "";
      if (kind) index.types.add(kind).add(`${kind}s`);
      for (const alert of runbook.alerts) index.alerts.add(alert, { entry, alert });
      for (const name of runbook.names ?? []) index.alerts.add(name, { entry, name });
    }

    for (const service of services) {
      for (const name of new Set([service.slug, service.name, ...service.aliases])) index.names.add(name, service);
      for (const name of new Set([service.slug, ...service.workloads ?? []])) index.pods.add(name, service);
      for (const route of service.routes ?? service.hosts.map((host) => ({ host, path: "/", pattern: "/", rank: 1 }))) {
        append(index.hosts, route.host.toLowerCase(), { ...route, service, in: route.in ?? [""] });
      }
      for (const runbook of service.runbooks) if (!runbook.generated) add(runbook, [service]);
    }
    const ownersOf = (each) => each.services.map((at) => services[at]);
    for (const runbook of files) {
      add(runbook, ownersOf(runbook));
      for (const service of ownersOf(runbook)) append(index.files, service, runbook);
    }
    for (const alert of alerts) {
      const text = [...new Set([alert.summary, alert.text])].join(" ").trim();
      const quoted = [alert.summary, alert.text].filter((said) => wordsOf(said.replace(/<\w+>/g, "")).length >= 3);
      add({ title: alert.name, url: alert.url, alerts: [alert.name], text, quoted, severity: alert.severity }, ownersOf(alert), { isAlert: true });
    }

    for (const host of index.hosts.keys()) {
      const pieces = host.split(VARIABLE);
      if (pieces.length > 1 && /[\p{L}\p{N}]/u.test(pieces.join(""))) index.templates.push({ host, pieces });
      else if (host !== "*" && host.replace(/^\*\./, "").includes("*")) index.globs.push(host);
    }

    const counts = new Int32Array(ids.size);
    const countedIn = new Int32Array(ids.size).fill(-1);
    index.entries.forEach(({ words }, number) => {
      for (const id of words) {
        if (countedIn[id] !== number) counts[id]++;
        countedIn[id] = number;
      }
    });
    const rarity = (count) => 0.25 + 0.75 * Math.log(1 + index.entries.length / (count || 1)) / Math.log(1 + index.entries.length);
    index.weights = Float64Array.from(ids, ([term, id]) => isCommon(term) ? COMMON_WEIGHT : rarity(counts[id]));
    return index;
  }

  /** Whether some values of its variables would make the host. One at the end stands for a domain, so not for "yaml". */
  function fits({ pieces }, host) {
    let at = pieces[0].length;
    if (!host.startsWith(pieces[0])) return false;
    for (const piece of pieces.slice(1, -1)) {
      const found = host.indexOf(piece, at + 1);
      if (found < 0) return false;
      at = found + piece.length;
    }
    const last = pieces.at(-1);
    return last ? host.endsWith(last) && host.length - last.length > at : host.slice(at + 1).includes(".");
  }

  /** In a host of AWS's load balancer, a star may stand anywhere, and for nothing too. */
  function fitsGlob(glob, host) {
    const pieces = glob.split("*");
    let at = pieces[0].length;
    for (const piece of pieces.slice(1, -1)) {
      const found = host.indexOf(piece, at);
      if (found < 0) return false;
      at = found + piece.length;
    }
    return host.startsWith(pieces[0]) && host.slice(at).endsWith(pieces.at(-1));
  }

  /** The routes that could be for a host, in groups, the closest first. */
  function routesFor(index, host) {
    const groups = [index.hosts.get(host) ?? []];
    if (!/\.svc(?:\.|$)/.test(host)) {
      const fitting = index.templates.filter((template) => template.host !== host && fits(template, host));
      const size = ({ pieces }) => pieces.join("").length;
      const most = fitting.reduce((best, template) => Math.max(best, size(template)), 0);
      groups.push(fitting.filter((template) => size(template) === most)
        .flatMap((template) => index.hosts.get(template.host)).map((route) => ({ ...route, isGuess: true })));
    }
    groups.push(index.globs.filter((glob) => glob !== host && fitsGlob(glob, host)).flatMap((glob) => index.hosts.get(glob)));
    const first = host.indexOf(".");
    for (let dot = first; dot > 0; dot = host.indexOf(".", dot + 1)) {
      groups.push((index.hosts.get(`*${host.slice(dot)}`) ?? []).filter((route) => !route.oneLabel || dot === first));
    }
    // A rule for any host does not make a host known.
    const own = groups.flat();
    const placesOf = (route) => route.in.filter((name) => own.some((other) => other.in.includes(name) && competes(route, other)));
    groups.push((index.hosts.get("*") ?? []).map((route) => ({ ...route, in: placesOf(route) })).filter((route) => route.in.length));
    return groups.filter((group) => group.length);
  }

  function takes(route, path) {
    try {
      return new RegExp(`^(?:${route.pattern ?? ""})`).test(path.slice(0, MAX_PATH));
    } catch {
      // An expression that Python reads and this browser does not.
      return false;
    }
  }

  const isPlain = (route) => !route.when && !route.refused;

  /** Whether both are at the same entry points, and are ranked by the same rules. */
  const competes = (one, other) => one.rankedBy === other.rankedBy
    && (!one.entryPoints || Boolean(other.entryPoints?.every((name) => one.entryPoints.includes(name))));
  const outranks = (one, other) => competes(one, other) && one.priority > other.priority;
  const beats = (one, other) => outranks(one, other)
    || (competes(one, other) && one.priority === other.priority && one.host === other.host && one.rank > other.rank);

  /** Of one environment's routes, those that get a request: the best match, and better ones that have conditions. */
  function chosen(groups, path) {
    const found = [];
    let isSettled = false;
    for (const group of groups) {
      const matching = path ? group.filter((route) => takes(route, path)) : group;
      // Only a priority puts a wildcard before a closer host.
      found.push(...matching.filter((route) => !isSettled || found.some((other) => outranks(route, other))));
      isSettled ||= matching.some(isPlain) && !group[0].isGuess;
    }
    const plain = path ? found.filter(isPlain) : [];
    return found.filter((route) => !plain.some((other) => beats(other, route)));
  }

  /** One entry for each service and outcome, with its environments. */
  function follow(groups, path) {
    const merged = new Map();
    for (const environment of new Set(groups.flat().flatMap((route) => route.in))) {
      const here = groups.map((group) => group.filter((route) => route.in.includes(environment))).filter((group) => group.length);
      for (const route of chosen(here, path)) {
        const key = JSON.stringify([route.service.slug, route.host, route.path, route.when, route.note, route.unserved, route.unseen, route.unread]);
        if (!merged.has(key)) merged.set(key, { ...route, in: new Set() });
        merged.get(key).in.add(environment);
      }
    }
    const doubt = (route) => (route.unserved ? 4 : 0) + (route.when ? 2 : 0) + (route.isGuess ? 1 : 0);
    return [...merged.values()].sort((a, b) => doubt(a) - doubt(b) || a.rank - b.rank);
  }

  const inEnvironments = (names) => ([...names].join("") ? ` in ${[...new Set(names)].join(", ")}` : "");

  function unreadOf(routes) {
    const unread = [...new Set(routes.map((route) => route.unread).filter(Boolean))];
    return unread.length ? ` Not read, and may change this: ${unread.slice(0, 3).join(", ")}.` : "";
  }

  function describe(route) {
    const address = route.host + (route.path === "/" ? "" : `${route.path.startsWith("/") ? "" : " "}${route.path}`);
    const where = inEnvironments(route.in) + (route.when ? `, only with ${route.when}` : "");
    if (route.unserved) return ["Holds the route for ", address, `${where}, which ${route.unserved}.${unreadOf([route])}`];
    const onward = route.unseen ? `, which goes to ${route.unseen}, a backend that Git does not show` : "";
    return [onward ? "Holds the route for " : "Serves ", address, `${where}${onward}${route.note ? ` (${route.note})` : ""}.${unreadOf([route])}`];
  }

  const serverOf = (route) => (route.unseen ? `the backend ${route.unseen}` : route.service.name);

  function summarize(address, routes) {
    const [first] = routes;
    const proviso = first.isGuess ? `, if it is ${first.host}` : "";
    if (first.unserved) {
      return `${first.refused ? `Nothing serves ${address}` : `${address} reaches no backend`}${inEnvironments(first.in)}${proviso}: its route ${first.unserved}.`;
    }
    const places = new Map();
    for (const route of routes.filter((one) => !one.unserved && one.when === first.when && one.isGuess === first.isGuess)) {
      const server = route.unseen ?? route.service;
      places.set(server, [serverOf(route), [...places.get(server)?.[1] ?? [], ...route.in]]);
    }
    const servers = places.size > 3 ? `${places.size} services`
      : Array.from(places.values(), ([name, names]) => name + inEnvironments(names)).join(", and by ");
    const other = routes.find((route) => route.when && !route.unserved && !places.has(route.unseen ?? route.service));
    const besides = other ? ` With ${other.when}, ${serverOf(other)} serves it${inEnvironments(other.in)}.` : "";
    return `${address} is served by ${servers}${first.when ? `, only with ${first.when}` : ""}${proviso}.${besides}`;
  }

  /** By service, the match for the hostnames and URLs in a text. */
  function findHosts(index, text) {
    const found = new Map();
    const seen = new Set();
    const isAlone = /^\S+$/.test(text.trim());
    let count = 0;
    for (const [whole, scheme, name, rest = ""] of text.matchAll(ADDRESS)) {
      const typed = name.replace(/[.-]+$/, "");
      // In a sentence, a host without a dot is just a word.
      if (seen.has(whole) || !(scheme || isAlone || /[.$]/.test(typed))) continue;
      seen.add(whole);
      const host = typed.includes("$") ? typed : typed.toLowerCase();
      const path = isAlone ? rest : rest.replace(/[.,:;)\]]+$/, "");
      const groups = routesFor(index, host.toLowerCase());
      if (!groups.length) continue;
      const matching = follow(groups, path);
      const routes = matching.length ? matching : follow(groups, "");
      const summary = matching.length ? summarize(host + path, routes) + unreadOf(routes) : `No route of ${host} matches ${path}. These have its other paths.`;
      for (const route of routes) {
        if (!found.has(route.service)) found.set(route.service, { service: route.service, reason: "host", host, summary, lines: [] });
        const match = found.get(route.service);
        const line = describe(route);
        match.serves ||= !route.unserved;
        if (match.lines.length < MAX_LINES && !match.lines.some((other) => `${other}` === `${line}`)) match.lines.push(line);
      }
      if (++count === MAX_ADDRESSES) break;
    }
    return found;
  }

  /** The services that an alert's labels point to. A namespace rules out, and decides only if it has one service. */
  function servicesNamedBy(services, labels) {
    const { namespace } = labels;
    const here = services.filter(({ namespaces }) => !namespace || !namespaces || namespaces.includes(namespace));
    for (const key of ["deployment", "statefulset", "daemonset", "cronjob", "workload", "job_name", "pod", "service", "app", "job"]) {
      const value = labels[key]?.split("/").pop() ?? "";
      const isMade = key === "pod" || key === "job_name";
      const fit = (service) => Math.max(0, ...[service.slug, ...service.workloads ?? []]
        .filter((name) => value === name || (isMade && value.startsWith(`${name}-`))).map((name) => name.length));
      const best = value ? here.reduce((most, service) => Math.max(most, fit(service)), 0) : 0;
      // These report on other things, which their own name says nothing of.
      if (/state-metrics|exporter|kubelet/.test(value) && !/state.?metrics|exporter/i.test(labels.alertname ?? "")) continue;
      if (best) return here.filter((service) => fit(service) === best);
      if (value && isMade) return [];
    }
    const residents = here.filter(({ namespaces }) => namespace && namespaces);
    return residents.length === 1 ? residents : [];
  }

  function readQuery(index, pasted, labels) {
    // Colour codes and the escapes of a JSON log would stick to the word that follows.
    const plain = pasted.slice(0, MAX_TEXT).replace(/\x1b?\[[\d;]+m\b|\x1b\[[\d;]*m|\\u[\da-f]{4}|\\[nrt]/g, " ");
    const text = plain.replace(TIME, " ");
    const words = Array.from(text.matchAll(WORD), (match) => ({ word: match[0], lower: match[0].toLowerCase(), end: match.index + match[0].length }));
    const query = {
      text: text.trim(), hosts: findHosts(index, plain), isAddress: /^\S+$/.test(plain.trim()),
      types: new Set(missingTypesIn(text)), words: new Set(words.map((word) => word.lower)),
      alerts: new Map(), files: new Set(), named: new Map(), terms: new Set(), pairs: new Set(),
      has: new Uint8Array(index.ids.size), isName: new Uint8Array(index.ids.size),
      // Of the words that are neither noise nor a service's name.
      weight: 0,
    };
    const host = query.hosts.size ? "" : loneHost(plain.trim());
    for (const { values, from, to } of index.alerts.find(words)) {
      // A name that is an everyday word counts only as it is spelt, or alone.
      const isClear = (name) => to > from || words.length < 3 || /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(name) || (/^\p{Lu}/u.test(name) && words[from].word === name);
      for (const { entry, alert, name } of values) {
        if (alert && isClear(alert)) query.alerts.set(entry, alert);
        else if (name && isClear(name)) query.files.add(entry);
      }
    }
    // An alert or a custom type may have dots in its name, and Kubernetes' own names are for no route.
    const isName = [...query.alerts.values()].some((alert) => alert.toLowerCase() === host)
      || index.services.some(({ slug }) => slug === host) || index.types.has(host.split(".")[0]);
    query.unknownHost = isName || /\.svc(?:\.|$)/.test(host) ? "" : host;
    // Of several alerts in one notification, the labels are those of one.
    const isLabelled = (alert) => alert === labels.alertname;
    if ([...query.alerts.values()].some(isLabelled)) {
      query.alerts = new Map([...query.alerts].filter(([, alert]) => isLabelled(alert)));
      query.files.clear();
    }
    const name = (service, bonus) => query.named.set(service, Math.max(bonus, query.named.get(service) ?? 0));
    for (const { service, serves } of query.hosts.values()) if (serves) name(service, query.isAddress ? BONUS.service : BONUS.host);
    for (const names of [index.names, index.pods]) {
      for (const { values, from, to } of names.find(words)) {
        POD_SUFFIX.lastIndex = words[to].end;
        const isPod = POD_SUFFIX.test(text);
        if (!isPod && names === index.pods) continue;
        for (const service of values) name(service, isPod ? BONUS.pod : BONUS.service);
        for (let at = from; at <= to; at++) words[at].isName = true;
      }
    }
    // Labels also name the exporter that reported, so they know better than the rest of the text.
    const labelled = servicesNamedBy(index.services, labels);
    const isSure = labelled.length || (labels.alertname && labels.namespace);
    for (const [service, bonus] of isSure ? query.named : []) query.named.set(service, Math.min(bonus, BONUS.host));
    for (const service of labelled) name(service, BONUS.pod);
    query.subjects = [...query.named.keys()].filter((service) => query.named.get(service) === BONUS.pod);

    const spellings = new Map();
    const termsOf = (word) => {
      const term = termOf(word);
      const parts = index.ids.has(term) || isIdentifier(term) ? [] : humpsOf(word);
      return (parts.length ? parts.map(termOf) : [term]).filter(Boolean);
    };
    let previous = -1;
    for (const { word, isName } of words) {
      if (!spellings.has(word)) spellings.set(word, termsOf(word));
      for (const term of spellings.get(word)) {
        const id = index.ids.get(term) ?? -1;
        if (id >= 0 && previous >= 0) query.pairs.add(pairOf(previous, id));
        previous = id;
        if (query.terms.has(term)) continue;
        query.terms.add(term);
        if (id >= 0) {
          query.has[id] = 1;
          query.isName[id] = isName ? 1 : 0;
        }
        if (isName || isCommon(term)) continue;
        query.weight += id >= 0 ? index.weights[id] : isIdentifier(term) ? 0 : UNKNOWN_WEIGHT;
      }
    }
    return query;
  }

  /** The weight of the weightiest error that the runbook quotes and the query holds whole, or 0. */
  function quotedWeight({ weights }, query, entry, isStranger) {
    let best = 0;
    for (const { text, pieces } of entry.quotes) {
      const isWhole = pieces.every((piece) => piece.every((id, at) => query.has[id] && (!at || query.pairs.has(pairOf(piece[at - 1], id)))));
      if (!isWhole || !(isMessage(text) || text === query.text) || (isStranger && isGeneric(text))) continue;
      const ids = pieces.flat();
      // "not found" says too little, but "no such host" is enough.
      const telling = ids.filter((id) => weights[id] > COMMON_WEIGHT && !query.isName[id]).length;
      if (telling < (ids.length === 2 && /^(?:not?|error|failed) /i.test(text) ? 2 : 1)) continue;
      const weight = ids.reduce((sum, id) => sum + weights[id], BONUS.quote + (query.text.includes(text) ? BONUS.verbatim : 0));
      best = Math.max(best, isCommand(text) && text !== query.text ? weight / 4 : weight);
    }
    return best;
  }

  function compare({ weights }, query, entry, seenIn, number) {
    const { words, titleEnd, end } = entry;
    let score = 0, shared = 0, sharedWeight = 0, run = 0, longestRun = 0, pairs;
    for (let at = 0; at < words.length; at++) {
      const id = words[at];
      if (!query.has[id]) continue;
      const isTelling = weights[id] > COMMON_WEIGHT && !query.isName[id];
      if (seenIn[id] !== number) {
        seenIn[id] = number;
        score += weights[id] * (at < titleEnd ? 1.2 : 1) * (query.isName[id] ? 0.3 : 1);
        if (isTelling) {
          shared++;
          sharedWeight += weights[id];
        }
      }
      const pair = at > 0 && at < end && query.has[words[at - 1]] ? pairOf(words[at - 1], id) : -1;
      if (pair < 0 || !query.pairs.has(pair)) run = 0;
      else if (!(pairs ??= []).includes(pair)) {
        pairs.push(pair);
        if (isTelling) score += (weights[words[at - 1]] + weights[id]) / 2;
      }
      if (isTelling) longestRun = Math.max(longestRun, ++run);
    }
    return { score, shared, longestRun, coverage: query.weight && sharedWeight / query.weight };
  }

  /** The runbooks of all types are worded alike, so only the whole name of the kind tells them apart. */
  function namesKind(query, { runbook }) {
    const kind = runbook.title.split(" ")[0].toLowerCase();
    return !query.types.size && (query.words.has(kind) || query.words.has(`${kind}s`));
  }

  function rank(index, query) {
    const seenIn = new Int32Array(index.ids.size).fill(-1);
    const matches = [];
    index.entries.forEach((entry, number) => {
      const isMissing = entry.types.some((type) => query.types.has(type));
      if (entry.runbook.ofType && !isMissing && !namesKind(query, entry)) return;
      const { score, shared, longestRun, coverage } = compare(index, query, entry, seenIn, number);
      const alert = query.alerts.get(entry);
      const bonusOf = (service) => query.named.get(service) ?? 0;
      const service = entry.owners.reduce((best, other) => (bonusOf(other) > bonusOf(best) ? other : best), entry.owners[0]);
      const named = bonusOf(service);
      // The text comes from one service's pod, and this is about another that it does not name.
      const isStranger = Boolean(query.subjects.length && service && named < BONUS.service);
      // What someone wrote about this very type comes before what is generated for it.
      const ofMissing = isMissing ? BONUS.type * (entry.runbook.ofType ? 1 : 2) : 0;
      const quoted = ofMissing + (shared && quotedWeight(index, query, entry, isStranger));
      const clues = shared + (named >= BONUS.service ? 1 : 0);
      const isSimilar = longestRun >= 3 || coverage > 0.99 || (clues >= 2 && coverage >= MIN_COVERAGE)
        || (clues >= 4 && coverage >= MIN_COVERAGE / 2) || (named === BONUS.pod && shared >= 1)
        || (named >= BONUS.service && shared >= 2) || (isStranger && shared && quotedWeight(index, query, entry, false));
      const isNamed = alert || query.files.has(entry);
      if (!isNamed && !quoted && !isSimilar) return;
      const isClear = isNamed || quoted || longestRun >= 3 || (named === BONUS.pod && shared >= 2);
      matches.push({
        service, runbook: entry.runbook, alert, isAlert: entry.isAlert, isStranger,
        reason: alert ? "alert" : isNamed ? "name" : quoted ? "quote" : "words",
        isWeak: !isNamed && !quoted && (isStranger ? longestRun < 3 : !isClear),
        // An alert's own page follows the runbooks that answer it.
        score: (score + quoted) * (entry.isAlert ? 0.8 : 1) + (isNamed ? BONUS.alert / (entry.isAlert ? 2 : 1) : 0) + (isClear ? named : named * Math.max(coverage, 0.3) / 2),
      });
    });
    matches.sort((a, b) => b.score - a.score);
    return matches.filter((match) => match.reason !== "words" || match.score > matches[0].score / 3 || match.isStranger);
  }

  function runbooksOf(index, service) {
    return [...service.runbooks, ...index.files.get(service) ?? []]
      .filter((runbook) => !runbook.ofType)
      .sort((a, b) => a.generated - b.generated)
      .map((runbook) => ({ service, runbook, reason: "service" }));
  }

  /** An alert that only its summary names leads to its runbooks as its name would. */
  function withRunbooksOfAlerts(index, matches) {
    const [first] = matches;
    if (!first?.isAlert || first.reason !== "quote") return matches;
    const alert = first.runbook.title;
    const answering = index.entries.filter(({ runbook, isAlert }) => !isAlert && runbook.alerts.includes(alert));
    const added = answering.map(({ runbook, owners }) => ({ service: owners[0], runbook, alert, reason: "alert" }));
    return [...added, { ...first, alert, reason: "alert" }, ...matches.slice(1).filter(({ runbook }) => !added.some((one) => one.runbook === runbook))];
  }

  /** The host, if the text is just a URL or a hostname. Names of files, types and classes have dots too. */
  function loneHost(text) {
    const [, scheme, host] = text.match(LONE_ADDRESS) ?? [];
    return scheme || (host?.includes(".") && !/\p{Ll}\p{Lu}|\.\p{Lu}\p{Ll}/u.test(host)) ? host.toLowerCase() : "";
  }

  /** Its words are no evidence: only a runbook that has it whole, or the service that it starts with, may help. */
  function aboutUnknownHost(index, host) {
    const quoting = index.entries.filter(({ runbook }) => [runbook.title, runbook.text, ...runbook.alerts, ...runbook.quoted].join(" ").toLowerCase().includes(host));
    const [label] = host.split(".");
    const namesakes = index.services.filter(({ slug, workloads = [] }) => slug === label || workloads.includes(label));
    return [
      ...quoting.map(({ runbook, owners, isAlert }) => ({ service: owners[0], runbook, isAlert, reason: "quote" })),
      ...namesakes.map((service) => ({ service, reason: "host", host, summary: unknownHost(host), lines: [["The host only starts with its name."]] })),
    ];
  }
  const unknownHost = (host) => `No route in the catalog has the host ${host}. DNS, a CDN or a chart that was not rendered may lead it to a service.`;

  function answer(index, query) {
    const hosts = [...query.hosts.values()];
    if (query.unknownHost) return aboutUnknownHost(index, query.unknownHost);
    if (hosts.length && query.isAddress) return [...hosts, ...hosts.flatMap(({ service, serves }) => serves ? runbooksOf(index, service) : [])];
    if (!query.weight && !query.alerts.size && !query.files.size && !hosts.length) {
      return [...query.named.keys()].flatMap((service) => {
        const own = runbooksOf(index, service);
        return own.length ? own : { service, reason: "service" };
      });
    }
    let matches = withRunbooksOfAlerts(index, rank(index, query));
    if (matches[0]?.alert) matches = matches.filter(({ reason }) => reason !== "words");
    const named = [...query.named.keys()].filter((service) => query.named.get(service) >= BONUS.service);
    const ofAlert = matches.find(({ isAlert, alert }) => isAlert && alert)?.service;
    const subjects = query.subjects.length ? query.subjects : named.length ? named : [ofAlert].filter(Boolean);
    const responses = subjects.slice(0, 3).map((service) => ({ service, runbook: service.runbooks.find(({ generated }) => generated), reason: "first" }));
    // They come after what clearly fits, and a pod's own among the first three.
    const clear = query.subjects.length ? matches.filter(({ isWeak, isStranger }) => !isWeak || !isStranger) : matches;
    const at = query.subjects.length ? Math.min(2, clear.findLastIndex(({ isWeak }) => !isWeak) + 1) : Math.min(3, clear.length);
    const rest = [...clear.slice(at), ...matches.filter((match) => !clear.includes(match))];
    const servers = hosts.filter(({ service }) => !responses.some((one) => !one.runbook && one.service === service));
    // A hostname within a line is weak evidence.
    const [strong, weak] = [rest.filter(({ isWeak }) => !isWeak), rest.filter(({ isWeak }) => isWeak)];
    const isOnlyNamed = !query.subjects.length && !matches.length;
    return [...clear.slice(0, at), ...(isOnlyNamed ? [...servers, ...responses] : [...responses, ...strong, ...weak.slice(0, 3), ...servers, ...weak.slice(3)])];
  }

  /** Cuts a text into pieces, and marks those that the query has too. */
  function highlight(terms, text) {
    const words = Array.from(text.matchAll(WORD), ({ 0: word, index: start }) => {
      const hits = [word, ...humpsOf(word)].map(termOf).filter((term) => terms.has(term));
      return { start, end: start + word.length, isHit: hits.length > 0, isIgnored: !termOf(word), isTelling: !hits.every(isCommon) };
    }).filter((word) => !word.isIgnored);
    const pieces = [];
    let done = 0;
    for (let from = 0; from < words.length; from++) {
      if (!words[from].isHit) continue;
      let to = from;
      while (words[to + 1]?.isHit) to++;
      if (words.slice(from, to + 1).some((word) => word.isTelling)) {
        pieces.push({ text: text.slice(done, words[from].start) }, { text: text.slice(words[from].start, words[to].end), isMarked: true });
        done = words[to].end;
      }
      from = to;
    }
    return [...pieces, { text: text.slice(done) }];
  }

  /**
   * Returns a function from pasted text, and the labels in it, to `{matches, highlight}`. The matches come best first,
   * each with a `reason` (alert, name, quote, words, host, service or first), a `service` unless it is of none and,
   * unless it is the service itself, a `runbook`. An alert's own page stands as a runbook, with `isAlert`.
   * A host's match also has a `summary`, and `lines` that are each the text before an address, it, and the text after.
   * `nothing` is what to say if there is no match, where more is known than that.
   * The function's `knows` tells whether a runbook or an alert has a word.
   */
  globalThis.createLookup = (services, { runbooks = [], alerts = [] } = {}) => {
    const index = buildIndex(services, runbooks, alerts);
    const lookup = (text, labels = {}) => {
      const query = readQuery(index, text, labels);
      const nothing = query.unknownHost ? `No match. ${unknownHost(query.unknownHost)}` : "";
      return { matches: answer(index, query).slice(0, MAX_RESULTS), nothing, highlight: (shown) => highlight(query.terms, shown) };
    };
    return Object.assign(lookup, { knows: (word) => !termOf(word) || index.ids.has(termOf(word)) });
  };
  globalThis.servicesNamedBy = servicesNamedBy;
})();
