"""Sorts entries into environments. Entries that declare the same names are rivals, and the others add up."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from ....diagnostics import some
from ..names import in_order, is_shared, is_stage, lists_environments, parts_of, stage_in, tells_twins, usual
from ..paths import folder_of, is_within
from .graph import Graph
from .roots import Root

CLEARLY = 3
"""How many times as much one thing must hold as another, to be chosen without asking."""
_MOST_OTHERS = 5


@dataclass
class Layout:
    environments: dict[str, list[Root]]
    doubt: str = ""
    """Why only the user can tell whether this is right."""

    @property
    def roots(self) -> list[Root]:
        return [root for roots in self.environments.values() for root in roots]


@dataclass
class _Family:
    """The entries below one folder that lists environments, or one entry that is in none."""

    folder: str
    labels: dict[Root, tuple[str, ...]] = field(default_factory=dict)
    is_guess: bool = False
    """Nothing but their being rivals says that these are environments."""
    is_listed: bool = False
    """Whole names are environments, and not only a word in each."""

    @property
    def names(self) -> set[str]:
        return {name for root in self.labels for name in root.names}

    @property
    def stages(self) -> set[str]:
        return {usual(_environment_in(label)) for label in self.labels.values() if label}


def layouts_of(graph: Graph, roots: list[Root], importer: str) -> list[Layout]:
    """The best first. It has a doubt if the others should be offered too."""
    return _Sorter(graph, importer).layouts(roots) if roots else []


def _each_apart(roots: list[Root]) -> Layout:
    names = _distinct({root: (*_trail(root), root.label) for root in roots})
    return Layout({name: [root for root in roots if names[root] == name] for name in in_order(names.values())})


def _are_rivals(one: set[str] | frozenset[str], other: set[str] | frozenset[str]) -> bool:
    return 2 * len(one & other) > min(len(one), len(other)) > 0


def _trail(root: Root) -> list[str]:
    return parts_of(root.path.partition(",")[0])


def _environment_in(label: tuple[str, ...]) -> str:
    return next((part for part in reversed(label) if stage_in(part)), label[0])


def _distinct(trails: dict[Root, tuple[str, ...]]) -> dict[Root, str]:
    """The shortest ends of the trails that tell them apart, without the parts that all have."""
    common = set.intersection(*map(set, trails.values())) if len(trails) > 1 else set()
    own = {
        root: [p for p in trail if p and p not in common] or [p for p in trail if p][-1:]
        for root, trail in trails.items()
    }
    for length in range(1, max(map(len, own.values())) + 1):
        names = {root: "-".join(parts[-length:]) for root, parts in own.items()}
        if len(set(names.values())) == len(names):
            break
    return names


class _Sorter:
    def __init__(self, graph: Graph, importer: str) -> None:
        self._graph, self._importer = graph, importer

    def _weight(self, roots: Iterable[Root]) -> int:
        return max(self._weigh({node for root in roots for node in root.reach}), 1)

    def _weigh(self, nodes: set[str]) -> int:
        return len(nodes) if self._importer == "compose" else self._graph.weight(nodes)

    def layouts(self, roots: list[Root]) -> list[Layout]:
        found = self._sorted(roots)
        charts = [root for root in roots if root.form == "chart" and not root.label]
        if self._importer != "argocd" or len(charts) < max(3, CLEARLY * (len(roots) - len(charts))):
            return found
        if len(found[0].environments) >= len(charts) and not found[0].doubt:
            return found
        apart = _each_apart(charts)
        apart.doubt = "Each chart of Applications may be an environment, or a part of one."
        return [apart, found[0]]

    def _sorted(self, roots: list[Root]) -> list[Layout]:
        families: dict[str, _Family] = {}
        self._label(roots, 0, (), None, families)
        weights = {folder: self._weight(family.labels) for folder, family in families.items()}

        def rank(family: _Family) -> tuple[bool, float, str]:
            # Environments count for more than a heap of files, which is mostly their copy or their base.
            weight: float = weights[family.folder] * (CLEARLY if family.stages and not family.is_guess else 1)
            # A chart's defaults count for less, and its templates hold much that is switched off.
            if all(root.form == "chart" and not root.values for root in family.labels):
                weight /= CLEARLY
            return not any(root.is_cluster for root in family.labels), -weight, family.folder

        ranked = sorted(families.values(), key=rank)
        chosen, rivals = self._gathered(ranked, weights)
        found = list(self._arranged(chosen))
        staged = [family for family in chosen if family.stages]
        commonest = max(Counter(stage for family in staged for stage in family.stages).values(), default=0)
        named = next((other for other in ranked if other.is_listed and not other.is_guess), None)
        if chosen[0].is_guess and named and named not in chosen and not any(r.is_cluster for r in found[0].roots):
            found[0].doubt = f"The environments may be in {_shown(chosen[0])}, or in {_shown(named)}."
            found.append(next(self._arranged([named])))
        if self._importer == "manifests" and not found[0].doubt and commonest == 1 < len(staged):
            found[0].doubt = f"{some(map(_shown, staged))} have different environments."
            found += (next(self._arranged([family])) for family in staged[:_MOST_OTHERS])
        rivals = [family for family in rivals if family.stages or not chosen[0].stages]
        close = [family for family in rivals if CLEARLY * weights[family.folder] > self._weight(found[0].roots)]
        if close:
            found[0].doubt = f"{_shown(close[0])} is another way to deploy what {_shown(chosen[0])} does."
        for family in close[:_MOST_OTHERS]:
            others = [other for other in ranked if other is not family]
            found.append(next(self._arranged(self._gathered([family, *others], weights)[0])))
        return found

    def _label(
        self, roots: list[Root], depth: int, label: tuple[str, ...], family: _Family | None, found: dict[str, _Family]
    ) -> None:
        """Goes down the folders, and notes those parts of each path that name its environment."""
        children: defaultdict[str, list[Root]] = defaultdict(list)
        for root in roots:
            if depth < len(_trail(root)):
                children[_trail(root)[depth]].append(root)
            else:
                own = family or found.setdefault(f"{root.path}/", _Family(f"{root.path}/", is_listed=bool(root.label)))
                own.labels[root] = (*label, root.label) if root.label else label
        if not children:
            return
        trail = _trail(next(iter(children.values()))[0])[:depth]
        named = {name: here for name, here in children.items() if not is_shared(name) or here[0].is_cluster}
        # `clusters/overlays/` only leads on to the list.
        named = {name: here for name, here in named.items() if name not in ("overlays", "envs", "environments")}
        is_named = (bool(trail) and lists_environments(trail[-1])) or 2 * sum(map(is_stage, named)) > len(named)
        # Files in an environment's folder are its parts, and one file alone is no list.
        are_files = all(len(_trail(root)) == depth + 1 and root.path not in self._graph.children for root in roots)
        is_named &= not are_files or (not label and len(roots) > 1)
        are_apart = self._are_apart(list(named.values()))
        # As `web-dev` and `web-prod` in a cluster's folder.
        are_staged = self._importer == "manifests" and not any(map(stage_in, label)) and all(map(stage_in, children))
        affixes = _affixes(list(named)) if are_apart and not is_named else ("", "")
        for name, here in children.items():
            is_listed = name in named and (is_named or are_apart or is_stage(name))
            is_listed &= not label or are_apart or is_stage(name) or lists_environments(trail[-1])
            part = name.removeprefix(affixes[0]).removesuffix(affixes[1]) if is_listed else ""
            part = part or (stage_in(name) if not label or are_staged else "")
            home = family
            if part and not home:
                home = found.setdefault("/".join(trail), _Family("/".join(trail)))
                home.is_listed |= is_listed
                home.is_guess = are_apart and not is_named and not any(map(stage_in, named))
            self._label(here, depth + 1, (*label, part) if part else label, home, found)

    def _are_apart(self, groups: list[list[Root]]) -> bool:
        """Whether sibling folders are clusters, or mostly rivals of one form."""
        if len(groups) < 2:
            return False
        if sum(any(root.is_cluster for root in group) for group in groups) > 1:
            return True
        names = [{name for root in group for name in root.names} for group in groups]
        shapes = [{(root.form, len(_trail(root))) for root in group} for group in groups]
        holders = defaultdict[str, list[int]](list)
        for index, held in enumerate(names):
            for name in held:
                holders[name].append(index)
        rivals = sum(
            any(
                other != index
                and shapes[index] & shapes[other]
                # One Argo CD cannot hold even two of a name.
                and (self._importer == "argocd" or _are_rivals(held, names[other]))
                for name in held
                for other in holders[name]
            )
            for index, held in enumerate(names)
        )
        return 2 * rivals > len(groups)

    def _gathered(self, ranked: list[_Family], weights: dict[str, int]) -> tuple[list[_Family], list[_Family]]:
        """Those that fit the first, and those that are its rivals. The rest are strays."""
        first, chosen, rivals = ranked[0], [ranked[0]], []
        names, stages = first.names, first.stages
        counts = Counter(stage for family in ranked for stage in family.stages)
        if self._importer == "manifests" and stages:
            stages |= {stage for stage, count in counts.items() if count > 1}
        has_clusters = any(root.is_cluster for root in first.labels)
        for family in ranked[1:]:
            is_small = CLEARLY * weights[family.folder] <= weights[first.folder]
            is_new = bool(stages and family.stages) and stages.isdisjoint(family.stages)
            if has_clusters:
                fits = any(root.is_cluster for root in family.labels)
            elif is_new and first.is_listed:
                fits = not is_small
            else:
                fits = 2 * len(family.names & names) <= len(family.names)
                rivals += [] if fits else [family]
            if fits:
                chosen.append(family)
                names, stages = names | family.names, stages | family.stages
        return chosen, rivals

    def _arranged(self, families: list[_Family]) -> Iterator[Layout]:
        labels = {root: label for family in families for root, label in family.labels.items()}
        if self._importer == "flux":
            labels |= {root: (_cluster_name(root),) for root in labels if root.is_cluster and not labels[root]}
        staged = {root: label for root, label in labels.items() if label}
        rest = [root for root in labels if root not in staged]
        if not staged:
            yield from self._unnamed(rest)
            return
        environments = self._environments(staged)
        is_listed = any(family.is_listed for family in families)
        if is_listed and not all(root.values for root in staged):
            # Beside overlays, a base that none of them takes is not deployed.
            rest = [root for root in rest if root.form != "kustomization" or _trail(root)[-1] not in ("base", "bases")]
        if not rest:
            guess = next((f for f in families if f.is_guess and self._importer == "manifests"), None)
            doubt = f"The folders in {_shown(guess)} may be environments, or ways to deploy one." if guess else ""
            yield Layout(environments, doubt or self._doubt_in(environments))
            yield from (Layout({"default": roots}) for roots in list(environments.values())[:_MOST_OTHERS] if guess)
            return
        reached = {node for root in staged for node in root.reach}
        more = self._weigh({node for root in rest for node in root.reach} - reached)
        # What lies among the environments' own files is no stray, however little it adds.
        folders = {folder_of(root.path) for root in staged if root.form == "file"}
        is_beside = any(root.form == "file" and folder_of(root.path) in folders for root in rest)
        everywhere = Layout({name: [*roots, *rest] for name, roots in environments.items()})
        apart = Layout({"default": rest} | environments)
        if self._importer == "flux":
            doubt = f"{rest[0].path} is in no cluster's folder." if CLEARLY * more > self._weight(staged) else ""
            yield Layout(environments, doubt or self._doubt_in(environments))
            yield from self._unnamed(rest) if doubt else ()
        elif is_listed and all(any(map(is_shared, _trail(root)[:-1])) and root.form == "file" for root in rest):
            yield everywhere if self._importer != "manifests" else Layout(environments)
        elif CLEARLY * more <= self._weight(staged) and not is_beside:
            yield Layout(environments)
        elif CLEARLY * self._weight(staged) <= more and not is_listed:
            # A word in a few names, as in `load-test`, makes no environment.
            yield from self._unnamed(list(labels))
        else:
            everywhere.doubt = f"Nothing says which environments {_listed(rest)} should be in."
            yield from (everywhere, apart, Layout(environments))

    def _unnamed(self, roots: list[Root]) -> Iterator[Layout]:
        if self._importer == "flux":
            lifted = self._lifted(roots)
            name = _cluster_name(lifted[0]) if len(lifted) == 1 else "cluster"
            yield Layout({name: lifted}, self._doubt_in({name: lifted}))
        else:
            yield Layout({"default": roots})

    def _doubt_in(self, environments: dict[str, list[Root]]) -> str:
        for roots in environments.values() if self._importer == "flux" else ():
            if len(roots) > 1 and not any(r.is_cluster or _are_rivals(r.names, roots[0].names) for r in roots[1:]):
                return f"Nothing in Git says where Flux starts, and no one folder holds just {_listed(roots)}."
        return ""

    def _lifted(self, roots: list[Root], others: Iterable[Root] = ()) -> list[Root]:
        """A cluster has one entry, so the folder that holds its parts stands for them."""
        folder = posixpath.commonpath([root.path for root in roots]) or "."
        if len(roots) == 1 or any(root.is_cluster for root in roots) or folder in self._graph.resources:
            return roots
        if not self._graph.built(folder).isdisjoint(other.path for other in others if other not in roots):
            return roots
        # It would apply their bases too.
        bases = {node for root in roots for node in self._graph.built(root.path)} & self._graph.kustomizations.keys()
        if any(is_within(base, folder) and not any(is_within(base, root.path) for root in roots) for base in bases):
            return roots
        names, reach = (frozenset().union(*each) for each in zip(*((r.names, r.reach) for r in roots), strict=True))
        return [Root(folder, "folder", names, reach)]

    def _environments(self, labels: dict[Root, tuple[str, ...]]) -> dict[str, list[Root]]:
        # A folder that holds all the stages names none of them.
        tops = {label[0] if len(label) > 1 else "" for label in labels.values()}
        is_wrapped = len(tops) == 1 and all(top and not stage_in(top) for top in tops)
        is_wrapped = is_wrapped and any(stage_in(label[1]) for label in labels.values())
        places: defaultdict[tuple[str, ...], list[Root]] = defaultdict(list)
        for root, label in labels.items():
            places[label[1:] if is_wrapped else label].append(root)
        if self._importer == "flux":
            places.update({label: self._lifted(roots, labels) for label, roots in places.items()})
        has_stages = any(stage_in(label[0]) for label in places)
        groups: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
        for label in places:
            groups[usual(self._group_of(label, list(places)))].append(label)
        found: defaultdict[str, list[Root]] = defaultdict(list)
        for group in groups.values():
            name = Counter(self._group_of(label, list(places)) for label in group).most_common(1)[0][0]
            is_one = self._are_one([places[label] for label in group], group, has_stages=has_stages)
            for label in group:
                found[name if is_one else "-".join(label)] += places[label]
        return {name: sorted(found[name], key=lambda root: root.path) for name in in_order(found)}

    def _group_of(self, label: tuple[str, ...], labels: list[tuple[str, ...]]) -> str:
        """The environment that a place may share: `prod` for `prod/00`, and for `prod-eu` beside `prod-us`."""
        stem = _stem(label)
        is_twin = self._importer in ("flux", "argocd") and stem and sum(_stem(other) == stem for other in labels) > 1
        return stem if is_twin else _environment_in(label)

    def _are_one(self, places: list[list[Root]], labels: list[tuple[str, ...]], *, has_stages: bool) -> bool:
        if len(places) == 1:
            label = labels[0]
            return len(label) == 1 or has_stages or any(map(stage_in, label)) or tells_twins(label[-1])
        if self._importer != "flux":
            roots = [root for here in places for root in here]
            names = [{name for root in here for name in root.names} for here in places]
            if len({root.path for root in roots}) < len(roots):
                return False
            if not any(one & other for one, other in combinations(names, 2)):
                return True
            # Only an Argo CD that starts from one entry can be told from its twin.
            if self._importer != "argocd" or len(roots) > len(places) or any(root.values for root in roots):
                return False
        if all(len(label) > 1 and label[0] == _environment_in(label) for label in labels):
            return has_stages or all(tells_twins(label[-1]) for label in labels)
        runs = [{n for root in roots for node in root.reach for n in self._graph.objects(node)} for roots in places]
        return all(4 * len(one & other) >= 3 * len(one | other) for one, other in combinations(runs, 2))


def _cluster_name(root: Root) -> str:
    name = posixpath.basename(root.path)
    return (
        "cluster"
        if re.fullmatch(r"\.|flux.*|k8s|kubernetes|gitops|manifests|apps|deploy|components|infra.*", name)
        else name
    )


def _stem(label: tuple[str, ...]) -> str:
    splits = (match.start() for match in re.finditer("[-_]", label[0]) if len(label) == 1)
    return next((label[0][:at] for at in splits if tells_twins(label[0][at + 1 :]) and stage_in(label[0][:at])), "")


def _affixes(names: list[str]) -> tuple[str, str]:
    """The words that all start and end with, as `root-` in `root-north` and `root-south`."""
    start = posixpath.commonprefix(names)
    end = posixpath.commonprefix([name[::-1] for name in names])[::-1]
    start, end = re.sub(r"[^-_.]*$", "", start), re.sub(r"^[^-_.]*", "", end)
    return "" if stage_in(start) else start, "" if stage_in(end) else end


def _shown(family: _Family) -> str:
    return family.folder.rstrip("/") or some(sorted({root.path.partition("/")[0] for root in family.labels}), 2)


def _listed(roots: list[Root]) -> str:
    return some(sorted({root.path for root in roots}), 2)
