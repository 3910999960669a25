"""The entries of a repository: what gives an importer something to start from, and what nothing else leads to."""

import posixpath
import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from ..names import is_named, is_shared, is_stage, lists_environments, parts_of, set_aside, stage_in
from ..paths import above, folder_of, is_within, joined
from .graph import WORKLOADS, Graph, Link
from .values import values_files, variants, variants_elsewhere

_KINDS = {"flux": {"Kustomization", "HelmRelease"}, "argocd": {"Application", "ApplicationSet"}, "manifests": WORKLOADS}
_NEAR = 15
"""How many lines from its path a source's other settings may be."""
_SYNC_PATH = re.compile(r"""(?m)^ +sync:\n(?: {3,}.*\n)*? +path: *["']?([\w./-]+)""")


@dataclass(frozen=True)
class Root:
    path: str
    form: str
    """`file`, `folder`, `kustomization` or `chart`. For Compose, `project`, or `files` that may not be one."""
    names: frozenset[str] = field(compare=False)
    """Of what it declares. Two roots with the same names cannot be applied to one place."""
    reach: frozenset[str] = field(compare=False)
    is_cluster: bool = False
    """Flux is known to start here."""
    label: str = ""
    """The environment, where files of values give it."""
    values: tuple[str, ...] = ()


class Roots:
    def __init__(self, graph: Graph, importer: str, holders: set[str]) -> None:
        self._graph, self._importer, self._holders = graph, importer, holders
        self._links = graph.links.get(importer, {})
        self._reach = cache(lambda path: frozenset(graph.reach(path, importer)))
        units = self._units()
        clusters = self._clusters(units) if importer == "flux" else set()
        aside = set_aside(units | clusters)
        self.is_aside = aside >= units | clusters
        """All are among tests and examples."""
        aside = set() if self.is_aside else aside
        paths = self._outermost(units - aside, clusters - aside)
        self.found = [root for path in sorted(paths) for root in self._roots_at(path, is_cluster=path in clusters)]

    def at(self, path: str) -> Root:
        graph = self._graph
        forms = {"kustomization": graph.kustomizations, "chart": graph.charts, "folder": graph.children}
        form = next((form for form, paths in forms.items() if path in paths), "file")
        return Root(path, form, self._names(path), self._reach(path))

    def _names(self, path: str) -> frozenset[str]:
        graph = self._graph
        files = graph.built(path) & self._holders
        if path in graph.charts and self._importer == "manifests":
            # What a chart's objects are called is not known before it is rendered. Its files may bear the names.
            stems = {posixpath.basename(file).rpartition(".")[0] for file in files}
            return frozenset(stems & self._plain_names or [posixpath.basename(path)])
        settings = graph.kustomizations.get(path)
        prefix, suffix = (settings.text("namePrefix"), settings.text("nameSuffix")) if settings else ("", "")
        objects = (each for file in files for each in graph.objects(file))
        return frozenset(prefix + name + suffix for kind, name in objects if kind in _KINDS[self._importer])

    @cached_property
    def _plain_names(self) -> set[str]:
        files = (file for file in self._holders if not self._graph.chart_of(file))
        return {name for file in files for _, name in self._graph.objects(file)}

    def _holds(self, unit: str) -> bool:
        return not self._holders.isdisjoint(self._graph.built(unit))

    def _units(self) -> set[str]:
        """The kustomizations, charts and files that hold something, and are part of no other."""
        graph = self._graph
        holding = set(filter(self._holds, graph.resources))
        aside = set_aside(graph.resources)
        included = {
            node
            for unit in graph.resources
            for part in graph.resources[unit] | graph.patches.get(unit, set())
            for node in (graph.built(part) if unit in graph.charts else [part])
            # An example that builds on something does not deploy it.
            if node != unit and (unit not in aside or node in aside or node in graph.texts)
        }
        whole = {unit for unit in holding if not self._is_fragment(unit)}
        units = {unit for unit in whole - included if not self._is_unlisted(unit, holding)}
        parents = set(map(folder_of, units))
        units |= {unit for unit in whole - units if folder_of(unit) in parents and self._is_deployed_base(unit)}
        files = (file for file in self._holders - included if file in graph.texts)
        return units | {file for file in files if not self._is_switched_off(file, holding)}

    def _is_deployed_base(self, unit: str) -> bool:
        """Production may build on staging, which is deployed all the same. `prod` below `prod-eu` is only a base."""
        graph, name, parent = self._graph, posixpath.basename(unit), folder_of(unit)
        users = [posixpath.basename(each) for each in graph.children[parent] if unit in graph.resources.get(each, ())]
        if not users or is_shared(name) or name.startswith("non") or any(name in user for user in users):
            return False
        has_base = any(part in graph.resources and not is_within(part, unit) for part in graph.resources[unit])
        return is_stage(name) or (len(users) == 1 and has_base and lists_environments(posixpath.basename(parent)))

    def _is_fragment(self, unit: str) -> bool:
        if settings := self._graph.kustomizations.get(unit):
            return settings.text("kind") == "Component"
        return bool(re.search(r"""(?m)^type: *["']?library""", self._graph.texts.get(joined(unit, "Chart.yaml"), "")))

    def _is_unlisted(self, unit: str, holding: set[str]) -> bool:
        """Whether the kustomization around it lists other such folders, and so leaves this one out on purpose."""
        graph, parent = self._graph, folder_of(unit)
        if parent == "." or parent not in graph.kustomizations or is_named(posixpath.basename(unit)):
            return False
        listed = graph.resources[parent] & graph.children[parent] & holding
        return any(not is_shared(posixpath.basename(other)) and other not in graph.built(unit) for other in listed)

    def _is_switched_off(self, file: str, holding: set[str]) -> bool:
        """A kustomization that lists its like leaves it out on purpose. An Application may lie beside its manifests."""
        graph, folder = self._graph, folder_of(file)
        if self._importer == "manifests" and graph.survey.chart_of(file) not in ("", "."):
            return True
        if folder in graph.kustomizations:
            is_patch = any(posixpath.basename(file) in graph.texts.get(each, "") for each in graph.patches[folder])
            if is_patch or self._importer != "argocd":
                return True
        nearest = next((each for each in above(file) if each in graph.kustomizations), None)
        return nearest in holding and (nearest != "." or folder == ".")

    def _links_of(self, path: str) -> list[Link]:
        return [link for file in self._graph.read(path) for link in self._links.get(file, ())]

    def _clusters(self, units: set[str]) -> set[str]:
        """The folders that were bootstrapped, or that Flux is told to apply by something that they hold."""
        graph, sure, likely = self._graph, set[str](), set[str]()
        users = {part: unit for unit, parts in graph.resources.items() for part in parts}
        for file, text in graph.texts.items():
            if posixpath.basename(file) == "gotk-sync.yaml":
                folder = folder_of(folder_of(file))
                named = [link.path for link in self._links.get(file, ()) if link.path in graph]
                sure.update(named or ([folder] if users.get(folder_of(file), folder) == folder else []))
            elif "FluxInstance" in graph.kinds(file) or ("sync:" in text and re.search(r"(?m)^ *instance:$", text)):
                sure |= {joined(graph.source_root, name) for name in _SYNC_PATH.findall(text)} & graph.children.keys()
        for file, links in self._links.items():
            likely.update(link.path for link in links if link.path in graph.children and file in graph.read(link.path))
            # It may be applied once by hand, and so not be listed.
            likely.update(link.path for link in links if link.path == folder_of(file) and link.path in units)
        for unit in (unit for unit in units if not any(map(is_shared, unit.split("/")))):
            likely.update(unit for link in self._links_of(unit) if link.is_variable and unit in link.targets)
        sure, likely = (
            {p for p in each if p not in users or not is_shared(posixpath.basename(p))} for each in (sure, likely)
        )
        # One that is nested may point at itself too. A copy for bootstrapping, though, leads to a real one.
        named_units = list(filter(is_named, units))
        likely = {path for path in likely if is_named(path) or not any(self._leads(u, path) for u in named_units)}
        found = sure | likely
        return sure | {
            path
            for path in likely
            if posixpath.basename(path) != "flux-system" or folder_of(path) in graph.kustomizations
            if not any(self._leads(other, path) and folder_of(other) != folder_of(path) for other in found)
        }

    def _leads(self, outer: str, inner: str) -> bool:
        """Of two that lead to each other, the one nearer to the top stands."""
        if outer == inner or inner not in self._reach(outer):
            return False
        return outer not in self._reach(inner) or self._rank(outer) < self._rank(inner)

    def _rank(self, path: str) -> tuple[bool, int, str]:
        return path in self._graph.charts, path.count("/"), path

    def _outermost(self, units: set[str], clusters: set[str]) -> set[str]:
        if not self._links:
            free = units
        else:
            free = self._free(units - {node for cluster in clusters for node in self._reach(cluster)})
            free -= {inner for outer in free for inner in free if self._passes_over(outer, inner)}
            free = {inner for unit in free for inner in self._started_by(unit, is_alone=len(free) == 1) or [unit]}
        if self._importer == "flux":
            # Flux starts from a folder.
            free = self._free({folder_of(path) if path in self._graph.texts else path for path in free})
            free = {path for path in free if not any(is_within(c, path) or is_within(path, c) for c in clusters)}
            # A further bootstrap that leads to a cluster would be its copy.
            free = {path for path in free if not path.endswith("flux-system") or clusters.isdisjoint(self._reach(path))}
        return free | clusters

    def _free(self, units: set[str]) -> set[str]:
        led = {
            inner
            for outer in units
            for inner in (self._reach(outer) & units) - self._graph.resources.get(outer, set())
            if self._leads(outer, inner)
        }
        return units - led

    def _passes_over(self, outer: str, inner: str) -> bool:
        """A kustomization that deploys other entries from within its own folder leaves this one out on purpose."""
        if outer in (".", inner) or outer not in self._graph.kustomizations or not is_within(inner, outer):
            return False
        deployed = (self._reach(outer) - self._graph.read(outer)) & self._holders
        return any(is_within(file, outer) for file in deployed)

    def _started_by(self, unit: str, *, is_alone: bool) -> list[str]:
        """What a unit hands over to, where only something outside Git says for which environment."""
        graph = self._graph
        if unit in graph.charts and values_files(graph, unit):
            return []
        text = "\n".join(graph.texts.get(file, "") for file in graph.read(unit))
        links = [link for link in self._links_of(unit) if unit not in link.targets]
        handed = {link: [t for t in link.targets if t != unit and self._holds(t)] for link in links}
        inner = sorted({target for targets in handed.values() for target in targets})
        if len(inner) == 1 and inner[0] in graph.charts:
            files = values_files(graph, inner[0])
            is_told = any(posixpath.basename(file) in text for file in files) or "ApplicationSet" in text
            return inner if variants(graph, files) and not is_told else []
        if not is_alone or is_named(unit):
            return []
        is_open = all(link.is_variable for link, targets in handed.items() if targets)
        return (
            inner if is_open and len(inner) > 1 and not re.search(r"ApplicationSet|ResourceSet|\brange\b", text) else []
        )

    def _roots_at(self, path: str, *, is_cluster: bool) -> list[Root]:
        root = replace(self.at(path), is_cluster=is_cluster)
        if root.form != "chart":
            return [root]
        named = variants(self._graph, values_files(self._graph, path))
        if self._importer == "manifests" and not named:
            named = variants_elsewhere(self._graph, path)
        if named and "default" not in named and self._has_defaults_deployed(path):
            named["default"] = []
        return [replace(root, label=label, values=tuple(files)) for label, files in named.items()] or [root]

    def _has_defaults_deployed(self, chart: str) -> bool:
        """Whether an Application names it and no file of values. One may be text in another chart's values."""
        naming = re.compile(rf"""[ -]*path: *["']?(?:\./)?{re.escape(chart)}/?["']? *""")
        texts = (text.split("\n") for text in self._graph.texts.values() if chart in text and "repoURL" in text)
        around = (
            "\n".join(lines[max(index - _NEAR, 0) : index + _NEAR])
            for lines in texts
            for index, line in enumerate(lines)
            if naming.fullmatch(line)
        )
        return self._importer == "argocd" and any(not re.search(r"valueFiles|\{\{|\$\{", text) for text in around)


def as_folders(graph: Graph, paths: set[str], importer: str) -> list[str]:
    """Folders in place of what they hold, where that adds no other entry, so that a new file needs no new command.

    A workload's Service or Ingress is in a file of its own, and comes along.
    """
    taken = {node for path in paths for node in graph.read(path)}
    stages = {stage_in(part) for path in paths for part in parts_of(path)} - {""}

    def comes_along(node: str) -> bool:
        is_ours = not stages or all(stage_in(part) in ("", *stages) for part in parts_of(node))
        is_harmless = importer == "manifests" or set(graph.kinds(node)) <= {"AppProject", "Namespace"}
        is_apart = node in graph.holders[importer] or node in graph.aside or node in graph.unfilled
        return is_ours and is_harmless and not is_apart

    @cache
    def added_by(folder: str) -> list[str] | None:
        others = [node for node in graph.built(folder) - taken if graph.kinds(node) or node in graph.resources]
        is_plain = folder != "." and folder not in graph.resources
        return others if is_plain and all(o not in graph.resources and comes_along(o) for o in others) else None

    def widened(path: str) -> str:
        entry, held = path, (1, 0)
        for folder in above(path):
            if (added := added_by(folder)) is None:
                break
            holds = sum(is_within(other, folder) for other in paths), len(added)
            if entry in graph.texts or holds > held:
                entry, held = folder, holds
        return entry

    entries = set(map(widened, paths))
    beside = {node for entry in entries if entry in graph.texts for node in graph.children[folder_of(entry)]}
    beside = beside if importer == "manifests" else set()
    listed = {node for parts in (*graph.resources.values(), *graph.patches.values()) for node in parts}
    return sorted(entries | {node for node in beside - listed if graph.kinds(node) and comes_along(node)})
