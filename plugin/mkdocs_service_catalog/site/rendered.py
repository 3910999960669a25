"""All that is made of one document, in the form that is kept."""

import json
import zlib
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from ..pages.marks import Marks
from ..prose.plain_text import as_text
from .html import Heading
from .lookup import Entry
from .search import SearchEntry


class Rendered(NamedTuple):
    """Its texts are compressed, and still have their marks."""

    title: str
    wide: bool
    edit_url: str
    summary: str
    links: dict[str, str | None]
    """What each link in its prose led to. It is stale once one leads elsewhere."""
    reads: dict[str, str]
    """A digest of each thing that overrides read of the catalog."""
    lookup: list[Entry]
    headings: list[Heading]
    search: list[SearchEntry]
    html: bytes
    markdown: bytes
    section: bytes

    def packed(self) -> bytes:
        texts = self.html, self.markdown, self.section
        return b"".join([json.dumps([*self[:-3], len(self.html), len(self.markdown)]).encode(), b"\n", *texts])

    @classmethod
    def unpacked(cls, data: bytes) -> "Rendered":
        head, _, texts = data.partition(b"\n")
        title, wide, edit_url, summary, links, reads, lookup, headings, search, html, markdown = json.loads(head)
        parts = (
            list(map(Heading._make, headings)),
            [SearchEntry._make([*said, tuple(names)]) for *said, names in search],
        )
        rest = texts[:html], texts[html : html + markdown], texts[html + markdown :]
        return cls(title, wide, edit_url, summary, links, reads, lookup, *parts, *rest)


def compressed(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


@dataclass(frozen=True)
class Output:
    """A rendered page with its stamp."""

    rendered: Rendered
    marks: Marks

    @property
    def html(self) -> str:
        return self.marks.filled(zlib.decompress(self.rendered.html), escape(str(self.marks.stamp))).decode()

    @property
    def markdown(self) -> bytes:
        return self.marks.filled(zlib.decompress(self.rendered.markdown), as_text(str(self.marks.stamp)))

    @property
    def section(self) -> bytes:
        return self.marks.filled(zlib.decompress(self.rendered.section), escape(str(self.marks.stamp)))
