"""The variables that only a cluster or a host holds, as the rules give them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...loading.edge import real
from ...model.places import environment_of
from ...model.rules import ClusterRule, EnvironmentRule, Rules, VariableRule
from ..found import Section
from ..imported import Remark


class HeldVariables:
    """For one entry of an environment. A cluster's rule wins over the environment's, and that over the file's."""

    def __init__(self, rules: Rules, place: str, entry: str) -> None:
        environment = environment_of(place)
        self._rules, self._environment = rules, environment
        holding: list[tuple[tuple[str, ...], VariableRule]] = [((), rules)]
        holding += (pair for pair in _named("environments", rules.environments) if pair[1].subject == environment)
        on_clusters = zip(_named("clusters", rules.clusters), rules.clusters, strict=True)
        holding += (pair for pair, cluster in on_clusters if cluster.is_at(place, entry))
        self._givers = {name: (keys, rule) for keys, rule in holding for name in rule.variables}
        self.values = {name: rule.variables[name] for name, (_, rule) in self._givers.items()}

    def take(self, name: str) -> str | None:
        """For a variable that is asked for, and that Git leaves open."""
        if name in self._givers:
            self._givers[name][1].mark_used("variables", name)
        else:
            self._rules.proposals.variables.add((self._environment, name))
        return self.values.get(name)

    def sections(self, names: Iterable[str]) -> list[Section]:
        """Where these are written, the closest rule first."""
        places = sorted({self._givers[name][0] for name in names}, key=lambda keys: (not keys, keys))
        return [Section(real(self._rules.file or Path()), (*keys, "variables")) for keys in places]


def _named(
    section: str, rules: Iterable[EnvironmentRule | ClusterRule]
) -> Iterator[tuple[tuple[str, ...], VariableRule]]:
    """With the keys that an outline of the file has for each."""
    seen = Counter[str]()
    for rule in rules:
        seen[rule.name] += 1
        yield (section, rule.name if seen[rule.name] == 1 else f"{rule.name}#{seen[rule.name]}"), rule


def from_rules(names: Iterable[str]) -> Iterator[str]:
    """The caveat for a service that uses these."""
    if listed := "`, `".join(sorted(names)):
        yield Remark(f"Taken from the catalog's rules, as Git does not show them: `{listed}`.")
