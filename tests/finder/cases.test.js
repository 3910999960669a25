// Run by test_cases.py, which builds the site of cases.yaml and leaves the cases in it as JSON.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createFinder } from "../../templates/assets/finder/finder.js";
import { createLookup } from "../../templates/assets/oncall/lookup.js";
import { reportOn } from "../../templates/assets/oncall/report.js";

const read = (path) => readFileSync(`${process.env.SITE}/${path}`, "utf8");
const dataOf = (script) => JSON.parse(read(script).match(/ = (.*);\n/)[1]);
const holds = (text, part = "") => assert.ok(text.includes(part), `"${text}" lacks "${part}"`);

const cases = JSON.parse(read("cases.json"));
const finder = createFinder(dataOf(process.env.INDEX));
const lookup = createLookup(dataOf("oncall/bundle.js"));

for (const { text, finds, says, summary } of cases.services_found) {
  test(`the finder finds ${text}`, () => {
    const found = finder.find(text);
    const slugs = found.map(({ service }) => service.slug);
    assert.deepEqual(slugs, finds);
    holds(found.flatMap(({ why }) => why.flat()).join(""), says);
  });

  test(`the lookup finds ${text}`, () => {
    const { status, answers } = reportOn(lookup, text);
    const { matches } = answers[0]();
    assert.deepEqual([...new Set(matches.map(({ service }) => service.slug))], finds);
    holds(status, summary);
  });
}

for (const { text, first } of cases.runbooks_found) {
  test(`the lookup answers ${text}`, () => {
    const { matches } = reportOn(lookup, text).answers[0]();
    assert.equal(matches.find(({ runbook }) => runbook)?.runbook.title ?? null, first);
  });
}
