"""The Jinja environment."""

import re
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import jinja2
from jinja2.bccache import Bucket
from platformdirs import user_cache_path

from .. import __version__
from ..bundled import bundled
from ..diagnostics import InputError, Location, finding
from ..pages.document import Document
from ..pages.marks import STAMP_MARK
from ..prose.links import is_openable
from ..urls import PageLink
from .assets import EARLY_SCRIPT, Assets
from .filters import FILTERS
from .overrides import Model, OverrideLoader, Overriding, fault_in

E = TypeVar("E", bound=jinja2.Environment)


class Templates:
    def __init__(self, overrides: Path | None, model: Model) -> None:
        if overrides and not overrides.is_dir():
            message = "The templates option names a folder that does not exist. Create it, or correct the option."
            raise InputError(finding("unreadable-file", Location(overrides), message))
        self.assets = Assets([folder for folder in (overrides, bundled("templates")) if folder])
        self.early_script = self.assets.joined(EARLY_SCRIPT)
        names = (file.relative_to(bundled("templates")).as_posix() for file in bundled("templates").rglob("*.html"))
        self.overridden = {name for name in names if (overrides / name).is_file()} if overrides else set()
        self._overrides, self._model = overrides if self.overridden else None, model
        self._environment = _overriding(self._overrides, model) if self._overrides else _built_in()

    def render(self, name: str, document: Document, /, **more: Any) -> str:
        shared = {"document": document, "stamp": STAMP_MARK, "early_script": self.early_script}
        variables = vars(document) | document.values | shared
        if not self._overrides:
            return self._environment.get_template(name).render(variables | more)
        try:
            return self._environment.get_template(name).render(variables | self._model.variables(document, name) | more)
        except InputError:
            raise
        except Exception as error:
            # An override is the user's code, and may raise anything.
            raise fault_in(self._overrides, name, error) from None


def _environment(kind: type[E], loader: jinja2.BaseLoader) -> E:
    environment = kind(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(FILTERS, rows=list)
    environment.globals.update(lead_to=partial(PageLink, ""))
    environment.tests.update(openable=is_openable, escapable=re.compile("[&<>\"']").search)
    return environment


@cache
def _built_in() -> jinja2.Environment:
    environment = _environment(jinja2.Environment, jinja2.FileSystemLoader(bundled("templates")))
    environment.bytecode_cache = compiled_templates("pages")
    return environment


def compiled_templates(name: str) -> jinja2.BytecodeCache | None:
    """As Python keeps its own byte code. It is in the user's cache, since whoever can write there can run code."""
    with suppress(OSError):
        folder = user_cache_path("mkdocs-service-catalog") / f"{name}-{__version__}-jinja-{version('jinja2')}"
        folder.mkdir(parents=True, exist_ok=True)
        return _Forgiving(str(folder))
    return None


class _Forgiving(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _overriding(overrides: Path, model: Model) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(bundled("templates"))
    loaders = [jinja2.PrefixLoader({"original": ours}), OverrideLoader(overrides, encoding="utf-8-sig"), ours]
    environment = _environment(Overriding, jinja2.ChoiceLoader(loaders))
    environment.model = model
    environment.filters.update(model.filters)
    return environment
