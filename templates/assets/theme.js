import "./highlights.js";
import "./fitting.js";
// Mends what the theme gets wrong on our pages.
(() => {
  // When Mermaid cannot be fetched, Material stops all of its components, the search among them.
  // If it never hears of the failure it only waits, and the diagram's source stays on the page.
  document.addEventListener("error", (event) => {
    if (event.target instanceof HTMLScriptElement && event.target.src.includes("mermaid")) event.stopPropagation();
  }, true);

  // Instant navigation ties a link within the page to the query as it was on arrival, and ignores a link that only
  // changes the query. Our filters and the triage keep their state there. A search result has a query of its own.
  const script = document.currentScript;
  document.addEventListener("click", ({ target }) => {
    const link = script.isConnected && target.closest?.("a[href]:not(.md-search a)");
    if (!link || link.origin !== location.origin || link.pathname !== location.pathname || link.search === location.search) return;
    if (link.hash) link.search = location.search;
    else link.target ||= "_self";
  }, true);

  // Material leaves these without the name that a screen reader needs.
  document.querySelector(".md-search:not([aria-label])")?.setAttribute("aria-label", "Search");
  document.querySelector(".md-progress:not([aria-label])")?.setAttribute("aria-label", "Loading");
})();
