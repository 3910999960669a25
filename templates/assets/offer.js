import { servicesNamedBy } from "./labelled.js";
// Offers an alert's labels to the runbook that they led to. They fill its fields in plain sight, and never choose an environment.
window.scOffer = (section, inputs, environments, choice, redraw) => {
  const { button, make } = window.scControls;
  const element = make("div", { className: "sc-offer", role: "status", hidden: true });
  const meanings = window.scCommands.labelsIn?.(section) ?? new Map();
  const given = new Map();
  const accepted = new Set();
  let labels = {};

  // What the reader types is their own.
  for (const [name, input] of inputs) input.addEventListener("input", () => given.delete(name), { capture: true });

  function clear() {
    for (const [name, input] of inputs) if (given.has(name)) input.value = "";
    given.clear();
    accepted.clear();
  }

  function take() {
    const address = window.scLabels.inAddress();
    const offered = address.owner?.contains(section) ? address.labels : {};
    if (JSON.stringify(offered) !== JSON.stringify(labels)) {
      labels = offered;
      clear();
      for (const [name, label] of meanings) if (Object.hasOwn(labels, label)) given.set(name, labels[label]);
    }
    // After Back, a browser may have emptied the form.
    for (const [name, input] of inputs) if (given.has(name)) input.value = given.get(name);
  }

  function accept(names) {
    for (const name of names) accepted.add(name);
    redraw();
  }

  function valuesLines(waiting) {
    const values = [...given].flatMap(([name, value]) => [make("code", {}, `${name} = ${value}`), " "]);
    const clearer = button("Clear them", () => {
      clear();
      redraw();
    });
    const lines = [make("p", {}, "From the alert, so check them: ", ...values, clearer)];
    if (!waiting) return lines;
    return [...lines, make("p", {}, "Until you accept them, they fill only the steps that read. ", button("Accept them", () => accept(given.keys())))];
  }

  function environmentLine() {
    const said = [labels.environment, labels.cluster].filter(Boolean);
    const meant = environments.find(({ name, context }) => said.includes(name) || said.includes(context));
    const chosen = choice.among(environments);
    if (!said.length || !environments.length || (meant && meant === chosen)) return [];
    const text = `The alert is from ${meant?.name ?? said[0]}${chosen ? `, but ${chosen.name} is chosen` : ""}. `;
    return [make("p", {}, text, meant ? button(`Choose ${meant.name}`, () => choice.choose(meant.name)) : "")];
  }

  // Returns the fields whose value is from outside, and not yet accepted.
  function pending() {
    take();
    return [...given.keys()].filter((name) => !accepted.has(name));
  }

  function draw(waiting) {
    const lines = [...(given.size ? valuesLines(waiting) : []), ...environmentLine()];
    if (lines.map((line) => line.textContent).join("") !== element.textContent) element.replaceChildren(...lines);
    element.hidden = !lines.length;
  }

  return { accept, draw, element, pending };
};

// On the page of an alert or a runbook, links keep the labels, and the service that they name is looked up.
(() => {
  const { added, current, inAddress } = window.scLabels;
  const own = document.currentScript;
  if (!own.isConnected) return;
  let changed = [];
  function labelLinks() {
    for (const [link, href] of changed) link.setAttribute("href", href);
    const { labels, owner } = inAddress();
    const links = Object.keys(labels).length && owner ? owner.querySelectorAll("a.sc-with-labels") : [];
    changed = Array.from(links, (link) => [link, link.getAttribute("href")]);
    for (const [link, href] of changed) link.setAttribute("href", added(href, labels));
  }
  labelLinks();
  // Only a pack gets other labels without being loaded again.
  addEventListener("sc-labels", () => own.isConnected && labelLinks());
  const box = document.getElementById("sc-named");
  if (!box || !Object.keys(current).length) return;
  const script = Object.assign(document.createElement("script"), { src: box.dataset.bundle });
  script.addEventListener("load", () => {
    const { make } = window.scControls;
    const linkTo = (url, text) => make("a", { href: added(new URL(url, script.src).href, current) }, text);
    for (const service of servicesNamedBy(window.serviceCatalog.services, current).slice(0, 3)) {
      const first = service.runbooks.find((runbook) => runbook.generated);
      const named = service.owner;
      const owner = [named || "no owner recorded", service.contact].filter(Boolean).join(" \u00b7 ");
      const parts = ["Its labels name ", linkTo(service.url, service.name), ` \u00b7 ${owner}`];
      box.append(make("p", {}, ...parts, ...(first ? [" \u00b7 ", linkTo(first.url, first.title)] : [])));
      box.hidden = false;
    }
  });
  box.after(script);
})();
