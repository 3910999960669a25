"""Installs a HelmRelease on paper, as Flux's helm-controller would."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ....loading.catalog_file import typed
from ....loading.edge import Edge
from ....model.tree import Tree
from ...extract.values.objects import read_from_values
from ...extract.values.release import Release
from ...found import Applied, feed
from ...imported import Origin
from ...manifest import Manifest, manifests_in
from ...render.boundary import Boundary, NotInspected
from ...render.helm import Install, Rendered
from ...render.source import Source
from ...render.values import Inputs, Values, ValuesFile, merged, values_in, with_set
from ...render.workshop import Workshop
from ..releases import Installed
from .charts import whereabouts
from .sources import Sources


class Installer:
    def __init__(self, sources: Sources, objects: Mapping[Origin, Manifest], workshop: Workshop) -> None:
        self._sources, self._objects, self._workshop = sources, objects, workshop

    def install(self, applied: Applied) -> Installed:
        installed = self._installed(applied)
        feed(installed.applied, applied)
        return installed

    def _installed(self, applied: Applied) -> Installed:
        manifest, spec = applied.manifest, applied.manifest.spec
        facts, target = whereabouts(manifest, self._objects), spec.text("targetNamespace")
        name = spec.text("releaseName") or (f"{target}-{manifest.name}" if target else manifest.name)
        namespace, values, problem = target or manifest.namespace, {}, ""
        try:
            values = self._values(manifest)
            if install := self._install_of(
                manifest,
                facts,
                Install(Path(), self._workshop.checkout.edge, name, namespace, Inputs((ValuesFile.inline(values),))),
            ):
                rendered = self._post_rendered(self._workshop.helm.render(install), spec)
                self._workshop.on_built()
                return self._with_caveats(Installed.of(rendered, name, namespace, applied.file), manifest)
        except NotInspected as error:
            problem = str(error)
        chart = facts.get("chart", "").rstrip("/").rpartition("/")[2]
        release = Release(name, namespace, chart, facts.get("chart_version", ""), Tree(values))
        return self._with_caveats(Installed(read_from_values(release, applied.file), problem=problem), manifest)

    def _held(self, release: Manifest, reference: Tree) -> Manifest | None:
        held = self._objects.get(release.reference(reference))
        return None if held is None or held.is_secret else held

    def _values(self, release: Manifest) -> Values:
        """`valuesFrom` in order, then `values`. One with a `targetPath` overrides even those."""
        layers, paths = [], []
        for reference in release.spec.each("valuesFrom"):
            held, key = self._held(release, reference), reference.text("valuesKey") or "values.yaml"
            text = held.mapping("data").get(key) if held else None
            if text is not None and reference.text("targetPath"):
                paths.append((reference.text("targetPath"), text))
            elif text is not None:
                layers.append(values_in(key, text.encode(errors="replace")))
        values = merged([*layers, release.spec.get("values") if release.spec.has("values") else {}])
        for path, text in paths:
            values = Tree(with_set(values, path, text)).data if not path.startswith("[") else values
        return values

    def _with_caveats(self, installed: Installed, release: Manifest) -> Installed:
        for each in release.spec.each("valuesFrom"):
            is_absent = each.flag("optional") and release.reference(each) not in self._objects
            if not (self._held(release, each) or each.text("targetPath") or is_absent):
                source = f"{each.text('kind')} {each.text('name')}"
                installed.caveats.append(f"It also takes values from the {source}, which were not read.")
        return installed

    def _install_of(self, release: Manifest, facts: dict[str, str], install: Install) -> Install | None:
        """None for a chart that is elsewhere and may not be pulled."""
        holder, spec = release, release.spec.at("chart", "spec")
        reference = release.reference(release.spec.at("chartRef"))
        if reference.kind == "HelmChart" and reference in self._objects:
            holder, spec = self._objects[reference], self._objects[reference].spec
        if spec.has():
            reference = holder.reference(spec.at("sourceRef"))
        if reference.kind in ("HelmRepository", "OCIRepository"):
            if not (self._workshop.helm.may_pull and facts.get("repo_url")):
                return None
            archive = self._workshop.helm.pull(facts["repo_url"], facts["chart"], facts["chart_version"])
            return replace(install, chart=archive)
        try:
            source = self._sources.find(reference, self._objects)
        except NotInspected:
            return None
        boundary, may_lack = Boundary(source.edge), spec.flag("ignoreMissingValuesFiles")
        listed = (source.root / name.lstrip("/") for name in spec.texts("valuesFiles"))
        files = [boundary.inside(file) for file in listed if not may_lack or boundary.has(file)]
        if absent := [file for file in files if not file.is_file()]:
            raise NotInspected(f"Its values file {absent[0].name.partition('?')[0]} does not exist.")
        layers = [ValuesFile(boundary.name_of(file), boundary.content(file), file) for file in files]
        chart = boundary.inside(source.root / spec.text("chart").lstrip("/"))
        if not chart.exists():
            raise NotInspected(f"Its chart {spec.text('chart')} is not in the repository.")
        inputs = replace(install.inputs, files=(*layers, *install.inputs.files))
        return replace(install, chart=chart, edge=source.edge, inputs=inputs, with_defaults=not layers)

    def _post_rendered(self, rendered: Rendered, spec: Tree) -> Rendered:
        files = {manifest.origin: file for manifest, file in rendered.objects}
        for renderer in spec.each("postRenderers") if rendered.objects else ():
            folder = Path(tempfile.mkdtemp(dir=self._workshop.scratch))
            text = "\n---\n".join(json.dumps(typed(manifest.data)) for manifest, _ in rendered.objects)
            (folder / "rendered.yaml").write_text(text, "utf-8")
            built = self._workshop.kustomize.build(Source(folder, Edge(folder)), renderer.at("kustomize"))
            patched = (each for text in built.documents for each in manifests_in(Path("kustomize"), text.encode()))
            rendered = replace(rendered, objects=[(manifest, files.get(manifest.origin)) for manifest in patched])
        return rendered
