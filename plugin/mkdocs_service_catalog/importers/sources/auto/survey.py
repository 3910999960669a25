"""A quick look at a repository's YAML and JSON, and at the folders that it tells Flux and Argo CD to read.

Few files are parsed and nothing is rendered, so this needs no tool and no entry. What a template or a variable fills in
stands as `ANY`.
"""

import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from ....diagnostics import InputError
from ....loading import limits
from ....loading.yaml_document import parse_yaml_stream
from ....model.tree import Tree
from ...checkout import Checkout
from ...manifest import Manifest
from ...remotes import address_of
from ..paths import fixed_part, from_top

TEMPLATES = (".j2", ".tmpl", ".tpl", ".template")
_MAY_DECLARE = re.compile(rf"(?i:\.(?:ya?ml|json))$|(?:^|/)Kustomization$|(?:{'|'.join(map(re.escape, TEMPLATES))})$")
_OTHER_FORM = re.compile(
    r"""\A(?:[ \t]*(?:#.*|---)?\n)*(?:[ \t\ufffd]+[^\s{#]|\{(?![{%]))|^kind: *["']?List\b""", re.MULTILINE
)
"""JSON, YAML in braces or indented as a whole, UTF-16, or a List of objects."""
ANY = "__any__"

_DECLARES = r"(?:kustomize\.toolkit|source\.toolkit|source\.extensions)\.fluxcd\.io/|FluxInstance|repoURL|/spec/\S*path"
_ELSE = re.compile(r"\{\{-?\s*else\b.*?\{\{-?\s*end\s*-?\}\}", re.DOTALL)
_ACTION_LINE = re.compile(r"^[ \t]*(?:\{\{(?:(?!\}\}).)*\}\}[ \t]*)+\r?$", re.MULTILINE)
_FILLED = re.compile(r"\{\{.*?\}\}|\$\{[^{}\n]*\}|<<[^<>\n]*>>")
_PATCH = re.compile(r"""\bpath:\s*["']?([^\s"']+\.ya?ml)""")
_NAMES_TOP = re.compile(r"""(?i:path|dir|folder)\w*["']?:\s*["']?\./?["']?\s*(?:[,}#]|$)""", re.MULTILINE)


def documents_in(name: str, content: bytes) -> list[dict[str, object]]:
    """None if it has a fault, which is for the import to report."""
    try:
        documents = parse_yaml_stream(Path(name), content, limits.CATALOG_BYTES, keep_tags=True)
        return [each.data for each in documents if isinstance(each.data, dict)]
    except InputError:
        return []


def _is_wanted(name: str, content: bytes) -> bool:
    """Most JSON, and most templates, are for something else."""
    if name.endswith(TEMPLATES):
        return bool(re.search(rb"(?m)^apiVersion:", content))
    if not name.lower().endswith(".json") or re.search(r"(?:^|/)values[^/]*(?<!schema)\.json$", name):
        return True
    try:
        return b'"apiVersion"' in content and bool(Tree(json.loads(content)).text("apiVersion"))
    except (ValueError, RecursionError):
        return False


def _as_blocks(name: str, content: bytes) -> str:
    """Most files are so already, and are not parsed."""
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace"))
    documents = documents_in(name, content) if _OTHER_FORM.search(text) else []
    objects = [each.data for data in documents for each in Manifest(data).unlisted()]
    if not objects:
        return text
    return yaml.safe_dump_all(json.loads(json.dumps(objects, default=str, skipkeys=True)), sort_keys=False, width=2**20)


class Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout, self.root = checkout, checkout.root

    @cached_property
    def texts(self) -> dict[str, str]:
        """As block YAML, with the keys of each object at the start of their lines."""
        names = (name for name in self.checkout.files if _MAY_DECLARE.search(name) and not self._is_alias(name))
        contents = ((name, self.checkout.content(name)) for name in names)
        return {name: _as_blocks(name, content) for name, content in contents if _is_wanted(name, content)}

    def real(self, path: str) -> str:
        """The path without symbolic links."""
        return Path(os.path.relpath(os.path.realpath(self.root / path), os.path.realpath(self.root))).as_posix()

    def _is_alias(self, name: str) -> bool:
        """A link into another folder stands for a copy. One beside its file would count that twice."""
        return (self.root / name).is_symlink() and posixpath.dirname(self.real(name)) == posixpath.dirname(name)

    def holding(self, pattern: str) -> list[str]:
        found = re.compile(pattern, re.MULTILINE)
        return [name for name, text in self.texts.items() if not name.endswith(TEMPLATES) and found.search(text)]

    def applications(self) -> list[str]:
        """The files that declare one of Argo CD's."""
        names = self.holding(r"""^kind:\s*["']?Application(?:Set)?["']?\s*(?:#.*)?$""")
        return [name for name in names if "argoproj.io/" in self.texts[name] and not name.startswith(".")]

    def chart_of(self, name: str) -> str:
        """The outermost chart that a file is part of."""
        parts = name.split("/")
        folders = ("/".join(parts[:end]) or "." for end in range(len(parts)))
        return next((folder for folder in folders if self.is_chart(folder)), "")

    def is_chart(self, folder: str) -> bool:
        return posixpath.normpath(f"{folder}/Chart.yaml") in self.texts


@dataclass(frozen=True)
class Declaration:
    file: str
    """Where it is written. Empty for a guess."""
    path: str
    """From the top, which is `.`."""
    url: str = ""
    """Empty where Git does not show it."""
    settings: Tree = field(default_factory=lambda: Tree({}))
    """Flux's source, or Argo CD's source or generator."""


class Declarations:
    def __init__(self, survey: Survey, flux_entries: list[str]) -> None:
        """`flux_entries` are taken as applied from the bootstrapped source, though no file says so."""
        self._survey = survey
        names = survey.holding(_DECLARES)
        nodes = [(name, node) for name in names for node in _mappings_in(name, survey.texts[name])]
        flux, argocd = list(_of_flux(nodes, flux_entries, _patches_in(survey))), list(_of_argocd(nodes))
        generators = [
            Declaration(name, "", node.text("repoURL"), node)
            for name, node in nodes
            if node.text("repoURL") and node.each("directories") + node.each("files")
        ]
        self._own = self._own_names([*flux, *argocd], generators)
        self.flux, self.argocd, self.generators = map(self._here, (flux, argocd, generators))

    def _own_names(self, sources: list[Declaration], generators: list[Declaration]) -> set[str]:
        """A mirror or a fork has another address and mostly the same name. A copy is known by the paths it has."""
        paths = [(each.url, each.path) for each in sources if each.file]
        for each in generators:
            rules = each.settings.each("directories") + each.settings.each("files")
            paths += [(each.url, rule.text("path")) for rule in rules]
        votes = Counter[str]()
        for url, path in paths:
            fixed = fixed_part(path.replace(ANY, "*"))
            votes[_name_of(url)] += 0 if fixed == "." else 1 if (self._survey.root / fixed).exists() else -1
        own = set(map(_name_of, self._survey.checkout.remotes)) | {name for name, count in votes.items() if count > 0}
        own |= {_name_of(each.settings.text("url")) for each in sources if not each.url} - {""}
        # Where nothing tells which repository this is, it may be any whose top is applied.
        return own or {name for name, count in votes.items() if count == 0}

    def _here(self, declarations: list[Declaration]) -> list[Declaration]:
        own = [d for d in declarations if not d.url or ANY in _name_of(d.url) or _name_of(d.url) in self._own]
        return own + [replace(each, path=".") for each in own if each.path == ANY and self._may_name_top(each.file)]

    def _may_name_top(self, file: str) -> bool:
        chart, texts = self._survey.chart_of(file), self._survey.texts
        values = (name for name in texts if chart and name.startswith(posixpath.normpath(f"{chart}/values")))
        return any(_NAMES_TOP.search(texts[name]) for name in (file, *values))


def _of_flux(nodes: list[tuple[str, Manifest]], entries: list[str], patches: set[str]) -> Iterator[Declaration]:
    sources: dict[str, list[Tree]] = {}
    for _, node in nodes:
        if node.is_flux("GitRepository", "OCIRepository", "Bucket"):
            sources.setdefault(node.name, []).append(node.spec)

    def declared(file: str, path: str, source: str) -> Iterator[Declaration]:
        for spec in sources.get(source, [Tree({})]):
            # What `flux bootstrap` declares is the repository that it is declared in.
            url = "" if source == "flux-system" else spec.text("url") or spec.text("bucketName")
            yield Declaration(file, from_top(path), url, spec)

    kustomizations = [(file, node) for file, node in nodes if node.is_flux("Kustomization")]
    named = {node.name: node.spec.at("sourceRef") for _, node in kustomizations if node.spec.has("sourceRef")}
    patched = {node.name for _, node in kustomizations if node.spec.text("path") and not node.spec.has("sourceRef")}
    for file, node in kustomizations:
        source = node.spec.at("sourceRef") if node.spec.has("sourceRef") else named.get(node.name, Tree({}))
        # No path means the top, unless this is only a patch or a patch gives it one.
        is_whole = node.spec.has("sourceRef") and node.name not in patched and file not in patches
        if (node.spec.text("path") or is_whole) and source.text("kind") != "ExternalArtifact":
            yield from declared(file, node.spec.text("path"), source.text("name"))
    for file, node in nodes:
        if node.kind == "FluxInstance" and node.spec.has("sync"):
            yield from declared(file, node.spec.text("sync", "path"), "flux-system")
        elif node.text("op") and node.text("path") == "/spec/path":
            yield from declared(file, node.text("value"), "flux-system")
        elif node.is_flux("ArtifactGenerator"):
            aliases = {each.text("alias"): each.text("name") for each in node.spec.each("sources")}
            for copy in (copy for artifact in node.spec.each("artifacts") for copy in artifact.each("copy")):
                alias, _, pattern = copy.text("from").removeprefix("@").partition("/")
                yield from declared(file, fixed_part(pattern.replace(ANY, "*")), aliases.get(alias, ""))
    for entry in entries:
        yield from declared("", entry, "flux-system")


def _of_argocd(nodes: list[tuple[str, Manifest]]) -> Iterator[Declaration]:
    """A source has one shape in an Application, in an ApplicationSet's template and in a chart's values."""
    for file, node in nodes:
        if node.text("repoURL") and node.text("path") and not node.text("chart"):
            yield Declaration(file, from_top(node.text("path")), node.text("repoURL"), node)
        elif node.text("op") and re.fullmatch(r"/spec/(?:\S*/)?(?:source|sources/\d+)/path", node.text("path")):
            yield Declaration(file, from_top(node.text("value") or ANY))


def _patches_in(survey: Survey) -> set[str]:
    """The files that a kustomization names as patches."""
    texts = ((name, text) for name, text in survey.texts.items() if "kustomization." in name)
    named = ((posixpath.dirname(name), path) for name, text in texts for path in _PATCH.findall(text))
    return {from_top(posixpath.join(folder, path)) for folder, path in named}


def _mappings_in(name: str, text: str) -> Iterator[Manifest]:
    """At any depth, and inside patches. A document that cannot be read declares nothing, but those after it may."""
    plain = _FILLED.sub(ANY, _ACTION_LINE.sub("", _ELSE.sub("", text)))
    waiting: list[Any] = []
    for part in re.split(r"(?m)^---(?=\s)", plain):
        with suppress(InputError):
            documents = parse_yaml_stream(Path(name), part.encode(), limits.CATALOG_BYTES, keep_tags=True)
            waiting += [document.data for document in documents]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            yield (node := Manifest(value))
            waiting += value.values()
            if patch := node.text("patch"):
                yield from _mappings_in(name, patch)


def _name_of(url: str) -> str:
    return address_of(url).rpartition("/")[2]
