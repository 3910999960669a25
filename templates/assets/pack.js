import "./pack_steps.js";
import "./oncall.js";
import "./runbook.js";
// Shows one service of the incident pack at a time, and keeps the reader's place. The browser's own memory, a count of
// pixels, would lead to another runbook after a reload. A place here is an id and its offset.
(() => {
  const pack = document.querySelector(".sc-pack");
  if (!pack) return;
  const bar = document.querySelector(".sc-pack-bar");
  const sections = [...document.querySelectorAll(".sc-pack-service")];
  const topOf = (element) => element.getBoundingClientRect().top;
  const lastAbove = (elements) => elements.findLast((element) => element.offsetParent && topOf(element) < innerHeight / 3);
  let held;
  let timer;

  function linked() {
    const id = location.hash.slice(1);
    try {
      // A link to a part of a page that the pack lacks leads to that page's section.
      const ids = [id, decodeURIComponent(id), decodeURIComponent(id).split("/", 2).join("/")];
      return { id: ids.find((each) => document.getElementById(each)) };
    } catch {
      return { id };
    }
  }

  function reading() {
    const element = lastAbove([...(lastAbove(sections) ?? pack).querySelectorAll(":scope > h2[id], .sc-runbook > h3, .sc-step, #top, #lookup, #triage")]);
    return element && { id: element.id, top: topOf(element) };
  }

  function save() {
    clearTimeout(timer);
    try {
      history.replaceState({ place: held?.place ?? reading(), shown: pack.querySelector(".sc-shown > h2")?.id }, "");
    } catch {
      // Some browsers refuse this for a file. A reload then goes to the runbook in the address.
    }
  }

  // The lookup stays above the service, so a link to the lookup leaves the service as it is.
  function show(section) {
    if (!section || section.classList.contains("sc-shown")) return;
    pack.querySelector(".sc-shown")?.classList.remove("sc-shown");
    window.scUnfold(section);
    section.classList.add("sc-shown");
  }

  function hold(place) {
    const element = place?.id && document.getElementById(place.id);
    held = null;
    if (!element) return;
    show(element.closest(".sc-pack-service"));
    element.scrollIntoView();
    if (place.top !== undefined) scrollBy(0, topOf(element) - place.top);
    held = { place, element, top: topOf(element), height: pack.offsetHeight };
  }

  function arrive() {
    clearTimeout(timer);
    dispatchEvent(new Event("sc-labels"));
    show(document.getElementById(history.state?.shown)?.parentElement);
    hold(history.state?.place ?? (location.hash ? linked() : { id: "top" }));
  }

  // A result's labels replace those of the address. Left to itself, the browser would load the whole pack again for that.
  function follow(link) {
    const { inQuery, without } = window.scLabels;
    const own = link.getAttribute("href").startsWith("?") ? inQuery(link.search) : {};
    const query = `${new URLSearchParams([...without(location.search), ...Object.entries(own)])}`;
    try {
      history.pushState(null, "", location.pathname + (query && `?${query}`) + link.hash);
    } catch {
      return false;
    }
    // Only a navigation moves `:target`.
    location.replace(location.href);
    dispatchEvent(new Event("sc-labels"));
    return true;
  }

  pack.classList.add("sc-one-at-a-time");
  if (sections.length === 1) show(sections[0]);
  history.scrollRestoration = "manual";
  new ResizeObserver(() => held && hold(held.place)).observe(pack);
  addEventListener("scroll", () => {
    // What moves while no height changes was moved by the reader.
    if (held && held.height === pack.offsetHeight && Math.abs(topOf(held.element) - held.top) > 2) held = null;
    if (bar) bar.firstElementChild.textContent = lastAbove(sections)?.querySelector("h2").textContent ?? "";
    clearTimeout(timer);
    timer = setTimeout(save, 150);
  });
  for (const type of ["pointerdown", "wheel", "keydown"]) addEventListener(type, () => (held = null), { passive: true });
  addEventListener("beforeunload", save);
  addEventListener("popstate", arrive);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#'], a[href^='?']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    save();
    if (link.matches("[href^='?'], .sc-results a") && follow(link)) event.preventDefault();
    setTimeout(() => {
      hold(linked());
      if (bar?.contains(link)) document.getElementById("lookup-text")?.focus({ preventScroll: true });
    });
  });

  show(document.getElementById(history.state?.shown)?.parentElement);
  const first = history.state?.place ?? linked();
  hold(first);
  // The browser goes to the address's anchor by itself until the page has loaded.
  addEventListener("load", () => hold(first));
})();
