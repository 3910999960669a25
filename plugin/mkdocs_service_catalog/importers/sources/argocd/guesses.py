"""Weighs the clusters that an environment's ApplicationSets were only guessed to have."""

from collections import Counter
from collections.abc import Iterator

from .application import Repository
from .clusters import Cluster, bears_name, denotes
from .sets import Expansion, Generated
from .unknowns import OF_CLUSTER

LIST_THEM = "List them under clusters in catalog-rules.yaml."


def likely(
    expansions: list[Expansion], environment: str, repository: Repository
) -> Iterator[tuple[list[Generated], str]]:
    """For each set, the Applications that are kept, and why there may be more.

    A list in a shared base names the clusters of all environments. One that more sets lack a folder for than have one
    is of another environment, also for a set that would give it the common folder.
    """
    overlays, votes = repository.overlays, Counter[str]()
    guessed = [each for expansion in expansions for each in expansion.generated if each.is_guessed]
    lacking = {each: overlays.lacking(each.application) for each in guessed}
    for each in guessed:
        if each.cluster and lacking[each]:
            votes[each.cluster.name] -= bears_name(lacking[each], each.cluster.name)
        elif each.cluster:
            votes[each.cluster.name] += overlays.has_files_of(each.cluster, each.application)

    def is_kept(each: Generated) -> bool:
        if not each.cluster or not each.is_guessed:
            return True
        is_voted_out = votes[each.cluster.name] < 0 and not each.cluster.rule
        return not (lacking[each] or is_voted_out or _is_elsewhere(each.cluster, environment, repository))

    for expansion in expansions:
        kept = list(filter(is_kept, expansion.generated))
        missing = [] if kept else [lacking[each] for each in expansion.generated if lacking[each]]
        yield kept, expansion.problem or (_why_none(missing[-1]) if missing else "")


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
    start = "Git does not hold the clusters that its generator lists"
    if OF_CLUSTER.search(path):
        return f"{start}, and none of its paths fits {path}. {LIST_THEM}"
    return f"{start}, and for any cluster it would read {path}, which the repository lacks."
