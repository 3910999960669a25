// Sorts and filters a table of services. The URL holds the state.
(() => {
  // Under instant navigation, a script may arrive after its page has been left.
  if (!document.currentScript.isConnected) return;
  const table = document.querySelector(".sc-sortable");
  if (!table) return;
  const form = document.getElementById("service-filters");
  const state = new URLSearchParams(location.search);
  const collator = new Intl.Collator(undefined, { numeric: true });
  const headers = [...table.tHead.rows[0].cells];
  const names = headers.map((header) => header.textContent.toLowerCase().replaceAll(" ", "-").replace("system", "layer"));
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  const rows = [...table.tBodies[0].rows].map((element) => {
    const { slug, words = [], ...facets } = JSON.parse(element.dataset.filter ?? "{}");
    const cells = [...element.cells].map((cell) => cell.textContent.trim());
    return { element, facets, cells, names: [`${slug}`, cells[0]].map(plain), text: plain(`${slug} ${cells[0]} ${words.join(" ")}`) };
  });

  function sort() {
    const wanted = state.get("sort") ?? "";
    const column = names.indexOf(wanted.replace(/^-/, ""));
    const sign = wanted.startsWith("-") ? -1 : 1;
    if (column < 0) return;
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const aside = (row) => Number(row.element.classList.contains("sc-aside"));
    const sorted = [...rows].sort((a, b) => aside(a) - aside(b) || sign * collator.compare(a.cells[column], b.cells[column]));
    table.tBodies[0].replaceChildren(...sorted.map((row) => row.element));
  }

  let raised;
  function filter() {
    const words = form.elements.text.value.split(/\s+/).map(plain);
    const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
    let shown = 0;
    for (const { element, facets, text } of rows) {
      const matches = words.every((word) => text.includes(word))
        && chosen.every((select) => facets[select.name].includes(select.value));
      element.hidden = !matches;
      shown += matches;
    }
    const exact = rows.find((row) => row.names.includes(plain(form.elements.text.value)));
    if (!state.has("sort") && exact !== raised) {
      // The order is otherwise that of the page.
      if (raised) table.tBodies[0].insertBefore(raised.element, rows[rows.indexOf(raised) + 1]?.element ?? null);
      if (exact) table.tBodies[0].prepend(exact.element);
      raised = exact;
    }
    const all = `${rows.length.toLocaleString("en")} service${rows.length === 1 ? "" : "s"}`;
    document.getElementById("service-count").textContent = shown === rows.length ? all : `${shown} of ${all}`;
  }

  function remember(name, value) {
    if (value) state.set(name, value);
    else state.delete(name);
    const query = state.toString();
    history.replaceState(history.state, "", location.pathname + (query && `?${query}`) + location.hash);
  }

  headers.forEach((header, column) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: header.textContent });
    button.addEventListener("click", () => {
      remember("sort", state.get("sort") === names[column] ? `-${names[column]}` : names[column]);
      sort();
    });
    header.replaceChildren(button);
  });
  sort();

  if (!form) return;
  for (const field of form.elements) {
    const value = state.get(field.name) ?? "";
    if (field.options) {
      const options = [...field.options];
      const option = options.find((o) => o.value === value) ?? options.find((o) => o.value.toLowerCase() === value.toLowerCase());
      // A link to an owner who has gone must show nothing, not everything.
      (option ?? field.appendChild(new Option(value))).selected = true;
    } else field.value = value;
  }
  // Words that match no service may be anything that was pasted, and stay out of the address.
  const keep = ({ name, value }) => remember(name, name === "text" && rows.every(({ element }) => element.hidden) ? "" : value);
  const asked = window.scAsk?.take();
  if (asked) form.elements.text.value = asked;
  form.addEventListener("input", ({ target }) => {
    filter();
    keep(target);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  filter();
  if (asked) keep(form.elements.text);
  // On the scorecard, a count leads to a table that is further down.
  if (state.has("owner") && !location.hash && form.offsetTop > innerHeight / 3 && form.elements.missing) form.previousElementSibling.scrollIntoView();
})();
