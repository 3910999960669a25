"""The Compose projects of a repository that no other includes."""

import posixpath
import re

from ..compose.files import FILE_NAMES, files_in
from .graph import Graph, folder_of, joined
from .names import stage_in
from .roots import Root, set_aside

_CALLED_SO = re.compile(r"(?:^|[-_.])compose(?:[-_.]|$)")


def compose_files(graph: Graph) -> list[str]:
    return [
        name
        for name, text in graph.texts.items()
        if not name.startswith(".") and not graph.kinds(name) and not graph.survey.chart_of(name)
        if _CALLED_SO.search(posixpath.basename(name))
        or (re.search(r"(?m)^services: *$", text) and any(map(_runs, _services(graph, name).values())))
    ]


def _services(graph: Graph, file: str) -> dict[str, object]:
    services = graph.parsed(file).get("services")
    return services if isinstance(services, dict) else {}


def _runs(service: object) -> bool:
    return isinstance(service, dict) and any(
        isinstance(service.get(key), str | dict) for key in ("image", "build", "extends")
    )


def _included(graph: Graph, file: str) -> set[str]:
    project = graph.parsed(file)
    names = [name for each in project.each("include") for name in (each.text(), each.text("path"), *each.texts("path"))]
    names += (project.text("services", name, "extends", "file") for name in _services(graph, file))
    return {path for name in names if name and (path := joined(folder_of(file), name)) in graph.texts} - {file}


def compose_roots(graph: Graph) -> tuple[list[Root], dict[str, int]]:
    """With the number of services in each file."""
    files = compose_files(graph)
    includes = {file: _included(graph, file) for file in files}
    aside = set_aside(files)
    is_aside = aside >= set(files)
    kept = [file for file in files if is_aside or file not in aside]
    included = {inner for file in kept for inner in includes[file] if folder_of(inner) != folder_of(file)}
    checkout, top = graph.survey.checkout, graph.survey.root
    folders = {folder_of(file) for file in kept if file not in included and _CALLED_SO.search(posixpath.basename(file))}
    # A project at the top is the repository's own. Those below it are mostly for working on one part.
    folders = {"."} if files_in(top, checkout) else folders

    def root(names: list[str], folder: str, label: str = "") -> Root:
        reach = set(names)
        for name in (waiting := list(names)):
            waiting += includes.get(name, set()) - reach
            reach.update(waiting)
        # Where a folder's `.env` names files elsewhere, those alone would be read without it.
        path = ",".join(names) if folder_of(names[0]) == folder else folder
        return Root(path, "project", frozenset(), frozenset(reach), label=label)

    roots = []
    for folder in sorted(folders):
        usual = [file.relative_to(top).as_posix() for file in files_in(top / folder, checkout)]
        others = [
            f for f in kept if folder_of(f) == folder and f not in usual and posixpath.basename(f) not in FILE_NAMES
        ]
        others = [file for file in others if _CALLED_SO.search(posixpath.basename(file)) and "override" not in file]
        stages = {_CALLED_SO.split(posixpath.basename(f).rpartition(".")[0])[-1] or f: f for f in others}
        stages = {name: file for name, file in stages.items() if name == stage_in(name)}
        if usual:
            roots.append(root(usual, folder, "default" if stages and len(folders) == 1 else ""))
        elif not stages:
            roots += (root([file], folder) for file in others if all(map(_runs, _services(graph, file).values())))
        for name, file in stages.items():
            # A file whose services all name what they run stands alone. Any other overrides the base.
            services = _services(graph, file)
            is_alone = not usual or (len(services) > 1 and all(map(_runs, services.values())))
            roots.append(root([file] if is_alone else [usual[0], file], folder, name))
    return roots, {file: len(_services(graph, file)) for file in files}
