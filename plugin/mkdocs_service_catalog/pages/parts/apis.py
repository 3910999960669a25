"""An API as other pages list it."""

from typing import NamedTuple

from ...model.apis import Api
from ..context import Context
from ..document import Ref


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
