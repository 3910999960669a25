"""The Applications that an ApplicationSet makes, also for clusters that can only be guessed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ....model.tree import Tree
from ...imported import Remark
from ...manifest import Manifest
from ...render.boundary import NotInspected
from ...render.values import merged, values_in
from ..names import denotes
from .application import Repository
from .clusters import (
    ANNOTATIONS,
    IN_CLUSTER,
    LIST_THEM,
    NOT_IN_GIT,
    Cluster,
    Overlays,
    bears_name,
    facts_among,
    facts_for,
    facts_kept_by,
    labels_for,
    marks_read_by,
)
from .generators import MOST_APPLICATIONS, Generators, Parameters, Syntax, TooMany, flattened
from .source import cluster_generators, kind_of, patched, sources_of, unfollowed, within
from .unknowns import OF_CLUSTER, variable_for

_TAKEN = "service-catalog-cluster"
"""A parameter of ours, which tells after any matrix or merge which cluster the others are for."""
_ROUNDS = 3
"""A path may lead to a file that names further paths."""


@dataclass(frozen=True, eq=False)
class Generated:
    application: Manifest
    parameters: dict[str, str]
    cluster: Cluster | None = None
    """Where a cluster generator gave it."""
    seed: Cluster | None = None
    """That cluster as it was before the generator's selector said more of it."""

    @property
    def is_guessed(self) -> bool:
        return bool(self.cluster and self.cluster.is_guessed)


class Expansion:
    """Of one ApplicationSet in one environment."""

    def __init__(self, manifest: Manifest, known: list[Cluster], repository: Repository) -> None:
        """`known` are the clusters that Git's Secrets or the rules give."""
        self._manifest, self._known, self._own, self._overlays = manifest, known, repository.own, repository.overlays
        self._syntax = Syntax(manifest.spec, repository.tools.templating)
        self._read = marks_read_by(manifest.spec)
        self._taken: list[tuple[Cluster, Cluster]] = []
        self.generated: list[Generated] = []
        self.problem = ""
        """Why there may be more."""

    def run(self) -> "Expansion":
        # An empty one gives nothing. Such a set is a template for another operator.
        for generator in filter(Tree.mapping, self._manifest.spec.each("generators")):
            try:
                self.generated += self._of(generator)
            except NotInspected as error:
                self.problem = self.problem or str(error)
            if len(self.generated) > MOST_APPLICATIONS:
                raise TooMany
        # With no Application to carry a caveat, the set itself must.
        self.problem = self.problem or (
            "" if self.generated else next(unfollowed(self._manifest.spec, "spec", holder="ApplicationSet"), "")
        )
        return self

    def _of(self, generator: Tree) -> list[Generated]:
        listing, known = cluster_generators(generator), self._known
        declared = [cluster for cluster in known if cluster.is_declared]
        is_listed = any(each.server == IN_CLUSTER["server"] or each.name == IN_CLUSTER["name"] for each in known)
        # Where templates read labels, Argo CD's own cluster will have been given a Secret, like any other.
        if not is_listed and (declared or not self._read):
            known = [*known, Cluster(IN_CLUSTER, is_guessed=not declared)]
        if not listing or declared:
            found = self._made(generator, known)[0]
            # Git often holds the Secret of Argo CD's own cluster alone.
            if found or not listing or any(cluster.server != IN_CLUSTER["server"] for cluster in declared):
                return found
        if any(settings.flag("flatList") for settings in listing):
            self.problem = self.problem or ("" if self._known else f"{NOT_IN_GIT}. {LIST_THEM}")
            return self._made(generator, known)[0]
        taken = len(self._taken)
        found = self._guessed(generator, known)
        if any(each.cluster and each.cluster.rule for each in found):
            return [each for each in found if each.cluster and (each.cluster.name or each.cluster.server)]
        found += self._despite_rules(generator, known)
        if not found and len(self._taken) > taken:
            raise NotInspected(f"{NOT_IN_GIT}, and without their names or labels it gives nothing. {LIST_THEM}")
        return found

    def _despite_rules(self, generator: Tree, known: list[Cluster]) -> list[Generated]:
        """Where it selects none of the rules' clusters, they may omit a label. The set or its paths then tell which."""
        doubted = [replace(each, is_guessed=True) for each in known if each.rule and not each.is_guessed]
        hinted = list(self._hinted(generator)) if doubted else []
        return [
            each
            for clusters in _batches(generator, doubted)
            for each in self._made(generator, clusters)[0]
            if (cluster := each.cluster)
            and (any(map(cluster.is_named_by, hinted)) or self._overlays.has_files_of(cluster, each.application))
        ]

    def _guessed(self, generator: Tree, known: list[Cluster]) -> list[Generated]:
        """For the clusters that are named anywhere, and for one that stands for any other."""
        later = [facts_for(settings.at("selector")) for settings in cluster_generators(generator)[1:]]
        named = [facts for facts in self._hinted(generator) if not any(cluster.is_named_by(facts) for cluster in known)]
        waiting = [*known, *(Cluster(facts, is_guessed=True) for facts in (*named, *later, {}))]
        start = self._start_of_paths(generator)
        tried, found = set[str](), list[Generated]()
        for _ in range(_ROUNDS):
            waiting = [
                each if each.facts == IN_CLUSTER else replace(each, facts=start | each.facts) for each in waiting
            ]
            fresh = {key: each for each in waiting if (key := str(sorted(each.facts.items()))) not in tried}
            tried |= fresh.keys()
            waiting = []
            for clusters in _batches(generator, list(fresh.values())):
                made, paths = self._made(generator, clusters)
                found += (each for each in made if each.cluster)
                waiting += (cluster for path in paths for cluster in self._reached(*path))
                if max(len(found), len(waiting)) > MOST_APPLICATIONS:
                    raise TooMany
        return _best_known(found)

    def _start_of_paths(self, generator: Tree) -> dict[str, str]:
        """An annotation often names the folder that all paths start from. The first path that fits tells which."""
        keys = [key for key in self._read if key.startswith(ANNOTATIONS)]
        for _, path, _ in self._made(generator, [Cluster({}, is_guessed=True)])[1] if keys else ():
            for key in (key for key in keys if path.startswith(variable_for(key))):
                if len(starts := {facts[key] for facts in self._overlays.reached_by(path, self._read)}) == 1:
                    return {key: starts.pop()}
        return {}

    def _hinted(self, generator: Tree) -> Iterator[dict[str, str]]:
        """The clusters that a merge's other generators or a selector name."""
        generators = Generators(self._syntax, self._own, lambda _: [])
        for merge in (each.at("merge") for each in within(generator) if cluster_generators(each)):
            for sibling in (each for each in merge.each("generators") if not cluster_generators(each)):
                found = (facts_among(each, merge.texts("mergeKeys")) for each in generators.run(sibling))
                yield from filter(None, found)
        yield from (facts for each in within(generator) for facts in facts_kept_by(each.at("selector")))

    def _reached(self, seed: Cluster, path: str, is_needed: bool) -> list[Cluster]:
        reached = self._overlays.reached_by(path, self._read)
        if seed.name:
            # That there is a folder for a label does not say that this cluster has the label.
            is_sure = len(reached) == 1 and (is_needed or bears_name(path, seed.name))
            return [seed.knowing(reached[0])] if is_sure else []
        ruled = {cluster.name: cluster for cluster in self._known}
        return [
            Cluster(facts, is_guessed=True) if "name" in facts else seed.knowing(facts)
            for facts in reached
            if facts.get("name") not in ruled
        ]

    def _made(
        self, generator: Tree, clusters: list[Cluster]
    ) -> tuple[list[Generated], list[tuple[Cluster, str, bool]]]:
        """Also the paths that hold a cluster's variables, each with that cluster and whether it is needed."""
        selectors = [settings.get("selector") for settings in cluster_generators(generator)]
        later = [selector for selector in selectors if selector != selectors[0]]
        generators = Generators(self._syntax, self._own, partial(self._listed, clusters, later))
        each = generators.run(generator)
        plain = [{key: value for key, value in parameters.items() if key != _TAKEN} for parameters in each]
        applications = _applications(self._manifest, generator, self._syntax, plain)
        made = [
            Generated(application, flattened(parameters), *self._cluster_of(marked))
            for application, parameters, marked in zip(applications, plain, each, strict=True)
        ]
        paths = [(self._cluster_of(outer)[1], path, True) for path, outer in generators.searched]
        paths += [(one.seed, *read) for one in made if one.seed for read in self._overlays.read_by(one.application)]
        return made, [(seed, path, is_needed) for seed, path, is_needed in paths if seed and OF_CLUSTER.search(path)]

    def _listed(self, clusters: list[Cluster], later: list[Any], settings: Tree) -> list[Parameters]:
        """A guessed cluster is taken to have the labels that the first selector asks for, and no others."""
        selector, found = settings.at("selector"), []
        is_first = selector.data not in later
        for seed in (each for each in clusters if each.is_selected(selector, labels_for(selector) if is_first else {})):
            self._taken.append((seed.knowing(facts_for(selector)), seed))
            mark = {_TAKEN: str(len(self._taken) - 1)} if is_first and not settings.flag("flatList") else {}
            found.append(self._syntax.shaped(self._taken[-1][0].parameters(self._read) | mark))
            if seed.rule:
                seed.rule.mark_used()
        return found

    def _cluster_of(self, parameters: Parameters) -> tuple[Cluster, Cluster] | tuple[None, None]:
        return self._taken[int(parameters[_TAKEN])] if _TAKEN in parameters else (None, None)


def _batches(generator: Tree, clusters: list[Cluster]) -> list[list[Cluster]]:
    """A merge needs keys that differ, which the variables of two clusters do not."""
    merges = (each.texts("merge", "mergeKeys") for each in within(generator) if kind_of(each) == "merge")
    is_by_name = all({"name", "nameNormalized"}.intersection(keys) for keys in merges)
    counts = Counter(cluster.name for cluster in clusters)
    together = [cluster for cluster in clusters if is_by_name and cluster.name and counts[cluster.name] == 1]
    return list(filter(None, [together, *([cluster] for cluster in clusters if cluster not in together)]))


def _best_known(found: list[Generated]) -> list[Generated]:
    """A named cluster counts once, with the most that is known of it."""
    seeds = sorted((each.seed for each in found if each.seed), key=lambda seed: len(seed.facts))
    best = {seed.name: seed for seed in seeds}
    return [each for each in found if each.seed and (not each.seed.name or each.seed == best[each.seed.name])]


def caveats_of_set(manifest: Manifest) -> Iterator[str]:
    """What holds for each of its Applications."""
    yield from dict.fromkeys(unfollowed(manifest.spec, "spec", holder="ApplicationSet"))
    if (policy := manifest.spec.text("syncPolicy", "applicationsSync")) in ("create-only", "create-delete"):
        yield f"Its ApplicationSet is {policy}, so the cluster may hold an earlier form of its Application."
    if manifest.spec.each("ignoreApplicationDifferences"):
        yield "Its ApplicationSet has ignoreApplicationDifferences, so the cluster may hold other values there."


def _applications(manifest: Manifest, generator: Tree, syntax: Syntax, each: list[Parameters]) -> Iterator[Manifest]:
    spec = manifest.spec
    own = _stated(generator.at(kind_of(generator), "template"))
    template = _without_nulls(merged([spec.get("template") if spec.has("template") else {}, own]))
    head = {"apiVersion": manifest.text("apiVersion"), "kind": "Application"}
    for filled, patch in syntax.fill([template, spec.text("templatePatch")], each):
        # Whatever a patch says, Argo CD keeps the project, and puts the Application beside its set.
        kept = {
            "metadata": {"namespace": manifest.namespace},
            "spec": {"project": Tree(filled).text("spec", "project")},
        }
        application = Manifest(merged([patched(filled, values_in("templatePatch", patch.encode())), kept]) | head)
        if not application.name or "{{" in application.name or "<no value>" in application.name:
            raise NotInspected("Its template's name needs a parameter that its generator lacks.", broken=True)
        yield application


def _stated(tree: Tree) -> dict[str, Any]:
    """A generator's own template must repeat the required keys, and leaves them empty to keep those of the set."""
    items = ((key, _stated(tree.at(key)) if tree.has(key) else tree.get(key)) for key in tree.mapping())
    return {key: value for key, value in items if value not in ("", None)}


def _without_nulls(value: Any) -> Any:
    """Argo CD loses these as it fills in a template, so that one in `valuesObject` removes no default."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def likely(
    expansions: list[Expansion], environment: str, repository: Repository
) -> Iterator[tuple[list[Generated], str]]:
    """For each set, the Applications that are kept, and why there may be more.

    A list in a shared base names the clusters of all environments. One that more sets lack a folder for than have one
    is of another environment, also for a set that would give it the common folder. So is one whose folder a set
    has only under another environment's name.
    """
    overlays, votes = repository.overlays, Counter[str]()
    guessed = [each for expansion in expansions for each in expansion.generated if each.is_guessed]
    lacking = {each: overlays.lacking(each.application) for each in guessed}
    for each in guessed:
        if each.cluster and lacking[each]:
            votes[each.cluster.name] -= bears_name(lacking[each], each.cluster.name)
        elif each.cluster:
            votes[each.cluster.name] += overlays.has_files_of(each.cluster, each.application)
    foreign = {name for expansion in expansions for name in _of_other_stages(expansion, lacking, overlays)}

    def is_kept(each: Generated) -> bool:
        if not each.cluster or not each.is_guessed:
            return True
        is_voted_out = (votes[each.cluster.name] < 0 or each.cluster.name in foreign) and not each.cluster.rule
        return not (lacking[each] or is_voted_out or _is_elsewhere(each.cluster, environment, repository))

    for expansion in expansions:
        kept = list(filter(is_kept, expansion.generated))
        missing = [] if kept else [lacking[each] for each in expansion.generated if lacking[each]]
        yield kept, expansion.problem or (_why_none(missing[-1]) if missing else "")


def _of_other_stages(expansion: Expansion, lacking: dict[Generated, str], overlays: Overlays) -> set[str]:
    paths = [(each.cluster.name, lacking[each]) for each in expansion.generated if each.cluster and each.is_guessed]
    moved = {name for name, path in paths if bears_name(path, name) and overlays.is_of_another_stage(path)}
    return moved - {name for name, path in paths if not path}


def _is_elsewhere(cluster: Cluster, environment: str, repository: Repository) -> bool:
    """The rules put it in another environment, or it has another's name for its own or for a label."""
    if cluster.rule:
        return False
    if any(rule.name == cluster.name for rule in repository.request.rules.clusters):
        return True
    words = [*cluster.name.split("-"), *cluster.labels.values()]
    entries = repository.request.entries
    named = {name for name in entries if any(denotes(word, name) for word in words)}
    # Each environment may have an Argo CD of its own, which also serves a cluster that is named for another.
    return environment not in named and any(entries[name] == entries[environment] for name in named)


def _why_none(path: str) -> str:
    if OF_CLUSTER.search(path):
        return f"{NOT_IN_GIT}, and none of its paths fits {path}. {LIST_THEM}"
    return f"{NOT_IN_GIT}, and for any cluster it would read {path}, which the repository lacks."


def labels_asked_by(manifest: Manifest) -> dict[str, str]:
    """Those that every cluster of the set has."""
    listing = (found[0] for each in manifest.spec.each("generators") if (found := cluster_generators(each)))
    asked = [set(Cluster(facts_for(settings.at("selector"))).labels.items()) for settings in listing]
    return {key: text for key, text in sorted(set.intersection(*asked) if asked else ()) if "{{" not in key + text}


def caveats_of_guess(manifest: Manifest, generated: Generated) -> Iterator[str]:
    """What is not known of an Application for want of its cluster's Secret."""
    if not generated.cluster or generated.cluster.is_declared:
        return
    listing = [settings for each in manifest.spec.each("generators") for settings in cluster_generators(each)]
    wanted = ", ".join(map("=".join, labels_asked_by(manifest).items()))
    if generated.is_guessed and not generated.cluster.rule:
        yield Remark(
            f"Git does not hold the clusters that its ApplicationSet selects{f' ({wanted})' if wanted else ''}. It is "
            "shown for those that the set or its paths name, if Argo CD knows and selects them, and otherwise as any "
            "cluster would get it. List the clusters in catalog-rules.yaml to be sure."
        )
    elif generated.is_guessed:
        yield Remark(
            f"Its ApplicationSet may select clusters by labels{f' ({wanted})' if wanted else ''}, which "
            "catalog-rules.yaml does not give this cluster. It is shown as if it had them."
        )
    if any(OF_CLUSTER.fullmatch(source.text("repoURL")) for source in sources_of(generated.application)):
        yield "Only its cluster's Secret names its repository, which was taken to be this one."
    elif any(OF_CLUSTER.fullmatch(source.text("targetRevision")) for source in sources_of(generated.application)):
        yield "Only its cluster's Secret names its revision, so the cluster may run another than is shown."
    merges = (each for one in manifest.spec.each("generators") for each in within(one) if kind_of(each) == "merge")
    by_label = any(key.startswith("metadata.") for each in merges for key in each.texts("merge", "mergeKeys"))
    is_overridden = by_label or len(listing) > len(manifest.spec.each("generators"))
    is_unread = not generated.cluster.facts.keys() >= set(marks_read_by(manifest.spec))
    if generated.cluster.facts != IN_CLUSTER and (is_unread or (is_overridden and generated.is_guessed)):
        yield "Its settings depend on its cluster's labels or annotations, which Git does not hold."
