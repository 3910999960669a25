// A pack holds its steps in a short form. This gives them the markup of a page, before any other script reads them.
window.scUnfold = (() => {
  function make(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children.filter(Boolean));
    return element;
  }

  function unfoldStep(step, number) {
    const risk = step.dataset.risk ?? step.querySelector(":scope > b")?.textContent;
    const text = step.querySelector(":scope > div:not(.sc-expect)");
    const code = step.querySelector(":scope > code");
    const link = Object.assign(document.createElement("a"), { href: `#${step.id}`, textContent: number });
    for (const place of code?.querySelectorAll("i") ?? []) {
      const option = document.createElement("span");
      option.dataset.option = "--context";
      place.replaceWith(option);
    }
    const badge = risk && make("span", `sc-badge sc-${risk}`, risk);
    const head = make("div", "sc-step-head", link, badge, make("div", "sc-step-text", ...(text?.childNodes ?? [])));
    const command = code && Object.assign(make("div", "sc-command", make("pre", "", code)), { translate: false });
    step.replaceChildren(...[head, command, step.querySelector(":scope > .sc-expect")].filter(Boolean));
    step.className = "sc-step";
  }

  function unfold(within) {
    for (const list of within.querySelectorAll("ol.sc-folded")) {
      let number = 0;
      for (const step of list.children) {
        number = step.value || number + 1;
        unfoldStep(step, number);
      }
      list.className = "sc-steps";
    }
    for (const heading of within.querySelectorAll(".sc-runbook > h3:not(:has(+ .sc-runbook-of))")) {
      const { name } = heading.closest(".sc-runbooks").dataset;
      if (name !== heading.firstChild?.textContent.trim()) heading.after(make("p", "sc-runbook-of", "Runbook of ", make("strong", "", name)));
    }
  }

  // Up to this many, runbook.js starts all at once. Beyond it, each when it is shown.
  if (document.querySelectorAll(".sc-runbooks").length <= 50) unfold(document);
  return unfold;
})();
