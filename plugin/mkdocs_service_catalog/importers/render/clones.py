"""The files of other repositories at a revision, from `--checkout` or by `--pull-charts`."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from threading import Lock

from ...folders import Refusal
from ...loading.edge import Edge, real
from ..checkout import Checkout
from ..imported import HidesObjects
from ..remotes import address_of, shown
from ..request import Request
from .boundary import NotInspected
from .commits import Fetcher, Store, is_bare, is_clone
from .processes import Processes
from .values import values_in

_DEFAULTS = ("", "HEAD", "main", "master")
_VERSION = re.compile(r"v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?")
_RANGE = re.compile(r"[*^~<>=|]|\.[xX]\b")

Chooser = Callable[[str, list[str]], list[str]]
"""Gives the versions that a range allows."""


class Clone(Checkout):
    """Its files are not this repository's, so no fact may cite them."""

    def __init__(self, folder: Path, url: str, submodules: list[str] | None) -> None:
        """`submodules` is None for a folder that Git does not know."""
        super().__init__(Request(folder))
        self.url, self._submodules = shown(url), submodules

    def caveats(self, folder: Path, *, has_submodules: bool = True) -> list[str]:
        """For what is read from one of its folders."""
        if self._submodules is None:
            return [f"What stands for {self.url} is no Git clone, so it may be another revision than is deployed."]
        inner = [name for name in self._submodules if has_submodules and (self.root / name).is_relative_to(folder)]
        return [HidesObjects(f"The submodule {name} of {self.url} was not read.") for name in inner[:3]]

    @cached_property
    def charts(self) -> dict[str, list[tuple[Path, str]]]:
        """By name, each with its version."""
        found = defaultdict(list)
        for name in (name for name in self.files if name.rpartition("/")[2] == "Chart.yaml"):
            try:
                settings = values_in(name, self.content(name))
            except NotInspected:
                continue
            found[str(settings.get("name"))].append(((self.root / name).parent, str(settings.get("version"))))
        return found


class Clones:
    def __init__(self, request: Request, scratch: Path, processes: Processes, allowed_by: Chooser) -> None:
        self._scratch, self._allowed_by = scratch, allowed_by
        self._fetcher = Fetcher(processes) if request.pull_charts else None
        self._given: dict[str, tuple[str, Path]] = {}
        for url, folder in (request.checkouts if request.located is None else request.located).items():
            if isinstance(folder, str):
                raise Refusal(folder)
            if not os.path.isdir(folder):
                raise Refusal(f"--checkout names {folder} for {shown(url)}, which is not a folder. Clone it there.")
            self._given[address_of(url)] = url, real(folder)
        self._stores = {key: Store(at) for key, (_, at) in self._given.items() if is_clone(at) or is_bare(at)}
        self._known: dict[tuple[str, str], Clone | str] = {}
        """By address and revision, or else why not."""
        self._trees: dict[tuple[str, str], Clone] = {}
        """By address and commit."""
        self._locks: defaultdict[str, Lock] = defaultdict(Lock)

    def is_given(self, url: str) -> bool:
        return address_of(url) in self._given

    def edge_of(self, path: Path) -> Edge | None:
        """That of the clone that has the path, if one does."""
        return next((each.edge for each in list(self._trees.values()) if path.is_relative_to(each.root)), None)

    def at(self, url: str, revision: str, *, is_range: bool = False) -> Clone | None:
        """None where nothing stands for that repository. A revision that is not to be had is not inspected."""
        address = address_of(url)
        if address not in self._given and (not self._fetcher or "${" in url):
            return None
        with self._locks[address]:
            if (address, revision) not in self._known:
                try:
                    exact = self._newest(url, revision) if is_range or _RANGE.search(revision) else revision
                    self._known[address, revision] = self._tree(url, exact)
                except NotInspected as problem:
                    self._known[address, revision] = str(problem)
        if isinstance(found := self._known[address, revision], str):
            raise NotInspected(found)
        return found

    def _newest(self, url: str, versions: str) -> str:
        store = self._stores.get(address_of(url))
        tags = store.tags if store else self._fetcher.tags(url) if self._fetcher else []
        if not (allowed := self._allowed_by(versions, [tag for tag in tags if _VERSION.fullmatch(tag)])):
            raise NotInspected(f"It reads {shown(url)} at a tag within {versions}, and none was found.")
        return f"refs/tags/{max(allowed, key=_precedence)}"

    def _tree(self, url: str, revision: str) -> Clone:
        address, name = address_of(url), re.sub("^refs/(?:heads|tags)/", "", revision) or "HEAD"
        if "${" in revision:
            raise NotInspected(f"It reads {shown(url)} at a revision that Git does not show.")
        store = self._stores.get(address)
        if not store and address in self._given and name in _DEFAULTS:
            return self._trees.setdefault((address, ""), Clone(self._given[address][1], url, None))
        commit = store.commit_of(url, revision) if store else ""
        if not commit and self._fetcher:
            store, commit = self._fetcher.fetch(url, revision)
        if not store or not commit:
            why = "which its clone lacks. Fetch that there" if store else "but its --checkout is no Git clone"
            raise NotInspected(f"It reads {shown(url)} at {name}, {why}.")
        if (address, commit) not in self._trees:
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            try:
                self._trees[address, commit] = Clone(folder, url, store.export(commit, folder))
            except NotInspected as problem:
                raise NotInspected(f"It reads {shown(url)} at {name}, but {problem}.") from None
        return self._trees[address, commit]

    def chart(self, name: str, version: str) -> tuple[Clone, Path] | None:
        """The one chart among the checkouts with this very name and version. A release often sets that from its tag."""
        found = [pair for url, _ in self._given.values() for pair in self._charts(url, name, version.strip("= v"))]
        return found[0] if len(found) == 1 else None

    def _charts(self, url: str, name: str, version: str) -> Iterator[tuple[Clone, Path]]:
        try:
            clone, store = self.at(url, ""), self._stores.get(address_of(url))
            if not clone or name not in clone.charts or not re.fullmatch(r"\d+\.\d+\.\d+(?:[-+][\w.+-]+)?", version):
                return
            # A bare version tags this chart only where the repository has no other.
            starts = [f"{name}-", f"{name}-v", f"{name}/", f"{name}/v", *(("", "v") if len(clone.charts) == 1 else ())]
            tag = next((start + version for start in starts if store and start + version in store.tags), "")
            clone = self.at(url, f"refs/tags/{tag}") if tag else clone
        except NotInspected:
            return
        for folder, stated in clone.charts.get(name, ()) if clone else ():
            if clone and (tag or stated.removeprefix("v") == version):
                yield clone, folder


def _precedence(tag: str) -> tuple[list[int], bool, list[tuple[bool, int, str]]]:
    *numbers, early = next(_VERSION.finditer(tag)).groups("")
    parts = [(not part.isdecimal(), int(part) if part.isdecimal() else 0, part) for part in early.split(".")]
    return [int(number or 0) for number in numbers], not early, parts
