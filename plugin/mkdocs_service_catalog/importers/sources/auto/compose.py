"""The Compose projects of a repository that no other includes."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from ..compose.project import FILE_NAMES, files_in
from ..names import is_stage, set_aside
from ..paths import folder_of, joined
from .graph import Graph, closure
from .layouts import CLEARLY
from .roots import Root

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


def overridden(graph: Graph, files: Iterable[str]) -> set[str]:
    """The services that these files change, without saying what they run."""
    services = [each for file in files for each in _services(graph, file).items()]
    return {name for name, _ in services} - {name for name, service in services if _runs(service)}


def _included(graph: Graph, file: str) -> set[str]:
    project = graph.parsed(file)
    names = [name for each in project.each("include") for name in (each.text(), each.text("path"), *each.texts("path"))]
    names += (project.text("services", name, "extends", "file") for name in _services(graph, file))
    return {path for name in names if name and (path := joined(folder_of(file), name)) in graph.texts} - {file}


def compose_roots(graph: Graph) -> tuple[list[Root], dict[str, int]]:
    """With the number of services in each file."""
    files = compose_files(graph)
    sizes = {file: len(_services(graph, file)) for file in files}
    includes = {file: _included(graph, file) for file in files}
    kept = sorted(set(files) - set_aside(files)) or files
    included = {inner for file in kept for inner in includes[file] if folder_of(inner) != folder_of(file)}
    kept = [file for file in kept if file not in included and _CALLED_SO.search(posixpath.basename(file))]

    def root(names: list[str], folder: str, label: str) -> Root:
        reach = closure(names, lambda name: includes.get(name, ()))
        # Where a folder's `.env` names files elsewhere, those alone would be read without it.
        path = ",".join(names) if folder_of(names[0]) == folder else folder
        is_heap = not label and len(names) > 1 and not files_in(graph.survey.root / folder, graph.survey.checkout)
        return Root(path, "files" if is_heap else "project", frozenset(), frozenset(reach), label=label)

    projects = {folder: _projects(graph, folder, kept) for folder in sorted({".", *map(folder_of, kept)})}
    # What only overrides the services of another project is none, though it has a folder of its own.
    runs = {name for file in kept for name, service in _services(graph, file).items() if _runs(service)}
    for folder, here in projects.items():
        if folder != "." and overridden(graph, closure(here.get("", []), lambda name: includes.get(name, ()))) & runs:
            here.clear()
    # A project at the top is the repository's own. A few below it are mostly for working on one part.
    if top := projects["."].get(""):
        reach = root(top, ".", "").reach
        below = sum(sizes[file] for file in kept if file not in reach and folder_of(file) != ".")
        projects = {".": projects["."]} if below <= CLEARLY * sum(sizes.get(file, 0) for file in reach) else projects
    projects = {folder: here for folder, here in projects.items() if here}
    counts = Counter(stage for here in projects.values() for stage in here if stage)
    # Of many projects, one with a file for development does not make that an environment.
    stages = [stage for stage, count in counts.items() if 2 * count >= len(projects)]
    roots: list[Root] = []
    for folder, here in projects.items():
        found = {stage: here.get(stage) or here.get("") for stage in stages} | {
            "default" if stages else "": here.get("")
        }
        roots += (
            root(names, folder, label) for label, names in (found if any(found.values()) else here).items() if names
        )
    return roots, sizes


def _projects(graph: Graph, folder: str, files: list[str]) -> dict[str, list[str]]:
    """The files of a folder's project, by environment. Those that Compose reads by itself have none."""
    top = graph.survey.root
    usual = [file.relative_to(top).as_posix() for file in files_in(top / folder, graph.survey.checkout)]
    others = [file for file in files if folder_of(file) == folder and file not in usual]
    others = [file for file in others if posixpath.basename(file) not in FILE_NAMES and ".override." not in file]
    whole = [file for file in others if all(map(_runs, _services(graph, file).values()))]
    found = {"": usual} if usual else {}
    for file in others:
        name = "".join(_CALLED_SO.split(posixpath.basename(file).rpartition(".")[0])).removeprefix("docker")
        # A file for tests is run by CI, and gone again.
        if is_stage(name) and not (usual and name.startswith("test")):
            # A file whose services all name what they run stands alone. Any other overrides the base.
            is_alone = not usual or (file in whole and len(_services(graph, file)) > 1)
            found[name] = [file] if is_alone else [usual[0], file]
    return found or ({"": others} if whole else {})
