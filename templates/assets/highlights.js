// Material's search highlight matches in escaped HTML, so a search for `quo` leaves `&quot;` where `"` was.
// This puts the author's text back before it is painted, or read by the theme's own copy button.
// It is written into every page, and is also in theme.js for a site that forbids inline scripts.

/** @param {MutationRecord} record */
function mend({ target, removedNodes: [original], addedNodes }) {
  const added = [...addedNodes];
  const marks = added.filter((node) => node instanceof Element && node.matches("mark[data-md-highlight]"));
  if (!(original instanceof Text && marks.length && target instanceof Element && target.closest(".sc"))) return;
  if (added.map((node) => node.textContent).join("") === original.data) return;
  const terms = marks.flatMap((mark) => mark.textContent?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") || []);
  const pieces = terms.length ? original.data.split(new RegExp(`(${terms.join("|")})`)) : [original.data];
  for (const [at, text] of pieces.entries()) {
    const node = at % 2 ? marks[0].cloneNode() : new Text();
    node.textContent = text;
    target.insertBefore(node, added[0]);
  }
  for (const node of added) target.removeChild(node);
}

// The body outlives a page under instant navigation.
if (!document.body.dataset.scMended && document.querySelector("[data-md-component=content]")) {
  document.body.dataset.scMended = "true";
  new MutationObserver((records) => records.forEach(mend)).observe(document.body, { childList: true, subtree: true });
}
