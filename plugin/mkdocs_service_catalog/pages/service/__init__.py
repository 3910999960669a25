"""The page of one service."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...checks.review import Review
from ...kubernetes.routing.answers import Reconciled, Way
from ...model import catalog
from ...model.fields import Link
from ...model.insights import Insights
from ...model.knowledge import Hidden, gap_in
from ...model.placing import Placed
from ...model.platform import Service
from ...model.tools import tool_of
from ...runbooks.first_response import first_response
from ...runbooks.written import SECTION_ANCHORS
from ...urls import Layout, PageLink
from ..apis import ApiRow, api_row
from ..context import LONGEST_LIST, Attachment, Context, Page
from ..custom_types import ServiceTypes, service_types
from ..document import Document, Findable, Note, Ref
from ..parts.configuration import Folded, Row, configuration_of, folded
from ..parts.redirects import redirect
from ..parts.runbooks import named_in, page_runbooks
from ..provenance import Cited
from ..routes import slugs_in
from ..runbooks import lead_to
from ..teams import name_of
from .dependencies import DependencyView, dependency_view
from .facts import CodeOwners, Fact, Facts, Line, code_of, code_owners_of, contacts_of
from .running import Running, running_of
from .workloads import WorkloadsView, workloads_view


@dataclass(frozen=True)
class Profile:
    """What its own two files say of a service."""

    slug: str
    name: str
    layer: str
    owner: str
    noted_owner: str
    has_catch_all_owner: bool
    contact: str
    intro: str
    tags: list[str]
    links: list[Link]
    status: str
    suspended_above: dict[str, list[str]]
    facts: catalog.Facts
    insights: Insights
    suspended_in: list[str]
    uninspected: dict[str, list[str]]


class Deployer(NamedTuple):
    """The words for the tool that deploys it."""

    name: str
    depends_on_field: str
    suspension: str


@dataclass(frozen=True, kw_only=True)
class ServiceDocument(Document):
    service: Profile
    deployer: Deployer
    contacts: list[Line]
    about: list[Fact]
    running: Running
    caveats: list[Placed[str]]
    wiring: list[Fact]
    parts: list[Ref]
    """The services that it applies."""
    alert_urls: dict[str, str]
    files: list[PageLink]
    """Its Markdown runbooks."""
    consumer_urls: dict[str, str]
    workloads: WorkloadsView | None
    dependencies: DependencyView
    findings: list[Note]
    ways: list[tuple[Way, list[str]]]
    kong: list[tuple[Reconciled, list[str]]]
    types: ServiceTypes
    differing: list[Row]
    parameters: list[Row]
    configuration_doubt: str
    """Where it shows no parameters, why it may have some."""
    value_files: dict[str, str]
    """By environment."""
    value_urls: dict[str, str]
    insights_path: str
    team: str
    """The name of its owner."""
    code_owners: CodeOwners | None
    code: Cited[str] | None
    """The web address of its code."""
    source_url: str
    """That of its manifests in the first environment."""
    provided: list[ApiRow]
    consumed: list[ApiRow]
    file_urls: dict[str, str]
    """For its objectives and dashboards."""

    @property
    def lacking(self) -> list[str]:
        """The keys of its insights that would say whom to call."""
        is_known = {"owner": self.service.owner and not self.service.has_catch_all_owner, "contact": self.contacts}
        return [key for key, known in is_known.items() if not known]

    @property
    def written_runbooks(self) -> int:
        runbooks = self.book.runbooks if self.book else []
        return len(self.files) + sum(not runbook.is_generated for runbook in runbooks)

    @property
    def wiring_topics(self) -> str:
        labels = [fact.label for fact in self.wiring]
        return ", ".join([*labels, "what it applies"] if self.parts else labels).capitalize()

    @property
    def consumer_columns(self) -> dict[str, str]:
        """The titles of the fields that any consumer has."""
        consumers = self.service.insights.consumers
        return {key: title for key, title in _CONSUMER_FIELDS.items() if any(getattr(c, key) for c in consumers)}

    @property
    def configuration(self) -> Folded:
        return folded(self.differing, self.parameters)

    @property
    def has_broken_route(self) -> bool:
        return any(
            way.reason or way.overridden_by or way.control.is_broken or any(to.reason for to in way.destinations)
            for way, _ in self.ways
        ) or any(each.control.is_broken for each, _ in self.kong)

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


_ANCHORS = tuple(sorted(SECTION_ANCHORS))
_CONSUMER_FIELDS = {"db": "DB", "usage": "Usage", "connection": "Connection", "notes": "Notes"}


def pages(review: Review, layout: Layout) -> Iterator[Page | Attachment]:
    services = review.platform.services
    for slug, service in services.items():
        yield Page(
            f"services/{slug}", partial(service_document, service), source=slug, holder=slug, listed_as="Services"
        )
    for alias, slug in review.platform.aliases.items():
        yield redirect(f"services/{alias}", f"services/{slug}", services[slug].name)


def service_document(service: Service, context: Context) -> ServiceDocument:
    review, slug = context.review, service.slug
    platform, environments, folder = review.platform, review.platform.environments, f"services/{slug}"
    generated = first_response(service, platform, review.graph, review.options.environments)
    book = page_runbooks(context, slug, service.name, [*review.runbooks[slug], *filter(None, [generated])], service)
    tool, urls = tool_of(service), context.urls(folder)
    ways, kong = review.routes.ways_by_slug.get(slug, []), review.routes.kong_by_slug.get(slug, [])
    facts, (differing, parameters) = Facts(context, service), configuration_of(context, service)
    insights_path, edit_url = context.place_of(review.insights_file(service))
    value_files = {name: each.file for name, each in review.options.environments.items() if each.file}
    files = [*(each.file for each in service.facts.slos), *(each.file for each in service.facts.dashboards)]
    gap = None if differing or parameters else gap_in(service, environments, Hidden.SETTINGS)
    return ServiceDocument(
        template="service.html",
        folder=folder,
        title=service.name,
        platform=context.excerpt(
            [*named_in(book), *service.suspended_above, *slugs_in(ways[:LONGEST_LIST], kong[:LONGEST_LIST])]
        ),
        warnings=context.warnings(slug),
        edit_url=edit_url,
        wide=False,
        names=(slug, *service.insights.aliases),
        is_brief=not context.is_small,
        anchors=_ANCHORS,
        book=book,
        pack_template="parts/pack_service.html",
        service=Profile(**{name: getattr(service, name) for name in Profile.__annotations__}),
        deployer=Deployer(tool.name, tool.depends_on_field, tool.suspension),
        contacts=contacts_of(context, service),
        about=facts.about(),
        running=running_of(context, service),
        caveats=facts.caveats(),
        wiring=facts.wiring(),
        parts=[context.refs[part.slug] for part in platform.parts.get(slug, [])],
        alert_urls={name: urls.page(context.layout.alert_folder(name)) for name in service.facts.alerts},
        files=[lead_to(written, context) for written in review.joined.files_by_slug.get(slug, [])],
        consumer_urls={
            c.name: urls.service(known.slug) for c in service.insights.consumers if (known := platform.find(c.name))
        },
        workloads=workloads_view(context, service),
        dependencies=dependency_view(context, service),
        findings=context.notes(context.kubernetes_findings(slug)),
        ways=ways,
        kong=kong,
        types=service_types(context, service),
        differing=differing,
        parameters=parameters,
        configuration_doubt=f"It may have some, as {gap.why}. {gap.remedy}" if gap else "",
        value_files=value_files,
        value_urls={name: context.history.view_url(file) for name, file in value_files.items()},
        insights_path=insights_path,
        team=name_of(platform, service.owner),
        code_owners=code_owners_of(context, service),
        code=code_of(context, service),
        source_url=facts.source_url,
        provided=[api_row(context, name) for name in platform.provided_by(slug)],
        consumed=[api_row(context, name)._replace(consumers=[]) for name in sorted(service.consumes_apis)],
        file_urls={file: context.history.file_url(service, file) for file in files if file},
    )
