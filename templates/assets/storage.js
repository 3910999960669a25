// The browser's storage, which may be refused or full.

/**
 * A text that is read afresh each time, as another tab may have written it.
 * Where it cannot be stored, it lasts until the page is left.
 * @param {"session" | "local"} kind
 * @param {string} key
 */
export function stored(kind, key) {
  // Even to name the storage may throw.
  const storage = () => (kind === "local" ? localStorage : sessionStorage);
  /** @type {string | null} */
  let latest = null;
  let isRefused = false;

  function read() {
    try {
      return isRefused ? latest : storage().getItem(key);
    } catch {
      return latest;
    }
  }

  /**
   * Returns whether the browser took it.
   * @param {string | null} text
   */
  function write(text) {
    latest = text;
    try {
      if (text === null) storage().removeItem(key);
      else storage().setItem(key, text);
      isRefused = false;
    } catch {
      isRefused = true;
    }
    return !isRefused;
  }

  return { read, write, remove: () => write(null) };
}
