"""`apis/`: a page for each API, with its definition beside it."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..checks.review import Review
from ..model.apis import Api, CatalogApi
from ..urls import Layout
from .context import Attachment, Context, Page, Publisher
from .document import Document, Ref


def pages(review: Review, layout: Layout) -> Iterator[Page | Attachment]:
    if apis := review.platform.apis:
        yield Page("apis", _list, "APIs")
    for name, api in apis.items():
        yield Page(layout.api_folder(name), partial(_api, name))
        if api.definition.text:
            yield Attachment(_download(name, review, layout), partial(_definition, name))


def _download(name: str, review: Review, layout: Layout) -> str:
    return f"{layout.api_folder(name)}/definition{review.platform.apis[name].definition.suffix}"


def _definition(name: str, context: Context, publisher: Publisher) -> list[bytes]:
    return [context.review.platform.apis[name].definition.text.encode()]


def _list(context: Context) -> Document:
    rows = [api_row(context, name) for name in context.review.platform.apis]
    return context.document("pages/apis.html", "apis", "APIs", rows=rows)


def _api(name: str, context: Context) -> Document:
    platform, layout = context.review.platform, context.layout
    api, row = platform.apis[name], api_row(context, name)
    definition, consumers = api.definition, [platform.services[slug] for slug in api.consumers]
    return context.document(
        "pages/api.html",
        layout.api_folder(name),
        row.title,
        summary=api.described.description,
        words=" ".join(each.name for each in definition.operations[:200]),
        names=(name,),
        api=row,
        description=api.described.description or definition.description,
        lifecycle=api.described.lifecycle,
        version=definition.version,
        operations=definition.operations,
        problem=definition.problem,
        download=definition.text and _download(name, context.review, layout),
        file=api.file,
        file_url=api.file and context.history.view_url(api.file),
        consumers=[(context.refs[each.slug], each.owner, each.has_catch_all_owner) for each in consumers],
        has_catch_all_owner=not (isinstance(api.described, CatalogApi) and api.described.owner)
        and any(platform.services[slug].has_catch_all_owner for slug in api.providers[:1]),
    )


class ApiRow(NamedTuple):
    name: str
    title: str
    type: str
    owner: str
    operations: int | None
    providers: list[Ref]
    consumers: list[Ref]


def title_of(name: str, api: Api) -> str:
    return api.described.title or api.definition.title or name


def api_row(context: Context, name: str) -> ApiRow:
    api = context.review.platform.apis[name]
    definition = api.definition
    is_whole = definition.text and not definition.problem and all(each.verb for each in definition.operations)
    count = len(definition.operations) if is_whole else None
    providers, consumers = ([context.refs[slug] for slug in slugs] for slugs in (api.providers, api.consumers))
    return ApiRow(name, title_of(name, api), definition.type, api.owner, count, providers, consumers)
