"""The HTML templates: ours, and in their place those of the user."""

from functools import cache, partial
from pathlib import Path

import jinja2

from ..bundled import bundled
from ..cache import digest
from ..diagnostics import InputError, Location, finding
from ..pages.document import Document
from ..pages.marks import STAMP_MARK
from ..prose.links import is_openable
from ..urls import PageLink
from .assets import Assets
from .environment import Environment, as_html
from .filters import FILTERS
from .overrides import OverrideLoader, digest_of_overrides, fault_in, variables
from .reads import Reads


class Templates:
    def __init__(self, overrides: Path | None, reads: Reads) -> None:
        if overrides and not overrides.is_dir():
            message = "The templates option names a folder that does not exist. Create it, or correct the option."
            raise InputError(finding("unreadable-file", Location(overrides), message))
        self.assets = Assets([folder for folder in (overrides, bundled("templates")) if folder])
        self.early_script = self.assets.script("highlights.js")
        names = (file.relative_to(bundled("templates")).as_posix() for file in bundled("templates").rglob("*.html"))
        self.overridden = {name for name in names if (overrides / name).is_file()} if overrides else set()
        self.reads, self._overrides = reads, overrides if self.overridden else None
        self._environment = _overriding(self._overrides) if self._overrides else _built_in()

    @property
    def key(self) -> str:
        """A digest of all that they bring to a page, besides our own code and what they read of the catalog."""
        if not self._overrides:
            return digest(self.early_script)
        return digest(
            self.early_script, digest_of_overrides(self._overrides), repr(self.reads.context.review.repository)
        )

    def render(self, name: str, document: Document, /, **more: object) -> str:
        shared = {"document": document, "stamp": STAMP_MARK, "early_script": self.early_script}
        own = vars(document) | document.values | shared
        if not self._overrides:
            return self._environment.get_template(name).render(own | more)
        try:
            return self._environment.get_template(name).render(own | variables(self.reads, document) | more)
        except InputError:
            raise
        except Exception as error:
            # An override is the user's code, and may raise anything.
            raise fault_in(self._overrides, name, error) from None


def _environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    environment = Environment(loader, as_html)
    environment.filters.update(FILTERS)
    environment.globals.update(lead_to=partial(PageLink, ""))
    environment.tests.update(openable=is_openable)
    return environment


@cache
def _built_in() -> jinja2.Environment:
    return _environment(jinja2.FileSystemLoader(bundled("templates")))


def _overriding(overrides: Path) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(bundled("templates"))
    loaders = [jinja2.PrefixLoader({"original": ours}), OverrideLoader(overrides, encoding="utf-8-sig"), ours]
    return _environment(jinja2.ChoiceLoader(loaders))
