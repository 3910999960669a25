"""What a deployer gives Helm besides the chart.

Helm gets the files and flags as they are, so that it alone merges and types them. They are read here only for a chart
that is not rendered.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...diagnostics import InputError
from ...loading import limits
from ...loading.document import refuse
from ...loading.yaml_document import parse_yaml_stream
from ...model.fields import Unquoted
from ...model.tree import with_leaves
from .boundary import NotInspected
from .determinism import steadied, steadied_values

Values = dict[str, Any]


@dataclass(frozen=True)
class ValuesFile:
    """One `--values`."""

    name: str
    """What a sentence calls it."""
    content: bytes
    file: Path | None = None
    """The repository's file that it is. None for values that stand inside an object."""

    @classmethod
    def inline(cls, values: Values | str) -> "ValuesFile":
        """From a mapping, or from a text that holds YAML."""
        text = values if isinstance(values, str) else as_yaml(values)
        return cls("its values", text.encode(errors="replace"))


@dataclass(frozen=True)
class Flag:
    """One `--set key=value`, or the like."""

    kind: Literal["set", "set-string", "set-file"]
    key: str
    value: str
    """With the escapes that Helm is to see. For `set-file`, the file's content."""
    file: Path | None = None
    """For `set-file`, the repository's file."""


@dataclass(frozen=True)
class Inputs:
    files: tuple[ValuesFile, ...] = ()
    """Later ones win."""
    flags: tuple[Flag, ...] = ()
    """They win over the files. Helm takes every `set`, then every `set-string`, then every `set-file`."""
    kube_version: str = ""
    api_versions: tuple[str, ...] = ()
    with_crds: bool = True
    with_hooks: bool = True
    with_tests: bool = False
    has_unknowns: bool = False
    """Variables in them stand for what Git does not show."""

    @property
    def paths(self) -> list[Path]:
        """The repository's files among them, with the one that wins first."""
        given: list[ValuesFile | Flag] = [*self.files, *self.flags]
        return [each.file for each in reversed(given) if each.file]

    def read(self) -> Values:
        values: Values = with_leaves(merged(values_in(each.name, each.content) for each in self.files), _as_number)
        for kind in ("set", "set-string", "set-file"):
            for flag in (flag for flag in self.flags if flag.kind == kind and re.match(r"[^.\[]", flag.key)):
                text = flag.value if kind == "set-file" else re.sub(r"\\(.)", r"\1", flag.value)
                values = with_set(values, flag.key, text, is_text=kind != "set")
        return values


def _as_number(value: Any) -> Any:
    """No chart can see the last zero of an unquoted 1.10, and 0755 is octal."""
    if isinstance(value, Unquoted) and re.fullmatch(r"-?\d+\.\d+", value):
        return Unquoted(value.rstrip("0").removesuffix("."))
    return Unquoted(int(value, 8)) if isinstance(value, Unquoted) and re.fullmatch(r"0[0-7]{1,20}", value) else value


def read_values(file: Path, content: bytes) -> Values:
    documents = [d for d in parse_yaml_stream(file, content, limits.CATALOG_BYTES, keep_tags=True) if d.data]
    for document in documents:
        if not isinstance(document.data, dict):
            raise refuse("wrong-type", file, document.line_of(()), "Helm's values are a mapping, such as replicas: 2.")
    return merged(document.data for document in documents)


def values_in(name: str, content: bytes) -> Values:
    try:
        return read_values(Path(name), content)
    except InputError as error:
        fault = error.diagnostics[0]
        wanted = "mapping of values" if fault.code == "wrong-type" else "valid YAML"
        raise NotInspected(f"Line {fault.location.line} of {name} is no {wanted}.") from None


def for_helm(content: bytes) -> bytes:
    """Helm 4 drops a last line of values that has no line break, if its length is a multiple of 4,096 bytes."""
    content = steadied_values(content)
    return content if content.endswith((b"\n", b"\0")) else content + b"\n"


def merged(layers: Iterable[Values]) -> Values:
    """Later layers win. Mappings are merged, and anything else is replaced."""
    result: Values = {}
    for layer in layers:
        for key, value in layer.items():
            are_mappings = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged([result[key], value]) if are_mappings else value
    return result


def with_set(values: Any, path: str, text: str, *, is_text: bool = False) -> Any:
    """As `--set path=text` does, or `--set-string`."""
    step = re.match(r"\[(\d{1,4})\]\.?|((?:[^.\[\\]|\\.)+)\.?", path)
    if step is None:
        return text if is_text else _typed(text)
    rest = path[step.end() :]
    if step[1]:
        items, index = list(values) if isinstance(values, list) else [], int(step[1])
        items += [None] * (index + 1 - len(items))
        return [*items[:index], with_set(items[index], rest, text, is_text=is_text), *items[index + 1 :]]
    mapping, key = values if isinstance(values, dict) else {}, re.sub(r"\\(.)", r"\1", step[2])
    return mapping | {key: with_set(mapping.get(key), rest, text, is_text=is_text)}


def _typed(text: str) -> Any:
    if text.startswith("{") and text.endswith("}") and text.count("{") == 1:
        return [_typed(item) for item in text[1:-1].split(",") if item]
    if text.lower() in ("true", "false", "null"):
        return None if text.lower() == "null" else Unquoted(text.lower())
    return Unquoted(text) if re.fullmatch(r"0|-?[1-9]\d*", text) else text


def as_yaml(value: Any) -> str:
    """Numbers and booleans stay as they were typed, so that Helm reads them as it would the original."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(str(key))}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    if isinstance(value, Unquoted):
        return value
    return json.dumps(steadied(value) if isinstance(value, str) else value, ensure_ascii=False)
