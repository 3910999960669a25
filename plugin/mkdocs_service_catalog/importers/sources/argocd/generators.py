"""The parameters that an ApplicationSet's generators give, where Git can tell, and how they fill in a template."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ....loading import limits
from ....loading.document import read_bytes
from ....loading.yaml_document import parse_yaml_stream
from ....model.fields import Unquoted
from ....model.tree import Tree, texts_in, with_texts
from ...render.boundary import Boundary, NotInspected
from ...render.templating import Job, Templating
from ...render.values import merged
from ..paths import folder_of, folders_holding
from .own_sources import OwnSources
from .source import kind_of
from .unknowns import OF_CLUSTER, Disguise, agreed

Parameters = dict[str, Any]

_TAG = re.compile(r"\{\{(.*?)\}\}")
MOST_APPLICATIONS = 2_000


def flattened(value: Any, name: str = "") -> dict[str, str]:
    """As the older syntax and selectors name them, such as `cluster.labels.0`."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in flattened(item, f"{name}.{key}" if name else str(key)).items()}
    return {name: "<nil>" if value is None else value}


def normalized(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")


def selects(selector: Tree, labels: dict[str, str]) -> bool:
    def holds(rule: Tree) -> bool:
        value, operator = labels.get(rule.text("key")), rule.text("operator")
        is_true = value is not None if operator in ("Exists", "DoesNotExist") else value in rule.texts("values")
        return is_true == (operator in ("Exists", "In"))

    return selector.mapping("matchLabels").items() <= labels.items() and all(
        map(holds, selector.each("matchExpressions"))
    )


class Syntax:
    def __init__(self, spec: Tree, templating: Templating) -> None:
        self.is_go, self._templating = spec.flag("goTemplate"), templating
        options = [each for each in spec.texts("goTemplateOptions") if each.startswith("missingkey=")]
        self._is_strict = options[-1:] == ["missingkey=error"]
        self._is_lenient = options[-1:] not in (["missingkey=error"], ["missingkey=zero"])

    def shaped(self, parameters: Parameters) -> Parameters:
        return parameters if self.is_go else dict(flattened(parameters))

    def fill(self, template: Any, each: Sequence[Parameters]) -> list[Any]:
        """The template once for each set of parameters. Only its texts are filled in, keys too."""
        texts = list(dict.fromkeys(templates_in(template)))
        jobs = [(text, parameters) for parameters in each for text in texts]
        results = self._by_go(texts, each) if self.is_go else self._older(jobs)
        for (text, _), result in zip(jobs, results, strict=True):
            if self._is_strict and "<no value>" in result:
                fields = ", ".join(re.findall(r"\{\{-?\s*(\.[\w.]+)", text)[:5])
                message = f"Its template names a parameter that its generator lacks{fields and f', among {fields}'}."
                raise NotInspected(message, broken=True)
        filled = iter(results)
        return [_with_results(template, {text: next(filled) for text in texts}) for _ in each]

    def _by_go(self, texts: list[str], each: Sequence[Parameters]) -> list[str]:
        """What a function makes of a cluster's variable is unknown too, which two disguises for it bring out."""
        disguises = [Disguise("qz"), Disguise("xjv")] if OF_CLUSTER.search(str(each)) else []
        given = [
            with_texts(parameters, disguise.on, and_keys=True) for disguise in disguises for parameters in each
        ] or each
        jobs = [(text, parameters) for parameters in given for text in texts]
        results = self._templating.fill(jobs, may_lack_parents=self._is_lenient)
        if not disguises:
            return results
        (first, second), half = disguises, len(results) // 2
        return list(map(agreed, map(first.off, results[:half]), map(second.off, results[half:])))

    def _older(self, jobs: list[Job]) -> list[str]:
        """A number or boolean from a file is printed by Go, which makes 1.1 of 1.10."""
        used = (parameters.get(tag.strip()) for text, parameters in jobs for tag in _TAG.findall(text))
        typed = list(dict.fromkeys(value for value in used if isinstance(value, Unquoted)))
        printed = dict(zip(typed, self._templating.fill([("{{ .it }}", {"it": v}) for v in typed]), strict=True))

        def filled(text: str, parameters: Parameters) -> str:
            def value_of(tag: re.Match[str]) -> str:
                value = parameters.get(tag[1].strip(), tag[0])
                return printed[value] if isinstance(value, Unquoted) else str(value)

            return _TAG.sub(value_of, text)

        return [filled(*job) for job in jobs]


def templates_in(value: Any) -> Iterator[str]:
    return (text for text in texts_in(value, and_keys=True) if "{{" in text)


def _with_results(template: Any, results: dict[str, str]) -> Any:
    return with_texts(template, lambda text: results.get(text, text), and_keys=True)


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
        runs = {
            "list": self._list,
            "git": self._git,
            "matrix": self._matrix,
            "merge": self._merge,
            "clusters": self._clusters,
        }
        if kind not in runs:
            raise NotInspected(f"Git cannot tell what its {kind or 'unknown'} generator gives.")
        found = runs[kind](generator.at(kind))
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
