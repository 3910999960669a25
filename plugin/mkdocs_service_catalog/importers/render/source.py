"""A tree of files that objects are rendered from."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from ...loading.edge import Edge
from .boundary import NotInspected, kustomization_in
from .clones import Clone

_LEFT_OUT_BY_FLUX = (
    ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml "
    "codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml".split()
)


@lru_cache(maxsize=200)
def _compiled(patterns: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns.splitlines())


@dataclass(frozen=True)
class Source:
    root: Path
    edge: Edge
    ignore: str = ""
    copied: Mapping[Path, Path] = field(default_factory=dict)
    """For an artifact, where each of its files came from."""
    is_archived: bool = False
    """Flux packs it first, which leaves out links and what `.sourceignore` lists."""
    has_patterns: bool = False
    """Any pattern, in any folder, turns Flux's default exclusions off."""
    included: tuple[Path, ...] = ()
    """Folders that Flux fills from other repositories."""
    sparse: tuple[Path, ...] = ()
    """The only folders that Flux checks out, if it is told any."""
    lacks_submodules: bool = False
    clone: Clone | None = None
    """Where it is another repository."""

    @property
    def boundary(self) -> Path:
        return self.edge.top

    def path_of(self, path: str) -> Path:
        """Flux joins a path to the top so that it cannot leave: there, `..` and a leading `/` lead nowhere."""
        return self.root / posixpath.normpath(f"/{path.lstrip('/')}").lstrip("/")

    def refuse_included(self, paths: Iterable[Path]) -> None:
        for folder in self.included:
            if any(path.is_relative_to(folder) for path in paths):
                raise NotInspected(f"Flux fills {os.path.relpath(folder, self.root)} from another repository.")

    def refuse_left_out(self, paths: Iterable[Path]) -> None:
        for path in sorted(filter(os.path.exists, paths)):
            if why := self._why_left_out(kustomization_in(path) or path):
                name = os.path.relpath(path, self.boundary)
                raise NotInspected(f"It lists {name}, which is never deployed, as {why}.", broken=True)

    def refuse_absent(self, file: Path, subject: str) -> None:
        if why := self._why_left_out(file):
            raise NotInspected(f"{subject} never reaches Flux, as {why}.")

    def refuse_emptied(self, folder: Path, subject: str) -> None:
        """For a folder that has manifests, of which Flux gets none."""
        if own := kustomization_in(folder):
            self.refuse_absent(own, f"{subject} has a {own.name} that")
        elif self.is_archived:
            files = sorted(file for file in folder.rglob("*.y*ml") if file.is_file() and self.edge.holds(file))
            if files and all(map(self._why_left_out, files)):
                why = self._why_left_out(files[0])
                raise NotInspected(f"{subject} never reaches Flux, as {why}. So Flux applies nothing from it.")

    def _why_left_out(self, file: Path) -> str:
        if not self.is_archived or not file.is_relative_to(self.root):
            return ""
        if os.path.realpath(file) != str(file):
            return "Flux leaves out symbolic links"
        if self.sparse and not any(map(file.is_relative_to, self.sparse)):
            return "the source's sparseCheckout leaves it out"
        inner = (folder for folder in file.parents if self.root in folder.parents)
        if self.lacks_submodules and any((folder / ".git").exists() for folder in inner):
            return "it is in a submodule, and the source does not set recurseSubmodules"
        is_kept = not self.has_patterns or self._is_kept(file, list(self._rules(file.parent)))
        return "" if is_kept else "a pattern in .sourceignore or the source's ignore leaves it out"

    def scan(self, folder: Path) -> list[Path]:
        """What Flux lists in the kustomization that it generates: manifests, and folders that have their own."""
        found = []
        for parent, folders, files in os.walk(folder):
            here = Path(parent)
            whole = {name: file for name in folders if (file := kustomization_in(here / name))}
            candidates = {here / name: here / name for name in files if name.endswith((".yaml", ".yml"))}
            candidates |= {here / name: file for name, file in whole.items()}
            rules = list(self._rules(here))
            found += [
                p for p, file in candidates.items() if self._is_kept(file, rules) and not self._why_left_out(file)
            ]
            folders[:] = [name for name in folders if name not in whole and name != ".git"]
        return sorted(found)

    def _is_kept(self, file: Path, rules: list[tuple[Path, GitIgnoreSpec]]) -> bool:
        verdicts = (spec.check_file(file.relative_to(base)).include for base, spec in reversed(rules))
        ignored = next((verdict for verdict in verdicts if verdict is not None), False)
        return not ignored and self.edge.holds(file)

    def _rules(self, folder: Path) -> Iterator[tuple[Path, GitIgnoreSpec]]:
        yield self.root, _compiled("\n".join([".git/", *(() if self.has_patterns else _LEFT_OUT_BY_FLUX)]))
        for base in reversed([folder, *folder.parents][: len(folder.parts) - len(self.root.parts) + 1]):
            file = base / ".sourceignore"
            if base.is_relative_to(self.root) and file.is_file() and self.edge.holds(file):
                yield base, _compiled(file.read_text("utf-8-sig", "replace"))
        yield self.root, _compiled(self.ignore)

    def in_repository(self, path: Path) -> Path:
        """An artifact's folder stands for the one that most of its files came from."""
        path = Path(os.path.normpath(path))
        if not self.copied or path in self.copied:
            return self.copied.get(path, path)
        origins = [
            original.parents[min(len(copy.relative_to(path).parts), len(original.parents)) - 1]
            for copy, original in self.copied.items()
            if copy.is_relative_to(path)
        ]
        return max(sorted(origins), key=origins.count, default=path)
