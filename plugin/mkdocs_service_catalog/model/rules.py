"""`catalog-rules.yaml`: what a repository's people know, and its files do not say."""

import mmap
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from ..diagnostics import Location
from .fields import NO_ITEMS, NO_NAMES, ByName, Many, Record, Text
from .link_patterns import checked_fields, checked_pattern
from .places import OnCluster, environment_of
from .platform import Key, Place
from .proposals import Proposals

_SUBJECTS = ("chart", "kind", "name", "path", "text")


def _key_path(text: str) -> str:
    if not all(text.split(".")):
        raise ValueError('it must be keys with dots between them, as in "web.image"')
    return text


KeyPaths = Many[Annotated[Text, AfterValidator(_key_path)]]
"""Keys with dots between them. `*` stands for any one key."""


class Rule(Record):
    """Knows its line, and whether an import has had a use for it."""

    _place: Place | None = PrivateAttr(None)
    _marks: dict[tuple[Key, ...], memoryview] = PrivateAttr(default_factory=dict)

    @property
    def subject(self) -> str:
        """What it is to match."""
        return next((str(value) for key, value in self if key in _SUBJECTS and value), "")

    @property
    def parts(self) -> list[tuple[str, ...]]:
        """The keys that can each match nothing, though the rule as a whole matches."""
        return []

    def mark_used(self, *part: str) -> None:
        """Marks the whole rule, and one of its parts if that is named. Threads and forked workers may call it."""
        for key in {(), part} & self._marks.keys():
            self._marks[key][0] = 1

    def is_used(self, *part: str) -> bool:
        return part in self._marks and bool(self._marks[part][0])

    def at(self, *keys: Key) -> Location | None:
        """None for a rule that no file holds."""
        return self._place.at(*keys) if self._place else None


class KeyRule(Rule):
    """Which keys hold what."""

    image: KeyPaths = NO_ITEMS
    """The container's image."""
    tag: KeyPaths = NO_ITEMS
    """The image's tag, where that has a key of its own."""
    host: KeyPaths = NO_ITEMS
    """The hostnames that it serves."""
    replicas: KeyPaths = NO_ITEMS
    """The number of pods."""
    variables: KeyPaths = NO_ITEMS
    """The environment variables."""
    schedule: KeyPaths = NO_ITEMS
    """The schedule of a job."""
    owner: KeyPaths = NO_ITEMS
    """The team that answers for it."""
    code: KeyPaths = NO_ITEMS
    """The address of its code."""
    services: Many[Text] = NO_ITEMS
    """The Services that it makes. `{name}` is its own name, and a `*` at the end any rest."""
    secrets: Many[Text] = NO_ITEMS
    """The Secrets that it makes, named likewise."""

    @property
    def parts(self) -> list[tuple[str, ...]]:
        return [
            (key,) for key, paths in self if isinstance(paths, list) and paths and key not in ("services", "secrets")
        ]


class ChartRule(KeyRule):
    """What the keys of a chart's values mean. Each is a path such as `web.image`, in which `*` is any one key."""

    chart: Text
    """The chart's name or path. `*` stands for any text."""


class KindRule(KeyRule):
    """What a custom kind wraps, or what its keys mean. Each is a path such as `spec.template`."""

    kind: Text
    """As its objects give it."""
    group: Text = ""
    """Its API group. Defaults to any."""
    workload: KeyPaths = NO_ITEMS
    """A pod's template, or a Deployment's spec."""
    route: KeyPaths = NO_ITEMS
    """The spec of an Ingress or an HTTPRoute."""


class VariableRule(Rule):
    variables: ByName[Text] = NO_NAMES
    """Values that only the cluster holds. What Git sets wins."""

    @property
    def parts(self) -> list[tuple[str, ...]]:
        return [("variables", name) for name in self.variables]


class EnvironmentRule(VariableRule):
    """What holds for each cluster of an environment."""

    name: Text
    """As in `--env`."""


class ClusterRule(VariableRule):
    """A cluster that exists."""

    name: Text
    """As Argo CD knows it."""
    environment: Text = ""
    """The environment that it belongs to. Defaults to each."""
    entry: Text = ""
    """The folder that it is deployed from, as in `--env`."""
    server: Text = ""
    """The address of its API server, where an Application names that."""
    labels: ByName[Text] = NO_NAMES
    """Those that Argo CD's cluster generator selects by."""
    annotations: ByName[Text] = NO_NAMES
    """Those that an ApplicationSet's template reads."""

    def is_at(self, place: str, entry: str) -> bool:
        """Whether it is the cluster of an `--env`. Without an entry of its own, its name must tell."""
        folder = posixpath.normpath(entry)
        names = (posixpath.basename(folder), place.cluster if isinstance(place, OnCluster) else "")
        is_named = posixpath.normpath(self.entry) == folder if self.entry else self.name in names
        return is_named and self.environment in ("", environment_of(place))


class PluginRule(Rule):
    """What an Argo CD plugin amounts to. It is never run."""

    name: Text
    """As Applications name it. `*` stands for any text."""
    tool: Literal["kustomize", "helm", "directory"] = Field(alias="is")
    """What renders its source instead."""


class GroupRule(Rule):
    """The layer and the service of what lies below a path. The first rule that matches counts."""

    path: Text
    """From the top of the repository, as in `apps/{layer}/{service}/**`."""
    layer: Text = ""
    """The layer, where the path has no `{layer}`."""
    service: Text = ""
    """The service, where the path has no `{service}`."""

    @model_validator(mode="after")
    def _names_something(self) -> "GroupRule":
        fields = set(re.findall(r"\{([^{}]*)\}", self.path))
        if fields - {"layer", "service"}:
            raise ValueError("the only fields of a path are {layer} and {service}")
        if not fields and not self.layer and not self.service:
            raise ValueError('it needs a "layer" or a "service", or {layer} or {service} in its path')
        return self


class LinkRule(Rule):
    """A link that services get. Of the rules with one text, the first whose `only` holds counts."""

    text: Text = ""
    """What the reader sees."""
    url: Annotated[Text, AfterValidator(checked_pattern)]
    """A web address with fields, such as `{name}`, `{namespace}` and `{environment}`."""
    only: Annotated[ByName[Many[Text]], AfterValidator(checked_fields)] = NO_NAMES
    """Field to the values for which the rule holds. `*` stands for any text."""
    role: Literal["code"] | None = Field(None, alias="is")
    """`code` for the address of the service's code, which needs no text."""

    @model_validator(mode="after")
    def _has_text(self) -> "LinkRule":
        if not self.text and not self.role:
            raise ValueError('a link needs a "text", or "is: code"')
        return self


class Rules(VariableRule):
    """The conventions of a repository."""

    charts: Many[ChartRule] = NO_ITEMS
    """What the values of a chart mean."""
    kinds: Many[KindRule] = NO_ITEMS
    """What custom kinds stand for."""
    environments: Many[EnvironmentRule] = NO_ITEMS
    """The variables of each environment."""
    clusters: Many[ClusterRule] = NO_ITEMS
    """The clusters, where Git does not list them."""
    plugins: Many[PluginRule] = NO_ITEMS
    """What Argo CD's plugins amount to."""
    groups: Many[GroupRule] = NO_ITEMS
    """Layers and services, by path."""
    links: Many[LinkRule] = NO_ITEMS
    """Patterns for links to logs, dashboards, the deployer and the code."""

    _proposals: Proposals = PrivateAttr(default_factory=Proposals)
    _path_from_catalog: str = PrivateAttr("")

    @property
    def path_from_catalog(self) -> str:
        return self._path_from_catalog

    def belong_to(self, catalog: Path) -> None:
        self._path_from_catalog = Path(os.path.relpath(self.file, catalog.parent)).as_posix() if self.file else ""

    @property
    def proposals(self) -> Proposals:
        """Where an import notes the rules that it lacks."""
        return self._proposals

    def each(self) -> Iterator[tuple[tuple[Any, ...], Rule]]:
        """With the keys that lead to it. The first is the file as a whole."""
        yield (), self
        for section, rules in self:
            if isinstance(rules, list):
                yield from (((section, index), rule) for index, rule in enumerate(rules))

    def place_in(self, file: Place) -> None:
        """Gives each rule its line and its marks."""
        wanted = [(rule, part) for _, rule in self.each() for part in ((), *rule.parts)]
        # Anonymous memory stays shared after a fork, so what a worker marks needs no way back.
        shared = memoryview(mmap.mmap(-1, len(wanted)))
        for index, (rule, part) in enumerate(wanted):
            rule._marks[part] = shared[index : index + 1]
        for keys, rule in self.each():
            rule._place = file.child(*keys)

    @property
    def file(self) -> Path | None:
        return self._place.file if self._place else None
