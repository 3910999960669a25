import assert from "node:assert/strict";
import { test } from "node:test";
import { copyOf, stepsOf } from "../../templates/assets/runbook/steps.js";
import { command, values } from "./support.js";

const STAGING = { name: "staging", context: "try" };
const PRODUCTION = { name: "production", context: "live", production: true };

/** A step is its risk, its command and whatever else the page says of it. */
function steps(written, { given = {}, environment, unaccepted, marks } = {}) {
  const runbook = {
    service: "cart",
    title: "Mend",
    environments: ["staging", "production"],
    steps: written.map(([risk, text, more], at) => {
      return { anchor: `mend--${at + 1}`, number: `${at + 1}`, text: "", risk, command: command(text, marks), ...more };
    }),
  };
  return stepsOf(runbook, values(given), environment, unaccepted);
}

const each = (items, key) => items.map((item) => item[key]);

const MIXED = [
  ["read", "kubectl§ get pods"],
  ["change", "kubectl§ scale"],
  ["change", "kubectl-cnpg promote", { noContext: "it is a plugin" }],
  ["change", "psql -c vacuum"],
];

test("a change in production says so, and whether it is aimed there", () => {
  const shown = steps(MIXED, { environment: PRODUCTION });
  const grave = "Copy for production";
  assert.deepEqual(each(shown, "copyLabel"), ["Copy", grave, "Copy without the production context", grave]);
  assert.equal(shown[1].command, "kubectl --context live scale");
  assert.deepEqual(shown[1].notes, []);
  assert.deepEqual(shown[2].notes, ["Could not add the production context: it is a plugin."]);
  assert.match(shown[3].notes[0], /the same in every environment/);
  assert.deepEqual(each(steps(MIXED, { environment: STAGING }), "copyLabel"), Array(4).fill("Copy"));
});

test("a record names an environment without doubt only if the command was aimed at it", () => {
  const named = (environment) => each(each(steps(MIXED, { environment }), "record"), "environment");
  assert.deepEqual(named(STAGING), [
    "staging",
    "staging",
    "staging chosen, but its context was not added",
    "staging chosen",
  ]);
  assert.deepEqual(named(undefined), ["", "", "", ""]);
});

test("a tick's id changes with the environment and the command, but not with a value", () => {
  const id = (text, options) => steps([["read", text]], options)[0].id;
  assert.equal(id("logs <pod>"), id("logs <pod>", { given: { pod: "a" } }));
  assert.notEqual(id("logs <pod>"), id("logs <pod>", { environment: STAGING }));
  assert.notEqual(id("logs <pod>"), id("delete <pod>"));
});

test("what the chosen environment lacks", () => {
  const absences = (environment) => steps(MIXED, { environment })[0].absences.join(" ");
  assert.equal(absences(STAGING), "");
  assert.equal(absences({ ...STAGING, deployed: false }), "cart is not deployed in staging.");
  assert.match(absences({ name: "staging" }), /^No kube context is configured for staging/);
});

test("a value raises the risk", () => {
  const logs = [["read", "logs <pod>", { raising: [["pod", "a|all", "change"]] }]];
  const [plain, raised] = ["api", "ALL"].map((pod) => steps(logs, { given: { pod }, environment: PRODUCTION })[0]);
  assert.deepEqual([plain.risk, plain.copyLabel, plain.notes], ["read", "Copy", []]);
  assert.deepEqual([raised.risk, raised.copyLabel], ["change", "Copy for production"]);
  assert.equal(raised.notes[0], "The value of pod raises this step to change.");
});

test("a destructive step asks first, and so does a change that drops a value", () => {
  const written = ["read", "change", "destructive"].map((risk) => [risk, "kubectl§ do <pod>"]);
  const asked = (pod) => each(steps(written, { given: { pod }, environment: STAGING }), "confirmation");
  const question = "This step of cart is destructive. It is aimed at staging. Copy it?\n\nkubectl --context try do a";
  assert.deepEqual(asked("a"), ["", "", question]);
  assert.equal(asked("--all")[0], "");
  assert.match(asked("--all")[1], /lacks a value that you gave.*taken for code or an option/s);
});

test("a value from an alert fills only the steps that read until it is accepted", () => {
  const commands = (written, unaccepted) => each(steps(written, { given: { pod: "a" }, unaccepted }), "command");
  const direct = [
    ["read", "logs <pod>"],
    ["unknown", "mend <pod>"],
  ];
  assert.deepEqual(commands(direct, ["pod"]), ["logs a", "mend <pod>"]);
  assert.deepEqual(commands(direct, []), ["logs a", "mend a"]);
  assert.equal(
    commands(
      [
        ["read", "POD=<pod>"],
        ["change", "restart $POD"],
      ],
      ["pod"],
    )[0],
    "POD=<pod>",
  );
  assert.equal(
    commands(
      [
        ["read", "POD=<pod>"],
        ["read", "logs $POD"],
      ],
      ["pod"],
    )[0],
    "POD=a",
  );
});

const VARIANTS = [
  ["read", "get -n try", { only: ["staging"] }],
  ["read", "get -n live", { only: ["production", "$(x)"] }],
];

test("the steps of other environments are hidden, unless the runbook does not know the chosen one", () => {
  assert.deepEqual(each(steps(VARIANTS, { environment: STAGING }), "isHidden"), [false, true]);
  const unknown = steps(VARIANTS, { environment: { name: "lab" } });
  assert.deepEqual(each(unknown, "isHidden"), [false, false]);
  assert.match(unknown[0].absences[0], /The catalog has no environment lab/);
});

test("variants that are copied together each say whose they are", () => {
  assert.equal(copyOf(steps(VARIANTS)).text, "# In staging\nget -n try\n# In production, __x_\nget -n live");
  assert.equal(copyOf(steps(VARIANTS).slice(0, 1)).text, "get -n try");
});

test("a copy says what is still to fill in", () => {
  const copy = copyOf(steps([["read", "logs <pod> -c <name>"]], { given: { name: "app" } }));
  assert.deepEqual(copy, { text: "logs <pod> -c app", notes: ["Copied with <pod> still to fill in."] });
});

test("a secret is in the command but not in its record", () => {
  const given = { pod: "a", token: "horse" };
  const [step] = steps([["read", "ask <pod> <token>"]], { given, marks: { isPublic: true } });
  assert.deepEqual([step.command, step.record.command], ["ask a horse", "ask a <token>"]);
});
