"""The files and flags that Argo CD gives Helm."""

import glob
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....loading.edge import Edge
from ....model.secrets import public_url
from ....model.tree import Tree, with_leaves
from ...manifest import Manifest
from ...render.boundary import Boundary, NotInspected
from ...render.values import Flag, Inputs, ValuesFile, values_in
from ..paths import alternatives
from ..releases import values_file
from .source import kube_version_in

_ENCRYPTED = re.compile(r"(?:secrets?|sops)(?P<way>\+[\w-]+)?://(?P<rest>.*)", re.DOTALL)
"""The schemes of the helm-secrets plugin."""
_UNKNOWN = "${FROM_SECRET}"


class HelmValues:
    """In rising precedence: `valueFiles`, then `valuesObject` or else `values`, then `parameters`."""

    def __init__(
        self, edge: Edge, folder: Path | None, references: Callable[[str], Edge | None], fill: Callable[[str], str]
    ) -> None:
        """`references` gives the repository of a `ref`, or None for no `ref`. `folder` is None for a remote chart."""
        self._edge, self._folder, self._references, self._fill = edge, folder, references, fill
        self.unread: list[tuple[str, str]] = []
        """The names of files, each with why."""
        self.caveats: list[str] = []
        self.watched: list[Manifest] = []
        """For each encrypted file, what changes with any of its values, so that `diff` sees that."""

    def of(self, helm: Tree) -> Inputs:
        may_lack = helm.flag("ignoreMissingValueFiles")
        listed = [(name, list(self._layers(name, may_lack))) for name in helm.texts("valueFiles")]
        # A file that is named outright keeps its place, whatever pattern also matches it.
        named = {file for name, files in listed if not glob.has_magic(name) for file in files}
        files = (file for name, files in listed for file in files if not (glob.has_magic(name) and file in named))
        layers = list(dict.fromkeys(files))
        if helm.has("valuesObject"):
            layers.append(ValuesFile.inline(helm.get("valuesObject")))
        elif helm.text("values"):
            layers.append(ValuesFile.inline(helm.text("values")))
        return Inputs(
            tuple(layers),
            # Of two of a kind with one name, only the later reaches Helm.
            tuple({(flag.kind, flag.key): flag for flag in self._flags(helm)}.values()),
            kube_version_in(helm),
            tuple(helm.texts("apiVersions")),
            with_crds=not helm.flag("skipCrds"),
            with_tests=not helm.flag("skipTests"),
            has_unknowns=bool(self.caveats),
        )

    def _flags(self, helm: Tree) -> Iterator[Flag]:
        for each in helm.each("parameters"):
            text = self._fill(each.text("value"))
            if not (text.startswith("{") and text.endswith("}")):
                text = re.sub(r"(?<!\\),", r"\\,", text)
            yield Flag("set-string" if each.flag("forceString") else "set", each.text("name"), text)
        for each in helm.each("fileParameters"):
            for file in self._files(each.text("path"), may_lack=False):
                yield Flag("set-file", each.text("name"), file.content.decode(errors="replace"), file.file)

    def _layers(self, name: str, may_lack: bool) -> Iterator[ValuesFile]:
        if not (encrypted := _ENCRYPTED.fullmatch(name)):
            # A wrapper around helm decrypts any file of SOPS, with no scheme.
            for file in self._files(name, may_lack):
                values = values_in(file.name, file.content) if b"ENC[" in file.content else {}
                yield from self._sealed(file, values) if "sops" in values else [file]
            return
        # Before a `?` stands the key to decrypt with. One that comes first says that the file may be missing.
        path = "" if encrypted["way"] == "+literal" else encrypted["rest"].rpartition("?")[2]
        held = None
        with suppress(NotInspected):
            files = list(self._files(path, may_lack=True, is_needed=False)) if path else []
            held = [(file, values_in(file.name, file.content)) for file in files]
        if not held:
            self.caveats.append(
                "It also takes encrypted values, which were not read. They may change any of its settings."
            )
        for file, values in held or ():
            yield from self._sealed(file, values)

    def _sealed(self, file: ValuesFile, values: dict[str, Any]) -> Iterator[ValuesFile]:
        """SOPS leaves a file's keys in the clear, so Git shows which values are unknown."""
        if unknown := _hidden({key: value for key, value in values.items() if key != "sops"}):
            self.caveats.append(f"What {file.name} sets is encrypted, and unknown.")
            seal = {"mac": Tree(values).text("sops", "mac")}
            self.watched.append(Manifest({"kind": "EncryptedValues", "metadata": {"name": file.name}, "spec": seal}))
            yield replace(ValuesFile.inline(unknown), name=file.name)

    def _files(self, name: str, may_lack: bool, *, is_needed: bool = True) -> Iterator[ValuesFile]:
        reference, edge = re.match(r"\$([\w-]+)/", name), self._edge
        try:
            other = self._references(reference[1]) if reference else None
        except NotInspected as problem:
            self.unread += [(public_url(name), str(problem))] if is_needed else []
            return
        if reference and other:
            edge, start, name = other, other.top, name[reference.end() :]
        elif self._folder and "://" not in name:
            start = edge.top if name.startswith("/") else self._folder
        else:
            self.unread += [(public_url(name), "")] if is_needed and name != "values.yaml" else []
            return
        path, boundary = self._fill(name).lstrip("/"), Boundary(edge)
        (boundary.has if may_lack else boundary.inside)(start / path)
        matches = _matches(path, start) if glob.has_magic(path) else [path]
        files = [file for match in matches if (file := values_file(boundary, start / match))]
        if not files and not may_lack:
            raise NotInspected(f"Its values file {name} does not exist.", broken=True)
        yield from files


def _hidden(value: Any) -> Any:
    # SOPS encrypts no empty value.
    return with_leaves(value, lambda leaf: leaf if leaf in (None, "") else _UNKNOWN)


def _matches(pattern: str, start: Path) -> list[str]:
    """A folder's files come before those of its subfolders."""
    found = (
        glob.glob(each.replace("[^", "[!"), root_dir=start, recursive=True, include_hidden=True)
        for each in alternatives(pattern)
    )
    return sorted({name for names in found for name in names}, key=lambda name: (Path(name).parent.parts, name))
