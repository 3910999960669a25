"""The parameters that an ApplicationSet's generators give, where Git can tell."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from ....loading import limits
from ....loading.document import read_bytes
from ....loading.yaml_document import parse_yaml_stream
from ....model.fields import Unquoted
from ....model.tree import Tree
from ...render.boundary import Boundary, NotInspected
from ...render.values import merged
from ..paths import folder_of, folders_holding
from .own_sources import OwnSources
from .parameters import Parameters, Syntax, flattened, normalized, selects
from .source import kind_of

MOST_APPLICATIONS = 2_000


class TooMany(Exception):
    """More than `MOST_APPLICATIONS`."""


class Generators:
    def __init__(self, syntax: Syntax, own: OwnSources, clusters: Callable[[Tree], list[Parameters]]) -> None:
        """`clusters` answers a cluster generator's settings."""
        self._syntax, self._own, self._clusters = syntax, own, clusters
        self.searched: list[tuple[str, Parameters]] = []
        """Each path that a Git generator has looked for, with the parameters that went into it."""

    def run(self, generator: Tree, outer: Parameters | None = None) -> list[Parameters]:
        kind = kind_of(generator)
        runs = {"list": self._list, "git": self._git, "clusters": self._cluster}
        if (run := (runs | {"matrix": self._matrix, "merge": self._merge}).get(kind)) is None:
            raise NotInspected(f"Git cannot tell what its {kind or 'unknown'} generator gives.")
        found = run(generator.at(kind))
        for rule in (*generator.each("git", "files"), *generator.each("git", "directories")):
            self.searched += [] if rule.flag("exclude") else [(rule.text("path"), outer or {})]
        if len(found) > MOST_APPLICATIONS:
            raise TooMany
        if values := generator.mapping(kind, "values"):
            filled = self._syntax.fill(values, [merged([each, outer or {}]) for each in found])
            found = [each | self._syntax.shaped({"values": own}) for each, own in zip(found, filled, strict=True)]
        if generator.flag("clusters", "flatList"):
            found = [{"clusters": found}]
        return [each for each in found if selects(generator.at("selector"), flattened(each))]

    def _list(self, settings: Tree) -> list[Parameters]:
        if not self._syntax.is_go and not all(map(_is_all_text, settings.each("elements"))):
            raise NotInspected(
                "Without goTemplate, its list's elements may hold only text. Quote the rest.", broken=True
            )
        more = _parsed(Path("elementsYaml"), settings.text("elementsYaml").encode())
        return [self._syntax.shaped(each.data) for each in settings.each("elements") + more.each() if each.has()]

    def _git(self, settings: Tree) -> list[Parameters]:
        tree = self._own.tree_of(settings.text("repoURL"), settings.text("revision"))
        prefix, files, root = settings.text("pathParamPrefix"), tree.files, tree.root
        if rules := settings.each("directories"):
            shown = (folder for folder in sorted(folders_holding(files)) if "/." not in f"/{folder}")
            return [self._path(folder, "", prefix) for folder in shown if is_chosen(folder, rules, by_segment=True)]
        found = []
        for name in (name for name in files if is_chosen(name, settings.each("files"), by_segment=False)):
            file = Boundary(tree.edge).inside(root / name)
            content = _parsed(root / name, read_bytes(file, limits.CATALOG_BYTES))
            path = self._path(folder_of(name), posixpath.basename(name), prefix)
            found += [self._syntax.shaped(e.data if e.has() else {}) | path for e in content.each() or [content]]
        return found

    def _path(self, folder: str, file: str, prefix: str) -> Parameters:
        names = {"basename": posixpath.basename(folder)} | ({"filename": file} if file else {})
        names |= {f"{key}Normalized": normalized(name) for key, name in names.items()}
        if self._syntax.is_go:
            path = {"path": {"path": folder, "segments": folder.split("/"), **names}}
            return {prefix: path} if prefix else path
        stem = f"{prefix}.path" if prefix else "path"
        segments = {f"{stem}[{index}]": part for index, part in enumerate(folder.split("/"))}
        return {stem: folder, **flattened(names, stem), **segments}

    def _cluster(self, settings: Tree) -> list[Parameters]:
        return [self._syntax.shaped(each) for each in self._clusters(settings)]

    def _matrix(self, settings: Tree) -> list[Parameters]:
        if len(pair := settings.each("generators")) != 2:
            raise NotInspected("Its matrix needs exactly two generators.", broken=True)
        firsts, kind, found = self.run(pair[0]), kind_of(pair[1]), []
        # `values` may name the second generator's own parameters, so it waits for those.
        later = {kind: {"values": pair[1].get(kind, "values")}}
        seconds = self._syntax.fill(merged([pair[1].data or {}, {kind: {"values": None}}]), firsts)
        for first, second in zip(firsts, seconds, strict=True):
            for each in self.run(Tree(merged([second, later])), first):
                if not self._syntax.is_go and (
                    clash := [key for key in each if first.get(key, each[key]) != each[key]]
                ):
                    raise NotInspected(f"Both generators of its matrix give {clash[0]}.", broken=True)
                found.append(merged([each, first]))
            if len(found) > MOST_APPLICATIONS:
                raise TooMany
        return found

    def _merge(self, settings: Tree) -> list[Parameters]:
        def by_key(generator: Tree) -> dict[tuple[str, ...], Parameters]:
            # With Go templates a key is never a path, so one such as `values.name` is the same for all.
            found = self.run(generator)
            table = {tuple(str(each.get(key)) for key in settings.texts("mergeKeys")): each for each in found}
            if len(table) < len(found):
                raise NotInspected("Its mergeKeys do not tell a generator's results apart.", broken=True)
            return table

        tables = list(map(by_key, settings.each("generators")))
        if len(tables) < 2 or not settings.texts("mergeKeys"):
            raise NotInspected("Its merge needs mergeKeys and two generators or more.", broken=True)
        return [merged(table.get(key, {}) for table in tables) for key in tables[0]]


def _is_all_text(element: Tree) -> bool:
    values = [element.get(key) for key in element.mapping() if key != "values"]
    values += [element.get("values", key) for key in element.mapping("values")]
    return all(isinstance(value, str) and not isinstance(value, Unquoted) for value in values)


def _parsed(file: Path, content: bytes) -> Tree:
    documents = parse_yaml_stream(file, content, limits.CATALOG_BYTES, keep_tags=True)
    return Tree(next((document.data for document in documents), None))


def is_chosen(path: str, rules: list[Tree], *, by_segment: bool) -> bool:
    """Folders match as Go's `path.Match` has it. Files match as in `git ls-files`.

    There, `*` crosses folders, and a path that names a folder lists it.
    """

    def matches(rule: Tree) -> bool:
        pattern = rule.text("path").replace("[^", "[!")
        if by_segment:
            return pattern.count("/") == path.count("/") and fnmatchcase(path, pattern)
        folder = posixpath.normpath(rule.text("path"))
        return fnmatchcase(path, pattern.removeprefix("./")) or folder == "." or path.startswith(f"{folder}/")

    verdicts = {rule.flag("exclude") for rule in rules if matches(rule)}
    return verdicts == {False}
