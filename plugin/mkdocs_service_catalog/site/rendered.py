"""All that is made of one document, in the form that is kept."""

from dataclasses import dataclass
from html import escape

import zstandard
from msgspec import Struct, msgpack

from ..pages.marks import Marks
from ..prose.plain_text import as_text
from .html import Heading
from .lookup import Entry
from .search import SearchEntry


class Rendered(Struct, array_like=True):
    """Its texts are compressed, and still have their marks. Once unpacked, they share the memory of what was packed."""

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
    html: memoryview
    markdown: memoryview
    section: memoryview
    key: str = ""
    """A digest of all else that it was made from. Empty where it may not be used again."""


packed = msgpack.Encoder(enc_hook=str.__str__).encode
unpacked = msgpack.Decoder(Rendered).decode


def compressed(text: str) -> memoryview:
    return memoryview(zstandard.compress(text.encode(), 1))


@dataclass(frozen=True)
class Output:
    """A rendered page with its stamp."""

    rendered: Rendered
    marks: Marks

    @property
    def html(self) -> str:
        return self.marks.filled(zstandard.decompress(self.rendered.html), escape).decode()

    @property
    def markdown(self) -> bytes:
        return self.marks.filled(zstandard.decompress(self.rendered.markdown), as_text)

    @property
    def section(self) -> bytes:
        return self.marks.filled(zstandard.decompress(self.rendered.section), escape)
