"""The user's own templates."""

import os
import re
import traceback
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Protocol

import jinja2

from ..bundled import bundled
from ..diagnostics import Diagnostic, InputError, Location, finding
from ..pages.document import Document

_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)")


class Model(Protocol):
    """The whole catalog, which an override may read besides its document."""

    def variables(self, document: Document, template: str) -> dict[str, Any]: ...

    def counterpart(self, part: object) -> object:
        """What a part of a document was made from, or None."""

    @property
    def filters(self) -> dict[str, Callable[..., Any]]: ...


class Overriding(jinja2.Environment):
    """What a part of a document lacks is looked up in the model."""

    model: Model

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self._or_from_model(super().getattr, obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self._or_from_model(super().getitem, obj, argument)

    def _or_from_model(self, get: Callable[[Any, Any], Any], part: Any, key: Any) -> Any:
        value = get(part, key)
        whole = self.model.counterpart(part) if isinstance(value, jinja2.Undefined) else None
        return value if whole is None else get(whole, key)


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
