// Commands and steps as the page would give them, and a browser's storage.

/** A command with `<field>`s, in which `§` is the place for a kube context. `marks` are given to each field. */
export function command(text, marks = {}) {
  return text
    .split(/(<[\w-]+>|§)/)
    .filter(Boolean)
    .map((part) => {
      if (part === "§") return { text: "", option: "--context" };
      return part.startsWith("<") ? { text: part, name: part.slice(1, -1), quoting: "bare", ...marks } : { text: part };
    });
}

export const values = (byField) => new Map(Object.entries(byField));

/** Gives the scripts an empty `localStorage`, and returns what it holds. */
export function emptyStorage() {
  const held = new Map();
  const value = {
    getItem: (key) => held.get(key) ?? null,
    setItem: (key, text) => held.set(key, text),
    removeItem: (key) => held.delete(key),
  };
  Object.defineProperty(globalThis, "localStorage", { value, configurable: true });
  return held;
}
