// Reloads the page when the server has a newer version. A hidden tab does not ask, as a browser has few connections.
(() => {
  const version = Number(document.currentScript?.dataset.version);
  let asking = new AbortController();

  /** @param {AbortController} controller */
  async function ask({ signal }) {
    while (!signal.aborted) {
      try {
        const answer = await fetch(`/livereload/${version}/${Date.now()}`, { signal });
        if (Number(await answer.text()) > version) return location.reload();
        if (answer.ok) continue;
      } catch {
        // The server is gone, and may come back.
      }
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }

  function follow() {
    asking.abort();
    asking = new AbortController();
    if (!document.hidden) ask(asking);
  }

  document.addEventListener("visibilitychange", follow);
  if (document.readyState === "complete") follow();
  else addEventListener("load", follow);
})();
