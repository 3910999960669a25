"""The files of values that a chart is installed with."""

import posixpath
import re
from collections import Counter

from ..names import is_shared, parts_of, stage_in
from ..paths import bears_name, folder_of, is_within, joined
from .graph import Graph

_KEY = re.compile(r"""(?m)^["']?([\w.-]+)["']? *:""")
_NOT_VALUES = ("templates", "charts", "crds", "ci", "tests", "test", "files", "examples", "docs")
_AFFIX = re.compile(r"^values?(?:[-_.]|$)|[-_.]values?$", re.IGNORECASE)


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
        # `argocd-values.yaml` may be kept here for another chart.
        is_ours = (
            inner.startswith("value") or not known.isdisjoint(_keys(graph, name)) or _keys(graph, name) <= {"global"}
        )
        is_called_so = "/" not in inner and _AFFIX.search(_stem(inner)) and is_ours
        is_data = re.search(rf"""\.Files\b.*["/]{re.escape(inner.partition("/")[0])}""", templates)
        if not inner.startswith(".") and (is_called_so or (not is_data and _fits(graph, name, known))):
            found.append(name)
    return [name for name in found if not graph.kinds(name)]


def values_elsewhere(graph: Graph, chart: str) -> list[str]:
    """Files outside any chart that seem written for this one. One key in common may be chance."""
    known = _known_keys(graph, chart)
    return [
        name
        for name in graph.loose
        if _fits(graph, name, known) and ("values" in name or len(_keys(graph, name) & known) >= min(len(known), 2))
    ]


def stray_values(graph: Graph, used: set[str]) -> list[str]:
    """The files outside any chart that are called values, and are not used."""
    names = (name for name in graph.loose if "values" in posixpath.basename(name) and name not in used)
    return sorted(names, key=lambda name: (is_withheld(name), name))


def variants_elsewhere(graph: Graph, chart: str) -> dict[str, list[str]]:
    """Those that the files outside any chart give which bear this one's name, as `envs/prod/web.yaml` does."""
    name = posixpath.basename(chart)
    files = [file for file in graph.loose if bears_name(file, name)]
    if not files:
        return {}
    # Of two charts with one name, the nearer has it.
    namesakes = [other for other in graph.charts if posixpath.basename(other) == name]
    files = [f for f in files if max(namesakes, key=lambda c: (len(posixpath.commonpath([c, f])), c)) == chart]
    known = _known_keys(graph, chart)
    found = variants(graph, [file for file in files if _fits(graph, file, known)], without=name)
    return {label if len(found) > 1 or stage_in(label) else "": files for label, files in found.items()}


def variants(graph: Graph, files: list[str], without: str = "") -> dict[str, list[str]]:
    """By the name of each environment, its files in Helm's order."""
    files = [file for file in files if not is_withheld(file)]
    top = posixpath.commonpath([folder_of(file) for file in files]) if files else ""
    # A folder that every environment has, such as `config`, tells none apart.
    trails = [set(posixpath.relpath(file, top or ".").split("/")[:-1]) for file in files]
    idle = {without, "template", *(set.intersection(*trails) if trails else ())}

    def label_of(path: str) -> str:
        return _label(posixpath.relpath(path, top or "."), idle)

    # By each file that comes first, the folder whose environments take it.
    layers = {file: folder_of(file) for file in files if is_shared(_label(posixpath.basename(file), idle))}
    layers = {file: folder for file, folder in layers.items() if folder != (top or ".")}
    layers = {file: "." for file in files if len(files) > 1 and _is_layer(graph, file, label_of(file), files)} | layers
    own = [file for file in files if file not in layers]
    # Where each environment has a folder, its files belong together.
    folders = Counter(folder_of(file) for file in own)
    stems = Counter(map(_stem, own))
    found: dict[str, list[str]] = {}
    for file in sorted(own, key=lambda file: (_stem(file) != "values", file)):
        folder = folder_of(file)
        is_part = len(folders) > 1 and joined(folder, "values.yaml") in own and stems["values"] > 1
        label = label_of(folder if is_part else file)
        shared = [layer for layer, home in layers.items() if is_within(file, home)]
        found.setdefault(label or posixpath.basename(folder), shared).append(file)
    return found


def is_withheld(file: str) -> bool:
    """Whether its name says that it holds secrets, or is only there to be copied."""
    words = re.search(r"secrets?(?![a-z])|sops|\.enc\.|example|sample|schema", _stem(file) + ".")
    return bool(words) or posixpath.basename(folder_of(file)) == "secrets"


def _is_layer(graph: Graph, file: str, label: str, files: list[str]) -> bool:
    """`base` may also be what one environment is called. Then it sets what the others do."""
    if label != "base":
        return not label or is_shared(label)
    keys, others = _keys(graph, file), [_keys(graph, other) for other in files if other != file]
    return not (len(others) > 1 and set.intersection(*others) <= keys <= set.union(*others))


def _stem(file: str) -> str:
    return posixpath.basename(file).rpartition(".")[0]


def _label(path: str, idle: set[str]) -> str:
    parts = (_AFFIX.sub("", part) for part in parts_of(path))
    words = (".".join(word for word in part.split(".") if word and word not in idle) for part in parts)
    return "-".join(filter(None, words))


def _keys(graph: Graph, file: str) -> set[str]:
    return set(_KEY.findall(graph.texts.get(file, "")))


def _templates(graph: Graph, chart: str) -> str:
    return "\n".join(graph.texts.get(name, "") for name in graph.built(chart) if is_within(name, chart))


def _known_keys(graph: Graph, chart: str) -> set[str]:
    dependencies = [each for file in graph.chart_settings(chart) for each in graph.parsed(file).each("dependencies")]
    used = re.findall(r"\.Values\.(\w+)", _templates(graph, chart))
    return {
        *used,
        *_keys(graph, joined(chart, "values.yaml")),
        *(d.text("alias") or d.text("name") for d in dependencies),
    }


def _fits(graph: Graph, file: str, known: set[str]) -> bool:
    keys = _keys(graph, file) - {"global"}
    return not graph.kinds(file) and 2 * len(keys & known) > len(keys)
