"""`llms.txt`, which leads an assistant to the Markdown of the pages."""

from collections.abc import Iterator
from urllib.parse import quote

from ..checks.review import Review
from ..pages.context import Attachment, Context
from ..urls import Layout
from .markdown import markdown_blocks
from .rendered import Rendered
from .renderer import Publisher

LLMS = "llms.txt"


def pages(review: Review, layout: Layout) -> Iterator[Attachment[Publisher]]:
    yield Attachment(LLMS, _content)


def _content(context: Context, publisher: Publisher) -> Iterator[bytes]:
    layout, site_url = context.layout, publisher.renderer.settings.site_url
    top = site_url and site_url + quote(f"{layout.prefix}/".lstrip("/"))
    sections: dict[str, list[tuple[Rendered, str]]] = {}
    for folder, page in context.pages.items():
        if page.listed_as:
            entry = publisher.output(folder).rendered, f"{top}{quote(layout.at(folder))}/index.md"
            sections.setdefault(page.listed_as, []).append(entry)
    blocks = markdown_blocks(
        "llms.md",
        title=context.site_name,
        stamp=publisher.marks.stamp,
        sections=sections,
        graph_url=top + layout.at("catalog.json"),
    )
    yield ("\n\n".join(blocks) + "\n").encode()
