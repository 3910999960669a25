"""The folder that a Kustomization's `sourceRef` stands for, where Git shows it."""

import glob
import json
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path

from pathspec import GitIgnoreSpec

from ....loading.edge import Edge
from ....model.tree import Tree
from ...checkout import Checkout
from ...imported import Origin
from ...manifest import Manifest, readable_in
from ...remotes import address_of, checkout_flag, shown
from ...render.boundary import Boundary, NotInspected
from ...render.clones import Clone
from ...render.source import Source
from ...render.toolchain import Toolchain
from ...request import Request
from ..identity import Claim, elected, telling

_BOOTSTRAPPED = {Origin(kind, "flux-system", "flux-system") for kind in ("GitRepository", "OCIRepository")}
_STORES = ("GitRepository", "OCIRepository", "Bucket")


class Elsewhere(NotInspected):
    """Nothing that the import was given stands for the source."""

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(reason)
        self.remedy = remedy


class Sources:
    """For one cluster."""

    def __init__(self, tools: Toolchain, root: Path, request: Request) -> None:
        checkout = tools.checkout
        self._checkout, self._clones, self._scratch = checkout, tools.clones, tools.scratch
        self._root, self._named = root, request.own_sources
        self.objects: dict[Origin, Manifest] = {}
        """Flux's own, and the ConfigMaps and Secrets, as far as the cluster has been followed."""
        self._own = set(_BOOTSTRAPPED)
        self._elected: set[tuple[str, str] | Origin] = set()
        self._artifacts: dict[Origin, Source] = {}
        self._checkouts = {(address_of(url), name) for url in checkout.remotes for name in checkout.branches}
        self._patterns = cache(_patterns_in)

    @property
    def here(self) -> Source:
        return self._packed(Tree({}))

    def _packed(self, spec: Tree, clone: Clone | None = None) -> Source:
        checkout, root = (clone, clone.root) if clone else (self._checkout, self._root)
        patterns = f"{self._patterns(checkout, root)}\n{spec.text('ignore')}"
        folders = (each.text("toPath") or each.text("repository", "name") for each in spec.each("include"))
        return Source(
            root,
            checkout.edge,
            spec.text("ignore"),
            is_archived=True,
            has_patterns=re.search(r"(?m)^\s*[^#\s]", patterns) is not None,
            included=tuple(root / folder.lstrip("/") for folder in folders),
            sparse=tuple(root / name.strip("/") for name in spec.texts("sparseCheckout")),
            lacks_submodules=spec.text("url") != ""
            and not spec.text("url").startswith("oci:")
            and not spec.flag("recurseSubmodules"),
            clone=clone,
        )

    def adopt(self, origin: Origin) -> None:
        self._own.add(origin)

    def weigh(self, asked: Iterable[tuple[Origin, str]]) -> None:
        """Takes for this repository the sources that these paths show to be it."""
        claims: dict[tuple[str, str] | Origin, Claim] = {}
        taken: set[str] = set()
        copies = (copy for each in self._generators for copy in _copies_in(each, each.spec.each("artifacts")))
        for origin, path in (*asked, *((source, pattern) for _, _, source, pattern in copies if source)):
            declared = self.objects.get(origin)
            url = declared.spec.text("url") if declared else ""
            if self.is_own(origin):
                taken |= telling(path)
            elif origin.kind in _STORES and self._may_be_here(declared) and not self._clones.is_given(url):
                key = _checkout(declared) if declared else origin
                claims.setdefault(key, Claim(url, set())).paths.update(telling(path))
        claims = {key: claim for key, claim in claims.items() if not self._may_be_chance(claim)}
        self._elected.update(elected(claims, taken, self._root, self._checkout))

    def _may_be_chance(self, claim: Claim) -> bool:
        """One path proves little against an address, where this repository is known by another."""
        if not claim.url or len(claim.paths) != 1:
            return False
        (path,) = claim.paths
        own = (address_of(self.objects[each].spec.text("url")) for each in self._own if each in self.objects)
        names = {posixpath.basename(address) for address in own if address and "${" not in address}
        # Many a team's repository has a `deploy` or a `k8s` at its top.
        is_common = "/" not in path and names and posixpath.basename(address_of(claim.url)) not in names
        return bool(is_common) or self._is_bootstrapped(path, claim.url)

    def _is_bootstrapped(self, path: str, url: str) -> bool:
        """Whether another cluster takes the path from the source that Flux began with."""
        if not os.path.exists(self._root / path):
            return False
        found: list[Manifest] = []
        for name in (name for name in self._checkout.files if name.endswith((".yaml", ".yml"))):
            if b"toolkit.fluxcd.io" in (content := self._checkout.content(name)) and b"flux-system" in content:
                found += readable_in(content)
        addresses = {address_of(each.spec.text("url")) for each in found if each.origin in _BOOTSTRAPPED}
        users = (each for each in found if each.reference(each.spec.at("sourceRef")) in _BOOTSTRAPPED)
        return address_of(url) not in addresses and any(path in telling(each.spec.text("path")) for each in users)

    def _may_be_here(self, declared: Manifest | None) -> bool:
        """Whether it follows what the working tree stands for."""
        if declared is None or not declared.spec.mapping("ref"):
            return True
        followed = {_checkout(self.objects[source])[1] for source in self._own if source in self.objects}
        latest = ["latest"] if declared.kind == "OCIRepository" else []
        return _checkout(declared)[1] in {*self._checkout.branches, *followed, *latest}

    def is_real(self, source: Manifest) -> bool:
        """Whether its address and branch are those of this checkout."""
        return _checkout(source) in self._checkouts

    def is_settled(self, origin: Origin) -> bool:
        """Whether nothing that is yet to be built can change what the source stands for."""
        if generated := self._generator_of(origin):
            return all(self.is_own(generated[0].reference(each)) for each in generated[0].spec.each("sources"))
        return self.is_own(origin)

    def is_declared(self, origin: Origin) -> bool:
        return origin in self.objects or self._generator_of(origin) is not None

    def doubts(self, origin: Origin) -> Iterator[str]:
        """Where the working tree is read for a source that follows something else."""
        source = self.objects.get(origin)
        if not source or source.kind != "GitRepository" or not self.is_own(origin):
            return
        called, ref = f"Its source, the {source.kind} {source.name},", source.spec.at("ref")
        branch = (ref.text("name") or ref.text("branch")).removeprefix("refs/heads/")
        if any(map(ref.text, ("commit", "semver", "tag"))):
            yield f"{called} follows a tag or a commit, which may differ from what was imported."
        elif branch and "${" not in branch and branch not in self._checkout.branches:
            yield (
                f"{called} follows {branch}, which may differ from what was imported. "
                f"If this checkout stands for that, import with --branch {branch}."
            )

    def behind(self, origin: Origin) -> list[Manifest]:
        """The objects that decide what the source holds."""
        generated = self._generator_of(origin)
        generators = [generated[0]] if generated else []
        origins = [origin, *(each.reference(source) for each in generators for source in each.spec.each("sources"))]
        return generators + [self.objects[each] for each in origins if each in self.objects]

    def find(self, origin: Origin) -> Source:
        declared = self.objects.get(origin)
        if self.is_own(origin):
            return self._packed(declared.spec if declared else Tree({}))
        if generated := self._generator_of(origin):
            if origin not in self._artifacts:
                self._artifacts[origin] = self._generate(*generated)
            return self._artifacts[origin]
        if declared is None:
            raise Elsewhere(
                f"Its source {origin} is not declared in Git. If that is this repository, "
                f"import with --own-source {origin.name}."
            )
        url, ref = declared.spec.text("url"), declared.spec.at("ref")
        is_git = declared.kind == "GitRepository" and bool(url) and not declared.is_secret
        if is_git and (clone := self._clones.at(url, _revision(ref), is_range=_pin(ref) == "semver")):
            return self._packed(declared.spec, clone)
        named = ref.text(_pin(ref))
        place = f"{shown(url) or origin}{named and f' at {named}'}"
        remedy = f"Import with {checkout_flag(url)} or --pull-charts." if is_git else ""
        raise Elsewhere(f"Its manifests are in another repository or branch: {place}. {remedy}".strip(), remedy)

    def is_own(self, origin: Origin) -> bool:
        if origin in self._own or {origin.name, f"{origin.namespace}/{origin.name}"} & {*self._named}:
            return True
        if origin not in self.objects:
            return origin in self._elected
        own = self._checkouts | {_checkout(self.objects[source]) for source in self._own if source in self.objects}
        return _checkout(self.objects[origin]) in own | self._elected

    @property
    def _generators(self) -> list[Manifest]:
        return [each for each in self.objects.values() if each.kind == "ArtifactGenerator"]

    def _generator_of(self, origin: Origin) -> tuple[Manifest, Tree] | None:
        generators = self._generators if origin.kind == "ExternalArtifact" else []
        for generator in (each for each in generators if each.origin.namespace == origin.namespace):
            for artifact in generator.spec.each("artifacts"):
                # With a `pathPattern`, each folder that matches gives an artifact, whose name tells which.
                parts = re.split(r"\{(\w+)\}", artifact.text("name"))
                pattern = "".join("(.+)" if index % 2 else re.escape(part) for index, part in enumerate(parts))
                if match := re.fullmatch(pattern, origin.name):
                    text = json.dumps(artifact.data)
                    for name, value in zip(parts[1::2], match.groups(), strict=True):
                        text = text.replace(f"{{{name}}}", json.dumps(value)[1:-1])
                    return generator, Tree(json.loads(text))
        return None

    def _generate(self, generator: Manifest, artifact: Tree) -> Source:
        root = Path(tempfile.mkdtemp(dir=self._scratch))
        edge, copied = Edge(root), {}
        for copy, alias, origin, pattern in _copies_in(generator, [artifact]):
            if not origin or origin.kind == "ExternalArtifact":
                raise NotInspected(f"Its artifact copies from {alias}, whose content is not known.")
            source, excluded = self.find(origin), GitIgnoreSpec.from_lines(copy.texts("exclude"))
            start = source.root.joinpath(*takewhile(lambda part: not glob.has_magic(part), pattern.split("/")))
            to = copy.text("to").removeprefix("@artifact").lstrip("/")
            for file, name in _files_copied(source, start, pattern, to):
                if not any(excluded.match_file(file.relative_to(base)) for base in {source.root, start}):
                    target = Boundary(edge).inside(root / name)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target)
                    copied[target] = file
        return Source(root, edge, copied=copied)


def _patterns_in(checkout: Checkout, root: Path) -> str:
    files = (checkout.root / name for name in checkout.files if name.rpartition("/")[2] == ".sourceignore")
    held = (file for file in files if file.is_relative_to(root) and file.is_file() and checkout.edge.holds(file))
    return "\n".join(file.read_text("utf-8-sig", "replace") for file in held)


def _pin(ref: Tree) -> str:
    """The key that counts."""
    return next(filter(ref.text, ("digest", "commit", "name", "semver", "tag")), "branch")


def _revision(ref: Tree) -> str:
    start = {"tag": "refs/tags/", "branch": "refs/heads/"}.get(_pin(ref), "")
    return start + (ref.text(_pin(ref)) or "master")


def _checkout(source: Manifest) -> tuple[str, str]:
    """A source's repository, and its branch or other reference."""
    revision = re.sub("^refs/(?:heads|tags)/", "", _revision(source.spec.at("ref")))
    return address_of(source.spec.text("url")) or str(source.origin), revision


def _copies_in(generator: Manifest, artifacts: list[Tree]) -> Iterator[tuple[Tree, str, Origin | None, str]]:
    """Each step, with the alias that it copies from, the source of that alias, and the pattern."""
    aliases = {source.text("alias"): generator.reference(source) for source in generator.spec.each("sources")}
    for copy in (copy for artifact in artifacts for copy in artifact.each("copy")):
        alias, _, pattern = copy.text("from").removeprefix("@").partition("/")
        yield copy, alias, aliases.get(alias), pattern


def _files_copied(source: Source, base: Path, pattern: str, to: str) -> Iterator[tuple[Path, str]]:
    """As `cp -r` does: `dir/**` gives the contents, and `dir/` the folder itself. `base` is before any wildcard."""
    parts = list(dropwhile(lambda part: not glob.has_magic(part), pattern.strip("/").split("/")))
    Boundary(source.edge).inside(base)
    if base.is_file():
        yield base, posixpath.join(to, base.name) if to.endswith("/") or not to else to
        return
    if not parts:
        to, files = posixpath.join(to, base.name if base != source.root else ""), base.rglob("*")
    else:
        files = base.glob("/".join(parts) + ("/*" if parts[-1] == "**" else ""))
    for file in sorted(files):
        if file.is_file() and source.edge.holds(file):
            yield file, posixpath.join(to, file.relative_to(base).as_posix())
