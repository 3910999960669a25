"""Sync waves as start-up order. Argo CD waits for an Application only where it is taught to judge its health."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ...checkout import Checkout
from .following import Estate, Unit

_HEALTH = re.compile(
    r"resource\.customizations\.health\.argoproj\.io_Application\b|argoproj\.io/Application:.*?health\.lua"
)


def waits_in(estate: Estate, checkout: Checkout) -> dict[Unit, list[Unit]]:
    """Each Application with those of the wave before it. What an ApplicationSet makes is in no wave."""
    waves: defaultdict[Unit | None, defaultdict[int, list[Unit]]] = defaultdict(lambda: defaultdict(list))
    for unit in (unit for unit in estate.units.values() if unit.declared.manifest.kind == "Application"):
        wave = unit.manifest.marks.get("argocd.argoproj.io/sync-wave", "").strip()
        waves[unit.parent][int(wave) if re.fullmatch(r"[-+]?\d{1,9}", wave) else 0].append(unit)
    steps = [pair for level in waves.values() for pair in pairwise(level[number] for number in sorted(level))]
    if not steps or not any(_HEALTH.search(" ".join(text.split())) for text in _settings(estate, checkout)):
        return {}
    return {unit: earlier for earlier, later in steps for unit in later}


def _settings(estate: Estate, checkout: Checkout) -> Iterator[str]:
    """Argo CD's own, which are often installed by other means from elsewhere in the repository."""
    installed = (estate.entry, *(unit.synced.installed for unit in estate.units.values()))
    manifests = (applied.manifest for each in installed for applied in each.applied)
    if own := [str(m.data) for m in manifests if m.name == "argocd-cm" or m.text("chart") == "argo-cd"]:
        yield from own
        return
    for name in (name for name in checkout.files if name.endswith((".yaml", ".yml", ".tf", ".tftpl"))):
        if b"argoproj.io" in (content := checkout.content(name)):
            yield re.sub(r"(?m)^\s*#.*", "", content.decode(errors="replace"))
