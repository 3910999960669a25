import assert from "node:assert/strict";
import { test } from "node:test";
import { labelsInQuery, withLabels, withoutLabels } from "../../templates/assets/labels.js";

test("only known labels with a plain value count, under their usual name", () => {
  const query = `?ns=shop&podName=a&pod=b&colour=red&env=prod&node=a%0Ab&job=${"x".repeat(254)}&constructor=x`;
  assert.deepEqual(labelsInQuery(query), { namespace: "shop", pod: "a" });
});

test("a label that Prometheus moved aside wins over the exporter's own", () => {
  assert.deepEqual(labelsInQuery("?namespace=monitoring&exported_namespace=shop"), { namespace: "shop" });
});

test("a link carries the labels in place of its query, but none that looks secret", () => {
  const labels = { pod: "cart-1", name: "Made7Up9Xq2Lp4Rw8Zk" };
  assert.equal(withLabels("../cart/?pod=old#mend", labels), "../cart/?pod=cart-1#mend");
  assert.equal(withLabels("#services/cart/mend", {}), "#services/cart/mend");
});

test("a pack drops a runbook's labels and keeps the state of the triage", () => {
  assert.equal(`${withoutLabels("?pod=a&for=services/cart/mend&down=db&env=prod")}`, "down=db&env=prod");
});
