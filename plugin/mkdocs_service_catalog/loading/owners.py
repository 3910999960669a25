"""What the CODEOWNERS and OWNERS files of each catalog's repository say of its services."""

import os
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.places import deployments_of, environment_of
from ..model.platform import Catalog, CodeOwned, Service
from ..model.tree import Tree
from . import limits
from .approvers import OWNERS, Approvers
from .code_owners import Rules, code_owners_in, forge_by_files, forge_of, places, text_of
from .document import read_bytes
from .edge import Edge
from .git import git
from .inputs import LinkedFiles

_FEWEST_CAUGHT = 3


class _Files(NamedTuple):
    """Those of one repository."""

    rules: Rules | None
    name: str
    """The path of its CODEOWNERS file."""
    approvers: Approvers
    top: Path | None
    """Given where the repository is here."""


class Owners:
    def __init__(self, catalogs: Sequence[Catalog], services: Collection[Service], linked: LinkedFiles) -> None:
        self._catalogs = {catalog.file: catalog for catalog in catalogs}
        self._services, self._linked = services, linked
        self._files: dict[Path, _Files] = {}
        self._paths = cache(self._paths_by_slug)
        self._is_wide: dict[tuple[Path, str, int], bool] = {}
        self._found: list[Diagnostic] = []

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [*self._found, *(d for files in self._files.values() if files.top for d in files.approvers.diagnostics)]

    def of(self, service: Service) -> CodeOwned | None:
        """The first owner that is the service's in particular, or else the first of a catch-all rule."""
        main, others = self._sources(service)
        found = self._of_sources(service, main)
        if not found or found[0].is_catch_all:
            # Another environment's files are often a test team's, so they count only where the main ones have no owner.
            found += self._of_sources(service, [*service.facts.own_files, *([] if found else others)])
        return min(found, key=lambda owned: owned.is_catch_all, default=None)

    def _sources(self, service: Service) -> tuple[list[str], list[str]]:
        """Those in production, or with none the first, and then the rest."""
        names = service.places_in(list(service.environments))
        main = [name for name in names if self._linked.options.is_production(environment_of(name))] or [""]
        return [service.facts_in(name).source for name in main], [service.facts_in(n).source for n in ("", *names)]

    def _of_sources(self, service: Service, sources: list[str]) -> list[CodeOwned]:
        paths = _from_top(self._catalogs[service.in_catalog.file].meta.folder, sources)
        return [owned for path in paths for owned in self._of_path(service, path)]

    def is_label_of_most(self, service: Service) -> bool:
        """Whether its owner is a label in a file that gives it to most services."""
        file, catalog = service.facts.owner_file, service.in_catalog.file
        return _is_most(self._labelled[catalog, file], len(self._paths(catalog)))

    @cached_property
    def _labelled(self) -> Counter[tuple[Path, str]]:
        return Counter((service.in_catalog.file, service.facts.owner_file) for service in self._services)

    def _paths_by_slug(self, catalog: Path) -> dict[str, list[str]]:
        folder, paths = self._catalogs[catalog].meta.folder, {}
        for service in (each for each in self._services if each.in_catalog.file == catalog):
            main, others = self._sources(service)
            paths[service.slug] = _from_top(folder, [*main, *others, *service.facts.own_files])
        return paths

    def _of_path(self, service: Service, path: str) -> Iterator[CodeOwned]:
        catalog = service.in_catalog.file
        if catalog not in self._files:
            self._files[catalog] = self._files_of(catalog)
        rules, name, approvers, top = self._files[catalog]
        if top and not os.path.exists(top / path):
            return
        asked = _as_file(path)
        if match := rules and rules.of(asked):
            is_wide = match.covers_all or self._covers_most(catalog, name, match.line, match.covers)
            yield CodeOwned(match.handles[0], match.handles, name, match.line, (), is_wide)
        if found := approvers.of(asked):
            is_wide = found.covers_all or self._covers_most(catalog, found.file, found.line, found.covers)
            yield CodeOwned(found.groups[0], found.groups, found.file, found.line, tuple(found.people), is_wide)

    def unread_for(self, service: Service) -> Iterator[Diagnostic]:
        """For one that has no owner, the lines of CODEOWNERS that were meant to give it one."""
        files = self._files.get(service.in_catalog.file)
        if not files or not files.rules or not files.rules.faults or not (top := files.top):
            return
        paths = (path for path in self._paths(service.in_catalog.file)[service.slug] if os.path.exists(top / path))
        for line in (line for path in paths for line in files.rules.lines_for(_as_file(path))):
            if fault := files.rules.faults.get(line):
                message = f"{service.slug} has no owner. {fault}"
                yield finding("unread-owner", Location(top / files.name, line), message, service.slug)

    def _covers_most(self, catalog: Path, file: str, line: int, covers: Callable[[str], bool]) -> bool:
        """It counts the services that a narrower rule takes from it, since it would catch any new one."""
        if (catalog, file, line) not in self._is_wide:
            each = [paths for paths in self._paths(catalog).values() if paths]
            # A narrow rule is told from an even sample, which spares asking each rule about each service.
            sample = each[:: max(len(each) // 50, 1)]
            for services in (sample, each):
                covered = sum(any(covers(_as_file(path)) for path in paths) for paths in services)
                if covered < len(services) // 10:
                    break
            self._is_wide[catalog, file, line] = _is_most(covered, len(services))
        return self._is_wide[catalog, file, line]

    def _holds(self, file: Path) -> bool:
        try:
            return self._linked.content(file) is not None
        except InputError:
            return False

    def _files_of(self, catalog: Path) -> _Files:
        meta = self._catalogs[catalog].meta
        if meta.code_owners or meta.commit:
            name = next((name for name in meta.code_owners if name.endswith("CODEOWNERS")), "")
            rules = Rules(meta.code_owners[name], name, meta.repository, meta.forge) if name else None
            return _Files(rules, name, Approvers(Path(), meta.code_owners.get), None)
        top = self._linked.top_of(catalog.resolve().parent)

        def read(name: str) -> str | None:
            content = self._linked.content(top / name, is_awaited=name == OWNERS)
            return None if content is None else text_of(top / name, content)

        return _Files(*self._rules_in(top, meta.repository), Approvers(top, _unless_folder(top, read)), top)

    def _rules_in(self, top: Path, imported_from: str) -> tuple[Rules | None, str]:
        remote = self._linked.options.source_url or imported_from or git(top, "remote", "get-url", "origin")
        forge = forge_by_files(remote, lambda name: self._holds(top / name))
        for name in places(forge or forge_of(remote)):
            try:
                if (content := self._linked.content(top / name)) is None:
                    continue
                rules = Rules(text_of(top / name, content), name, remote, forge)
            except InputError as error:
                self._found += error.diagnostics
                continue
            self._found += (finding("unread-file", Location(top / name, n), m) for n, m in rules.faults.items())
            return rules, name
        return None, ""


def owner_files_in(
    top: Path, remote: str, folder: str, services: Mapping[str, Any], diagnostics: list[Diagnostic]
) -> dict[str, Any]:
    """What `_meta` holds for a catalog that is kept in another repository: the files that speak of its services."""
    edge = Edge(top)

    def read(name: str) -> str | None:
        if not os.path.lexists(top / name):
            return None
        if left_out := edge.left_out(top / name):
            raise InputError(left_out)
        return text_of(top / name, read_bytes(top / name, limits.INSIGHTS_BYTES))

    approvers = Approvers(top, _unless_folder(top, read))
    for entry in map(Tree, services.values()):
        stated = [entry, *deployments_of(entry)]
        for path in _from_top(folder, [*(here.text("source") for here in stated), *entry.texts("own_files")]):
            approvers.of(_as_file(path))
    diagnostics += approvers.diagnostics
    meta = code_owners_in(top, remote, diagnostics)
    return meta | {"code_owners": meta.get("code_owners", {}) | dict(sorted(approvers.texts.items()))}


def _unless_folder(top: Path, read: Callable[[str], str | None]) -> Callable[[str], str | None]:
    """Where letter case does not count, a folder called `owners` answers to the name too."""
    return lambda name: None if os.path.isdir(top / name) else read(name)


def _from_top(folder: str, sources: Iterable[str]) -> list[str]:
    local = (source for source in dict.fromkeys(sources) if source and "://" not in source)
    paths = (posixpath.normpath(posixpath.join(folder, source.lstrip("/"))).lstrip("/") for source in local)
    return [path for path in paths if path.split("/")[0] != ".."]


def _as_file(path: str) -> str:
    """Rules are about files, so a folder is asked about as a manifest in it that no rule singles out."""
    return path if path.endswith((".yaml", ".yml", ".json")) else f"{path}/_.yaml".removeprefix("./")


def _is_most(some: int, total: int) -> bool:
    """A bare majority of a few services may well be one team's."""
    return some >= _FEWEST_CAUGHT and some >= (total - some) + 2
