// The one place where a step, the reader's values and an environment become a command.
// The markup is read once. What is shown, copied and kept for the notes is all made from that reading.
window.scCommands = (() => {
  const PLAIN = /^[\p{L}\p{N}_@%+:,./-][\p{L}\p{N}_@%+=:,./-]*$/u;
  const inSingle = (value) => value.replaceAll("'", "'\\''");
  const QUOTE = {
    bare: (value) => `'${inSingle(value)}'`,
    single: inSingle,
    // An interactive shell expands ! inside double quotes, and keeps a backslash before it.
    double: (value) => value.replace(/[\\"$`]/g, "\\$&").replaceAll("!", `"'!'"`),
    plain: () => null,
  };
  const written = new WeakMap();
  const shown = new WeakMap();
  const joined = (pieces) => pieces.map(({ text }) => text).join("");
  const codeOf = (step) => step.querySelector(".sc-command code");

  // Returns null where no quoting can keep the value a value.
  function quoted(value, quoting, startsWord) {
    if (/\p{Cc}/u.test(value) || (startsWord && /^-\D/.test(value))) return null;
    return PLAIN.test(value) ? value : QUOTE[quoting](value);
  }

  // The theme may have been at the page's text already, but it leaves attributes alone.
  // This one is percent-encoded, as the minify plugin takes a layer of entities off every attribute.
  function sourceOf(step) {
    const innerHTML = decodeURIComponent(step.querySelector(".sc-command")?.dataset.source ?? "");
    return innerHTML ? Object.assign(document.createElement("template"), { innerHTML }).content : codeOf(step);
  }

  // A piece is text, a field (it has a `name`), or the place for a context (it has an `option`).
  function piecesOf(step) {
    if (!written.has(step)) {
      written.set(step, [...(sourceOf(step)?.childNodes ?? [])].map(({ textContent: text, className, dataset }) => {
        const { option, quoting, label } = dataset ?? {};
        const name = quoting && (text.startsWith("$") ? `$${/\w+/.exec(text)[0]}` : text.slice(1, -1));
        return { text, className, option, quoting, label, name, isPublic: dataset?.public !== undefined };
      }));
    }
    return written.get(step);
  }

  function resolve(step, values, environment) {
    const source = piecesOf(step);
    const notes = new Set();
    if (environment?.context && step.dataset.noContext) {
      const part = source.some(({ option }) => option) ? " to all of it" : "";
      notes.add(`Could not add the ${environment.name} context${part}: ${step.dataset.noContext}.`);
    }
    const pieces = source.map((piece, index) => {
      if (piece.option && environment?.context) return { ...piece, text: ` ${piece.option} ${quoted(environment.context, "bare", false)}` };
      const value = values.get(piece.name);
      if (!value) return piece;
      const before = joined(source.slice(0, index));
      const text = quoted(value, piece.quoting, /\s["']?$/.test(before));
      if (text !== null) return { ...piece, text, value, isFilled: true };
      notes.add(`The value for ${piece.name} is not filled in here, as it could be taken for code or an option.`);
      return { ...piece, isRefused: true };
    });
    return { pieces, notes: [...notes] };
  }

  function nodesOf({ text, className, option, quoting, name, isFilled }) {
    // A browser breaks a line after any hyphen, and `-` above `-tail` reads as two words. The text stays the same.
    const whole = (textContent) => Object.assign(document.createElement("span"), { className: "sc-option", textContent });
    const nodes = text.split(/(?<=\s)(--?\w[\w-]{0,20})/).map((part, index) => (index % 2 ? whole(part) : part));
    if (!className && !option) return nodes;
    const span = Object.assign(document.createElement("span"), { className });
    Object.assign(span.dataset, option && { option }, quoting && { quoting, name });
    span.classList.toggle("sc-filled", Boolean(isFilled));
    span.append(...nodes);
    return [span];
  }

  // Shows the command, and returns what the reader must know about it.
  function fill(step, values, environment) {
    const { pieces, notes } = resolve(step, values, environment);
    // Left alone, an unchanged command keeps the reader's selection and the search's highlight.
    if (!shown.has(step) || codeOf(step).textContent !== joined(pieces)) codeOf(step).replaceChildren(...pieces.flatMap(nodesOf));
    shown.set(step, pieces);
    return notes;
  }

  const current = (step) => shown.get(step) ?? piecesOf(step);
  const names = (pieces) => [...new Set(pieces.map(({ name }) => name).filter(Boolean))];
  const textOf = (step) => joined(current(step));
  const namesIn = (element, steps = ".sc-step") => names([...element.querySelectorAll(steps)].flatMap(piecesOf));
  const unfilled = (step) => names(current(step).filter(({ isFilled }) => !isFilled));
  const refusesValue = (step) => current(step).some(({ isRefused }) => isRefused);

  const stepsBeside = (step) => [...step.closest(".sc-runbook").querySelectorAll(".sc-step")];

  // A value is a name, and no secret, only if every step of the runbook uses it as one.
  function isPublic(step, { name, value }) {
    return stepsBeside(step).map(piecesOf).every((source) => source.every((piece, index) =>
      piece.name !== name || (piece.isPublic && !window.scSecrets.isSecret(name, value, joined(source.slice(0, index))))));
  }

  // For keeping and sharing: any other value goes back to its placeholder.
  function withoutSecrets(step) {
    return joined(current(step).map((piece, index) => (piece.isFilled && !isPublic(step, piece) ? piecesOf(step)[index] : piece)));
  }

  // By field, the label of an alert that it means.
  const labelsIn = (element) => new Map([...element.querySelectorAll(".sc-step")].flatMap(piecesOf).filter(({ label }) => label).map(({ name, label }) => [name, label]));

  return { fill, labelsIn, namesIn, refusesValue, textOf, unfilled, withoutSecrets };
})();
