// The buttons and messages of a runbook, and the clipboard.

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// The style sheet keeps room for `data-label`, so that an answer moves no button under a second tap.
export function relabel(element, label) {
  if (element.dataset.label !== label) element.firstChild.textContent = element.dataset.label = label;
}

// The action may return a short answer, which the button shows for a moment.
export function button(label, action) {
  const element = make("button", { type: "button", className: "sc-button sc-answering", ariaLive: "polite" }, make("span"));
  let timer;
  relabel(element, label);
  element.addEventListener("click", async () => {
    const answer = await action();
    clearTimeout(timer);
    element.firstChild.textContent = answer ?? element.dataset.label;
    timer = setTimeout(() => (element.firstChild.textContent = element.dataset.label), 2500);
  });
  return element;
}

export function say(after, texts) {
  const old = after.nextElementSibling?.matches(".sc-step-note") ? after.nextElementSibling : null;
  if (old?.textContent === texts.join(" ")) return;
  old?.remove();
  if (texts.length) after.after(make("div", { className: "sc-step-note", role: "status" }, texts.join(" ")));
}

// Returns whether the text is in the clipboard.
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain HTTP has no clipboard API.
    const focused = document.activeElement;
    const area = document.body.appendChild(make("textarea", { value: text, style: "position:fixed;top:0;opacity:0" }));
    area.select();
    const done = document.execCommand("copy");
    area.remove();
    focused?.focus();
    return done;
  }
}
