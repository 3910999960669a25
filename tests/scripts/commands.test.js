import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { filled, quoted, textOf, variablesOf, withoutSecrets } from "../../templates/assets/runbook/commands.js";
import { command, values } from "./support.js";

test("a value stays a value in every kind of quotes", () => {
  for (const value of ["plain-1", "a b; echo x", "$(echo x) `echo x` $HOME", 'it\'s "q" \\ !! *', "~ #é", "a=b"]) {
    const [bare, single, double] = ["bare", "single", "double"].map((quoting) => quoted(value, quoting, false));
    const printed = execFileSync("bash", ["-c", `printf '%s\\0' ${bare} 'a${single}' "b${double}"`], {
      encoding: "utf8",
    });
    assert.deepEqual(printed.split("\0"), [value, `a${value}`, `b${value}`, ""]);
  }
});

for (const [text, quoting, value, expected] of [
  ["logs <pod>", "bare", "a; b", "logs 'a; b'"],
  ["logs <pod>", "bare", "--all", null],
  ["logs '<pod>'", "single", "--all", null],
  ["logs <pod>", "bare", "a\nb", null],
  ["sh -c 'logs <pod>'", "plain", "a; b", null],
  ["sh -c 'logs <pod>'", "plain", "cart-1", "sh -c 'logs cart-1'"],
  ["logs --tail <pod>", "bare", "-1", "logs --tail -1"],
  ["logs cart<pod>", "bare", "-db", "logs cart-db"],
]) {
  test(`${JSON.stringify(value)} in ${text} is ${expected ? "filled in" : "refused"}`, () => {
    const pieces = filled(command(text, { quoting }), values({ pod: value }));
    assert.equal(textOf(pieces), expected ?? text);
    assert.equal(
      pieces.some(({ isRefused }) => isRefused),
      !expected,
    );
  });
}

test("a context goes where the command has a place for it", () => {
  const source = command("kubectl§ get pods | kubectl§ apply");
  const expected = "kubectl --context 'shop prod' get pods | kubectl --context 'shop prod' apply";
  assert.equal(textOf(filled(source, values({}), "shop prod")), expected);
  assert.equal(textOf(filled(source, values({}))), "kubectl get pods | kubectl apply");
});

function kept(text, byField, ...others) {
  const source = command(text, { isPublic: true });
  return withoutSecrets(filled(source, values(byField)), source, [source, ...others]);
}

test("a value is kept only if every command uses it as a name", () => {
  assert.equal(kept("get <name>", { name: "cart" }), "get cart");
  assert.equal(kept("get <name>", { name: "cart" }, command("vault login <name>")), "get <name>");
});

test("a value is not kept if its field or its option is named like a secret", () => {
  for (const name of "pwd jwt auth db-dsn secret secret-2 userPin api-token".split(" ")) {
    assert.equal(kept(`echo <${name}>`, { [name]: "horse" }), `echo <${name}>`);
  }
  for (const text of ["login --password <x>", "PGPASSWORD=<x> psql", "curl -H X-Api-Key: <x>"]) {
    assert.equal(kept(text, { x: "horse" }), text);
  }
  assert.equal(kept("echo <author> <secret-name>", { author: "ana", "secret-name": "tls" }), "echo ana tls");
});

test("a value that looks secret is not kept even as a name", () => {
  for (const name of ["Made7Up9Xq2Lp4Rw8Zk", "postgres://app:MadeUp@db/shop", "https://hooks.example.com/T0/B1"]) {
    assert.equal(kept("get <name>", { name }), "get <name>");
  }
  for (const name of ["cart-5f6d8c7b9-qq4zt", "10.0.3.7:8080", "i-0123456789abcdef0", "ana@example.com"]) {
    assert.equal(kept("get <name>", { name }), `get ${name}`);
  }
});

test("the variables that a command sets and uses", () => {
  assert.deepEqual(variablesOf("POD=a; for n in 1; do read -r line; echo $POD $n; done"), {
    set: ["POD", "n", "line"],
    used: ["POD", "n"],
  });
});
