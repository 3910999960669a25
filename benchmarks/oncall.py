"""Time the lookup and the triage in Chromium, and measure how often the lookup is right."""

import json
import shutil
import statistics
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from benchmarks.catalog import invent_catalog
from benchmarks.generate import write_catalog
from benchmarks.oncall_queries import (
    Case,
    in_noise,
    line_cases,
    quoted_cases,
    reworded_cases,
    unanswerable_cases,
)
from benchmarks.options import add_catalog_options
from mkdocs_service_catalog.bundled import bundled

EXAMPLE = Path(__file__).parent.parent / "catalog" / "service-catalog.json"

_ANSWERS = """
import { createLookup } from "./oncall/lookup.js";
import { readNotification } from "./oncall/notification.js";
const lookup = createLookup(input.catalog);
const output = input.texts.map((text) => lookup.answer(text, readNotification(text).firing[0]?.labels).matches
  .slice(0, 3).map((match) => ({ url: (match.runbook ?? match.service).url, isFallback: match.reason === "first" })));
"""
# Reading a height makes the browser lay the results out, so that this is counted too.
_TIMES = """([id, texts]) => texts.map(text => {
  const field = document.getElementById(id);
  document.querySelector("#triage-chosen button:last-child")?.click();
  const start = performance.now();
  field.value = text;
  field.dispatchEvent(id === "lookup-text" ? new Event("input") : new KeyboardEvent("keydown", {key: "Enter"}));
  document.body.offsetHeight;
  return performance.now() - start;
})"""
_INDEX_TIME = """
import { createLookup } from "./oncall/lookup.js";
const start = performance.now();
createLookup(input);
const output = performance.now() - start;
"""
Catalog = dict[str, Any]


def launched(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
    )


def run_script(source: str, given: object) -> Any:
    """Runs a module beside ours in Node. It reads `input`, and declares `output`."""
    before = 'import { readFileSync } from "node:fs"; const input = JSON.parse(readFileSync(0, "utf8"));'
    command = ["node", "--input-type=module", "-e", f"{before}{source}; console.log(JSON.stringify(output));"]
    folder = bundled("templates") / "assets"
    result = subprocess.run(command, input=json.dumps(given).encode(), stdout=subprocess.PIPE, cwd=folder, check=True)
    return json.loads(result.stdout)


def data_of(script: Path) -> Catalog:
    """What the first line of a published script assigns."""
    data: Catalog = json.loads(script.read_bytes().partition(b";\n")[0].partition(b" = ")[2])
    return data


def misses(catalog: Catalog, cases: list[Case], first: int = 1) -> list[tuple[str, list[str]]]:
    """The queries with no right answer among the first few, and those. Where none is right, first response is."""
    found = []
    answered = run_script(_ANSWERS, {"catalog": catalog, "texts": [case.text for case in cases]})
    for case, answers in zip(cases, answered, strict=True):
        urls = [answer["url"].replace("/index.html", "/") for answer in answers[:first]]
        right = {url.replace("/index.html", "/") for url in case.right}
        if right.isdisjoint(urls) if right else answers and not answers[0]["isFallback"]:
            found.append((case.text, urls))
    return found


def _built(file: Path, folder: Path) -> Catalog:
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "mkdocs_service_catalog", "build", "--catalog", str(file), "-d", "site"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return data_of(folder / "site" / "oncall" / "bundle.js")


def _print_rates(catalog: Catalog, file: Path, seed: int) -> None:
    services = catalog["services"]
    groups = quoted_cases(services, seed) | unanswerable_cases(services, seed)
    if file == EXAMPLE:
        groups["reworded (model-labelled)"] = reworded_cases(services)
        groups |= line_cases()
    print(f"Right first answer, and one among the first three, {file}")
    for name, cases in groups.items():
        right, among = (len(cases) - len(misses(catalog, cases, first)) for first in (1, 3))
        print(f"  {name:<28}{right:>5} of {len(cases):<5}{right / len(cases):>7.1%}{among / len(cases):>8.1%}")


def _print_times(page: Page, catalog: Catalog, seed: int) -> None:
    random, services = Random(seed), catalog["services"]
    slugs = [service["slug"] for service in services]
    quotes = [quote for service in services for runbook in service["runbooks"] for quote in runbook["quoted"]]
    errors = [in_noise(random, random.choice(quotes), random.choice(slugs)) for _ in range(200)]

    def red(count: int) -> list[str]:
        return [",".join(random.sample(slugs, min(count, len(slugs)))) + "," for _ in range(15)]

    print(f"Milliseconds from input to laid-out results, {len(services):,} services")
    for name, field, texts in [
        ("lookup, one error", "lookup-text", errors[:40]),
        ("lookup, 200 errors at once", "lookup-text", ["\n".join(errors)] * 5),
        ("triage, 3 red", "triage-filter", red(3)),
        ("triage, 50 red", "triage-filter", red(50)),
        ("triage, all red", "triage-filter", red(len(slugs))),
    ]:
        times = page.evaluate(_TIMES, [field, texts])
        print(f"  {name:<28}median {statistics.median(times):>4.0f}   worst {max(times):>4.0f}")
    print(f"  {'index, once, in Node':<28}{run_script(_INDEX_TIME, catalog):>11.0f}")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.oncall", description=__doc__)
    add_catalog_options(parser)
    parser.set_defaults(services=2000)
    parser.add_argument("--catalog", type=Path, action="append", default=[], help="also measure rates on this catalog")
    args = parser.parse_args()
    with TemporaryDirectory() as temporary, sync_playwright() as playwright:
        page = launched(playwright).new_page()
        for number, file in enumerate([EXAMPLE, *args.catalog]):
            _print_rates(_built(file.resolve(), Path(temporary, str(number))), file, args.seed)
        folder = Path(temporary, "generated")
        write_catalog(folder, invent_catalog(args.services, args.seed, args.shape), args.seed)
        catalog = _built(folder / "service-catalog.json", folder)
        page.goto((folder / "site" / "oncall" / "index.html").as_uri())
        _print_times(page, catalog, args.seed)


if __name__ == "__main__":
    main()
