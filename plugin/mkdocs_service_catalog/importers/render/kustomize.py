"""Runs kustomize on a folder as Flux or Argo CD would, from an overlay outside the repository."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...cache import digest
from ...folders import Refusal
from ...loading.catalog_file import typed
from ...model.secrets import public_url
from ...model.tree import Tree
from ..imported import HidesObjects
from ..manifest import ORIGIN_ANNOTATION, Manifest
from . import causes
from .bases import MOUNT, Bases, not_read
from .boundary import Boundary, NotInspected, kustomization_in
from .clones import Clones
from .memo import Memo, identity_of
from .overlay import SHAPING, Edit, drop_unmergeable, layer, needs_edit, overridden, write
from .processes import OFFLINE, ONLINE, Processes
from .references import is_address
from .secrecy import SEPARATOR, without_secrets
from .source import Source

_NO_MANIFEST = re.compile(r"missing (?:Resource metadata|kind|metadata\.name)")
_AFTER_BARE_CR = re.compile(rb"\r---\s+\S")
_HOW_TO_FETCH = "Import with --pull-charts to fetch it."
_LAYER = ".service-catalog-layer"
"""A folder of the twin alone, for a build whose own folder has no kustomization to edit."""


@dataclass(frozen=True)
class Built:
    documents: list[str]
    start: Path = Path()
    """The origins that kustomize notes on each object are paths from here."""
    boundary: Path = Path()
    """Where the source was when it was built."""
    caveats: list[str] = field(default_factory=list)
    """What it was built without."""

    def require_objects(self) -> None:
        if self.caveats and not self.documents:
            raise NotInspected(_with_remedy(self.caveats[0]))

    def file_of(self, manifest: Manifest, source: Source) -> Path | None:
        origin = re.search(r"^path: (.*)", manifest.marks.get(ORIGIN_ANNOTATION, ""), re.MULTILINE)
        if not origin or "repo:" in origin.string or MOUNT in origin[1] or source.clone:
            return None
        return source.in_repository(source.boundary / os.path.relpath(self.start / origin[1], self.boundary))


class _Plan:
    """A build whose paths have all been checked."""

    def __init__(self, source: Source, spec: Tree, clones: Clones, *, may_fetch: bool, is_partial: bool) -> None:
        if unknown := next((path for path in [spec.text("path"), *spec.texts("components")] if "${" in path), None):
            raise NotInspected(f"Its path {public_url(unknown)} holds a variable whose value Git does not show.")
        self.spec, self.source = spec, source
        self.boundary = boundary = Boundary(source.edge)
        self.folder = folder = boundary.inside(source.root / spec.text("path").lstrip("/"))
        source.refuse_included([folder])
        if not folder.is_dir():
            raise NotInspected(f"Its path {spec.text('path')} is not a folder of the repository.", broken=True)
        self.bases = [folder] if kustomization_in(folder) else source.scan(folder)
        if self.bases in ([], [folder]):
            source.refuse_emptied(folder, f"Its path {spec.text('path') or '.'}")
        self.unread = [name for name in spec.texts("components") if is_address(name, folder)]
        listed = [folder / name for name in spec.texts("components") if name not in self.unread]
        may_lack = spec.flag("ignoreMissingComponents")
        self.components = [boundary.inside(each) for each in listed if not may_lack or boundary.has(each)]
        self.reading = boundary.read_by([*self.bases, *self.components])
        source.refuse_included(self.reading.paths)
        source.refuse_left_out(self.reading.named - {folder})
        # kustomize gets only paths that exist here, so there is nothing left that it could take for an address.
        if missing := self.reading.missing | {boundary.name_of(c) for c in self.components if not os.path.exists(c)}:
            raise NotInspected(f"kustomize cannot build it: {min(missing)} does not exist.", broken=True)
        self.remote = Bases(boundary, source.boundary, self.reading, clones, may_fetch=may_fetch)
        self.own = boundary.settings_of(folder)
        self.edits: dict[Path, Edit] = {}
        self.caveats = list(dict.fromkeys([*map(not_read, self.unread), *self.remote.caveats]))
        self.is_partial = is_partial or bool(self.unread) or self.remote.is_partial
        """Some objects are missing, which patches may name."""

    def key(self) -> str:
        programs, spec = identity_of("kustomize") or identity_of("kubectl"), list(map(self.spec.get, SHAPING))
        edits = str([self.is_partial, *self.edits.values()])
        return digest(programs, self.boundary.name_of(self.folder), str(spec), edits, *self.remote.contents())

    def cut_short(self) -> list[str]:
        """kustomize parts documents at line feeds alone, and drops the rest of a file without a word."""
        boundary, files = self.boundary, sorted(filter(os.path.isfile, self.reading.paths))
        return [
            f"kustomize reads only the first document of {boundary.name_of(file)}, whose lines end in a bare CR. "
            "Save it with LF line ends."
            for file in files
            if file.suffix in (".yaml", ".yml") and _AFTER_BARE_CR.search(boundary.content(file))
        ]

    def write(self, scratch: Path) -> tuple[Path, Path]:
        """Gives the folder to build, and the one that it stands for."""
        spec, top, is_component = self.spec, self.source.boundary, self.own.kind == "Component"
        layers = ([], [self.folder, *self.components]) if is_component else (self.bases, self.components)
        if not self.edits and (is_component or not needs_edit(spec, self.own)):
            write(scratch, layer(scratch, spec, *layers))
            return scratch, scratch
        if is_component or not self.own.data:
            start, edit = top / _LAYER, layer(top / _LAYER, spec, *layers)
        else:
            start, edit = self.folder, self.edits.get(self.folder) or Edit(typed(self.own.data))
            edit = Edit(overridden(edit.settings, spec, self.components, start), edit.files)
        self.remote.write(scratch, self.edits | {start: edit}, is_partial=self.is_partial)
        return scratch / start.relative_to(top), start

    def problem(self, errors: str) -> NotInspected:
        if remote := next((remote for remote in self.remote.fetched if remote in errors), None):
            return NotInspected(f"Its remote base {public_url(remote)} could not be fetched.")
        names = sorted(map(self.boundary.name_of, self.reading.paths))
        cause = causes.of_kustomize(errors, partial(_name_among, names))
        if self.bases != [self.folder] and _NO_MANIFEST.search(cause):
            cause += (
                " Flux applies every YAML file here: list one that is no manifest in .sourceignore. Once that file "
                "has a pattern, Flux no longer skips .sops.yaml, .github/ and other CI files, so list those too."
            )
        # What is missing may be the cause.
        hint = f" {_with_remedy(self.caveats[0])}" if self.caveats else ""
        is_broken = not self.is_partial and not self.remote.is_changed and "ENC[" not in errors
        return NotInspected(f"kustomize cannot build it: {cause}{hint}", broken=is_broken)


class Kustomize:
    def __init__(self, scratch: Path, processes: Processes, memo: Memo, clones: Clones, *, may_fetch: bool) -> None:
        self._clones = clones
        self._scratch, self._processes, self._memo, self._may_fetch = scratch, processes, memo, may_fetch

    def build(
        self, source: Source, spec: Tree, edits: Mapping[Path, Edit] | None = None, *, is_partial: bool = False
    ) -> Built:
        """`is_partial` says that the edits leave out objects."""
        plan = _Plan(source, spec, self._clones, may_fetch=self._may_fetch, is_partial=is_partial)
        if not plan.components and (not plan.bases or _is_empty(plan.own)):
            return Built([], caveats=plan.caveats)
        if edits or plan.unread or plan.remote.is_changed:
            plan.edits = plan.remote.edits(dict(edits or {}))
        text = self._run(plan)[0] if plan.remote.fetched else self._memo.get(plan.key(), partial(self._run, plan))
        output, start, was_at, lost = json.loads(text)
        documents = [text for text in SEPARATOR.split(output) if text.strip()]
        return Built(documents, Path(start), Path(was_at), plan.caveats + lost)

    def _run(self, plan: _Plan) -> tuple[str, bool]:
        lost = plan.cut_short()
        while True:
            overlay, start = plan.write(Path(tempfile.mkdtemp(dir=self._scratch)))
            command = [*_program(), "--load-restrictor", "LoadRestrictionsNone", str(overlay)]
            result = self._processes.run(
                "kustomize", command, os.environ | (ONLINE if plan.remote.fetched else OFFLINE)
            )
            if result.returncode == 0:
                output, is_clean = without_secrets(result.stdout)
                return json.dumps([output, str(start), str(plan.source.boundary), lost]), is_clean
            if not plan.is_partial or not (name := drop_unmergeable(plan.edits, result.stderr)):
                raise plan.problem(result.stderr)
            lost.append(f"It changes the {name}, which is in a part that was not read.")


def _with_remedy(caveat: str) -> str:
    lacks_one = isinstance(caveat, HidesObjects) and caveat.endswith("was not read.")
    return f"{caveat} {_HOW_TO_FETCH}" if lacks_one else caveat


def _program() -> list[str]:
    if program := shutil.which("kustomize"):
        return [program, "build"]
    if program := shutil.which("kubectl"):
        return [program, "kustomize"]
    raise Refusal(
        "This import needs kustomize or kubectl on PATH. Install one, for example with "
        "`brew install kustomize` or `conda install -c conda-forge kustomize`."
    )


def _is_empty(own: Manifest) -> bool:
    """A kustomization with every resource commented out is fine by Flux, but not by kustomize."""
    return bool(own.data) and not any(own.get(key) for key in own.data.keys() - {"apiVersion", "kind"})


def _name_among(names: list[str], quoted: str) -> str:
    """kustomize names a file from the kustomization that lists it, which may be ours, outside the repository."""
    tail = re.sub(r"^(?:\.\.?/)+", "", quoted)
    if whole := [name for name in names if f"/{tail}".endswith(f"/{name}")]:
        return max(whole, key=len)
    longer = [name for name in names if name.endswith(f"/{tail}")]
    return tail if len(longer) > 1 else next(iter(longer), "")
