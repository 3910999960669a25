import assert from "node:assert/strict";
import { test } from "node:test";
import { createTriage } from "../../templates/assets/oncall/triage.js";

const NAMES = [..."abcdefg"];

const service = (links) => ({ enabled: true, dependsOn: [], uses: [], ...links });
const numbers = (letters) => [...letters].map((letter) => NAMES.indexOf(letter));

function diagnose(services, red) {
  const { groups, alone } = createTriage(services).diagnose(red);
  return { groups: groups.map((group) => [group.red, group.causes().ranked]), alone };
}

// `a>b` is a start-up link and `a~b` a run-time one. A group is its red services and their causes, best first.
for (const [name, links, red, groups, alone] of [
  ["nearest first", "a>d b>d d>c", "ab", { ab: "dc" }, ""],
  ["equally near, but behind the other", "a>c b>c a>d b>d d>c", "ab", { ab: "dc" }, ""],
  ["a red service is the cause", "a>b b>c a>c", "ab", { ab: "bc" }, ""],
  ["a cycle", "a~b b~a", "ab", { ab: "ab" }, ""],
  ["only some share a cause", "a>d b~d", "abc", { ab: "d" }, "c"],
  ["two groups", "a>f b>f c>g d>g e>g", "abcde", { cde: "g", ab: "f" }, ""],
  ["nothing shared", "a>c b>d", "ab", {}, "ab"],
  ["one red", "a>b", "a", { a: "ab" }, ""],
]) {
  test(name, () => {
    const upstreams = (start) => numbers(links.split(" ").flatMap((link) => (link.startsWith(start) ? link[2] : [])));
    const services = NAMES.map((each) => service({ dependsOn: upstreams(`${each}>`), uses: upstreams(`${each}~`) }));
    const expected = { groups: Object.entries(groups).map((pair) => pair.map(numbers)), alone: numbers(alone) };
    assert.deepEqual(diagnose(services, numbers(red)), expected);
  });
}

test("a gateway explains only those that it is the way in for", () => {
  const [gate, a, b, callsA, db, dns] = [0, 1, 2, 3, 4, 5];
  const behind = [
    { uses: [gate, db], entrances: [gate] },
    { uses: [gate], entrances: [gate] },
  ];
  const services = [{ uses: [dns] }, ...behind, { uses: [a] }, {}, {}].map(service);
  assert.deepEqual(diagnose(services, [a, b]).groups[0][1], [gate, dns]);
  assert.deepEqual(diagnose(services, [b, callsA]), { groups: [], alone: [b, callsA] });
});

test("a long chain", () => {
  const services = Array.from({ length: 2000 }, (_, at) => service({ dependsOn: at ? [at - 1] : [] }));
  const [[, causes]] = diagnose(services, [1999, 700]).groups;
  assert.deepEqual(
    causes,
    Array.from({ length: 701 }, (_, at) => 700 - at),
  );
});
