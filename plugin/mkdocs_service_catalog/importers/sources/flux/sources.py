"""The folder that a Kustomization's `sourceRef` stands for, where Git shows it."""

import json
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from pathspec import GitIgnoreSpec

from ....loading.edge import Edge
from ....loading.repository import web_url
from ....model.secrets import public_url
from ....model.tree import Tree
from ...checkout import Checkout
from ...imported import Origin
from ...manifest import Manifest
from ...render.boundary import Boundary, NotInspected
from ...render.source import Source
from ...request import Request

_BOOTSTRAPPED = {Origin(kind, "flux-system", "flux-system") for kind in ("GitRepository", "OCIRepository")}


class Sources:
    def __init__(self, checkout: Checkout, root: Path, scratch: Path, request: Request) -> None:
        self._checkout, self._root, self._scratch, self._named = checkout, root, scratch, request.own_sources
        self._own = set(_BOOTSTRAPPED)
        self._artifacts: dict[Origin, Source] = {}
        remote = web_url(checkout.origin).lower()
        self._checkouts = {(remote, branch) for branch in checkout.branches if remote}
        files = (checkout.root / name for name in checkout.files if name.rpartition("/")[2] == ".sourceignore")
        held = (file for file in files if file.is_relative_to(root) and file.is_file() and checkout.edge.holds(file))
        self._patterns = "\n".join(file.read_text("utf-8-sig", "replace") for file in held)

    @property
    def here(self) -> Source:
        return self._packed(Tree({}))

    def _packed(self, spec: Tree) -> Source:
        has_patterns = re.search(r"(?m)^\s*[^#\s]", f"{self._patterns}\n{spec.text('ignore')}") is not None
        folders = (each.text("toPath") or each.text("repository", "name") for each in spec.each("include"))
        return Source(
            self._root,
            self._checkout.edge,
            spec.text("ignore"),
            is_archived=True,
            has_patterns=has_patterns,
            included=tuple(self._root / folder.lstrip("/") for folder in folders),
            sparse=tuple(self._root / name.strip("/") for name in spec.texts("sparseCheckout")),
            lacks_submodules=spec.text("url") != ""
            and not spec.text("url").startswith("oci:")
            and not spec.flag("recurseSubmodules"),
        )

    def adopt(self, origin: Origin) -> None:
        self._own.add(origin)

    def is_settled(self, origin: Origin, objects: Mapping[Origin, Manifest]) -> bool:
        """Whether nothing that is yet to be built can change what the source stands for."""
        return origin in self._own or origin in objects or _generator_of(origin, objects) is not None

    def behind(self, origin: Origin, objects: Mapping[Origin, Manifest]) -> list[Manifest]:
        """The objects that decide what the source holds."""
        generated = _generator_of(origin, objects)
        generators = [generated[0]] if generated else []
        origins = [origin, *(each.reference(source) for each in generators for source in each.spec.each("sources"))]
        return generators + [objects[each] for each in origins if each in objects]

    def find(self, origin: Origin, objects: Mapping[Origin, Manifest]) -> Source:
        declared = objects.get(origin)
        if self._is_own(origin, objects):
            return self._packed(declared.spec if declared else Tree({}))
        if generated := _generator_of(origin, objects):
            if origin not in self._artifacts:
                self._artifacts[origin] = self._generate(*generated, objects)
            return self._artifacts[origin]
        if declared is None:
            raise NotInspected(
                f"Its source {origin} is not declared in Git. If that is this repository, "
                f"import with --own-source {origin.name}."
            )
        url = public_url(web_url(declared.spec.text("url")) or declared.spec.text("url") or str(origin))
        ref = next(iter(declared.spec.mapping("ref").values()), "")
        raise NotInspected(f"Its manifests are in another repository or branch: {url}{ref and f' at {ref}'}.")

    def _is_own(self, origin: Origin, objects: Mapping[Origin, Manifest]) -> bool:
        if origin in self._own or {origin.name, f"{origin.namespace}/{origin.name}"} & {*self._named}:
            return True
        own = self._checkouts | {_checkout(objects[source]) for source in self._own if source in objects}
        return origin in objects and _checkout(objects[origin]) in own

    def _generate(self, generator: Manifest, artifact: Tree, objects: Mapping[Origin, Manifest]) -> Source:
        aliases = {source.text("alias"): generator.reference(source) for source in generator.spec.each("sources")}
        root = Path(tempfile.mkdtemp(dir=self._scratch))
        edge, copied = Edge(root), {}
        for copy in artifact.each("copy"):
            alias, _, pattern = copy.text("from").removeprefix("@").partition("/")
            if alias not in aliases or aliases[alias].kind == "ExternalArtifact":
                raise NotInspected(f"Its artifact copies from {alias}, whose content is not known.")
            excluded = GitIgnoreSpec.from_lines(copy.texts("exclude"))
            source = self.find(aliases[alias], objects)
            start = source.root.joinpath(*takewhile(lambda part: not set(part) & set("*?["), pattern.split("/")))
            for file, name in _copies(source, pattern, copy.text("to").removeprefix("@artifact").lstrip("/")):
                if not any(excluded.match_file(file.relative_to(base)) for base in {source.root, start}):
                    target = Boundary(edge).inside(root / name)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target)
                    copied[target] = file
        return Source(root, edge, copied=copied)


def _checkout(source: Manifest) -> tuple[str, str]:
    """A source's repository, and its branch or other reference."""
    url, ref = source.spec.text("url"), source.spec.mapping("ref")
    pinned = next(
        (ref[key] for key in ("digest", "commit", "name", "semver", "tag", "branch") if ref.get(key)), "master"
    )
    return (web_url(url) or url or str(source.origin)).lower(), pinned.removeprefix("refs/heads/")


def _generator_of(origin: Origin, objects: Mapping[Origin, Manifest]) -> tuple[Manifest, Tree] | None:
    generators = (
        o for o in objects.values() if o.kind == "ArtifactGenerator" and o.origin.namespace == origin.namespace
    )
    for generator in generators if origin.kind == "ExternalArtifact" else ():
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


def _copies(source: Source, pattern: str, to: str) -> Iterator[tuple[Path, str]]:
    """As `cp -r` does: `dir/**` gives the contents, and `dir/` the folder itself."""
    parts = pattern.strip("/").split("/")
    fixed = next((index for index, part in enumerate(parts) if set(part) & set("*?[")), len(parts))
    base = source.root.joinpath(*parts[:fixed])
    Boundary(source.edge).inside(base)
    if base.is_file():
        yield base, posixpath.join(to, base.name) if to.endswith("/") or not to else to
        return
    if fixed == len(parts):
        to, files = posixpath.join(to, base.name if base != source.root else ""), base.rglob("*")
    else:
        files = base.glob("/".join(parts[fixed:]) + ("/*" if parts[-1] == "**" else ""))
    for file in sorted(files):
        if file.is_file() and source.edge.holds(file):
            yield file, posixpath.join(to, file.relative_to(base).as_posix())
