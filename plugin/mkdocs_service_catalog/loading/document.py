"""A parsed file: plain data, and the line of each value."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct, msgpack

from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.fields import is_blank
from ..model.platform import Key, Place
from . import limits

# The lists in which a blank item is reported. The model drops it from all others, and counts without it.
_KEEP_BLANKS = ("services", "steps")
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")

Reader = Callable[[Path, int], bytes]


class Lined(Protocol):
    """The line of a value, and those of the values inside it."""

    @property
    def line(self) -> int: ...

    @property
    def inside(self) -> Mapping[Key, "Lined"]: ...


class Lines(Struct, array_like=True, gc=False):
    line: int
    inside: dict[Key, Lined] = {}


class _PackedLines(Struct, array_like=True, gc=False):
    line: int
    inside: dict[Key, "_PackedLines"]


@dataclass
class Document:
    file: Path
    data: Any
    lines: Lined
    diagnostics: list[Diagnostic] = field(default_factory=list)
    tags: dict[tuple[Key, ...], str] = field(default_factory=dict)
    """Where Compose's `!reset` and `!override` stand."""
    _positions: dict[int, list[Key]] = field(default_factory=dict, init=False, repr=False, compare=False)

    def line_of(self, path: tuple[Key, ...]) -> int:
        """Passes over parts of the path that the file lacks, since short forms leave levels out."""
        lines, data = self.lines, self.data
        parent: Key | None = None
        for key in path:
            if isinstance(key, int) and parent not in _KEEP_BLANKS:
                key = self._as_written(data, key)
            if key in lines.inside:
                lines, data, parent = lines.inside[key], data[key], key
        return lines.line

    def _as_written(self, data: Any, index: int) -> Key:
        # Each item of a long list may have a finding.
        if id(data) not in self._positions:
            self._positions[id(data)] = _item_keys(data)
        keys = self._positions[id(data)]
        return keys[index] if index < len(keys) else index

    @property
    def root(self) -> Place:
        return Place(self.file, self.line_of)

    def packed_lines(self) -> bytes:
        """All that `line_of` needs, and none of the values."""
        return msgpack.encode((_shape(self.data), self.lines))


def place_in(file: Path, packed_lines: bytes) -> Place:
    """Few files have a finding, so the lines stay packed until one is asked for."""
    return Place(file, lambda path: _unpacked(file, packed_lines).line_of(path) if path else 1)


@lru_cache(maxsize=8)
def _unpacked(file: Path, packed_lines: bytes) -> Document:
    return Document(file, *msgpack.decode(packed_lines, type=tuple[Any, _PackedLines]))


def _shape(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _shape(value) for key, value in data.items()}
    return list(map(_shape, data)) if isinstance(data, list) else None if is_blank(data) else 0


def _item_keys(data: Any) -> list[Key]:
    """Where the file has each item of the model's list. Links may be written as a mapping of text to URL."""
    if isinstance(data, list):
        return [position for position, item in enumerate(data) if not is_blank(item)]
    return list(data) if isinstance(data, dict) and "url" not in data else []


class NoSuchFile(InputError):
    """Nothing is there, which is no fault for an optional file. One that is there and cannot be read always is."""


def refuse(code: str, file: Path, line: int, message: str) -> InputError:
    return InputError(finding(code, Location(file, line), message))


def repeated_key(file: Path, key: str, line: int, first: int) -> Diagnostic:
    message = f'"{key}" is already given on line {first}. Keep one of the two.'
    return finding("repeated-key", Location(file, line), message)


def not_unicode(file: Path, line: int) -> InputError:
    return refuse("syntax", file, line, "This line holds bytes that are not UTF-8 text. Save the file as UTF-8.")


@contextmanager
def decoding(file: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise not_unicode(file, error.object.count(b"\n", 0, error.start) + 1) from None


def text_of(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace")


def lines_of(content: bytes) -> list[str]:
    """A file's lines, as YAML counts them."""
    return _LINE_BREAK.split(text_of(content))


def read_bytes(file: Path, limit: int) -> bytes:
    try:
        status = file.stat()
        # A device or a pipe has no size, and may never end.
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise refuse("unreadable-file", file, 1, f"This is {kind}. Put a regular file here.")
        if status.st_size > limit:
            raise refuse("limit", file, 1, f"The file is larger than the limit of {limits.megabytes(limit)}.")
        return file.read_bytes()
    except OSError as error:
        is_absent = isinstance(error, FileNotFoundError | NotADirectoryError) and not os.path.islink(file)
        found = finding("unreadable-file", Location(file), f"Cannot read the file: {error.strerror}.")
        raise (NoSuchFile if is_absent else InputError)(found) from None
