"""The headings and anchors of a rendered page."""

import re
from html import unescape
from typing import NamedTuple

from ..prose.html import NOT_TITLE

_HEADING = re.compile(r'<h([1-3])\b[^>]*? id="([^"]+)"[^>]*>(.*?)</h\1>', re.DOTALL)
_ID = re.compile(r'<[a-z][^<>]*? id="([^"]+)"')


class Heading(NamedTuple):
    level: int
    anchor: str
    html: str


def headings_in(html: str) -> list[Heading]:
    """Headings in prose and in overridden templates count too, so only the HTML can tell."""
    found = _HEADING.findall(html)
    return [Heading(int(level), unescape(anchor), NOT_TITLE.sub("", inner).strip()) for level, anchor, inner in found]


def anchors_in(html: str) -> set[str]:
    return set(map(unescape, _ID.findall(html)))
