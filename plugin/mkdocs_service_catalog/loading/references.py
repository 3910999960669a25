"""Gathers the operations of an API whose definition is split over several files."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..diagnostics import InputError
from ..model.tree import Tree
from . import limits
from .catalog_file import typed
from .definitions import METHODS, data_in, pointed_at

_TELLTALES = {
    "path": {*METHODS, "additionalOperations"},
    "request": {"responses", "operationId", "summary"},
    "channel": {"address", "messages", "publish", "subscribe"},
    "operation": {"action"},
}
"""A reference may name any file, and what is gathered may be published. So it must look like what it stands for."""
_LISTS = {"paths": "path", "webhooks": "path", "channels": "channel", "operations": "operation"}


def gathered(text: str, file: Path, read: Callable[[Path], str | None]) -> str:
    """As one JSON document. `read` holds to the repository's edge, and a reference that it refuses stays as it is."""
    try:
        top = data_in(text)
    except InputError:
        return text
    gathering = _Gathering(file, top, read)
    whole = {key: gathering.entries(top[key], _LISTS[key]) for key in _LISTS if Tree(top).has(key)}
    return json.dumps(typed(top | whole), indent=2, ensure_ascii=False) if gathering.size else text


class _Gathering:
    def __init__(self, file: Path, top: Any, read: Callable[[Path], str | None]) -> None:
        self._file, self._top, self._read, self._data = file, top, read, cache(self._data_of)
        self.size = 0

    def entries(self, written: Any, kind: str) -> Any:
        def fits(data: dict[str, Any]) -> bool:
            return all(_is_a(kind, entry) for key, entry in data.items() if not key.startswith("x-"))

        return {name: self._entry(entry, kind) for name, entry in self._followed(written, fits).items()}

    def _entry(self, written: Any, kind: str) -> Any:
        entry = self._followed(written, lambda data: _is_a(kind, data))
        inner = {"path": dict.fromkeys(METHODS, "request"), "operation": {"channel": "channel"}}.get(kind, {})
        found = {key: self._entry(entry[key], inner[key]) for key in inner if Tree(entry).has(key)}
        return entry | found if found else entry

    def _followed(self, written: Any, fits: Callable[[dict[str, Any]], bool]) -> Any:
        """What stands beside a `$ref` is kept."""
        here = written
        for _ in range(limits.NESTING):
            path, _, pointer = Tree(here).text("$ref").partition("#")
            if not (path or pointer) or re.match(r"[A-Za-z][\w+.-]*:|//", path) or self.size > limits.CATALOG_BYTES:
                break
            file = _beside(self._file, path)
            target = pointed_at(Tree(self._data(file)), pointer).data
            if not isinstance(target, dict) or not (target.keys() == {"$ref"} or fits(target)):
                break
            here = self._rebased(target, file) | {key: value for key, value in here.items() if key != "$ref"}
            if path:
                self.size += len(str(target))
                written = here
        return written

    def _data_of(self, file: Path) -> Any:
        if file == self._file:
            return self._top
        with suppress(InputError):
            return data_in(self._read(file) or "")
        return None

    def _rebased(self, data: Any, file: Path) -> Any:
        """Its own references then start from the first file."""
        if isinstance(data, list):
            return [self._rebased(item, file) for item in data]
        if not isinstance(data, dict):
            return data
        moved = {key: self._rebased(item, file) for key, item in data.items()}
        path, mark, pointer = Tree(data).text("$ref").partition("#")
        if (path or mark) and ":" not in path:
            target = _beside(file, path)
            way = "" if target == self._file else Path(os.path.relpath(target, self._file.parent)).as_posix()
            moved["$ref"] = way + mark + pointer
        return moved


def _beside(file: Path, path: str) -> Path:
    # A path from the root of the disk would differ from clone to clone.
    return Path(os.path.normpath(file.parent / unquote(path).lstrip("/").replace("\0", ""))) if path else file


def _is_a(kind: str, data: Any) -> bool:
    return isinstance(data, dict) and (data.keys() == {"$ref"} or not _TELLTALES[kind].isdisjoint(data))
