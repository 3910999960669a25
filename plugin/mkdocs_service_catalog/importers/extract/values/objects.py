"""What stands in for the objects of a release, or of a custom resource, that nothing renders."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....model.tree import Tree
from ...found import Applied, ChartValues
from ...manifest import Manifest
from ..pods import CHART
from .app_template import AppTemplate, is_app_template
from .classes import classes_of
from .release import Release


def read_from_values(release: Release, file: Path | None) -> list[Applied]:
    """The routes of a chart that follows no known library are left to `taught`, as rules have a say in them."""
    release = replace(release, values=Tree(release.filled(release.values.data)))
    chart = release.parent or ChartValues(release.chart, lambda: release.values.data)
    objects = AppTemplate(release).objects() if is_app_template(release.values) else _by_convention(release)
    return [Applied(manifest, file, from_values=True, chart=chart) for manifest in (*objects, *_spelled_out(release))]


def _spelled_out(release: Release) -> Iterator[Manifest]:
    """Whole objects that a chart passes on."""
    values = release.values
    for key in (
        "extraObjects",
        "extraManifests",
        "extraDeploy",
        "extraResources",
        *["resources"] * (release.chart == "raw"),
    ):
        for manifest in (Manifest(each.data) for each in values.each(key)):
            if manifest.kind and manifest.name and "{{" not in manifest.name and not manifest.is_secret:
                yield manifest.placed_in(release.namespace)
    for kind in ("Application", "ApplicationSet") if release.chart == "argocd-apps" else ():
        key = f"{kind.lower()}s"
        listed = {each.text("name"): each for each in values.each(key)}
        for name, each in (listed or {name: values.at(key, name) for name in values.mapping(key)}).items():
            metadata = {
                "namespace": each.text("namespace") or release.namespace,
                **{mark: each.mapping(f"additional{mark.title()}") for mark in ("labels", "annotations")},
            }
            yield release.manifest("argoproj.io/v1alpha1", kind, name, spec=each.data, metadata=metadata)


def _by_convention(release: Release) -> Iterator[Manifest]:
    services = [f"{release.fullname}*"] if release.fullname else []
    fields = {"spec": release.values.data, "chart": release.chart, "services": services, "alias": release.alias}
    yield release.manifest("", CHART, release.name, **fields, part=release.alias if release.has_siblings else "")
    yield from classes_of(release)
