"""A document as the HTML that goes into the theme's frame."""

import re
from html import unescape
from typing import Any, NamedTuple

from markupsafe import Markup

from ..pages.document import Document, PageRunbooks
from ..prose.html import NOT_TITLE, Prose
from ..urls import Urls
from .runbooks import RunbookView
from .templates import Templates

_HEADING = re.compile(r'<h([1-3])\b[^>]*? id="([^"]+)"[^>]*>(.*?)</h\1>', re.DOTALL)
_ID = re.compile(r'<[a-z][^<>]*? id="([^"]+)"')


class Heading(NamedTuple):
    level: int
    anchor: str
    html: str


def page_html(document: Document, views: list[RunbookView], templates: Templates, prose: Prose, urls: Urls) -> str:
    more: dict[str, Any] = {"prose": prose, "urls": urls}
    if book := document.book:
        runbooks = runbooks_html("parts/runbooks.html", document, book, views, templates, urls)
        more |= {"runbooks": views, "runbooks_html": runbooks}
    return templates.render(document.template, document, **more)


def runbooks_html(
    template: str, document: Document, book: PageRunbooks, views: list[RunbookView], templates: Templates, urls: Urls
) -> Markup:
    variables = {"key": book.key, "name": book.name, "contexts": book.contexts, "runbooks": views, "urls": urls}
    return Markup(templates.render(template, document, **variables, book=book))


def headings_in(html: str) -> list[Heading]:
    """Headings in prose and in overridden templates count too, so only the HTML can tell."""
    found = _HEADING.findall(html)
    return [Heading(int(level), unescape(anchor), NOT_TITLE.sub("", inner).strip()) for level, anchor, inner in found]


def anchors_in(html: str) -> set[str]:
    return set(map(unescape, _ID.findall(html)))
