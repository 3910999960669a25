"""Time `serve`, from saving a file until the server has the changed page, against `mkdocs serve`."""

import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import cases
from benchmarks.options import parse_options
from benchmarks.tables import table

_LONGEST_WAIT = 900


@contextmanager
def serving(module: str, folder: Path, slug: str) -> Iterator[Callable[[str], None]]:
    """Yields a function that returns once the service's page holds a word."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = (sys.executable, "-m", module, "serve", "--dev-addr", address)
    server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def wait_for(word: str) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while time.monotonic() < deadline and server.poll() is None:
            with suppress(OSError), direct.open(f"http://{address}/services/{slug}/", timeout=_LONGEST_WAIT) as page:
                if word.encode() in page.read():
                    return
            time.sleep(0.02)
        sys.exit(f"{module} never served the page with {word}.")

    try:
        wait_for("</html>")
        yield wait_for
    finally:
        server.terminate()
        server.wait()


def reload_times(module: str, folder: Path, slug: str, save: Callable[[str], object], runs: int) -> list[float]:
    times = []
    with serving(module, folder, slug) as wait_for:
        for run in range(runs):
            # The server's watcher must have seen the files as they were.
            time.sleep(1)
            start = time.perf_counter()
            save(f"Edit{run}")
            wait_for(f"Edit{run}")
            times.append(time.perf_counter() - start)
    return times


def main() -> None:
    args = parse_options("serve", __doc__)
    with cases.scratch() as folder:
        theirs = cases.baseline(folder / "baseline", args.services, args.seed, args.shape, args.prose).folder
        ours = cases.ours(folder / "ours", args.services, args.seed, args.shape, args.prose).folder
        slug = cases.edit_insights(ours, "").stem
        page = theirs / "docs" / "services" / f"{slug}.md"

        def edit_page(word: str) -> None:
            page.write_bytes(page.read_bytes() + f"\n{word}\n".encode())

        baseline = median(reload_times("mkdocs", theirs, slug, edit_page, args.runs))
        own = median(reload_times("mkdocs_service_catalog", ours, slug, partial(cases.edit_insights, ours), args.runs))
    rows = [(name, f"{t:.2f} s", f"{baseline / t:.1f}") for name, t in (("mkdocs serve", baseline), ("ours", own))]
    print(table(("Server", "Median", "Times as fast"), rows))


if __name__ == "__main__":
    main()
