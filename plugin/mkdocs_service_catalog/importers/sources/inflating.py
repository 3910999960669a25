"""Lets kustomize build a folder that inflates Helm charts or has other generators, without running or fetching any."""

import json
import os
import re
from pathlib import Path

from ...loading.catalog_file import typed
from ...loading.edge import Edge
from ...model.secrets import public_url
from ...model.tree import Tree
from ..extract.values.objects import read_from_values
from ..found import Release
from ..imported import HidesObjects, Remark
from ..manifest import Manifest, manifests_in
from ..render.boundary import Boundary, NotInspected, kustomization_in
from ..render.charts import is_chart
from ..render.helm import Helm, Install
from ..render.overlay import Edit
from ..render.references import is_address
from ..render.values import Inputs, ValuesFile, as_yaml
from .releases import Installed

_PLUGIN = "HelmChartInflationGenerator"
_KIND = re.compile(rb"""(?m)^kind: *["']?(\w+)""")
_OLDER_NAMES = {
    "chartName": "name",
    "chartVersion": "version",
    "chartRepoUrl": "repo",
    "values": "valuesFile",
    "valuesLocal": "valuesInline",
    "releaseNamespace": "namespace",
}


class Inflater:
    """For one build. What it cannot hand to kustomize goes to `installed`."""

    def __init__(self, edge: Edge, helm: Helm, installed: Installed, cluster: Inputs) -> None:
        """`cluster` gives the version and the APIs that kustomize is told of, which win over a chart's own."""
        self._cluster = cluster
        self._edge, self._boundary, self._helm, self._installed = edge, Boundary(edge), helm, installed
        self.is_partial = False
        """Some objects are missing, which patches may name."""

    def edits(self, starts: list[Path], namespace: str) -> dict[Path, Edit]:
        """Empty where kustomize needs no help."""
        folders = sorted(filter(kustomization_in, self._boundary.read_by(starts).paths))
        settings = {folder: self._boundary.settings_of(folder) for folder in folders}
        outer = settings[starts[0]].text("namespace") if starts[0] in settings else ""
        edits = {}
        for folder, own in settings.items():
            edit = Edit(typed(own.data))
            plugins = self._take_plugins(folder, own, edit)
            for plugin in (each for each in plugins if each.kind != _PLUGIN):
                self.is_partial = True
                self._installed.caveats.append(self._caveat_of(plugin, folder))
            charts = [*self._take_charts(own, edit), *(each for each in plugins if each.kind == _PLUGIN)]
            if charts or plugins:
                self._inflate(folder, charts, edit, outer or own.text("namespace"), namespace)
                edits[folder] = edit
        return edits

    def _take_charts(self, own: Tree, edit: Edit) -> list[Tree]:
        """Takes them out of the edit, in either way to write one, each with the settings of all."""
        for key in ("helmCharts", "helmGlobals", "helmChartInflationGenerator"):
            edit.settings.pop(key, None)
        charts = [Tree(each.data | own.mapping("helmGlobals")) for each in own.each("helmCharts") if each.has()]
        for each in own.each("helmChartInflationGenerator"):
            charts.append(Tree({_OLDER_NAMES.get(key, key): each.get(key) for key in each.mapping()}))
        return charts

    def _take_plugins(self, folder: Path, own: Tree, edit: Edit) -> list[Manifest]:
        """Takes the generators out of the edit that would run a program: Helm's, and any that is not built in."""
        taken, generators = [], []
        for entry in own.texts("generators"):
            plugins = self._plugins(folder, entry)
            running = [each for each in plugins if each.kind == _PLUGIN or each.text("apiVersion") != "builtin"]
            generators += [as_yaml(each.data) for each in plugins if each not in running] if running else [entry]
            taken += running
        edit.settings["generators"] = generators
        return taken

    def _plugins(self, folder: Path, entry: str) -> list[Manifest]:
        """Those of an entry of `generators`, which is a path or holds them itself."""
        path = folder / entry
        if "\n" in entry or entry.startswith("{"):
            return list(manifests_in(folder, entry.encode(errors="replace"), keep_tags=True))
        if is_address(entry, folder) or not os.path.exists(path):
            return []
        if not path.is_dir():
            return list(manifests_in(path, self._boundary.content(path), keep_tags=True))
        files = filter(os.path.isfile, self._boundary.read_by([path]).paths)
        if any(_PLUGIN.encode() in self._boundary.content(file) for file in files):
            raise NotInspected(f"Its generators in {entry} inflate a chart, which the import does not follow.")
        return []

    def _caveat_of(self, plugin: Manifest, folder: Path) -> str:
        """KSOPS decrypts objects of any kind, but they are nearly always Secrets, of which no page shows anything."""
        files = [folder / name for name in plugin.texts("files")]
        if plugin.kind == "ksops" and all(self._boundary.has(file) and file.is_file() for file in files):
            kinds = [_KIND.findall(self._boundary.content(file)) for file in files]
            if all(set(each) == {b"Secret"} for each in kinds):
                return Remark("KSOPS decrypts some of its Secrets. They were not read, and their names may get a hash.")
        return HidesObjects(f"Its generator {plugin.kind} is a plugin, which is never run. What it makes is missing.")

    def _inflate(self, folder: Path, charts: list[Tree], edit: Edit, moved_to: str, default: str) -> None:
        for number, chart in enumerate(charts):
            home = folder / (chart.text("chartHome") or "charts")
            name, version, url = chart.text("name"), chart.text("version"), chart.text("repo")
            release, namespace = chart.text("releaseName") or "release-name", chart.text("namespace") or moved_to
            self._installed.charts.append({"chart": name, "chart_version": version, "repo_url": public_url(url)})
            paths = (home / f"{name}-{version}" / name, home / name)
            held = (self._boundary.inside(path) for path in paths if self._boundary.has(path / "Chart.yaml"))
            local = next(filter(is_chart, held), None)
            inputs, file = self._inputs(folder, chart, local), kustomization_in(folder)
            if local is None and not (url and self._helm.may_pull):
                self.is_partial = True
                place, values = moved_to or namespace or default, Tree(inputs.read())
                unseen = Release(chart.text("releaseName") or name, place, name, version, values)
                self._installed.applied += read_from_values(unseen, file)
                continue
            path = local or self._helm.pull(url, name, version)
            rendered = self._helm.render(Install(path, self._edge, release, namespace or default, inputs))
            texts = (json.dumps(typed(manifest.data)) for manifest, _ in rendered.objects)
            edit.files[f"inflated-chart-{number}.yaml"] = "\n---\n".join(texts)
        edit.settings["resources"] = [*Tree(edit.settings).texts("resources"), *edit.files]

    def _inputs(self, folder: Path, chart: Tree, local: Path | None) -> Inputs:
        def read(name: str) -> list[ValuesFile]:
            if is_address(name, folder):
                self._installed.caveats.append(f"It also takes values from {public_url(name)}, which were not read.")
                return []
            if not (file := self._boundary.inside(folder / name)).is_file():
                raise NotInspected(f"Its values file {name} does not exist.", broken=True)
            return [ValuesFile(name, self._boundary.content(file), file)]

        name, way = chart.text("valuesFile"), chart.text("valuesMerge")
        if not name and way == "merge" and local and self._boundary.has(local / "values.yaml"):
            name = os.path.relpath(local / "values.yaml", folder)
        held, inline = read(name) if name else [], []
        if chart.mapping("valuesInline"):
            inline = [ValuesFile.inline(chart.get("valuesInline"))]
        files = {"merge": inline + held, "replace": inline or held}.get(way, held + inline)
        return Inputs(
            (*files, *(file for name in chart.texts("additionalValuesFiles") for file in read(name))),
            kube_version=self._cluster.kube_version or chart.text("kubeVersion"),
            api_versions=self._cluster.api_versions or tuple(chart.texts("apiVersions")),
            with_crds=chart.flag("includeCRDs"),
            with_hooks=not chart.flag("skipHooks"),
        )
