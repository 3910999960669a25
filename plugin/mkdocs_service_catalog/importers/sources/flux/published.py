"""The folder that a chart in a Helm repository or a registry was packed from, where the import has it."""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ....loading.edge import Edge
from ...checkout import is_aside
from ...imported import Remark
from ...remotes import address_of
from ...render.boundary import NotInspected
from ...render.clones import Clone
from ...render.toolchain import Toolchain
from ..layout import bears

_EXACT = re.compile(r"[=v ]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")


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
