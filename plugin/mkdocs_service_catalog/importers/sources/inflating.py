"""Lets kustomize build a folder with `helmCharts`, without running or fetching anything itself."""

import json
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
from ..render.values import Values, merged, values_in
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
            values, file = self._values(folder, chart), kustomization_in(folder)
            self._installed.charts.append({"chart": name, "chart_version": version, "repo_url": public_url(url)})
            paths = (home / f"{name}-{version}" / name, home / name)
            held = (self._boundary.inside(path) for path in paths if self._boundary.has(path / "Chart.yaml"))
            local = next(filter(is_chart, held), None)
            if local is None and not (url and self._helm.may_pull):
                self.is_partial = True
                unseen = Release(
                    chart.text("releaseName") or name, moved_to or namespace or default, name, version, Tree(values)
                )
                self._installed.applied += read_from_values(unseen, file)
                continue
            path = local or self._helm.pull(url, name, version)
            rendered = self._helm.render(Install(path, self._edge, release, namespace or default, values))
            texts = (json.dumps(typed(manifest.data)) for manifest, _ in rendered.objects)
            edit.files[f"inflated-chart-{number}.yaml"] = "\n---\n".join(texts)
        edit.settings["resources"] = [*Tree(edit.settings).texts("resources"), *edit.files]

    def _values(self, folder: Path, chart: Tree) -> Values:
        def read(name: str) -> Values:
            if is_address(name, folder):
                self._installed.caveats.append(f"It also takes values from {public_url(name)}, which were not read.")
                return {}
            if not self._boundary.inside(folder / name).is_file():
                raise NotInspected(f"Its values file {name} does not exist.", broken=True)
            return values_in(name, self._boundary.content(folder / name))

        held = read(chart.text("valuesFile")) if chart.text("valuesFile") else {}
        inline = chart.get("valuesInline") if chart.has("valuesInline") else {}
        layers = {"merge": [inline, held], "replace": [inline or held]}.get(chart.text("valuesMerge"), [held, inline])
        return merged([*layers, *map(read, chart.texts("additionalValuesFiles"))])
