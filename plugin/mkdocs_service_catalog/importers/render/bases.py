"""Puts the remote bases and files that clones supply into a build, as folders of its twin."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...cache import digest
from ...model.secrets import public_url
from ..imported import HidesObjects
from ..remotes import Remote, address_of, checkout_flag, remote_in
from .boundary import Boundary, Entry, NotInspected, Reading, kustomization_in
from .clones import Clone, Clones
from .overlay import Edit, edits_of, loosened, write_twin
from .references import relative_name

MOUNT = ".service-catalog-base-"
_MOST_BASES = 200
_INFLATING = ("helmCharts", "helmChartInflationGenerator")


@dataclass
class _Tree:
    """The repository that is built, or a clone."""

    boundary: Boundary
    root: Path
    mount: Path
    """Where it is in the twin, from the top of that."""
    reading: Reading
    changes: dict[Entry, str | None] = field(default_factory=dict)
    """What stands for each remote entry: a path, or nothing."""


class Bases:
    """For one build. Its own kustomizations see a clone's as they would a fetched one, with names before any prefix."""

    def __init__(self, boundary: Boundary, top: Path, reading: Reading, clones: Clones, *, may_fetch: bool) -> None:
        self._clones, self._may_fetch = clones, may_fetch
        self._own = _Tree(boundary, top, Path(), reading)
        self._others: dict[Path, _Tree] = {}
        self.fetched: list[str] = []
        """The addresses that are left to kustomize."""
        self.caveats: list[str] = []
        self.is_partial = False
        pending, seen = [(self._own, *each) for each in sorted(reading.remote, reverse=True)], set()
        while pending:
            tree, address, entry = pending.pop()
            if (address, entry) not in seen:
                seen.add((address, entry))
                if len(seen) > _MOST_BASES and self._others:
                    raise NotInspected(f"It passes the limit of {_MOST_BASES} remote bases.")
                pending += self._supply(tree, address, entry)

    @property
    def is_changed(self) -> bool:
        return bool(self._own.changes)

    def _supply(self, tree: _Tree, address: str, entry: Entry) -> list[tuple[_Tree, str, Entry]]:
        """Gives the addresses that it leads to in turn."""
        # What a plugin reads starts from the folder that uses it, so its settings cannot be checked in a clone.
        remote = None if entry in tree.reading.for_plugins else remote_in(address)
        why = f"Import with {checkout_flag(remote.url)} or --pull-charts." if remote else ""
        if remote and (self._clones.is_given(remote.url) or (self._may_fetch and not remote.is_file)):
            try:
                return self._mount(tree, address, entry, remote)
            except NotInspected as problem:
                why = str(problem)
            if self._clones.is_given(remote.url):
                return self._drop(tree, address, entry, why)
            if remote.is_surely_git:
                raise NotInspected(f"Its remote base {public_url(address)} could not be fetched. {why}")
        if self._may_fetch:
            self.fetched.append(address)
            return []
        return self._drop(tree, address, entry, why)

    def _drop(self, tree: _Tree, address: str, entry: Entry, why: str) -> list[tuple[_Tree, str, Entry]]:
        tree.changes[entry], self.is_partial = None, True
        self.caveats.append(not_read(address, why))
        return []

    def _mount(self, tree: _Tree, address: str, entry: Entry, remote: Remote) -> list[tuple[_Tree, str, Entry]]:
        clone = self._clones.at(remote.url, remote.revision)
        if not clone:
            raise NotInspected("Its address holds a variable.")
        path, reading = _read(clone, remote)
        mount = Path(MOUNT + digest(address_of(remote.url), remote.revision)[:16])
        other = self._others.setdefault(mount, _Tree(Boundary(clone.edge), clone.root, mount, Reading()))
        other.reading.add(reading)
        target, start = mount / path.relative_to(clone.root), tree.mount / entry.folder.relative_to(tree.root)
        # A generator's file may follow a key.
        name = relative_name(self._own.root / target, self._own.root / start)
        tree.changes[entry] = entry.text.removesuffix(address) + name
        self.caveats += clone.caveats(path, has_submodules=False)
        return [(other, *each) for each in sorted(reading.remote, reverse=True)]

    def edits(self, given: dict[Path, Edit]) -> dict[Path, Edit]:
        """By folder, in any of the trees."""
        edits = edits_of(self._own.boundary, self._own.reading, given, self._own.changes)
        for tree in self._others.values():
            made = edits_of(tree.boundary, tree.reading, {}, tree.changes)
            edits |= {self._own.root / tree.mount / at.relative_to(tree.root): edit for at, edit in made.items()}
        return edits

    def contents(self) -> Iterator[str | bytes]:
        """The names and contents of all that the build reads."""
        for tree in (self._own, *self._others.values()):
            paths = tree.reading.paths | tree.reading.named
            for file in sorted(filter(os.path.isfile, (kustomization_in(path) or path for path in paths))):
                yield from (f"{tree.mount}/{tree.boundary.name_of(file)}", tree.boundary.content(file))

    def write(self, scratch: Path, edits: dict[Path, Edit], *, is_partial: bool) -> None:
        for tree in (*self._others.values(), self._own):
            start = self._own.root / tree.mount
            inside = {tree.root / at.relative_to(start): edit for at, edit in edits.items() if at.is_relative_to(start)}
            edits = {at: edit for at, edit in edits.items() if not at.is_relative_to(start)}
            loosen = partial(loosened, tree.boundary)
            inside = {at: loosen(at, edit) for at, edit in inside.items()} if is_partial else inside
            write_twin(scratch / tree.mount, tree.root, inside)


def not_read(address: str, why: str = "") -> str:
    return HidesObjects(f"Its remote base or file {public_url(address)} was not read. {why}".strip())


def _read(clone: Clone, remote: Remote) -> tuple[Path, Reading]:
    """Holds a base to its own repository, as the one that names it is held to its."""
    boundary = Boundary(clone.edge)
    path = boundary.inside(clone.root / remote.path)
    if not (os.path.isfile(path) if remote.is_file else kustomization_in(path)):
        raise NotInspected(f"Its repository has no such {'file' if remote.is_file else 'kustomization'} there.")
    reading = boundary.read_by([path])
    if reading.missing:
        raise NotInspected(f"It lists {min(reading.missing)}, which does not exist there.")
    if any(boundary.settings_of(folder).get(key) for folder in reading.paths for key in _INFLATING):
        raise NotInspected("It inflates a chart, which the import does not follow in a remote base.")
    return path, reading
