// The forms and results of the lookup and the triage. The address holds the triage's state, and nothing that was pasted.
(() => {
  // Under instant navigation, a script may arrive after its page has been left.
  // The page of an alert loads this for the data alone.
  if (!document.currentScript.isConnected || !document.getElementById("lookup-form")) return;
  const { services, environments = [], runbooks: files = [], alerts = [] } = window.serviceCatalog;
  const RISKS = { read: "Read-only", unknown: "Unclassified steps", change: "Makes changes", destructive: "Destructive" };
  const MAX_CHOICES = 60;
  const MAX_LINKS = 6;
  const MAX_ALERTS = 20;
  const byId = (id) => document.getElementById(id);
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.flat(Infinity).filter(Boolean));
    return made;
  }
  const link = (href, ...children) => element("a", { href }, children);
  const badge = (kind, text) => [" ", element("span", { className: `sc-badge sc-${kind}` }, text)];
  const button = (text, onclick) => element("button", { type: "button", className: "sc-button", onclick }, text);
  const quiet = (...children) => element("p", { className: "sc-quiet" }, children);
  const title = (...children) => element("p", { className: "sc-result-title" }, children);
  const disabledBadge = (service) => service && !service.enabled && badge("off", "Disabled");
  const runbookBadges = ({ risk, generated, ofType }) => [risk && badge(risk, RISKS[risk]), (generated || ofType) && badge("generated", "Generated")];
  const ownership = ({ owner, ownerNote, contact }) => [owner ? `Owner: ${owner}` : "No owner recorded", ownerNote && ` (${ownerNote})`, contact && ` · ${contact}`];

  /** Fills a container with the first few items. The rest come on request, which keeps a large answer fast. */
  function paged(container, items, first, noun, render) {
    let shown = 0;
    const more = button("", () => {
      const [added] = show(25);
      if (added.tabIndex < 0) added.tabIndex = -1;
      added.focus();
    });
    function show(count) {
      const added = items.slice(shown, shown += count).map(render);
      container.append(...added);
      more.textContent = `Show more ${noun} (${items.length - shown})`;
      if (shown >= items.length) more.remove();
      return added;
    }
    show(first);
    return [container, shown < items.length && more];
  }
  const results = (...rest) => paged(element("ol", { className: "sc-results" }), ...rest);

  function present(id, status, ...content) {
    const [line, body] = byId(id).children;
    line.textContent = status;
    body.replaceChildren(...content.flat(Infinity).filter(Boolean));
  }

  function remember(name, value) {
    const state = new URLSearchParams(location.search);
    if (value) state.set(name, value);
    else state.delete(name);
    scLabels.rewrite(state);
  }

  /** The theme's search takes `?q=` for its own if the address could not be changed before the theme started. */
  function closeThemesSearch() {
    const toggle = byId("__search");
    // On the window, this comes after every listener that a theme has on the document.
    window.addEventListener("DOMContentLoaded", () => {
      if (!toggle?.checked) return;
      document.querySelector(".md-search__form")?.reset();
      document.activeElement.blur();
      if (toggle.checked) toggle.click();
    }, { once: true });
  }

  /** Keeps the longest match and what surrounds it. */
  function excerpt(pieces) {
    const best = pieces.reduce((a, b) => (b.isMarked && (!a.isMarked || b.text.length > a.text.length) ? b : a));
    const start = pieces.slice(0, pieces.indexOf(best)).reduce((sum, piece) => sum + piece.text.length, 0);
    const text = pieces.map((piece) => piece.text).join("");
    const from = start > 100 ? text.lastIndexOf(" ", start - 70) + 1 : 0;
    const space = text.indexOf(" ", Math.max(from + 220, best.isMarked ? start + best.text.length : 0));
    const to = space < 0 ? text.length : space;
    let at = 0;
    const kept = pieces.map((piece) => {
      const offset = at;
      at += piece.text.length;
      return { ...piece, text: piece.text.slice(Math.max(0, from - offset), Math.max(0, to - offset)) };
    });
    return [{ text: from ? "\u2026 " : "" }, ...kept, { text: to < text.length ? " \u2026" : "" }];
  }
  const marked = (pieces) => pieces.map(({ text, isMarked }) => (text && isMarked ? element("mark", {}, text) : text));

  function matchItem({ service, runbook, alert, host, lines, isAlert, isStranger, reason }, highlight, labels) {
    const name = service && link(scLabels.added(service.url, labels), marked(highlight(service.name)));
    if (!runbook) {
      return element("li", {}, title(name, disabledBadge(service)), quiet(ownership(service)),
        (lines ?? [host ? ["Serves ", host] : [reason === "first" ? "The text names this service." : "It has no runbooks."]]).map(([before, address, after]) =>
          element("p", { className: "sc-excerpt" }, before, address && element("mark", {}, address), after)));
    }
    const known = alerts.find((each) => each.name === alert);
    const badges = isAlert ? [badge("generated", "Alert"), runbook.severity && badge("off", runbook.severity)] : runbookBadges(runbook);
    return element("li", {},
      title(link(scLabels.added(runbook.url, labels), marked(highlight(runbook.title))), badges, isStranger && !alert && badge("off", "Another service")),
      service && quiet(name, disabledBadge(service), " · ", ownership(service)),
      alert && !isAlert && element("p", { className: "sc-excerpt" }, "Alert: ", element("mark", {}, alert), known?.summary && ` · ${known.summary}`),
      runbook.text && !(known?.summary && !isAlert) && element("p", { className: "sc-excerpt" }, marked(excerpt(highlight(runbook.text)))));
  }

  function lookupStatus({ matches, nothing }) {
    if (!matches.length) return nothing || "No match. Try the error message alone, or the name of the service.";
    const [{ reason, service, host, summary }] = matches;
    const alike = matches.filter((match) => match.reason === reason && !match.isAlert).length;
    const subject = matches.find((match) => match.reason === "first")?.service;
    const others = matches.some((match) => match.isStranger) ? " The runbooks marked below are of other services." : "";
    if (matches[0].isAlert && reason !== "alert") return "An alert has some of the same words. Check what it means.";
    return {
      alert: (alike ? `${counted(alike, "runbook")} for this alert.` : "No runbook answers this alert, so start from what it means.")
        + (subject ? ` It concerns ${subject.name}.` : ""),
      name: `${counted(alike, "runbook")} of this name.`,
      first: `No runbook of ${service?.name} clearly fits${matches[0].runbook ? ", so start with its first response" : ""}.${others}`,
      quote: (alike > 1 ? "Several runbooks quote part of this text. Check the service." : "One runbook quotes this error.")
        + (matches[0].isStranger ? ` It is of ${service.name}, and the text comes from ${subject.name}.` : ""),
      words: "These runbooks have some of the same words. Check the symptoms.",
      host: summary ?? `${host} is served by ${alike > 1 ? counted(alike, "service") : service?.name}.`,
      service: matches.every((match) => match.service === service) ? `Runbooks of ${service?.name}.` : "Runbooks of these services.",
    }[reason];
  }

  /** What is known of a notification besides its firing alerts. */
  function remarksOn({ firing, resolved, announced, isCut }) {
    return [
      resolved.length && `${counted(resolved.length, "resolved alert")} left out.`,
      announced > firing.length && `The title counts ${announced} firing alerts, but the text does not list them all.`,
      firing.length > 1 && firing.some(({ hasStatus }) => !hasStatus) && "The text does not say which are still firing.",
      isCut && "The text is too long, so its end was not read.",
    ].filter(Boolean);
  }

  /** The best result, as a title and a link. */
  function leadOf({ matches: [best], labels }) {
    if (!best) return [];
    const title = [best.runbook?.title, best.service?.name].filter(Boolean).join(" \u00b7 ");
    return [[title, scLabels.added((best.runbook ?? best.service).url, labels)]];
  }

  // A runbook's file may be named after an alert that no rule here defines.
  const alertOf = ({ matches: [best] }) => best?.alert ?? (best?.reason === "name" ? best.runbook.names?.[0] : undefined);

  const listOf = ({ matches, highlight, labels }, first) => matches.length && results(matches, first, "runbooks", (match) => matchItem(match, highlight, labels));

  function alertItem(answer) {
    const { alertname = alertOf(answer) ?? "An alert", ...labels } = answer.labels;
    return element("div", { className: "sc-alert" },
      element("h3", {}, alertname),
      element("p", { className: "sc-alert-labels" }, Object.entries(labels).map(([key, value]) => [element("code", {}, `${key} = ${value}`), " "])),
      quiet(lookupStatus(answer)), listOf(answer, 3));
  }

  function showLookup(lookup, text, isFromLink) {
    const notification = scNotification.read(text);
    const { firing, resolved } = notification;
    const show = (status, ...content) => present("lookup-results", status.join(" "), ...content);
    const share = (answers) => scShare(() => answers().flatMap(leadOf));
    const showOne = (answer, before, after) =>
      show([...before, lookupStatus(answer), ...after], listOf(answer, 8), answer.matches.length && share(() => [answer]));

    // Only an alert's labels go on to its runbook. In a log line, the same words may mean anything.
    const whole = !notification.isSure && lookup(text, firing[0]?.labels ?? {});
    const named = whole && alertOf(whole);
    if (whole && !((named || isFromLink) && firing.length + resolved.length)) return showOne({ ...whole, labels: {} }, [], []);
    if (!firing.length) {
      const answer = lookup(resolved.map(({ labels, text }) => labels.alertname ?? text).join("\n"));
      return showOne({ ...answer, labels: {} }, [`Nothing is firing: the text has only ${counted(resolved.length, "resolved alert")}.`], []);
    }

    // A template may name the alert once, above all of them.
    const names = new Set([named, ...[...firing, ...resolved].map(({ labels }) => labels.alertname)].filter(Boolean));
    function answerTo({ labels, text }) {
      const answer = lookup(text, labels);
      const isNameless = !labels.alertname && !alertOf(answer) && names.size === 1;
      return { ...(isNameless ? lookup(`${[...names]}\n${text}`, labels) : answer), labels };
    }
    if (firing.length === 1) return showOne(answerTo(firing[0]), [], remarksOn(notification));
    const isKnown = firing.every(({ hasStatus }) => hasStatus);
    show([`${counted(firing.length, isKnown ? "firing alert" : "alert")}.`, ...remarksOn(notification)],
      paged(element("div"), firing, MAX_ALERTS, "alerts", (alert) => alertItem(answerTo(alert))), share(() => firing.map(answerTo)));
  }

  function startLookup(asked) {
    // In a pack, the labels of the address may be those of a runbook.
    const { labels, owner } = scLabels.inAddress();
    const lines = owner && owner !== document ? [] : Object.entries(labels).map(([key, value]) => `${key} = ${value}`);
    const initial = [...(asked ? [asked] : []), ...lines].join("\n");
    const query = lines.length ? scLabels.without(location.search) : new URLSearchParams(location.search);
    query.delete("q");
    query.delete("text");
    if (asked !== null || lines.length) scLabels.rewrite(query);
    if (asked !== null) closeThemesSearch();

    const field = byId("lookup-text");
    let lookup;
    const prepare = () => (lookup ??= createLookup(services, window.serviceCatalog));
    function show() {
      if (field.value.trim()) showLookup(prepare(), field.value, lines.length > 0 && field.value === initial);
      else present("lookup-results", "");
      scPasted.keep(field.value, (word) => prepare().knows?.(word));
    }
    field.addEventListener("input", show);
    field.value = initial || scPasted.recall();
    show();
    // The index is ready by the time that someone has pasted.
    setTimeout(prepare);
  }

  function pathItem(from, links) {
    const kind = ({ startUp, runTime, entrance }) => [startUp && "start-up", runTime && "run-time", entrance && "way in from outside"].filter(Boolean).join(" and ");
    const step = (one) => [` \u2192 ${services[one.to].slug} `, element("small", {}, `(${kind(one)})`)];
    if (links.length <= MAX_LINKS) return element("li", {}, services[from].slug, links.map(step));
    const skipped = links.slice(2, -2);
    const kinds = kind({ startUp: skipped.some((one) => one.startUp), runTime: skipped.some((one) => one.runTime) });
    return element("li", {}, services[from].slug, links.slice(0, 2).map(step),
      ` \u2192 ${skipped.length.toLocaleString("en")} more `, element("small", {}, `(${kinds})`), links.slice(-2).map(step));
  }

  function causeItem(triage, cause, among, red) {
    const service = services[cause];
    const explained = triage.explained(cause, among);
    const needers = explained.filter((at) => at !== cause);
    const runbooks = [...service.runbooks, ...files.filter((file) => file.services.includes(cause))].filter((runbook) => !runbook.ofType).sort((a, b) => a.generated - b.generated);
    return element("li", {},
      title(link(service.url, service.name), red.includes(cause) && badge("bad", "Red itself"), disabledBadge(service),
        explained.length > 1 && badge("share", `Explains ${explained.length} of ${red.length}`)),
      quiet(ownership(service)),
      needers.length && [quiet("Needed by"), paged(element("ul"), needers, 6, "paths", (at) => pathItem(at, triage.path(at, cause)))],
      quiet(runbooks.length ? "Runbooks" : "It has no runbooks."),
      runbooks.length && paged(element("ul"), runbooks, 8, "runbooks",
        (runbook) => element("li", {}, link(runbook.url, runbook.title), runbookBadges(runbook))));
  }

  function listed(names) {
    return names.slice(0, 8).join(", ") + (names.length > 8 ? ` and ${names.length - 8} more` : "");
  }

  function showDiagnosis(triage, red, unknown, environment) {
    let note = unknown.length ? `Not in the catalog: ${listed(unknown)}. ` : "";
    if (!red.length) return present("triage-results", note);
    const absent = red.map((at) => services[at]).filter((service) => service.absent?.includes(environment));
    if (absent.length) note += `Not deployed in ${environment}: ${listed(absent.map((service) => service.slug))}. `;
    else if (environment) note += `Following the links of ${environment}. `;
    const { groups, alone } = triage.diagnose(red);
    const causes = (group, first) => results(group.causes(), first, "causes", (cause) => causeItem(triage, cause, group.red, red));
    if (groups[0]?.red.length === red.length) {
      const tied = groups[0].causes().tied.map((at) => services[at].name);
      const [name] = tied;
      const status = red.length > 1 ? (tied.length > 1 ? `${tied.length} causes tie, and are equally likely: ${listed(tied)}.` : `The likely common cause is ${name}.`) : `Only ${name} is red. Start there, then go upstream.`;
      return present("triage-results", note + status, causes(groups[0], 5));
    }
    const heading = (text) => element("h3", {}, text);
    const unsure = red.filter((at) => services[at].mayNeedMore).map((at) => services[at].slug);
    const verdict = unsure.length
      ? `is known, but there may be one: Git shows only part of the dependencies of ${listed(unsure)}. Their pages say what would reveal more.`
      : "was found. Treat them as separate problems.";
    present("triage-results",
      `${note}No shared cause ${groups.length ? `explains all ${red.length}, so they are grouped.` : verdict}`,
      paged(element("div"), groups, 5, "groups",
        (group) => element("div", {}, heading(`Shared by ${listed(group.red.map((at) => services[at].slug))}`), causes(group, 3))),
      alone.length && [heading(unsure.length ? "With no known link to the others" : "On their own"), results(alone, 10, "services", (at) => causeItem(triage, at, [at], red))]);
  }

  /** The first of those that run the most of the red services, which is production where that has them all. */
  function likelyEnvironment(red) {
    const lacking = (name) => red.filter((at) => services[at].absent?.includes(name)).length;
    return environments.reduce((best, name) => (lacking(name) < lacking(best) ? name : best), environments[0]);
  }

  function startTriage(initial, initialEnvironment) {
    const triages = new Map();
    const triageIn = (name) => triages.get(name) ?? triages.set(name, createTriage(services, name)).get(name);
    const triage = triageIn(environments[0]);
    let chosen = environments.includes(initialEnvironment) ? initialEnvironment : undefined;
    const place = element("select", { id: "triage-environment" }, environments.map((name) => new Option(name, name)));
    place.addEventListener("change", () => {
      chosen = place.value;
      show();
      remember("env", chosen);
    });
    if (environments.length) byId("triage-form").append(element("label", { htmlFor: place.id }, "Where they are red"), place);
    const filter = byId("triage-filter");
    const choices = byId("triage-choices");
    const searchable = services.map(({ slug, name, aliases }, at) => ({ at, slug, text: [slug, name, ...aliases].join(" ").toLowerCase() }))
      .sort((a, b) => (a.slug < b.slug ? -1 : 1));
    const red = new Set();
    const unknown = new Set();

    function add(list) {
      for (const entry of list.split(",").map((name) => name.trim()).filter(Boolean)) {
        const at = triage.resolve(entry);
        if (at === undefined) unknown.add(entry);
        else red.add(at);
      }
    }

    function matching() {
      const words = filter.value.toLowerCase().split(/\s+/);
      const exact = triage.resolve(filter.value);
      const found = searchable.filter(({ at, text }) => at !== exact && words.every((word) => text.includes(word))).map(({ at }) => at);
      return exact === undefined ? found : [exact, ...found];
    }

    function showChoices() {
      const found = matching();
      choices.replaceChildren(...found.slice(0, MAX_CHOICES).map((at) => {
        const onchange = ({ target }) => change(() => (target.checked ? red.add(at) : red.delete(at)));
        const { slug } = services[at];
        return element("label", {}, element("input", { type: "checkbox", value: slug, checked: red.has(at), onchange }), slug);
      }));
      const count = found.length > MAX_CHOICES ? `Showing ${MAX_CHOICES} of ${counted(found.length, "service")}: type to narrow them. ` : "";
      byId("triage-hint").textContent = found.length || filter.value.includes(",")
        ? `${count}Enter ticks the first match, or a list with commas.` : "No service has that name.";
    }

    function show() {
      const remover = (forget) => () => {
        change(forget);
        // The button is gone, and the focus would fall back to the top of the page.
        (byId("triage-chosen").querySelector("button") ?? filter).focus();
      };
      const chips = [...red].map((at) => [services[at].slug, () => red.delete(at)])
        .concat([...unknown].map((name) => [name, () => unknown.delete(name)]));
      byId("triage-chosen").replaceChildren(...chips.slice(0, MAX_CHOICES).map(([name, forget]) =>
        Object.assign(button(name, remover(forget)), { className: "sc-button sc-red", ariaLabel: `Untick ${name}` })));
      if (chips.length > 1) {
        byId("triage-chosen").append(button(`Untick all ${chips.length}`, remover(() => [red, unknown].forEach((set) => set.clear()))));
      }
      for (const box of choices.querySelectorAll("input")) box.checked = red.has(triage.resolve(box.value));
      const environment = chosen ?? likelyEnvironment([...red]);
      place.value = environment;
      showDiagnosis(triageIn(environment), [...red], [...unknown], environment);
    }

    function change(action) {
      action();
      show();
      // What names no service may be anything that was pasted.
      remember("down", [...red].map((at) => services[at].slug).join(","));
    }

    filter.addEventListener("input", showChoices);
    filter.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !filter.value.trim()) return;
      const [first] = matching();
      if (filter.value.includes(",")) change(() => add(filter.value));
      else if (first === undefined) return;
      else change(() => red.add(first));
      filter.value = "";
      showChoices();
    });
    add(initial);
    showChoices();
    show();
  }

  const state = new URLSearchParams(location.search);
  for (const form of [byId("lookup-form"), byId("triage-form")]) {
    form.addEventListener("submit", (event) => event.preventDefault());
    form.hidden = false;
  }
  startLookup(state.get("q") ?? state.get("text") ?? window.scAsk?.take() ?? null);
  startTriage(state.getAll("down").join(","), state.get("env"));
  // A shared address opens on its answer, which on a phone is a screen or two down.
  const answer = byId(state.has("down") ? "triage-results" : "lookup-results");
  const isFresh = !location.hash && performance.getEntriesByType("navigation")[0]?.type !== "back_forward" && !history.state?.place;
  const reveal = () => answer.getBoundingClientRect().top > innerHeight * 0.6 && answer.scrollIntoView();
  if (answer.firstElementChild.textContent && isFresh) {
    if (document.readyState === "complete") setTimeout(reveal);
    else addEventListener("load", () => setTimeout(reveal));
  }
})();
