"""The page of one service."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..checks.review import Review
from ..kubernetes.routing.answers import Reconciled, Way
from ..loading.repository import code_address
from ..model.catalog import Deployment, Facts
from ..model.fields import Link
from ..model.insights import Insights
from ..model.placing import Placed
from ..model.platform import Service
from ..model.tools import tool_of
from ..prose.links import is_openable, scheme_of
from ..runbooks.first_response import first_response
from ..runbooks.written import SECTION_ANCHORS
from ..urls import Layout, PageLink
from .apis import ApiRow, api_row
from .context import LONGEST_LIST, Attachment, Context, Page
from .custom_types import ServiceTypes, service_types
from .document import Document, Findable, Note, Ref
from .parts.configuration import configuration_rows, difference_rows
from .parts.dependencies import DependencyView, dependency_view
from .parts.overview import overview_of, search_words
from .parts.redirects import redirect
from .parts.runbooks import book_of, named_in
from .parts.running import Citation, Cited, Overview, Row, WorkloadsView
from .parts.unknowns import Unknowns, unknowns_of
from .parts.workloads import workloads_view
from .routes import slugs_in
from .runbooks import lead_to
from .teams import name_of, owner_words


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
    files: list[PageLink]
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


_ANCHORS = tuple(sorted(SECTION_ANCHORS))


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
    book = book_of(context, slug, service.name, [*review.runbooks[slug], *filter(None, [generated])], service)
    overview, tool, urls = overview_of(review, service, context.history), tool_of(service), context.urls(folder)
    ways, kong = review.routes.ways_by_slug.get(slug, []), review.routes.kong_by_slug.get(slug, [])
    holders = (item.value[0] for item in overview.facts["part_of"])
    insights_path, edit_url = context.place_of(review.insights_file(service))
    value_files = {name: each.file for name, each in review.options.environments.items() if each.file}
    files = [*(each.file for each in service.facts.slos), *(each.file for each in service.facts.dashboards)]
    return ServiceDocument(
        template="service.html",
        folder=folder,
        title=service.name,
        platform=context.excerpt(
            [*named_in(book), *holders, *service.suspended_above, *slugs_in(ways[:LONGEST_LIST], kong[:LONGEST_LIST])]
        ),
        warnings=context.warnings(slug),
        edit_url=edit_url,
        wide=False,
        words=_words(context, service, overview),
        names=(slug, *service.insights.aliases),
        is_brief=not context.is_small,
        anchors=_ANCHORS,
        book=book,
        pack_template="parts/pack_service.html",
        service=Profile(**{name: getattr(service, name) for name in Profile.__annotations__}),
        unknowns=unknowns_of(context, service),
        deployer=Deployer(tool.name, tool.depends_on_field, tool.suspension),
        overview=overview,
        absent_from=[name for name in environments if not service.is_deployed(name)],
        parts=[context.refs[part.slug] for part in platform.parts.get(slug, [])],
        alert_urls={name: urls.page(context.layout.alert_folder(name)) for name in service.facts.alerts},
        files=[lead_to(written, context) for written in review.joined.files_by_slug.get(slug, [])],
        source_urls={
            item.value[0]: source_url(context, service, item.value[0], *item.environments[:1])
            for item in overview.facts["source"]
        },
        consumer_urls={
            c.name: urls.service(known.slug) for c in service.insights.consumers if (known := platform.find(c.name))
        },
        workloads=workloads_view(context, service),
        dependencies=dependency_view(context, service),
        findings=context.notes(context.kubernetes_findings(slug)),
        ways=ways,
        kong=kong,
        types=service_types(context, service),
        differing=difference_rows(context, service),
        parameters=configuration_rows(context, service),
        value_files=value_files,
        value_urls={name: context.history.view_url(file) for name, file in value_files.items()},
        insights_path=insights_path,
        team=name_of(platform, service.owner),
        code_owners=_code_owners(context, service),
        code=_code(context, service),
        provided=[api_row(context, name) for name in platform.provided_by(slug)],
        consumed=[api_row(context, name)._replace(consumers=[]) for name in sorted(service.consumes_apis)],
        file_urls={file: context.history.file_url(service, file) for file in files if file},
    )


def _code_owners(context: Context, service: Service) -> CodeOwners | None:
    if service.insights.owner:
        return None
    if not (owned := service.code_owned):
        if label := service.facts.owner_file:
            return CodeOwners([], label, context.history.file_url(service, label), ())
        written = _cited(context, service, "owner")
        return CodeOwners([service.owner], str(written), written.url, ()) if written.file else None
    # The catalog's paths may start in a folder, where this one starts at the top.
    url = context.history.url_in(service.in_catalog.file, owned.file, from_top=True)
    return CodeOwners(owned.handles, f"{owned.file}:{owned.line}", url, owned.people)


def _cited(context: Context, service: Service, fact: str) -> Citation:
    """For a fact that the first of its environments gives."""
    first = next(iter(service.places_in(context.review.platform.environments)), "")
    return context.history.cite_fact(service, first, fact)


def _code(context: Context, service: Service) -> Cited[str] | None:
    if not (url := code_address(service.code_url)):
        return None
    citation = Citation() if service.insights.code_url else _cited(context, service, "code_url")
    return Cited(url, (), (Placed(citation),) if citation.url else ())


def source_url(context: Context, service: Service, source: str, environment: str = "") -> str:
    if scheme_of(source):
        return source if is_openable(source) else ""
    names = [environment] if environment else service.deployed_in(context.review.platform.environments)
    entry = context.history.cite_fact(service, next(iter(names), ""), "source")
    if source and entry.file == source:
        return entry.url
    return context.history.file_url(service, source, environment) if source else ""


def _words(context: Context, service: Service, overview: Overview) -> str:
    review, slug = context.review, service.slug
    names = [
        slug,
        *service.insights.aliases,
        service.layer,
        context.once(owner_words).get(service.owner),
        *service.tags,
    ]
    names += search_words(service, overview, LONGEST_LIST if context.is_small else 10)
    names += list(review.needs.outside.get(slug, {}))[: LONGEST_LIST if context.is_small else 10]
    names += {**dict.fromkeys(service.facts.alerts), **{a: None for r in review.runbooks[slug] for a in r.alerts}}
    names += review.platform.apis_by_slug.get(slug, [])
    stated = [item.value[0] for key in ("namespace", "chart") for item in overview.facts[key]]
    facts = dict.fromkeys(stated if context.is_small else [])
    return " ".join(filter(None, [" · ".join(filter(None, names)), *facts]))
