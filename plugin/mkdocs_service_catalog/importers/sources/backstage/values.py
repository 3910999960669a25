"""A value in an entity file, which knows its line and follows `$text`, `$yaml` and `$json`."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ....diagnostics import Diagnostic, InputError, Location, finding
from ....loading import limits
from ....loading.document import Document, Lines, decoding, read_bytes
from ....loading.edge import Edge, real
from ....loading.json_document import parse_json
from ....loading.validation import kind_of
from ....loading.yaml_document import parse_yaml
from ....model.fields import is_blank
from ....model.platform import Key
from ....model.secrets import mask_text

_SUBSTITUTIONS = ("$text", "$yaml", "$json", "$openapi", "$asyncapi")


def is_url(text: str) -> bool:
    return re.match(r"(?:url:)?[a-zA-Z][\w+.-]+://", text) is not None


@dataclass
class Reading:
    """What all the files of one import share."""

    root: Path
    """Paths in the catalog start here, and nothing that is found is read outside it."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    named: list[Path] = field(default_factory=list)
    """What the user asked to import."""

    @cached_property
    def edge(self) -> Edge:
        return Edge(self.root, self.named)

    def admits(self, file: Path, at: Location | None = None, name: str = "") -> bool:
        """Says so where it does not."""
        if found := self.edge.left_out(file, at, mask_text(name)):
            self.diagnostics.append(found)
        return not found


@dataclass(frozen=True)
class Value:
    """Substitutions are read on demand, so one in a field that is not imported, such as an API's, costs nothing."""

    reading: Reading
    document: Document
    data: Any
    path: tuple[Key, ...] = ()
    substituted: bool = False
    """Backstage does not look for substitutions in what one has brought in."""

    @property
    def location(self) -> Location:
        return Location(self.document.file, self.document.line_of(self.path))

    def report(self, code: str, message: str) -> None:
        self.reading.diagnostics.append(finding(code, self.location, mask_text(message)))

    def at(self, *keys: str) -> "Value":
        value = self
        for key in keys:
            value = value._child(key, value.mapping().get(key))
        return value

    def mapping(self) -> dict[str, Any]:
        if isinstance(self.data, dict):
            return self.data
        self._expected("a mapping")
        return {}

    def text(self) -> str:
        if isinstance(self.data, str):
            return self.data.strip()
        self._expected("text", ' Quote a value that holds ": ".')
        return ""

    def each(self) -> list["Value"]:
        if isinstance(self.data, list):
            filled = (item for item in self.data if not is_blank(item))
            return [self._child(index, item) for index, item in enumerate(filled)]
        return [] if is_blank(self.data) else [self]

    def text_of(self, file: Path) -> str | None:
        """That of a file which this value refers to, if it may be read."""
        is_read = self.reading.admits(file, self.location) and file.is_file()
        return str(_read("$text", real(file)).data) if is_read else None

    def _expected(self, shape: str, hint: str = "") -> None:
        if not is_blank(self.data):
            name = ".".join(key for key in self.path if isinstance(key, str)) or "The file"
            subject = f"An item of {name}" if self.path and isinstance(self.path[-1], int) else name
            self.report("wrong-type", f"{subject} must be {shape}, but is {kind_of(self.data)}.{hint}")

    def _child(self, key: Key, data: Any) -> "Value":
        child = replace(self, data=data, path=(*self.path, key))
        if not self.substituted and isinstance(data, dict) and len(data) == 1 and next(iter(data)) in _SUBSTITUTIONS:
            return child._substitute(next(iter(data)))
        return child

    def _substitute(self, form: str) -> "Value":
        target = self.at(form).text()
        file = self.document.file.parent / target
        if target.startswith("/") and ((self.reading.root / target.lstrip("/")).is_file() or not file.is_file()):
            # Backstage reads a repository by URL, where a leading slash starts at its top.
            file = self.reading.root / target.lstrip("/")
        if is_url(target):
            self.report("not-inspected", f"Skipped {form} {target}, as an import reads only local files.")
        elif not file.is_file():
            start = "the top of the repository" if target.startswith("/") else "this folder"
            self.report("unreadable-file", f'{form} names "{target}", which is not a file. It starts from {start}.')
        elif self.reading.admits(file, self.location, f"{form} {target}"):
            try:
                document = _read(form, real(file))
            except InputError as error:
                self.reading.diagnostics += error.diagnostics
            else:
                self.reading.diagnostics += document.diagnostics
                return Value(self.reading, document, document.data, substituted=True)
        return replace(self, data=None)


def _read(form: str, file: Path) -> Document:
    content = read_bytes(file, limits.INSIGHTS_BYTES)
    if form == "$yaml":
        return parse_yaml(file, content, limits.INSIGHTS_BYTES)
    if form == "$json":
        return parse_json(file, content)
    with decoding(file):
        text = content.decode(json.detect_encoding(content))
    # A checkout on Windows must give the same catalog.
    return Document(file, text.replace("\r\n", "\n"), Lines(1))
