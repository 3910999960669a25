"""The files of values that a chart is installed with."""

import posixpath
import re
from collections import Counter

from .graph import Graph, folder_of, is_within, joined
from .names import is_shared

_KEY = re.compile(r"""(?m)^["']?([\w.-]+)["']? *:""")
_NOT_VALUES = ("templates", "charts", "crds", "ci", "tests", "test", "files", "examples", "docs")
_AFFIX = re.compile(r"^values?(?:[-_.]|$)|[-_.]values?$")


def values_files(graph: Graph, chart: str) -> list[str]:
    """Those in its folder besides the defaults: each that is called so, or sets what the chart reads."""
    own = {joined(chart, name) for name in ("Chart.yaml", "values.yaml", "requirements.yaml", *_NOT_VALUES)}
    found, waiting = [], sorted(graph.children[chart] - own)
    templates = _templates(graph, chart)
    known = _known_keys(graph, chart)
    for name in waiting:
        if name in graph.children:
            waiting += [] if name in graph.resources else sorted(graph.children[name])
            continue
        inner = posixpath.relpath(name, chart)
        is_called_so = "/" not in inner and _AFFIX.search(_stem(inner))
        is_data = re.search(rf"""\.Files\b.*["/]{re.escape(inner.partition("/")[0])}""", templates)
        if not inner.startswith(".") and (is_called_so or (not is_data and _fits(graph, name, known))):
            found.append(name)
    return [name for name in found if not graph.kinds(name)]


def values_elsewhere(graph: Graph, chart: str) -> list[str]:
    """Files outside any chart that seem written for this one."""
    known = _known_keys(graph, chart)
    names = (name for name in graph.texts if "values" in name and not graph.survey.chart_of(name))
    return [name for name in names if not name.startswith(".") and _fits(graph, name, known)]


def variants(graph: Graph, files: list[str]) -> dict[str, list[str]]:
    """By the name of each environment, its files in Helm's order."""
    files = [file for file in files if not re.search(r"secret|sops|\.enc\.|example|sample|schema", _stem(file) + ".")]
    top = posixpath.commonpath([folder_of(file) for file in files]) if files else ""
    labels = {file: _label(posixpath.relpath(file, top or ".")) for file in files}
    shared = [file for file in files if len(files) > 1 and _is_layer(graph, file, labels[file], files)]
    own = [file for file in files if file not in shared]
    # Where each environment has a folder, its files belong together.
    folders = Counter(folder_of(file) for file in own)
    stems = Counter(map(_stem, own))
    found: dict[str, list[str]] = {}
    for file in sorted(own, key=lambda file: (_stem(file) != "values", file)):
        folder = folder_of(file)
        is_part = len(folders) > 1 and joined(folder, "values.yaml") in own and stems["values"] > 1
        label = _label(posixpath.relpath(folder, top or ".")) if is_part else labels[file]
        found.setdefault(label or posixpath.basename(folder), [*shared]).append(file)
    return found


def _is_layer(graph: Graph, file: str, label: str, files: list[str]) -> bool:
    """`base` may also be what one environment is called. Then it sets what the others do."""
    if label != "base":
        return not label or is_shared(label)
    keys, others = _keys(graph, file), [_keys(graph, other) for other in files if other != file]
    return not (len(others) > 1 and set.intersection(*others) <= keys <= set.union(*others))


def _stem(file: str) -> str:
    return posixpath.basename(file).rpartition(".")[0]


def _label(path: str) -> str:
    parts = (_AFFIX.sub("", part) for part in re.sub(r"\.ya?ml$", "", path).split("/"))
    return "-".join(part for part in parts if part not in ("", "."))


def _keys(graph: Graph, file: str) -> set[str]:
    return set(_KEY.findall(graph.texts.get(file, "")))


def _templates(graph: Graph, chart: str) -> str:
    return "\n".join(graph.texts.get(name, "") for name in graph.built(chart) if is_within(name, chart))


def _known_keys(graph: Graph, chart: str) -> set[str]:
    dependencies = graph.parsed(joined(chart, "Chart.yaml")).each("dependencies")
    used = re.findall(r"\.Values\.(\w+)", _templates(graph, chart))
    return {
        *used,
        *_keys(graph, joined(chart, "values.yaml")),
        *(d.text("alias") or d.text("name") for d in dependencies),
    }


def _fits(graph: Graph, file: str, known: set[str]) -> bool:
    keys = _keys(graph, file) - {"global"}
    return not graph.kinds(file) and 2 * len(keys & known) > len(keys)
