"""The places where a kustomization, or the settings of a built-in plugin, name a file, a folder or an address."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

BASES = ("resources", "bases", "components")
PLUGINS = ("generators", "transformers", "validators")
MAY_BE_INLINE = (*PLUGINS, "patchesstrategicmerge", "paths")

_NAMING = frozenset((*BASES, *MAY_BE_INLINE, *"crds configurations path files envs env targetfilepath".split()))
# In these, `path` is that of a field or the name of a label, and `value` and the like are data.
_DATA = frozenset(
    "fieldspecs fields options target targets jsonop metadata labels commonlabels commonannotations annotations "
    "generatoroptions helmcharts helmglobals helmchartinflationgenerator valuesinline".split()
)
_URL = re.compile(r"git::|https?:|[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_REPOSITORY = re.compile(r"[\w.-]+@[^/:]*[/:]|github\.com[/:]", re.IGNORECASE)
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+[/:].*/")


class Encoded(Exception):
    """kustomize decodes `!!binary`, so the text does not show what it would read."""


def is_address(name: str, folder: Path) -> bool:
    """kustomize takes a URL for one even where a file has that name, and a repository even where a folder has."""
    if _URL.match(name):
        return True
    if _REPOSITORY.match(name):
        return not os.path.isfile(folder / name)
    return bool(_HOST.match(name)) and not os.path.lexists(folder / name)


def relative_name(path: Path, folder: Path) -> str:
    """A name that kustomize cannot take for an address."""
    name = os.path.relpath(path, folder)
    return f"./{name}" if _URL.match(name) or _REPOSITORY.match(name) else name


def path_of(key: str, entry: str) -> str:
    """A generator's file may follow a key."""
    return entry.partition("=")[2] if key == "files" and "=" in entry and not _URL.match(entry) else entry


def entries_in(content: bytes, *, are_plugins: bool) -> Iterator[tuple[str, str]]:
    """Each with its key. These are read from YAML's nodes, since parsers differ on which side of a `<<` wins."""
    for node in yaml.compose_all(content, Loader=yaml.CSafeLoader):
        yield from _entries(node, "", are_plugins)


def _entries(node: yaml.Node, key: str, are_plugins: bool) -> Iterator[tuple[str, str]]:
    if isinstance(node, yaml.MappingNode):
        pairs = {id(name) if name.value == "<<" else _text(name): (name, item) for name, item in node.value}
        version = pairs["apiVersion"][1].value if "apiVersion" in pairs else None
        # kustomize runs no plugin but its own, and the keys of another mean other things.
        is_foreign = are_plugins and isinstance(version, str) and not _text(pairs["apiVersion"][1]).endswith("builtin")
        for name, item in pairs.values():
            # Go reads keys in any letter case, and takes a long s for an s.
            inner = name.value.casefold()
            if inner not in _DATA and (not is_foreign or inner in ("items", "<<") or "<<" in _keys(node)):
                yield from _entries(item, inner, are_plugins)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _entries(item, key, are_plugins)
    elif key in _NAMING and _text(node) and node.tag != "tag:yaml.org,2002:null":
        yield key, node.value


def _keys(node: yaml.MappingNode) -> list[str]:
    return [name.value for name, _ in node.value]


def _text(node: yaml.Node) -> str:
    if node.tag == "tag:yaml.org,2002:binary":
        raise Encoded
    return str(node.value)


def rewritten(value: Any, change: Callable[[str, str], str | None], key: str = "") -> Any:
    """Changes each entry. One that becomes None is left out, and so is the patch or the like that it is the path of."""
    if isinstance(value, dict):
        changed = {
            name: item if name.casefold() in _DATA else rewritten(item, change, name.casefold())
            for name, item in value.items()
        }
        gone = [name for name in value if changed[name] is None and value[name] is not None]
        kept = {name: item for name, item in changed.items() if name not in gone}
        return None if key and "path" in map(str.casefold, gone) else kept
    if isinstance(value, list):
        return [item for item in (rewritten(each, change, key) for each in value) if item is not None]
    return change(key, value) if isinstance(value, str) and value and key in _NAMING else value
