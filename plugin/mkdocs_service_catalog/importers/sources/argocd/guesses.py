"""Weighs the clusters that an environment's ApplicationSets were only guessed to have, and says what is unknown."""

from collections import Counter
from collections.abc import Iterator

from ...imported import Remark
from ...manifest import Manifest
from ..stages import denotes
from .application import Repository
from .clusters import IN_CLUSTER, LIST_THEM, NOT_IN_GIT, Cluster, Overlays, bears_name, facts_for, marks_read_by
from .sets import Expansion, Generated
from .source import cluster_generators, kind_of, sources_of, within
from .unknowns import OF_CLUSTER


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
    named = {name for name in repository.request.entries if any(denotes(word, name) for word in words)}
    entries = repository.request.entries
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
