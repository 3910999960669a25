"""`service-catalog serve`: MkDocs' server, for a project whose `mkdocs.yml` and `docs/` may come and go."""

import logging
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.commands.build import build
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer

from .project import open_project
from .settings import CONFIG_NAMES
from .watching import Watcher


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
