"""What Git says of the repository that is imported."""

import os
import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..diagnostics import Diagnostic
from ..loading.edge import Edge
from ..loading.git import default_branches, git
from .remotes import address_of
from .request import Request

_ASIDE = re.compile(
    r"(?:^|/)(?:\.[^/]+|tests?|testdata|e2e|fixtures|examples?|samples?|docs?|vendor|archived?|site|ci|hack)/",
    re.IGNORECASE,
)
_SOURCE = re.compile(rb"""\b(?:url|repoURL|repoUrl)["']?: *["']?([^\s"',}]+)""")


def is_aside(path: str) -> bool:
    """Whether it is among tests, examples and the like."""
    return path != "." and bool(_ASIDE.search(f"{path}/"))


class Checkout:
    def __init__(self, request: Request) -> None:
        self.root, self._request = request.path.resolve(), request
        self._clone = request.clone or self.root
        self.edge = Edge(self.root)
        self.left_out: list[Diagnostic] = []
        """The links that `content` has not followed."""

    @cached_property
    def remotes(self) -> list[str]:
        return [line.split()[1] for line in git(self._clone, "remote", "-v").splitlines() if len(line.split()) > 1]

    @cached_property
    def declared(self) -> Counter[str]:
        """How often its YAML names each repository as a source."""
        texts = (self.content(name) for name in self.files if name.endswith((".yaml", ".yml")))
        return Counter(address_of(url.decode(errors="replace")) for text in texts for url in _SOURCE.findall(text))

    @cached_property
    def branches(self) -> set[str]:
        """Those that the working tree stands for."""
        return {*self._request.branches, *default_branches(self._clone)}

    @cached_property
    def untracked(self) -> frozenset[Path]:
        names = git(self.root, "ls-files", "-z", "--others", "--exclude-standard")
        return frozenset(self.root / name for name in names.split("\0") if name)

    def content(self, name: str, largest: int = 2_000_000) -> bytes:
        """Empty unless it is a plain file of the repository, and not a huge one."""
        file = Path(os.path.normpath(self.root / name))
        if not os.path.isfile(file) or not file.is_relative_to(self.root) or self.edge.ignores(file):
            return b""
        if found := self.edge.left_out(file):
            self.left_out.append(found)
        return file.read_bytes() if not found and file.stat().st_size < largest else b""

    @cached_property
    def files(self) -> list[str]:
        """Those that Git does not ignore, as sorted paths from the top. One may be a link: ask the edge."""
        found = []
        for parent, folders, names in os.walk(self.root):
            here = Path(parent)
            out = self.edge.ignored_in(here)
            folders[:] = [name for name in folders if name not in (".git", "node_modules") and name not in out]
            start = "" if here == self.root else f"{here.relative_to(self.root).as_posix()}/"
            found += [start + name for name in names if name not in out]
        return sorted(found)


def with_branch(request: Request) -> Request:
    """A checkout in CI does not know the default branch, so an unusual one is recorded with the import."""
    unusual = [name for name in default_branches(request.path) if name not in ("main", "master")]
    return replace(request, branches=request.branches or unusual[:1]) if git(request.path, "remote") else request
