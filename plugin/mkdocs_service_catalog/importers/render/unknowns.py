"""Renders a chart some of whose values Git does not show, so that nothing made of those passes for a fact."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..manifest import Manifest
from .boundary import NotInspected
from .helm import Helm, Install, Rendered
from .values import Values

_UNKNOWN = "${UNKNOWN}"
_VARIABLE = re.compile(r"\$\{\w+\}")
_WHOLE_VALUE = re.compile(rb"""(?<=: )(["']?)\$\{\w+\}\1(?=[,}]|\r?$)""", re.MULTILINE)
_NUMBERS = ("7919", "7927")
_STATED = re.compile(
    r"image|tag|replicas|replicaCount|m(?:in|ax)Replicas|host(?:name)?s?|schedule|resources|env|value|size|storageClass"
    r"(?:Name)?"
)
_TABLES = ("resources", "env", "requests", "limits")


def undecided(defaults: Values, variable: str, *, is_table: bool = False) -> Values:
    """Values that put a variable in the place of each default that a page would state.

    Switches and names stay, as the chart would otherwise make other objects than it does with either value.
    """

    def hidden(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return undecided(value, variable, is_table=key in _TABLES) or None
        if isinstance(value, list):
            items = [
                item | undecided(item, variable) if isinstance(item, dict) else hidden(key, item) for item in value
            ]
            return items if items != value and None not in items else None
        # An empty tag stands for the chart's own version.
        is_set = isinstance(value, str) and (value != "" or key == "tag")
        is_stated = is_table or (_STATED.fullmatch(key) and value not in ("true", "false"))
        return f"${{{variable}}}" if is_set and is_stated else None

    return {key: new for key, value in defaults.items() if (new := hidden(key, value)) is not None}


def rendered_by(helm: Helm, install: Install) -> Rendered:
    return with_unknowns(helm.render, install) if install.inputs.has_unknowns else helm.render(install)


def with_unknowns(render: Callable[[Install], Rendered], install: Install) -> Rendered:
    """A template may make 0 of `${REPLICAS}`, or fail on it. Whatever changes with such a value is unknown too."""
    first, second = (_with_number(install, number) for number in _NUMBERS)
    if first == install:
        return render(install)
    try:
        rendered = render(install)
    except NotInspected as problem:
        with suppress(NotInspected):
            return _agreed(render(first), render(second))
        raise problem from None
    with suppress(NotInspected):
        return _agreed(rendered, render(second))
    return rendered


def _with_number(install: Install, number: str) -> Install:
    inputs = install.inputs
    files = (replace(file, content=_WHOLE_VALUE.sub(number.encode(), file.content)) for file in inputs.files)
    flags = (replace(f, kind="set", value=number) if _VARIABLE.fullmatch(f.value) else f for f in inputs.flags)
    return replace(install, inputs=replace(inputs, files=tuple(files), flags=tuple(flags)))


def _agreed(first: Rendered, second: Rendered) -> Rendered:
    others = {manifest.identity: manifest.data for manifest, _ in second.objects}
    objects = [
        (Manifest(_common(manifest.data, others.get(manifest.identity, manifest.data))), file)
        for manifest, file in first.objects
    ]
    return replace(first, objects=objects)


def _common(one: Any, other: Any) -> Any:
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _common(item, other.get(key, item)) for key, item in one.items()}
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return list(map(_common, one, other))
    if not isinstance(one, str) or one == other or "${" in one:
        return one
    return one.replace(_NUMBERS[0], _UNKNOWN) if _NUMBERS[0] in one else _UNKNOWN
