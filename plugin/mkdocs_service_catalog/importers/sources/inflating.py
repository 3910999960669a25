"""Lets kustomize build a folder with `helmCharts`, without running or fetching anything itself."""

import json
import os
from pathlib import Path

from ...loading.catalog_file import typed
from ...loading.edge import Edge
from ...model.secrets import public_url
from ...model.tree import Tree
from ..extract.values.objects import read_from_values
from ..extract.values.release import Release
from ..render.boundary import Boundary, NotInspected, kustomization_in
from ..render.charts import is_chart
from ..render.helm import Helm, Install
from ..render.overlay import Edit
from ..render.references import is_address
from ..render.values import Inputs, KeyPath, ValuesFile
from .releases import Installed


class Inflater:
    """For one build. What it cannot hand to kustomize goes to `installed`."""

    def __init__(self, edge: Edge, helm: Helm, installed: Installed) -> None:
        self._edge, self._boundary, self._helm, self._installed = edge, Boundary(edge), helm, installed
        self.is_partial = False
        """Some objects are missing, which patches may name."""

    def edits(self, starts: list[Path], namespace: str) -> dict[Path, Edit]:
        """Empty where kustomize needs no help."""
        folders = sorted(filter(kustomization_in, self._boundary.read_by(starts).paths))
        settings = {folder: self._boundary.settings_of(folder) for folder in folders}
        edits = {folder: Edit(typed(each.data)) for folder, each in settings.items() if each.get("helmCharts")}
        outer = settings[starts[0]].text("namespace") if starts[0] in settings else ""
        for folder, edit in edits.items():
            self._inflate(folder, edit, outer or settings[folder].text("namespace"), namespace)
        return edits

    def _inflate(self, folder: Path, edit: Edit, moved_to: str, default: str) -> None:
        home = folder / (Tree(edit.settings.pop("helmGlobals", None)).text("chartHome") or "charts")
        edit.settings.pop("helmCharts", None)
        for number, chart in enumerate(self._boundary.settings_of(folder).each("helmCharts")):
            name, version, url = chart.text("name"), chart.text("version"), chart.text("repo")
            release, namespace = chart.text("releaseName") or "release-name", chart.text("namespace") or moved_to
            self._installed.charts.append({"chart": name, "chart_version": version, "repo_url": public_url(url)})
            paths = (home / f"{name}-{version}" / name, home / name)
            held = (self._boundary.inside(path) for path in paths if self._boundary.has(path / "Chart.yaml"))
            local = next(filter(is_chart, held), None)
            inputs, file = self._inputs(folder, chart, ("helmCharts", number), local), kustomization_in(folder)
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

    def _inputs(self, folder: Path, chart: Tree, at: KeyPath, local: Path | None) -> Inputs:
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
            inline = [ValuesFile.inline(chart.get("valuesInline"), (*at, "valuesInline"), kustomization_in(folder))]
        files = {"merge": inline + held, "replace": inline or held}.get(way, held + inline)
        return Inputs(
            (*files, *(file for name in chart.texts("additionalValuesFiles") for file in read(name))),
            kube_version=chart.text("kubeVersion"),
            api_versions=tuple(chart.texts("apiVersions")),
            with_crds=chart.flag("includeCRDs"),
            with_hooks=not chart.flag("skipHooks"),
        )
