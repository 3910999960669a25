"""A place is an environment, such as `prod`, or one cluster of it, such as `prod on 00`.

Whatever takes the name of an environment takes a place too. Asked about a whole environment, it answers for all its
clusters together.
"""

from collections.abc import Collection, Iterable, Sequence

from .tree import Tree

OWN_CLUSTER = "in-cluster"
"""The name, beside others, of the cluster that the deploying tool runs on. Alone it has none."""
ANY_CLUSTER = "any other cluster"
MOST_COLUMNS = 5
"""With more environments, a table has a line for each value in place of a column for each environment."""
_MOST_NAMED = 3


class OnCluster(str):
    """Known by its type, not by its spelling: someone may have called an environment `prod on AWS`."""

    environment: str
    cluster: str

    def __new__(cls, environment: str, cluster: str) -> "OnCluster":
        place = super().__new__(cls, f"{environment} on {cluster or OWN_CLUSTER}")
        place.environment, place.cluster = environment, "" if cluster == OWN_CLUSTER else cluster
        return place

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.environment, self.cluster


def environment_of(place: str) -> str:
    return place.environment if isinstance(place, OnCluster) else place


def environments_of(places: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(environment_of, places)))


def places_on(environment: str, clusters: Collection[str]) -> list[str]:
    return [OnCluster(environment, cluster) for cluster in clusters] if len(clusters) > 1 else [environment]


def stands_for_any(cluster: str) -> bool:
    """Git does not name the clusters that it stands for."""
    return cluster.startswith("any ")


def named_first(clusters: Iterable[str]) -> list[str]:
    return sorted(clusters, key=lambda cluster: (stands_for_any(cluster), cluster))


def listed(clusters: Sequence[str]) -> str:
    """Nothing for the tool's own cluster alone."""
    if len(clusters) == 1:
        return "any cluster" if clusters[0] == ANY_CLUSTER else clusters[0]
    return ", ".join(cluster or OWN_CLUSTER for cluster in clusters)


def first_few(places: Sequence[str]) -> Sequence[str]:
    """Those to name where there is no room for thirty."""
    return places if len(places) <= MOST_COLUMNS else places[:_MOST_NAMED]


def is_among(place: str, names: Collection[str]) -> bool:
    """Whether the names include the place, its environment, or one of its clusters."""
    if place in names:
        return True
    if isinstance(place, OnCluster):
        return place.environment in names
    start = f"{place} on "
    return any(name.startswith(start) for name in names)


def deployments_of(entry: Tree) -> list[Tree]:
    """What a catalog's entry states for each environment, and for each cluster."""
    environments = [entry.at("environments", name) for name in entry.mapping("environments")]
    return environments + [here.at("clusters", name) for here in environments for name in here.mapping("clusters")]


def shortest(places: Collection[str], every: Iterable[str]) -> list[str]:
    """An environment's name stands for its clusters, where all of them are among `places`."""
    if not any(isinstance(place, OnCluster) for place in places):
        return list(places)
    partial = {environment_of(place) for place in every if place not in places}
    return list(dict.fromkeys(place if environment_of(place) in partial else environment_of(place) for place in places))
