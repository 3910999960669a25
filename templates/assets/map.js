import "./map/graph.js";
import "./map/layout.js";
import "./map/view.js";
// The map that can be explored. It takes the place of the picture, and the URL holds its state.
(() => {
  const root = document.getElementById("sc-map");
  // Under instant navigation, a script may arrive after its page has been left.
  if (!document.currentScript.isConnected || !root) return;
  const data = JSON.parse(root.dataset.graph);
  const graph = createMapGraph(data);
  const [form, frame, sheet, panel, opened] = ["form", ".sc-map-frame", ".sc-map-sheet", ".sc-map-panel", ".sc-map-open"].map((name) => root.querySelector(name));
  const READABLE = 0.6;
  const query = new URLSearchParams(location.search);
  const among = (name, known, otherwise = "") => (known.includes(query.get(name)) ? query.get(name) : otherwise);
  const state = {
    service: query.get("service") ?? "",
    group: among("group", ["none", ...graph.groupings], graph.firstGrouping),
    env: among("env", data.environments),
    edges: among("edges", ["start-up", "run-time"]),
    open: query.getAll("open"),
    view: query.get("view") ?? "",
  };
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}\u2026` : text);
  const urlOf = (service) => data.url.replace(/SLUG(?!.*SLUG)/, encodeURIComponent(service.slug));

  function html(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function svg(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function remember() {
    if (!root.isConnected) return;
    const kept = new URLSearchParams();
    for (const [name, value] of Object.entries(state)) {
      if (name !== "group" || value !== graph.firstGrouping) for (const each of [value].flat().filter(Boolean)) kept.append(name, each);
    }
    history.replaceState(history.state, "", `${location.pathname}${`${kept}` && `?${kept}`}${location.hash}`);
  }

  // Browsers limit how often the address may change.
  let timer;
  const view = createMapView(frame, sheet, ({ x, y, zoom }) => {
    state.view = `${Math.round(x)}_${Math.round(y)}_${zoom.toFixed(3)}`;
    clearTimeout(timer);
    timer = setTimeout(remember, 150);
  });

  function change(changes) {
    const hadFocus = frame.contains(document.activeElement);
    // Without groups, a choice moves no box.
    const isSame = state.group === "none" && Object.keys(changes).join() === "service" && hadFocus;
    Object.assign(state, { view: isSame ? state.view : "" }, changes);
    draw();
    remember();
    if (hadFocus) (sheet.querySelector(".sc-chosen") ?? frame).focus({ preventScroll: true });
  }

  function captionOf(node, chosen) {
    if (node.service) return node.service.enabled ? (node.group ?? "") : "disabled";
    const lit = [node.needs && `needs ${node.needs}`, node.breaks && `${node.breaks} break`].filter(Boolean).join(", ");
    return chosen && lit ? `${lit} of ${node.members.length}` : counted(node.members.length, "service");
  }

  function label(node, chosen) {
    const [name, caption] = [node.service ? node.service.name : node.group, captionOf(node, chosen)];
    const [text, below] = [shortened(name, 36), shortened(caption, 30)];
    const width = Math.max(70, text.length * (node.service ? 7.8 : 8.8), below.length * 6.2) + 18;
    Object.assign(node, { title: [name, caption].filter(Boolean).join(", "), text, below, width });
  }

  function boxOf(node, height, chosen, paths) {
    const isChosen = Boolean(chosen) && node.service === chosen;
    const side = isChosen ? "chosen" : node.breaks ? "breaks" : node.needs ? "needs" : chosen ? "dim" : "plain";
    const box = svg("g", { class: `sc-box sc-${side}${node.service ? "" : " sc-many"}`, transform: `translate(${node.x} ${node.y})`, role: "button", tabindex: 0 },
      svg("title", {}, node.title),
      svg("rect", { x: -node.width / 2, y: -height / 2, width: node.width, height, rx: 6 }),
      svg("text", { y: node.below ? -2 : 5 }, node.text),
      svg("text", { y: 12, class: "sc-caption" }, node.below));
    const act = () => change(node.service ? { service: isChosen ? "" : node.service.slug } : { open: [...state.open, node.group] });
    const light = (isOn) => () => {
      for (const path of paths.get(node)) path.classList.toggle("sc-lit", isOn);
    };
    box.addEventListener("click", act);
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      act();
    });
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, light(true));
    for (const event of ["pointerleave", "blur"]) box.addEventListener(event, light(false));
    box.addEventListener("focus", () => view.reveal(node));
    return box;
  }

  function sideOf(label, { reached, direct }) {
    const ordered = [...reached].sort((a, b) => direct.has(b) - direct.has(a) || a.index - b.index);
    const items = ordered.map((service) => html("li", {}, html("a", { href: urlOf(service) }, service.name)));
    const summary = `${label} ${counted(reached.size, "service")}${reached.size > direct.size ? `, ${direct.size} directly` : ""}`;
    return html("details", { className: "sc-more", open: reached.size <= 30 }, html("summary", {}, summary), html("ul", { className: "sc-chips" }, ...items));
  }

  function describe({ chosen, needs, breaks }) {
    if (!chosen) return [state.service ? `No service is called ${state.service}.` : "Choose a service to see what it needs and what breaks without it."];
    const absent = state.env && !chosen.in.includes(state.env) ? ` \u00b7 not deployed in ${state.env}` : "";
    const about = html("p", {}, html("a", { href: urlOf(chosen) }, html("strong", {}, chosen.name)), chosen.team && ` \u00b7 ${chosen.team}`, absent);
    return [about, sideOf("It needs", needs), sideOf("Without it, these break or cannot start:", breaks)];
  }

  function draw() {
    const shown = graph.view(state);
    const { nodes, arrows, chosen } = shown;
    for (const node of nodes) label(node, chosen);
    const area = layOutMap(nodes, arrows, frame.clientWidth / frame.clientHeight);
    const paths = new Map(nodes.map((node) => [node, []]));
    const lines = arrows.sort((a, b) => Boolean(a.side) - Boolean(b.side)).map((arrow) => {
      const only = !state.env && arrow.in.size < data.environments.length ? `Only in ${[...arrow.in].join(", ")}` : "";
      const style = `sc-${arrow.side || (chosen ? "dim" : "plain")}${arrow.isStart ? "" : " sc-runtime"}`;
      const path = svg("path", { d: arrow.path, class: style }, svg("title", {}, only));
      for (const end of [arrow.from, arrow.to]) paths.get(end).push(path);
      return path;
    });
    sheet.replaceChildren(svg("g", { class: `sc-arrows${arrows.length > 120 ? " sc-crowded" : ""}` }, ...lines), ...nodes.map((node) => boxOf(node, area.boxHeight, chosen, paths)));
    panel.replaceChildren(...describe(shown));
    opened.replaceChildren(...state.open.map((group) => {
      const onclick = () => change({ open: state.open.filter((other) => other !== group) });
      return html("button", { type: "button", className: "sc-button", onclick }, `Close ${group}`);
    }));
    for (const name of ["service", "group", "env", "edges"]) if (form.elements[name]) form.elements[name].value = state[name];
    const centre = nodes.find((node) => chosen && node.service === chosen) ?? nodes.find((node) => node.group === state.open.at(-1));
    if (nodes.length) view.fit(area, centre ? READABLE : READABLE * 0.75, centre);
    const [x, y, zoom] = state.view.split("_").map(Number);
    if (Number.isFinite(x + y) && zoom > 0) view.show({ x, y, zoom });
  }

  const labels = { layer: data.layerWord, team: "Team", letter: "First letter" };
  form.elements.group.append(...graph.groupings.map((key) => new Option(labels[key], key)));
  root.querySelector("datalist").append(...graph.services.map(({ slug, name }) => new Option(name === slug ? "" : name, slug)));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target: { name, value } }) => {
    const isKnown = !value || graph.services.some(({ slug }) => slug === value);
    if (name !== "service" || isKnown) change({ [name]: value, ...(name === "group" && { open: [] }) });
  });
  form.elements.service.addEventListener("change", ({ target }) => {
    const typed = target.value.trim().toLowerCase();
    const names = ({ slug, name }) => [slug.toLowerCase(), name.toLowerCase()];
    const found = graph.services.find((each) => names(each).includes(typed)) ?? graph.services.find((each) => names(each).some((name) => name.includes(typed)));
    if (typed && found?.slug !== state.service) change({ service: found?.slug ?? typed });
  });
  frame.addEventListener("keydown", ({ key }) => key === "Escape" && change({ service: "" }));
  const actions = { in: () => view.zoom(1.4), out: () => view.zoom(1 / 1.4), fit: view.whole };
  for (const button of root.querySelectorAll("[data-zoom]")) button.addEventListener("click", actions[button.dataset.zoom]);
  root.hidden = false;
  document.getElementById("sc-picture").classList.add("sc-on-paper");
  draw();
})();
