"""The repository's edge: the one rule for every file that is found, and not named by the user."""

import os
from collections.abc import Iterable, Set
from functools import cache
from pathlib import Path

from ..diagnostics import Diagnostic, InputError, Location, finding
from .git import git

OUTSIDE, IN_GIT, IGNORED = "leads out of the repository", "leads into .git", "is ignored by Git"


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, it takes a loop of links calmly. Reading it fails later, with a message."""
    return Path(os.path.realpath(path))


def top_above(folder: Path) -> Path | None:
    """That of the nearest repository. Git is not asked, as it may be missing or distrust the checkout."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


class Edge:
    """Holds what really lies below `top`, is not under `.git`, and is not ignored by Git.

    A folder or file in `named` was chosen by the user, so it does not matter that Git ignores it, or a folder above it.
    Git is asked once for each repository or submodule, and the answer is kept: make a new edge to see later changes.
    """

    def __init__(self, top: Path, named: Iterable[Path] = ()) -> None:
        self.top = real(top)
        self._named = {self.top, *map(real, named)}
        self._real_folder, self._ignored_folder = cache(real), cache(self.ignores)
        self._repository, self._ignored_by = cache(self._repository_of), cache(_ignored_by)

    def holds(self, path: Path) -> bool:
        return not self.why_not(path)

    def why_not(self, path: Path) -> str:
        """Ends a sentence about the path. Empty where it may be read, whether or not it exists."""
        entry = real(path) if path.name == ".." else self._real_folder(path.parent) / path.name
        target = real(entry) if os.path.islink(entry) else entry
        if target.parts[: len(self.top.parts)] != self.top.parts:
            return OUTSIDE
        if any(part.lower() == ".git" for part in target.parts[len(self.top.parts) :]):
            return IN_GIT
        is_ignored_link = entry != target and entry.is_relative_to(self.top) and self.ignores(entry)
        return IGNORED if is_ignored_link or self.ignores(target) else ""

    def left_out(self, path: Path, at: Location | None = None, name: str = "") -> Diagnostic | None:
        """The finding for a path that is not held. `at` is the line that leads to it, and `name` its spelling there."""
        if not (why := self.why_not(path)):
            return None
        said, place = f"{name or path.name} {why}, so it is left out.", at or Location(path)
        if why == IGNORED:
            return finding("ignored-file", place, f"{said} If it is meant to be published, add it to Git.")
        return finding("outside-repository", place, f"{said} Put the file itself in the repository.")

    def ignores(self, path: Path) -> bool:
        """For a path below the top with no link among its folders."""
        if path in self._named or path == path.parent:
            return False
        return path.name in self.ignored_in(path.parent) or self._ignored_folder(path.parent)

    def ignored_in(self, folder: Path) -> Set[str]:
        """The names that Git ignores in a folder that it does not ignore whole. For walking a tree quickly."""
        repository = self._repository(folder)
        return self._ignored_by(repository).get(folder, frozenset()) if repository else frozenset()

    def _repository_of(self, folder: Path) -> Path | None:
        if os.path.lexists(folder / ".git"):
            return folder
        return None if folder == folder.parent else self._repository(folder.parent)


def refuse_stray_link(named: Path) -> None:
    """A path on the command line is the user's. A link on it is content of a repository, and must stay inside that."""
    path = named.absolute()
    for link in filter(os.path.islink, (*reversed(path.parents), path)):
        if (top := top_above(real(link.parent))) and (why := Edge(top).why_not(link)) in (OUTSIDE, IN_GIT):
            message = f"{link.name} is a link that {why}. Name the real path, if that is meant."
            raise InputError(finding("unreadable-file", Location(link), message))


def _ignored_by(repository: Path) -> dict[Path, set[str]]:
    listed = git(repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names: dict[Path, set[str]] = {}
    for path in (repository / name for name in listed.split("\0") if name):
        names.setdefault(path.parent, set()).add(path.name)
    return names
