"""What an import could not see, at the line that declares it."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from ....diagnostics import Diagnostic, finding
from ...found import Applied
from ...imported import Origin
from ...manifest import Manifest
from ..places import place_of
from ..releases import Installed
from .cluster import Cluster
from .services import MOST_REFUSALS

_GROUPS = {"Kustomization": "kustomize.toolkit.fluxcd.io", "HelmRelease": "helm.toolkit.fluxcd.io"}


def problems_in(
    cluster: Cluster, installed: Mapping[Applied, Installed], slugs: Mapping[Origin, str], entry: Path
) -> Iterator[Diagnostic]:
    for origin, unit in cluster.units.items():
        if unit.problem:
            location = place_of(unit.kustomization, unit.declared_in or entry)
            code = "broken-folder" if unit.problem.broken else "not-inspected"
            yield finding(code, location, f"{slugs[origin]} was not inspected. {unit.problem}")
        for text in unit.caveats:
            yield finding(
                "not-inspected", place_of(unit.kustomization, unit.declared_in or entry), f"{slugs[origin]}: {text}"
            )
        for text in list(dict.fromkeys(unit.refusals))[:MOST_REFUSALS]:
            location = place_of(unit.kustomization, unit.declared_in or entry)
            yield finding("refused-by-flux", location, f"{slugs[origin]}: {text}")
        for applied in unit.applied:
            if applied in installed and (problem := installed[applied].problem):
                message = f"{slugs.get(applied.manifest.origin, slugs[origin])} was not inspected. {problem}"
                yield finding("not-inspected", place_of(applied.manifest, applied.file or entry), message)
            elif why := unit.unexpanded.get(applied):
                message = f"What the ResourceSet {applied.manifest.name} generates is not in the catalog. {why}"
                yield finding("not-inspected", place_of(applied.manifest, applied.file or entry), message)
            elif meant := _meant_as(applied.manifest):
                found = applied.manifest
                message = (
                    f'{slugs[origin]} applies {found.name} as a "{found.kind}" of {found.text("apiVersion")}, '
                    f"which Flux does not know, so the folder fails. Write the kind {meant} in {_GROUPS[meant]}."
                )
                yield finding("broken-folder", place_of(found, applied.file or entry), message)


def _meant_as(manifest: Manifest) -> str:
    """The kind of Flux that an object misspells. The cluster refuses it, and with it the whole folder."""
    if "${" in manifest.kind + manifest.group:
        return ""
    for kind, group in _GROUPS.items():
        # Each of these groups has one kind. Other projects have kinds of the same names, but in groups unlike these.
        is_near = manifest.kind.lower() == kind.lower() and get_close_matches(manifest.group.lower(), [group], 1, 0.85)
        if (is_near or manifest.group.lower() == group) and (manifest.group, manifest.kind) != (group, kind):
            return kind
    return ""
