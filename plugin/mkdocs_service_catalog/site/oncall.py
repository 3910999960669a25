"""`oncall/`, and the script with its data."""

from collections.abc import Iterator

from ..checks.review import Review
from ..pages.context import Attachment, Context, Page
from ..pages.document import Document
from ..pages.parts.owners import pack_names
from ..urls import Layout
from .assets import ONCALL_SCRIPTS
from .directory import directory_of
from .lookup import data_script, lookup_data
from .renderer import Publisher


def pages(review: Review, layout: Layout) -> Iterator[Page | Attachment]:
    if review.has_anything:
        yield Page("oncall", _oncall, "On call", lambda _: "From an error or a red service to a runbook")
        yield Attachment("oncall/bundle.js", _bundle)


def _oncall(context: Context) -> Document:
    packs = context.once(pack_names)
    return context.document("oncall.html", "oncall", "On call", has_alerts="alerts" in context.pages, packs=packs)


def _bundle(context: Context, publisher: Publisher) -> Iterator[bytes]:
    urls, directory = context.urls("oncall"), directory_of(context, context.refs)

    def url(folder: str, anchor: str) -> str:
        return urls.page(folder) + (anchor and f"#{anchor}")

    yield data_script(lookup_data(directory, lambda folder: publisher.output(folder).rendered.lookup, url))
    yield publisher.renderer.templates.assets.joined(*ONCALL_SCRIPTS).encode()
