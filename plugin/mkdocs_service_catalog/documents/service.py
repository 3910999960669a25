"""The page of one service."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..kubernetes.routing.answers import Reconciled, Way
from ..model.catalog import Deployment, Facts
from ..model.fields import Link
from ..model.insights import Insights
from .apis import ApiRow
from .dependencies import DependencyView
from .document import Document, Findable, Lead, Note, Ref
from .running import Cited, Overview, Row, WorkloadsView
from .types import ServiceTypes


@dataclass(frozen=True)
class Profile:
    """What its own two files say of a service."""

    slug: str
    name: str
    layer: str
    owner: str
    owner_note: str
    noted_owner: str
    has_catch_all_owner: bool
    contact: str
    intro: str
    tags: list[str]
    links: list[Link]
    status: str
    suspended_above: dict[str, list[str]]
    facts: Facts
    insights: Insights
    environments: dict[str, Deployment]
    suspended_in: list[str]
    uninspected: dict[str, list[str]]


@dataclass(frozen=True)
class Deployer:
    """The words for the tool that deploys it."""

    name: str
    depends_on_field: str
    suspension: str


@dataclass(frozen=True)
class CodeOwners:
    """Where its owner is taken from."""

    handles: list[str]
    place: str
    url: str
    people: tuple[str, ...]


@dataclass(frozen=True)
class Unknowns:
    """Sentences that limit what the page denies. Each is empty where knowledge is complete."""

    needs: str
    waiting: str
    users: str
    configuration: str
    unseen_in: list[str]
    """The environments that lack it as far as they could be read."""


@dataclass(frozen=True, kw_only=True)
class ServiceDocument(Document):
    service: Profile
    unknowns: Unknowns
    deployer: Deployer
    overview: Overview
    absent_from: list[str]
    parts: list[Ref]
    """The services that it applies."""
    alert_urls: dict[str, str]
    files: list[Lead]
    """Its Markdown runbooks."""
    source_urls: dict[str, str]
    consumer_urls: dict[str, str]
    workloads: WorkloadsView | None
    dependencies: DependencyView
    findings: list[Note]
    ways: list[tuple[Way, list[str]]]
    kong: list[tuple[Reconciled, list[str]]]
    types: ServiceTypes
    differing: list[Row]
    parameters: list[Row]
    value_files: dict[str, str]
    """By environment."""
    value_urls: dict[str, str]
    insights_path: str
    team: str
    """The name of its owner."""
    code_owners: CodeOwners | None
    code: Cited[str] | None
    """The web address of its code."""
    provided: list[ApiRow]
    consumed: list[ApiRow]
    file_urls: dict[str, str]
    """For its objectives and dashboards."""

    @property
    def summary(self) -> str:
        return self.service.intro

    def findable(self) -> Iterator[Findable]:
        service, insights = self.service, self.service.insights
        yield Findable("top", self.title, self.words, (service.intro,))
        sections = {
            "Purpose": [insights.purpose, insights.purpose_rationale],
            "Features": [text for feature in insights.features for text in (feature.feature, feature.detail)],
            "Consumers": [text for c in insights.consumers for text in (c.name, c.usage, c.notes)],
            "Access": [insights.access],
        }
        if not self.is_brief:
            yield from (
                Findable(title.lower(), title, "", tuple(texts)) for title, texts in sections.items() if any(texts)
            )
        if self.parameters and not self.is_brief:
            yield Findable("configuration", "Configuration", " ".join(row.parameter for row in self.parameters))
