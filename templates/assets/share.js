// Shows what sharing the lookup's answer would give away, before it is copied: links with labels, and nothing else that was pasted.
import { button, copy, make } from "./controls.js";

export function shareBox(links) {
  const text = make("pre", { id: "lookup-shared" });
  const copier = button("Copy this", async () => ((await copy(text.textContent)) ? "Copied" : "Failed"));
  const preview = make("div", { hidden: true }, make("p", { className: "sc-quiet" }, "This is all that is shared. The text that you pasted is not."), text, copier);
  const opener = make("button", { type: "button", className: "sc-button", ariaExpanded: "false" }, "Share");
  opener.addEventListener("click", () => {
    text.textContent = links().map(([title, url]) => `${title}\n${new URL(url, location.href.split(/[?#]/)[0])}`).join("\n\n");
    preview.hidden = !preview.hidden;
    opener.ariaExpanded = `${!preview.hidden}`;
  });
  return make("div", { className: "sc-share" }, opener, preview);
}
