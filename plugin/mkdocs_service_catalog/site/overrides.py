"""The user's own templates, and what they may read of the catalog besides their document."""

import os
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

import jinja2

from ..bundled import bundled
from ..diagnostics import Diagnostic, InputError, Location, finding
from ..pages.document import Document, Excerpt
from ..pages.marks import STAMP_MARK
from .reads import Reads

_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)")
_OF_A_SERVICE = ("slug", "name", "enabled", "owner", "layer", "tags", "links", "facts", "insights")


def variables(reads: Reads, document: Document) -> dict[str, object]:
    """Those of "Change a page" in the guide. Our own templates find in them what they find in the document."""
    found = {
        "platform": _Platform(reads, document.platform),
        "stamp": _Stamp(reads, document.folder),
        "repository": reads.context.review.repository,
    }
    page = reads.context.pages.get(document.folder)
    if page and isinstance(page.source, str):
        found["service"] = _Service(reads, page.source, document.values.get("service"))
    return found


class _Service:
    def __init__(self, reads: Reads, slug: str, in_document: object) -> None:
        self._reads, self._slug, self._in_document = reads, slug, in_document

    def __getattr__(self, name: str) -> Any:
        if name in _OF_A_SERVICE and not hasattr(self._in_document, name):
            return self._reads.read(f"{name} {self._slug}")
        return getattr(self._in_document, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Service) and other._slug == self._slug

    def __hash__(self) -> int:
        return hash(self._slug)


class _Services(Mapping[str, _Service]):
    def __init__(self, reads: Reads, in_document: Mapping[str, object]) -> None:
        self._reads, self._in_document = reads, in_document

    def __getitem__(self, slug: str) -> _Service:
        if slug not in self._in_document and not self._reads.read(f"has {slug}"):
            raise KeyError(slug)
        return _Service(self._reads, slug, self._in_document.get(slug))

    def __iter__(self) -> Iterator[str]:
        yield from self._reads.read("slugs")

    def __len__(self) -> int:
        return len(self._reads.read("slugs"))


class _Platform:
    def __init__(self, reads: Reads, excerpt: Excerpt) -> None:
        self._reads, self.services = reads, _Services(reads, excerpt.services)
        self.environments, self.layer_word = excerpt.environments, excerpt.layer_word

    @property
    def layers(self) -> dict[str, list[_Service]]:
        return {layer: [self.services[slug] for slug in slugs] for layer, slugs in self._reads.read("layers").items()}


class _Stamp:
    def __init__(self, reads: Reads, folder: str) -> None:
        self._reads, self._folder = reads, folder

    def __html__(self) -> str:
        return STAMP_MARK

    def __str__(self) -> str:
        """For a filter, which would spoil the mark."""
        return cast(str, self._reads.read(f"stamp {self._folder}"))

    @property
    def commit(self) -> str:
        return cast(str, self._reads.read(f"commit {self._folder}"))


class OverrideLoader(jinja2.FileSystemLoader):
    """A file of macros keeps those of the original that it does not define."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, name, is_current = super().get_source(environment, template)
        original = bundled("templates") / template
        ours = (
            _MACRO.findall(original.read_text("utf-8")) if template.startswith("parts/") and original.is_file() else []
        )
        if lacking := [macro for macro in ours if macro not in _MACRO.findall(source)]:
            source += f'{{% import "original/{template}" as _original %}}'
            source += "".join(f"{{% set {macro} = _original.{macro} %}}" for macro in lacking)
        return source, name, is_current


def fault_in(overrides: Path, name: str, error: Exception) -> InputError:
    folder = overrides.resolve()
    place = Location(folder / name if (folder / name).is_file() else folder)
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename).resolve()
        if file.suffix == ".html" and file.is_relative_to(folder):
            place, name = Location(file, frame.lineno or 1), file.relative_to(folder).as_posix()
    problem = f"{type(error).__name__}: {error}".rstrip(".")
    if isinstance(error, RecursionError):
        problem = f'It extends itself. To extend the built-in one, write {{% extends "original/{name}" %}}'
    return InputError(finding("template", place, f"{problem}."))


def misnamed_overrides(overrides: Path | None) -> Iterator[Diagnostic]:
    """Only near misses count, as the folder may also hold the user's own parts and a theme's overrides."""
    if not overrides:
        return
    ours = sorted(file.relative_to(bundled("templates")).as_posix() for file in bundled("templates").rglob("*.html"))
    by_stem = {Path(name).stem: name for name in sorted(ours, key=len, reverse=True)}
    files = [file for file in sorted(overrides.rglob("[!.]*.[hH][tT][mM]*")) if file.is_file()]
    texts = {file: file.read_text("utf-8", "replace") for file in files if os.access(file, os.R_OK)}
    for file in texts:
        name = file.relative_to(overrides).as_posix()
        mention = re.compile(f"[\"']{re.escape(name)}[\"']")
        if name in ours or name.startswith("assets/") or any(map(mention.search, texts.values())):
            continue
        for stem in get_close_matches(file.name.partition(".")[0].lower(), by_stem, 1, 0.8):
            message = f'No template is named "{name}", so this file is not used. Did you mean "{by_stem[stem]}"?'
            yield finding("unknown-template", Location(file), message)
