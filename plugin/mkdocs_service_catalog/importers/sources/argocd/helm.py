"""The files and flags that Argo CD gives Helm."""

import glob
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ....loading.edge import Edge
from ....model.secrets import public_url
from ....model.tree import Tree
from ...render.boundary import Boundary, NotInspected
from ...render.values import Flag, Inputs, ValuesFile
from ..patterns import alternatives
from .source import kube_version_in


class HelmValues:
    """In rising precedence: `valueFiles`, then `valuesObject` or else `values`, then `parameters`."""

    def __init__(self, edge: Edge, folder: Path | None, references: dict[str, str], fill: Callable[[str], str]) -> None:
        """`references` gives, for each `ref`, why it is not this repository. `folder` is None for a remote chart."""
        self._root, self._folder, self._references, self._fill = edge.top, folder, references, fill
        self._boundary = Boundary(edge)
        self.unread: list[str] = []

    def of(self, helm: Tree) -> Inputs:
        may_lack = helm.flag("ignoreMissingValueFiles")
        listed = [(name, list(self._files(name, may_lack))) for name in helm.texts("valueFiles")]
        # A file that is named outright keeps its place, whatever pattern also matches it.
        named = {file for name, files in listed if not glob.has_magic(name) for file in files}
        files = (file for name, files in listed for file in files if not (glob.has_magic(name) and file in named))
        layers = [
            ValuesFile(self._boundary.name_of(file), self._boundary.content(file), file)
            for file in dict.fromkeys(files)
        ]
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
        )

    def _flags(self, helm: Tree) -> Iterator[Flag]:
        for each in helm.each("parameters"):
            text = self._fill(each.text("value"))
            if not (text.startswith("{") and text.endswith("}")):
                text = re.sub(r"(?<!\\),", r"\\,", text)
            yield Flag("set-string" if each.flag("forceString") else "set", each.text("name"), text)
        for each in helm.each("fileParameters"):
            for file in self._files(each.text("path"), may_lack=False):
                yield Flag("set-file", each.text("name"), self._boundary.content(file).decode(errors="replace"), file)

    def _files(self, name: str, may_lack: bool) -> Iterator[Path]:
        reference = re.match(r"\$([\w-]+)/", name)
        if reference and reference[1] in self._references:
            start, name = None if self._references[reference[1]] else self._root, name[reference.end() :]
        else:
            start = None if "://" in name else self._root if name.startswith("/") and self._folder else self._folder
            if not self._folder and "://" not in name and name == "values.yaml":
                return
        if start is None:
            self.unread.append(public_url(name))
            return
        path, boundary = self._fill(name).lstrip("/"), self._boundary
        (boundary.has if may_lack else boundary.inside)(start / path)
        matches = _matches(path, start) if glob.has_magic(path) else [path]
        held = (boundary.inside(start / match) for match in matches if boundary.has(start / match))
        files = [file for file in held if file.is_file()]
        if not files and not may_lack:
            raise NotInspected(f"Its values file {name} does not exist.", broken=True)
        yield from files


def _matches(pattern: str, start: Path) -> list[str]:
    """A folder's files come before those of its subfolders."""
    found = (
        glob.glob(each.replace("[^", "[!"), root_dir=start, recursive=True, include_hidden=True)
        for each in alternatives(pattern)
    )
    return sorted({name for names in found for name in names}, key=lambda name: (Path(name).parent.parts, name))
