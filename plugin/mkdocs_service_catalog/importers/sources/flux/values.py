"""The values that helm-controller gives a chart, as files and flags that make Helm arrive at the same."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from ....model.tree import Tree, leaves
from ...imported import Origin
from ...manifest import Manifest
from ...render.values import Flag, Inputs, Values, ValuesFile, merged, values_in

_STEP = re.compile(r"\[(\d{1,4})\]|((?:[^.\[\\]|\\.)+)")


@dataclass
class Given:
    inputs: Inputs = field(default_factory=Inputs)
    caveats: list[str] = field(default_factory=list)
    unread: str = ""
    """The name of a variable that stands for whatever a whole file of values sets, if one was not read."""


def given_to(release: Manifest, objects: Mapping[Origin, Manifest]) -> Given:
    given, layers = Given(), list[ValuesFile | Flag]()
    for reference in release.spec.each("valuesFrom"):
        origin = Origin(reference.text("kind"), release.origin.namespace, reference.text("name"))
        held, key = objects.get(origin), reference.text("valuesKey") or "values.yaml"
        path, source = reference.text("targetPath"), f"{origin.kind} {origin.name}"
        if held and key not in held.mapping("data") | held.mapping("stringData"):
            if not reference.flag("optional"):
                given.caveats.append(f"Git shows no key {key} in the {source}, without which Flux installs nothing.")
        elif held and not held.is_secret:
            text = held.text("data", key)
            layers.append(_flag(reference, text) if path else ValuesFile(key, text.encode(errors="replace")))
        elif path:
            layers.append(Flag("set-string", path, f"${{{_variable(origin)}}}"))
            given.caveats.append(f"The {source} gives its value {path}, which was not read and is unknown.")
        else:
            given.unread = _variable(origin)
            given.caveats.append(
                f"It also takes values from the {source}, which were not read. They may change whatever its own "
                "values do not set."
            )
    inline = release.spec.get("values") if release.spec.has("values") else {}
    files = [layer for layer in layers if isinstance(layer, ValuesFile)]
    flags = _lasting(layers, inline) if len(files) < len(layers) else []
    given.inputs = Inputs((*files, ValuesFile.inline(inline)), tuple(flags))
    return given


def _variable(origin: Origin) -> str:
    return "FROM_CONFIGMAP" if origin.kind == "ConfigMap" else "FROM_SECRET"


def _flag(reference: Tree, text: str) -> Flag:
    """helm-controller calls the parser of Helm's `--set`."""
    path = reference.text("targetPath")
    if reference.flag("literal"):
        return Flag("set-string", path, re.sub(r"[\\,\[\]{}]", r"\\\g<0>", text))
    if text[:1] in ("'", '"') and text.endswith(text[0]):
        return Flag("set-string", path, text.strip("'\""))
    return Flag("set", path, text)


def _lasting(layers: list[ValuesFile | Flag], inline: Values) -> list[Flag]:
    """Those that nothing overrides. Helm lets every flag win, where helm-controller goes in order.

    It merges the inline values before each `targetPath` and again at the end, and copies only the mappings that both
    sides have. So a `targetPath` beats an inline value just where it writes into the inline values' own mapping.
    """
    inline, values = deepcopy(inline), Values()
    for layer in layers:
        if isinstance(layer, ValuesFile):
            values = merged([values, values_in(layer.name, layer.content)])
        else:
            steps = [int(index) if index else re.sub(r"\\(.)", r"\1", key) for index, key in _STEP.findall(layer.key)]
            values = merged([values, inline])
            _put(values, steps, layer)
    lasting = set(map(id, leaves(merged([values, inline]))))
    return [layer for layer in layers if isinstance(layer, Flag) and id(layer) in lasting]


def _put(node: Any, steps: list[int | str], leaf: Flag) -> Any:
    """In place, as Go does it: only a list that must grow becomes another."""
    if not steps:
        return leaf
    step = steps[0]
    if isinstance(step, str):
        mapping = node if isinstance(node, dict) else {}
        mapping[step] = _put(mapping.get(step), steps[1:], leaf)
        return mapping
    items = node if isinstance(node, list) else []
    if step >= len(items):
        items = items + [None] * (step + 1 - len(items))
    items[step] = _put(items[step], steps[1:], leaf)
    return items
