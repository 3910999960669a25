import "./globals.js";
import "./offer.js";
import "./commands.js";
import "./ticks.js";
import "./environment.js";
import "./steps.js";
// Gives each runbook its fields, environment box and actions, and draws its steps whenever any of them may have changed.
(() => {
  // Under instant navigation, a script may arrive after its page has been left.
  const script = document.currentScript;
  if (!script.isConnected) return;
  const { button, copy, make, say } = window.scControls;
  const { copySteps, mark, worst } = window.scSteps;
  const HEADINGS = { read: "Read-only", unknown: "Unclassified steps", change: "Makes changes", destructive: "Destructive" };
  const drawers = [];
  const drawAll = () => drawers.forEach((draw) => draw());
  const choice = window.scEnvironment(drawAll);

  function actionsOf(steps, { name, stamp }, ticks, chosen) {
    const actions = make("div", { className: "sc-actions" });
    const reads = () => steps.filter(({ risk, element }) => risk === "read" && !element.hidden);
    const mixed = () => (reads().some((step) => step.label().length) ? ["These are the steps of several environments. Choose one to copy only its own."] : []);
    const copyReads = button("Copy the read-only steps", () => copySteps(reads(), actions, [...mixed(), ...reads().flatMap(({ notes }) => notes)]));
    if (reads().length) actions.append(copyReads);
    actions.append(
      button("Copy incident notes", async () => ((await copy(ticks.notes(name, stamp, chosen()))) ? "Copied" : "Failed")),
      button("Clear ticks", () => {
        if (!confirm(`Clear all ticks for ${name}? The incident notes go with them.`)) return;
        ticks.clear();
        drawAll();
      }),
    );
    function drawActions() {
      copyReads.disabled = !reads().length;
      say(actions, []);
    }
    return { actions, drawActions };
  }

  function enhance(section, service, ticks, environments) {
    const elements = [...section.querySelectorAll(".sc-step")];
    if (!elements.length) return;
    const heading = section.matches(".sc-whole-page") ? document.querySelector(".sc h1") : section.querySelector("h3");
    const badge = heading.querySelector(Object.keys(HEADINGS).map((risk) => `.sc-${risk}`).join());
    const ownRisk = Object.keys(HEADINGS).find((risk) => badge?.matches(`.sc-${risk}`));
    const title = [...heading.childNodes].filter((node) => !node.matches?.(".sc-badge, .headerlink")).map((node) => node.textContent).join("").trim();
    const known = JSON.parse(section.dataset.environments ?? "null");
    const steps = elements.map((element) => window.scSteps.enhance(element, { service: service.dataset.name, runbook: title, ticks, known, accept: (names) => offer.accept(names) }));

    // With autocomplete off, the browser keeps no value in its history or on disk.
    const inputs = window.scCommands.namesIn(section).map((name) =>
      [name, make("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: false, placeholder: name.startsWith("$") ? name : `<${name}>`, oninput: draw })]);
    const select = environments.length ? choice.box(environments) : null;
    const labels = [...(select ? [["Environment", select]] : []), ...inputs].map((pair) => make("label", {}, ...pair));
    const fields = make("div", { className: "sc-fields" }, ...labels);
    // The first steps may be in a closed tab or note, and the fields serve all of them.
    const offer = window.scOffer(section, inputs, environments, choice, draw);
    if (labels.length) [...section.children].find((child) => child.contains(elements[0])).before(offer.element, fields);
    const { actions, drawActions } = actionsOf(steps, service.dataset, ticks, () => choice.among(environments)?.name);
    section.append(actions);

    function draw() {
      const environment = choice.among(environments);
      const outside = offer.pending();
      const values = new Map(inputs.map(([name, input]) => [name, input.value.trim()]));
      if (select) select.value = environment?.name ?? "";
      service.classList.toggle("sc-production", Boolean(environment?.production));
      // `POD=<pod>` changes nothing itself, but a later step may change `$POD`.
      const changing = steps.filter((step) => step.riskWith(values) !== "read").flatMap((step) => step.variables.used);
      const isPassedOn = steps.some((step) => step.variables.set.some((name) => changing.includes(name)));
      for (const step of steps) step.draw(values, environment, outside, isPassedOn);
      const shown = steps.filter(({ element }) => !element.hidden);
      offer.draw(shown.some((step) => step.waitsFor.length));
      const needed = new Set(window.scCommands.namesIn(section, ".sc-step:not([hidden])"));
      for (const [name, input] of inputs) input.parentElement.hidden = !needed.has(name);
      const risk = worst([ownRisk, ...shown.map((step) => step.risk)]);
      mark(badge, risk, HEADINGS[risk]);
      say(fields, [...new Set((shown.length ? shown : steps).flatMap((step) => step.absences()))]);
      drawActions();
    }
    drawers.push(draw);
    draw();
  }

  function start(service) {
    const ticks = window.scTicks(service.dataset.slug);
    const environments = JSON.parse(service.dataset.contexts ?? "[]");
    for (const section of service.querySelectorAll(".sc-runbook")) enhance(section, service, ticks, environments);
  }

  function catchUp({ type }) {
    if (!script.isConnected) return removeEventListener(type, catchUp);
    choice.recall();
    drawAll();
    // A browser may restore or empty a form just after it has shown the page.
    if (type === "pageshow") setTimeout(drawAll);
  }
  // Another page may have chosen while this one slept in the back/forward cache, and another tab may tick.
  addEventListener("pageshow", catchUp);
  addEventListener("storage", catchUp);
  addEventListener("sc-labels", catchUp);

  // The incident pack may hold thousands of services, so most wait until they come into view.
  const services = [...document.querySelectorAll(".sc-runbooks")];
  if (services.length <= 50) return services.forEach(start);
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      start(target.querySelector(".sc-runbooks"));
    }
  });
  for (const service of services) observer.observe(service.parentElement);
})();
