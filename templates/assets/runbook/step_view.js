// A step on the page. Its markup is read once: what is shown, copied and kept is all made from that reading.
import { button, copy, relabel, say } from "../controls.js";
import { find, make } from "../dom.js";
import { copyOf } from "./steps.js";

/** @import { Piece } from "./commands.js" */
/** @import { Step, Written } from "./steps.js" */
/** @import { Ticks } from "./ticks.js" */

/**
 * Gives a step its head and the box of its command. A pack holds tens of thousands, so the HTML has neither.
 * @param {HTMLElement} element
 */
export function frameStep(element) {
  const { risk } = element.dataset;
  const link = make("a", { href: `#${element.id}` }, /--(\d+)(?:-\d+)?$/.exec(element.id)?.[1]);
  const badge =
    element.querySelector(":scope > .sc-badge") ?? (risk && make("span", { className: `sc-badge sc-${risk}` }, risk));
  const text = element.querySelector(".sc-step-text") ?? make("div", { className: "sc-step-text" });
  const pre = element.querySelector(":scope > pre");
  const head = make("div", { className: "sc-step-head" }, link, badge, text);
  element.prepend(head);
  if (pre) head.after(make("div", { className: "sc-command" }, pre));
  element.classList.add("sc-framed");
}

/**
 * @param {HTMLElement} element
 * @returns {Written}
 */
export function readStep(element) {
  const { risk, raising, environments, noContext } = element.dataset;
  const command = element.querySelector(".sc-command > pre");
  return {
    anchor: element.id.slice(element.id.lastIndexOf("/") + 1),
    number: find(".sc-step-head > a", Element, element).textContent,
    text: find(".sc-step-text", Element, element).textContent.trim(),
    command: command ? Array.from(sourceOf(command).childNodes, pieceOf) : [],
    risk,
    raising: raising && JSON.parse(raising),
    only: environments && JSON.parse(environments),
    noContext,
  };
}

/**
 * The theme may have been at the page's text already, but it leaves attributes alone.
 * This one is percent-encoded, as the minify plugin takes a layer of entities off every attribute.
 * @param {Element} command
 */
function sourceOf(command) {
  const innerHTML = decodeURIComponent(command.getAttribute("data-source") ?? "");
  return innerHTML ? make("template", { innerHTML }).content : find("code", Element, command);
}

/**
 * @param {Node} node
 * @returns {Piece}
 */
function pieceOf(node) {
  const text = node.textContent ?? "";
  if (!(node instanceof HTMLElement)) return { text };
  const { option, quoting, label } = node.dataset;
  const name = quoting && (text.startsWith("$") ? `$${/\w+/.exec(text)}` : text.slice(1, -1));
  return { text, className: node.className, option, name, quoting, label, isPublic: "public" in node.dataset };
}

/** @param {Piece} piece */
function nodesOf({ text, className = "", option, value }) {
  // A browser breaks a line after any hyphen, and `-` above `-tail` reads as two words. The text stays the same.
  const parts = text.split(/(?<=\s)(--?\w[\w-]{0,20})/);
  const nodes = parts.map((part, index) => (index % 2 ? make("span", { className: "sc-option" }, part) : part));
  if (!className && !option) return nodes;
  const span = make("span", { className }, nodes);
  span.classList.toggle("sc-filled", Boolean(value));
  if (option) span.dataset.option = option;
  return [span];
}

/**
 * @param {Element | null} badge
 * @param {string | undefined} risk
 * @param {string | undefined} text
 */
export function markRisk(badge, risk, text) {
  if (!badge || !text || badge.matches(`.sc-${risk}`)) return;
  badge.className = `sc-badge sc-${risk}`;
  badge.textContent = text;
}

/**
 * @param {Step[]} steps
 * @param {Ticks} ticks
 * @param {Element} place What there is to say goes below this, where it cannot move the button that was just tapped.
 * @param {string[]} [warnings]
 */
export async function copySteps(steps, ticks, place, warnings = []) {
  const { text, notes } = copyOf(steps);
  if (!(await copy(text))) {
    const refusal = "The browser refused to copy. Select the text instead.";
    say(place, [...warnings, ...steps.flatMap((step) => step.notes), refusal]);
    return "Failed";
  }
  for (const { id, record } of steps) ticks.copied(id, record);
  say(place, [...warnings, ...notes]);
  return "Copied";
}

/**
 * Adds a step's tick and Copy button, and returns what draws it.
 * @param {HTMLElement} element
 * @param {Ticks} ticks
 * @param {(fields: string[]) => void} accept
 */
export function stepView(element, ticks, accept) {
  const drawTick = tickView(element, ticks);
  const command = element.querySelector(".sc-command");
  const drawCommand = command && commandView(element, command, ticks, accept);
  return (/** @type {Step} */ step) => {
    element.hidden = step.isHidden;
    drawTick(step);
    drawCommand?.(step);
  };
}

/**
 * @param {HTMLElement} element
 * @param {Ticks} ticks
 */
function tickView(element, ticks) {
  const box = make("input", { type: "checkbox", autocomplete: "off" });
  const time = make("span");
  find(".sc-step-head", Element, element).append(make("label", { className: "sc-tick" }, time, box));

  /** @param {Step} step */
  function draw(step) {
    const tick = ticks.get(step.id);
    const when = tick && new Date(tick.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    time.textContent = when ? `Done ${when}` : "Done";
    box.ariaLabel = `Step ${step.written.number} done`;
    box.checked = Boolean(tick);
    box.onchange = () => {
      if (box.checked) ticks.set(step.id, step.record);
      else ticks.remove(step.id);
      draw(step);
    };
  }
  return draw;
}

/**
 * @param {HTMLElement} element
 * @param {Element} command
 * @param {Ticks} ticks
 * @param {(fields: string[]) => void} accept
 */
function commandView(element, command, ticks, accept) {
  /** @type {Step} */
  let shown;
  const code = find("code", Element, command);
  const copier = button("Copy", () => {
    const { confirmation } = shown;
    return !confirmation || confirm(confirmation) ? copySteps([shown], ticks, command) : undefined;
  });
  command.append(copier);

  const said = make("samp");
  const accepter = button("Accept", () => {
    accept(shown.waitsFor);
    copier.focus();
  });
  const asking = make("span", {}, "The alert says ", said, ". Is that what this step is to act on?");
  const question = make("div", { className: "sc-question" }, asking, accepter);

  return (/** @type {Step} */ step) => {
    // Left alone, an unchanged command keeps the reader's selection and the search's highlight.
    if (!shown || code.textContent !== step.command) code.replaceChildren(...step.pieces.flatMap(nodesOf));
    shown = step;
    element.dataset.risk = step.risk;
    markRisk(element.querySelector(".sc-step-head > .sc-badge"), step.risk, step.risk);
    relabel(copier, step.copyLabel);
    command.classList.toggle("sc-grave", step.isGrave);
    say(command, step.notes);
    said.textContent = step.question;
    if (!step.question) question.remove();
    else if (!question.isConnected) element.insertBefore(question, element.querySelector(":scope > .sc-expect"));
  };
}
