"""Finds the line of each key that a catalog cites, in the files as a commit has them."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from .edge import real
from .git import git, git_bytes
from .outline import LARGEST, Node, outline_of
from .repository import Repository


class LineFinder:
    def __init__(self, repository: Repository, cited: Callable[[], Iterable[str]]) -> None:
        """`cited` gives the paths that may be asked for."""
        self._repository, self._cited = repository, cited
        self._outline = lru_cache(maxsize=500)(self._read)

    @cached_property
    def commit(self) -> str:
        """The last that changed any of the files, so that one which changes none of them changes no link."""
        paths = sorted({path for path in self._cited() if _is_plain(path)}) if self._repository.is_git else []
        listed = os.fsencode("\n".join(["HEAD", "--", *paths, ""]))
        found = git_bytes(self._repository.root, "rev-list", "-1", "--stdin", stdin=listed) if paths else None
        return (found or b"").decode().strip()

    @cached_property
    def _edited(self) -> set[str]:
        names = git(self._repository.root, "diff", "--name-only", "--no-renames", "-z", "HEAD") if self.commit else ""
        return set(names.split("\0"))

    def _read(self, path: str) -> Node:
        root = self._repository.root
        if not _is_plain(path):
            return Node(None)
        if path in self._edited:
            return outline_of(path, (git_bytes(root, "cat-file", "blob", f"HEAD:{path}") or b"")[:LARGEST])
        # A forge shows a link as the path that it leads to, which has no lines.
        file = root / path
        is_there = real(file) == file and os.path.isfile(file) and os.access(file, os.R_OK)
        return outline_of(path, file.read_bytes() if is_there and file.stat().st_size < LARGEST else b"")

    def line(self, path: str, key: str, near: str = "") -> int:
        """0 where it is not found. In a text of many lines, it is the first that has `near`."""
        top = self._outline(path) if key or near else Node(None)
        node = top.find(key) if key else top
        if node is None:
            return 0
        if near and (node is top or "\n" in node.text.strip()):
            start = 0 if node is top else node.line - 1
            lines = top.source[start : None if node is top else start + node.text.count("\n") + 2]
            # A placeholder often stands for a host's domain.
            forms = near.lower(), *(f"{near.lower().partition('.')[0]}.{mark}" for mark in ("{{", "${"))
            found = (number for form in forms for number, line in enumerate(lines, start + 1) if form in line.lower())
            return next(found, 0 if node is top else node.line)
        return 0 if node is top else node.line


def _is_plain(path: str) -> bool:
    return path.isprintable() and not Path(path).is_absolute() and ".." not in Path(path).parts and bool(path)
