"""Runs MkDocs' own build for the command line."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.exceptions import MkDocsException

from ...diagnostics import counted
from ...folders import Refusal, updating
from ...loading.git import git
from .config import PLUGIN
from .plugin import ServiceCatalogPlugin
from .project import Project, options_in
from .writing import RECORD, SITEMAP, added_files, record_files


class _Plain(logging.Formatter):
    """Our diagnostics start with their file and line, which editors and CI logs turn into links."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.name == f"mkdocs.plugins.{PLUGIN}":
            return message.removeprefix(f"{PLUGIN}: ")
        return message if record.levelno < logging.WARNING else f"{record.levelname.lower()}: {message}"


def _is_news(record: logging.LogRecord) -> bool:
    """MkDocs logs a full disk or a lost worker as the fault of a page, and raises it again for us to report."""
    return not (record.getMessage().startswith("Error building page") and isinstance(sys.exc_info()[1], OSError))


@contextmanager
def speaking(level: int) -> Iterator[None]:
    """Prints what MkDocs logs, and turns its failures into refusals."""
    logger, handler = logging.getLogger("mkdocs"), logging.StreamHandler()
    handler.setFormatter(_Plain())
    handler.setLevel(level)
    # Strict mode counts what the logger lets through, so only the handler may be quiet.
    logger.setLevel(min(level, logging.WARNING))
    handler.addFilter(_is_news)
    logger.addHandler(handler)
    try:
        yield
    except MkDocsException as error:
        raise Refusal("" if "BuildError" in error.message else error.message) from None
    finally:
        logger.removeHandler(handler)


def build_site(project: Project, site_dir: Path | None, strict: bool) -> Path:
    """Builds beside the site folder and then moves in what has changed, so a failure leaves the last site whole."""
    config = project.load(strict=strict or None, site_dir=os.path.abspath(site_dir) if site_dir else None)
    target, options = Path(config.site_dir), options_in(config)
    inputs = (
        *options.catalogs,
        *options.runbooks,
        options.insights,
        options.templates,
        Path(config.config_file_path),
        Path.cwd(),
    )
    _refuse_own_files(target, [path for path in inputs if path])
    # MkDocs dates the sitemap today, unless told otherwise.
    os.environ.setdefault("SOURCE_DATE_EPOCH", git(options.catalog.parent, "log", "-1", "--format=%ct") or "0")
    config.plugins.on_startup(command="build", dirty=False)
    try:
        with updating(target, marks=(RECORD, SITEMAP)) as update:
            plugin = config.plugins[PLUGIN]
            assert isinstance(plugin, ServiceCatalogPlugin)
            config.site_dir, plugin.update = str(update.fresh), update
            build(config)
            record_files(update.fresh, update.files())
            _refuse_added_files(target, update.fresh)
    finally:
        config.plugins.on_shutdown()
    return target


def _refuse_own_files(target: Path, inputs: list[Path]) -> None:
    if any(path.resolve().is_relative_to(target.resolve()) for path in inputs):
        raise Refusal(f"{target} holds the site's own input, and a build would delete it. Name another --site-dir.")
    if target.is_file():
        raise Refusal(f"{target} is a file. Name a folder as --site-dir.")
    is_a_site = (target / SITEMAP).exists()
    if not is_a_site and any(target.glob("[!.]*")):
        raise Refusal(
            f"{target} holds files that are not from an earlier build, and a build would delete them. "
            "Empty it, or name another --site-dir."
        )


def _refuse_added_files(target: Path, fresh: Path) -> None:
    if added := added_files(target, fresh):
        names = added[0] + (f" and {counted(len(added) - 1, 'other file')}" if added[1:] else "")
        raise Refusal(
            f"{target} holds {names}, which no build wrote and this one would delete. "
            "Move what the site needs to the docs folder of a mkdocs.yml, or name another --site-dir."
        )
