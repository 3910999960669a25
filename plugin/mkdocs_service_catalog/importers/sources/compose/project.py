"""Reads a project's files, with all that they extend and include."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ....diagnostics import Diagnostic, InputError, Location, finding
from ....loading import limits
from ....loading.document import Document, read_bytes
from ....loading.edge import IGNORED
from ....loading.yaml_document import parse_yaml_stream
from ....model.secrets import public_url
from ....model.tree import Tree
from ...checkout import Checkout
from .files import is_shared
from .forms import Settings, UnclosedQuote, combined, long_form, without
from .variables import env_file, interpolated

_UNCLOSED = re.compile(r"(?<!\$)(?:\$\$)*+\$\{[^}]*+\Z")
_MOST_INCLUDES = 2_000
_DEEPEST = 100


@dataclass
class Defined:
    settings: Settings
    file: Path
    """The first that names it."""
    variables: Mapping[str, str]
    """Those of its project."""
    used: dict[str, str] = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)


class Project:
    def __init__(self, files: Sequence[Path], checkout: Checkout) -> None:
        self._checkout, self._root, self._base = checkout, checkout.root, files[0]
        self.name = ""
        self.notes: list[Diagnostic] = []
        self._documents = cache(_documents)
        self._loaded: dict[object, dict[str, Defined]] = {}
        self.variables = self._variables([files[0].parent / ".env"], {})
        self.services = self._load(files, files[0].parent, self.variables, ())

    def is_shared(self, file: Path) -> bool:
        return self._checkout.edge.holds(file) and is_shared(file.resolve(), self._base, self._checkout)

    def _variables(self, files: Sequence[Path], outer: Mapping[str, str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for file in filter(self.is_shared, files):
            found |= env_file(file, outer)
        return found | dict(outer)

    def _load(
        self, files: Sequence[Path], folder: Path, variables: Mapping[str, str], above: tuple[object, ...]
    ) -> dict[str, Defined]:
        services: dict[str, Defined] = {}
        for document in (document for file in files for document in self._documents(file)):
            top = Tree(document.data)
            if not above and top.text("name"):
                self.name = interpolated(top.text("name"), variables, {})
                variables = {"COMPOSE_PROJECT_NAME": self.name, **variables}
            for index in range(len(top.each("include"))):
                services = self._included(document, index, variables, above) | services
            for name in top.mapping("services"):
                own = self._service(document, name, folder, variables, ())
                services[name] = _overridden(services[name], own, document, name) if name in services else own
                if document.tags.get(("services", name)) == "!reset":
                    del services[name]
        return services

    def _included(
        self, document: Document, index: int, outer: Mapping[str, str], above: tuple[object, ...]
    ) -> dict[str, Defined]:
        entry = Tree(interpolated(document.data["include"][index], outer, {}))
        location, here = document.root.at("include", index), document.file.parent
        names = entry.texts("path") or [entry.text("path") or entry.text()]
        files = [file for name in names if (file := self._named(here, name, location))]
        if not files:
            return {}
        _refuse_loop(document.file, above, location, "includes")
        folder = (here / entry.text("project_directory")).resolve() if entry.text("project_directory") else None
        folder = folder if folder and folder.is_relative_to(self._root) else files[0].parent
        listed = entry.texts("env_file") or [entry.text("env_file")] * bool(entry.text("env_file"))
        for name in (name for name in listed if not self.is_shared(here / name)):
            self.notes.append(
                finding("not-inspected", location, f"{public_url(name)} is not in Git, and was not read.")
            )
        variables = self._variables([here / name for name in listed] or [folder / ".env"], outer)
        # A file that is included again in the same way gives the same, however many ways lead to it.
        key = *files, folder, frozenset(variables.items())
        if key not in self._loaded:
            if len(self._loaded) > _MOST_INCLUDES:
                raise InputError(finding("limit", location, f"This passes the limit of {_MOST_INCLUDES:,} includes."))
            self._loaded[key] = self._load(files, folder, variables, (*above, document.file))
        return self._loaded[key]

    def _service(
        self, document: Document, name: str, folder: Path, variables: Mapping[str, str], above: tuple[object, ...]
    ) -> Defined:
        written, used = document.data["services"][name], dict[str, str]()
        if not isinstance(written, dict | None) and ("services", name) not in document.tags:
            message = f"The service {name} must be a mapping of settings, such as image."
            raise InputError(finding("wrong-type", document.root.at("services", name), message))
        for path in (path for path, tag in document.tags.items() if path[:2] == ("services", name) and path[2:]):
            written = without(written, path[2:]) if document.tags[path] == "!reset" else written
        for key in (key for key in Tree(written).mapping() if _UNCLOSED.search(Tree(written).text(key))):
            message = f"A ${{ in the {key} of {name} never closes. Close it, or write $$ for a dollar sign."
            raise InputError(finding("syntax", document.root.at("services", name, key), message))
        service = Tree(interpolated(written, variables, used))
        try:
            settings = long_form(service, folder.relative_to(self._root).as_posix())
        except UnclosedQuote as key:
            message = f"A quote in the {key} of {name} never closes."
            raise InputError(finding("syntax", document.root.at("services", name, str(key)), message)) from None
        own = Defined(settings, document.file, variables, used)
        if not (parent := service.text("extends") or service.text("extends", "service")):
            return own
        location, source = document.root.at("services", name, "extends"), document
        _refuse_loop((document.file, name), above, location, "extends")
        if other := service.text("extends", "file"):
            if not (file := self._named(folder, other, location)):
                own.caveats.append(f"It extends {parent} in {public_url(other)}, which was not read.")
                return own
            source, folder = next(iter(self._documents(file)), document), file.parent
        if parent not in Tree(source.data).mapping("services"):
            message = f'{name} extends "{parent}", which {source.file.name} does not define.'
            raise InputError(finding("wrong-type", location, message))
        base = self._service(source, parent, folder, variables, (*above, (document.file, name)))
        base.file = document.file
        return _overridden(base, own, document, name)

    def _named(self, folder: Path, name: str, location: Location) -> Path | None:
        """None for a file that Git does not show."""
        why = self._checkout.edge.why_not(folder / name)
        if "://" in name or name.startswith("git@") or "${" in name or why == IGNORED:
            self.notes.append(
                finding("not-inspected", location, f"{public_url(name)} is not in Git, and was not read.")
            )
            return None
        if why or not (folder / name).is_file():
            raise InputError(finding("unreadable-file", location, f"{name} is no file in the repository."))
        return (folder / name).resolve()


def _documents(file: Path) -> list[Document]:
    content = read_bytes(file, limits.CATALOG_BYTES)
    documents = [d for d in parse_yaml_stream(file, content, limits.CATALOG_BYTES, keep_tags=True) if d.data]
    for document in documents:
        if errors := [found for found in document.diagnostics if found.code == "repeated-key"]:
            raise InputError(*errors)
        if not isinstance(document.data, dict) or not isinstance(document.data.get("services"), dict | None):
            message = "A Compose file is a mapping, whose services are a mapping by name."
            raise InputError(finding("wrong-type", document.root.at("services"), message))
    return documents


def _overridden(base: Defined, own: Defined, document: Document, name: str) -> Defined:
    settings = base.settings
    for path in (path[2:] for path in document.tags if path[:2] == ("services", name)):
        settings = without(settings, path) if path else {}
    merged = without(combined(settings, own.settings), ("extends",))
    return Defined(merged, base.file, base.variables, base.used | own.used, base.caveats + own.caveats)


def _refuse_loop(this: object, above: tuple[object, ...], location: Location, verb: str) -> None:
    if this in above:
        raise InputError(finding("limit", location, f"This {verb} itself, directly or not. Remove one link."))
    if len(above) > _DEEPEST:
        raise InputError(finding("limit", location, f"This {verb} others past the limit of {_DEEPEST} levels."))
