"""A release of a chart that is not rendered."""

import re
from dataclasses import dataclass
from typing import Any

from ....model.tree import Tree
from ...found import ChartValues
from ...manifest import Manifest

_ACTION = re.compile(r"\{\{-?\s*\$?\.(Release\.Name|Release\.Namespace|Values(?:\.\w+)+)\s*-?\}\}")


@dataclass(frozen=True)
class Release:
    name: str
    namespace: str
    chart: str
    version: str
    values: Tree
    parent: ChartValues | None = None
    """The rendered chart that depends on this one."""
    alias: str = ""
    """The key that its values have in that one's."""
    has_siblings: bool = False
    """That one depends on other charts too, which were not rendered either."""

    @property
    def fullname(self) -> str:
        return self.values.text("global", "fullnameOverride") or self.values.text("fullnameOverride")

    def manifest(self, api_version: str, kind: str, name: str, **fields: Any) -> Manifest:
        metadata = {"name": name, "namespace": self.namespace} | fields.pop("metadata", {})
        return Manifest({"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields})

    def filled(self, value: Any) -> Any:
        """With the simplest template actions filled in, as most charts do to their values."""
        if isinstance(value, dict):
            return {key: self.filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.filled, value))
        return _ACTION.sub(self._value_of, value) if isinstance(value, str) and "{{" in value else value

    def _value_of(self, action: re.Match[str]) -> str:
        known = {"Release.Name": self.name, "Release.Namespace": self.namespace}
        return known.get(action[1]) or self.values.text(*action[1].split(".")[1:]) or action[0]
