"""`llms.txt`, which leads an assistant to the Markdown of the pages."""

from collections.abc import Iterator
from urllib.parse import quote

from ..checks.review import Review
from ..pages.context import Attachment, Context
from ..pages.document import Document
from ..prose.plain_text import as_text, bullets, link
from ..urls import Layout
from .renderer import Publisher

LLMS = "llms.txt"


def pages(review: Review, layout: Layout) -> Iterator[Attachment[Publisher]]:
    yield Attachment(LLMS, _content)


def _content(context: Context, publisher: Publisher) -> Iterator[bytes]:
    sections: dict[str, list[str]] = {}
    for folder, page in context.pages.items():
        if page.listed_as:
            sections.setdefault(page.listed_as, []).append(folder)
    return llms_txt(context.document("", "", context.site_name, sections=sections), publisher)


def llms_txt(document: Document, publisher: Publisher) -> Iterator[bytes]:
    settings = publisher.renderer.settings
    top = settings.site_url and settings.site_url + quote(f"{settings.layout.prefix}/".lstrip("/"))

    def entry(folder: str) -> str:
        page = publisher.output(folder).rendered
        title = link(as_text(page.title), f"{top}{quote(settings.layout.at(folder))}/index.md")
        return f"{title}: {as_text(page.summary)}" if page.summary else title

    blocks = [
        f"# {as_text(document.title)}",
        "> A catalog of this platform's services: what each runs, who owns it, what it depends on, and its runbooks.",
        "Each step of a runbook is marked read, change, destructive or unknown. Only one marked read is known to be "
        "harmless. A word in angle brackets in a command is a value to fill in.",
        as_text(str(publisher.marks.stamp)),
    ]
    for title, folders in document.values["sections"].items():
        blocks += [f"## {title}", bullets(map(entry, folders))]
    graph = top + settings.layout.at("catalog.json")
    blocks += ["## Optional", bullets([link("catalog.json", graph) + ": The resolved graph"])]
    yield ("\n\n".join(blocks) + "\n").encode()
