"""The clusters that a cluster generator lists: those in Git, else those that the rules or the repository name."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ....model.rules import ClusterRule
from ....model.tree import Tree
from ...checkout import Checkout, is_aside
from ...manifest import Manifest
from ...render.secrecy import CLUSTER_LABEL
from ..names import stage_in
from ..paths import expression_of, folders_holding
from .generators import Parameters, flattened, normalized, selects, templates_in
from .own_sources import OwnSources
from .source import sources_of
from .unknowns import OF_CLUSTER, variable_for

IN_CLUSTER = {"name": "in-cluster", "server": "https://kubernetes.default.svc"}
LABELS, ANNOTATIONS = "metadata.labels.", "metadata.annotations."
_MARKS = (LABELS, ANNOTATIONS)
NOT_IN_GIT = "Git does not hold the clusters that its generator lists"
LIST_THEM = "List them under clusters in catalog-rules.yaml."

_READ = re.compile(r"""metadata"?[. ]+"?(labels|annotations)"?(?:\.([\w./-]*\w)|\s+"([^"]+)")""")
_SHARED = re.compile(r"(?:.*-)?(?:bases?|common|shared|defaults?|templates?|components?|values|all|crds?|patches)")
_MOST_KEPT = 200
_NAME = r"[a-z0-9][a-z0-9._-]*"


@dataclass(frozen=True)
class Cluster:
    facts: dict[str, str]
    """What is known of it, by the names of the generator's parameters, such as `metadata.labels.region`."""
    is_guessed: bool = False
    """Nothing says that it exists, or that it has the labels that the generator selects."""
    is_declared: bool = False
    """Git holds its Secret, so it has nothing but its facts."""
    rule: ClusterRule | None = field(default=None, compare=False)

    @classmethod
    def of_secret(cls, secret: Tree) -> "Cluster":
        return cls(flattened(secret.data), is_declared=True)

    @classmethod
    def of_rule(cls, rule: ClusterRule) -> "Cluster":
        stated = {"name": rule.name, "metadata": {"labels": rule.labels, "annotations": rule.annotations}}
        facts = flattened(stated) | ({"server": rule.server} if rule.server else {})
        return cls(facts, is_guessed=not rule.labels, rule=rule)

    @property
    def name(self) -> str:
        return self.facts.get("name", "")

    @property
    def server(self) -> str:
        return self.facts.get("server", "")

    @property
    def labels(self) -> dict[str, str]:
        return {key.removeprefix(LABELS): text for key, text in self.facts.items() if key.startswith(LABELS)}

    def is_named_by(self, facts: dict[str, str]) -> bool:
        return facts.get("name") in (self.name, normalized(self.name)) or facts.get("server") == self.server

    def knowing(self, facts: dict[str, str]) -> "Cluster":
        return replace(self, facts=self.facts | facts)

    def is_selected(self, selector: Tree, assumed: dict[str, str]) -> bool:
        """Argo CD's own cluster has no Secret, and so no labels, unless someone gives it one."""
        if self.facts == IN_CLUSTER:
            return not selector.mapping("matchLabels") and not selector.each("matchExpressions")
        return selects(selector, (assumed if self.is_guessed else {}) | self.labels | {CLUSTER_LABEL: "cluster"})

    def parameters(self, read: Iterable[str]) -> Parameters:
        """As Go templates get them. `read` names the labels and annotations that are asked for."""
        is_whole = self.is_declared or self.facts == IN_CLUSTER
        unknown = {key: variable_for(key) for key in ("name", "server", *read) if not is_whole}
        found: dict[str, Any] = {"project": ""}
        for key, text in (unknown | self.facts).items():
            if key.startswith("metadata."):
                _, section, name = key.split(".", 2)
                found.setdefault("metadata", {}).setdefault(section, {})[name] = text
            else:
                found[key] = text
        return found | {"nameNormalized": normalized(self.name) if self.name else found["name"]}


def labels_for(selector: Tree) -> dict[str, str]:
    """Some that it would select, if any would do."""
    asked = (rule for rule in selector.each("matchExpressions") if rule.text("operator") in ("In", "Exists"))
    return {rule.text("key"): next(iter(rule.texts("values")), "") for rule in asked} | selector.mapping("matchLabels")


def facts_for(selector: Tree) -> dict[str, str]:
    """What holds for each cluster that it selects."""
    rules = (rule for rule in selector.each("matchExpressions") if rule.text("operator") == "In")
    labels = {rule.text("key"): rule.texts("values")[0] for rule in rules if len(rule.texts("values")) == 1}
    labels |= selector.mapping("matchLabels")
    return {LABELS + key: text for key, text in labels.items() if key != CLUSTER_LABEL}


def facts_among(parameters: Parameters, keys: list[str]) -> dict[str, str]:
    """What a merge's keys say of the cluster that another generator's parameters are for."""
    given = flattened(parameters)
    facts = {"name" if key == "nameNormalized" else key: str(given[key]) for key in keys if key in given}
    return {key: text for key, text in facts.items() if key in ("name", "server") or key.startswith(_MARKS)}


def facts_kept_by(selector: Tree) -> list[dict[str, str]]:
    """Of the clusters that a selector of parameters lets through. It names them as a merge's keys do."""
    each = [selector.mapping("matchLabels")]
    for rule in (rule for rule in selector.each("matchExpressions") if rule.text("operator") == "In"):
        each = [one | {rule.text("key"): text} for one in each for text in rule.texts("values")][:_MOST_KEPT]
    return list(filter(None, (facts_among(one, list(one)) for one in each)))


def marks_read_by(spec: Tree) -> list[str]:
    """The labels and annotations of a cluster that an ApplicationSet's templates read."""
    found = (each for text in templates_in(spec.data) for each in _READ.finditer(text))
    return list(dict.fromkeys(f"metadata.{each[1]}.{each[2] or each[3]}" for each in found))


class Overlays:
    """What the repository's paths say of clusters, as `web/north` does where a template has `web/{{name}}`."""

    def __init__(self, checkout: Checkout, own: OwnSources) -> None:
        self._checkout, self._own = checkout, own

    @cached_property
    def _paths(self) -> set[str]:
        """Files, and the folders that hold any."""
        return folders_holding(self._checkout.files).union(self._checkout.files)

    def read_by(self, application: Manifest) -> Iterator[tuple[str, bool]]:
        """Its folders and values files in this repository, each with whether it fails without."""
        sources = sources_of(application)
        own = [s for s in sources if self._own.is_here(s.text("repoURL"), s.text("targetRevision"))]
        references = {f"${source.text('ref')}" for source in own}
        for source in sources:
            folder = source.text("path").lstrip("/") if source in own and not source.text("chart") else ""
            if folder:
                yield posixpath.normpath(folder), True
            for name in source.texts("helm", "valueFiles"):
                start, _, rest = name.partition("/")
                if start in references or (folder and not re.match(r"\$\w|\w+://", name)):
                    path = rest if start in ("", *references) else f"{folder}/{name}"
                    yield posixpath.normpath(path), not source.flag("helm", "ignoreMissingValueFiles")

    def lacking(self, application: Manifest) -> str:
        """A path that it needs and the repository does not have."""
        needed = (path for path, is_needed in self.read_by(application) if is_needed)
        return next(
            (path for path in needed if path not in self._paths and not re.search(r"[*?[]|\$\{?ARGO", path)), ""
        )

    def is_of_another_stage(self, path: str) -> bool:
        """Whether the repository has this path with another environment's folder in place of its own."""
        parts = path.split("/")
        return any(
            "/".join([other, *parts[index + 1 :]]) in self._paths
            for index, part in enumerate(parts[:-1])
            if stage_in(part)
            for other in self._stages.get("/".join(parts[:index]), ())
        )

    @cached_property
    def _stages(self) -> dict[str, list[str]]:
        """By folder, those in it that are named for an environment."""
        found: dict[str, list[str]] = {}
        for path in (path for path in self._paths if stage_in(posixpath.basename(path))):
            found.setdefault(posixpath.dirname(path), []).append(path)
        return found

    def has_files_of(self, cluster: Cluster, application: Manifest) -> bool:
        paths = (path for path, _ in self.read_by(application))
        return any(bears_name(path, cluster.name) and path in self._paths for path in paths)

    def reached_by(self, path: str, read: Iterable[str]) -> list[dict[str, str]]:
        """For a path with a cluster's variables, the facts that would make it one of the repository's."""
        parameters = {variable_for(key): key for key in ("name", *read)}
        variables = list(dict.fromkeys(OF_CLUSTER.findall(path)))
        if not variables or not parameters.keys() >= set(variables):
            return []
        pattern = re.compile(_pattern_of(path, variables))
        matches = filter(None, map(pattern.fullmatch, sorted(self._paths)))
        reached = {tuple(found.groups()) for found in matches if is_aside(path) or not is_aside(found[0])}
        each = (dict(zip(map(parameters.__getitem__, variables), texts, strict=True)) for texts in sorted(reached))
        return [facts for facts in each if not any(map(_SHARED.fullmatch, facts.values()))]


def bears_name(path: str, name: str) -> bool:
    return bool(name and re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", path))


def _pattern_of(path: str, variables: list[str]) -> str:
    """With a group for each variable. An annotation at the start is often a folder with its slash, or empty."""
    first = next((each for each in variables if path.startswith(each) and "CLUSTER_ANNOTATIONS" in each), "")
    fields = {each: (each[2:-1], ".*" if each == first else _NAME) for each in variables}
    return expression_of(path, {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}, fields)
