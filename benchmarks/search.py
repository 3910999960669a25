"""Time the finder in Chromium, from opening a page to its first result, on a served site and from a file."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks import cases
from benchmarks.measure import measure
from benchmarks.oncall import launched
from benchmarks.options import parse_options
from benchmarks.tables import table

# Types as soon as the page is there, and gives the milliseconds since it was asked for, with the result laid out.
_FIRST_RESULT = """async ([selector, text, result]) => {
  const field = document.querySelector(selector);
  field.focus();
  field.value = text;
  for (const type of ["input", "keyup"]) field.dispatchEvent(new Event(type));
  while (!document.querySelector(result)) await new Promise((resolve) => setTimeout(resolve, 5));
  document.body.offsetHeight;
  return performance.now();
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def _seconds(browser: Browser, url: str, field: str, text: str, result: str) -> tuple[float, float]:
    """On the clock, and of the processor in the page's own thread, which a busy machine changes less."""
    with browser.new_context() as context:
        page = context.new_page()
        session = context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(url, wait_until="domcontentloaded")
        milliseconds = page.evaluate(_FIRST_RESULT, [field, text, result])
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return milliseconds / 1000, metrics["TaskDuration"]


def rows_for(site: Path, runs: int) -> list[tuple[str, ...]]:
    services = json.loads((site / "catalog.json").read_bytes())["services"]
    slug, service = list(services.items())[len(services) // 2]
    link, header, other = f'a[href*="/{slug}/"]', ".md-search__input", f"services/{next(iter(services))}/"
    name, runbook = service["name"], service["runbooks"][0]["title"]
    boxes = {
        "The header": (other, header, name, f".sc-matches {link}"),
        "The home page": ("", ".sc-ask input", name, f".sc-ask {link}"),
        "The table": ("services/", "[name=text]", name, "tbody tr[hidden]"),
        "The on-call page": ("oncall/", "#lookup-text", name, f"#lookup-results {link}"),
    }
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origins = {"served": f"http://127.0.0.1:{server.server_port}", "file": site.as_uri()}
    asked = [(label, origin, box) for label, box in boxes.items() for origin in origins]
    asked.append(("A runbook, in Material's index", "served", (other, header, runbook, f".md-search-result {link}")))
    rows: list[tuple[str, ...]] = []
    with sync_playwright() as playwright:
        browser = launched(playwright)
        for label, origin, (folder, *query) in asked:
            times = [_seconds(browser, f"{origins[origin]}/{folder}index.html", *query) for _ in range(runs)]
            rows.append((label, origin, *(f"{median(each):.2f} s" for each in zip(*times, strict=True))))
    server.shutdown()
    return rows


def main() -> None:
    args = parse_options("search", __doc__)
    with cases.scratch() as folder:
        ours = cases.ours(folder, args.services, args.seed, args.shape, args.prose)
        measure(ours)
        print(table(("Box", "Opened", "Median", "Processor"), rows_for(ours.site, args.runs)))


if __name__ == "__main__":
    main()
