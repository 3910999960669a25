"""Copies a chart, with what it depends on, to where Helm can render it and leave the repository as it is."""

import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ...diagnostics import Diagnostic
from ...kubernetes.types import is_custom
from ...loading import limits
from ...loading.edge import Edge, real
from ...model.tree import Tree
from ..imported import Remark
from .boundary import Boundary, NotInspected
from .clones import Clones
from .determinism import steadied
from .values import as_yaml, for_helm, values_in

Pull = Callable[[str, str, str], Path]
"""From a repository's URL, a chart's name and a version to its archive."""

_DEEPEST = 10
# Dependencies, aliases and links can each multiply a chart at every level.
_MOST_CHARTS = 500
_MOST_FILES = 20_000
# A schema may refer to others on the network, and may require values that come from a Secret.
_LEFT_OUT = ("values.schema.json", "requirements.yaml", "requirements.lock", "Chart.lock", ".git", "charts")
_ASKS_FOR_API = re.compile(r'\.APIVersions\.Has\s+"(([a-z0-9.-]+)/v\w+(?:/\w+)?)"')


@dataclass
class Chart:
    folder: Path
    """The copy."""
    settings: Tree
    origins: dict[str, Path] = field(default_factory=dict)
    """Where it and its subcharts came from, by the path that Helm gives them."""
    missing: list[Tree] = field(default_factory=list)
    """Dependencies that are neither in the repository nor pulled."""
    parts: "list[tuple[Tree, Chart]]" = field(default_factory=list)
    """The other dependencies."""
    borrowed: list[str] = field(default_factory=list)
    """A remark for each dependency that a checkout supplies."""
    digest: str = ""
    apis: set[str] = field(default_factory=set)
    """The custom APIs that its templates ask the cluster about."""

    @property
    def lacks_any(self) -> bool:
        return bool(self.missing) or any(inner.lacks_any for _, inner in self.parts)

    def says(self, text: str) -> bool:
        """Whether the text stands in one of its templates."""
        files = (file for file in self.folder.glob("**/templates/**/*") if file.is_file())
        return any(text.encode(errors="replace") in file.read_bytes() for file in files)


def is_chart(folder: Path) -> bool:
    return (folder / "Chart.yaml").is_file()


class Copier:
    """For one chart."""

    def __init__(self, scratch: Path, edge: Edge, pull: Pull | None, clones: Clones) -> None:
        self._scratch, self._edge, self._pull, self._clones = scratch, edge, pull, clones
        self._borrowed: list[str] = []
        self._may_borrow = False
        self._versions: dict[Path, str] = {}
        """Of the borrowed, whose own files may have a placeholder. Helm aliases no chart of another version."""
        self._charts = self._files = self._unpacked_bytes = 0
        self._apis: set[str] = set()
        self.notes: list[Diagnostic] = []

    def copy(self, source: Path, *, may_borrow: bool) -> Chart:
        self._may_borrow = may_borrow
        try:
            return self._copy(source, Path(tempfile.mkdtemp(dir=self._scratch)) / "chart", 0)
        except (OSError, EOFError, tarfile.TarError) as error:
            raise NotInspected(
                f"Its chart cannot be read: {getattr(error, 'strerror', None) or 'a bad archive'}."
            ) from None

    def _copy(self, source: Path, target: Path, depth: int) -> Chart:
        source = self._unpacked(source)
        if depth > _DEEPEST or not self._is_chart(source):
            raise NotInspected(f"Its chart {source.name} has no Chart.yaml, or depends on itself.")
        self._charts += 1
        _refuse_past(self._charts, _MOST_CHARTS, "subcharts")
        self._copy_files(source, target, _LEFT_OUT)
        if (values := target / "values.yaml").is_file():
            values.write_bytes(for_helm(values.read_bytes()))
        settings = self._settings(source)
        name = settings.text("name")
        chart = Chart(target, settings, {name: source}, borrowed=self._borrowed, apis=self._apis)
        kept = [each for each in settings.each("dependencies") if each.has()]
        parts = self._parts(source, kept)
        for number, (part_name, part) in enumerate(parts.items()):
            inner = self._copy(part, target / "charts" / f"part-{number}", depth + 1)
            chart.parts += [(each, inner) for each in kept if each.text("name") == part_name]
            aliases = {each.text("alias") or part_name for each in kept if each.text("name") == part_name}
            for alias in aliases or [part_name]:
                for path, at in inner.origins.items():
                    chart.origins[f"{name}/charts/{alias}/{path.partition('/')[2]}".rstrip("/")] = at
                _refuse_past(len(chart.origins), _MOST_CHARTS, "subcharts")
        chart.missing = [each for each in kept if each.text("name") not in parts]
        present = [each.data for each in kept if each.text("name") in parts]
        # Helm would compare `kubeVersion` with a version that depends on its own.
        written = {key: value for key, value in settings.data.items() if key != "kubeVersion"}
        written |= {"version": self._versions[source]} if source in self._versions else {}
        (target / "Chart.yaml").write_bytes(for_helm(as_yaml(written | {"dependencies": present}).encode()))
        return chart

    def _settings(self, source: Path) -> Tree:
        files = filter(self._has, (source / "Chart.yaml", source / "requirements.yaml"))
        return Tree({key: value for file in files for key, value in values_in(file.name, file.read_bytes()).items()})

    def _parts(self, source: Path, dependencies: list[Tree]) -> dict[str, Path]:
        """By name. A `file://` dependency is read where it lives, as an archive of it may be old."""
        held = filter(self._has, sorted((source / "charts").glob("[!._]*")))
        folders = [self._unpacked(path) for path in held if path.suffix == ".tgz" or self._is_chart(path)]
        parts = {self._settings(folder).text("name"): folder for folder in folders}
        for each in dependencies:
            name, url = each.text("name"), each.text("repository")
            local = Path(os.path.normpath(source / url.removeprefix("file://")))
            if url.startswith("file://") and self._edge_of(source).holds(local) and self._is_chart(local):
                parts[name] = local
            elif name not in parts and self._pull and url.startswith(("https://", "http://", "oci://")):
                parts[name] = self._pull(url, name, each.text("version"))
            elif name not in parts and self._may_borrow and (found := self._clones.chart(name, each.text("version"))):
                parts[name], self._versions[found[1]] = found[1], each.text("version").strip("= ")
                said = f"{name} {each.text('version')}, which its chart depends on, was taken from {found[0].url}."
                self._borrowed.append(Remark(said))
        return parts

    def _edge_of(self, path: Path) -> Edge:
        return self._clones.edge_of(path) or self._edge

    def _is_chart(self, folder: Path) -> bool:
        return is_chart(folder) and self._has(folder / "Chart.yaml")

    def _has(self, path: Path) -> bool:
        """What lies in the scratch folder came from an archive, which gives no links."""
        if path.is_relative_to(self._scratch):
            return path.exists()
        edge = self._edge_of(path)
        return not edge.ignores(path) and Boundary(edge).has(path)

    def _count_file(self) -> None:
        self._files += 1
        _refuse_past(self._files, _MOST_FILES, "files")

    def _unpacked(self, path: Path) -> Path:
        if path.is_dir():
            return path
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        boundary = Boundary(Edge(folder))
        with tarfile.open(path) as archive:
            for member in archive:
                self._count_file()
                self._unpacked_bytes += member.size
                _refuse_past(self._unpacked_bytes, limits.CATALOG_BYTES, "bytes in archives")
                is_wanted = member.isfile() and ".git" not in member.name.split("/")
                if is_wanted and (content := archive.extractfile(member)):
                    target = boundary.inside(folder / member.name)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content.read())
        return next(filter(is_chart, sorted(folder.iterdir())), folder)

    def _copy_files(
        self, source: Path, target: Path, left_out: tuple[str, ...] = (), above: tuple[Path, ...] = ()
    ) -> None:
        """`above` holds the folders that lead here, by the names that they have in the chart."""
        target.mkdir(parents=True)
        is_templates = any(folder.name == "templates" for folder in above)
        for path in (path for path in source.iterdir() if path.name not in (*left_out, ".git")):
            self._count_file()
            if not self._has(path):
                is_said = not path.name.startswith(".") and not self._clones.edge_of(path)
                if is_said and (note := Boundary(self._edge).left_out(path)):
                    self.notes.append(note)
            elif path.is_dir():
                if not any(real(folder).is_relative_to(real(path)) for folder in (source, *above)):
                    self._copy_files(real(path), target / path.name, above=(*above, path))
            elif path.is_file() and is_templates:
                text = path.read_bytes().decode(errors="surrogateescape")
                # A library's helper may never be called.
                if not path.name.startswith("_"):
                    self._apis.update(api for api, group in _ASKS_FOR_API.findall(text) if is_custom(group))
                (target / path.name).write_bytes(steadied(text).encode(errors="surrogateescape"))
            elif path.is_file():
                shutil.copyfile(path, target / path.name)


def _refuse_past(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise NotInspected(f"Its chart passes the limit of {limit:,} {things}.")
