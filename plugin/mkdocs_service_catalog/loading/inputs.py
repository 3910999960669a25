"""Reads the files of a site and those that they lead to, each held to the edge of its own repository."""

import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ..cache import digest
from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.kubernetes import SCHEMA_FOLDER
from ..model.options import Options
from . import limits
from .document import NoSuchFile, Reader, decoding, read_bytes
from .edge import IGNORED, Edge, real, top_above
from .git import repository_root


class Inputs:
    """A path in an option is the user's, wherever it leads and though Git ignores it.

    A link on that path is not: it is content of the repository that holds it, and a pull request can change it.
    """

    def __init__(self, options: Options) -> None:
        self._options = options
        self._fresh = {file: content for each in options.fresh.values() for file, content in each.files.items()}
        self._home = (options.home or options.catalog.parent).absolute()
        self._settled_folder, self.edge_at, self.left_out = (
            cache(self.settled),
            cache(self._edge),
            cache(self._left_out),
        )
        self._suspects_in = cache(self._suspects)
        folders = [catalog.parent for catalog in options.catalogs]
        named = [self._home, *options.catalogs, *folders, *options.runbooks, options.teams]
        named += [options.mermaid, options.templates, options.insights if options.names_insights else None]
        named += [folder / SCHEMA_FOLDER for folder in folders]
        self._named = {_before_links(self.settled(path)) for path in named if path}
        tops = {self._top_of(path) or (path if os.path.isdir(path) else path.parent) for path in self._named}
        self._tops = sorted(tops, key=lambda top: -len(top.parts))

    def _edge(self, top: Path) -> Edge:
        return Edge(top, [*self._named, *self._tops])

    def _top_of(self, folder: Path) -> Path | None:
        if self._options.top and folder.is_relative_to(self._options.top):
            return self._options.top
        home = real(self._home)
        return top_above(folder) or (home if folder.is_relative_to(home) else None)

    def settled(self, path: Path) -> Path:
        """Resolves only the user's own links: those in no repository, and those on the way to `mkdocs.yml`."""
        path = path.absolute()
        if path == path.parent or path == self._options.home:
            return real(path)
        folder = self._settled_folder(path.parent)
        if path.name == ".." and real(folder) == folder:
            return folder.parent
        entry = folder / path.name
        is_own_link = os.path.islink(entry) and real(folder) == folder and not self._top_of(folder)
        return real(entry) if is_own_link else entry

    def _edge_of(self, settled: Path) -> Edge:
        return self.edge_at(
            next((top for top in self._tops if settled.parts[: len(top.parts)] == top.parts), self._tops[0])
        )

    def why_not(self, path: Path) -> str:
        settled = self.settled(path)
        return self._edge_of(settled).why_not(settled)

    def _left_out(self, path: Path) -> Diagnostic | None:
        """None also where there is nothing to leave out."""
        # Nearly every file is a plain one in a folder that is held, and there may be thousands.
        suspects = self._suspects_in(os.path.dirname(path))
        if suspects is not None and path.name not in suspects:
            return None
        settled = self.settled(path)
        found = self._edge_of(settled).left_out(settled, Location(path), path.name)
        return found if found and os.path.lexists(path) else None

    def _suspects(self, folder: str) -> set[str] | None:
        """The names that the edge must judge one by one. None where that is all of them."""
        settled = self._settled_folder(Path(folder))
        edge = self._edge_of(settled)
        if not edge.holds(settled):
            return None
        try:
            with os.scandir(settled) as entries:
                odd = {entry.name for entry in entries if entry.is_symlink() or entry.name.lower() == ".git"}
        except OSError:
            return None
        return {"..", *odd, *edge.ignored_in(real(settled))}

    def held(self, paths: Iterable[Path], diagnostics: list[Diagnostic]) -> list[Path]:
        """Says what it leaves out."""
        verdicts = {path: self.left_out(path) for path in paths}
        diagnostics += filter(None, verdicts.values())
        return [path for path, found in verdicts.items() if not found]

    def read(self, file: Path, limit: int) -> bytes:
        if file in self._fresh:
            return self._fresh[file]
        if found := self.left_out(file):
            raise InputError(found)
        return read_bytes(file, limit)

    def refusals(self) -> list[Diagnostic]:
        """No site can be made without these files, so one that lies past the edge is an error."""
        options = self._options
        overrides = [options.templates, *sorted(options.templates.rglob("[!.]*"))] if options.templates else []
        if overrides and self.left_out(overrides[0]):
            del overrides[1:]
        verdicts = ((path, self.why_not(path)) for path in (*options.catalogs, options.mermaid, *overrides) if path)
        # Overrides are the user's own program, parts of which a build step may have made.
        return [
            finding("unreadable-file", Location(path), f"{path.name} {why}. Put the file itself here, or name it.")
            for path, why in verdicts
            if why and (why != IGNORED or path not in overrides)
        ]


def _before_links(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if real(each) == each)


class LinkedFiles:
    """The files that the catalog and the insights lead to."""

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
