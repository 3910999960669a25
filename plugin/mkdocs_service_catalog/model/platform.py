"""Facts and insights joined: what every check, page and command reads. Secrets are already masked here."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..cache import digest
from ..diagnostics import Location
from .apis import Api
from .catalog import BY_ENVIRONMENT, CatalogHead, Deployment, Facts, Meta
from .fields import Link, Use
from .insights import Insights
from .kubernetes import Crd
from .options import Fingerprints
from .teams import System, Team
from .tree import Tree
from .typed_text import as_markdown

Key = str | int

_DEPLOYED = Deployment.model_construct()


@dataclass(frozen=True)
class Place:
    """A value in a file, whose line is looked up only when something is wrong with it."""

    file: Path
    line_of: Callable[[tuple[Key, ...]], int]
    path: tuple[Key, ...] = ()

    def child(self, *path: Key) -> "Place":
        return Place(self.file, self.line_of, self.path + path)

    def at(self, *path: Key) -> Location:
        return Location(self.file, self.line_of(self.path + path))


class CodeOwned(NamedTuple):
    """What a CODEOWNERS file says of a service's source."""

    owner: str
    """The team that the first of its handles stands for."""
    handles: list[str]
    file: str
    line: int


@dataclass(frozen=True)
class Service:
    slug: str
    facts: Facts
    in_catalog: Place
    insights: Insights = field(default_factory=Insights)
    in_insights: Place | None = None
    insights_digest: str = ""
    secrets: dict[tuple[str, str], str] = field(default_factory=dict)
    """For each masked (environment, parameter), a digest that tells equal values from different ones."""
    also_in: dict[Path, list[str]] = field(default_factory=dict)
    """The other catalogs that have it, each with the environments that only it gives."""
    code_owned: CodeOwned | None = None
    """Given only where nothing else names an owner."""
    team_contact: str = ""
    suspended_above: dict[str, list[str]] = field(default_factory=dict)
    """By slug, the suspended services that apply it, each with its environments. Those are empty for all."""
    usual_owner: str = ""
    """Given where other services write the same owner in another letter case."""

    @property
    def name(self) -> str:
        return " ".join((self.insights.name or self.facts.name or self.slug).split())

    @property
    def layer(self) -> str:
        return " ".join((self.insights.layer or self.facts.layer).split())

    @property
    def owner(self) -> str:
        written = self.insights.owner or self.facts.owner or (self.code_owned.owner if self.code_owned else "")
        return self.usual_owner or written

    @property
    def contact(self) -> str:
        return self.insights.contact or self.team_contact

    @property
    def intro(self) -> str:
        """Markdown. Of what importers read only Backstage's is that already: an annotation or a label is plain text."""
        is_plain = self.facts.origin and not self.facts.origin.startswith(("Component/", "Resource/"))
        return self.insights.intro or (as_markdown(self.facts.description) if is_plain else self.facts.description)

    @property
    def tags(self) -> list[str]:
        return self.insights.tags or self.facts.tags

    @property
    def links(self) -> list[Link]:
        return self.insights.links or self.facts.links

    @property
    def uses(self) -> list[Use]:
        return self.insights.uses or self.facts.uses

    @property
    def consumes_apis(self) -> list[str]:
        return list(dict.fromkeys([*self.facts.consumes_apis, *self.insights.consumes_apis]))

    @property
    def enabled(self) -> bool:
        return self.facts.enabled

    @property
    def status(self) -> str:
        if not self.facts.enabled or self.facts.suspended:
            return "Suspended" if self.facts.enabled else "Disabled"
        if not self.suspended_above:
            return "Enabled"
        places = ", ".join(dict.fromkeys(name for names in self.suspended_above.values() for name in names))
        return f"Parent suspended in {places}" if all(self.suspended_above.values()) else "Parent suspended"

    @cached_property
    def environments(self) -> dict[str, Deployment]:
        short = {"dev": self.facts.dev, "prod": self.facts.prod}
        joined = {
            name: _DEPLOYED.model_copy(update={"values": values})
            for name, values in short.items()
            if values is not None
        }
        for name, deployment in self.facts.environments.items():
            values = (short.get(name) or {}) | deployment.values
            joined[name] = deployment.model_copy(update={"values": values})
        return joined

    def facts_in(self, environment: str) -> Facts:
        """The facts with what one environment states in their place. Scoped records are still those of all."""
        return self._facts_by_environment.get(environment, self.facts)

    @cached_property
    def _facts_by_environment(self) -> dict[str, Facts]:
        found = {}
        for name, here in self.facts.environments.items():
            stated = {key: value for key in BY_ENVIRONMENT if (value := getattr(here, key)) not in (None, "")}
            stated |= {key: value for key in ("suspended", "not_inspected") if (value := getattr(here, key))}
            stated |= {"digests": self.facts.digests | here.digests} if here.digests else {}
            found[name] = self.facts.model_copy(update=stated) if stated else self.facts
        return found

    def is_deployed(self, environment: str) -> bool:
        """An environment that the service does not mention is taken to have it."""
        return environment not in self.environments or self.environments[environment].deployed

    def deployed_in(self, environments: list[str]) -> list[str]:
        return [name for name in environments if self.is_deployed(name)]

    def value_at(self, environment: str, parameter: str) -> Location:
        long = self.facts.environments.get(environment)
        if long and parameter in long.values:
            return self.in_catalog.at("environments", environment, "values", parameter)
        return self.in_catalog.at(environment, parameter)

    def source_of(self, key: str) -> Place:
        """The file that decides a key which both formats have."""
        return self.in_insights if self.in_insights and getattr(self.insights, key) else self.in_catalog

    def known_at(self, *path: Key) -> Location:
        """A value in the insights, or the catalog entry where there are none."""
        return self.in_insights.at(*path) if self.in_insights else self.in_catalog.at()


@dataclass(frozen=True)
class Catalog:
    file: Path
    sha: str
    head: CatalogHead
    """All but its services."""

    @property
    def meta(self) -> Meta:
        return self.head.meta


def runbook_name(file: Path) -> str:
    return file.parent.name if file.stem == "index" else file.stem


@dataclass(frozen=True)
class RunbookFile:
    """A runbook that someone wrote in Markdown."""

    file: Path
    title: str
    body: str
    """Masked. Its front matter and its title are blank lines, so that each line keeps its number."""
    stated_alerts: list[str]
    stated_services: list[str]
    digest: str

    @property
    def name(self) -> str:
        return runbook_name(self.file)


@dataclass(frozen=True)
class Platform:
    services: dict[str, Service]
    """In the catalog's order."""
    environments: list[str]
    sha: str
    schemas: dict[str, Any] = field(default_factory=dict)
    """The content of each CRD's `schema_file`."""
    unowned: dict[str, dict[str, str]] = field(default_factory=dict)
    """By environment, the digests of the objects that belong to no service."""
    catalogs: tuple[Catalog, ...] = ()
    runbook_files: Sequence[RunbookFile] = ()
    teams: dict[str, Team] = field(default_factory=dict)
    """By key: those that are described, and every other owner."""
    team_keys: dict[str, str] = field(default_factory=dict)
    """By each way in which an owner is written."""
    apis: dict[str, Api] = field(default_factory=dict)
    other_files: dict[Path, str] = field(default_factory=dict)
    """The digests of the teams, CODEOWNERS and the definitions of APIs. Empty for one that is looked for in vain."""
    fingerprints: Fingerprints = field(default_factory=dict)
    """Only in a comparison."""
    stand_ins: Sequence[Service] = ()
    """For each catalog, one with no slug that holds the CRDs and custom resources of no service."""

    @property
    def digest(self) -> str:
        """Changes with anything that was read."""
        files = (*(s.insights_digest for s in self.services.values()), *(file.digest for file in self.runbook_files))
        return digest(self.sha, repr(self.catalogs), repr(self.other_files), *files)

    def schema_of(self, crd: Crd) -> Tree:
        """By version."""
        return Tree(self.schemas.get(crd.schema_file))

    @cached_property
    def layers(self) -> dict[str, list[Service]]:
        """Layers in the catalog's order, or by name where that is just the order of slugs."""
        names = [service.layer for service in self.services.values() if service.layer]
        if list(self.services) == sorted(self.services):
            names.sort(key=lambda name: (name.casefold(), name))
        layers: dict[str, list[Service]] = {name: [] for name in names}
        for service in self.by_name:
            if service.layer:
                layers[service.layer].append(service)
        return layers

    @cached_property
    def systems(self) -> dict[str, System]:
        return {name: each for catalog in reversed(self.catalogs) for name, each in catalog.head.systems.items()}

    @cached_property
    def layer_word(self) -> str:
        return "System" if self.layers and self.layers.keys() <= self.systems.keys() else "Layer"

    @cached_property
    def owned(self) -> dict[str, list[Service]]:
        """By the key of each team. Those with no owner are under the empty string."""
        owned: dict[str, list[Service]] = {key: [] for key in self.teams}
        for service in self.by_name:
            owned.setdefault(self.team_keys.get(service.owner, ""), []).append(service)
        return owned

    @cached_property
    def apis_by_slug(self) -> dict[str, list[str]]:
        """Those that it provides or consumes."""
        found: dict[str, list[str]] = {}
        for name, api in self.apis.items():
            for slug in dict.fromkeys([*api.providers, *api.consumers]):
                found.setdefault(slug, []).append(name)
        return found

    def provided_by(self, slug: str) -> list[str]:
        return [name for name in self.apis_by_slug.get(slug, []) if slug in self.apis[name].providers]

    @cached_property
    def by_name(self) -> list[Service]:
        return sorted(self.services.values(), key=lambda s: (s.name.casefold(), s.slug))

    @cached_property
    def parts(self) -> dict[str, list[Service]]:
        """By slug, the services that it applies."""
        parts: dict[str, list[Service]] = {}
        for service in self.by_name:
            parts.setdefault(service.facts.part_of, []).append(service)
        return parts

    @cached_property
    def clusters(self) -> dict[str, set[str]]:
        """By environment, those that run anything. The one that the deploying tool runs on has no name."""
        running = [s for s in self.services.values() if s.facts.workloads or s.facts.chart or s.facts.cluster]
        places = self.environments or [""]
        return {name: {s.facts_in(name).cluster for s in running if s.is_deployed(name)} for name in places}

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {alias: s.slug for s in self.services.values() for alias in s.insights.aliases if alias != s.slug}

    @cached_property
    def _spellings(self) -> dict[str, Service]:
        names = {_folded(s.name): s for s in reversed(self.by_name)}
        former = {_folded(alias): self.services[slug] for alias, slug in self.aliases.items()}
        return names | former | {_folded(slug): s for slug, s in self.services.items()}

    def find(self, text: str) -> Service | None:
        """The service that a person means by a slug, a former slug or a display name."""
        return self.services.get(text) or self._spellings.get(_folded(text.strip("` ")))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
