"""The page of one service."""

from collections.abc import Iterator
from functools import partial

from ...checks.review import Review
from ...documents.running import Citation, Cited, Overview
from ...documents.service import CodeOwners, Deployer, Profile, ServiceDocument
from ...documents.urls import Layout
from ...loading.repository import code_address
from ...model.placing import Placed
from ...model.platform import Service
from ...model.tools import tool_of
from ...outputs.links import is_openable, scheme_of
from ...runbooks.first_response import first_response
from ...runbooks.written import SECTION_ANCHORS
from ..context import LONGEST_LIST, Attachment, Context, Page
from ..views.apis import api_row
from ..views.books import book_of, named_in
from ..views.configuration import configuration_rows, difference_rows
from ..views.dependencies import dependency_view
from ..views.overview import overview_of, search_words
from ..views.owners import name_of, owner_words
from ..views.redirects import redirect
from ..views.routes import slugs_in
from ..views.types import service_types
from ..views.unknowns import unknowns_of
from ..views.workloads import workloads_view
from .runbooks import lead_to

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
