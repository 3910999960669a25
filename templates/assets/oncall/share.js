// Shows what sharing the lookup's answer would give away, before it is copied: links with labels, and nothing else.
import { button, copy } from "../controls.js";
import { make } from "../dom.js";

/** @param {() => string[][]} links The title and the URL of each. */
export function shareBox(links) {
  const text = make("pre", { id: "lookup-shared" });
  const copier = button("Copy this", async () => ((await copy(text.textContent)) ? "Copied" : "Failed"));
  const note = make("p", { className: "sc-quiet" }, "This is all that is shared. The text that you pasted is not.");
  const preview = make("div", { hidden: true }, note, text, copier);
  const opener = make("button", { type: "button", className: "sc-button", ariaExpanded: "false" }, "Share");
  opener.addEventListener("click", () => {
    const page = location.href.split(/[?#]/)[0];
    text.textContent = links()
      .map(([title, url]) => `${title}\n${new URL(url, page)}`)
      .join("\n\n");
    preview.hidden = !preview.hidden;
    opener.ariaExpanded = `${!preview.hidden}`;
  });
  return make("div", { className: "sc-share" }, opener, preview);
}
