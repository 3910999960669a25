import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import { Ticks } from "../../templates/assets/runbook/ticks.js";
import { emptyStorage } from "./support.js";

const DAY = 24 * 3600 * 1000;
const done = (more) => ({ runbook: "Mend", number: "2", text: "", command: "logs", environment: "", ...more });
let storage;
let ticks;

beforeEach(() => {
  mock.timers.reset();
  mock.timers.enable({ apis: ["Date"], now: Date.parse("2026-03-01T03:04:05Z") });
  storage = emptyStorage();
  ticks = new Ticks("cart");
});

test("a tick is seen by another tab, but not by another service", () => {
  ticks.set("a", done());
  assert.equal(new Ticks("cart").get("a").time, "2026-03-01T03:04:05.000Z");
  assert.equal(new Ticks("mail").get("a"), undefined);
  new Ticks("cart").remove("a");
  assert.equal(ticks.get("a"), undefined);
});

test("the notes hold each command as it was copied", () => {
  for (const pod of ["first", "second"]) ticks.copied("a", done({ command: `logs ${pod}`, environment: "staging" }));
  mock.timers.tick(60_000);
  ticks.set("a", done({ command: "logs never-copied", environment: "staging", text: "Look" }));
  ticks.copied("b", done({ number: "1", command: "get", environment: "production" }));
  const expected = [
    "## Incident notes: cart",
    "- 2026-03-01 03:05:05 UTC: Mend, step 2 (staging): Look",
    "  ```sh\n  logs first\n  ```",
    "  Copied at 2026-03-01 03:04:05 UTC.",
    "  ```sh\n  logs second\n  ```",
    "  Copied at 2026-03-01 03:04:05 UTC.",
    "### Copied, but not ticked",
    "- 2026-03-01 03:05:05 UTC: Mend, step 1 (production)",
    "  ```sh\n  get\n  ```",
    "The stamp\n",
  ];
  assert.equal(ticks.notes("cart", "The stamp"), expected.join("\n\n"));
});

test("text stays text in the notes", () => {
  ticks.set("a", done({ text: "Ask @ops\n<b>", command: "cat <<EOF\n```\nEOF" }));
  const notes = ticks.notes("*cart*", "");
  for (const part of ["notes: \\*cart\\*", "Ask \\@ops \\<b\\>", "  ````sh\n  cat <<EOF\n  ```\n  EOF\n  ````"]) {
    assert.ok(notes.includes(part), notes);
  }
  assert.match(notes, /As shown when ticked; no copy is recorded/);
});

test("a double tap is one copy", () => {
  for (const wait of [0, 500, 10_000]) {
    mock.timers.tick(wait);
    ticks.copied("a", done());
  }
  assert.equal(ticks.notes("cart", "").match(/logs/g).length, 2);
});

test("a copy is forgotten after a week, unless it was ticked", () => {
  for (const id of ["ticked", "forgotten"]) ticks.copied(id, done({ command: `echo ${id}` }));
  ticks.set("ticked", done());
  mock.timers.tick(8 * DAY);
  assert.deepEqual(ticks.notes("cart", "").match(/echo \w+/g), ["echo ticked"]);
});

test("the notes of one environment leave out the variants of another, and say so", () => {
  ticks.set("a", done({ command: "get -n try", only: ["staging"] }));
  assert.match(ticks.notes("cart", ""), /-n try/);
  assert.match(ticks.notes("cart", "", "staging"), /-n try/);
  assert.doesNotMatch(ticks.notes("cart", "", "prod"), /-n try/);
  assert.match(ticks.notes("cart", "", "prod"), /Steps that are not for prod are left out/);
});

test("clearing takes the copies too", () => {
  ticks.set("a", done());
  ticks.copied("b", done());
  ticks.clear();
  assert.equal(ticks.notes("cart", "The stamp"), "## Incident notes: cart\n\nNo steps are ticked.\n\nThe stamp\n");
});

test("ticks work on where the storage is damaged or full", () => {
  storage.set("service-catalog.ticks.cart", "{");
  assert.equal(ticks.get("a"), undefined);
  localStorage.setItem = () => {
    throw new Error("The quota is exceeded.");
  };
  ticks.set("a", done());
  assert.equal(ticks.get("a").command, "logs");
});
