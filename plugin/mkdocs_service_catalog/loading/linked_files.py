"""The files that the catalog and the insights lead to."""

import json
import re
from functools import cache
from pathlib import Path

from ..cache import digest
from ..model.options import Options
from . import limits
from .document import NoSuchFile, Reader, decoding
from .git import repository_root


class LinkedFiles:
    def __init__(self, options: Options, read: Reader) -> None:
        self.options, self._read, self.top_of = options, read, cache(self._top_of)
        self.digests: dict[Path, str] = {}
        """Of all that was asked for, so that a preview can watch it."""

    def _top_of(self, folder: Path) -> Path:
        top = self.options.top
        if top and folder.is_relative_to(top):
            return top
        return repository_root(folder) or (self.options.home or folder).resolve()

    def content(self, file: Path, *, is_awaited: bool = True) -> bytes | None:
        """None where there is no such file. Raises InputError for one that is left out or cannot be read.

        One that is not awaited is watched only if it exists, as every folder may be asked for it.
        """
        self.digests[file] = ""
        try:
            content = self._read(file, limits.CATALOG_BYTES)
        except NoSuchFile:
            if not is_awaited:
                del self.digests[file]
            return None
        self.digests[file] = digest(content)
        return content

    def text(self, file: Path) -> str | None:
        content = self.content(file)
        with decoding(file):
            return None if content is None else re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content)))
