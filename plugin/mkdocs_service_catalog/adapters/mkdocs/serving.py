"""`service-catalog serve`: MkDocs' server, for a project whose `mkdocs.yml` and `docs/` may come and go."""

import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import watchfiles
from mkdocs.commands.build import build
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer

from .config import CONFIG_NAMES
from .project import open_project


def serve_site(config_file: Path | None, catalog: list[Path] | None, address: str | None) -> None:
    with ExitStack() as held, suppress(KeyboardInterrupt):
        site = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="service-catalog-")))
        projects = held.enter_context(ExitStack())
        files = [config_file] if config_file else list(map(Path, CONFIG_NAMES))
        watched: list[Path] = []

        def load() -> MkDocsConfig:
            project = projects.enter_context(open_project(config_file, catalog))
            config = project.load(site_dir=str(site), dev_addr=address)
            docs = project.config_file.parent / "docs" if "docs_dir" in project.overrides else Path(config.docs_dir)
            watched[:] = [*files, docs, *map(Path, filter(None, [config.theme.custom_dir]))]
            return config

        def builder(config: MkDocsConfig | None = None) -> None:
            logging.getLogger("mkdocs").info("Building documentation...")
            config = config or load()
            config.site_url = server.url
            build(config, serve_url=server.url)

        started, config = time.time(), load()
        config.plugins.on_startup(command="serve", dirty=False)
        held.callback(config.plugins.on_shutdown)
        server = LiveReloadServer(builder, *config.dev_addr, str(site), urlsplit(config.site_url or "/").path)
        server.error_handler = lambda code: page.read_bytes() if (page := site / f"{code}.html").is_file() else None
        held.callback(server.shutdown)
        builder(config)
        server = config.plugins.on_serve(server, config=config, builder=builder)
        for path in config.watch:
            server.watch(path)
        held.callback(Watcher(watched.copy, lambda _: server.builder(), started).stop)
        server.serve()


_CLOCK_TICK = 0.01


class Watcher:
    def __init__(
        self, paths: Callable[[], Iterable[Path]], on_change: Callable[[set[Path]], None], since: float
    ) -> None:
        """`since` is when the files were last read."""
        self._paths, self._on_change, self._since, self._stopped = paths, on_change, since, threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopped.is_set():
            # A folder may go while the watching starts.
            with suppress(FileNotFoundError):
                self._watch(list(self._paths()))

    def _watch(self, given: list[Path]) -> None:
        paths = {path.resolve() for path in given}
        folders, above = _folders_of(paths), {parent for path in paths for parent in path.parents}

        def counts(path: Path) -> bool:
            is_inside = (
                not path.name.startswith(".") and not path.name.endswith("~") and not paths.isdisjoint(path.parents)
            )
            return path in paths or path in above or is_inside

        batches = watchfiles.watch(
            *folders,
            # With a filter, a busy file that it leaves out would keep the first batch from ever coming.
            watch_filter=None,
            recursive=False,
            step=20,
            stop_event=self._stopped,
            rust_timeout=250,
            yield_on_timeout=True,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            changes = set(filter(counts, (Path(name) for _, name in batch)))
            changed, now = changes.copy(), time.time()
            if not number:
                # What changed while nothing was watching.
                held = (path for folder in folders for path in folder.iterdir() if path not in above and counts(path))
                changed |= {path for path in held if path.lstat().st_ctime >= self._since - _CLOCK_TICK}
            if changed:
                self._on_change(changed)
            is_replaced = not changes.isdisjoint(folders)
            if given != list(self._paths()):
                # A new path may have changed at any time since they were last compared.
                return
            self._since = now
            if is_replaced or (changes and _folders_of(paths) != folders):
                return


def _folders_of(paths: set[Path]) -> set[Path]:
    """Each with those in it, and the nearest that exists above it."""
    folders = {next(parent for parent in path.parents if parent.is_dir()) for path in paths if path.parents}
    for path in paths:
        for folder, inner, _ in os.walk(path):
            inner[:] = [name for name in inner if not name.startswith(".")]
            folders.add(Path(folder))
    return folders
