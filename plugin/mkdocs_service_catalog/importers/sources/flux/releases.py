"""Installs a HelmRelease on paper, as Flux's helm-controller would."""

import hashlib
import json
import posixpath
import re
import tarfile
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ....kubernetes.types import is_custom
from ....loading import limits
from ....loading.catalog_file import typed
from ....loading.edge import Edge
from ....model.secrets import public_url
from ....model.tree import Tree
from ...checkout import is_aside
from ...extract.values.objects import read_from_values
from ...found import Applied, Release, feed
from ...imported import Origin, Remark
from ...manifest import Manifest, manifests_in
from ...remotes import address_of
from ...render.boundary import Boundary, NotInspected
from ...render.clones import Clone
from ...render.helm import Install, Rendered
from ...render.source import Source
from ...render.toolchain import Toolchain
from ...render.unknowns import undecided, with_unknowns
from ...render.values import Values, ValuesFile, values_in
from ..layout import bears
from ..releases import Installed, values_file
from .cluster import Cluster
from .fields import unfollowed
from .sources import Elsewhere
from .values import Given, given_to

_EXACT = re.compile(r"[=v ]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")
_LONGEST_NAME = 53
_REGISTRIES = ("HelmRepository", "OCIRepository")


class Packed(NamedTuple):
    folder: Path
    edge: Edge
    remark: Remark


class PublishedCharts:
    """Many an organisation keeps a chart beside its releases, and has CI publish it for Flux to fetch."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain, self._checkout = toolchain, toolchain.checkout

    def find(self, url: str, name: str, version: str) -> Packed | None:
        """A name and an exact version tell a chart anywhere. A range does so only at this repository's address."""
        exact, root = _EXACT.fullmatch(version), self._checkout.root
        own = [pair for pair in self._charts.get(name, ()) if not is_aside(pair[0].relative_to(root).as_posix())]
        if exact:
            own = [(folder, stated) for folder, stated in own if stated.removeprefix("v") == exact[1]]
        else:
            own = [pair for pair in own if self._is_from_here(url) and self._allows(version, pair[1])]
        if len(own) == 1:
            folder, stated = own[0]
            said = f"Its chart was read from {folder.relative_to(root).as_posix()}, which is {name} {stated}."
            return Packed(folder, self._checkout.edge, Remark(f"{said} The published copy was not compared."))
        if exact and (found := self._toolchain.clones.chart(name, exact[1])):
            return Packed(
                found[1], found[0].edge, Remark(f"Its chart, {name} {exact[1]}, was read from {found[0].url}.")
            )
        return None

    @cached_property
    def _charts(self) -> dict[str, list[tuple[Path, str]]]:
        has_any = any(name.endswith("Chart.yaml") for name in self._checkout.files)
        return Clone(self._checkout.root, "", []).charts if has_any else {}

    def _is_from_here(self, url: str) -> bool:
        """As `acme.github.io/deploy` and `ghcr.io/acme/deploy/charts` are."""
        paths = (address_of(remote).split("/")[1:] for remote in self._checkout.remotes)
        return any(path and all(bears(url, part) for part in path) for path in paths)

    def _allows(self, versions: str, stated: str) -> bool:
        if versions in ("", "*", "latest"):
            return "-" not in stated
        try:
            return bool(self._toolchain.templating.allowed_by(versions, [stated]))
        except NotInspected:
            return False


def release_name(release: Manifest) -> str:
    target = release.spec.text("targetNamespace")
    name = release.spec.text("releaseName") or (f"{target}-{release.name}" if target else release.name)
    if len(name) <= _LONGEST_NAME or "${" in name:
        return name
    return f"{name[:40]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"


def release_namespace(release: Manifest) -> str:
    return release.spec.text("targetNamespace") or release.namespace


class Installer:
    def __init__(self, cluster: Cluster, toolchain: Toolchain, published: PublishedCharts) -> None:
        self._sources, self._objects = cluster.sources, cluster.objects
        self._toolchain, self._published = toolchain, published
        self._config_maps = {a.manifest.origin: a for a in cluster.applied if a.manifest.kind == "ConfigMap"}
        self._api_versions = _served(each.manifest for each in cluster.applied)

    def install(self, applied: Applied) -> Installed:
        manifest, spec = applied.manifest, applied.manifest.spec
        facts, name = whereabouts(manifest, self._objects), release_name(manifest)
        namespace = release_namespace(manifest)
        holder, chart, source = self._chart_of(manifest)
        given, values, problem, installed, packed = Given(), Values(), "", None, None
        try:
            given = given_to(manifest, self._objects)
            values = given.inputs.read()
            inputs = replace(given.inputs, api_versions=self._api_versions, with_crds=_has_crds(spec))
            inputs = replace(inputs, with_hooks=not all(spec.flag(on, "disableHooks") for on in ("install", "upgrade")))
            bare = Install(Path(), self._toolchain.checkout.edge, name, namespace, inputs)
            packed = self._packed(source, facts)
            if install := self._with_chart(bare, source, chart, facts, packed, given.caveats):
                rendered = with_unknowns(self._toolchain.helm.render, _without_defaults(install, given.unread))
                installed = Installed.of(self._post_rendered(rendered, spec), name, namespace, applied.file)
                own = install.chart if install.chart.is_dir() else None
                paths = filter(None, [*(each.file for each in reversed(install.inputs.files)), own])
                feed(installed.applied, *(path for path in paths if not self._toolchain.clones.edge_of(path)))
                given.caveats += [packed.remark] if packed else []
                self._toolchain.on_built()
        except NotInspected as error:
            problem = str(error)
            if packed:
                # The published copy has what the folder lacks, such as its dependencies.
                given.caveats.append(Remark(f"The source of its chart could not stand for it. {problem}"))
                problem = ""
        if installed is None:
            chart_name = facts.get("chart", "").rstrip("/").rpartition("/")[2]
            release = Release(name, namespace, chart_name, facts.get("chart_version", ""), Tree(values))
            installed = Installed(read_from_values(release, applied.file), problem=problem)
            installed.caveats += _needing_the_chart(spec, chart)
        held = (self._config_maps.get(manifest.reference(each)) for each in reversed(spec.each("valuesFrom")))
        feed(installed.applied, applied, *held)
        installed.caveats += [*given.caveats, *unfollowed(manifest)]
        installed.caveats += unfollowed(holder) if holder != manifest else ()
        return installed

    def _chart_of(self, release: Manifest) -> tuple[Manifest, Tree, Origin]:
        """The object that has the settings of its chart, those settings, and the chart's source."""
        holder, spec = release, release.spec.at("chart", "spec")
        reference = release.reference(release.spec.at("chartRef"))
        if reference.kind == "HelmChart" and reference in self._objects:
            holder, spec = self._objects[reference], self._objects[reference].spec
        return holder, spec, holder.reference(spec.at("sourceRef") if spec.has() else holder.spec.at("chartRef"))

    def _packed(self, source: Origin, facts: dict[str, str]) -> Packed | None:
        """A download is the real thing, and so comes first."""
        is_pulled = self._toolchain.helm.may_pull and facts.get("repo_url")
        if is_pulled or not facts or source.kind not in _REGISTRIES:
            return None
        return self._published.find(facts["repo_url"], facts["chart"], facts["chart_version"])

    def _with_chart(
        self, bare: Install, origin: Origin, spec: Tree, facts: dict[str, str], packed: Packed | None, said: list[str]
    ) -> Install | None:
        """None for a chart that is elsewhere and may not be pulled. Adds its caveats to `said`."""
        names = [name.lstrip("/") for name in spec.texts("valuesFiles")]
        if packed:
            chart, edge = packed.folder, packed.edge
            files = [values_file(Boundary(edge), chart / name) for name in names]
        elif origin.kind in _REGISTRIES:
            if not (self._toolchain.helm.may_pull and facts.get("repo_url")):
                return None
            chart = self._toolchain.helm.pull(facts["repo_url"], facts["chart"], facts["chart_version"])
            edge, files = bare.edge, [_in_archive(chart, name) for name in names]
        else:
            try:
                source = self._sources.find(origin)
            except Elsewhere as problem:
                said += [Remark(f"Its chart is in another repository. {problem.remedy}")] if problem.remedy else []
                return None
            said += self._sources.doubts(origin)
            edge, boundary = source.edge, Boundary(source.edge)
            chart = boundary.inside(source.path_of(spec.text("chart")))
            if not chart.exists():
                place = source.clone.url if source.clone else "the repository"
                raise NotInspected(f"Its chart {spec.text('chart')} is not in {place}.")
            said += source.clone.caveats(chart, has_submodules=not source.lacks_submodules) if source.clone else []
            source.refuse_absent(chart / "Chart.yaml" if chart.is_dir() else chart, f"Its chart {spec.text('chart')}")
            files = [
                _in_archive(chart, n) if chart.is_file() else values_file(boundary, source.path_of(n)) for n in names
            ]
        if None in files and not spec.flag("ignoreMissingValuesFiles"):
            name = posixpath.basename(names[files.index(None)]).partition("?")[0]
            raise NotInspected(f"Its values file {name} does not exist.")
        layers = list(filter(None, files))
        inputs = replace(bare.inputs, files=(*layers, *bare.inputs.files))
        return replace(bare, chart=chart, edge=edge, inputs=inputs, with_defaults=not layers)

    def _post_rendered(self, rendered: Rendered, spec: Tree) -> Rendered:
        files = {manifest.origin: file for manifest, file in rendered.objects}
        untouched: list[Manifest] = []
        objects: list[Manifest] = []
        for manifest, file in rendered.objects:
            # helm-controller applies a chart's crds/ by itself.
            is_own_crd = file and "templates" not in file.parts and manifest.kind == "CustomResourceDefinition"
            is_hook = spec.text("postRenderStrategy") == "nohooks" and "helm.sh/hook" in manifest.marks
            (untouched if is_own_crd or is_hook else objects).append(manifest)
        for renderer in spec.each("postRenderers") if objects else ():
            folder = Path(tempfile.mkdtemp(dir=self._toolchain.scratch))
            text = "\n---\n".join(json.dumps(typed(manifest.data)) for manifest in objects)
            (folder / "rendered.yaml").write_text(text, "utf-8")
            built = self._toolchain.kustomize.build(Source(folder, Edge(folder)), renderer.at("kustomize"))
            objects = [each for text in built.documents for each in manifests_in(Path("kustomize"), text.encode())]
        marked = (manifest.marked(spec.at("commonMetadata")) for manifest in objects)
        return replace(rendered, objects=[(each, files.get(each.origin)) for each in (*untouched, *marked)])


def _served(manifests: Iterable[Manifest]) -> tuple[str, ...]:
    """The cluster has the types that Git defines, and those of which it applies an object."""
    kinds: set[tuple[str, str]] = set()
    for manifest in manifests:
        spec = manifest.spec
        if manifest.kind == "CustomResourceDefinition":
            versions = (version.text("name") for version in spec.each("versions") if version.flag("served"))
            kinds.update((f"{spec.text('group')}/{name}", spec.text("names", "kind")) for name in versions)
        elif is_custom(manifest.group):
            kinds.add((manifest.text("apiVersion"), manifest.kind))
    names = {name for version, kind in kinds for name in (version, f"{version}/{kind}")}
    return tuple(sorted(name for name in names if re.fullmatch(r"[\w./-]{1,400}", name)))


def _has_crds(spec: Tree) -> bool:
    at_install = spec.text("install", "crds") or ("Skip" if spec.flag("install", "skipCRDs") else "Create")
    return at_install != "Skip" or spec.text("upgrade", "crds") in ("Create", "CreateReplace")


def _needing_the_chart(spec: Tree, chart: Tree) -> list[str]:
    fields = {"postRenderers": spec.each("postRenderers"), "valuesFiles": chart.each("valuesFiles")}
    return [f"Its {name} were not followed, as its chart was not rendered." for name, items in fields.items() if items]


def _without_defaults(install: Install, variable: str) -> Install:
    """Where a file of values was not read, no default of the chart's is known to hold."""
    if not variable:
        return install
    files = list(install.inputs.files)
    if install.chart.is_file():
        own = _in_archive(install.chart, "values.yaml")
    else:
        own = values_file(Boundary(install.edge), install.chart / "values.yaml")
    if own and (install.with_defaults or own in files):
        hidden = ValuesFile.inline(undecided(values_in(own.name, own.content), variable))
        files.insert(0 if install.with_defaults else files.index(own) + 1, hidden)
    return replace(install, inputs=replace(install.inputs, files=tuple(files)))


def _in_archive(chart: Path, name: str) -> ValuesFile | None:
    name = posixpath.normpath(name)
    try:
        with tarfile.open(chart) as archive:
            member = next((each for each in archive if each.isfile() and each.name.partition("/")[2] == name), None)
            if member and member.size > limits.CATALOG_BYTES:
                raise NotInspected(f"{name} in its chart passes the limit of {limits.CATALOG_BYTES:,} bytes.")
            content = archive.extractfile(member) if member else None
            return ValuesFile(name, content.read()) if content else None
    except (tarfile.TarError, OSError, EOFError):
        raise NotInspected("Its chart is no archive that can be read.") from None


def chart_of(release: Manifest, objects: Mapping[Origin, Manifest]) -> dict[str, str]:
    """The chart that a HelmRelease installs, as it may be published."""
    facts = whereabouts(release, objects)
    return facts | {"repo_url": public_url(facts["repo_url"])} if facts else {}


def whereabouts(release: Manifest, objects: Mapping[Origin, Manifest]) -> dict[str, str]:
    """With the address whole, which a download needs."""
    holder, spec = release, release.spec.at("chart", "spec")
    if release.spec.get("chartRef"):
        reference = release.reference(release.spec.at("chartRef"))
        source = _public(objects.get(reference))
        if source is None:
            return {}
        if reference.kind == "OCIRepository":
            repository, _, chart = source.spec.text("url").partition("?")[0].rstrip("/").rpartition("/")
            versions = (source.spec.text("ref", key) for key in ("digest", "semver", "tag"))
            version, tag = next(filter(None, versions), "latest"), source.spec.text("ref", "tag")
            if tag and source.spec.text("ref", "digest"):
                version = f"{tag}@{version}"
            return {"chart": chart, "chart_version": version, "repo_url": repository}
        holder, spec = source, source.spec
    reference = holder.reference(spec.at("sourceRef"))
    source = _public(objects.get(reference))
    return {
        "chart": spec.text("chart"),
        # A chart in Git or a bucket is whatever is there.
        "chart_version": "" if reference.kind in ("GitRepository", "Bucket") else spec.text("version"),
        "repo_url": source.spec.text("url") if source else "",
    }


def _public(source: Manifest | None) -> Manifest | None:
    return None if source is None or source.is_secret else source
