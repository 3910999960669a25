"""A document as plain Markdown, for assistants and scripts."""

from collections.abc import Callable, Iterator
from typing import Any

from ..pages.document import Document, PageRunbooks
from ..pages.marks import STAMP_MARK
from ..pages.parts.alerts import RunbookDocument
from ..pages.service import ServiceDocument
from ..prose.converter import Converter
from ..prose.html import Resolver
from ..prose.markdown import MarkdownProse, MarkdownUrls
from ..prose.plain_text import as_text
from ..urls import Layout
from .markdown_runbook import file_blocks
from .markdown_service import service_blocks

_WRITERS: dict[type[Document], Callable[[Any, PageRunbooks, MarkdownProse], Iterator[str]]] = {
    ServiceDocument: service_blocks,
    RunbookDocument: file_blocks,
}


def page_markdown(
    document: Document, book: PageRunbooks | None, convert: Converter, resolve: Resolver, layout: Layout
) -> str:
    """Empty for a kind of page that has none."""
    write = _WRITERS.get(type(document))
    if not write or not book:
        return ""
    blocks = write(document, book, MarkdownProse(convert, resolve, MarkdownUrls(layout, document.folder)))
    return "\n\n".join(filter(None, [f"# {as_text(document.title)}", *blocks, "---", STAMP_MARK])) + "\n"
